//! Buffer views that are compressed with meshopt.

use gltf::json::{self, Value};
use meshoptimizer_rs::codec;

use super::meshopt_of;
use crate::model::{GltfFile, Result, damaged, guarded, index_in, item, limits};

/// The format cannot shrink data by more than this, so a larger claim is false.
const MESHOPT_MOST_RATIO: usize = 1024;

impl GltfFile {
    pub(super) fn decompress_meshopt(&mut self) -> Result<()> {
        for index in 0..self.root.buffer_views.len() {
            if let Some(packed) = meshopt_of(&self.json["bufferViews"][index]) {
                let bytes = self.unpack_meshopt(index, packed)?;
                let stride = self.root.buffer_views[index].byte_stride;
                self.root.buffer_views[index] =
                    json::buffer::View { byte_stride: stride, ..self.view_of(bytes) };
            }
        }
        Ok(())
    }

    fn unpack_meshopt(&self, index: usize, packed: &Value) -> Result<Vec<u8>> {
        let number = |key: &str| index_in(&packed[key]).unwrap_or(0);
        let (count, stride) = (number("count"), number("byteStride"));
        let buffer = item(&self.buffers, number("buffer"), "buffer")?;
        let bytes = buffer.get(number("byteOffset")..).and_then(|rest| rest.get(..number("byteLength")));
        let size = count.saturating_mul(stride);
        let Some(bytes) = bytes.filter(|bytes| size > 0 && size / MESHOPT_MOST_RATIO <= bytes.len()) else {
            return damaged(format!("buffer view {index} claims more meshopt data than it holds"));
        };
        limits::DECODED_BYTES.spend(&self.decoded, size as u64)?;
        let name = |key: &str| packed[key].as_str().unwrap_or("NONE");
        guarded(|| meshopt(bytes, count, stride, name("mode"), name("filter")).ok())
            .map_or_else(|| damaged(format!("the meshopt data of buffer view {index} does not decode")), Ok)
    }
}

fn meshopt(
    bytes: &[u8],
    count: usize,
    stride: usize,
    mode: &str,
    filter: &str,
) -> std::result::Result<Vec<u8>, meshoptimizer_rs::Error> {
    let room = &mut meshoptimizer_rs::Workspace::default();
    let mut data = match codec::Mode::parse(mode)? {
        codec::Mode::Attributes => codec::decode_vertex_buffer(count, stride, bytes, room),
        codec::Mode::Triangles => codec::decode_index_buffer(count, stride, bytes, room),
        codec::Mode::Indices => codec::decode_index_sequence(count, stride, bytes, room),
    }?;
    match filter {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut data, count, stride, room),
        "QUATERNION" => codec::decode_filter_quat(&mut data, count, stride, room),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut data, count, stride, room),
        "COLOR" => codec::decode_filter_color(&mut data, count, stride, room),
        _ => Err(meshoptimizer_rs::Error::InvalidParameter),
    }?;
    Ok(data)
}
