//! The limbs of a world, solved one after another.

use glam::{Quat, Vec3};
use xxhash_rust::xxh3::Xxh3;

use super::limb_body::{PosedBody, Relations, in_world, minds_body};
use super::limb_task::{Joints, LimbTask, joints, own_target};
use crate::collision::DynamicTree;
use crate::def::SHARED_THIGH;
use crate::gait::LegOrder;
use crate::geometry::Bounds;
use crate::ik::{
    self, Blocker, Duty, LimbInput, LimbReport, LimbState, LimbStatus, Obstacles, OtherLink, OwnBody,
};
use crate::parts::{Avoidance, Limb, LimbTarget, SetWeight, Tick};
use crate::skeleton::PoseBuffer;
use crate::{BodyIndex, BoneRef, ColliderIndex, CollisionWorld, Filter, LimbDef, Rows, Slots, WorldDef};

/// A tip that starts within this many metres of its target has reached it.
const AT_TARGET: f32 = 1e-3;
/// The same for its rotation, in degrees.
const AT_ROTATION: f32 = 0.1;
/// A limb that is asked to settle gets this long, in simulated seconds.
const SETTLING_SECONDS: Tick = 3;
/// A leg gets this many steps of this many seconds to find its first stance.
const STANCE_STEPS: u32 = 40;
const STANCE_STEP_SECONDS: f32 = 0.05;
/// Limbs farther apart than this many times their reaches together are not shown to each other.
const NEIGHBOURHOOD: f32 = 1.25;

#[derive(Clone, Default)]
pub(super) struct Limbs {
    instances: Slots<LimbInstance>,
    /// In the order of spawning, and within an instance after any limb that moves its root.
    order: Vec<usize>,
    /// Over each limb's neighbourhood.
    tree: DynamicTree,
    neighbours: Neighbours,
}

#[derive(Clone)]
struct LimbInstance {
    state: LimbState,
    /// The definition's, with the weight and the speed limit of this tick.
    settings: Limb,
    /// The weight that it is fading to, and by how much in a tick.
    fade: (f32, f32),
    /// Where a command last put the target, and how it turned it.
    aimed: Option<(Vec3, Option<Quat>)>,
    /// Where a walker wants its foot.
    leg_order: Option<LegOrder>,
    relations: Relations,
    minds_body: bool,
    /// Its body is still on its way to help.
    awaits_body: bool,
    age: Tick,
    /// Each bone against its parent, as last solved. Empty while the limb leaves its clip alone.
    rotations: Vec<Quat>,
    /// Before any limb took its turn in this tick.
    joints_before: Joints,
}

/// Working memory: the limbs near the one that is being solved, their links, and its own body.
#[derive(Clone, Default)]
struct Neighbours {
    limbs: Vec<usize>,
    links: Vec<OtherLink>,
    body: PosedBody,
}

/// One limb at one tick, to be tried on any target without touching the run.
pub struct Trial<'a> {
    task: LimbTask<'a>,
    instance: &'a LimbInstance,
    neighbours: Neighbours,
    world: &'a CollisionWorld,
}

