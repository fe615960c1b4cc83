//! Soft bodies: Verlet points and compliant sticks, in small substeps.
//!
//! `def::soft_mesh` cooks the mesh. Each tick, bodies that can affect each other form an `island`,
//! and islands run on separate threads. A `stepper` takes one body through the substeps.

mod air;
mod attachment;
mod collide;
mod constraints;
mod damping;
mod inertia;
mod instance;
mod island;
mod particles;
mod report;
mod rigid_proxy;
mod shape_matching;
mod stepper;
mod sticks;
mod tear;
mod tethers;
mod volume;

use std::sync::{Arc, OnceLock};

pub use crate::def::soft_mesh::net::{Net, Point, Stick, StickKind, ordered, volume_of};
pub use crate::def::soft_mesh::{
    CookError, CookedMesh, Leak, MAX_POINTS, Recipe, SoftMarks, SoftMesh, SoftSource,
};
pub use crate::def::{Attachment, SoftDef, SoftShape};
pub use report::SoftState;
pub(super) use rigid_proxy::{InverseMass, Load, Reaction};

use super::ik::LimbReport;
use super::{BodyIndex, BodyState, ColliderIndex, CollisionWorld, Frame, RigPose, Status, WorldDef};
use crate::def::soft_mesh::net;
use crate::parts::{Input, ObjectId};
use collide::SharpEdges;
use instance::SoftInstance;
use island::{Candidates, IslandInput};

/// A load is taken to be steady up to this many times the weight of all that is involved. More is a
/// blow, which the next tick should not expect again.
const STEADY_WEIGHTS: f32 = 2.0;
/// Soft bodies count in that up to this many times a body's own mass. A greater force would fling it
/// within the rigid solver's tick.
const STEADY_BURDEN: f32 = 10.0;

/// The rest of the world, which has already made this tick's move.
pub(super) struct SoftInput<'a> {
    pub before: &'a Frame,
    pub now: &'a CollisionWorld,
    pub rigs: &'a RigPose,
    pub limbs: &'a [LimbReport],
    pub teleported: &'a [BodyIndex],
    /// For each body that can be pushed.
    pub inverse_masses: &'a [Option<InverseMass>],
    /// Of the rigid bodies.
    pub contacts: &'a [super::Contact],
}

impl SoftInput<'_> {
    /// The states that say where a body began the tick. One that was teleported crossed no space.
    fn start_of(&self, body: BodyIndex) -> &[BodyState] {
        if self.teleported.contains(&body) { self.now.bodies() } else { &self.before.bodies }
    }
}

/// The state of all the soft bodies of a world.
#[derive(Clone, Default)]
pub(super) struct Softs {
    /// In the order of the definition. `None` for one that cannot be simulated.
    bodies: Vec<Option<SoftInstance>>,
    loads: Vec<Load>,
    /// For each collider, found when a body first comes near it.
    sharp_edges: Arc<[OnceLock<Arc<SharpEdges>>]>,
}

