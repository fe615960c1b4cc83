//! One joint: what it lets its body do, its limits, and where its drives pull. Soft limits are dashed.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::across;
use super::pen::{Ink, Pen};
use crate::editor::handles::{Handle, limit_radius, limit_zero};
use crate::geometry::Pose;
use crate::parts::JointKind;
use crate::physics::freedoms::{Freedoms, Limit, SwingLimit, TWIST};
use crate::physics::{Cone, JointDef};
use crate::ui::Cx;

const RADIUS: f32 = Handle::LIMIT_RADIUS;
/// A limit is drawn no farther off than this, in metres. One that is open on a side has a huge number there.
const FARTHEST: f32 = 100.0;

/// Limits stay with the far frame, and needles turn with the near one.
struct Gizmo<'a, 'p> {
    pen: &'a mut Pen<'p>,
    freedoms: Freedoms,
    far: Pose,
    near: Pose,
    ink: Ink,
    needle: Ink,
    target: Ink,
}

pub(super) fn draw(pen: &mut Pen, cx: &Cx, joint: &JointDef) {
    let staging = cx.editor.staging();
    let selected = cx.editor.selection().contains(&joint.object);
    let (opacity, hidden) = if selected { (1.0, 0.7) } else { (0.75, 0.2) };
    let (near, far) = (staging.pose(&joint.near), staging.pose(&joint.far));
    if is_broken(cx, joint) {
        let ink = Ink::new(cx.colours.problem, 1.5).faded(opacity).behind(hidden);
        return [near, far].into_iter().for_each(|end| pen.dot(end.translation, ink));
    }
    let ink = Ink::new(cx.colours.guide, 1.5).faded(opacity).behind(hidden);
    pen.dot(near.translation, ink);
    match &joint.kind {
        JointKind::Rope(_) => return pen.line(near.translation, far.translation, ink),
        JointKind::Spring(_) => return pen.path(coil(near.translation, far.translation), ink),
        JointKind::General(_) if near.translation != far.translation => {
            pen.line(near.translation, far.translation, ink)
        }
        _ => {}
    }
    let [needle, target] =
        [cx.colours.selected, cx.colours.kinematic].map(|colour| Ink::new(colour, 2.0).behind(0.8));
    let mut gizmo = Gizmo { pen, freedoms: joint.freedoms(), far, near, ink, needle, target };
    gizmo.rails_and_axle(selected);
    if selected {
        (TWIST..6).for_each(|axis| gizmo.turn(axis, limit_zero(staging.scene, joint, axis)));
        gizmo.round_limits();
        gizmo.pose_target();
    }
}

fn is_broken(cx: &Cx, joint: &JointDef) -> bool {
    let Some(run) = cx.editor.run().filter(|_| joint.break_force.or(joint.break_torque).is_some()) else {
        return false;
    };
    let (cooked, frame) = (run.moment.world.cooked(), &run.moment.frame);
    let mut rows = cooked.rows_of(joint.object).joints.into_iter().flat_map(|[first, last]| first..=last);
    rows.any(|row| {
        cooked.def.joints[row].nth == joint.nth && frame.joints.get(row).is_some_and(|it| it.is_broken)
    })
}

impl Gizmo<'_, '_> {
    /// Points in the far frame.
    fn limit_line(&mut self, points: impl IntoIterator<Item = Vec3>, is_soft: bool) {
        let far = self.far;
        let points = points.into_iter().map(|point| far * point);
        if is_soft { self.pen.dashes(points, self.ink) } else { self.pen.path(points, self.ink) }
    }

    fn circle(&mut self, centre: Vec3, axis: usize, radius: f32, is_soft: bool) {
        let [u, v] = [1, 2].map(|nth| Vec3::AXES[(axis + nth) % 3] * radius);
        self.limit_line(steps(0.0, TAU).map(|angle| centre + u * angle.cos() + v * angle.sin()), is_soft);
    }

