//! From a file's bytes to its JSON and buffers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use gltf::json::{self, Value};

use serde::Deserialize;

use super::accessors::FREELY_UNBACKED;
use super::compression::{DRACO, MESHOPT, meshopt_of, require_decoders};
use super::uri::Home;
use super::{ModelError, Result, Stamp, damaged, item, limits, links, uri};

/// Extensions that a file may require. Those for materials only refine a look that is drawn anyway.
const READABLE: &[&str] = &[
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_lights_punctual",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
    "KHR_implicit_shapes",
    "KHR_collision_shapes",
    "KHR_physics_rigid_bodies",
    "OMI_collider",
    "OMI_physics_shape",
    "OMI_physics_body",
    "OMI_physics_joint",
    "GODOT_single_root",
    "VRM",
    "VRMC_vrm",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_materials_mtoon",
    // These images are not decoded, which costs only a warning.
    "KHR_texture_basisu",
    "EXT_texture_avif",
    "MSFT_texture_dds",
];

pub struct GltfFile {
    /// With compressed data replaced by plain views.
    pub root: json::Root,
    /// As written, but for the data of its buffers.
    pub json: Value,
    /// The files on disk that it came from, as they were just before they were read.
    pub stamps: Vec<Stamp>,
    pub(super) folder: Option<PathBuf>,
    /// Images that an asset source gave, by URI. Those on disk are read when they are needed.
    fetched: HashMap<String, std::result::Result<Vec<u8>, String>>,
    pub(super) buffers: Vec<Vec<u8>>,
    /// The most elements that an accessor with no buffer view may have.
    pub(super) most_unbacked: usize,
    /// The bytes taken so far by what was read out of it.
    pub(super) decoded: AtomicU64,
}

impl fmt::Debug for GltfFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("GltfFile").finish_non_exhaustive()
    }
}

impl GltfFile {
    /// The gltf crate's own validation rejects good files and panics on some bad ones, so it only
    /// parses, and each index is checked where it is used.
    pub(super) fn parse(bytes: &[u8], home: Home, stamps: &mut Vec<Stamp>) -> Result<Self> {
        let (text, binary) = split(bytes)?;
        if text.len() as u64 > limits::JSON_VALUES.most {
            limits::JSON_VALUES
                .check(text.iter().filter(|&&byte| matches!(byte, b',' | b'[' | b'{')).count() as u64)?;
        }
        let (mut root, mut json) = parse_json(text)?;
        let readable = |name: &str| READABLE.contains(&name) || name.starts_with("KHR_materials_");
        if let Some(name) = root.extensions_required.iter().find(|name| !readable(name)) {
            return Err(ModelError::Extension(name.clone()));
        }
        require_decoders(&json)?;
        let folder = if let Home::Disk(folder) = home { folder } else { None };
        stamps.extend(links::stamps(&json, folder));
        let decoded = AtomicU64::new(0);
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter_mut().enumerate() {
            let bytes = match buffer.uri.take() {
                _ if meshopt_of(&json["buffers"][index]).is_some_and(|it| it["fallback"] == true) => {
                    Vec::new()
                }
                Some(uri) => uri::read(&uri, home)
                    .map_err(|cause| ModelError::Buffer { uri: uri::label(&uri), cause })?,
                None if index == 0 => binary.to_vec(),
                None => Vec::new(),
            };
            limits::DECODED_BYTES.spend(&decoded, bytes.len() as u64)?;
            buffers.push(bytes);
        }
        json.as_object_mut().map(|json| json.remove("buffers"));
        let mut fetched = HashMap::new();
        if cfg!(feature = "images") && matches!(home, Home::Assets(..)) {
            for uri in
                root.images.iter().filter_map(|image| image.uri.as_ref()).filter(|it| !uri::is_data(it))
            {
                let bytes = uri::read(uri, home);
                limits::DECODED_BYTES.spend(&decoded, bytes.as_ref().map_or(0, Vec::len) as u64)?;
                fetched.insert(uri.clone(), bytes);
            }
        }
        let (stamps, folder) = (stamps.clone(), folder.map(Path::to_owned));
        let mut file = Self { root, json, stamps, folder, fetched, buffers, most_unbacked: 0, decoded };
        file.decompress()?;
        file.most_unbacked = file.buffers.iter().map(Vec::len).fold(FREELY_UNBACKED, usize::max);
        Ok(file)
    }

    /// An image as it is encoded, or why it cannot be had.
    pub fn image(&self, index: usize) -> std::result::Result<Cow<'_, [u8]>, String> {
        let image = self.root.images.get(index).ok_or("the file has no such image")?;
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Ok(self.view(view.value()).map_err(|error| error.to_string())?.0.into()),
            (Some(uri), None) => match self.fetched.get(uri) {
                Some(bytes) => Ok(bytes.as_deref()?.into()),
                None => Ok(uri::read(uri, Home::Disk(self.folder.as_deref()))?.into()),
            },
            (None, None) => Err("it has no data".to_owned()),
        }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer.value(), "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        match buffer.get(start..).and_then(|rest| rest.get(..view.byte_length.0 as usize)) {
            Some(bytes) => Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0))),
            None => damaged(format!("buffer view {index} runs past the end of its buffer")),
        }
    }
}

