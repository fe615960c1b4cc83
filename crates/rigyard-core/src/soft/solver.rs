//! All the soft bodies of a world, and the order of their tick.

use super::substeps;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::collide::{self, SharpEdges};
use super::instance::SoftInstance;
use super::island::{self, Candidates, IslandInput};
use super::{SoftInput, SoftShape, SoftState, watch};
use crate::def::soft_mesh::net;
use crate::geometry::{QuickMap, tree_of};
use crate::parts::Tick;
use crate::rigid::{Load, Reaction};
use crate::{
    BodyIndex, BodyState, CollisionWorld, CookedDef, Incident, RigPose, Rows, Slots, Status, WorldDef,
};

/// A load is taken to be steady up to this many times the weight of all that is involved. More is a
/// blow, which the next tick should not expect again.
const STEADY_WEIGHTS: f32 = 2.0;
/// Soft bodies count in that up to this many times a body's own mass. A greater force would fling it
/// within the rigid solver's tick.
const STEADY_BURDEN: f32 = 10.0;

#[derive(Clone, Default)]
pub(crate) struct Softs {
    /// Those that can be simulated, in the order of spawning.
    bodies: Vec<SoftInstance>,
    loads: Vec<Load>,
    /// For each collider, found when a body first comes near it. Rows are only reused for the same shapes.
    sharp_edges: Arc<Vec<OnceLock<Arc<SharpEdges>>>>,
}

