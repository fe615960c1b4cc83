//! Where every collider is, and the broad phase over them.

use std::sync::Arc;

use glam::Vec3;
use parry3d::partitioning::Bvh;

use super::dynamic_tree::{DynamicTree, leaves_in, visit_leaves};
use super::{BodyState, ContactTotals, CookedDef, Placed, Status};
use crate::geometry::{Bounds, Pose, affine};
use crate::parts::Zone;
use crate::{BodyIndex, ColliderIndex, LayerMask, LimbDef, Motion, Rows, ZoneDef};

/// Every collider, where it is now. The solvers move its bodies as a tick goes on.
#[derive(Clone)]
pub struct CollisionWorld {
    cooked: Arc<CookedDef>,
    bodies: Vec<BodyState>,
    /// For each body, where its latest move began.
    starts: Vec<Pose>,
    /// For each body.
    leeways: Vec<Leeway>,
    /// By [`Group`]. The level's own fixed colliders are in the cooked tree, which checkpoints share.
    groups: [GroupTree; 4],
}

/// A body that moves less than this many metres in a tick is given a leeway. A faster one has long leaves, which
/// must be looked at until they have shrunk.
const CREEP: f32 = 0.005;

/// How far a body may stray from a pose before its leaves need a look.
#[derive(Clone, Copy)]
struct Leeway {
    pose: Pose,
    room: f32,
    /// No corner of its boxes is farther than this from its origin.
    radius: f32,
}

impl Leeway {
    const NONE: Self = Self { pose: Pose::IDENTITY, room: 0.0, radius: 0.0 };

    /// A turn moves a point by at most its radius times twice the distance between the quaternions.
    fn allows(&self, pose: &Pose, travel: Vec3) -> bool {
        let shift = ((pose.translation - self.pose.translation).abs() + travel.abs()).max_element();
        shift < self.room
            && shift + self.radius * 2.0 * (pose.rotation - self.pose.rotation).length() < self.room
    }
}

/// Each has a tree of its own, as many queries are for one kind only.
#[derive(Clone, Copy)]
enum Group {
    /// Fixed colliders that were spawned.
    Fixed,
    Dynamic,
    Kinematic,
    Characters,
}

#[derive(Clone, Default)]
struct GroupTree {
    tree: DynamicTree,
    /// A bit for each layer that it has ever held, so that a query for others can skip it.
    layers: u32,
}

impl CollisionWorld {
    /// With the level's fixed colliders, and no body yet.
    pub(crate) fn empty(cooked: Arc<CookedDef>) -> Self {
        let mut world = Self {
            cooked,
            bodies: Vec::new(),
            starts: Vec::new(),
            leeways: Vec::new(),
            groups: Default::default(),
        };
        world.grow();
        world
    }

    /// The level, with every body still and where its definition has it.
    pub fn at_start(cooked: Arc<CookedDef>) -> Self {
        let mut world = Self::empty(cooked);
        for body in world.cooked.def.level_rows().bodies() {
            let pose = world.cooked.def.bodies[body.0].pose;
            world.update(body, pose, BodyState::at_rest(pose, Status::Awake));
        }
        world
    }

    /// Stands a body still at a pose, or with `None` takes it away.
    pub fn arrange(&mut self, body: BodyIndex, pose: Option<Pose>) {
        self.update(body, Pose::IDENTITY, BodyState::ABSENT);
        pose.inspect(|&pose| self.update(body, pose, BodyState::at_rest(pose, Status::Awake)));
    }

    pub fn cooked(&self) -> &Arc<CookedDef> {
        &self.cooked
    }

    /// Lets `place` add rows to the definition. It is copied first if a checkpoint shares it.
    pub(crate) fn redefine<T>(&mut self, place: impl FnOnce(&mut CookedDef) -> T) -> T {
        let placed = place(Arc::make_mut(&mut self.cooked));
        self.grow();
        placed
    }

    fn grow(&mut self) {
        self.bodies.resize(self.cooked.def.bodies.len(), BodyState::ABSENT);
        self.starts.resize(self.bodies.len(), Pose::IDENTITY);
        self.leeways.resize(self.bodies.len(), Leeway::NONE);
    }

    /// Adds the fixed colliders of a spawned instance. Its bodies come in by [`Self::update`].
    pub(crate) fn add_fixed(&mut self, rows: &Rows) {
        let (cooked, group) = (&self.cooked, &mut self.groups[Group::Fixed as usize]);
        for collider in cooked.colliders_in(rows).filter(|it| cooked.def.colliders[it.0].mount.body.is_none())
        {
            group.tree.fit(collider.0, cooked.bounds_at(collider, &cooked.locals[collider.0]), Vec3::ZERO);
            group.layers |= 1 << cooked.def.colliders[collider.0].layer;
        }
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        rows.bodies().for_each(|body| self.update(body, Pose::IDENTITY, BodyState::ABSENT));
        rows.colliders.clone().for_each(|collider| self.groups[Group::Fixed as usize].tree.remove(collider));
    }

