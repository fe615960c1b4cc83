//! The limbs of a world, solved one after another.

use std::sync::Arc;

use glam::{Quat, Vec3};
use xxhash_rust::xxh3::Xxh3;

use super::Posing;
use super::task::Task;
use crate::gait::LegOrder;
use crate::ik::{self, LimbReport, LimbState, LimbStatus};
use crate::parts::{Limb, ObjectId, Tick};
use crate::{ColliderIndex, CollisionWorld, CookedDef, WorldDef};

/// A tip that starts within this many metres of its target has reached it.
const AT_TARGET: f32 = 1e-3;
/// A limb that is asked to settle gets this long, in simulated seconds.
const SETTLING_SECONDS: Tick = 3;

#[derive(Clone)]
pub(super) struct Limbs {
    /// A limb comes after any that moves its root.
    order: Arc<[usize]>,
    /// The rest are in the order of the definition.
    ignored: Arc<[Vec<ColliderIndex>]>,
    runs: Vec<Run>,
}

#[derive(Clone, Default)]
struct Run {
    state: LimbState,
    /// Each bone against its parent. Empty until the first step.
    rotations: Vec<Quat>,
    /// Where a take last put the target.
    grabbed: Option<Vec3>,
    /// Where a walker wants its foot.
    sent: Option<LegOrder>,
}

/// One limb at one tick, to be tried on any target without touching the run.
pub struct Trial<'a> {
    task: Task<'a>,
    state: &'a LimbState,
    world: &'a CollisionWorld,
}

impl Limbs {
    pub fn new(cooked: &CookedDef) -> Self {
        let limbs = &cooked.def.limbs;
        let mut order: Vec<_> = (0..limbs.len()).collect();
        order.sort_by_key(|&index| limbs[index].root());
        Self {
            order: order.into(),
            ignored: limbs.iter().map(|limb| limb.ignored(cooked)).collect(),
            runs: vec![Run::default(); limbs.len()],
        }
    }

    pub fn grab(&mut self, def: &WorldDef, object: ObjectId, target: Vec3) {
        if let Some(index) = def.limb_of(object) {
            self.runs[index].grabbed = Some(target);
        }
    }

    pub fn send(&mut self, index: usize, order: LegOrder) {
        self.runs[index].sent = Some(order);
    }

    /// Bends each limb as it was last solved.
    pub fn hold(&self, def: &WorldDef, posing: &mut Posing) {
        self.order.iter().for_each(|&index| posing.bend(&def.limbs[index], &self.runs[index].rotations));
    }

    /// Each limb sees those before it where they have just gone, so two cannot step into one gap.
    pub fn step(&mut self, world: &CollisionWorld, tick: Tick, posing: &mut Posing) -> Vec<LimbReport> {
        let def = &world.cooked().def;
        let mut reports = Vec::with_capacity(self.runs.len());
        let held: Vec<_> = def.limbs.iter().map(|limb| limb.joints(posing)).collect();
        for &index in self.order.iter() {
            let (limb, run) = (&def.limbs[index], &mut self.runs[index]);
            let mut task = Task::new(def, limb, &self.ignored[index], posing, &held, tick);
            task.target = run.grabbed.unwrap_or(task.target);
            if let Some(LegOrder { tip, .. }) = run.sent {
                (task.target, task.orientation) = (tip.translation, tip.rotation);
            }
            let (input, obstacles) = (task.input(), task.obstacles(world));
            let report = match (tick, run.sent) {
                (0, None) => {
                    reports.push((index, untouched(&task, world)));
                    continue;
                }
                (0, Some(_)) => super::walkers::first_stance(limb, &mut run.state, &input, &obstacles),
                (_, Some(order)) => {
                    super::walkers::step_leg(limb, &order, &mut run.state, &input, &obstacles)
                }
                (_, None) => {
                    let mut report = LimbReport::default();
                    ik::step(&limb.chain, &limb.settings, &mut run.state, &input, &obstacles, &mut report);
                    report
                }
            };
            run.rotations = report.rotations().collect();
            posing.bend(limb, &run.rotations);
            reports.push((index, report));
        }
        reports.sort_by_key(|&(index, _)| index);
        reports.into_iter().map(|(_, report)| report).collect()
    }

    pub fn trial<'a>(
        &'a self,
        world: &'a CollisionWorld,
        index: usize,
        tick: Tick,
        posing: &Posing,
    ) -> Trial<'a> {
        let def = &world.cooked().def;
        let task = Task::new(def, &def.limbs[index], &self.ignored[index], posing, &[], tick);
        Trial { task, state: &self.runs[index].state, world }
    }

    /// Takes a trial's outcome as the limb's pose.
    pub fn adopt(&mut self, index: usize, report: &LimbReport) {
        self.runs[index].rotations = report.rotations().collect();
    }

    /// A hash of what the solvers keep, which a pose does not show.
    pub fn state_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut words = |words: &[u32]| words.iter().for_each(|word| hash.update(&word.to_le_bytes()));
        self.runs.iter().for_each(|run| run.state.hash_into(&mut words));
        hash.digest()
    }

    pub fn footprint(&self) -> usize {
        self.runs.iter().map(|run| run.state.footprint() + size_of_val(&*run.rotations)).sum()
    }
}

/// A limb as it stands before its first step. With no weight, the solver measures the clip's own pose.
fn untouched(task: &Task, world: &CollisionWorld) -> LimbReport {
    let idle = Limb { weight: 0.0, ..task.limb.settings.clone() };
    let (mut state, mut report) = (LimbState::default(), LimbReport::default());
    ik::step(&task.limb.chain, &idle, &mut state, &task.input(), &task.obstacles(world), &mut report);
    report.links.iter_mut().for_each(|link| (link.speed, link.held) = (0.0, false));
    let tip_error = report.tip.translation.distance(task.target);
    let status = if tip_error <= AT_TARGET { LimbStatus::Reached } else { LimbStatus::Moving };
    LimbReport { status, tip_error, blocker: None, path: Vec::new(), temporary_target: None, ..report }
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
        let input = ik::LimbInput { target, ..self.task.input() };
        let obstacles = self.task.obstacles(self.world);
        ik::settle(&limb.chain, &limb.settings, &mut self.state.clone(), &input, &obstacles, ticks)
    }
}
