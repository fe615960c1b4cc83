//! Plays a `.glb` file as the specification says, with none of Rigyard's code.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use serde_json::Value;

pub struct Reader {
    pub json: Value,
    pub parents: Vec<Option<usize>>,
    binary: Vec<u8>,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Reader {
    pub fn open(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let glb = gltf::Glb::from_slice(&bytes).unwrap();
        let json: Value = serde_json::from_slice(&glb.json).unwrap();
        let mut parents = vec![None; list(&json["nodes"]).len()];
        for (parent, node) in list(&json["nodes"]).iter().enumerate() {
            list(&node["children"]).iter().for_each(|child| parents[index(child)] = Some(parent));
        }
        Self { json, parents, binary: glb.bin.unwrap_or_default().into_owned() }
    }

    /// The nodes of a name, in order.
    pub fn named(&self, name: &str) -> Vec<usize> {
        (0..self.parents.len()).filter(|&node| self.json["nodes"][node]["name"] == name).collect()
    }

    pub fn numbers(&self, accessor: &Value) -> Vec<f32> {
        let accessor = &self.json["accessors"][index(accessor)];
        let view = &self.json["bufferViews"][index(&accessor["bufferView"])];
        let bytes = &self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])];
        match index(&accessor["componentType"]) {
            5126 => bytemuck::pod_collect_to_vec(bytes),
            5123 => bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
            _ => bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it) as f32).collect(),
        }
    }

    /// One property of a node at a time in the first animation, or at rest.
    fn value(&self, node: usize, path: &str, time: Option<f32>) -> Option<Vec<f32>> {
        let animation = &self.json["animations"][0];
        let channel = list(&animation["channels"])
            .iter()
            .find(|it| it["target"]["node"] == node && it["target"]["path"] == path);
        let Some((channel, time)) = channel.zip(time) else {
            return serde_json::from_value(self.json["nodes"][node][path].clone()).ok();
        };
        let sampler = &animation["samplers"][index(&channel["sampler"])];
        let (times, values) = (self.numbers(&sampler["input"]), self.numbers(&sampler["output"]));
        let from = times.iter().rposition(|&key| key <= time).unwrap_or(0);
        let to = (from + 1).min(times.len() - 1);
        let holds = from == to || sampler["interpolation"] == "STEP";
        let part = if holds { 0.0 } else { ((time - times[from]) / (times[to] - times[from])).max(0.0) };
        let [from, to] = [from, to].map(|key| values.chunks(values.len() / times.len()).nth(key).unwrap());
        Some(match path {
            "rotation" => Quat::from_slice(from).slerp(Quat::from_slice(to), part).to_array().into(),
            _ => from.iter().zip(to).map(|(a, b)| a + (b - a) * part).collect(),
        })
    }

    pub fn world(&self, node: usize, time: Option<f32>) -> Mat4 {
        let vector = |path| self.value(node, path, time).map(|it| Vec3::from_slice(&it));
        let rotation = self.value(node, "rotation", time).map_or(Quat::IDENTITY, |it| Quat::from_slice(&it));
        let local = Mat4::from_scale_rotation_translation(
            vector("scale").unwrap_or(Vec3::ONE),
            rotation,
            vector("translation").unwrap_or_default(),
        );
        self.parents[node].map_or(local, |parent| self.world(parent, time) * local)
    }

    /// The corners of the triangles on a node and under it, in the world. What is scaled to nothing has none.
    pub fn corners(&self, node: usize, time: f32) -> Vec<Vec3> {
        let (json, world) = (&self.json["nodes"][node], self.world(node, Some(time)));
        let mut corners: Vec<_> =
            list(&json["children"]).iter().flat_map(|child| self.corners(index(child), time)).collect();
        if json["mesh"].is_null() || world.determinant() == 0.0 {
            return corners;
        }
        let weights = self.value(node, "weights", Some(time)).unwrap_or_default();
        for primitive in list(&self.json["meshes"][index(&json["mesh"])]["primitives"]) {
            let mut numbers = self.numbers(&primitive["attributes"]["POSITION"]);
            for (target, weight) in
                list(&primitive["targets"]).iter().zip(&weights).filter(|(_, weight)| **weight != 0.0)
            {
                numbers
                    .iter_mut()
                    .zip(self.numbers(&target["POSITION"]))
                    .for_each(|(number, shift)| *number += shift * weight);
            }
            let first = corners.len();
            let places =
                self.skinning(json, primitive, time).unwrap_or_else(|| vec![world; numbers.len() / 3]);
            let corner = |vertex: f32| {
                places[vertex as usize].transform_point3(Vec3::from_slice(&numbers[vertex as usize * 3..]))
            };
            let indices = primitive.get("indices").map(|indices| self.numbers(indices));
            corners.extend(
                indices
                    .unwrap_or_else(|| (0..places.len()).map(|it| it as f32).collect())
                    .into_iter()
                    .map(corner),
            );
            if world.determinant() < 0.0 && json["skin"].is_null() {
                corners[first..].chunks_mut(3).for_each(|triangle| triangle.swap(1, 2));
            }
        }
        corners
    }

    /// A matrix for each vertex.
    fn skinning(&self, node: &Value, primitive: &Value, time: f32) -> Option<Vec<Mat4>> {
        let skin = &self.json["skins"][node["skin"].as_u64()? as usize];
        let binds = self.numbers(&skin["inverseBindMatrices"]);
        let joint = |(joint, bind)| self.world(index(joint), Some(time)) * Mat4::from_cols_slice(bind);
        let matrices: Vec<_> = list(&skin["joints"]).iter().zip(binds.chunks(16)).map(joint).collect();
        let [joints, weights] =
            ["JOINTS_0", "WEIGHTS_0"].map(|key| self.numbers(&primitive["attributes"][key]));
        let blend = |(joints, weights): (&[f32], &[f32])| {
            joints.iter().zip(weights).map(|(&it, &weight)| matrices[it as usize] * weight).sum()
        };
        Some(joints.chunks(4).zip(weights.chunks(4)).map(blend).collect())
    }
}