impl Softs {
    pub fn new(def: &WorldDef, bodies: &[BodyState], rigs: &RigPose) -> Self {
        if def.soft_bodies.is_empty() {
            return Self::default();
        }
        let body = |(index, soft): (usize, &SoftDef)| {
            Some(SoftInstance::new(index, soft.soft_mesh.cooked().ok()?, def, bodies, rigs))
        };
        Self {
            bodies: def.soft_bodies.iter().enumerate().map(body).collect(),
            loads: Vec::new(),
            sharp_edges: def.colliders.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The forces that the rigid solver is to apply in its next step.
    pub fn loads(&self) -> &[Load] {
        &self.loads
    }

    /// Objects that are not soft are passed over.
    pub fn apply(&mut self, def: &WorldDef, object: ObjectId, input: &Input, age: usize) {
        if let Some(body) = def.soft_of(object).and_then(|index| self.bodies[index].as_mut()) {
            body.apply(def, input, age);
        }
    }

    /// Gives what is to be done to the dynamic bodies that were pushed.
    pub fn step(&mut self, input: &SoftInput) -> Vec<Reaction> {
        let cooked = input.now.cooked();
        self.bodies.iter_mut().flatten().for_each(|body| follow_teleports(body, input));
        let swept = |&collider: &ColliderIndex| {
            let body =
                cooked.def.colliders[collider.0].mount.body.filter(|_| input.now.is_present(collider))?;
            let before =
                cooked.bounds_at(collider, &(input.start_of(body)[body.0].pose * cooked.locals[collider.0]));
            Some((collider, before.union(input.now.bounds(collider))))
        };
        let carried: Vec<_> = cooked.carried.iter().filter_map(swept).collect();
        let awake = self.bodies.iter().map(|body| body.as_ref().filter(|body| body.status == Status::Awake));
        let candidates: Vec<_> = awake.map(|body| Some(Candidates::of(body?, input, &carried))).collect();

        let island_of = self.islands(&cooked.def, &candidates);
        let mut islands: Vec<Vec<&mut SoftInstance>> = self.bodies.iter().map(|_| Vec::new()).collect();
        for body in self.bodies.iter_mut().flatten().filter(|body| body.status == Status::Awake) {
            islands[island_of[body.index] as usize].push(body);
        }
        islands.retain(|island| !island.is_empty());
        let shared =
            IslandInput { candidates: &candidates, loads: &self.loads, sharp_edges: &self.sharp_edges };
        let outcomes = crate::parallel::map(islands, |mut bodies| island::step(&mut bodies, input, shared));
        self.bodies.iter_mut().flatten().for_each(|body| body.grab = None);

        let soft_mass: f32 = cooked.def.soft_bodies.iter().map(|soft| soft.settings().mass).sum();
        let steady = |load: Load| {
            let own = cooked.mass(load.body);
            let weight = (own + soft_mass.min(own * STEADY_BURDEN)) * cooked.def.settings.gravity.length();
            let share = (weight * STEADY_WEIGHTS / load.force.length()).min(1.0);
            Load { force: load.force * share, torque: load.torque * share, ..load }
        };
        let (mut reactions, loads): (Vec<_>, Vec<_>) = outcomes.into_iter().flatten().unzip();
        reactions.iter_mut().for_each(|reaction| collide::clamp_to_level(reaction, input));
        self.loads = loads.into_iter().filter(|load| load.force != glam::Vec3::ZERO).map(steady).collect();
        reactions
    }

    /// For each body, the number of its island.
    fn islands(&self, def: &WorldDef, candidates: &[Option<Candidates>]) -> Vec<u32> {
        let awake: Vec<_> = self
            .bodies
            .iter()
            .zip(candidates)
            .filter_map(|(body, near)| body.as_ref().zip(near.as_ref()))
            .collect();
        let mut links = Vec::new();
        for (at, &(a, near_a)) in awake.iter().enumerate() {
            for &(b, near_b) in &awake[..at] {
                let touch = island::collide(def, a, b) && near_a.bounds.overlaps(near_b.bounds);
                if touch || near_a.dynamic.iter().any(|body| near_b.dynamic.contains(body)) {
                    links.push([a.index as u32, b.index as u32]);
                }
            }
        }
        net::groups(self.bodies.len(), links)
    }

    pub fn states(&self, def: &WorldDef) -> Vec<SoftState> {
        let state = |(body, soft): (&Option<SoftInstance>, &SoftDef)| match body
            .as_ref()
            .zip(soft.soft_mesh.cooked().ok())
        {
            Some((body, cooked_mesh)) => body.state(cooked_mesh, def),
            None => SoftState::inert(soft),
        };
        self.bodies.iter().zip(&def.soft_bodies).map(state).collect()
    }

    pub fn shapes(&self, def: &WorldDef) -> Vec<SoftShape> {
        self.bodies.iter().flatten().map(|body| body.shape(&def.soft_bodies[body.index])).collect()
    }

    /// Roughly what a clone takes, in bytes. One that has torn has a plan of its own.
    pub fn footprint(&self, def: &WorldDef) -> usize {
        let size = |body: &SoftInstance| {
            let tears = def.soft_bodies[body.index].settings().tearing.is_some();
            size_of_val(&*body.velocities) * 2 + if tears { body.constraints.footprint() } else { 0 }
        };
        self.bodies.iter().flatten().map(size).sum()
    }
}

/// A cape goes with its wearer through a teleport, and is not dragged across the level.
fn follow_teleports(body: &mut SoftInstance, input: &SoftInput) {
    let def = &input.now.cooked().def;
    let carrier = |attachment: &Attachment| match *attachment {
        Attachment::World => None,
        Attachment::Body { body, .. } => Some(body),
        Attachment::Bone { bone, .. } => def.rigs.bones[bone.0].carrier,
    };
    let mut carriers = def.soft_bodies[body.index].attachments.iter().filter_map(carrier);
    if let Some(moved) = carriers.find(|carrier| input.teleported.contains(carrier)) {
        body.origin +=
            input.now.bodies()[moved.0].pose.translation - input.before.bodies[moved.0].pose.translation;
    }
}
