//! Fills in a limb's report at the end of a tick.

use glam::Quat;

use super::collide::{LinkContact, LinkContacts};
use super::input::LimbInput;
use super::report::{Blocker, LimbReport, LinkCapsule, LinkReport};
use super::solve::Solver;
use super::steer::SteeringState;
use super::track::Outcome;
use crate::def::chain::{Chain, ChainPose, JointPositions, PerLink, rotation_vector};
use crate::geometry::{PortableMath, Pose, SimdVec3};

/// A surface counts as a wall if its normal's Y is below this, which is steeper than 60°.
const WALL_NORMAL_Y: f32 = 0.5;

pub(super) struct TickResult<'a> {
    /// At rest. The solver's may have some of the clip in it.
    pub chain: &'a Chain,
    pub(crate) world_from_limb: Pose,
    /// The shown pose.
    pub pose: &'a ChainPose,
    /// Each joint's rotation from rest as shown, a tick ago and now.
    pub rotations: [&'a [Quat]; 2],
    pub jerk: f32,
    /// The shown pose's contacts, if the solver has them already.
    pub contacts: Option<LinkContacts>,
    pub outcome: Outcome,
    pub(crate) steering_state: &'a SteeringState,
}

/// The joints' last positions in the world, and their first and second differences.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trail([JointPositions; 3]);

impl Trail {
    /// Adds a tick, and returns the greatest jerk among the joints after the root, in m/s³. It is 0 until there
    /// are four ticks.
    pub(super) fn push(&mut self, world_from_limb: &Pose, points: &[SimdVec3], dt: f32) -> f32 {
        let in_world = |point: &SimdVec3| SimdVec3::from(world_from_limb.transform_point((*point).into()));
        let mut difference: JointPositions = points[1..].iter().map(in_world).collect();
        for before in &mut self.0 {
            let next = difference.iter().zip(before.iter()).map(|(&now, &before)| now - before).collect();
            *before = std::mem::replace(&mut difference, next);
        }
        let most = difference.iter().map(|it| it.length()).fold(0.0, f32::max);
        if dt > 0.0 { most / dt.cubed() } else { 0.0 }
    }
}

/// Overwrites every field of the report except `path`.
pub(super) fn write_report(solver: &Solver, input: &LimbInput, result: TickResult, report: &mut LimbReport) {
    let TickResult {
        chain,
        world_from_limb,
        pose,
        rotations: [before, now],
        jerk,
        contacts,
        outcome,
        steering_state,
    } = result;
    let (points, sight) = (&pose.points, solver.env.contact_range);
    let in_world = |point: SimdVec3| world_from_limb.transform_point(point.into());
    let rotations: PerLink<_> = pose.rotations.iter().map(|&it| world_from_limb.rotation * it).collect();
    let contacts = contacts.unwrap_or_else(|| solver.env.contacts(pose));
    let link = |index: usize| {
        let (link, ends) = (&chain.links[index], [points[index], points[index + 1]].map(in_world));
        let [angle, twist] = link.joint.angles(now[index]).map(f32::to_degrees);
        let gaps = contacts.iter().filter(|contact| contact.link == index).map(|contact| contact.gap);
        let angle_moved = if now[index] == before[index] {
            0.0
        } else {
            rotation_vector(now[index] * before[index].inverse()).length()
        };
        LinkReport {
            rotation: link.rest * now[index],
            pose: Pose::from_parts(ends[0], rotations[index]),
            capsule: LinkCapsule { ends, radius: link.radius },
            clearance: gaps.fold(sight, f32::min),
            angle,
            twist,
            speed: if angle_moved > 0.0 {
                angle_moved.to_degrees() / input.dt.max(f32::EPSILON)
            } else {
                0.0
            },
            held: index < steering_state.held,
        }
    };
    let mut links = std::mem::take(&mut report.links);
    links.clear();
    links.extend((0..chain.links.len()).map(link));
    let tip = points[links.len()];
    let is_wall = |contact: &&LinkContact| {
        matches!(contact.blocker, Blocker::Collider(_))
            && (world_from_limb.rotation * contact.normal).y < WALL_NORMAL_Y
    };
    *report = LimbReport {
        status: outcome.status,
        blocker: outcome.blocker,
        tip: Pose::from_parts(in_world(tip), rotations[links.len() - 1]),
        target: input.target,
        tip_error: tip.distance(world_from_limb.inverse_transform_point(input.target).into()),
        angle_error: input.orientation.map_or(0.0, |wanted| {
            rotation_vector(wanted * rotations[links.len() - 1].inverse()).length().to_degrees()
        }),
        least_clearance: links.iter().map(|link| link.clearance).fold(sight, f32::min),
        wall_clearance: contacts.iter().filter(is_wall).map(|contact| contact.gap).fold(sight, f32::min),
        sight,
        jerk,
        look_ahead: steering_state.look_ahead,
        temporary_target: steering_state.temporary_target,
        path: std::mem::take(&mut report.path),
        work: solver.env.work.units(),
        links,
    };
}
