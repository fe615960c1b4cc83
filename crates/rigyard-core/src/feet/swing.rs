//! A foot in the air. Its path in the clip is warped to end on a foothold, and is lifted along the taut string
//! (the upper convex hull) over whatever it has yet to pass.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::foothold::{Foothold, SLOPE_RUN, Scout};
use super::ground::turn;
use super::moment::{Beat, Moment, Schedule};
use super::place::{Place, flat};
use crate::Print;
use crate::def::feet::{Landing, LegPose, Sole, Track};
use crate::geometry::PortableMath;
use crate::geometry::wrapped_angle;

const MAX_WAYPOINTS: usize = 20;
/// For this many seconds before it lands, a foot keeps the foothold that it has.
const COMMITTED: f32 = 0.1;
/// A foothold is kept while the clip's own landing stays within this share of a leg's length.
const STEADY: f32 = 0.02;
/// And while the rig's heading stays within this many radians.
const TURNED: f32 = 0.05;
/// Over an obstacle, a foot keeps this share of the clearance that the clip gives it on the level.
const KEPT_CLEARANCE: f32 = 0.5;
/// The height of a step that the clip does not make, as a share of the leg's length.
const OWN_ARC: f32 = 0.07;
/// Unless it would go into something, a foot is lifted by no more than this many leg lengths a second at a walk.
const FASTEST_RISE: f32 = 3.0;
/// A rising foot levels off over this many seconds.
const ROUNDING: f32 = 0.05;
/// A foot that starts against a riser catches up with the clip between these stages of its swing, so that it has
/// time to rise. One that lands beside a riser gets over its foothold between the other two, to have time to sink.
const LINGER: [f32; 2] = [0.05, 0.55];
const HURRY: [f32; 2] = [0.35, 0.9];
/// It does so in full for a riser this high and this near, as a share of the leg's length.
const RISER: f32 = 0.14;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Swing {
    /// From 0 to 1.
    pub progress: f32,
    pub hold: Option<Foothold>,
    /// What is left of the clip's own path, in the stance's axes.
    pub to_go: Vec2,
    /// The lift's gain over a whole swing, at its present rate.
    pub rise: f32,
    /// For a step that the clip does not make, the seconds that are left of it.
    pub own: Option<f32>,
    /// The height of such a step's arc.
    pub arc: f32,
    /// Until it lands, as last foreseen.
    pub seconds: f32,
    /// From where it began to where the clip's warped path has it now.
    pub come: Vec2,
    /// How much it lingers and hurries, each from 0 to 1.
    pub urges: Vec2,
}

/// The rest of a swing, as the clip has it.
pub(super) struct Route {
    /// The share of what was left that this tick takes.
    pub advance: f32,
    /// Until it lands.
    pub seconds: f32,
    /// Along the clip's own path in this tick, in the stance's axes.
    moved: Vec2,
    to_go: Vec2,
    /// Where the ankle would land on level ground, seen from above.
    aim: Vec2,
    print: Print,
    /// How far the body will go over the foot, in metres.
    stance: f32,
    waypoints: ArrayVec<Waypoint, MAX_WAYPOINTS>,
}

struct Waypoint {
    /// Of the time that is left.
    share: f32,
    /// From here, along the clip's own path.
    travel: Vec2,
    print: Print,
    low: f32,
}

