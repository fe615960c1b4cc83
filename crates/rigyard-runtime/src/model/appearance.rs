//! Materials and textures.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, material::AlphaMode};

use super::container::GltfFile;
use super::images::{self, Image};
use super::index_in;
use rigyard_core::geometry::PortableMath;

/// How a surface is shaded. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    /// That of its material in the file.
    pub name: Option<Arc<str>>,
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
    pub(crate) uv_set: u32,
    pub(crate) uv_transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            name: None,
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
        let linear = Vec3::from(srgb.map(|channel| (f32::from(channel) / 255.0).portable_powf(2.2)));
        Self { colour: linear.extend(1.0), roughness: 0.5, ..Self::default() }
    }
}

/// One appearance for each of the file's materials. A texture that cannot be read is a warning.
pub(super) fn read_all(file: &GltfFile, warnings: &mut Vec<String>) -> Vec<Arc<Appearance>> {
    let materials = &file.root.materials;
    let used =
        materials.iter().flat_map(|m| [&m.pbr_metallic_roughness.base_color_texture, &m.emissive_texture]);
    let used: BTreeSet<usize> = used.flatten().filter_map(|info| image_index(file, info)).collect();
    let images = images::decode_all(file, used, warnings);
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
        name: material.name.as_deref().map(Arc::from),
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
