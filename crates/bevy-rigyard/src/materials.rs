//! The materials that the editor shows, for surfaces that the game has given none.

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, Face, TextureDimension, TextureFormat};
use rigyard_runtime::model::{Alpha, Appearance, Texture, Wrap};

use crate::Surface;

/// The image, its wrapping, and whether it is pixelated.
type TextureKey = (u64, [Wrap; 2], bool);
type Unpainted = (Added<Surface>, Without<MeshMaterial3d<StandardMaterial>>);

pub(crate) fn paint(
    mut commands: Commands,
    surfaces: Query<(Entity, &Surface), Unpainted>,
    (mut materials, mut images): (ResMut<Assets<StandardMaterial>>, ResMut<Assets<Image>>),
    mut uploaded: Local<HashMap<TextureKey, AssetId<Image>>>,
) {
    let mut made = HashMap::new();
    for (entity, Surface { appearance, .. }) in surfaces {
        let material = made.entry(std::sync::Arc::as_ptr(appearance)).or_insert_with(|| {
            let texture = appearance.texture.as_ref().map(|texture| {
                let key = (texture.image.key, texture.wrap, texture.pixelated);
                let known = uploaded.get(&key).and_then(|&id| images.get_strong_handle(id));
                let image = known.unwrap_or_else(|| images.add(image_of(texture)));
                uploaded.insert(key, image.id());
                image
            });
            materials.add(material_of(appearance, texture))
        });
        commands.entity(entity).try_insert(MeshMaterial3d(material.clone()));
    }
}

fn material_of(it: &Appearance, base_color_texture: Option<Handle<Image>>) -> StandardMaterial {
    let glow = if it.glow_texture.is_some() { [0.0; 3] } else { it.glow.into() };
    StandardMaterial {
        base_color: LinearRgba::from_f32_array(it.colour.into()).into(),
        base_color_texture,
        emissive: LinearRgba::from_f32_array_no_alpha(glow),
        perceptual_roughness: it.roughness,
        metallic: it.metallic,
        alpha_mode: match it.alpha {
            Alpha::Opaque => AlphaMode::Opaque,
            Alpha::Cutout(least) => AlphaMode::Mask(least),
            Alpha::Blend => AlphaMode::Blend,
        },
        unlit: it.unlit,
        double_sided: it.double_sided,
        cull_mode: (!it.double_sided).then_some(Face::Back),
        ..default()
    }
}

fn image_of(Texture { image, wrap, pixelated, .. }: &Texture) -> Image {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => ImageAddressMode::Repeat,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
    });
    let filter =
        if *pixelated { ImageSamplerDescriptor::nearest() } else { ImageSamplerDescriptor::linear() };
    let size = Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 };
    Image {
        sampler: ImageSampler::Descriptor(ImageSamplerDescriptor {
            address_mode_u,
            address_mode_v,
            ..filter
        }),
        ..Image::new(
            size,
            TextureDimension::D2,
            image.pixels.clone(),
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::RENDER_WORLD,
        )
    }
}
