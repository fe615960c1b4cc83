//! Measures a walk from the bones that are drawn, with parry's point queries and none of the solvers'.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rigyard::geometry::{Bounds, Pose};
use rigyard::parts::Tick;
use rigyard::physics::gait::{FootPhase, LegDef, WalkerDef, WalkerReport};
use rigyard::physics::{CollisionWorld, Frame};
use rigyard::sim::{Scene, Timeline};

/// In metres: how far a planted foot may slip, and how deep a leg may be in anything.
pub const MOST_SLIP: f32 = 0.002;
pub const MOST_DEPTH: f32 = 0.001;

/// Every tick of a scene's first walker.
pub struct Walk {
    pub scene: Scene,
    pub frames: Vec<Arc<Frame>>,
    worlds: Vec<CollisionWorld>,
}

impl Walk {
    pub fn of(scene: Scene, ticks: Tick) -> Self {
        let mut timeline = Timeline::of(&scene);
        let at = |tick| {
            timeline.seek(tick);
            (timeline.frame().clone(), timeline.world().collision().clone())
        };
        let (frames, worlds) = (0..=ticks).map(at).unzip();
        Self { scene, frames, worlds }
    }

    pub fn def(&self) -> &WalkerDef {
        &self.scene.def.walkers[0]
    }

    pub fn report(&self, tick: usize) -> &WalkerReport {
        &self.frames[tick].walkers[0]
    }

    pub fn reports(&self) -> impl Iterator<Item = &WalkerReport> {
        self.frames.iter().map(|frame| &frame.walkers[0])
    }

    pub fn world(&self, tick: usize) -> &CollisionWorld {
        &self.worlds[tick]
    }

    pub fn pose(&self, tick: usize) -> Pose {
        self.frames[tick].bodies[self.def().body.0].pose
    }

