//! PNG, JPEG and WebP images, decoded within limits.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::Arc;

use image::ImageReader;
use rigyard_core::parallel;

use super::Image;
use crate::model::{GltfFile, guarded, limits};

/// A PNG of one colour comes to about 8,000. An image that claims more is not given its memory.
const MOST_PIXELS_PER_BYTE: u64 = 10_000;

/// Larger images are scaled down: every GPU takes this size.
const MAX_IMAGE_SIDE: u32 = 4096;

/// The images at the indices `used`. One that cannot be read is left out, with a warning.
pub(in crate::model) fn decode_all(
    file: &GltfFile,
    used: BTreeSet<usize>,
    warnings: &mut Vec<String>,
) -> BTreeMap<usize, Arc<Image>> {
    // In order, so that the same textures are always the ones past the limit.
    let mut pixels = 0;
    let mut admit = |area| {
        limits::PIXELS.check(pixels + area).map_err(|error| error.to_string())?;
        pixels += area;
        Ok(area)
    };
    let admitted: Vec<_> =
        used.into_iter().map(|index| (index, measure(file, index).and_then(&mut admit))).collect();
    let decoded =
        parallel::map(admitted, |(index, area)| (index, area.and_then(|it| decode(file, index, it))));
    let mut images = BTreeMap::new();
    for (index, image) in decoded {
        match image {
            Ok(image) => drop(images.insert(index, Arc::new(image))),
            Err(cause) => {
                let name = file.root.images.get(index).and_then(|image| {
                    image.uri.clone().filter(|uri| !uri.starts_with("data:")).or(image.name.clone())
                });
                let name = name.unwrap_or_else(|| format!("image {index}"));
                warnings
                    .push(format!("the texture {name:?} cannot be read ({cause}), so its material is plain"));
            }
        }
    }
    images
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|it| it.to_string())?;
    reader.format().map(|_| reader).ok_or_else(|| "only PNG, JPEG and WebP are decoded".to_owned())
}

/// How many pixels an image has, by its header alone.
fn measure(file: &GltfFile, index: usize) -> Result<u64, String> {
    let bytes = file.image(index)?;
    let (width, height) = reader(&bytes)?.into_dimensions().map_err(|error| error.to_string())?;
    limits::IMAGE_SIDE.check(width.max(height).into()).map_err(|error| error.to_string())?;
    let area = u64::from(width) * u64::from(height);
    if area > (bytes.len() as u64 * MOST_PIXELS_PER_BYTE).max(u64::from(MAX_IMAGE_SIDE).pow(2)) {
        return Err(format!("it claims {width} by {height} pixels, and is too short to hold them"));
    }
    Ok(area)
}

fn decode(file: &GltfFile, index: usize, area: u64) -> Result<Image, String> {
    let bytes = file.image(index)?;
    let mut room = image::Limits::default();
    room.max_alloc = room.max_alloc.map(|usual| usual + area * 4);
    let mut reader = reader(&bytes)?;
    reader.limits(room);
    let mut decoded =
        guarded(|| Some(reader.decode())).ok_or("it is damaged")?.map_err(|error| error.to_string())?;
    if decoded.width().max(decoded.height()) > MAX_IMAGE_SIDE {
        decoded = decoded.thumbnail(MAX_IMAGE_SIDE, MAX_IMAGE_SIDE);
    }
    let (key, width, height) = (xxhash_rust::xxh3::xxh3_64(&bytes), decoded.width(), decoded.height());
    Ok(Image { key, width, height, pixels: decoded.into_rgba8().into_raw() })
}
