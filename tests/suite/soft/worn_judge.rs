//! Judges cloth against its wearer's skin, which is read and skinned here with none of Rigyard's code.

use std::path::Path;

use glam::{Mat4, Vec3};
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;
use serde_json::Value;

/// The part of a skinned mesh that some bones move most.
pub struct Trunk {
    /// Each joint's name and inverse bind matrix.
    joints: Vec<(String, Mat4)>,
    /// Each vertex's place, joints and weights.
    vertices: Vec<(Vec3, [usize; 4], [f32; 4])>,
    triangles: Vec<[u32; 3]>,
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

/// An accessor's numbers, which must be tightly packed.
fn numbers(json: &Value, binary: &[u8], accessor: &Value, width: usize) -> Vec<f32> {
    let accessor = &json["accessors"][index(accessor)];
    let view = &json["bufferViews"][index(&accessor["bufferView"])];
    let bytes = &binary[index(&view["byteOffset"]) + index(&accessor["byteOffset"])..];
    let count = index(&accessor["count"]) * width;
    match index(&accessor["componentType"]) {
        5121 => bytes[..count].iter().map(|&it| it.into()).collect(),
        5123 => bytes.as_chunks().0[..count].iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
        5125 => bytes.as_chunks().0[..count].iter().map(|&it| u32::from_le_bytes(it) as f32).collect(),
        _ => bytes.as_chunks().0[..count].iter().map(|&it| f32::from_le_bytes(it)).collect(),
    }
}

impl Trunk {
    pub fn read(path: &Path, mesh: &str, is_trunk: impl Fn(&str) -> bool) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let glb = gltf::Glb::from_slice(&bytes).unwrap();
        let (json, binary): (Value, _) = (serde_json::from_slice(&glb.json).unwrap(), glb.bin.unwrap());
        let read = |accessor: &Value, width| numbers(&json, &binary, accessor, width);
        let node = json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == mesh).unwrap();
        let skin = &json["skins"][index(&node["skin"])];
        let names = skin["joints"].as_array().unwrap().iter();
        let names = names.map(|joint| json["nodes"][index(joint)]["name"].as_str().unwrap().to_owned());
        let joints =
            names.zip(read(&skin["inverseBindMatrices"], 16).chunks(16).map(Mat4::from_cols_slice)).collect();
        let mut trunk = Self { joints, vertices: Vec::new(), triangles: Vec::new() };
        for primitive in json["meshes"][index(&node["mesh"])]["primitives"].as_array().unwrap() {
            let [places, joints, weights] = [("POSITION", 3), ("JOINTS_0", 4), ("WEIGHTS_0", 4)]
                .map(|(key, width)| read(&primitive["attributes"][key], width));
            let vertex = |at: usize| {
                let joints = [0, 1, 2, 3].map(|nth| joints[at * 4 + nth] as usize);
                (Vec3::from_slice(&places[at * 3..]), joints, [0, 1, 2, 3].map(|nth| weights[at * 4 + nth]))
            };
            let is_kept = |at: usize| {
                let (_, joints, weights) = vertex(at);
                (0..4)
                    .filter(|&nth| is_trunk(&trunk.joints[joints[nth]].0))
                    .map(|nth| weights[nth])
                    .sum::<f32>()
                    > 0.5
            };
            let mut numbered = vec![None; places.len() / 3];
            for corners in read(&primitive["indices"], 1).as_chunks::<3>().0 {
                if corners.iter().all(|&corner| is_kept(corner as usize)) {
                    trunk.triangles.push(corners.map(|corner| {
                        *numbered[corner as usize].get_or_insert_with(|| {
                            trunk.vertices.push(vertex(corner as usize));
                            trunk.vertices.len() as u32 - 1
                        })
                    }));
                }
            }
        }
        assert!(trunk.triangles.len() > 100);
        trunk
    }

    /// How far under the skin each of some places is, as seen from outside. `spine` runs through the trunk.
    pub fn depths(
        &self,
        world_from: impl Fn(&str) -> Mat4,
        [low, high]: [Vec3; 2],
        places: &[Vec3],
    ) -> Vec<f32> {
        let matrices: Vec<_> = self.joints.iter().map(|(name, bind)| world_from(name) * *bind).collect();
        let skinned = |&(place, joints, weights): &(Vec3, [usize; 4], [f32; 4])| {
            let moved = (0..4).filter(|&nth| weights[nth] > 0.0);
            moved.map(|nth| matrices[joints[nth]].transform_point3(place) * weights[nth]).sum::<Vec3>()
        };
        let skin = TriMesh::new(self.vertices.iter().map(skinned).collect(), self.triangles.clone()).unwrap();
        let depth = |&place: &Vec3| {
            let out = (place - low).reject_from(high - low).normalize();
            let is_covered = skin.cast_local_ray(&Ray::new(place, out), 10.0, false).is_some();
            if is_covered { skin.distance_to_local_point(place, false) } else { 0.0 }
        };
        places.iter().map(depth).collect()
    }
}