    fn rails_and_axle(&mut self, selected: bool) {
        for axis in 0..TWIST {
            if self.freedoms.is_locked(axis) {
                continue;
            }
            let (along, limit) = (Vec3::AXES[axis], self.freedoms.limit(axis));
            let ends = limit
                .map_or([-1.0, 1.0], |it| [it.min, it.max])
                .map(|end| along * end.clamp(-FARTHEST, FARTHEST));
            self.limit_line(ends, limit.is_some_and(|it| it.soft.is_some()));
            ends.into_iter().filter(|_| limit.is_some()).for_each(|end| self.circle(end, axis, 0.06, false));
            if let Some(drive) = self.freedoms.drives[axis].filter(|it| selected && it.gains.stiffness > 0.0)
            {
                self.pen.ring(self.far * (along * drive.target), self.far.rotation * along, 0.1, self.target);
            }
        }
        if let Some(axis) = self.freedoms.hinge_axis() {
            self.limit_line([-0.25, 0.25].map(|end| Vec3::AXES[axis - TWIST] * end), false);
        }
    }

    fn turn(&mut self, axis: usize, zero: Vec3) {
        let at = |angle: f32| {
            Quat::from_axis_angle(Vec3::AXES[axis - TWIST], angle) * zero * limit_radius(angle.to_degrees())
        };
        let (limit, drive) =
            (self.freedoms.limit(axis), self.freedoms.drives[axis].filter(|it| it.gains.stiffness > 0.0));
        if let Some(Limit { min, max, soft }) = limit {
            self.limit_line(steps(min, max).map(at), soft.is_some());
            self.limit_line([at(min), Vec3::ZERO, at(max)], soft.is_some());
        }
        if let Some(drive) = drive {
            self.pen.arrow(self.far.translation, self.far * at(drive.target % TAU), self.target);
        }
        if limit.is_some() || drive.is_some() {
            self.pen.line(self.near.translation, self.near * (zero * RADIUS), self.needle);
        }
    }

    fn round_limits(&mut self) {
        if let Some(SwingLimit { cone, min, soft }) = self.freedoms.swing {
            let inner = (min > 0.0).then_some(Cone { half_angles: Vec2::splat(min), ..cone });
            for cone in inner.into_iter().chain([cone]) {
                self.limit_line(steps(0.0, TAU).map(|angle| cone.rim(angle) * RADIUS), soft.is_some());
            }
            (0..4).for_each(|nth| {
                self.limit_line([Vec3::ZERO, cone.rim(nth as f32 * TAU / 4.0) * RADIUS], soft.is_some())
            });
            self.pen.line(self.near.translation, self.near * (Vec3::X * RADIUS), self.needle);
        }
        let level = Vec3::X * (self.far.inverse() * self.near.translation).x;
        for (limit, centre, axes) in
            [(self.freedoms.radius, level, 0..1), (self.freedoms.distance, Vec3::ZERO, 0..3)]
        {
            let Some(Limit { min, max, soft }) = limit else { continue };
            for radius in [min, max].into_iter().filter(|radius| (1e-3..FARTHEST).contains(radius)) {
                axes.clone().for_each(|axis| self.circle(centre, axis, radius, soft.is_some()));
            }
        }
    }

    fn pose_target(&mut self) {
        let Some(drive) = self.freedoms.pose_drive.filter(|it| it.gains.stiffness > 0.0) else { return };
        let (at, target) = (self.far.translation, self.far.rotation * drive.target);
        self.pen.arrow(at, at + target * Vec3::X * RADIUS, self.target);
        self.pen.line(at, at + target * Vec3::Y * RADIUS * 0.3, self.target);
    }
}

/// Angles about 5° apart, from one to another.
fn steps(from: f32, to: f32) -> impl Iterator<Item = f32> {
    let count = ((to - from) * 12.0).ceil().max(1.0) as u32;
    (0..=count).map(move |step| from + (to - from) * step as f32 / count as f32)
}

fn coil(from: Vec3, to: Vec3) -> impl Iterator<Item = Vec3> {
    const STEPS: u32 = 80;
    let (u, v) = across(to - from);
    (0..=STEPS).map(move |step| {
        let part = step as f32 / STEPS as f32;
        let (sin, cos) = (part * TAU * 8.0).sin_cos();
        from.lerp(to, part) + (u * cos + v * sin) * 0.06 * (part.min(1.0 - part) * 12.0).min(1.0)
    })
}