impl Limbs {
    /// `bone_bodies` are the bodies that the instance's bones carry, sorted by bone.
    pub(super) fn spawn(
        &mut self,
        world: &CollisionWorld,
        rows: &Rows,
        bone_bodies: &[(BodyIndex, BoneRef)],
    ) {
        let (def, first) = (&world.cooked().def, self.order.len());
        for (index, limb) in rows.limbs.clone().map(|index| (index, &def.limbs[index])) {
            let instance = LimbInstance {
                state: LimbState::default(),
                settings: limb.settings.clone(),
                fade: (limb.settings.weight, 0.0),
                aimed: None,
                leg_order: None,
                relations: Relations::of(world, limb, rows, bone_bodies),
                minds_body: minds_body(def, limb, rows),
                awaits_body: false,
                age: 0,
                rotations: Vec::with_capacity(limb.bones.len()),
                joints_before: Joints::new(),
            };
            self.instances.insert(index, instance);
            self.order.push(index);
        }
        self.order[first..].sort_by_key(|&index| def.limbs[index].root());
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.instances.remove(&rows.limbs);
        self.order.retain(|limb| !rows.limbs.contains(limb));
        rows.limbs.clone().for_each(|limb| self.tree.remove(limb));
        for instance in self.instances.values_mut() {
            instance.state.forget(&rows.colliders);
            instance.relations.ignored.retain(|&collider| !rows.has_collider(collider));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub(super) fn tree(&self) -> &DynamicTree {
        &self.tree
    }

    /// Puts a limb's target at a place in the world, where it then stays. `None` gives it its own back.
    pub(super) fn aim(&mut self, limb: usize, target: Option<(Vec3, Option<Quat>)>) {
        self.instances[limb].aimed = target;
    }

    pub(super) fn fade(&mut self, limb: usize, &SetWeight { weight, fade }: &SetWeight, dt: f32) {
        let instance = &mut self.instances[limb];
        instance.fade = (weight, (weight - instance.settings.weight).abs() * dt / fade.max(dt));
    }

    /// A limb's target in the world and its weight, if it is reaching.
    pub(super) fn reaching_for(&self, def: &WorldDef, limb: usize, pose: &PoseBuffer) -> Option<(Vec3, f32)> {
        let LimbInstance { settings, aimed, leg_order, age, .. } = &self.instances[limb];
        let own =
            || (settings.target != LimbTarget::Clip).then(|| own_target(def, &def.limbs[limb], pose, *age).0);
        let target = aimed.map(|aim| aim.0).or_else(own)?;
        (settings.weight > 0.0 && leg_order.is_none()).then_some((target, settings.weight))
    }

    pub(super) fn weight(&self, limb: usize) -> f32 {
        self.instances.get(limb).map_or(0.0, |instance| instance.settings.weight)
    }

    pub(super) fn await_body(&mut self, limb: usize, is_on_its_way: bool) {
        self.instances[limb].awaits_body = is_on_its_way;
    }

    pub(super) fn avoids(&self, limb: usize) -> bool {
        self.instances[limb].minds_body
    }

    /// Whether a collider is no part of a limb's own body.
    pub(super) fn is_foreign(&self, limb: usize, collider: ColliderIndex) -> bool {
        let Relations { ignored, own } = &self.instances[limb].relations;
        !ignored.contains(&collider) && own.iter().all(|part| part.blocker != Blocker::Collider(collider))
    }

    pub(crate) fn order_leg(&mut self, limb: usize, order: LegOrder) {
        self.instances[limb].leg_order = Some(order);
    }

    /// Goes on to the next tick, and bends each limb as it was last solved. What meets a limb before it has
    /// had its turn then finds it where it was.
    pub(super) fn hold(&mut self, def: &WorldDef, pose: &mut PoseBuffer) {
        for &index in &self.order {
            let LimbInstance { settings, fade: (goal, rate), age, rotations, state, .. } =
                &mut self.instances[index];
            let left = *goal - settings.weight;
            settings.weight =
                if left.abs() <= *rate * 1.001 { *goal } else { settings.weight + rate.copysign(left) };
            *age += 1;
            pose.bend(&def.rigs, &def.limbs[index], rotations, state.takeover().unwrap_or(0.0));
        }
    }

    /// Solves the `count` limbs that were spawned last for their first reports. Only legs move yet.
    pub(super) fn start(
        &mut self,
        count: usize,
        world: &CollisionWorld,
        pose: &mut PoseBuffer,
        reports: &mut Slots<LimbReport>,
    ) {
        self.each_in_turn(self.order.len() - count, world, pose, |index, instance, task, obstacles| {
            let report = if instance.leg_order.is_some() {
                first_stance(task, &mut instance.state, obstacles)
            } else {
                untouched(task, obstacles)
            };
            instance.rotations.extend(report.rotations().filter(|_| instance.state.takeover().is_some()));
            reports.insert(index, report);
        });
    }

    pub(super) fn step(
        &mut self,
        world: &CollisionWorld,
        pose: &mut PoseBuffer,
        reports: &mut Slots<LimbReport>,
    ) {
        self.each_in_turn(0, world, pose, |index, instance, task, obstacles| {
            let limits =
                [task.limb.settings.speed_limit, instance.leg_order.and_then(|order| order.speed_limit)];
            instance.settings.speed_limit = limits.into_iter().flatten().reduce(f32::min);
            let report = &mut reports[index];
            ik::step(
                &task.limb.chain,
                &instance.settings,
                &mut instance.state,
                &task.input(),
                obstacles,
                report,
            );
            instance.rotations.clear();
            instance.rotations.extend(report.rotations().filter(|_| instance.state.takeover().is_some()));
        });
    }

    /// Lets `solve` set the rotations of each limb from the `first` in the order on. Each sees those before it
    /// where they have just gone, so two cannot step into one gap.
    fn each_in_turn(
        &mut self,
        first: usize,
        world: &CollisionWorld,
        pose: &mut PoseBuffer,
        mut solve: impl FnMut(usize, &mut LimbInstance, &LimbTask, &Obstacles),
    ) {
        let def = &world.cooked().def;
        for &index in &self.order[first..] {
            let (limb, instance) = (&def.limbs[index], &mut self.instances[index]);
            let now = joints(&def.rigs, limb, pose);
            let last_root = instance.joints_before.first().copied().unwrap_or(now[0]);
            let neighbourhood = Bounds::of([last_root, now[0]]).grown(limb.extent() * NEIGHBOURHOOD);
            self.tree.fit(index, neighbourhood, (now[0] - last_root).clamp_length_max(limb.extent()));
            instance.joints_before = now;
        }
        let mut neighbours = std::mem::take(&mut self.neighbours);
        for nth in first..self.order.len() {
            let index = self.order[nth];
            self.find_neighbours(world, index, pose, &mut neighbours);
            let (limb, instance) = (&def.limbs[index], &mut self.instances[index]);
            let (task, relations) = (instance.task(def, limb, pose), std::mem::take(&mut instance.relations));
            let was_bent = !instance.rotations.is_empty();
            solve(index, instance, &task, &obstacles(world, limb, &relations, &neighbours));
            instance.relations = relations;
            match instance.state.takeover() {
                Some(takeover) => pose.bend(&def.rigs, limb, &instance.rotations, takeover),
                None if was_bent => pose.unbend(&def.rigs, limb),
                None => {}
            }
        }
        self.neighbours = neighbours;
    }

    /// The links of the limbs nearby, but for those that move with this one or that it is rooted in, and the
    /// capsules of its own body.
    fn find_neighbours(
        &self,
        world: &CollisionWorld,
        index: usize,
        pose: &PoseBuffer,
        found: &mut Neighbours,
    ) {
        let (def, limb) = (&world.cooked().def, &world.cooked().def.limbs[index]);
        let root_of = |limb: &LimbDef| Vec3::from(pose.world_from_bone(&def.rigs, limb.root()).translation);
        let (root, layers) = (root_of(limb), world.meets(world.limb_layer(limb)));
        let is_near = |&other: &usize| {
            let (is_itself, other) = (other == index, &def.limbs[other]);
            !is_itself
                && layers.has(world.limb_layer(other))
                && root.distance(root_of(other)) <= (limb.extent() + other.extent()) * NEIGHBOURHOOD
        };
        found.limbs.clear();
        found.limbs.extend(
            self.tree.candidates(Bounds::of([root]).grown(limb.extent() * NEIGHBOURHOOD)).filter(is_near),
        );
        found.limbs.sort_unstable_by_key(|&other| (def.limbs[other].object.instance(), other));
        found.links.clear();
        found.body.pose(&def.rigs, limb, pose, self.instances[index].minds_body);
        for &at in &found.limbs {
            let other = &def.limbs[at];
            let (now, radii) = (joints(&def.rigs, other, pose), other.links.iter().map(|link| link.radius));
            let links = OtherLink::along(other.object, radii, [&self.instances[at].joints_before, &now]);
            let walker = |limb: usize| self.instances[limb].leg_order.map(|order| order.walker);
            let is_fellow = walker(at).is_some() && walker(at) == walker(index);
            let is_planted =
                |limb: usize| self.instances[limb].leg_order.is_some_and(|order| order.is_planted);
            // It is the leg in the air that gives way.
            if is_fellow && is_planted(index) && !is_planted(at) {
                continue;
            }
            let apart = links
                .enumerate()
                .map(|(nth, link)| if is_fellow && nth == 0 { link.trimmed(SHARED_THIGH) } else { link })
                .zip(&other.bones)
                .filter(|(_, bone)| !limb.moves(&def.rigs, **bone))
                .map(|(link, _)| link);
            // Its colliders are met as colliders.
            let skin =
                other.body.carried.iter().filter(|it| !it.is_collider && !limb.moves(&def.rigs, it.bone));
            let skin = skin.filter(|_| self.instances[at].minds_body).map(|it| OtherLink {
                limb: other.object,
                capsule: in_world(&def.rigs, it, pose),
                earlier: None,
            });
            found.links.extend(apart.chain(skin).filter(|link| {
                distance_to_segment(root, link.capsule.ends) > link.capsule.radius + limb.links[0].radius
            }));
        }
    }

    /// `None` if the limb is not in the world.
    pub(super) fn trial<'a>(
        &'a self,
        world: &'a CollisionWorld,
        index: usize,
        pose: &PoseBuffer,
    ) -> Option<Trial<'a>> {
        let (def, instance, mut neighbours) =
            (&world.cooked().def, self.instances.get(index)?, Neighbours::default());
        self.find_neighbours(world, index, pose, &mut neighbours);
        neighbours.links.iter_mut().for_each(|link| link.earlier = None);
        Some(Trial { task: instance.task(def, &def.limbs[index], pose), instance, neighbours, world })
    }

