//! Skinned rigs with nameless bones, whose roles are known by construction.

use glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use rigyard::geometry::MeshData;
use serde_json::json;

use crate::gltf_files::GltfSketch;

pub struct BuiltBone {
    /// As `Rig::role_name` has it, or empty.
    pub role: String,
    parent: Option<usize>,
    at: Vec3,
    to: Vec3,
    girth: f32,
}

/// It faces +Z.
#[derive(Default)]
pub struct BuiltRig(pub Vec<BuiltBone>);

#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub legs: f32,
    pub arms: f32,
    /// How far the arms hang from a T pose, in degrees.
    pub droop: f32,
    pub spine: usize,
    pub clavicles: bool,
    /// Each long bone is in two halves.
    pub twists: bool,
    /// Its limbs hang under nothing in the file.
    pub flat: bool,
}

pub const PLAIN: Build =
    Build { legs: 0.9, arms: 0.56, droop: 0.0, spine: 3, clavicles: true, twists: false, flat: false };

impl BuiltRig {
    /// A line of bones through some points. Gives the last.
    fn chain(
        &mut self,
        parent: Option<usize>,
        roles: &[String],
        points: &[Vec3],
        girth: f32,
    ) -> Option<usize> {
        roles.iter().zip(points.windows(2)).fold(parent, |parent, (role, ends)| {
            self.0.push(BuiltBone { role: role.clone(), parent, at: ends[0], to: ends[1], girth });
            Some(self.0.len() - 1)
        })
    }

    fn long_bones(
        &mut self,
        parent: Option<usize>,
        limb: &str,
        points: [Vec3; 3],
        twists: bool,
        girth: f32,
    ) -> Option<usize> {
        ["upper", "lower"].into_iter().zip(points.windows(2)).fold(parent, |parent, (part, ends)| {
            let roles = [format!("{limb}: {part}"), "Twist".to_owned()];
            let halved = [ends[0], ends[0].midpoint(ends[1]), ends[1]];
            self.chain(parent, &roles, if twists { &halved } else { ends }, girth)
        })
    }

