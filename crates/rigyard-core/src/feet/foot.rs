//! One foot: when it lifts and lands, and how it is held while it is down.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::foothold::{Foothold, Scout};
use super::hips::Foresight;
use super::moment::{Moment, Schedule};
use super::place::{Place, flat};
use super::swing::{Route, Swing, lift_over};
use crate::ColliderIndex;
use crate::def::feet::{Cue, LegPose, PlacedLeg, Sole, contact_weight};
use crate::geometry::{PortableMath, Pose, wrapped_angle};

/// A standing foot steps back to its place from this share of the stretch away, or from this many radians.
const UNTIDY: (f32, f32) = (0.2, 0.45);
/// A planted foot lifts when the body has turned this many radians over it.
const MOST_TWIST: f32 = 1.1;
/// A swing of fewer seconds than this is too short to begin.
const SHORTEST_SWING: f32 = 0.1;
/// A foot lifts up to this many seconds early when its leg no longer reaches, and waits for another's step while
/// it has this many left for its own.
const PATIENCE: f32 = 0.3;
/// A planted foot hurries after a clip that, once it has faded in, will have it this share of a leg's length ahead.
const LEFT_BEHIND: f32 = 0.16;
/// What a foot has left of an offset fades over this many seconds.
const SETTLING: f32 = 0.05;
/// Points this many times as high as those that bear weight still hold a foot's heading.
const HEADING_BAND: f32 = 4.0;
/// With no clip to go by, a sole within this share of a leg's length of the floor may be down.
const NEAR_FLOOR: f32 = 0.025;
/// With no clip to go by, a foot looks this many seconds ahead.
const LOOK_AHEAD: f32 = 0.1;
/// The hips look this many seconds ahead, in this many stages.
const HORIZON: (f32, u8) = (0.6, 16);
/// It is too late for the hips to help a foot that needs them within this many seconds.
const TOO_LATE: f32 = 0.04;

/// The hips leave this share of a leg's reach to spare, so that its knee does not snap straight.
pub(super) const SOFT_REACH: f32 = 0.985;

#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    Planted(Foothold),
    Swinging(Swing),
    /// No landing is known. It follows the clip, over the ground that it finds.
    Free,
}

#[derive(Clone, Debug)]
pub(super) struct Foot {
    pub phase: Phase,
    pub place: Place,
    /// From the place to where the foot is shown.
    pub detour: Vec3,

    /// How far its leg left it from there in the last tick, if that was enough to matter.
    pub miss: f32,
    /// It has lifted before the clip does.
    is_early: bool,
    /// The height that the hips go by. In a swing it goes evenly from one foothold's to the next.
    pub bearing: f32,
    /// As the clip has them in this tick.
    pub pose: LegPose,
    pub sole: Sole,
    /// How far the leg's skin drew each point of the sole from its place on the foot in the last tick, in the world.
    pub drawn: Sole,
    /// From where the clip has the foot to its place, along the world's X and Z.
    pub offset: Vec2,
}

fn cue(schedule: Schedule, ahead: f32) -> Cue {
    schedule
        .map_or(Cue::Unknown, |(track, it)| track.cue(it.time + ahead * it.direction, it.direction, it.loops))
}

/// The cue of a foot that has lifted before the clip's contact is over.
fn next_cue(schedule: Schedule) -> Option<Cue> {
    let Cue::Down { left } = cue(schedule, 0.0) else { return None };
    let ahead = Some(left + 0.5).filter(|it| it.is_finite())?;
    let Cue::Up { left, landing } = cue(schedule, ahead) else { return None };
    Some(Cue::Up { left: left + ahead, landing })
}

impl Foot {
    /// A foot with no past, on the ground under it.
    pub(super) fn new(scout: &mut Scout, pose: LegPose, sole: Sole, schedule: Schedule) -> Self {
        let (moment, spot) = (scout.moment, scout.moment.spot(pose.ankle));
        let place = Place { origin: flat(spot).with_y(moment.origin.y), yaw: moment.yaw, slope: Vec2::ZERO };
        let mut foot = Self {
            phase: Phase::Free,
            place,
            detour: Vec3::ZERO,
            miss: 0.0,
            is_early: false,
            drawn: Sole::new(),
            bearing: 0.0,
            pose,
            sole,
            offset: Vec2::ZERO,
        };
        if !moment.is_airborne {
            scout.survey(moment.origin, &[spot], pose.print.radius() + moment.search() + moment.margin());
            let near = scout.trace_from_body(spot, pose.print);
            let hold = scout.search(&near, pose.print, moment.axes() * Vec2::Y, None);
            (foot.place, foot.offset) = (hold.place, hold.shift);
            if !matches!(cue(schedule, 0.0), Cue::Up { .. }) && pose.low < NEAR_FLOOR * moment.size * 2.0 {
                foot.phase = Phase::Planted(hold);
            }
        }
        foot.bearing = foot.place.origin.y;
        foot
    }

