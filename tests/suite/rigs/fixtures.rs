//! Small rigs, and ways to read them.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, vec3};
use rigyard::analysis::problems;
use rigyard::editor::Edit;
use rigyard::geometry::MeshData;
use rigyard::parts::*;
use rigyard::physics::ik::LimbReport;
use rigyard::project::{Look, Project, SourcePath};
use serde_json::{Value, json};

use crate::gltf_files::GltfSketch;
use crate::support::*;

/// The object of a sketch that shows its model.
pub const INSTANCE: ObjectId = ObjectId(1);

impl GltfSketch {
    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        self.accessor(bytemuck::cast_slice(values), 5126, kind, values.len() / width)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn normals(&mut self, normals: &[Vec3]) {
        self.primitive()["attributes"]["NORMAL"] = self.floats("VEC3", bytemuck::cast_slice(normals)).into();
    }

    /// Skins the mesh to a chain "Bone 0", "Bone 1" and so on, in nodes 1 and up, a metre apart along Y.
    pub fn skin(&mut self, bones: usize) {
        for bone in 0..bones {
            let mut node = json!({"name": format!("Bone {bone}"), "translation": [0, bone.min(1), 0]});
            if bone + 1 < bones {
                node["children"] = json!([bone + 2]);
            }
            self.json["nodes"].as_array_mut().unwrap().push(node);
        }
        let binds: Vec<_> =
            (0..bones).map(|bone| Mat4::from_translation(Vec3::NEG_Y * bone as f32)).collect();
        let binds = self.floats("MAT4", bytemuck::cast_slice(&binds));
        self.json["skins"] =
            json!([{"joints": (1..=bones).collect::<Vec<_>>(), "inverseBindMatrices": binds}]);
        self.json["nodes"][0]["skin"] = 0.into();
        self.json["scenes"][0]["nodes"] = json!([0, 1]);
    }

    pub fn weights(&mut self, set: usize, joints: &[[u8; 4]], weights: &[[f32; 4]]) {
        let joints = self.accessor(joints.as_flattened(), 5121, "VEC4", joints.len());
        let weights = self.floats("VEC4", weights.as_flattened());
        self.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        self.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }

    /// Adds a clip of one track.
    pub fn clip(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) {
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", times), self.floats(kind, values));
        let clip = json!({
            "name": name,
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        });
        match &mut self.json["animations"] {
            Value::Array(clips) => clips.push(clip),
            none => *none = json!([clip]),
        }
    }
}

/// One triangle facing +Z, with corners (1, 0, 0), (1, 2, 0) and (0, 1, 0).
pub fn triangle() -> GltfSketch {
    GltfSketch::of_mesh(&MeshData::bare(vec![Vec3::X, vec3(1.0, 2.0, 0.0), Vec3::Y], vec![[0, 1, 2]]))
}

/// A tube 3 m tall on three bones. Its radius is 0.2 m on the first and 0.1 m on the others.
pub fn tube() -> GltfSketch {
    let (mut mesh, mut joints) = (MeshData::default(), Vec::new());
    for (bone, radius) in [(0, 0.2), (1, 0.1), (2, 0.1)] {
        let first = mesh.positions.len() as u32;
        for vertex in 0..24_u8 {
            let (sine, cosine) = (TAU * f32::from(vertex) / 12.0).sin_cos();
            mesh.positions.push(vec3(sine * radius, f32::from(bone + vertex / 12), cosine * radius));
            joints.push([bone, 0, 0, 0]);
        }
        let quad = |side: u32| {
            [[side, (side + 1) % 12, side + 12], [(side + 1) % 12, (side + 1) % 12 + 12, side + 12]]
        };
        mesh.triangles.extend((0..12).flat_map(quad).map(|corners| corners.map(|corner| first + corner)));
    }
    let mut file = GltfSketch::of_mesh(&mesh);
    file.skin(3);
    file.weights(0, &joints, &vec![[1.0, 0.0, 0.0, 0.0]; joints.len()]);
    file
}

/// A rotation about Z, as a clip stores it.
pub fn about_z(degrees: f32) -> [f32; 4] {
    glam::Quat::from_rotation_z(degrees.to_radians()).to_array()
}

pub fn playing(clip: &str) -> Animator {
    Animator { clip: clip.into(), ..Animator::default() }
}

/// A project that shows the built-in arm.
pub fn robot_arm() -> Sketch {
    Sketch { project: Project::of_model(SourcePath::Embedded("arm.glb".into())) }
}

impl Sketch {
    /// Makes an edit as the editor does, so that it reaches the nodes of models.
    pub fn edit(&mut self, edit: Edit) {
        self.project = edit.apply(&self.scene()).unwrap().project;
    }

    pub fn id(&self, name: &str) -> ObjectId {
        id_of(&self.scene(), name)
    }

    pub fn give(&mut self, name: &str, part: Part) {
        self.edit(Edit::AddPart { objects: vec![self.id(name)], part });
    }

    pub fn animate(&mut self, animator: Animator) {
        let instance = self.object(INSTANCE);
        assert!(matches!(instance.look, Some(Look::Model { .. })));
        instance.parts.retain(|part| part.animator().is_none());
        instance.parts.push(Part::Animator(animator));
    }

