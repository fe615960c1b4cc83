//! Feeds a reader spoilt files until the time is up: `cargo run --example fuzz -- gltf --seconds 600`.
//!
//! A panic is reported once for each place, and its file kept. A case that passes the memory cap or
//! hangs ends the run, and stays on disk as `projects/case.*` in the folder that is printed first.

mod cases;
mod gltf;
mod project;

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use cases::{Fuzzer, Seed};
use clap::{Parser, ValueEnum};

const MEMORY_CAP: usize = 1 << 30;
const HANG: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, ValueEnum)]
enum Reader {
    Gltf,
    Project,
}

#[derive(Parser)]
struct Arguments {
    reader: Reader,
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// More files to start from, beside the repository's own
    files: Vec<PathBuf>,
}

struct Capped;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

// SAFETY: each block comes from the system's allocator, and goes back to it with the same layout.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let total = IN_USE.fetch_add(layout.size(), Relaxed).saturating_add(layout.size());
        if total > MEMORY_CAP {
            IN_USE.fetch_sub(layout.size(), Relaxed);
            return std::ptr::null_mut();
        }
        PEAK.fetch_max(total, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Capped = Capped;

static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.reader {
        Reader::Gltf => fuzz::<gltf::Gltf>(&arguments),
        Reader::Project => fuzz::<project::Ron>(&arguments),
    }
}

fn fuzz<S: Seed>(arguments: &Arguments) -> ExitCode {
    let folder =
        tempfile::Builder::new().prefix("rigyard-fuzz-").tempdir().expect("a temporary folder").keep();
    println!("working in {}", folder.display());
    let mut fuzzer = Fuzzer::<S>::new(&folder, arguments.seed, &arguments.files);
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        *LAST_PANIC.lock().unwrap() = (place, panic.payload_as_str().unwrap_or_default().to_owned());
    }));
    let (alive, watchdog) = channel();
    std::thread::spawn(move || {
        if std::iter::repeat_with(|| watchdog.recv_timeout(HANG)).find_map(Result::err)
            == Some(RecvTimeoutError::Timeout)
        {
            println!("a case has taken {HANG:?}");
            std::process::exit(1);
        }
    });
    let (start, mut cases, mut opened, mut places) = (Instant::now(), 0, 0, BTreeSet::new());
    let mut slowest = Duration::ZERO;
    while start.elapsed().as_secs() < arguments.seconds {
        let began = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| fuzzer.try_one()));
        let keep = |name: &str| {
            let copy = fuzzer.case.with_file_name(name).with_extension(S::EXTENSION);
            std::fs::copy(&fuzzer.case, &copy).expect("the case is kept");
            copy
        };
        match outcome {
            Ok(opens) => opened += usize::from(opens),
            Err(_) => {
                let (place, message) = LAST_PANIC.lock().unwrap().clone();
                if places.insert(place.clone()) {
                    println!(
                        "{place}: {message}\n  from {}",
                        keep(&format!("panic-{}", places.len())).display()
                    );
                }
            }
        }
        if began.elapsed() > slowest {
            slowest = began.elapsed();
            keep("slowest");
        }
        cases += 1;
        _ = alive.send(());
    }
    println!(
        "{cases} cases, {opened} opened, {} kinds of outcome, {} kinds of panic; at most {} MB and {slowest:.1?}",
        fuzzer.outcomes.len(),
        places.len(),
        PEAK.load(Relaxed) >> 20
    );
    if places.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