    /// Gives a body its state after a move that began at `start`. The broad phase then covers that whole
    /// move, and the next one at the same velocity.
    pub(crate) fn update(&mut self, body: BodyIndex, start: Pose, state: BodyState) {
        let start = if state.teleported { state.pose } else { start };
        let old = std::mem::replace(&mut self.bodies[body.0], state);
        self.starts[body.0] = start;
        let is_still = start == state.pose && old.pose == state.pose && state.velocity == Vec3::ZERO;
        let (def, leeway) = (&self.cooked.def, &mut self.leeways[body.0]);
        let travel = state.velocity * def.settings.dt();
        let is_covered = || leeway.allows(&start, Vec3::ZERO) && leeway.allows(&state.pose, travel);
        if old.in_world() == state.in_world() && old.layer == state.layer && (is_still || is_covered()) {
            return;
        }
        *leeway = Leeway::NONE;
        let group = &mut self.groups[match def.bodies[body.0].motion {
            Motion::Dynamic(_) => Group::Dynamic,
            Motion::Kinematic(_) => Group::Kinematic,
            Motion::Character(_) => Group::Characters,
        } as usize];
        let cooked = &self.cooked.bodies[body.0];
        let colliders = &cooked.colliders;
        if !state.in_world() {
            return colliders.iter().for_each(|(collider, _)| group.tree.remove(collider.0));
        }
        let (from, to) = (affine(&start), affine(&state.pose));
        let (mut room, mut reach) = (f32::MAX, Vec3::ZERO);
        for (collider, local) in colliders {
            let bounds = local.transformed(&to).swept(travel).union(local.transformed(&from));
            room = room.min(group.tree.fit(collider.0, bounds, travel));
            reach = reach.max(local.min.abs()).max(local.max.abs());
        }
        if travel.length_squared() < CREEP * CREEP {
            *leeway = Leeway { pose: state.pose, room, radius: reach.length() };
        }
        group.layers |= state.layer.map_or(cooked.layers.0, |layer| 1 << layer);
    }

    /// Changes the state of a body, as part of the move that it is making.
    pub(crate) fn change(&mut self, body: BodyIndex, change: impl FnOnce(&mut BodyState)) {
        let mut state = self.bodies[body.0];
        change(&mut state);
        self.update(body, self.starts[body.0], state);
    }

    /// Counts contacts toward a body's totals for this tick.
    pub(crate) fn count_contacts(&mut self, body: BodyIndex, more: ContactTotals) {
        let BodyState { contacts, impulse, depth, .. } = &mut self.bodies[body.0];
        (*contacts, *impulse, *depth) =
            (*contacts + more.contacts, *impulse + more.impulse, depth.max(more.depth));
    }

    pub fn bodies(&self) -> &[BodyState] {
        &self.bodies
    }

    /// Where a body's latest move began.
    pub(crate) fn start(&self, body: BodyIndex) -> &Pose {
        &self.starts[body.0]
    }

    pub(crate) fn body_of(&self, collider: ColliderIndex) -> Option<BodyIndex> {
        self.cooked.def.colliders[collider.0].mount.body
    }

    pub fn pose(&self, collider: ColliderIndex) -> Pose {
        let local = self.cooked.locals[collider.0];
        self.body_of(collider).map_or(local, |body| self.bodies[body.0].pose * local)
    }

    pub fn layer(&self, collider: ColliderIndex) -> u8 {
        let def = &self.cooked.def.colliders[collider.0];
        def.mount.body.and_then(|body| self.bodies[body.0].layer).unwrap_or(def.layer)
    }

    /// A limb changes layer with the body that carries its rig.
    pub(crate) fn limb_layer(&self, limb: &LimbDef) -> u8 {
        let carrier = self.cooked.def.rigs.bones[limb.root().0].carrier;
        carrier.and_then(|body| self.bodies[body.0].layer).unwrap_or(limb.layer)
    }

    /// How a conveyor's surface moves over its collider, in m/s. Zero for any other collider.
    pub(crate) fn belt(&self, collider: ColliderIndex) -> Vec3 {
        let def = &self.cooked.def;
        match def.colliders[collider.0].zone.map(|zone| &def.zones[zone]) {
            Some(ZoneDef { zone: Zone::Conveyor(belt), mount, .. }) => {
                self.cooked.pose(mount, &self.bodies).rotation * belt.velocity
            }
            _ => Vec3::ZERO,
        }
    }

    /// The layers that one collides with.
    pub fn meets(&self, layer: u8) -> LayerMask {
        self.cooked.def.layers[usize::from(layer)].1
    }

    /// False while its body is disabled or frozen, and while its instance is not spawned.
    pub fn is_present(&self, collider: ColliderIndex) -> bool {
        let is_spawned =
            || self.groups[Group::Fixed as usize].tree.bvh().leaf_node(collider.0 as u32).is_some();
        match self.body_of(collider) {
            Some(body) => self.bodies[body.0].in_world(),
            None => {
                self.cooked.def.spawns.first().is_none_or(|first| collider.0 < first.rows.colliders.start)
                    || is_spawned()
            }
        }
    }

    pub fn bounds(&self, collider: ColliderIndex) -> Bounds {
        self.cooked.bounds_at(collider, &self.pose(collider))
    }