    pub(super) fn hold(&self) -> Option<Foothold> {
        match self.phase {
            Phase::Planted(hold) => Some(hold),
            Phase::Swinging(swing) => swing.hold,
            Phase::Free => None,
        }
    }

    pub(super) fn is_taking_own_step(&self) -> bool {
        matches!(self.phase, Phase::Swinging(Swing { own: Some(_), .. }))
    }

    /// Goes along with what it stands on, or else with the rig's floor. `motion_of` gives a collider's move in this
    /// tick, or `None` if it has gone.
    pub(super) fn ride(&mut self, floor: &Pose, motion_of: impl Fn(ColliderIndex) -> Option<Pose>) {
        let own = self.hold().and_then(|hold| hold.collider).map_or(Some(*floor), motion_of);
        let (mut motion, height) = (*floor, self.place.origin.y);
        match (&mut self.phase, own) {
            (Phase::Planted(hold), Some(own)) => {
                hold.place.carry(&own);
                motion = own;
            }
            (Phase::Swinging(Swing { hold: Some(hold), .. }), Some(own)) => hold.place.carry(&own),
            (Phase::Swinging(swing), _) => swing.hold = None,
            _ => self.phase = Phase::Free,
        }
        self.place.carry(&motion);
        self.bearing += self.place.origin.y - height;
    }

    /// Forgets the colliders that are about to leave the world.
    pub(super) fn forget(&mut self, colliders: &std::ops::Range<usize>) {
        if self.hold().and_then(|hold| hold.collider).is_some_and(|it| colliders.contains(&it.0)) {
            self.phase = Phase::Free;
        }
    }

    /// Goes on to a tick in which the clip has this pose. `may_tidy` lets it take a step that is not urgent.
    pub(super) fn advance(
        &mut self,
        scout: &mut Scout,
        pose: LegPose,
        sole: &Sole,
        schedule: Schedule,
        may_tidy: bool,
    ) {
        let moment = scout.moment;
        self.is_early &= matches!(self.phase, Phase::Swinging(_)) && next_cue(schedule).is_some();
        let passed = schedule.map_or(Vec2::ZERO, |(track, beat)| {
            track.at(beat.time).1 - track.at(beat.time - beat.played * beat.direction).1
        });
        let moved = (pose.ankle - self.pose.ankle).xz() + passed;
        let settling = (-moment.dt / SETTLING).portable_exp();
        if moment.is_airborne || !moment.could_stand_on(self.place.origin) {
            self.phase = Phase::Free;
        } else {
            self.phase = self.next_phase(moment, &pose, sole, schedule, may_tidy);
        }
        match (self.phase, self.cue(schedule), schedule) {
            (Phase::Planted(hold), ..) => {
                if hold.is_shared {
                    self.refit(scout, hold);
                }
                self.roll(sole, moment.size);
                self.detour *= settling;
                self.bearing = self.place.origin.y;
            }
            (Phase::Swinging(swing @ Swing { own: None, .. }), Cue::Up { left, landing }, Some(schedule)) => {
                let route = Route::of_clip(moment, schedule, (left, &landing), &pose, moved);
                self.swing(scout, swing, &route, (&pose, sole));
            }
            (Phase::Swinging(Swing { own: None, hold: Some(hold), to_go, .. }), ..) => {
                self.land(hold, moved - to_go)
            }
            (Phase::Swinging(swing), ..) => match (swing.own.unwrap_or(0.0) - moment.dt, swing.hold) {
                (left, Some(hold)) if left <= 0.0 => self.land(hold, Vec2::ZERO),
                (left, _) => {
                    let route = Route::of_own(moment, schedule, left.max(0.0), &pose);
                    self.swing(scout, Swing { own: Some(left), ..swing }, &route, (&pose, sole));
                }
            },
            (Phase::Free, ..) => self.follow(scout, &pose, sole, settling),
        }
        let spot = moment.spot(pose.ankle);
        self.offset = self.place.origin.xz() - spot;
        let farthest = moment.stretch() * 2.0 + moment.search();
        if self.offset.length() > farthest && !matches!(self.phase, Phase::Planted(_)) {
            self.offset = self.offset.clamp_length_max(farthest);
            self.place.origin = flat(spot + self.offset).with_y(self.place.origin.y);
        }

        self.pose = pose;
        self.sole.clone_from(sole);
    }

