//! What a piece of work costs, in time and in allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use crate::clock::clock;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    pub allocations: u64,
}

impl Cost {
    pub fn add(&mut self, work: impl FnOnce()) {
        let (allocations, start) = (ALLOCATIONS.get(), clock());
        work();
        self.time += clock() - start;
        self.allocations += ALLOCATIONS.get() - allocations;
    }
}

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

/// The memory that this thread has taken, less what it has given back.
#[allow(dead_code, reason = "not every benchmark measures memory")]
pub fn live_bytes() -> isize {
    LIVE_BYTES.get()
}

fn count(more_bytes: isize) {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
    LIVE_BYTES.set(LIVE_BYTES.get() + more_bytes);
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}