impl Route {
    /// The clip's own swing, of which `left` samples are left. `moved` is the foot's way over the clip's ground
    /// in this tick.
    pub(super) fn of_clip(
        moment: &Moment,
        (track, beat): (&Track, Beat),
        (left, landing): (f32, &Landing),
        now: &LegPose,
        moved: Vec2,
    ) -> Self {
        let (_, travelled) = track.at(beat.time);
        let ahead = |samples: f32| {
            let (pose, travel) = track.at(beat.time + samples * beat.direction);
            (pose, (pose.ankle - now.ankle).xz() + travel - travelled)
        };
        let (last, to_go) = ahead(left);
        // Waypoints are counted back from the landing, so that each stays at its place in the clip.
        let spacing = (left / (2.0 * MAX_WAYPOINTS as f32)).ceil().max(1.0) * 2.0;
        let waypoints = (1..=(left / spacing) as usize).rev().map(|nth| {
            let samples = left - nth as f32 * spacing;
            let (pose, travel) = ahead(samples);
            Waypoint { share: samples / left, travel, print: pose.print, low: pose.low }
        });
        // A foot that will fall behind while it is down lands ahead by half as much.
        let pace = moment.velocity / beat.rate;
        let lead = pace * (landing.lasts * 0.5) - moment.axes() * landing.mean_travel;
        Self {
            advance: beat.played / (beat.played + left).max(1e-6),
            seconds: left / beat.rate,
            moved,
            to_go,
            aim: moment.spot(last.ankle) + pace * left + lead.clamp_length_max(moment.stretch() * 0.9),
            print: landing.print,
            stance: pace.length() * landing.lasts,
            waypoints: waypoints.take(MAX_WAYPOINTS).collect(),
        }
    }

    /// A step to where the clip will have the foot, with `seconds` left of it.
    pub(super) fn of_own(moment: &Moment, schedule: Schedule, seconds: f32, now: &LegPose) -> Self {
        let count = (seconds * 30.0).ceil().min(MAX_WAYPOINTS as f32);
        let waypoint = |nth| Waypoint {
            share: f32::from(nth) / count,
            travel: Vec2::ZERO,
            print: now.print,
            low: now.low,
        };
        let mut route = Self {
            advance: moment.dt / (moment.dt + seconds),
            seconds,
            moved: Vec2::ZERO,
            to_go: Vec2::ZERO,
            aim: moment.spot(now.ankle) + moment.velocity * seconds,
            print: now.print,
            stance: 0.0,
            waypoints: (1..count as u8).map(waypoint).collect(),
        };
        let mut slide = moment.velocity * moment.settings.step_time;
        if let Some((track, beat)) = schedule {
            let at = |seconds: f32| track.at(beat.time + seconds * beat.rate * beat.direction);
            let [(first, from), (last, to)] = [seconds, seconds + moment.settings.step_time].map(at);
            route.aim = moment.spot(first.ankle) + moment.velocity * seconds;
            route.print = first.print.union(last.print.shifted((last.ankle - first.ankle).xz() + to - from));
            slide -= moment.axes() * (to - from);
        }
        route.aim += (slide * 0.5).clamp_length_max(moment.stretch() * 0.9);
        route
    }
}

/// From 0 to 1 between two stages of a swing, with no speed at either.
fn ramp([from, to]: [f32; 2], progress: f32) -> f32 {
    eased(0.0, ((progress - from) / (to - from)).clamp(0.0, 1.0))
}

/// The share of a correction that is made between two stages of a swing. It starts and ends with no speed.
fn eased(from: f32, to: f32) -> f32 {
    let left = |share: f32| (1.0 - share).squared() * (1.0 + 2.0 * share);
    if left(from) > 1e-6 { 1.0 - left(to) / left(from) } else { 1.0 }
}

/// How far a foot must be lifted to clear ground that is `above` its place. `low` is its own height in the clip.
pub(super) fn lift_over(above: f32, low: f32, kept: f32, margin: f32) -> f32 {
    // A toe that the clip drags under its floor is not dragged through a riser.
    above - low.max(0.0) * (1.0 - kept) + above.clamp(0.0, (-low).max(0.0) + margin)
}

impl Swing {
    /// A step that the clip does not make.
    pub(super) fn of_own(seconds: f32) -> Self {
        Self { own: Some(seconds), ..Self::default() }
    }

    /// Whether it was about to land.
    pub(super) fn is_due(&self, dt: f32) -> bool {
        self.hold.is_some() && self.seconds <= dt * 3.0
    }