/// The JSON and the binary chunk.
pub fn split(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let (text, binary) = chunks(bytes)?;
    Ok((text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text), binary))
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let impostors: &[(&[u8], &str)] = &[
        (uri::LFS_MAGIC, uri::LFS_POINTER),
        (b"PK\x03\x04", "a zip archive (unpack it first)"),
        (b"\x1f\x8b", "a gzip archive (unpack it first)"),
        (b"<!DOCTYPE", "a web page"),
        (b"<!doctype", "a web page"),
        (b"\xff\xfe", "UTF-16 text (save it as UTF-8)"),
        (b"\xfe\xff", "UTF-16 text (save it as UTF-8)"),
        (b"Kaydara FBX", "an FBX file"),
        (b"; FBX", "an FBX file"),
        (b"BLENDER", "a Blender file"),
        (b"glTF\x01\0\0\0", "a glTF 1.0 file"),
    ];
    if let Some((_, kind)) = impostors.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(ModelError::WrongKind(kind));
    }
    if bytes.is_empty() {
        return Err(ModelError::WrongKind("an empty file"));
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, &[]));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    let chunks = || {
        let length = word(8).filter(|length| (20..=bytes.len()).contains(length))?;
        let text = chunk(12)?;
        let next = 20 + text.len();
        Some((text, if next + 8 <= length { chunk(next)? } else { &[] }))
    };
    chunks().map_or_else(|| damaged("it is shorter than its header says; it may be only half written"), Ok)
}

fn parse_json(text: &[u8]) -> Result<(json::Root, Value)> {
    let unparsed =
        |error: serde_json::Error| ModelError::Damaged(format!("its JSON does not parse: {error}"));
    // Some exporters pad the chunk with zeros where the format wants spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut value: Value = serde_json::from_slice(&text[..end]).map_err(|error| why_unparsed(text, error))?;
    match value.pointer("/asset/version") {
        None => return Err(ModelError::WrongKind("JSON with no asset version")),
        Some(version) if version.to_string().trim_start_matches('"').starts_with('1') => {
            return Err(ModelError::WrongKind("a glTF 1.0 file"));
        }
        Some(_) => {}
    }
    // The specification lets a scene leave out `nodes`, and the gltf crate does not.
    let scenes = value.get_mut("scenes").and_then(Value::as_array_mut);
    for scene in scenes.into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    // It also lets a channel name no node, as those that animate materials do.
    let animations = value.get_mut("animations").and_then(Value::as_array_mut);
    for channels in animations.into_iter().flatten().filter_map(|it| it.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| channel.pointer("/target/node").is_some());
    }
    super::own_extras::unpack(&mut value);
    make_whole_numbers_integers(&mut value);
    let mut root = json::Root::deserialize(&value).map_err(|error| {
        // Only an error from the text has a line and column.
        let placed = serde_json::from_slice::<json::Root>(text).err();
        unparsed(placed.filter(|placed| placed.to_string().starts_with(&error.to_string())).unwrap_or(error))
    })?;
    for (index, material) in root.materials.iter_mut().enumerate() {
        take_diffuse(material, &value["materials"][index]);
    }
    Ok((root, value))
}

fn why_unparsed(text: &[u8], error: serde_json::Error) -> ModelError {
    let number = error.line();
    let line = text.split(|&byte| byte == b'\n').nth(number.saturating_sub(1)).unwrap_or_default();
    ModelError::Damaged(if line.starts_with(b"<<<<<<< ") {
        format!("a merge conflict starts at line {number}; resolve it first")
    } else if error.is_eof() {
        format!("its JSON stops short at line {number}; it may be only half written")
    } else if std::str::from_utf8(line).is_err() {
        format!("line {number} is not UTF-8 text")
    } else {
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        let near: String = String::from_utf8_lossy(rest).trim_end().chars().take(16).collect();
        format!("its JSON does not parse: {error}, where it has {near:?}")
    })
}

/// Many older models have their colour only in the specular-glossiness extension.
fn take_diffuse(material: &mut json::Material, written: &Value) {
    let older = &written["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    if older.is_object() && written.get("pbrMetallicRoughness").is_none() {
        let pbr = &mut material.pbr_metallic_roughness;
        pbr.base_color_factor = Deserialize::deserialize(&older["diffuseFactor"]).unwrap_or_default();
        pbr.base_color_texture = Deserialize::deserialize(&older["diffuseTexture"]).unwrap_or_default();
        pbr.metallic_factor.0 = 0.0;
        pbr.roughness_factor.0 = 1.0 - older["glossinessFactor"].as_f64().unwrap_or(1.0) as f32;
    }
}

/// The specification lets an index be written `2.0`, and the gltf crate does not.
fn make_whole_numbers_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_whole_numbers_integers),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|&x| x == f64::from(x as u32)) {
                *number = (whole as u32).into();
            }
        }
        _ => {}
    }
}

/// A `.glb` file. `None` if it is too long for the format's 32-bit lengths.
pub fn glb(json: &Value, binary: &[u8]) -> Option<Vec<u8>> {
    let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
    let text = json.to_string();
    for (kind, bytes, padding) in [(b"JSON", text.as_bytes(), b' '), (b"BIN\0", binary, 0)] {
        if !bytes.is_empty() {
            file.extend(u32::try_from(bytes.len().next_multiple_of(4)).ok()?.to_le_bytes());
            file.extend_from_slice(kind);
            file.extend_from_slice(bytes);
            file.resize(file.len().next_multiple_of(4), padding);
        }
    }
    let length = u32::try_from(file.len()).ok()?;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    Some(file)
}
