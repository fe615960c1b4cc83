//! What the watch keeps between ticks, and what it looks at in each.

use std::mem::{Discriminant, discriminant};

use super::causes;
use super::energy::{Island, has_leapt};
use super::passes::{self, Crossing, Outcome};
use super::surroundings::Step;
use crate::geometry::QuickSet;
use crate::parts::Tick;
use crate::rigid::assembly::Watched;
use crate::rigid::incident::{Cause, Incident, IncidentKind};
use crate::{BodyIndex, BodyState, Rows, Status, WorldDef};

/// Joints that open at over this many m/s are taken to have done so in a blow.
const FAST: f32 = 10.0;
/// What joints have taken up by stretching they may give back, over about this many seconds.
const REBOUND_SECONDS: f32 = 2.0;

#[derive(Clone, Default)]
pub(crate) struct Watch {
    crossings: Vec<Crossing>,
    island: Island,
    log: Log,
}

#[derive(Clone, Default)]
struct Log {
    reported: QuickSet<(BodyIndex, Discriminant<IncidentKind>)>,
    /// Since they were last taken.
    new: Vec<(BodyIndex, IncidentKind, Cause)>,
}

impl Log {
    /// Unless one of `group` has had one of the kind. All of those are then taken to have had it.
    fn add(
        &mut self,
        body: BodyIndex,
        group: &[BodyIndex],
        kind: IncidentKind,
        cause: impl FnOnce() -> Cause,
    ) {
        if !self.reported.contains(&(body, discriminant(&kind))) {
            self.reported.extend(group.iter().chain([&body]).map(|&it| (it, discriminant(&kind))));
            self.new.push((body, kind, cause()));
        }
    }
}

impl Watch {
    /// `moved` are all the bodies that Rapier moves.
    pub(crate) fn look<'a>(
        &mut self,
        step: Step,
        assemblies: impl Iterator<Item = Watched<'a>>,
        moved: &[BodyIndex],
    ) {
        assemblies.for_each(|assembly| self.look_at_assembly(step, assembly));
        for &body in moved {
            let (before, now) = (&step.before[body.0], &step.world.bodies()[body.0]);
            if now.status == Status::Awake && !now.teleported {
                self.look_at_body(step, body, before, now);
            }
        }
        self.follow_crossings(step);
    }

    pub(crate) fn note_refused_teleport(&mut self, body: BodyIndex) {
        self.log.add(body, &[], IncidentKind::TeleportRefused, || Cause::Joints);
    }

    /// Replaces a list by the incidents since the last call, in the order of their objects.
    pub(crate) fn take_incidents(&mut self, def: &WorldDef, tick: Tick, incidents: &mut Vec<Incident>) {
        let incident = |(body, kind, cause): (BodyIndex, _, _)| Incident {
            tick,
            object: def.bodies[body.0].object,
            kind,
            cause,
        };
        incidents.clear();
        incidents.extend(self.log.new.drain(..).map(incident));
        incidents.sort_by_key(|incident| incident.object);
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        self.crossings.retain(|it| !rows.has_body(it.body) && !rows.has_collider(it.other));
        self.log.reported.retain(|(body, _)| !rows.has_body(*body));
    }

    fn look_at_assembly(&mut self, step: Step, assembly: Watched) {
        let members = || assembly.bodies.iter().filter_map(|&body| step.index_of(body));
        if let Some(opening) = assembly.opening
            && let Some(body) = step.index_of(opening.bodies[0])
        {
            let to = step.index_of(opening.bodies[1]).map(|to| step.object(to));
            let (kind, members) =
                (IncidentKind::JointOpened { to, gap: opening.gap, bend: opening.bend }, members());
            if !self.log.reported.contains(&(body, discriminant(&kind))) {
                let members: Vec<_> = members.collect();
                let fastest =
                    members.iter().map(|it| step.before[it.0].velocity.length()).fold(0.0, f32::max);
                let is_fast = fastest > FAST;
                let otherwise =
                    if is_fast { Cause::Speed(step.object(body), fastest) } else { Cause::Joints };
                self.log.add(body, &members, kind, || causes::of(step, &members).unwrap_or(otherwise));
            }
        }
        // A little in each tick adds up.
        let balance = members().next().and_then(|first| self.island.balance(step, first));
        let owed = assembly.gained.min(0.0) * step.rapier.integration_parameters.dt / REBOUND_SECONDS;
        *assembly.gained = balance.as_ref().map_or(0.0, |balance| *assembly.gained - owed + balance.gain);
        if balance.is_some_and(|balance| *assembly.gained > balance.notable) {
            self.report_gain(step, std::mem::take(assembly.gained), Cause::Joints);
        }
    }

    fn look_at_body(&mut self, step: Step, body: BodyIndex, before: &BodyState, now: &BodyState) {
        if has_leapt(step, body, before, now)
            && let Some(balance) = self.island.balance(step, body).filter(|it| it.gain > it.notable)
        {
            self.report_gain(step, balance.gain, Cause::Unknown);
        }
        if passes::is_suspect(step, body, before, now) {
            passes::find(step, body, &mut self.crossings);
        }
    }

    /// Of the island that was last gathered, in the name of its fastest body.
    fn report_gain(&mut self, step: Step, joules: f32, otherwise: Cause) {
        let (bodies, speed) =
            (&self.island.bodies, |body: &BodyIndex| step.world.bodies()[body.0].velocity.length());
        if let Some(&fastest) = bodies.iter().max_by(|a, b| speed(a).total_cmp(&speed(b))) {
            let cause = || causes::of(step, bodies).unwrap_or(otherwise);
            self.log.add(fastest, bodies, IncidentKind::GainedEnergy { joules }, cause);
        }
    }

    fn follow_crossings(&mut self, step: Step) {
        let def = &step.world.cooked().def;
        // The broad phase gives them in an order that depends on their rows.
        self.crossings.sort_unstable_by_key(|it| (def.rank(it.body), def.collider_rank(it.other)));
        self.crossings.retain_mut(|crossing| {
            let other = def.owner(&def.colliders[crossing.other.0]);
            let kind = match crossing.follow(step) {
                Outcome::Inside => return true,
                Outcome::CameBack => return false,
                Outcome::Through => IncidentKind::PassedThrough { other },
                Outcome::Stuck => IncidentKind::SankInto { other },
            };
            // Of two bodies that go through each other, one is enough to name.
            let both = step.world.body_of(crossing.other).filter(|&other| step.is_dynamic(other));
            self.log.add(crossing.body, both.as_slice(), kind, || crossing.cause);
            false
        });
    }
}
