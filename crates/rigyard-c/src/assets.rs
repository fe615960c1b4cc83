//! Opening projects and models.

use std::ffi::{CString, c_char, c_void};
use std::io;

use rigyard_runtime::Asset;

use crate::boundary::{answer, slice, text};
use crate::errors::{Failure, RigyardResult, guarded};
use crate::registry::ASSETS;
use crate::values::RigyardAsset;

/// Gives the bytes of one file of a game's own store, or false if there is none. They must last until it is called
/// again, or until `rigyard_asset_from_source` returns. `path` starts from the store's root, and has `/` between
/// its names. It must not throw or jump.
pub type RigyardReadAsset = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        bytes: *mut *const u8,
        size: *mut usize,
    ) -> bool,
>;

fn kept(asset: Asset) -> RigyardAsset {
    RigyardAsset { id: ASSETS.add(asset) }
}

/// Reads a `.ron` project, or a `.gltf`, `.glb` or `.vrm` file with the physics that it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_asset_open(path: *const c_char, asset: *mut RigyardAsset) -> RigyardResult {
    guarded(|| unsafe { answer("asset", asset, || Ok(kept(Asset::open(text("path", path)?)?))) })
}

/// Reads a file that refers to no other. The extension of `name` says what the bytes are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_asset_from_bytes(
    name: *const c_char,
    bytes: *const u8,
    size: usize,
    asset: *mut RigyardAsset,
) -> RigyardResult {
    guarded(|| unsafe {
        answer("asset", asset, || {
            Ok(kept(Asset::from_bytes(text("name", name)?, slice("bytes", bytes, size)?)?))
        })
    })
}

/// Reads a file, and all that it refers to, through `read`. That is called only on this thread, and is given `user`,
/// which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_asset_from_source(
    read: RigyardReadAsset,
    user: *mut c_void,
    path: *const c_char,
    asset: *mut RigyardAsset,
) -> RigyardResult {
    guarded(|| {
        let read = read.ok_or_else(|| Failure::bad_argument("read", "is null"))?;
        let source = |path: &str| {
            let (path, mut bytes, mut size) = (CString::new(path)?, std::ptr::null(), 0);
            if !unsafe { read(user, path.as_ptr(), &raw mut bytes, &raw mut size) } {
                return Err(io::ErrorKind::NotFound.into());
            }
            unsafe { slice("bytes", bytes, size) }
                .map(<[u8]>::to_vec)
                .map_err(|failure| io::Error::other(failure.1))
        };
        unsafe { answer("asset", asset, || Ok(kept(Asset::from_source(&source, text("path", path)?)?))) }
    })
}

/// Simulations and prefabs that were made of it go on. A zeroed handle does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rigyard_asset_destroy(asset: RigyardAsset) -> RigyardResult {
    guarded(|| ASSETS.remove(asset.id))
}
