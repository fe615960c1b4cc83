//! Two-way coupling with rigid bodies, through proxies that take part in the substeps.
//!
//! The rigid solver has already made this tick's move. A proxy repeats that move a substep at a time, and
//! soft bodies push a dynamic proxy off its path. The deviation is handed back to the rigid body.
//!
//! The steady part of the push is also given to the rigid solver as a force for the next tick, and
//! taken off the path here. So a crate at rest on a bridge is at rest to both solvers.

use glam::{Quat, Vec3};

use crate::BodyIndex;
use crate::geometry::{PortableMath, Pose, SimdVec3};
use crate::rigid::{InverseMass, Load, Reaction};

pub(crate) struct RigidProxy {
    /// The centre of mass at the start of the tick, from the island's origin.
    centre: SimdVec3,
    offset: SimdVec3,
    rotation: Quat,
    /// The translation, and then the rotation vector, of this substep.
    step: SimdVec3,
    twist: SimdVec3,
    /// The step and twist of the rigid solver's path.
    path: [SimdVec3; 2],
    substeps: f32,
    dynamic: Option<DynamicProxy>,
    moves: bool,
}

struct DynamicProxy {
    body: BodyIndex,
    inverse_mass: InverseMass,
    /// What the expected load added to the step and twist in each substep.
    expected: [SimdVec3; 2],
    /// The sum of the pushes, and of their moments.
    pushed: [SimdVec3; 2],
    /// The translation and rotation away from the path so far.
    strayed: [SimdVec3; 2],
}

impl RigidProxy {
    pub(super) fn still() -> Self {
        Self::between(&Pose::IDENTITY, &Pose::IDENTITY, Vec3::ZERO, Vec3::ZERO, 1)
    }

    /// A proxy that goes from one pose to another in a tick. `pivot` is in the body's own axes.
    pub(super) fn between(from: &Pose, to: &Pose, pivot: Vec3, origin: Vec3, substeps: u32) -> Self {
        let turn = to.rotation * from.rotation.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let shift = to.translation - from.translation + (to.rotation * pivot - from.rotation * pivot);
        let (axis, sine) = turn.xyz().normalize_and_length();
        let path = [shift, axis * 2.0 * sine.portable_atan2(turn.w)]
            .map(|whole| SimdVec3::from(whole) / substeps as f32);
        Self {
            centre: (from.translation - origin + from.rotation * pivot).into(),
            offset: SimdVec3::ZERO,
            rotation: Quat::IDENTITY,
            step: path[0],
            twist: path[1],
            path,
            substeps: substeps as f32,
            dynamic: None,
            moves: from != to,
        }
    }

    /// Lets soft bodies push the proxy. `seconds` is a substep's length.
    pub(crate) fn made_dynamic(
        self,
        body: BodyIndex,
        inverse_mass: InverseMass,
        load: Option<&Load>,
        seconds: f32,
    ) -> Self {
        let expected = load.map_or([SimdVec3::ZERO; 2], |load| {
            [
                inverse_mass.linear * SimdVec3::from(load.force),
                inverse_mass.angular * SimdVec3::from(load.torque),
            ]
            .map(|rate| rate * seconds * seconds)
        });
        Self {
            dynamic: Some(DynamicProxy {
                body,
                inverse_mass,
                expected,
                pushed: [SimdVec3::ZERO; 2],
                strayed: [SimdVec3::ZERO; 2],
            }),
            moves: true,
            ..self
        }
    }

    pub(super) fn is_dynamic(&self) -> bool {
        self.dynamic.is_some()
    }

    pub(super) fn advance(&mut self) {
        if let Some(dynamic) = &mut self.dynamic {
            self.step -= dynamic.expected[0];
            self.twist -= dynamic.expected[1];
            dynamic.strayed[0] += self.step - self.path[0];
            dynamic.strayed[1] += self.twist - self.path[1];
        }
        if self.moves {
            self.offset += self.step;
            self.rotation = (Quat::from_scaled_axis(self.twist.into()) * self.rotation).normalize();
        }
    }

    /// Takes a point of the body from where it began the tick to where it is now.
    #[inline]
    pub(super) fn carry(&self, place: SimdVec3) -> SimdVec3 {
        if self.moves { self.centre + self.offset + self.rotation * (place - self.centre) } else { place }
    }

