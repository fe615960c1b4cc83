//! Turns meshopt and Draco data into plain buffer views, so that nothing else need know of them.
//!
//! Without a decoder's feature, a file that has its data is refused even if it has a plain copy too.
//! That copy has other vertices, so the game's run would differ from the editor's.

#[cfg(feature = "draco")]
mod draco;
#[cfg(feature = "meshopt")]
mod meshopt;

use gltf::json::Value;

use super::container::GltfFile;
use super::{ModelError, Result};

pub(crate) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";

/// What a buffer or a view says of meshopt, under either name.
pub(super) fn meshopt_of(item: &Value) -> Option<&Value> {
    MESHOPT.iter().find_map(|name| item["extensions"].get(name))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Refuses a file that has data for a decoder which this build lacks.
pub(super) fn require_decoders(json: &Value) -> Result<()> {
    if !cfg!(feature = "meshopt") && items(&json["bufferViews"]).any(|view| meshopt_of(view).is_some()) {
        return Err(ModelError::NeedsFeature { what: "meshopt compression", feature: "meshopt" });
    }
    let mut primitives = items(&json["meshes"]).flat_map(|mesh| items(&mesh["primitives"]));
    if !cfg!(feature = "draco") && primitives.any(|primitive| primitive["extensions"].get(DRACO).is_some()) {
        return Err(ModelError::NeedsFeature { what: "Draco compression", feature: "draco" });
    }
    Ok(())
}

impl GltfFile {
    pub(super) fn decompress(&mut self) -> Result<()> {
        #[cfg(feature = "meshopt")]
        self.decompress_meshopt()?;
        #[cfg(feature = "draco")]
        self.decompress_draco()?;
        Ok(())
    }

    #[cfg(any(feature = "draco", feature = "meshopt"))]
    fn view_of(&mut self, bytes: Vec<u8>) -> gltf::json::buffer::View {
        let (buffer, byte_length) = (gltf::json::Index::new(self.buffers.len() as u32), bytes.len().into());
        self.buffers.push(bytes);
        gltf::json::buffer::View {
            buffer,
            byte_length,
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: None,
        }
    }
}
