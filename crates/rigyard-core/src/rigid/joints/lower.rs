//! Our joints as Rapier's generic ones. A joint's axis is the X of its frames.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use glam::{Quat, Vec3};
use rapier3d::prelude::{GenericJoint, JointAxesMask, SpringCoefficients, SpringJoint};

use super::rows::{Radial, Row, limit_cone, on_pivot};
use super::stance::WIDEST_RANGE;
use crate::freedoms::{Freedoms, Limit, TWIST};
use crate::geometry::Pose;
use crate::parts::{JointKind, Spring};
use crate::rigid::assembly::SPRING;
use crate::rigid::portable::portable_range;
use crate::{JointDef, WorldDef};

/// Rapier stops a twist about the far frame's axis, which is the wrong one after a wider swing than this.
const NARROW_SWING: f32 = FRAC_PI_4 + 1e-4;
/// A least distance within this many metres of the greatest makes a rod.
const ROD_PLAY: f32 = 1e-3;

/// All go from the far body to the near one.
pub(super) struct Lowered {
    /// The locks, and the limits that Rapier can share with them.
    pub main: GenericJoint,
    /// Limits that need frames of their own.
    pub extras: Vec<GenericJoint>,
    /// What Rapier has no constraint for.
    pub rows: Vec<Row>,
}

pub(super) fn lower(world: &WorldDef, def: &JointDef, freedoms: &Freedoms) -> Lowered {
    let mut main = match def.kind {
        JointKind::Spring(Spring { length, stiffness, damping, .. }) => GenericJoint {
            user_data: SPRING,
            ..SpringJoint::new(length.unwrap_or(def.span()), stiffness, damping).into()
        },
        _ => GenericJoint::default(),
    };
    main.set_local_frame1(world.local(&def.far)).set_local_frame2(world.local(&def.near));
    main.set_contacts_enabled(def.collide);
    let substep = world.settings.dt() / world.settings.substeps as f32;
    let mut lowered = Lowered { main, extras: Vec::new(), rows: Vec::new() };
    (0..6).for_each(|axis| lowered.add_axis(freedoms, axis, substep));
    lowered.add_swing(freedoms);
    for radial in [Radial::Tube, Radial::Sphere] {
        radial.limit(freedoms).inspect(|limit| lowered.add_radial(radial, limit));
    }
    lowered.rows.extend(freedoms.pose_drive.iter().flat_map(|_| (0..3).map(Row::PoseDrive)));
    lowered
}

fn mask(axis: usize) -> JointAxesMask {
    JointAxesMask::from_bits_retain(1 << axis)
}

impl Lowered {
    /// The main joint's frames, with the far one turned.
    fn frames(&self, turn: Quat) -> [Pose; 2] {
        [self.main.local_frame1 * Pose::from_rotation(turn), self.main.local_frame2]
    }

    fn add_axis(&mut self, freedoms: &Freedoms, axis: usize, substep: f32) {
        self.rows.extend(freedoms.drives[axis].map(|_| Row::Drive(axis)));
        let swings = freedoms.hinge_axis().is_none() && !(freedoms.is_locked(4) && freedoms.is_locked(5));
        if freedoms.is_locked(axis) && axis > TWIST && swings {
            return self.lock_one_swing(freedoms, axis, substep);
        }
        if freedoms.is_locked(axis) {
            self.main.lock_axes(mask(axis));
        }
        let Some(Limit { min, max, soft }) = freedoms.limit(axis) else { return };
        let is_narrow = freedoms.swing.is_some_and(|it| {
            it.soft.is_none()
                && it.cone.frame == Quat::IDENTITY
                && it.cone.half_angles.max_element() <= NARROW_SWING
        });
        if soft.is_some() {
            self.rows.push(Row::SoftStop(axis));
        } else if axis < TWIST || (max - min <= WIDEST_RANGE && (!swings || (axis == TWIST && is_narrow))) {
            self.main.limit_axes |= mask(axis);
            self.main.limits[axis] =
                if axis < TWIST { [min, max] } else { portable_range([min, max]) }.into();
        } else {
            self.rows.push(if swings && axis > TWIST { Row::SwingStop(axis) } else { Row::TwistStop(axis) });
        }
    }

    /// Keeps the near X square to one axis of the far frame, however it twists, as a steered wheel's axle is.
    fn lock_one_swing(&mut self, freedoms: &Freedoms, axis: usize, substep: f32) {
        const OVERLAP: f32 = 0.5;
        const DAMPING_RATIO: f32 = 1e3;
        let square_to = if axis == 4 { Vec3::Z } else { Vec3::Y };
        let mut joint = on_pivot(freedoms, self.frames(Quat::from_rotation_arc(Vec3::X, square_to)));
        // Crossed limits both act, which makes a lock. Each corrects the error, so the softness lessens that.
        limit_cone(&mut joint, [FRAC_PI_2 + OVERLAP, FRAC_PI_2 - OVERLAP]);
        joint.softness = SpringCoefficients::new(DAMPING_RATIO / (TAU * substep), DAMPING_RATIO);
        self.extras.push(joint);
    }

    fn add_swing(&mut self, freedoms: &Freedoms) {
        let Some(swing) = freedoms.swing else { return };
        let range = [swing.min, swing.cone.half_angles.max_element()];
        let swing_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
        if swing.soft.is_some() {
            return self.rows.push(Row::SoftRim);
        }
        // An ellipse has the round cone that holds it too, as a fast joint would run past the tangents at its tips.
        if !swing.cone.is_round() {
            self.rows.extend([Row::Rim, Row::Flank(-1.0), Row::Flank(1.0)]);
        }
        if swing.cone.frame == Quat::IDENTITY
            && !(self.main.locked_axes | self.main.limit_axes).intersects(swing_axes)
        {
            limit_cone(&mut self.main, range);
        } else {
            let mut joint = on_pivot(freedoms, self.frames(swing.cone.frame));
            limit_cone(&mut joint, range);
            self.extras.push(joint);
        }
    }

    fn add_radial(&mut self, radial: Radial, limit: &Limit) {
        if limit.soft.is_some() || (limit.min > 0.0 && limit.max - limit.min < ROD_PLAY) {
            return self.rows.push(Row::RadialSpring(radial));
        }
        self.rows.extend((limit.min > 0.0).then_some(Row::KeepOut(radial)));
        let is_taken = !(self.main.locked_axes | self.main.limit_axes | self.main.coupled_axes).is_empty();
        let [far, near] = self.frames(Quat::IDENTITY);
        if is_taken {
            self.extras.push(*GenericJoint::default().set_local_frame1(far).set_local_frame2(near));
        }
        let joint = self.extras.last_mut().filter(|_| is_taken).unwrap_or(&mut self.main);
        let (first, axes) = radial.axes();
        joint.coupled_axes |= axes;
        joint.set_limits(first, [0.0, limit.max]);
    }
}