    pub fn biped(build: Build) -> Self {
        let (mut rig, up) = (Self::default(), |height: f32| Vec3::Y * (build.legs + height));
        let hips = rig.chain(None, &["Hips".into()], &[up(0.0), up(0.1)], 0.13);
        let names: Vec<_> = (1..=build.spine).map(|nth| format!("Spine {nth}")).collect();
        let points: Vec<_> =
            (0..=build.spine).map(|nth| up(0.1 + 0.45 * nth as f32 / build.spine as f32)).collect();
        let chest = rig.chain(hips, &names, &points, 0.13);
        let neck = rig.chain(chest, &["Neck 1".into()], &[up(0.55), up(0.63)], 0.04);
        rig.chain(neck, &["Head".into()], &[up(0.63), up(0.85)], 0.09);
        for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
            let (arm, leg) = (format!("{side} arm"), format!("{side} leg"));
            let out = Quat::from_rotation_z(-sign * build.droop.to_radians()) * Vec3::X * sign;
            let shoulder = up(0.5) + Vec3::X * sign * 0.19;
            let mut above = chest.filter(|_| !build.flat);
            if build.clavicles {
                above = rig.chain(
                    above,
                    &[format!("{arm}: shoulder")],
                    &[shoulder.with_x(sign * 0.03), shoulder],
                    0.03,
                );
            }
            let (elbow, wrist) =
                (shoulder + out * build.arms * 0.52 - Vec3::Z * 0.01, shoulder + out * build.arms);
            let forearm = rig.long_bones(above, &arm, [shoulder, elbow, wrist], build.twists, 0.04);
            let hand = rig.chain(forearm, &[format!("{arm}: hand")], &[wrist, wrist + out * 0.08], 0.03);
            for finger in [-0.02, 0.02] {
                let points = [0.08, 0.11, 0.14].map(|along| wrist + out * along + Vec3::Z * finger);
                rig.chain(hand, &[String::new(), String::new()], &points, 0.008);
            }
            let at = |y, z| vec3(sign * 0.1, y, z);
            let joints = [at(build.legs - 0.02, 0.0), at(build.legs * 0.54, 0.02), at(0.08, 0.0)];
            let shin = rig.long_bones(hips.filter(|_| !build.flat), &leg, joints, build.twists, 0.055);
            let foot = [format!("{leg}: foot"), format!("{leg}: toe")];
            rig.chain(shin, &foot, &[at(0.08, 0.0), at(0.03, 0.11), at(0.03, 0.18)], 0.03);
        }
        rig
    }

    /// With a head that says nothing of the front, so that its toes must.
    pub fn quadruped(length: f32, legs: f32) -> Self {
        let (mut rig, back) = (Self::default(), |share: f32| vec3(0.0, legs, (share - 0.5) * length));
        let hips = rig.chain(None, &["Hips".into()], &[back(0.0), back(0.3)], 0.15);
        let chest =
            rig.chain(hips, &["Spine 1".into(), "Spine 2".into()], &[back(0.3), back(0.65), back(1.0)], 0.15);
        let head = [0.0, 0.2, 0.45].map(|along| back(1.0) + vec3(0.0, 0.6, 0.8) * along);
        rig.chain(chest, &["Neck 1".into(), "Head".into()], &head, 0.08);
        let tail = [0.05, 0.25, 0.45].map(|along| back(0.0) - vec3(0.0, 0.3, 0.9) * along);
        rig.chain(hips, &["Tail 1".into(), "Tail 2".into()], &tail, 0.03);
        for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
            for (end, parent, share, bend) in [("front", chest, 0.92, -0.08), ("rear", hips, 0.05, 0.08)] {
                let (leg, at) = (format!("{side} {end} leg"), |y, z| vec3(sign * 0.12, y, back(share).z + z));
                let shin = rig.long_bones(
                    parent,
                    &leg,
                    [at(legs - 0.05, 0.0), at(legs * 0.5, bend), at(0.06, 0.0)],
                    false,
                    0.04,
                );
                rig.chain(shin, &[format!("{leg}: foot")], &[at(0.06, 0.0), at(0.03, 0.1)], 0.03);
            }
        }
        rig
    }

    /// The name of the bone that has a role.
    pub fn name_of(&self, role: &str) -> String {
        format!("j{}", self.0.iter().position(|bone| bone.role == role).unwrap())
    }

    /// A box of skin on each bone, all placed by `model_from_rig`. The seed turns each bone's own axes.
    pub fn file(&self, model_from_rig: Affine3A, seed: u64) -> GltfSketch {
        let (mut mesh, mut joints, mut placed) = (MeshData::default(), Vec::new(), Vec::new());
        let mut random = fastrand::Rng::with_seed(seed);
        for (index, bone) in self.0.iter().enumerate() {
            let turn = Quat::from_rotation_arc(Vec3::Y, (bone.to - bone.at).normalize());
            let half = vec3(bone.girth, bone.at.distance(bone.to) * 0.5, bone.girth);
            let signs =
                (0..8).map(|it| vec3((it & 1) as f32, (it >> 1 & 1) as f32, (it >> 2) as f32) * 2.0 - 1.0);
            let corners = signs.map(|sign| bone.at.midpoint(bone.to) + turn * (sign * half));
            let first = mesh.positions.len() as u32;
            mesh.positions.extend(corners.map(|corner| model_from_rig.transform_point3(corner)));
            for [a, b, c, d] in
                [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
            {
                mesh.triangles.extend([[a, b, c], [a, c, d]].map(|triangle| triangle.map(|it| first + it)));
            }
            joints.extend([[index as u8, 0, 0, 0]; 8]);
            let axes = Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 4.0 - 2.0);
            placed.push(model_from_rig * Affine3A::from_rotation_translation(axes, bone.at));
        }
        let mut file = GltfSketch::of_mesh(&mesh);
        file.weights(0, &joints, &vec![[1.0, 0.0, 0.0, 0.0]; joints.len()]);
        let under =
            |parent| (0..self.0.len()).filter(move |&it| self.0[it].parent == parent).map(|it| it + 1);
        for (index, bone) in self.0.iter().enumerate() {
            let local = bone.parent.map_or(placed[index], |parent| placed[parent].inverse() * placed[index]);
            let (scale, rotation, translation) = local.to_scale_rotation_translation();
            let mut node = json!({"name": format!("j{index}"), "translation": translation, "rotation": rotation, "scale": scale});
            if under(Some(index)).next().is_some() {
                node["children"] = under(Some(index)).collect();
            }
            file.json["nodes"].as_array_mut().unwrap().push(node);
        }
        let binds: Vec<_> = placed.iter().map(|it| Mat4::from(it.inverse())).collect();
        let binds = file.floats("MAT4", bytemuck::cast_slice(&binds));
        file.json["skins"] =
            json!([{"joints": (1..=self.0.len()).collect::<Vec<_>>(), "inverseBindMatrices": binds}]);
        file.json["nodes"][0]["skin"] = 0.into();
        file.json["scenes"][0]["nodes"] = std::iter::once(0).chain(under(None)).collect();
        file
    }
}
