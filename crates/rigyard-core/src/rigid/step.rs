//! One step of Rapier, with what we do before and after it.

use std::sync::Arc;

use super::Rigid;
use super::hooks::Hooks;
use super::incident::Incident;
use super::watch::Step;
use crate::parts::Tick;
use crate::{BodyIndex, BodyState, CollisionWorld, CookedDef, Status, WorldDef};

impl Rigid {
    /// Rapier's own step with our contact hooks, and nothing else: the benchmark's baseline.
    pub fn step_bare(&mut self, cooked: &CookedDef) {
        self.rapier.step_with_events(
            &Hooks { cooked, surfaces: &self.surfaces, rollers: &self.rollers, leeways: &self.leeways },
            &(),
        );
    }

    /// A step of no time, which finds the contacts of tick 0 and moves nothing.
    pub(crate) fn find_contacts(&mut self, cooked: &CookedDef) {
        self.rapier.integration_parameters.dt = 0.0;
        self.step_bare(cooked);
        self.rapier.integration_parameters.dt = cooked.def.settings.dt();
        self.read_contacts();
    }

    /// Moves the bodies under the forces that they have been given since the last step.
    pub(crate) fn step(&mut self, world: &mut CollisionWorld) {
        // A world of characters alone has nothing for Rapier to do.
        if !std::mem::take(&mut self.has_changes) && self.moved.is_empty() {
            return;
        }
        let cooked = world.cooked();
        self.index_spawned_statics(cooked);
        self.rails.iter_mut().for_each(|(_, rail)| rail.lay(&mut self.rapier));
        self.motors.iter_mut().for_each(|(_, motor)| motor.steer(&mut self.rapier, &cooked.def.settings));
        self.assemblies.before_step(&mut self.rapier, world.bodies(), &cooked.def.settings);
        self.joints.prepare(&mut self.rapier);
        self.predict_tumbles(world.bodies());
        self.rollers.take_spins(&mut self.rapier);
        self.step_bare(cooked);
        self.rollers.return_spins(&mut self.rapier);
        self.correct_tumbles();
        self.joints.measure(&mut self.rapier, &cooked.def, world.bodies());
        for &row in self.joints.just_broken() {
            Arc::make_mut(&mut self.surfaces).broken_joints.push(row);
        }
        self.assemblies.after_step(&mut self.rapier, world.bodies(), &cooked.def.settings);
        for handle in self.forced.drain(..) {
            let body = &mut self.rapier.bodies[handle];
            body.reset_forces(false);
            body.reset_torques(false);
        }
        self.rails.iter().for_each(|(_, rail)| rail.tighten(&mut self.rapier));
        self.read_contacts();
        self.launch_from_pads(cooked);
        for &handle in self.rapier.quarantine().bodies() {
            let body = BodyIndex(self.rapier.bodies[handle].user_data as usize);
            world.change(body, |state| state.status = Status::Frozen);
        }
    }

    /// Looks for blow-ups, once the states of a step have been written. `before` has those of the last tick.
    pub(crate) fn watch(&mut self, world: &CollisionWorld, before: &[BodyState]) {
        self.driven.sort_unstable();
        let step = Step { rapier: &self.rapier, handles: &self.handles, world, before, driven: &self.driven };
        self.watch.look(step, self.assemblies.watched(&self.rapier), &self.moved);
        self.driven.clear();
    }

    pub(crate) fn note_refused_teleport(&mut self, body: BodyIndex) {
        self.watch.note_refused_teleport(body);
    }

    /// Replaces a list by the incidents since the last call.
    pub(crate) fn take_incidents(&mut self, def: &WorldDef, tick: Tick, incidents: &mut Vec<Incident>) {
        self.watch.take_incidents(def, tick, incidents);
    }

    /// Shows the world where the bodies have gone since `before`, and counts their contacts.
    pub(crate) fn write_states(&self, world: &mut CollisionWorld, before: &[BodyState]) {
        for &index in &self.moved {
            let (body, old) = (self.body(index), world.bodies()[index.0]);
            let status = match old.status {
                Status::Awake | Status::Asleep if body.is_sleeping() => Status::Asleep,
                Status::Awake | Status::Asleep => Status::Awake,
                out_of_world => out_of_world,
            };
            let (pose, velocity, spin) = (*body.position(), body.linvel(), body.angvel());
            let state =
                BodyState { pose, velocity, spin, status, contacts: 0, impulse: 0.0, depth: 0.0, ..old };
            world.update(index, before[index.0].pose, state);
        }
        for touch in &self.touches {
            touch.bodies.into_iter().flatten().for_each(|body| world.count_contacts(body, touch.totals));
        }
    }
}