    /// Empty objects "`name` 0" and so on, each under the one before, at these places of the world.
    pub fn chain(&mut self, name: &str, joints: &[Vec3]) -> Vec<ObjectId> {
        let mut ids: Vec<ObjectId> = Vec::new();
        for (index, &joint) in joints.iter().enumerate() {
            let from = index.checked_sub(1).map_or(Vec3::ZERO, |before| joints[before]);
            let id = self.add(&format!("{name} {index}"), joint - from, []);
            self.object(id).parent = ids.last().copied();
            ids.push(id);
        }
        ids
    }

    /// A limb named `name` over a chain, with its origin at `target`.
    pub fn limb(&mut self, name: &str, chain: &[ObjectId], target: Vec3) -> ObjectId {
        let limb = Limb { root: chain.first().copied(), tip: chain.last().copied(), ..Limb::default() };
        self.add(name, target, [Part::Limb(limb)])
    }

    /// The limb that the editor makes of two bones.
    pub fn new_limb(&mut self, a: &str, b: &str) -> ObjectId {
        let scene = self.scene();
        let mut object =
            rigyard::analysis::limbs::new_limb(&scene, id_of(&scene, a), id_of(&scene, b)).unwrap();
        let (id, part) = (object.id, object.parts.remove(0));
        self.project.objects.push(Arc::new(object));
        self.edit(Edit::AddPart { objects: vec![id], part });
        id
    }

    pub fn settings(&mut self, limb: ObjectId) -> &mut Limb {
        let mut parts = self.object(limb).parts.iter_mut();
        parts.find_map(|part| if let Part::Limb(limb) = part { Some(limb) } else { None }).unwrap()
    }

    #[track_caller]
    pub fn assert_problem(&self, words: &[&str]) {
        let found = problems::in_scene(&self.scene());
        assert!(found.iter().any(|it| words.iter().all(|word| it.text.contains(word))), "{found:#?}");
    }

    #[track_caller]
    pub fn assert_no_problem(&self) {
        assert_eq!(problems::in_scene(&self.scene()), []);
    }
}

impl Run {
    pub fn bone(&mut self, tick: Tick, name: &str) -> Affine3A {
        self.timeline.seek(tick);
        self.timeline.frame().bone(self.scene.node(id_of(&self.scene, name)).unwrap().bone.unwrap())
    }

    pub fn joint(&mut self, tick: Tick, name: &str) -> Vec3 {
        self.bone(tick, name).translation.into()
    }

    /// The first surface of a figure at a tick.
    pub fn skin(&mut self, tick: Tick, name: &str) -> MeshData {
        self.timeline.seek(tick);
        let node = self.scene.node(id_of(&self.scene, name)).unwrap();
        MeshData::clone(&self.scene.posed_surfaces(node, Some(self.timeline.frame())).unwrap()[0].mesh)
    }

    pub fn limb(&mut self, tick: Tick, limb: ObjectId) -> LimbReport {
        self.timeline.seek(tick);
        self.timeline.frame().limbs[self.scene.def.limb_of(limb).unwrap()].clone()
    }

    /// The least gap between a limb's links and an object's colliders over some ticks, measured from
    /// the bones and not by the solver.
    pub fn least_gap(
        &mut self,
        ticks: std::ops::RangeInclusive<Tick>,
        limb: ObjectId,
        other: ObjectId,
    ) -> f32 {
        let colliders = self.scene.node(other).unwrap().colliders.clone();
        assert!(!colliders.is_empty());
        let mut least = f32::MAX;
        for tick in ticks {
            let links = self.links(tick, limb);
            let world = self.timeline.world().collision().clone();
            for placed in colliders.clone().map(|index| world.placed(rigyard::physics::ColliderIndex(index)))
            {
                for link in &links {
                    let link = rigyard::physics::collision::Placed::new(link, Default::default());
                    least = link.nearest(&placed, 10.0).map_or(least, |touch| least.min(touch.distance));
                }
            }
        }
        least
    }

    /// A limb's links in the world, from its bones.
    pub fn links(&mut self, tick: Tick, limb: ObjectId) -> Vec<parry3d::shape::Capsule> {
        self.timeline.seek(tick);
        let (def, frame) =
            (&self.scene.def.limbs[self.scene.def.limb_of(limb).unwrap()], self.timeline.frame());
        let tip = rigyard::geometry::split_affine(&frame.bone(def.tip())).0.transform_point(def.tip_offset);
        let points: Vec<Vec3> =
            def.bones.iter().map(|&bone| frame.bone(bone).translation.into()).chain([tip]).collect();
        let links = points.windows(2).zip(&def.links);
        links.map(|(ends, link)| parry3d::shape::Capsule::new(ends[0], ends[1], link.radius)).collect()
    }

    /// Where a limb's bones put its end.
    pub fn tip(&mut self, tick: Tick, limb: ObjectId) -> Vec3 {
        self.links(tick, limb).last().unwrap().segment.b
    }
}
