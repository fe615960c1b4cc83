//! A character's soft bodies, as skinned meshes on a few added bones.

use glam::{Affine3A, DAffine3, Mat3, Vec3};

use super::motion::Motion;
use super::skeleton::{Member, Skeleton};
use super::skinning::{Weights, decompose};
use crate::exchange::gltf::morphs::is_baked;
use crate::geometry::{MeshData, Trs};
use crate::physics::soft::SoftShape;
use crate::sim::Scene;

/// No bone is added for cloth that the others follow within this many metres.
const CLOSE_ENOUGH: f32 = 0.002;

pub(super) struct Cloth {
    pub member: usize,
    /// As it starts, in clip space.
    pub surfaces: Vec<MeshData>,
    /// Their vertices, end to end.
    pub rest: Vec<Vec3>,
    at: usize,
    /// The members that are joints, each with where it is as the cloth starts.
    joints: Vec<(usize, Affine3A)>,
}

pub(super) struct SkinnedCloth {
    pub cloth: Cloth,
    /// A member and its bind pose, for each bone that the weights number.
    pub bones: Vec<(usize, Affine3A)>,
    pub weights: Vec<Weights>,
    pub added: usize,
    /// The mean distance of a vertex from the run's, in clip space.
    pub error: f32,
}

impl Cloth {
    pub(super) fn all(scene: &Scene, skeleton: &Skeleton) -> Vec<Self> {
        let clip_from_world =
            (scene.nodes[skeleton.top].world_from_object * skeleton.top_from_clip).inverse();
        let members = || skeleton.members.iter().enumerate().filter_map(|(nth, it)| Some((nth, it, it.at?)));
        let starts = members()
            .filter(|it| it.1.is_joint)
            .map(|(nth, _, at)| (nth, clip_from_world * scene.nodes[at].world_from_object));
        let joints: Vec<_> = starts.filter(|(_, start)| start.inverse().is_finite()).collect();
        let cloth = |(member, _, at): (usize, &Member, usize)| {
            let shape = SoftShape::at_start(scene.soft(scene.nodes[at].object.id)?)?;
            let (mut surfaces, by) =
                (shape.drawn(), clip_from_world * Affine3A::from_translation(shape.origin));
            let normal_by = Mat3::from(by.matrix3).inverse().transpose();
            for surface in &mut surfaces {
                surface.positions.iter_mut().for_each(|it| *it = by.transform_point3(*it));
                surface.normals.iter_mut().for_each(|it| *it = normal_by * *it);
                if by.matrix3.determinant() < 0.0 {
                    surface.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
                }
            }
            let rest: Vec<_> = surfaces.iter().flat_map(|it| &it.positions).copied().collect();
            (!rest.is_empty()).then(|| Self { member, surfaces, rest, at, joints: joints.clone() })
        };
        members().filter(|it| is_baked(scene, &scene.nodes[it.2])).filter_map(cloth).collect()
    }

    /// In clip space.
    pub(super) fn vertices(
        &self,
        scene: &Scene,
        shapes: &[SoftShape],
        clip_from_world: &DAffine3,
    ) -> Vec<Vec3> {
        let Some(shape) = shapes.iter().find(|it| it.object == scene.nodes[self.at].object.id) else {
            return Vec::new();
        };
        let by = (*clip_from_world * DAffine3::from_translation(shape.origin.as_dvec3())).as_affine3a();
        shape.drawn().iter().flat_map(|it| &it.positions).map(|&it| by.transform_point3(it)).collect()
    }

    /// Adds its bones to the skeleton and to each frame. It is the `nth` of the frames' cloths.
    pub(super) fn put_on_bones(
        self,
        nth: usize,
        skeleton: &mut Skeleton,
        motion: &mut Motion,
        most: usize,
    ) -> SkinnedCloth {
        let worlds: Vec<_> = motion.frames.iter().map(|frame| skeleton.worlds(&frame.locals)).collect();
        let moved = |&(joint, start): &(usize, Affine3A)| {
            worlds.iter().map(|it| it[joint] * start.inverse()).collect()
        };
        let frames: Vec<_> = motion.frames.iter().map(|frame| &frame.cloths[nth][..]).collect();
        let joints = self.joints.iter().map(moved).collect();
        let mut found = decompose(&self.rest, &frames, joints, most, CLOSE_ENOUGH / skeleton.metres);

        // They hang from the joint that carries the cloth as a whole best, so that they blend well with other clips.
        let middle = |vertices: &[Vec3]| vertices.iter().sum::<Vec3>() / vertices.len() as f32;
        let (at_rest, middles) = (middle(&self.rest), Vec::from_iter(frames.iter().map(|it| middle(it))));
        let strays = |&joint: &usize| {
            let by_frame = found.bones[joint].iter().zip(&middles);
            by_frame
                .map(|(by, middle)| by.transform_point3(at_rest).distance_squared(*middle))
                .sum::<f32>()
                .to_bits()
        };
        let parent = (0..self.joints.len()).min_by_key(strays).map(|joint| self.joints[joint]);
        let (parent, space) =
            parent.map_or((None, Affine3A::IDENTITY), |(member, start)| (Some(member), start));

        let (mut bones, mut numbers) = (self.joints.clone(), Vec::from_iter(0..found.bones.len()));
        for (bone, moves) in found.bones.iter().enumerate().skip(self.joints.len()) {
            let shares = found.weights.iter().zip(&self.rest).filter_map(|(weights, &vertex)| {
                weights.iter().find(|it| it.0 == bone).map(|it| vertex.extend(1.0) * it.1)
            });
            let sum = shares.sum::<glam::Vec4>();
            if sum.w == 0.0 {
                continue;
            }
            let local = Affine3A::from_translation(space.inverse().transform_point3(sum.truncate() / sum.w));
            let name =
                format!("{}_{:02}", skeleton.members[self.member].name, bones.len() - self.joints.len() + 1);
            for ((frame, worlds), by) in motion.frames.iter_mut().zip(&worlds).zip(moves) {
                let above = parent.map_or(Affine3A::IDENTITY, |parent| worlds[parent]);
                frame.locals.push(Trs::from_affine(&(above.inverse() * *by * space * local)));
            }
            numbers[bone] = bones.len();
            bones.push((skeleton.members.len(), space * local));
            let rest = Trs::from_affine(&local);
            skeleton.members.push(Member {
                name,
                parent,
                rest,
                at: None,
                is_joint: true,
                is_keyed: true,
                dangles: true,
            });
        }
        found.weights.iter_mut().flatten().for_each(|(bone, _)| *bone = numbers[*bone]);
        let added = bones.len() - self.joints.len();
        SkinnedCloth { cloth: self, bones, weights: found.weights, added, error: found.error }
    }
}
