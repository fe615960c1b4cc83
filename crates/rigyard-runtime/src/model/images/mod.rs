//! The images of textures. They are decoded only with the feature `images`.

#[cfg(feature = "images")]
mod decode;

#[cfg(feature = "images")]
pub(super) use decode::decode_all;

/// sRGB pixels with alpha, top row first.
#[derive(Debug)]
pub struct Image {
    /// A hash of the contents, for caches.
    pub key: u64,
    pub width: u32,
    pub height: u32,
    /// Four bytes to a pixel.
    pub pixels: Vec<u8>,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// With no decoder every material is plain, and nothing is wrong with the file.
#[cfg(not(feature = "images"))]
pub(super) fn decode_all(
    _: &super::GltfFile,
    _: std::collections::BTreeSet<usize>,
    _: &mut Vec<String>,
) -> std::collections::BTreeMap<usize, std::sync::Arc<Image>> {
    Default::default()
}
