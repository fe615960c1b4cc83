//! Materials and textures.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, material::AlphaMode};
use image::ImageReader;
use rigyard_core::parallel;

use super::container::GltfFile;
use super::{guarded, index_in, limits};

/// A PNG of one colour comes to about 8,000. An image that claims more is not given its memory.
const MOST_PIXELS_PER_BYTE: u64 = 10_000;

/// Larger images are scaled down: every GPU takes this size.
const MAX_IMAGE_SIDE: u32 = 4096;

/// How a surface is shaded. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    pub colour: Vec4,
    pub texture: Option<Texture>,
    pub glow: Vec3,
    pub glow_texture: Option<Texture>,
    pub roughness: f32,
    pub metallic: f32,
    pub alpha: Alpha,
    /// Its light is painted in, so none is added.
    pub unlit: bool,
    pub double_sided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Drawn only where alpha reaches this.
    Cutout(f32),
    Blend,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub image: Arc<Image>,
    pub wrap: [Wrap; 2],
    pub pixelated: bool,
    /// Which of a mesh's UV sets it reads, and through what transform. Meshes have these applied.
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// sRGB pixels with alpha, top row first.
#[derive(Debug)]
pub struct Image {
    /// A hash of the contents, for caches.
    pub key: u64,
    pub pixels: image::RgbaImage,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            colour: Vec4::new(0.7, 0.7, 0.7, 1.0),
            texture: None,
            glow: Vec3::ZERO,
            glow_texture: None,
            roughness: 0.7,
            metallic: 0.0,
            alpha: Alpha::Opaque,
            unlit: false,
            double_sided: true,
        }
    }
}

impl Appearance {
    /// Plain paint of an sRGB colour.
    pub fn paint(srgb: [u8; 3]) -> Self {
        let linear = Vec3::from(srgb.map(|channel| (f32::from(channel) / 255.0).powf(2.2)));
        Self { colour: linear.extend(1.0), roughness: 0.5, ..Self::default() }
    }
}

/// One appearance for each of the file's materials. A texture that cannot be read is a warning.
pub(super) fn read_all(file: &GltfFile, warnings: &mut Vec<String>) -> Vec<Arc<Appearance>> {
    let materials = &file.root.materials;
    let used =
        materials.iter().flat_map(|m| [&m.pbr_metallic_roughness.base_color_texture, &m.emissive_texture]);
    let used: BTreeSet<usize> = used.flatten().filter_map(|info| image_index(file, info)).collect();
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
    let texture = |info: &Option<Info>| {
        let info = info.as_ref()?;
        Some(texture(file, info, images.get(&image_index(file, info)?)?.clone()))
    };
    materials.iter().map(|material| Arc::new(appearance(material, texture))).collect()
}

fn appearance(material: &json::Material, texture: impl Fn(&Option<Info>) -> Option<Texture>) -> Appearance {
    let pbr = &material.pbr_metallic_roughness;
    let extensions = material.extensions.as_ref();
    let strength =
        extensions.and_then(|e| e.emissive_strength.as_ref()).map_or(1.0, |e| e.emissive_strength.0);
    let glow_texture = texture(&material.emissive_texture);
    // Without the texture that masks it, the whole surface would glow.
    let unmasked = material.emissive_texture.is_some() && glow_texture.is_none();
    // These factors scale a texture that is not read, so alone they would overstate the shine.
    let textured_metal = pbr.metallic_roughness_texture.is_some();
    Appearance {
        colour: pbr.base_color_factor.0.into(),
        texture: texture(&pbr.base_color_texture),
        glow: if unmasked { Vec3::ZERO } else { Vec3::from(material.emissive_factor.0) * strength },
        glow_texture,
        roughness: if textured_metal { 0.7 } else { pbr.roughness_factor.0 },
        metallic: if textured_metal { 0.0 } else { pbr.metallic_factor.0 },
        alpha: match material.alpha_mode {
            Valid(AlphaMode::Mask) => Alpha::Cutout(material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
            Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        unlit: extensions.is_some_and(|e| e.unlit.is_some()),
        double_sided: material.double_sided,
    }
}

fn image_index(file: &GltfFile, info: &Info) -> Option<usize> {
    file.root.textures.get(info.index.value())?;
    let texture = &file.json["textures"][info.index.value()];
    // The last are formats that are not decoded, and serve to name the image in a warning.
    let others = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
    [&texture["extensions"]["EXT_texture_webp"], texture]
        .into_iter()
        .chain(others)
        .find_map(|it| index_in(&it["source"]))
}

fn texture(file: &GltfFile, info: &Info, image: Arc<Image>) -> Texture {
    let sampler =
        file.root.textures[info.index.value()].sampler.and_then(|i| file.root.samplers.get(i.value()));
    let wrap = |mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let transform = info.extensions.as_ref().and_then(|e| e.texture_transform.as_ref());
    Texture {
        image,
        wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [wrap(sampler.wrap_s), wrap(sampler.wrap_t)]),
        pixelated: sampler.is_some_and(|sampler| sampler.mag_filter == Some(Valid(MagFilter::Nearest))),
        uv_set: transform.and_then(|t| t.tex_coord).unwrap_or(info.tex_coord),
        // V runs downward, so glTF's anticlockwise turn is a negative angle.
        uv_transform: transform.map_or(Affine2::IDENTITY, |t| {
            Affine2::from_scale_angle_translation(
                Vec2::from(t.scale.0),
                -t.rotation.0,
                Vec2::from(t.offset.0),
            )
        }),
    }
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
    Ok(Image { key: xxhash_rust::xxh3::xxh3_64(&bytes), pixels: decoded.into_rgba8() })
}