    /// The box that a collider passed through in its body's latest move.
    pub(crate) fn swept_bounds(&self, collider: ColliderIndex) -> Bounds {
        let moved = self.body_of(collider).filter(|body| self.starts[body.0] != self.bodies[body.0].pose);
        let start = |body: BodyIndex| {
            self.cooked.bounds_at(collider, &(self.starts[body.0] * self.cooked.locals[collider.0]))
        };
        self.bounds(collider).union(moved.map_or(Bounds::EMPTY, start))
    }

    pub fn placed(&self, collider: ColliderIndex) -> Placed<'_> {
        let margin = self.cooked.def.colliders[collider.0].margin;
        Placed { shape: &**self.cooked.shape(collider), pose: self.pose(collider), margin }
    }

    /// The colliders whose boxes overlap `bounds`.
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = ColliderIndex> {
        let moving = self.moving_candidates(bounds, LayerMask::ALL);
        self.fixed_near(bounds).chain(moving.filter(move |&collider| self.bounds(collider).overlaps(bounds)))
    }

    /// Those of them that are on no body.
    pub(crate) fn fixed_near(&self, bounds: Bounds) -> impl Iterator<Item = ColliderIndex> {
        let spawned = self.groups[Group::Fixed as usize].tree.candidates(bounds).map(ColliderIndex);
        let level = leaves_in(&self.cooked.level_tree, bounds).map(ColliderIndex);
        level.chain(spawned.filter(move |&collider| self.bounds(collider).overlaps(bounds)))
    }

    /// Every collider on a body and in `layers` that has passed through `bounds` in its latest move, and some others.
    pub(crate) fn moving_candidates(
        &self,
        bounds: Bounds,
        layers: LayerMask,
    ) -> impl Iterator<Item = ColliderIndex> {
        self.moving_trees(layers).flat_map(move |tree| tree.candidates(bounds)).map(ColliderIndex)
    }

    /// The same, on dynamic bodies only. It includes those that will get there in their next move.
    pub(crate) fn dynamic_candidates(&self, bounds: Bounds) -> impl Iterator<Item = ColliderIndex> {
        self.groups[Group::Dynamic as usize].tree.candidates(bounds).map(ColliderIndex)
    }

    pub(crate) fn has_dynamic_colliders(&self) -> bool {
        !self.groups[Group::Dynamic as usize].tree.bvh().is_empty()
    }

    /// Visits [`Self::fixed_near`]. Chained iterators are copied with their trees' stacks, which took a sixth of
    /// the time of a character's move.
    pub(crate) fn visit_fixed_near(&self, bounds: Bounds, mut visit: impl FnMut(ColliderIndex)) {
        visit_leaves(&self.cooked.level_tree, bounds, |leaf| visit(ColliderIndex(leaf as usize)));
        visit_leaves(self.groups[Group::Fixed as usize].tree.bvh(), bounds, |leaf| {
            if self.bounds(ColliderIndex(leaf as usize)).overlaps(bounds) {
                visit(ColliderIndex(leaf as usize));
            }
        });
    }

    /// Visits [`Self::moving_candidates`].
    pub(crate) fn visit_moving_candidates(
        &self,
        bounds: Bounds,
        layers: LayerMask,
        mut visit: impl FnMut(ColliderIndex),
    ) {
        for tree in self.moving_trees(layers) {
            visit_leaves(tree.bvh(), bounds, |leaf| visit(ColliderIndex(leaf as usize)));
        }
    }

    /// The same, on kinematic bodies only.
    pub(crate) fn visit_kinematic_candidates(&self, bounds: Bounds, mut visit: impl FnMut(ColliderIndex)) {
        let tree = self.groups[Group::Kinematic as usize].tree.bvh();
        visit_leaves(tree, bounds, |leaf| visit(ColliderIndex(leaf as usize)));
    }

    /// The same, on characters only.
    pub(crate) fn visit_character_candidates(
        &self,
        bounds: Bounds,
        layers: LayerMask,
        mut visit: impl FnMut(ColliderIndex),
    ) {
        let group = &self.groups[Group::Characters as usize];
        if group.layers & layers.0 != 0 {
            visit_leaves(group.tree.bvh(), bounds, |leaf| visit(ColliderIndex(leaf as usize)));
        }
    }

    fn moving_trees(&self, layers: LayerMask) -> impl Iterator<Item = &DynamicTree> {
        let groups = self.groups[Group::Dynamic as usize..].iter();
        groups.filter(move |group| group.layers & layers.0 != 0).map(|group| &group.tree)
    }

    /// The trees that may hold a collider of these layers.
    pub(super) fn trees(&self, layers: LayerMask) -> impl Iterator<Item = &Bvh> {
        let groups = self.groups.iter().filter(move |group| group.layers & layers.0 != 0);
        std::iter::once(&*self.cooked.level_tree).chain(groups.map(|group| group.tree.bvh()))
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        let trees: usize = self.groups.iter().map(|group| group.tree.footprint()).sum();
        size_of_val(&*self.bodies) + size_of_val(&*self.starts) + size_of_val(&*self.leeways) + trees
    }
}
