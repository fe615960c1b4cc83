//! Sends the bodies that Rapier takes for kinematic: those on routes, those on bones, and characters.

use super::Rigid;
use crate::def::route;
use crate::geometry::Pose;
use crate::parts::RouteCommand;
use crate::{BodyIndex, CollisionWorld, Motion};

impl Rigid {
    /// Sends each body that no bone carries to where it is due after this tick.
    pub(crate) fn follow_routes(&mut self, world: &mut CollisionWorld) {
        for nth in 0..self.moved.len() {
            let (body, def) = (self.moved[nth], &world.cooked().def);
            let Some(routed) = self.routes.get_mut(body.0) else { continue };
            let Motion::Kinematic(kinematics) = &def.bodies[body.0].motion else { continue };
            let seconds = routed.clock.advance(def.settings.tick_rate);
            let due = routed.held.unwrap_or_else(|| route::pose_at(&routed.origin, kinematics, seconds));
            self.send(world, body, due);
        }
    }

    pub(crate) fn command_route(&mut self, body: BodyIndex, command: RouteCommand) {
        self.routes.get_mut(body.0).into_iter().for_each(|routed| routed.clock.obey(command));
    }

    pub(crate) fn route_clock(&self, body: BodyIndex) -> Option<route::RouteClock> {
        self.routes.get(body.0).map(|routed| routed.clock)
    }

    /// Has a kinematic body move to a pose in this tick's step, pushing what is in its way. Characters move
    /// before that step, so `world` is shown the move at once.
    pub(crate) fn send(&mut self, world: &mut CollisionWorld, index: BodyIndex, to: Pose) {
        let (state, start) = (world.bodies()[index.0], *self.body(index).position());
        // A teleport has already moved any other body, but only now is it known where a bone's goes.
        if state.teleported && world.cooked().def.bodies[index.0].bone.is_some() {
            self.body_mut(index).set_position(to, true);
        } else {
            self.set_target(index, to);
        }
        world.update(index, start, crate::BodyState { pose: to, ..state });
    }

    fn set_target(&mut self, index: BodyIndex, mut to: Pose) {
        let body = self.body_mut(index);
        // The solver would take a negated quaternion for a whole turn.
        if to.rotation.dot(*body.rotation()) < 0.0 {
            to.rotation = -to.rotation;
        }
        body.set_next_kinematic_position(to);
    }

    /// Shows Rapier a character's move, or with `None` hides the character from it. Most characters are near
    /// no dynamic body, and Rapier's upkeep of them would cost more than their moves.
    pub(crate) fn send_character(&mut self, index: BodyIndex, path: Option<[Pose; 2]>) {
        let was_shown = self.body(index).is_enabled();
        if was_shown != path.is_some() {
            self.body_mut(index).set_enabled(path.is_some());
            self.has_changes = true;
        }
        let Some([from, to]) = path else { return };
        if !was_shown {
            self.body_mut(index).set_position(from, true);
        }
        self.set_target(index, to);
    }

    /// Where a dynamic body will be after this tick's step, if nothing gets in its way.
    pub(crate) fn predicted_pose(&self, index: BodyIndex, dt: f32) -> Pose {
        let body = self.body(index);
        if body.is_enabled() { body.predict_position_using_velocity(dt) } else { *body.position() }
    }
}
