//! Turns meshopt and Draco data into plain buffer views, so that nothing else need know of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value};
use meshopt_rs::index::{buffer::decode_index_buffer, sequence::decode_index_sequence};
use meshopt_rs::vertex::{buffer::decode_vertex_buffer, filter};
use rayon::prelude::*;

use super::container::GltfFile;
use super::{Result, damaged, index_in, item, limits};

pub const MESHOPT: &str = "EXT_meshopt_compression";
pub const DRACO: &str = "KHR_draco_mesh_compression";

/// The format cannot shrink data by more than 64 times, so a larger claim is false.
const MESHOPT_MOST_RATIO: usize = 128;
/// Real meshes hold a few faces to the byte, and a flat regular grid some tens.
const DRACO_MOST_FACES_PER_BYTE: u64 = 500;

/// The decoders are other people's, and a damaged file must not take the editor down with them.
fn guarded<T>(decode: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(decode)).ok().flatten()
}

impl GltfFile {
    pub(super) fn decompress(&mut self) -> Result<()> {
        for index in 0..self.root.buffer_views.len() {
            let packed = &self.json["bufferViews"][index]["extensions"][MESHOPT];
            if packed.is_object() {
                let bytes = self.unpack_meshopt(index, packed)?;
                let stride = self.root.buffer_views[index].byte_stride;
                self.root.buffer_views[index] =
                    json::buffer::View { byte_stride: stride, ..self.view_of(bytes) };
            }
        }
        let meshes = self.root.meshes.iter().enumerate();
        let places: Vec<_> =
            meshes.flat_map(|(mesh, it)| (0..it.primitives.len()).map(move |at| (mesh, at))).collect();
        let unpacked: Vec<_> = places.par_iter().map(|&(mesh, at)| self.unpack_draco(mesh, at)).collect();
        for ((mesh, at), unpacked) in places.into_iter().zip(unpacked) {
            let Some(Unpacked { attributes, indices }) = unpacked? else { continue };
            for (accessor, kind, numbers) in attributes {
                self.root.accessors[accessor] = self.accessor_of(&numbers, ComponentType::F32, kind);
            }
            let indices = self.accessor_of(&indices, ComponentType::U32, Type::Scalar);
            let indices = self.root.push(indices);
            let primitive = &mut self.root.meshes[mesh].primitives[at];
            (primitive.indices, primitive.mode) = (Some(indices), Valid(json::mesh::Mode::Triangles));
        }
        Ok(())
    }

    fn view_of(&mut self, bytes: Vec<u8>) -> json::buffer::View {
        let (buffer, byte_length) = (Index::new(self.buffers.len() as u32), bytes.len().into());
        self.buffers.push(bytes);
        json::buffer::View {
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

    fn accessor_of<T: bytemuck::Pod>(
        &mut self,
        numbers: &[T],
        component: ComponentType,
        kind: Type,
    ) -> json::Accessor {
        let view = self.view_of(bytemuck::cast_slice(numbers).to_vec());
        json::Accessor {
            buffer_view: Some(self.root.push(view)),
            byte_offset: None,
            count: (numbers.len() / kind.multiplicity()).into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(kind),
            normalized: false,
            min: None,
            max: None,
            name: None,
            sparse: None,
            extensions: None,
            extras: None,
        }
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
        let decoded = guarded(|| match packed["mode"].as_str()? {
            "ATTRIBUTES" => {
                meshopt_vertices(bytes, count, stride, packed["filter"].as_str().unwrap_or("NONE"))
            }
            mode if matches!(stride, 2 | 4) => {
                let mut indices = vec![0_u32; count];
                match mode {
                    "TRIANGLES" if count % 3 == 0 => decode_index_buffer(&mut indices, bytes).ok()?,
                    "INDICES" => decode_index_sequence(&mut indices, bytes).ok()?,
                    _ => return None,
                }
                Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
            }
            _ => None,
        });
        decoded
            .map_or_else(|| damaged(format!("the meshopt data of buffer view {index} does not decode")), Ok)
    }

    fn unpack_draco(&self, mesh: usize, at: usize) -> Result<Option<Unpacked>> {
        let primitive = &self.json["meshes"][mesh]["primitives"][at];
        let packed = &primitive["extensions"][DRACO];
        let Some(view) = index_in(&packed["bufferView"]) else { return Ok(None) };
        let bytes = self.view(view)?.0;
        let most = (bytes.len() as u64 * DRACO_MOST_FACES_PER_BYTE).min(limits::TRIANGLES.most);
        let ceiling = DecodeLimits::default()
            .with_max_faces(most)
            .with_max_points(most * 3)
            .with_max_decoded_bytes((most * 256).min(limits::FILE_BYTES.most));
        let decoded = guarded(|| {
            let mut decoded = draco_core::Mesh::new();
            MeshDecoder::new()
                .decode(&mut DecoderBuffer::new(bytes).with_limits(ceiling), &mut decoded)
                .ok()?;
            Some(decoded).filter(|decoded| decoded.num_points() as u64 <= most * 3)
        });
        let broken = || damaged(format!("the Draco data of mesh {mesh} does not decode"));
        let Some(decoded) = decoded else { return broken() };
        let mut attributes = Vec::new();
        for (name, id) in packed["attributes"].as_object().into_iter().flatten() {
            let Some(index) = index_in(&primitive["attributes"][name]) else { continue };
            let accessor = item(&self.root.accessors, index, "accessor")?;
            let attribute = index_in(id).and_then(|id| decoded.attribute_by_unique_id(id as u32));
            let (Some(attribute), Valid(kind), Valid(component)) =
                (attribute, accessor.type_, accessor.component_type)
            else {
                return broken();
            };
            limits::DECODED_BYTES
                .spend(&self.decoded, (decoded.num_points() * kind.multiplicity() * 4) as u64)?;
            let Some(mut numbers) =
                guarded(|| Some(attribute.read_f32s(decoded.num_points(), kind.multiplicity())))
            else {
                return broken();
            };
            if accessor.normalized && attribute.data_type() != draco_core::DataType::Float32 {
                let full = super::accessors::full_scale(component.0);
                numbers.iter_mut().for_each(|number| *number = (*number / full).max(-1.0));
            }
            attributes.push((index, kind, numbers));
        }
        let indices = decoded.faces().iter().flatten().map(|point| point.0).collect();
        Ok(Some(Unpacked { attributes, indices }))
    }
}

/// One Draco primitive.
struct Unpacked {
    /// Each with the accessor that it fills.
    attributes: Vec<(usize, Type, Vec<f32>)>,
    indices: Vec<u32>,
}

fn meshopt_vertices(bytes: &[u8], count: usize, stride: usize, filter: &str) -> Option<Vec<u8>> {
    if !stride.is_multiple_of(4) {
        return None;
    }
    let mut words = vec![0_u32; count * stride / 4];
    // The decoder takes the stride from a type.
    macro_rules! by_width {
        ($($width:literal)*) => {
            match stride / 4 {
                $( $width => decode_vertex_buffer(words.as_chunks_mut::<$width>().0, bytes).ok()?, )*
                _ => return None,
            }
        };
    }
    by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36
        37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64);
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::decode_filter_oct_8(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => filter::decode_filter_oct_16(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => filter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
        _ => return None,
    }
    Some(bytemuck::cast_slice(&words).to_vec())
}