    fn cue(&self, schedule: Schedule) -> Cue {
        self.is_early.then(|| next_cue(schedule)).flatten().unwrap_or_else(|| cue(schedule, 0.0))
    }

    fn next_phase(
        &mut self,
        moment: &Moment,
        pose: &LegPose,
        sole: &Sole,
        schedule: Schedule,
        may_tidy: bool,
    ) -> Phase {
        let seconds = |samples: f32| schedule.map_or(f32::INFINITY, |(_, beat)| samples / beat.rate);
        let own_step = |seconds: f32| Phase::Swinging(Swing::of_own(seconds));
        let step_time = moment.settings.step_time;
        match (self.phase, self.cue(schedule)) {
            // It waits for the other's step, as long as it has the time.
            (Phase::Planted(_), Cue::Up { left, .. })
                if !may_tidy && seconds(left) > PATIENCE && self.miss == 0.0 =>
            {
                self.phase
            }
            (Phase::Planted(_) | Phase::Free, Cue::Up { left, .. }) if seconds(left) > SHORTEST_SWING => {
                Phase::Swinging(Swing::default())
            }
            (Phase::Planted(_), Cue::Unknown) if !self.seems_down(moment, pose, sole, 2.0) => Phase::Free,
            (Phase::Planted(hold), cue) => {
                let away = self.place.origin.xz() - moment.spot(pose.ankle);
                let strayed = (away - hold.shift).length() / moment.stretch().max(1e-6);
                let twist = wrapped_angle(self.place.yaw - moment.yaw).abs();
                let left = match cue {
                    Cue::Down { left } => seconds(left),
                    Cue::Up { .. } => 0.0,
                    Cue::Unknown => f32::INFINITY,
                };
                let is_urgent = strayed > 1.0 || twist > MOST_TWIST;
                let stays = left > 5.0 * step_time && moment.velocity.length() < moment.size * 0.3;
                // As a walk fades in, a foot that the clip has just put down ahead is still under the body.
                let fading = schedule
                    .map_or(Vec2::ZERO, |(track, beat)| (track.at(beat.time).0.ankle - pose.ankle).xz());
                let behind =
                    (moment.axes() * fading - away + hold.shift).dot(moment.velocity.normalize_or_zero());
                let is_left_behind = behind > LEFT_BEHIND * moment.size && fading.length() > 0.1 * behind;
                if (is_urgent || self.miss > 0.0) && left < PATIENCE && next_cue(schedule).is_some() {
                    self.is_early = true;
                    Phase::Swinging(Swing::default())
                } else if is_left_behind && left > 1.5 * SHORTEST_SWING && !stays {
                    own_step((step_time * 0.7).min(left * 0.6))
                } else if is_urgent || (may_tidy && stays && (strayed > UNTIDY.0 || twist > UNTIDY.1)) {
                    own_step(step_time)
                } else {
                    self.phase
                }
            }
            (Phase::Swinging(swing), Cue::Up { left, .. }) if seconds(left) > SHORTEST_SWING => {
                Phase::Swinging(Swing { own: None, ..swing })
            }
            (Phase::Swinging(Swing { own: Some(_), .. }), _) | (Phase::Swinging(_), Cue::Up { .. }) => {
                self.phase
            }
            (Phase::Swinging(swing), Cue::Down { .. }) if swing.is_due(moment.dt) => self.phase,
            // Another clip has taken the lead.
            (Phase::Swinging(_), Cue::Down { .. }) => own_step(step_time),
            (Phase::Free, Cue::Down { .. }) => own_step(SHORTEST_SWING),
            (Phase::Swinging(_) | Phase::Free, _) => Phase::Free,
        }
    }

    /// For a pose that comes with no contacts: whether the sole is low, and slow over the ground.
    fn seems_down(&self, moment: &Moment, pose: &LegPose, sole: &Sole, leeway: f32) -> bool {
        let (before, after) = self.bearing_points(sole, moment.size);
        let own = (after - before + pose.ankle - self.pose.ankle).xz() / moment.dt;
        let speed = (moment.axes() * own + moment.velocity).length();
        pose.low < NEAR_FLOOR * moment.size * leeway.sqrt()
            && speed < (moment.velocity.length() * 0.55 + moment.size * 0.2) * leeway
    }

