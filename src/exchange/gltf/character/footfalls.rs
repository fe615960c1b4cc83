//! The moments at which a character's feet come down.
//!
//! A walker and foot placement say when a foot is planted. Under a bare clip, the height of the foot shows it.

use std::ops::RangeInclusive;

use glam::{DAffine3, Vec3};

use super::skeleton::Skeleton;
use crate::analysis::rig::Anatomy;
use crate::exchange::Marker;
use crate::exchange::gltf::nodes::world_at;
use crate::parts::{LimbKind, ObjectId};
use crate::physics::gait::FootPhase;
use crate::physics::{Frame, RagdollStatus};
use crate::sim::Scene;

/// A foot is down below the first share of its range of heights, until it is above the second.
const DOWN_AND_UP: [f32; 2] = [0.12, 0.35];
/// The range is between these quantiles of its heights, as a cross-fade or a jump takes it far outside for a moment.
const FLOOR_AND_TOP: [f32; 2] = [0.15, 0.92];
/// A foot whose range is less than this share of the rig's size does not step.
const LEAST_LIFT: f32 = 0.015;

pub(super) struct Footfalls {
    feet: Vec<Foot>,
    /// Rows of the definition.
    walker: Option<usize>,
    placement: Option<usize>,
    ragdoll: Option<usize>,
    up: Vec3,
    size: f32,
    /// For each tick: the character lies or falls, so its feet take no steps.
    is_limp: Vec<bool>,
}

#[derive(Default)]
struct Foot {
    name: String,
    /// Its heel and toe: a node of the scene, a point in that node's space, and its height at rest.
    points: Vec<(usize, Vec3, f32)>,
    /// For each tick.
    reported: Vec<Option<bool>>,
    heights: Vec<f32>,
}

impl Footfalls {
    pub(super) fn of(scene: &Scene, skeleton: &Skeleton) -> Self {
        let (def, top) = (&scene.def, &scene.nodes[skeleton.top]);
        let is_own = |id| scene.index_of(id).is_some_and(|at| (skeleton.top..top.end).contains(&at));
        let name = |id: ObjectId| {
            let member = skeleton.members.iter().find(|it| it.at == scene.index_of(id));
            member.map_or(scene.name(id), |it| &it.name).to_owned()
        };
        let walker = def.walkers.iter().position(|it| it.legs.iter().any(|leg| is_own(leg.object)));
        let mut feet = Vec::new();
        if let Some(walker) = walker {
            let tips = def.walkers[walker]
                .legs
                .iter()
                .map(|leg| def.limbs[leg.limb].bone_objects.last().unwrap_or(&leg.object));
            feet.extend(tips.map(|&tip| Foot { name: name(tip), ..Foot::default() }));
        } else if let Ok(anatomy) = Anatomy::of(scene, top.object.id) {
            let clip_from_world = (top.world_from_object * skeleton.top_from_clip).inverse();
            let point = |(bone, place): (ObjectId, Vec3)| {
                let at = scene.index_of(bone)?;
                let local = scene.nodes[at].world_from_object.inverse().transform_point3(place);
                Some((at, local, clip_from_world.transform_point3(place).dot(skeleton.up)))
            };
            for (_, leg) in anatomy.roles.limbs_of(LimbKind::Leg) {
                let Some(last) = leg.end.or(leg.segments.last().copied()) else { continue };
                let places =
                    leg.end.map(|it| (it, anatomy.joint(it))).into_iter().chain([(last, anatomy.tip(last))]);
                feet.push(Foot {
                    name: name(last),
                    points: places.filter_map(point).collect(),
                    ..Foot::default()
                });
            }
        }
        Self {
            feet,
            walker,
            placement: def.feet.iter().position(|it| is_own(it.model)),
            ragdoll: def.ragdolls.iter().position(|it| is_own(it.object)),
            up: skeleton.up,
            size: skeleton.size,
            is_limp: Vec::new(),
        }
    }

    pub(super) fn record(&mut self, scene: &Scene, frame: &Frame, clip_from_world: &DAffine3) {
        let walker = self.walker.and_then(|row| frame.walkers.get(row));
        let placed =
            self.placement.and_then(|row| frame.feet.get(row)).filter(|it| it.feet.len() == self.feet.len());
        for (nth, foot) in self.feet.iter_mut().enumerate() {
            let stepped = walker.and_then(|it| Some(it.feet.get(nth)?.phase == FootPhase::Planted));
            foot.reported.push(stepped.or(placed.map(|it| it.feet[nth].is_planted)));
            let height = |&(at, local, rest): &(usize, Vec3, f32)| {
                let place = world_at(scene, &scene.nodes[at], frame).transform_point3(local);
                clip_from_world.transform_point3(place.as_dvec3()).as_vec3().dot(self.up) - rest
            };
            foot.heights.push(foot.points.iter().map(height).reduce(f32::min).unwrap_or(0.0));
        }
        let ragdoll = self.ragdoll.and_then(|row| frame.ragdolls.get(row));
        self.is_limp.push(
            ragdoll.is_some_and(|it| matches!(it.status, RagdollStatus::Limp | RagdollStatus::Blending)),
        );
    }

    /// In the order of their times, which count from the start of `span`.
    pub(super) fn markers(
        &self,
        span: RangeInclusive<usize>,
        looped: bool,
        seconds_per_tick: f32,
    ) -> Vec<Marker> {
        let (first, last, mut markers) = (*span.start(), *span.end(), Vec::new());
        for foot in &self.feet {
            let planted = self.planted(foot, span.clone());
            // A loop's last tick is its first again.
            let ticks = if looped { first..=last - 1 } else { first + 1..=last };
            let lands = |&tick: &usize| {
                planted[tick]
                    && !planted[if tick == first { last - 1 } else { tick - 1 }]
                    && !self.is_limp[tick]
            };
            let time = |tick: usize| (tick - first) as f32 * seconds_per_tick;
            markers.extend(ticks.filter(lands).map(|tick| Marker {
                name: "footfall",
                bone: foot.name.clone(),
                time: time(tick),
            }));
        }
        markers.sort_by(|a, b| a.time.total_cmp(&b.time));
        markers
    }

    /// For every tick. The heights in `span` set the scale.
    fn planted(&self, foot: &Foot, span: RangeInclusive<usize>) -> Vec<bool> {
        let mut heights: Vec<_> =
            span.filter(|&tick| !self.is_limp[tick]).map(|tick| foot.heights[tick]).collect();
        heights.sort_by(f32::total_cmp);
        let [low, high] = FLOOR_AND_TOP
            .map(|share| heights.get((heights.len() as f32 * share) as usize).copied().unwrap_or(0.0));
        let mut is_down = true;
        let at_tick = |(reported, height): (&Option<bool>, &f32)| {
            let limit = low + (high - low) * DOWN_AND_UP[usize::from(is_down)];
            is_down = reported.unwrap_or(*height < limit || high - low < LEAST_LIFT * self.size);
            is_down
        };
        foot.reported.iter().zip(&foot.heights).map(at_tick).collect()
    }
}