impl Softs {
    /// Adds an instance's soft bodies, and their first states.
    pub(crate) fn spawn(
        &mut self,
        def: &WorldDef,
        rows: &Rows,
        bodies: &[BodyState],
        rigs: &RigPose,
        states: &mut Slots<SoftState>,
    ) {
        for index in rows.soft_bodies.clone() {
            let soft = &def.soft_bodies[index];
            let Ok(cooked_mesh) = soft.soft_mesh.cooked() else {
                states.insert(index, SoftState::inert(soft));
                continue;
            };
            let body = SoftInstance::new(index, cooked_mesh, def, bodies, rigs);
            states.insert(index, body.state(cooked_mesh, def));
            self.bodies.push(body);
        }
        if !self.is_empty() && self.sharp_edges.len() < def.colliders.len() {
            Arc::make_mut(&mut self.sharp_edges).resize(def.colliders.len(), OnceLock::new());
        }
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        self.bodies.retain(|body| !rows.soft_bodies.contains(&body.index));
        self.loads.retain(|load| !rows.has_body(load.body) && !self.bodies.is_empty());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The forces that the rigid solver is to apply in its next step.
    pub(crate) fn loads(&self) -> &[Load] {
        &self.loads
    }

    /// By its place in the definition. `None` if it cannot be simulated.
    pub(crate) fn get(&self, index: usize) -> Option<&SoftInstance> {
        self.bodies.iter().find(|body| body.index == index)
    }

    /// The same, unless it is frozen.
    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut SoftInstance> {
        self.bodies.iter_mut().find(|body| body.index == index && body.status != Status::Frozen)
    }

    /// Gives what is to be done to the dynamic bodies that were pushed.
    pub(crate) fn step(&mut self, input: &SoftInput) -> Vec<Reaction> {
        let cooked = input.now.cooked();
        for body in &mut self.bodies {
            follow_teleports(body, input);
            body.before = (body.origin, body.positions.clone());
            body.follow_skin(input);
        }
        let mut awake: Vec<_> = self.bodies.iter_mut().filter(|body| body.is_simulated()).collect();
        let mut candidates = Slots::default();
        awake.iter().for_each(|body| candidates.insert(body.index, Candidates::of(body, input)));
        let burdens = burdens(&cooked.def, &awake, &candidates);
        let mut islands: Vec<Vec<&mut SoftInstance>> = awake.iter().map(|_| Vec::new()).collect();
        for (island, body) in
            island_numbers(&cooked.def, &awake, &candidates).into_iter().zip(awake.drain(..))
        {
            islands[island as usize].push(body);
        }
        islands.retain(|island| !island.is_empty());
        let loads = self.loads.iter().map(|load| (load.body, *load)).collect();
        let shared = IslandInput { candidates: &candidates, loads: &loads, sharp_edges: &self.sharp_edges };
        let outcomes = crate::parallel::map(islands, |mut bodies| substeps::step(&mut bodies, input, shared));
        self.bodies.iter_mut().for_each(|body| body.grab = None);
        let (mut reactions, loads): (Vec<_>, Vec<_>) = outcomes.into_iter().flatten().unzip();
        reactions.iter_mut().for_each(|reaction| collide::clamp_to_level(reaction, input));
        let loads = loads.into_iter().filter(|load| load.force != Vec3::ZERO);
        self.loads = loads.map(|load| steady_part(cooked, load, burdens[&load.body])).collect();
        reactions
    }

    pub(crate) fn write_states(&self, def: &WorldDef, states: &mut Slots<SoftState>) {
        for body in &self.bodies {
            if let Ok(cooked_mesh) = def.soft_bodies[body.index].soft_mesh.cooked() {
                states[body.index] = body.state(cooked_mesh, def);
            }
        }
    }

    /// Adds what has gone wrong in the tick that `states` are of.
    pub(crate) fn watch(
        &mut self,
        world: &CollisionWorld,
        states: &Slots<SoftState>,
        tick: Tick,
        incidents: &mut Vec<Incident>,
    ) {
        for body in self.bodies.iter_mut().filter(|body| body.is_simulated()) {
            incidents.extend(watch::look_at(body, &states[body.index], world, tick));
        }
        incidents.sort_by_key(|incident| incident.object);
    }

    pub(crate) fn shapes(&self, def: &WorldDef) -> Vec<SoftShape> {
        self.bodies.iter().map(|body| body.shape(&def.soft_bodies[body.index])).collect()
    }

    /// Roughly what a clone takes, in bytes. One that has torn has a plan of its own.
    pub(crate) fn footprint(&self, def: &WorldDef) -> usize {
        let size = |body: &SoftInstance| {
            let tears = def.soft_bodies[body.index].settings().tearing.is_some();
            let worn = body.worn.as_ref().map_or(0, |worn| worn.footprint());
            size_of_val(&*body.velocities) * 2 + worn + if tears { body.constraints.footprint() } else { 0 }
        };
        self.bodies.iter().map(size).sum()
    }
}

/// For each dynamic body, the mass of the soft bodies that it may touch or is pinned to.
fn burdens(
    def: &WorldDef,
    awake: &[&mut SoftInstance],
    candidates: &Slots<Candidates>,
) -> QuickMap<BodyIndex, f32> {
    let mut burdens = QuickMap::default();
    for soft in awake {
        for &body in &candidates[soft.index].dynamic {
            *burdens.entry(body).or_default() += def.soft_bodies[soft.index].settings().mass;
        }
    }
    burdens
}

fn steady_part(cooked: &CookedDef, load: Load, burden: f32) -> Load {
    let own = cooked.mass(load.body);
    let weight = (own + burden.min(own * STEADY_BURDEN)) * cooked.def.settings.gravity.length();
    let share = (weight * STEADY_WEIGHTS / load.force.length()).min(1.0);
    Load { force: load.force * share, torque: load.torque * share, ..load }
}

/// For each awake body, the number of its island.
fn island_numbers(def: &WorldDef, awake: &[&mut SoftInstance], candidates: &Slots<Candidates>) -> Vec<u32> {
    let near = |at: usize| &candidates[awake[at].index];
    let tree = tree_of((0..awake.len()).map(|at| (at, near(at).bounds)));
    let (mut links, mut first_toucher) = (Vec::new(), QuickMap::default());
    for (at, body) in awake.iter().enumerate() {
        let meets = |&other: &u32| (other as usize) < at && island::collide(def, body, awake[other as usize]);
        links.extend(
            tree.intersect_aabb(&near(at).bounds.into()).filter(meets).map(|other| [at as u32, other]),
        );
        links.extend(
            near(at).dynamic.iter().map(|&body| [at as u32, *first_toucher.entry(body).or_insert(at as u32)]),
        );
    }
    net::groups(awake.len(), links)
}

/// A cape goes with its wearer through a teleport, and is not dragged across the level.
fn follow_teleports(body: &mut SoftInstance, input: &SoftInput) {
    let def = &input.now.cooked().def;
    let soft = &def.soft_bodies[body.index];
    let holders = soft.attachments.iter().chain(body.worn.as_ref().map(|_| &soft.parent));
    let mut carriers = holders.filter_map(|it| it.carrier(&def.rigs));
    if let Some(moved) = carriers.find(|carrier| input.now.bodies()[carrier.0].teleported) {
        // The cloth makes the tick's own move by its velocity.
        let now = &input.now.bodies()[moved.0];
        body.carry(
            &input.before[moved.0].pose,
            &now.pose.append_translation(-now.velocity * def.settings.dt()),
        );
    }
}