    pub fn last(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn end(&self) -> Vec3 {
        self.pose(self.last()).translation
    }

    /// From the hip to the tip.
    pub fn joints(&self, tick: usize, leg: &LegDef) -> Vec<Vec3> {
        let (limb, frame) = (&self.scene.def.limbs[leg.limb], &self.frames[tick]);
        let tip = rigyard::geometry::split_affine(&frame.bone(limb.tip())).0 * limb.tip_offset;
        limb.bones.iter().map(|&bone| frame.bone(bone).translation.into()).chain([tip]).collect()
    }

    pub fn tip(&self, tick: usize, leg: usize) -> Vec3 {
        self.joints(tick, &self.def().legs[leg]).pop().unwrap()
    }

    /// The point of a foot that stays put while it is planted: its ball if its heel lifts, and else its tip.
    fn pivot(&self, tick: usize, leg: usize) -> Vec3 {
        let (def, tip) = (&self.def().legs[leg], self.tip(tick, leg));
        let foot = self.scene.node(*self.scene.def.limbs[def.limb].bone_objects.last().unwrap()).unwrap();
        let turn =
            self.frames[tick].bone(foot.bone.unwrap()).matrix3 * foot.world_from_object.matrix3.inverse();
        let ball = self.scene.def.bodies[self.def().body.0].pose.rotation * def.ball;
        if def.max_heel_roll > 0.0 { tip + turn * ball } else { tip }
    }

    pub fn is_planted(&self, tick: usize, leg: usize) -> bool {
        self.report(tick).feet[leg].phase == FootPhase::Planted
    }

    /// The ticks at which a foot comes down.
    pub fn landings(&self, leg: usize) -> impl Iterator<Item = usize> {
        (1..=self.last()).filter(move |&tick| self.is_planted(tick, leg) && !self.is_planted(tick - 1, leg))
    }

    /// The farthest that a planted foot moves over what it stands on, which must be under it.
    pub fn slip(&self) -> f32 {
        let mut most = 0.0_f32;
        for (index, leg) in self.def().legs.iter().enumerate() {
            let (mut landed, mut lowest) = (None, f32::MAX);
            for (tick, world) in self.worlds.iter().enumerate() {
                let Some((on, _)) =
                    self.report(tick).feet[index].ground.filter(|_| self.is_planted(tick, index))
                else {
                    landed = None;
                    continue;
                };
                let tip = world.pose(on).inverse_transform_point(self.pivot(tick, index));
                // A heel that rolls takes the tip up with it, and the ball may overhang a stair, but not both throughout.
                let flat = world.pose(on).inverse_transform_point(self.tip(tick, index));
                let height = [flat, tip].map(|it| world.cooked().shape(on).distance_to_local_point(it, true));
                let height = height[0].min(height[1]);
                lowest =
                    if landed.is_some() && leg.max_heel_roll > 0.0 { height.min(lowest) } else { height };
                let lifts = tick < self.last() && !self.is_planted(tick + 1, index);
                assert!(
                    lowest < leg.ankle + MOST_SLIP * 2.0 || (leg.max_heel_roll > 0.0 && !lifts),
                    "at tick {tick} a foot is planted {lowest} m up"
                );
                most = most.max(tip.distance(*landed.get_or_insert(tip)));
            }
        }
        most
    }

    /// The deepest that any leg is in anything but its own walker.
    pub fn depth(&self) -> f32 {
        let legs = |tick| self.def().legs.iter().map(move |leg| self.depth_of(tick, leg));
        (0..=self.last()).flat_map(legs).fold(0.0, f32::max)
    }

    /// Tests balls along each bone, so closely that the gaps between them hide under 1% of its radius.
    fn depth_of(&self, tick: usize, leg: &LegDef) -> f32 {
        let (world, def, mut deepest) = (&self.worlds[tick], &self.scene.def, 0.0_f32);
        for (ends, link) in self.joints(tick, leg).windows(2).zip(&def.limbs[leg.limb].links) {
            let near = world.near(Bounds::of(ends.iter().copied()).grown(link.radius));
            for other in near.into_iter().filter(|it| def.colliders[it.0].mount.body != Some(self.def().body))
            {
                let [mut at, end] =
                    [ends[0], ends[1]].map(|end| world.pose(other).inverse_transform_point(end));
                loop {
                    let gap = world.cooked().shape(other).distance_to_local_point(at, true) - link.radius;
                    deepest = deepest.max(-gap);
                    if at == end {
                        break;
                    }
                    at = at.move_towards(end, gap.max(link.radius / 4.0));
                }
            }
        }
        deepest
    }

    /// How far each joint of each leg moves in each tick.
    fn moves(&self) -> Vec<Vec<Vec3>> {
        let all = |tick| self.def().legs.iter().flat_map(|leg| self.joints(tick, leg)).collect::<Vec<_>>();
        let places: Vec<_> = (0..=self.last()).map(all).collect();
        places
            .windows(2)
            .map(|two| two[1].iter().zip(&two[0]).map(|(now, before)| now - before).collect())
            .collect()
    }

    /// The greatest change in any joint's motion from one tick to the next, as a share of a leg's reach.
    /// A knee that pops to its other side scores over 0.3.
    pub fn sharpest(&self) -> f32 {
        let moves = self.moves();
        let changes =
            moves.windows(2).flat_map(|two| two[0].iter().zip(&two[1]).map(|(a, b)| a.distance(*b)));
        changes.fold(0.0, f32::max) / self.def().size()
    }

    /// How often a joint goes to, fro and to again in three ticks, by over 0.2% of a leg's reach each time.
    pub fn trembles(&self) -> usize {
        let (moves, least) = (self.moves(), self.def().size() * 0.002);
        let reverses =
            |a: Vec3, b: Vec3| a.length().min(b.length()) > least && a.normalize().dot(b.normalize()) < -0.5;
        let shakes = |three: &&[Vec<Vec3>]| {
            (0..three[0].len())
                .any(|at| reverses(three[0][at], three[1][at]) && reverses(three[1][at], three[2][at]))
        };
        moves.windows(3).filter(shakes).count()
    }

    /// Feet stay put, legs stay out of things, and nothing pops or trembles.
    #[track_caller]
    pub fn assert_sound(&self) {
        self.assert_sound_but_for(MOST_SLIP, 0);
    }

    #[track_caller]
    pub fn assert_sound_but_for(&self, most_slip: f32, most_trembles: usize) {
        let (slip, depth, sharpest, trembles) = (self.slip(), self.depth(), self.sharpest(), self.trembles());
        let found = format!("slip {slip} m, depth {depth} m, sharpest {sharpest}, {trembles} trembles");
        println!("{}: {found}", self.scene.name(self.def().object));
        assert!(
            slip < most_slip && depth < MOST_DEPTH && sharpest < 0.15 && trembles <= most_trembles,
            "{found}"
        );
    }

    /// No foot lifts, and no joint moves by a tenth of a millimetre.
    #[track_caller]
    pub fn assert_still(&self, ticks: Range<usize>) {
        for (index, leg) in self.def().legs.iter().enumerate() {
            let first = self.joints(ticks.start, leg);
            for tick in ticks.clone() {
                assert!(self.is_planted(tick, index), "foot {index} is up at tick {tick}");
                let moved = self
                    .joints(tick, leg)
                    .iter()
                    .zip(&first)
                    .map(|(a, b)| a.distance(*b))
                    .fold(0.0, f32::max);
                assert!(moved < 1e-4, "leg {index} has moved {moved} m by tick {tick}");
            }
        }
    }

    pub fn status(&self, tick: usize) -> String {
        rigyard::analysis::walkers::describe(&self.scene, self.def(), self.report(tick))
    }
}
