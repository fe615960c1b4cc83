//! Skins and clips.

use glam::{Mat4, Quat, Vec3};
use rigyard::geometry::{Bounds, MeshData};
use serde_json::json;

use super::{Glb, MaterialId, push};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The joints that move a vertex, and their weights.
pub type Hold = ([u8; 4], [f32; 4]);

/// The vertices of one material in the bind pose.
pub struct SkinnedSurface {
    pub material: MaterialId,
    pub mesh: MeshData,
    pub holds: Vec<Hold>,
}

/// The rotations of a node, at even steps through a clip.
pub type Turns = (usize, Vec<Quat>);

/// A node's motion, at even steps through a clip.
pub enum Samples {
    Rotation(Vec<Quat>),
    Translation(Vec<Vec3>),
}

impl Glb {
    pub fn turn(&mut self, node: usize, rotation: Quat) {
        self.nodes[node]["rotation"] = json!(rotation);
    }

    /// Adds a node that shows a skinned mesh. Each joint is a node, and where it is in the bind pose.
    /// Gives the skin.
    pub fn skinned(&mut self, name: &str, surfaces: &[SkinnedSurface], joints: &[(usize, Vec3)]) -> usize {
        self.also_skinned(name, surfaces, self.skins.len());
        let binds: Vec<_> = joints.iter().map(|&(_, at)| Mat4::from_translation(Vec3::ZERO - at)).collect();
        let binds = self.plain_accessor(&binds, "MAT4");
        let nodes: Vec<_> = joints.iter().map(|&(node, _)| node).collect();
        push(&mut self.skins, json!({ "joints": nodes, "inverseBindMatrices": binds }))
    }

    /// Adds a node that shows another mesh on a skin.
    pub fn also_skinned(&mut self, name: &str, surfaces: &[SkinnedSurface], skin: usize) {
        let primitives: Vec<_> = surfaces.iter().map(|surface| self.skinned_primitive(surface)).collect();
        let mesh = push(&mut self.meshes, json!({ "name": name, "primitives": primitives }));
        let node = self.node(name, None, Some(mesh), Vec3::ZERO);
        self.nodes[node]["skin"] = json!(skin);
    }

    fn skinned_primitive(
        &mut self,
        SkinnedSurface { material, mesh, holds }: &SkinnedSurface,
    ) -> serde_json::Value {
        let bounds = Bounds::of(mesh.positions.iter().copied());
        let positions = self.accessor(&mesh.positions, "VEC3");
        (self.accessors[positions]["min"], self.accessors[positions]["max"]) =
            (json!(bounds.min), json!(bounds.max));
        let (joints, weights): (Vec<_>, Vec<_>) = holds.iter().copied().unzip();
        let joints = self.accessor(&joints, "VEC4");
        self.accessors[joints]["componentType"] = json!(UNSIGNED_BYTE);
        let short = |&index: &u32| u16::try_from(index).expect("our meshes are small");
        let indices: Vec<u16> = mesh.triangles.iter().flatten().map(short).collect();
        let indices = self.accessor(&indices, "SCALAR");
        self.accessors[indices]["componentType"] = json!(UNSIGNED_SHORT);
        let view = self.views.len() - 1;
        self.views[view]["target"] = json!(ELEMENT_ARRAY_BUFFER);
        let attributes = json!({
            "POSITION": positions,
            "NORMAL": self.accessor(&mesh.normals, "VEC3"),
            "JOINTS_0": joints,
            "WEIGHTS_0": self.accessor(&weights, "VEC4"),
        });
        json!({ "attributes": attributes, "indices": indices, "material": material.0 })
    }

    /// Adds a clip that eases from each key to the next.
    pub fn clip(&mut self, name: &str, seconds: f32, tracks: &[Turns]) {
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for (node, keys) in tracks {
            let times: Vec<_> =
                (0..keys.len()).map(|key| seconds * key as f32 / (keys.len() - 1) as f32).collect();
            let input = self.plain_accessor(&times, "SCALAR");
            (self.accessors[input]["min"], self.accessors[input]["max"]) = (json!([0.0]), json!([seconds]));
            let with_tangents: Vec<_> =
                keys.iter().flat_map(|key| [[0.0; 4], key.to_array(), [0.0; 4]]).collect();
            let output = self.plain_accessor(&with_tangents, "VEC4");
            let sampler = push(
                &mut samplers,
                json!({ "input": input, "output": output, "interpolation": "CUBICSPLINE" }),
            );
            channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": "rotation" } }));
        }
        self.animations.push(json!({ "name": name, "samplers": samplers, "channels": channels }));
    }

    /// Adds a clip that goes straight from each sample to the next.
    pub fn sampled_clip(&mut self, name: &str, seconds: f32, tracks: &[(usize, Samples)]) {
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for (node, samples) in tracks {
            let (path, count, output) = match samples {
                Samples::Rotation(keys) => ("rotation", keys.len(), self.shared_accessor(keys, "VEC4")),
                Samples::Translation(keys) => ("translation", keys.len(), self.shared_accessor(keys, "VEC3")),
            };
            let times: Vec<_> = (0..count).map(|key| seconds * (key as f32 / (count - 1) as f32)).collect();
            let input = self.shared_accessor(&times, "SCALAR");
            (self.accessors[input]["min"], self.accessors[input]["max"]) = (json!([0.0]), json!([seconds]));
            let sampler = push(&mut samplers, json!({ "input": input, "output": output }));
            channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        }
        self.animations.push(json!({ "name": name, "samplers": samplers, "channels": channels }));
    }

    fn shared_accessor<T: bytemuck::Pod>(&mut self, values: &[T], kind: &str) -> usize {
        let bits: &[u32] = bytemuck::cast_slice(values);
        let accessor = self.samples.get(bits).copied().unwrap_or_else(|| self.plain_accessor(values, kind));
        self.samples.insert(bits.to_vec(), accessor);
        accessor
    }
}
