//! The caller's pointers, checked as far as they can be. Its memory may be uninitialised, so it is only written.

use std::ffi::{CStr, c_char};

use crate::errors::{Failure, Outcome, RigyardResult};

fn check<T>(name: &str, pointer: *const T) -> Outcome {
    match pointer {
        _ if pointer.is_null() => Err(Failure::bad_argument(name, "is null")),
        _ if !pointer.is_aligned() => Err(Failure::bad_argument(name, "is not aligned for its type")),
        _ => Ok(()),
    }
}

pub(crate) unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Outcome<&'a str> {
    check(name, pointer)?;
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Failure::bad_argument(name, "is not UTF-8"))
}

/// An empty one may be null.
pub(crate) unsafe fn slice<'a, T>(name: &str, pointer: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(name, pointer)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::bad_argument(name, format_args!("cannot have {count} items")));
    }
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// `None` for null.
pub(crate) unsafe fn optional<'a, T>(name: &str, pointer: *const T) -> Outcome<Option<&'a T>> {
    Ok(unsafe { slice(name, pointer, usize::from(!pointer.is_null())) }?.first())
}

/// Checks the place before the value is made, so that a call with nowhere to answer changes nothing.
pub(crate) unsafe fn answer<T>(name: &str, place: *mut T, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    check(name, place)?;
    let value = make()?;
    unsafe { place.write(value) };
    Ok(())
}

fn too_small(needed: usize, capacity: usize) -> Failure {
    Failure(
        RigyardResult::BufferTooSmall,
        format!("the buffer has room for {capacity}, and {needed} are needed"),
    )
}

/// Writes as many as fit, and how many there are.
pub(crate) unsafe fn list<T>(
    items: impl IntoIterator<Item = T>,
    buffer: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Outcome {
    let mut needed = 0;
    let fill = || {
        if capacity > 0 {
            check("buffer", buffer)?;
        }
        for item in items {
            if needed < capacity {
                unsafe { buffer.add(needed).write(item) };
            }
            needed += 1;
        }
        Ok(needed)
    };
    unsafe { answer("count", count, fill) }?;
    if needed > capacity && !buffer.is_null() { Err(too_small(needed, capacity)) } else { Ok(()) }
}

/// `buffer` has room for it and a NUL.
pub(crate) unsafe fn copy_text(text: &str, buffer: *mut c_char) {
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr().cast(), text.len());
        buffer.add(text.len()).write(0);
    }
}

/// Whole or not at all.
pub(crate) unsafe fn write_text(
    text: &str,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> Outcome {
    unsafe { answer("length", length, || Ok(text.len())) }?;
    if buffer.is_null() && capacity == 0 {
        return Ok(());
    }
    check("buffer", buffer)?;
    if text.len() >= capacity {
        return Err(too_small(text.len() + 1, capacity));
    }
    unsafe { copy_text(text, buffer) };
    Ok(())
}
