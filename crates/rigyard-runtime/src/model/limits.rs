//! What one glTF file may ask for. Each limit is checked before the memory is taken.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{ModelError, Result};

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub most: u64,
    pub what: &'static str,
}

pub const FILE_BYTES: Limit = Limit { most: crate::files::MAX_FILE_BYTES, what: "bytes in one file" };
/// Parsed, a value can take a hundred times its text.
pub const JSON_VALUES: Limit = Limit { most: 20_000_000, what: "values in its JSON" };
/// A buffer or an accessor that is read many times counts each time.
pub const DECODED_BYTES: Limit = Limit { most: 1 << 32, what: "bytes of decoded data" };
pub const NODES: Limit = Limit { most: 1_000_000, what: "nodes after instancing" };
/// Far deeper than any rig. Paths grow with the square of the depth.
pub const NODE_DEPTH: Limit = Limit { most: 1024, what: "levels of nested nodes" };
pub const TRIANGLES: Limit = Limit { most: 100_000_000, what: "triangles after instancing" };
pub(crate) const PATH_BYTES: Limit = Limit { most: 1 << 28, what: "bytes of node paths" };
/// Keys that several tracks share count for each.
pub(crate) const KEY_NUMBERS: Limit = Limit { most: 1 << 30, what: "numbers in animation keys" };
#[cfg(feature = "images")]
pub(crate) const PIXELS: Limit = Limit { most: 1 << 30, what: "pixels of textures" };
pub const IMAGE_SIDE: Limit = Limit { most: 16_384, what: "pixels along a side" };

impl Limit {
    pub fn check(self, asked: u64) -> Result<()> {
        if asked <= self.most {
            Ok(())
        } else {
            Err(ModelError::TooLarge { most: self.most, what: self.what })
        }
    }

    /// Checks a total that several threads add to.
    pub(crate) fn spend(self, total: &AtomicU64, more: u64) -> Result<()> {
        self.check(more)?;
        self.check(total.fetch_add(more, Relaxed).saturating_add(more))
    }
}
