//! Turns meshopt and Draco data into plain buffer views, so that nothing else need know of them.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value};
use meshoptimizer_rs::codec;
use rigyard_core::parallel;

use super::container::GltfFile;
use super::{Result, damaged, guarded, index_in, item, limits};

pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const DRACO: &str = "KHR_draco_mesh_compression";

/// The format cannot shrink data by more than this, so a larger claim is false.
const MESHOPT_MOST_RATIO: usize = 1024;
/// Real meshes hold a few faces to the byte, and a flat regular grid some tens.
const DRACO_MOST_FACES_PER_BYTE: u64 = 500;

/// What a buffer or a view says of meshopt, under either name.
pub(super) fn meshopt_of(item: &Value) -> Option<&Value> {
    MESHOPT.iter().find_map(|name| item["extensions"].get(name))
}

impl GltfFile {
    pub(super) fn decompress(&mut self) -> Result<()> {
        for index in 0..self.root.buffer_views.len() {
            if let Some(packed) = meshopt_of(&self.json["bufferViews"][index]) {
                let bytes = self.unpack_meshopt(index, packed)?;
                let stride = self.root.buffer_views[index].byte_stride;
                self.root.buffer_views[index] =
                    json::buffer::View { byte_stride: stride, ..self.view_of(bytes) };
            }
        }
        let meshes = self.root.meshes.iter().enumerate();
        let places: Vec<_> =
            meshes.flat_map(|(mesh, it)| (0..it.primitives.len()).map(move |at| (mesh, at))).collect();
        let unpacked = parallel::map(&places, |&(mesh, at)| self.unpack_draco(mesh, at));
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
        let name = |key: &str| packed[key].as_str().unwrap_or("NONE");
        guarded(|| meshopt(bytes, count, stride, name("mode"), name("filter")).ok())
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
        limits::DECODED_BYTES.spend(&self.decoded, decoded.faces().len() as u64 * 12)?;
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