    /// Each point of the sole in the last tick and in this one, with the weight that it bears.
    fn pressures<'a>(&'a self, sole: &'a Sole, size: f32) -> impl Iterator<Item = (Vec3, Vec3, f32)> + 'a {
        let heights = move || self.sole.iter().zip(sole).map(|(&a, &b)| (a, b, a.y.midpoint(b.y)));
        let low = heights().map(|it| it.2).fold(f32::MAX, f32::min);
        heights().map(move |(before, after, height)| (before, after, contact_weight(height - low, size)))
    }

    /// The centre of the points that bear weight, in the last tick and in this one.
    fn bearing_points(&self, sole: &Sole, size: f32) -> (Vec3, Vec3) {
        let (mut before, mut after, mut total) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for (from, to, weight) in self.pressures(sole, size) {
            (before, after, total) = (before + from * weight, after + to * weight, total + weight);
        }
        (before / total, after / total)
    }

    /// Puts a planted foot on whatever is now highest under it.
    fn refit(&mut self, scout: &mut Scout, hold: Foothold) {
        let origin = hold.place.origin;
        scout.survey(origin, &[origin.xz()], hold.print.radius() + scout.moment.margin());
        let now = scout.fit(&hold.place, hold.print);
        self.place.origin.y += now.place.origin.y - origin.y;
        self.place.slope = now.place.slope;
        self.phase = Phase::Planted(Foothold { shift: hold.shift, ..now });
    }

    /// Moves the place so that the points which bear weight stay still: a rigid fit in the plane (Procrustes).
    fn roll(&mut self, sole: &Sole, size: f32) {
        let (before, after) = self.bearing_points(sole, size);
        let (mut twist, mut spread) = (0.0, 0.0);
        for (from, to, weight) in self.pressures(sole, size * HEADING_BAND) {
            let (from, to) = ((from - before).xz(), (to - after).xz());
            // A foot that stands on one point has no heading to keep.
            (twist, spread) = (
                twist + weight * from.perp_dot(to),
                spread + weight * (from.dot(to) + (size * 0.005).squared()),
            );
        }
        let old = self.place.rotation() * before;
        self.place.yaw += twist.portable_atan2(spread);
        // Seen from above, so that on a slope a sole which the clip presses into its floor goes straight down.
        let slide = (old - self.place.rotation() * after).xz();
        self.place.origin += flat(slide).with_y(self.place.slope.dot(slide));
    }

    /// A heel that is skinned partly to the shin moves when the knee bends. This takes that move out of a planted
    /// foot, and says whether the leg is worth posing again.
    pub(super) fn steady(&mut self, drawn: Sole, size: f32) -> bool {
        let (mut slide, mut total) = (Vec2::ZERO, 1e-9);
        if matches!(self.phase, Phase::Planted(_)) {
            for ((point, now), before) in self.sole.iter().zip(&drawn).zip(&self.drawn) {
                let weight = contact_weight(point.y - self.pose.low, size);
                (slide, total) = (slide + (*before - *now).xz() * weight, total + weight);
            }
        }
        (self.drawn, slide) = (drawn, slide / total);
        self.place.origin += flat(slide).with_y(self.place.slope.dot(slide));
        slide.length() > 1e-4 * size
    }

    fn swing(&mut self, scout: &mut Scout, mut swing: Swing, route: &Route, now: (&LegPose, &Sole)) {
        swing.advance(scout, route, now, &mut self.place, &mut self.detour);
        let goal = swing.hold.map_or(self.bearing, |hold| hold.place.origin.y);
        self.bearing += (goal - self.bearing) * route.advance;
        self.phase = Phase::Swinging(swing);
    }

    /// `past` is how far the ankle has gone since the moment of landing, in the stance's axes.
    fn land(&mut self, hold: Foothold, past: Vec2) {
        self.place = Place { origin: hold.place.origin + hold.place.rotation() * flat(past), ..hold.place };
        (self.phase, self.detour, self.bearing) = (Phase::Planted(hold), Vec3::ZERO, self.place.origin.y);
    }

