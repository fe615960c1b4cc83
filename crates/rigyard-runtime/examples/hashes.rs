//! Prints each project's state hash at every second, to compare platforms by: `hashes SECONDS PROJECT...`.
//!
//! `.ci/platforms` runs it natively, under emulators, and in Node through `hashes.mjs`. With `--time` first, it prints
//! the mean time of a tick instead.

use rigyard_runtime::{Asset, History, Simulation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = host::arguments();
    let timed = arguments.first().is_some_and(|first| first == "--time");
    let (seconds, paths) =
        arguments[usize::from(timed)..].split_first().ok_or("usage: hashes [--time] SECONDS PROJECT...")?;
    for path in paths {
        let mut run = Simulation::new(&Asset::from_source(&host::read, path)?, History::Off);
        run.time_stages(timed);
        let mut spent = std::time::Duration::ZERO;
        for _ in 0..seconds.parse()? {
            for _ in 0..run.tick_rate() {
                run.step();
                spent += rigyard_runtime::Stage::ALL.iter().map(|&stage| run.stage_time(stage)).sum();
            }
            if !timed {
                host::print(&format!("{path} {} {:016x}", run.tick(), run.state_hash()));
            }
        }
        if timed {
            host::print(&format!("{path} {:.1} µs", (spent / run.tick()).as_secs_f64() * 1e6));
        }
    }
    Ok(())
}

#[cfg(not(target_family = "wasm"))]
mod host {
    pub fn arguments() -> Vec<String> {
        std::env::args().skip(1).collect()
    }

    pub fn read(path: &str) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    pub fn print(line: &str) {
        println!("{line}");
    }
}

#[cfg(target_family = "wasm")]
mod host {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Gives a file's length, or -1, and copies the file if it fits. The empty path has the arguments, a line each.
        fn read_file(path: *const u8, path_length: usize, to: *mut u8, capacity: usize) -> isize;
        fn print_line(line: *const u8, length: usize);
    }

    pub fn arguments() -> Vec<String> {
        String::from_utf8_lossy(&read("").unwrap_or_default()).lines().map(str::to_owned).collect()
    }

    pub fn read(path: &str) -> std::io::Result<Vec<u8>> {
        // SAFETY: the host stays within both slices.
        let copy = |to: &mut [u8]| unsafe { read_file(path.as_ptr(), path.len(), to.as_mut_ptr(), to.len()) };
        let mut bytes = vec![0; usize::try_from(copy(&mut [])).or(Err(std::io::ErrorKind::NotFound))?];
        copy(&mut bytes);
        Ok(bytes)
    }

    pub fn print(line: &str) {
        // SAFETY: the host only reads the slice.
        unsafe { print_line(line.as_ptr(), line.len()) }
    }
}