    /// Moves a foot's place, and its detour from that, on by one tick.
    pub(super) fn advance(
        &mut self,
        scout: &mut Scout,
        route: &Route,
        (now, sole): (&LegPose, &Sole),
        place: &mut Place,
        detour: &mut Vec3,
    ) {
        if self.hold.is_none() {
            place.origin += detour.with_y(0.0);
        }
        let (moment, before, began, lift) = (scout.moment, place.origin.xz(), self.progress, detour.y);
        let old = self.hold.map_or(route.aim, |it| it.place.origin.xz());
        let radius = route.print.radius().max(now.print.radius()) + moment.size * 0.2;
        let kept = self.hold.filter(|hold| self.keeps(hold, moment, route));
        let along = moment.velocity.try_normalize().unwrap_or(moment.axes() * Vec2::Y);
        let beyond = along * if kept.is_some() { 0.0 } else { moment.search() + SLOPE_RUN * moment.size };
        let body = if kept.is_some() { before } else { moment.origin.xz() };
        scout.survey(place.origin, &[route.aim + beyond, route.aim - beyond, old, body], radius);
        let hold = kept.unwrap_or_else(|| self.choose(scout, route, along));
        self.mind_risers(scout, (place, now.print), &hold);
        if self.own.is_some() && self.hold.is_none() {
            self.arc = (before.distance(hold.place.origin.xz()) * 0.5).min(OWN_ARC * moment.size);
        }
        (self.hold, self.to_go, self.seconds) = (Some(hold), route.to_go, route.seconds);
        self.progress += (1.0 - began) * route.advance;

        if route.seconds > COMMITTED {
            let turned = moment.origin.xz() + turn(moment.turned) * (before - moment.origin.xz());
            (place.origin, place.yaw) = (flat(turned).with_y(place.origin.y), place.yaw + moment.turned);
        }
        let (axes, goal, share) = (moment.axes(), hold.place, eased(began, self.progress));
        let on_course = goal.origin.xz() - axes * route.to_go;
        let at = (place.origin.xz() + axes * route.moved).lerp(on_course, share);
        // The height goes by distance, so that over a ramp the foot is lifted as much as on the level.
        let left =
            |at: Vec2, progress: f32| at.distance(goal.origin.xz()) + (1.0 - progress) * moment.size * 0.1;
        let height =
            |from: f32, share_left: f32| goal.origin.y + (from - goal.origin.y) * share_left.min(1.2);
        let still_left = left(at, self.progress).max(1e-9);
        place.origin = flat(at).with_y(height(place.origin.y, still_left / left(before, began).max(1e-9)));
        place.yaw += wrapped_angle(goal.yaw - place.yaw) * share;
        place.slope = place.slope.lerp(goal.slope, share);

        self.come += at - before;
        let aside = |spot: Vec2, progress: f32| {
            let back = (at - self.come - spot) * (self.urges.x * (1.0 - ramp(LINGER, progress)));
            back.lerp(goal.origin.xz() - spot, self.urges.y * ramp(HURRY, progress))
        };
        let shown = Place { origin: place.origin + flat(aside(at, self.progress)), ..*place };
        let (margin, step) = (moment.margin(), moment.step);
        let mut ground = place.origin.y + lift;
        let mut above = |place: &Place, print: Print| {
            let near = Place { origin: place.origin.with_y(ground.max(place.origin.y)), ..*place };
            let found = scout.ground.height(&near, print, step);
            ground = found.unwrap_or(ground);
            found.map_or(f32::MIN, |it| it - place.origin.y)
        };
        let mut over = above(&shown, now.print.grown(margin * 0.25));
        // Of a foot that points down, only what is lower than the obstacle can meet it.
        let lower = sole
            .iter()
            .filter(|it| it.y + lift < over + margin)
            .map(|it| Print { min: it.xz(), max: it.xz() });
        if let Some(print) = lower.reduce(Print::union).filter(|_| over > margin) {
            over = above(&shown, print.grown(margin * 0.25));
        }
        let least = lift_over(over, now.low, 0.0, 0.0).max(0.0);

        let slope_to = |progress: f32, need: f32| (need - lift) / (progress - began).max(1e-6);
        let (mut rise, mut earlier) = (slope_to(1.0, 0.0), (self.progress, least));
        for waypoint in &route.waypoints {
            let progress = self.progress + (1.0 - self.progress) * waypoint.share;
            let share = eased(self.progress, progress);
            let there = at + axes * waypoint.travel + (on_course - at) * share;
            let then = Place {
                origin: flat(there + aside(there, progress))
                    .with_y(height(place.origin.y, left(there, progress) / still_left)),
                yaw: place.yaw + wrapped_angle(goal.yaw - place.yaw) * share,
                slope: place.slope.lerp(goal.slope, share),
            };
            let above = above(&then, waypoint.print.grown(margin * 0.75));
            let arc = self.arc * (progress * std::f32::consts::PI).portable_sin();
            let need = lift_over(above, waypoint.low, KEPT_CLEARANCE, margin * 0.5).max(arc);
            // An edge is met somewhere between two waypoints, so each also answers for half the way to the other.
            let halfway = earlier.0.midpoint(progress);
            rise = rise.max(slope_to(progress, need)).max(slope_to(halfway, need.max(earlier.1)));
            earlier = (progress, need);
        }
        if self.rise > rise {
            rise += (self.rise - rise)
                * (-moment.dt / ROUNDING.min(route.seconds * 0.25).max(1e-6)).portable_exp();
        }
        let fastest = (FASTEST_RISE * moment.size + moment.velocity.length() * 1.5) * moment.dt;
        *detour = (shown.origin - place.origin)
            .with_y((lift + (rise * (self.progress - began)).min(fastest)).max(least));
        self.rise = rise.min(moment.size * 2.0);
    }