    /// Takes a trial's outcome as the limb's pose.
    pub(super) fn adopt(&self, def: &WorldDef, index: usize, report: &LimbReport, pose: &mut PoseBuffer) {
        let rotations: Vec<_> = report.rotations().collect();
        pose.bend(&def.rigs, &def.limbs[index], &rotations, self.instances[index].settings.weight);
    }

    /// A hash of what the solvers keep, which a pose does not show.
    pub(super) fn state_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut words = |words: &[u32]| words.iter().for_each(|word| hash.update(&word.to_le_bytes()));
        self.order.iter().for_each(|&index| self.instances[index].state.hash_into(&mut words));
        hash.digest()
    }

    pub(super) fn footprint(&self) -> usize {
        let lists = self.instances.values().map(|it| it.state.footprint() + size_of_val(&*it.rotations));
        self.instances.footprint() + self.tree.footprint() + lists.sum::<usize>()
    }
}

impl LimbInstance {
    /// A walker has the last word on its legs' targets, and a command on any other's.
    fn task<'a>(&self, def: &WorldDef, limb: &'a LimbDef, pose: &PoseBuffer) -> LimbTask<'a> {
        let mut task = LimbTask::new(def, limb, pose, self.age);
        task.plans_orientation = self.leg_order.is_none();
        task.awaits_body = self.awaits_body;
        let ordered = self.leg_order.map(|it| (Duty::Leg, (it.tip.translation, Some(it.tip.rotation))));
        if let Some((duty, (target, orientation))) = ordered.or(self.aimed.map(|aim| (Duty::Reach, aim))) {
            (task.duty, task.target, task.orientation) =
                (duty, target, orientation.unwrap_or(task.orientation));
        }
        if let Some(order) = self.leg_order.filter(|_| self.settings.weight >= 1.0) {
            task.follow_posture(&def.walkers[order.walker].legs[order.leg]);
        }
        task
    }
}

