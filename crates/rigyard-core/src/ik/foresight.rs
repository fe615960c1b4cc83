//! Drawing a limb in before it gets to something that its body is about to pass, such as a door frame.
//!
//! A contact alone would come too late, and would push the limb backward, where it drags. So the outermost
//! spheres of each link are swept along the body's way. One that hits is shifted toward the middle of the body
//! until its way is free, and the limb is posed to meet those shifts.

use arrayvec::ArrayVec;

use super::collide::{LinkContact, no_contacts};
use super::report::Blocker;
use super::solve::{Iterate, Solver};
use crate::def::chain::{ChainPose, Configuration, MAX_LINKS};
use crate::geometry::SimdVec3;

/// How far ahead it looks, in seconds. It must exceed the time that the shown pose takes to follow.
pub(super) const HORIZON: f32 = 0.4;
/// A body that travels less than this fraction of the limb's reach within the horizon is only swaying.
const MIN_TRAVEL: f32 = 0.2;
/// A sphere within this fraction of the reach from the root joint cannot be moved much.
const MIN_LEVER: f32 = 0.25;
const BISECTIONS: usize = 8;
const ITERATIONS: usize = 3;

/// The way that a limb's body is going, in limb space.
pub(super) struct Course {
    /// From now to the horizon. It is level.
    pub travel: SimdVec3,
    pub up: SimdVec3,
    /// A point in the middle of the body.
    pub middle: SimdVec3,
}

/// A point of a link that has to get onto the inner side of a plane.
struct Shift {
    link: usize,
    local: SimdVec3,
    inward: SimdVec3,
    offset: f32,
    blocker: Blocker,
}

/// The nearest configuration to `wanted` whose way is free, and what is in the way. `None` if nothing is, or
/// if drawing in would not help.
pub(super) fn draw_in(
    solver: &mut Solver,
    wanted: &Configuration,
    course: &Course,
) -> Option<(Configuration, Blocker)> {
    if course.travel.length() < solver.chain.reach * MIN_TRAVEL || !solver.env.has_still_obstacles() {
        return None;
    }
    let mut pose = solver.pose(wanted.clone());
    let shifts = shifts(solver, &pose, course);
    let blocker = shifts.last()?.blocker;
    for _ in 0..ITERATIONS {
        let mut contacts = no_contacts();
        contacts.extend(shifts.iter().map(|&Shift { link, local, inward, offset, blocker }| {
            let point = pose.points[link] + pose.rotations[link] * local;
            let gap = inward.dot(point) - offset;
            LinkContact { link, point, normal: inward, gap, blocker, is_own: true, pierced: false }
        }));
        pose = solver.push_aside(&Iterate { pose, contacts });
    }
    Some((pose.config, blocker))
}

fn shifts(solver: &Solver, pose: &ChainPose, course: &Course) -> ArrayVec<Shift, { MAX_LINKS * 2 }> {
    let (env, mut shifts) = (&solver.env, ArrayVec::new());
    let across = course.up.cross(course.travel).normalize_or_zero();
    for link in 0..pose.config.len() {
        let place = |local: SimdVec3| pose.points[link] + pose.rotations[link] * local;
        let aside = |local: SimdVec3| across.dot(place(local) - course.middle);
        let spheres =
            env.capsules_of(link).flat_map(|it| it.ends.map(|end| (SimdVec3::from(end), it.radius)));
        let spheres = spheres.filter(|&(local, _)| place(local).length() > solver.chain.reach * MIN_LEVER);
        let most = |measure: &dyn Fn(SimdVec3) -> f32| {
            spheres.clone().max_by(|a, b| (measure(a.0) + a.1).total_cmp(&(measure(b.0) + b.1)))
        };
        let (outermost, farthest) = (most(&|local| aside(local).abs()), most(&SimdVec3::length));
        for (local, radius) in outermost.into_iter().chain(farthest.filter(|_| farthest != outermost)) {
            let (from, inward) = (place(local), across * -aside(local).signum());
            let in_the_way = |shift: f32| {
                let start = from + inward * shift;
                env.obstacle_along([start, start + course.travel], radius + env.margins.clearance(link), true)
            };
            let Some(blocker) = in_the_way(0.0) else { continue };
            let (mut blocked, mut free) = (0.0, aside(local).abs());
            if in_the_way(free).is_some() {
                continue;
            }
            for _ in 0..BISECTIONS {
                let between = f32::midpoint(blocked, free);
                *(if in_the_way(between).is_some() { &mut blocked } else { &mut free }) = between;
            }
            shifts.push(Shift { link, local, inward, offset: inward.dot(from) + free, blocker });
        }
    }
    shifts
}