    fn follow(&mut self, scout: &mut Scout, pose: &LegPose, sole: &Sole, settling: f32) {
        let (moment, was) = (scout.moment, self.place);
        let spot = moment.spot(pose.ankle) + (self.offset + self.detour.xz()) * settling;
        let yaw = moment.yaw + wrapped_angle(was.yaw + moment.turned - moment.yaw) * settling;
        let mut goal = Place { origin: flat(spot).with_y(moment.origin.y), yaw, slope: Vec2::ZERO };
        let (mut least, mut hold) = (f32::MIN, None);
        if !moment.is_airborne {
            let ahead = (spot - was.origin.xz()) * (LOOK_AHEAD / moment.dt);
            let ahead = ahead.clamp_length_max(moment.size);
            scout.survey(moment.origin, &[spot, spot + ahead], pose.print.radius() + moment.margin());
            let near = Place { yaw, ..scout.trace_from_body(spot, pose.print) };
            let here = scout.fit(&near, pose.print);
            let is_down = self.seems_down(moment, pose, sole, 1.0);
            let swept = pose.print.union(pose.print.shifted(moment.axes().transpose() * ahead));
            let coming = scout.ground.height(&here.place, swept, moment.step).filter(|_| !is_down);
            goal = here.place;
            least = goal.origin.y + lift_over(0.0, pose.low, 0.0, 0.0);
            goal.origin.y = coming.map_or(goal.origin.y, |it| it.max(goal.origin.y));
            hold = is_down.then_some(here);
        }
        let shown = (goal.origin.y + (was.origin.y + self.detour.y - goal.origin.y) * settling).max(least);
        self.place =
            hold.map_or(Place { slope: goal.slope.lerp(was.slope, settling), ..goal }, |it| it.place);
        self.detour = Vec3::Y * (shown - self.place.origin.y);
        self.bearing = self.place.origin.y + (self.bearing - self.place.origin.y) * settling;
        self.phase = hold.map_or(Phase::Free, Phase::Planted);
    }

    /// Lists the coming moments at which the foot will be down.
    pub(super) fn foresee(
        &self,
        moment: &Moment,
        leg: &PlacedLeg,
        schedule: Schedule,
        all: &mut Vec<Foresight>,
    ) {
        let inward = moment.axes().transpose();
        let mut add = |seconds: f32, place: &Place, rolled: Vec2, pose: &LegPose| {
            let ankle = place.origin + place.rotation() * flat(rolled).with_y(pose.ankle.y);
            let level = inward * (ankle.xz() - moment.origin.xz() - moment.velocity * seconds);
            let reach = (leg.reach * SOFT_REACH).max(pose.hip.distance(pose.ankle));
            all.push(Foresight { seconds, hip: pose.hip, ankle: flat(level).with_y(ankle.y), reach });
        };
        let (place, from, until) = match (self.phase, self.cue(schedule), self.hold()) {
            (Phase::Planted(_), Cue::Down { left }, _) if left.is_finite() => (self.place, 0.0, left),
            (Phase::Swinging(Swing { own: None, .. }), Cue::Up { left, landing }, Some(hold)) => {
                (hold.place, left, left + landing.lasts)
            }
            (Phase::Swinging(Swing { own: Some(left), .. }), _, Some(hold)) => {
                return add(left.max(LOOK_AHEAD * 1.5), &hold.place, Vec2::ZERO, &self.pose);
            }
            (Phase::Planted(_), ..) => return add(LOOK_AHEAD * 1.5, &self.place, Vec2::ZERO, &self.pose),
            _ => return,
        };
        let Some((track, beat)) = schedule else { return };
        let at = |samples: f32| track.at(beat.time + samples * beat.direction);
        let (first, travelled) = at(from);
        // In a cross-fade the pose that shows is not the leading clip's.
        let (hip, ankle) = match self.phase {
            Phase::Planted(_) => (self.pose.hip - first.hip, self.pose.ankle - first.ankle),
            _ => (Vec3::ZERO, Vec3::ZERO),
        };
        let spacing = HORIZON.0 / f32::from(HORIZON.1) * beat.rate;
        let between =
            (1..=HORIZON.1).map(|nth| f32::from(nth) * spacing).filter(|&it| it > from && it < until);
        for samples in [from, until].into_iter().chain(between) {
            if (TOO_LATE..=HORIZON.0).contains(&(samples / beat.rate)) {
                let (pose, travel) = at(samples);
                let rolled = (pose.ankle - first.ankle).xz() + travel - travelled;
                let pose = LegPose { hip: pose.hip + hip, ankle: pose.ankle + ankle, ..pose };
                add(samples / beat.rate, &place, rolled, &pose);
            }
        }
    }
}