fn obstacles<'a>(
    world: &'a CollisionWorld,
    limb: &LimbDef,
    relations: &'a Relations,
    Neighbours { links, body, .. }: &'a Neighbours,
) -> Obstacles<'a> {
    Obstacles {
        world,
        filter: Filter { layers: world.meets(world.limb_layer(limb)), ..Filter::SOLID },
        ignored: &relations.ignored,
        limbs: links,
        body: OwnBody { carried: &body.carried, capsules: &body.around, parts: &relations.own },
    }
}

fn distance_to_segment(point: Vec3, [from, to]: [Vec3; 2]) -> f32 {
    point.distance(
        from.lerp(to, crate::geometry::distance::closest_on_segment(point.into(), [from.into(), to.into()])),
    )
}

/// A limb as it stands before its first step. With no weight, the solver measures the clip's own pose.
fn untouched(task: &LimbTask, obstacles: &Obstacles) -> LimbReport {
    let idle = Limb { weight: 0.0, guard_clip: false, ..task.limb.settings.clone() };
    let (mut state, mut report) = (LimbState::default(), LimbReport::default());
    ik::step(&task.limb.chain, &idle, &mut state, &task.input(), obstacles, &mut report);
    report.links.iter_mut().for_each(|link| (link.speed, link.held) = (0.0, false));
    let tip_error = report.tip.translation.distance(report.target);
    let status = match task.duty {
        Duty::FollowClip => LimbStatus::Following,
        _ if tip_error <= AT_TARGET && report.angle_error <= AT_ROTATION => LimbStatus::Reached,
        _ => LimbStatus::Moving,
    };
    LimbReport { status, tip_error, blocker: None, path: Vec::new(), temporary_target: None, ..report }
}

