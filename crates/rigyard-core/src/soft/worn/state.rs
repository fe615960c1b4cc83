//! A worn cloth's skin, before and after a tick, and its weight.

use glam::{Affine3A, Vec3};

use crate::def::soft_mesh::WornMesh;
use crate::def::{SoftDef, WearerJoint};
use crate::geometry::affine;
use crate::parts::SetWeight;
use crate::{BodyState, RigPose};

#[derive(Clone)]
pub(crate) struct WornState {
    pub weight: f32,
    /// The weight that it is fading to, and how far it goes in a tick.
    fade: (f32, f32),
    /// From the bind pose to the world, for each joint that is used: before the tick, and now.
    joints: [Vec<Affine3A>; 2],
    /// Each simulated point's skinned place, from the origin that the body began the tick with: before, and now.
    pub places: [Vec<Vec3>; 2],
    /// In this tick it only goes with the skin.
    pub is_skinned: bool,
}

impl WornState {
    pub(crate) fn new(
        def: &SoftDef,
        mesh: &WornMesh,
        origin: Vec3,
        bodies: &[BodyState],
        rigs: &RigPose,
    ) -> Self {
        let weight = def.settings().worn.as_ref().map_or(1.0, |worn| worn.weight);
        let joints: Vec<_> = pose_joints(def, mesh, bodies, rigs).collect();
        let (fade, joints) = ((weight, 0.0), [joints.clone(), joints]);
        let mut state = Self { weight, fade, joints, places: Default::default(), is_skinned: false };
        state.skin(mesh, origin);
        state
    }

    pub(crate) fn fade_to(&mut self, &SetWeight { weight, fade }: &SetWeight, dt: f32) {
        self.fade = (weight, (weight - self.weight).abs() * dt / fade.max(dt));
    }

    /// Goes on to the tick that the bodies and bones are of.
    pub(crate) fn advance(
        &mut self,
        def: &SoftDef,
        mesh: &WornMesh,
        origin: Vec3,
        bodies: &[BodyState],
        rigs: &RigPose,
    ) {
        let (goal, step) = self.fade;
        // A little over the step, so that rounding does not leave a tick's worth of nearly nothing.
        let has_arrived = (goal - self.weight).abs() <= step * 1.001;
        self.weight = if has_arrived { goal } else { self.weight + step.copysign(goal - self.weight) };
        self.joints.swap(0, 1);
        self.joints[1].clear();
        self.joints[1].extend(pose_joints(def, mesh, bodies, rigs));
        self.skin(mesh, origin);
    }

    fn skin(&mut self, mesh: &WornMesh, origin: Vec3) {
        for (places, joints) in self.places.iter_mut().zip(&self.joints) {
            places.clear();
            places.extend(mesh.net.points.iter().map(|point| mesh.skin.place(point.source, joints, origin)));
        }
    }

    /// Moves the skin rigidly, as a teleport has moved its wearer.
    pub(crate) fn carry(&mut self, by: Affine3A) {
        self.joints[1].iter_mut().for_each(|joint| *joint = by * *joint);
    }

    /// Makes it as if the skin had been where it is for the whole tick.
    pub(crate) fn forget_move(&mut self) {
        let [before, now] = &mut self.joints;
        before.clone_from(now);
    }

    /// A point of the mesh's skin, from an origin.
    pub(crate) fn place(&self, mesh: &WornMesh, point: u32, origin: Vec3) -> Vec3 {
        mesh.skin.place(point, &self.joints[1], origin)
    }

    /// The same before the tick, and now.
    pub(crate) fn path(&self, mesh: &WornMesh, point: u32, origin: Vec3) -> [Vec3; 2] {
        self.joints.each_ref().map(|joints| mesh.skin.place(point, joints, origin))
    }

    /// What later ticks depend on, beyond the bones.
    pub(crate) fn bits(&self) -> [u32; 3] {
        [self.weight, self.fade.0, self.fade.1].map(f32::to_bits)
    }

    pub(crate) fn footprint(&self) -> usize {
        (size_of_val(&*self.joints[0]) + size_of_val(&*self.places[0])) * 2
    }
}

fn pose_joints(
    def: &SoftDef,
    mesh: &WornMesh,
    bodies: &[BodyState],
    rigs: &RigPose,
) -> impl Iterator<Item = Affine3A> {
    mesh.joints.iter().map(|&joint| match def.wearer.joints[joint as usize] {
        WearerJoint::World(from_bind) => from_bind,
        WearerJoint::Body(body, from_bind) => affine(&bodies[body.0].pose) * from_bind,
        WearerJoint::Bone(bone, from_bind) => rigs.bones()[bone.0] * from_bind,
    })
}
