//! Primitives that are compressed with Draco.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf::json;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::validation::Checked::Valid;
use rigyard_core::parallel;

use super::DRACO;
use crate::model::accessors::full_scale;
use crate::model::{GltfFile, Result, damaged, guarded, index_in, item, limits};

/// Real meshes hold a few faces to the byte, and a flat regular grid some tens.
const DRACO_MOST_FACES_PER_BYTE: u64 = 500;

/// One Draco primitive.
struct Unpacked {
    /// Each with the accessor that it fills.
    attributes: Vec<(usize, Type, Vec<f32>)>,
    indices: Vec<u32>,
}

impl GltfFile {
    pub(super) fn decompress_draco(&mut self) -> Result<()> {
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
                let full = full_scale(component.0);
                numbers.iter_mut().for_each(|number| *number = (*number / full).max(-1.0));
            }
            attributes.push((index, kind, numbers));
        }
        limits::DECODED_BYTES.spend(&self.decoded, decoded.faces().len() as u64 * 12)?;
        let indices = decoded.faces().iter().flatten().map(|point| point.0).collect();
        Ok(Some(Unpacked { attributes, indices }))
    }
}
