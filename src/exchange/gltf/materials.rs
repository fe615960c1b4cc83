//! Materials as their sources have them, with the textures that they read.

use image::ImageFormat;
use serde_json::{Value, json};

use super::Exporter;
use crate::geometry::MeshData;
use crate::model::{Appearance, index_in};
use crate::parts::Colour;
use crate::project::SourceId;

const TRANSFORM: &str = "KHR_texture_transform";

pub(crate) fn paint(exporter: &mut Exporter, colour: Colour) -> usize {
    let Appearance { colour: linear, roughness, metallic, double_sided, .. } = Appearance::paint(colour.0);
    let pbr = json!({"baseColorFactor": linear, "roughnessFactor": roughness, "metallicFactor": metallic});
    let material =
        json!({"name": format!("Paint {colour}"), "pbrMetallicRoughness": pbr, "doubleSided": double_sided});
    exporter.out.share(&["materials"], material)
}

pub(crate) fn copy(exporter: &mut Exporter, source: SourceId, index: usize) -> Option<usize> {
    exporter.once((source, "materials", index), |exporter| {
        changed_copy(exporter, source, index, &mut |_, _| true)
    })
}

/// For a surface of ours, whose only UVs are those of its colour and glow, already transformed.
pub(crate) fn for_our_uvs(
    exporter: &mut Exporter,
    source: SourceId,
    index: usize,
    surface: &MeshData,
) -> Option<usize> {
    let mapping =
        |info: &Value| (info["texCoord"].as_u64().unwrap_or(0), info["extensions"][TRANSFORM].clone());
    let material = &exporter.model(source).file.json["materials"][index];
    let colours = mapping(&material["pbrMetallicRoughness"]["baseColorTexture"]);
    let mut is_poorer = false;
    let copy = changed_copy(exporter, source, index, &mut |key, info| {
        let (set, is_there) = match key {
            "emissiveTexture" => (usize::from(!surface.uvs.is_empty()), !surface.glow_uvs.is_empty()),
            _ => (0, !surface.uvs.is_empty() && mapping(info) == colours),
        };
        info["texCoord"] = set.into();
        info.as_object_mut().map(|info| info.remove("extensions"));
        is_poorer |= !is_there;
        is_there
    });
    if is_poorer {
        let text = "a reshaped mesh loses the textures that are not mapped as its colour is";
        exporter.notes.add(text, material["name"].as_str().unwrap_or("material"));
    }
    copy
}

/// `keep` may change each reference to a texture, and says whether it stays.
fn changed_copy(
    exporter: &mut Exporter,
    source: SourceId,
    index: usize,
    keep: &mut dyn FnMut(&str, &mut Value) -> bool,
) -> Option<usize> {
    let mut material = exporter.model(source).file.json["materials"].get(index)?.clone();
    let mut pending = vec![&mut material];
    while let Some(value) = pending.pop() {
        let Some(fields) = value.as_object_mut() else { continue };
        // Every extension names its textures so.
        fields.retain(|key, info| {
            let Some(index) = index_in(&info["index"]).filter(|_| key.ends_with("Texture")) else {
                return true;
            };
            let copy = keep(key, info)
                .then(|| exporter.once((source, "textures", index), |it| texture(it, source, index)));
            copy.flatten().inspect(|&copy| info["index"] = copy.into()).is_some()
        });
        pending.extend(fields.iter_mut().filter(|(key, _)| *key != "extras").map(|(_, field)| field));
    }
    Some(exporter.out.share(&["materials"], material))
}

fn texture(exporter: &mut Exporter, source: SourceId, index: usize) -> Option<usize> {
    let file = &exporter.model(source).file;
    let from = file.json["textures"].get(index)?;
    let others = from["extensions"].as_object().into_iter().flat_map(|extensions| extensions.values());
    let (mut texture, mut needed) = (json!({}), None);
    for image in std::iter::once(from).chain(others).filter_map(|holder| index_in(&holder["source"])) {
        let described = &file.json["images"][image];
        let bytes = file.image(image).ok();
        let Some((bytes, (mime, extension))) = bytes.as_deref().zip(bytes.as_deref().and_then(kind_of))
        else {
            let uri = described["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
            let name =
                uri.or(described["name"].as_str()).map_or_else(|| format!("image {image}"), str::to_owned);
            exporter.notes.add("a texture that cannot be read is left out", &name);
            continue;
        };
        let mut copy = json!({"bufferView": exporter.out.view(bytes, None), "mimeType": mime});
        described.get("name").inspect(|&name| copy["name"] = name.clone());
        let holder = match extension {
            Some(extension) => &mut texture["extensions"][extension],
            None => &mut texture,
        };
        holder["source"] = exporter.out.share(&["images"], copy).into();
        needed = needed.or(extension);
    }
    if texture.get("source").is_none() {
        exporter.out.share(&["extensionsRequired"], needed?.into());
    }
    if let Some(sampler) = index_in(&from["sampler"]).and_then(|it| file.json["samplers"].get(it)) {
        texture["sampler"] = exporter.out.share(&["samplers"], sampler.clone()).into();
    }
    Some(exporter.out.share(&["textures"], texture))
}

/// An image's media type, and the extension that it needs. What is no image is never copied.
fn kind_of(bytes: &[u8]) -> Option<(&'static str, Option<&'static str>)> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => Some(("image/png", None)),
        Ok(ImageFormat::Jpeg) => Some(("image/jpeg", None)),
        Ok(ImageFormat::WebP) => Some(("image/webp", Some("EXT_texture_webp"))),
        Ok(ImageFormat::Avif) => Some(("image/avif", Some("EXT_texture_avif"))),
        _ => bytes.starts_with(b"\xabKTX 20").then_some(("image/ktx2", Some("KHR_texture_basisu"))),
    }
}