/// A leg as it stands at the start. It may have been modelled inside the ground, so it gets to its
/// foothold through everything, and only then minds what is there.
fn first_stance(task: &LimbTask, state: &mut LimbState, obstacles: &Obstacles) -> LimbReport {
    let (leg, input) = (task.limb, LimbInput { dt: STANCE_STEP_SECONDS, ..task.input() });
    let blind = Limb { avoidance: Avoidance::Off, ..leg.settings.clone() };
    ik::settle(&leg.chain, &blind, state, &input, obstacles, STANCE_STEPS);
    let mut report = ik::settle(&leg.chain, &leg.settings, state, &input, obstacles, STANCE_STEPS);
    report.links.iter_mut().for_each(|link| link.speed = 0.0);
    report
}

impl Trial<'_> {
    /// The limb's first joint, in the world.
    pub fn root(&self) -> Vec3 {
        self.task.root()
    }

    /// In metres.
    pub fn reach(&self) -> f32 {
        self.task.limb.chain.reach()
    }

    /// Where the limb comes to rest if it sets off for `target` from where it is, with all else still.
    pub fn settle(&self, target: Vec3) -> LimbReport {
        let (limb, ticks) = (self.task.limb, self.world.cooked().def.settings.tick_rate * SETTLING_SECONDS);
        let duty = if self.task.duty == Duty::Leg { Duty::Leg } else { Duty::Reach };
        let input = LimbInput { target, duty, awaits_body: false, ..self.task.input() };
        let obstacles = obstacles(self.world, limb, &self.instance.relations, &self.neighbours);
        ik::settle(
            &limb.chain,
            &Limb { ease: 0.0, ..self.instance.settings.clone() },
            &mut self.instance.state.clone(),
            &input,
            &obstacles,
            ticks,
        )
    }
}