    /// Looks for a riser just ahead of where it begins, and for one just before its foothold.
    fn mind_risers(&mut self, scout: &Scout, (place, print): (&Place, Print), hold: &Foothold) {
        let (moment, way) = (scout.moment, hold.place.origin.xz() - place.origin.xz() + self.come);
        let urge = |place: &Place, print: Print, sign: f32| {
            let reach = turn(place.yaw).transpose() * way.clamp_length_max(RISER * moment.size) * sign;
            let top = scout.ground.height(place, print.union(print.shifted(reach)), moment.step);
            top.map_or(0.0, |top| ((top - place.origin.y) / (RISER * moment.size) - 0.1).clamp(0.0, 1.0))
        };
        if self.progress == 0.0 {
            self.urges.x = urge(place, print, 1.0);
        }
        if self.progress < HURRY[0] {
            self.urges.y = urge(&hold.place, hold.print, -1.0);
        }
    }

    fn keeps(&self, hold: &Foothold, moment: &Moment, route: &Route) -> bool {
        let strayed = (hold.place.origin.xz() - hold.shift).distance(route.aim);
        // The nearer the landing, the more a change of tread would show.
        let reluctance = if hold.shift == Vec2::ZERO { 0.3 } else { 1.0 } * self.progress * moment.search();
        let is_turned = wrapped_angle(hold.place.yaw - moment.yaw).abs() > TURNED;
        route.seconds <= COMMITTED || (strayed <= STEADY * moment.size + reluctance && !is_turned)
    }

    fn choose(&self, scout: &mut Scout, route: &Route, along: Vec2) -> Foothold {
        let mut near = scout.trace_from_body(route.aim, route.print);
        let uphill = along * scout.uphill(&near, along, route.print, route.stance);
        if uphill != Vec2::ZERO {
            near = scout.trace(near, route.aim + uphill, route.print);
        }
        let hold = scout.search(&near, route.print, along, self.hold.map(|it| it.place.origin.y));
        Foothold { shift: hold.shift + uphill, ..hold }
    }
}