    /// How its centre has shifted, and how it has turned, since the tick began.
    pub(super) fn displacement(&self) -> (SimdVec3, Quat) {
        (self.offset, self.rotation)
    }

    /// The greatest distance from its centre, as the tick began, to what is within `reach` of `place`.
    pub(super) fn longest_lever(&self, place: SimdVec3, reach: f32) -> f32 {
        place.distance(self.centre) + reach
    }

    /// The inverse of [`Self::carry`].
    #[inline]
    pub(crate) fn carry_back(&self, place: SimdVec3) -> SimdVec3 {
        if self.moves { self.centre + self.rotation.conjugate() * self.lever(place) } else { place }
    }

    #[inline]
    pub(super) fn turned(&self, direction: SimdVec3) -> SimdVec3 {
        if self.moves { self.rotation * direction } else { direction }
    }

    #[inline]
    fn lever(&self, place: SimdVec3) -> SimdVec3 {
        place - self.centre - self.offset
    }

    /// The displacement, in this substep, of the body's point that is at `place`.
    #[inline]
    pub(crate) fn step_at(&self, place: SimdVec3) -> SimdVec3 {
        if self.moves { self.step + self.twist.cross(self.lever(place)) } else { SimdVec3::ZERO }
    }

    /// The position of the point at `lever` from the centre, and its deviation from the path: in the whole
    /// tick so far, and in this substep.
    pub(crate) fn stray_at(&self, lever: SimdVec3) -> (SimdVec3, [SimdVec3; 2]) {
        let all = self.dynamic.as_ref().map_or([SimdVec3::ZERO; 2], |dynamic| dynamic.strayed);
        let now = [self.step - self.path[0], self.twist - self.path[1]];
        (self.centre + self.offset + lever, [all, now].map(|[shift, turn]| shift + turn.cross(lever)))
    }

    /// A bound on how far any point within `reach` of `place` goes along the path in the whole tick.
    pub(super) fn sweep(&self, place: SimdVec3, reach: f32) -> f32 {
        (self.path[0].length() + self.path[1].length() * self.longest_lever(place, reach)) * self.substeps
    }

    /// How far its centre goes along the path in a substep.
    pub(super) fn path_step(&self) -> SimdVec3 {
        self.path[0]
    }

    /// The effective inverse mass at `place` along a unit direction.
    #[inline]
    pub(crate) fn inv_mass_along(&self, place: SimdVec3, direction: SimdVec3) -> f32 {
        self.dynamic.as_ref().map_or(0.0, |DynamicProxy { inverse_mass, .. }| {
            let moment = self.lever(place).cross(direction);
            direction.dot(inverse_mass.linear * direction) + moment.dot(inverse_mass.angular * moment)
        })
    }

    #[inline]
    pub(super) fn push(&mut self, place: SimdVec3, push: SimdVec3) {
        let lever = self.lever(place);
        let Some(DynamicProxy { inverse_mass, pushed, strayed, .. }) = &mut self.dynamic else { return };
        let moment = lever.cross(push);
        *pushed = [pushed[0] + push, pushed[1] + moment];
        let (shift, turn) = (inverse_mass.linear * push, inverse_mass.angular * moment);
        *strayed = [strayed[0] + shift, strayed[1] + turn];
        self.offset += shift;
        self.step += shift;
        self.twist += turn;
        self.rotation = (Quat::from_vec4((turn * 0.5).extend(1.0)) * self.rotation).normalize();
    }

    /// A dynamic body's deviation from its path, and the mean load on it. `None` if nothing pushed it.
    pub(super) fn outcome(&self, seconds: f32) -> Option<(Reaction, Load)> {
        let DynamicProxy { body, expected, pushed, .. } = *self.dynamic.as_ref()?;
        let reaction = Reaction {
            body,
            shift: (self.offset - self.path[0] * self.substeps).into(),
            turn: self.rotation * Quat::from_scaled_axis((self.path[1] * -self.substeps).into()),
            velocity: ((self.step - self.path[0]) / seconds).into(),
            spin: ((self.twist - self.path[1]) / seconds).into(),
        };
        let [force, torque] = pushed.map(|sum| Vec3::from(sum) / (seconds * seconds * self.substeps));
        let sound = (reaction.shift + reaction.velocity + reaction.spin + force + torque).is_finite();
        (sound && [expected, pushed] != [[SimdVec3::ZERO; 2]; 2])
            .then_some((reaction, Load { body, force, torque }))
    }
}
