//! Error codes, and the message of the last error.

use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rigyard_runtime::SimulationError;

/// What became of a call. Later releases may add errors.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RigyardResult {
    /// It was done.
    Ok = 0,
    /// A pointer is null or misaligned, text is not UTF-8, or a constant or an index is not one of its kind.
    BadArgument = 1,
    /// A handle is zeroed, destroyed, despawned or of another simulation.
    StaleHandle = 2,
    /// The buffer cannot hold it all. The count says what it takes.
    BufferTooSmall = 3,
    /// A file could not be read or written, or is damaged.
    File = 4,
    /// There is no object, clip, layer or signal of that name.
    UnknownName = 5,
    /// The call is for another kind of object.
    WrongKind = 6,
    /// A number is not finite, or is out of its range.
    BadNumber = 7,
    /// A pose does not have one transform for each bone.
    WrongLength = 8,
    /// The object comes into the world in the next step.
    NotYetSpawned = 9,
    /// The clip or the pose would move a node away from its colliders.
    PinnedBone = 10,
    /// The prefab does not fit into the level.
    BadPrefab = 11,
    /// The simulation does not keep the history that the call needs.
    NoHistory = 12,
    /// It was refused for another reason, which the message gives.
    Refused = 13,
    /// Rigyard has a fault. That simulation takes no more calls, but can be destroyed.
    Internal = 14,
}

pub(crate) struct Failure(pub RigyardResult, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub(crate) fn bad_argument(name: &str, fault: impl std::fmt::Display) -> Self {
        Self(RigyardResult::BadArgument, format!("`{name}` {fault}"))
    }
}

impl From<SimulationError> for Failure {
    fn from(error: SimulationError) -> Self {
        let code = match error {
            SimulationError::StaleHandle => RigyardResult::StaleHandle,
            SimulationError::NotYetSpawned { .. } => RigyardResult::NotYetSpawned,
            SimulationError::BadNumber { .. } => RigyardResult::BadNumber,
            SimulationError::WrongKind { .. } => RigyardResult::WrongKind,
            SimulationError::UnknownName { .. } => RigyardResult::UnknownName,
            SimulationError::WrongLength { .. } => RigyardResult::WrongLength,
            SimulationError::PinnedBone { .. } => RigyardResult::PinnedBone,
            SimulationError::BadPrefab { .. } => RigyardResult::BadPrefab,
            SimulationError::NoHistory { .. } => RigyardResult::NoHistory,
            SimulationError::NotSaved(_) => RigyardResult::File,
            _ => RigyardResult::Refused,
        };
        Self(code, error.to_string())
    }
}

impl From<rigyard_runtime::Error> for Failure {
    fn from(error: rigyard_runtime::Error) -> Self {
        Self(RigyardResult::File, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The body of every call: no panic gets past it, and an error leaves its message.
pub(crate) fn guarded(call: impl FnOnce() -> Outcome) -> RigyardResult {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(
            RigyardResult::Internal,
            format!("an internal error: {}", cause.unwrap_or("its cause is unknown")),
        ))
    });
    let Err(Failure(code, message)) = outcome else { return RigyardResult::Ok };
    // It is gone in a destructor of a thread that is ending.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    code
}

/// Writes the message of this thread's last error, cut to fit and with a NUL at its end. Gives its whole length.
/// `buffer` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_last_error(buffer: *mut c_char, capacity: usize) -> usize {
    let write = |last: &RefCell<String>| {
        let message = last.borrow();
        if !buffer.is_null() && capacity > 0 {
            unsafe {
                crate::boundary::copy_text(&message[..message.floor_char_boundary(capacity - 1)], buffer)
            };
        }
        message.len()
    };
    LAST_ERROR.try_with(write).unwrap_or(0)
}

/// The library's version, such as "0.1.1". The text lasts as long as the library.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
