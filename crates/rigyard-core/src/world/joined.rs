//! A teleport or a disable takes along all that is joined to its body.

use super::World;
use crate::geometry::{Pose, QuickMap, QuickSet};
use crate::parts::ObjectId;
use crate::{BodyIndex, BodyState, Status};

/// A teleport in this tick's commands.
#[derive(Clone)]
pub(super) struct Jump {
    pub object: ObjectId,
    pub from: Pose,
}

impl World {
    /// A command to a body reaches the bones that ride on it too.
    pub(super) fn with_riders(&mut self, body: BodyIndex, mut apply: impl FnMut(&mut Self, BodyIndex)) {
        for nth in 0..self.cooked().bodies[body.0].riders.len() {
            apply(self, self.cooked().bodies[body.0].riders[nth]);
        }
        apply(self, body);
    }

    pub(super) fn mark_teleported(&mut self, body: BodyIndex) {
        self.collision.change(body, |state| state.teleported = true);
        self.teleported.push(body);
    }

    /// A body, the bones that ride on it, and the dynamic bodies that joints tie to any of those, and so on.
    /// What they hang from is among them only if it is disabled, as they cannot come back without it.
    pub(super) fn with_all_joined(&self, body: BodyIndex) -> Vec<BodyIndex> {
        let (cooked, mut all, mut next) = (self.cooked(), vec![body], 0);
        let mut known = QuickSet::from_iter([body]);
        let is_disabled = |body: &BodyIndex| self.collision.bodies()[body.0].status == Status::Disabled;
        while let Some(&body) = all.get(next) {
            let joined = self.rigid.joined_to(body).filter_map(|(other, _)| other);
            let joined = joined.filter(|other| cooked.def.is_dynamic(Some(*other)) || is_disabled(other));
            let carrier = cooked.def.carrier(body).filter(|carrier| next > 0 && is_disabled(carrier));
            // The joints of an animated ragdoll are off.
            let ragdoll = cooked.def.bodies[body.0]
                .ragdoll
                .iter()
                .flat_map(|it| &cooked.def.ragdolls[it.ragdoll].members);
            let riders = cooked.bodies[body.0].riders.iter().copied();
            let others = joined.chain(riders).chain(ragdoll.map(|it| it.body)).chain(carrier);
            all.extend(others.filter(|&other| known.insert(other)));
            next += 1;
        }
        all
    }

    /// Once all of a tick's teleports are known, so that a game can place each body of a ragdoll itself. Where
    /// two would tear a joint, the later has its way.
    pub(super) fn take_joined_along(&mut self, jumps: &[Jump]) {
        let body_of =
            |jump: &Jump| self.cooked().body_of(jump.object).filter(|_| self.frame.has(jump.object));
        let jumps: Vec<_> = jumps.iter().rev().filter_map(|jump| Some((body_of(jump)?, jump.from))).collect();
        // Of two teleports of one body, the earlier says where it came from.
        let mut waiting: QuickMap<_, _> = jumps.iter().copied().collect();
        for (body, _) in jumps {
            if let Some(from) = waiting.remove(&body) {
                let moved = self.lead(body, from, &mut waiting);
                if self.is_torn_from_anchor(&moved) {
                    self.put_back(&moved);
                    if self.cooked().def.is_dynamic(Some(body)) {
                        self.rigid.note_refused_teleport(body);
                    }
                }
            }
        }
    }

    /// Gives each body that has moved, with the state that it had.
    fn lead(
        &mut self,
        first: BodyIndex,
        from: Pose,
        waiting: &mut QuickMap<BodyIndex, Pose>,
    ) -> Vec<(BodyIndex, BodyState)> {
        let cooked = self.cooked().clone();
        let mut moved = vec![(first, self.rigid.state_at(first, from))];
        let mut leaders = QuickMap::from_iter([(first, (first, from))]);
        let mut next = 0;
        while let Some(&(body, _)) = moved.get(next) {
            let (leader, leader_from) = leaders[&body];
            let riders = cooked.bodies[body.0].riders.iter().copied();
            let holders = std::iter::once(body).chain(riders);
            let joined: Vec<_> = holders.flat_map(|holder| self.rigid.joined_to(holder)).collect();
            for (other, is_torn) in joined.into_iter().filter_map(|(other, is_torn)| Some((other?, is_torn)))
            {
                let state = self.collision.bodies()[other.0];
                // Enabling a ragdoll marks its bodies too, and moves none of them.
                let is_marked = state.teleported
                    && [first, other].iter().any(|it| cooked.def.bodies[it.0].ragdoll.is_none());
                let is_settled = leaders.contains_key(&other) || is_marked && !waiting.contains_key(&other);
                if is_settled || !cooked.def.is_dynamic(Some(other)) || state.status == Status::Frozen {
                    continue;
                }
                let own_from = waiting.remove(&other);
                let was = self.rigid.state_at(other, own_from.unwrap_or(state.pose));
                moved.push((other, was));
                // A bone is placed only later in the tick, so its joints cannot be judged yet.
                if let Some(from) = own_from.filter(|_| !is_torn || !cooked.bodies[body.0].riders.is_empty())
                {
                    leaders.insert(other, (other, from));
                    continue;
                }
                leaders.insert(other, (leader, leader_from));
                self.rigid.restore(other, &was);
                let pose = self.rigid.take_along(other, leader, &leader_from);
                self.with_riders(other, Self::mark_teleported);
                self.collision.change(other, |state| state.pose = pose);
            }
            next += 1;
        }
        moved
    }

    /// Whether a joint ties one of these to something that has stayed behind, and is out of its reach.
    fn is_torn_from_anchor(&self, moved: &[(BodyIndex, BodyState)]) -> bool {
        let has_stayed =
            |other: Option<BodyIndex>| other.is_none_or(|it| !self.collision.bodies()[it.0].teleported);
        let dynamic = moved.iter().filter(|(body, _)| self.cooked().def.is_dynamic(Some(*body)));
        dynamic
            .flat_map(|(body, _)| self.rigid.joined_to(*body))
            .any(|(other, is_torn)| is_torn && has_stayed(other))
    }

    fn put_back(&mut self, moved: &[(BodyIndex, BodyState)]) {
        for (body, was) in moved {
            if self.cooked().def.is_dynamic(Some(*body)) {
                self.rigid.restore(*body, was);
                self.collision.change(*body, |state| state.pose = was.pose);
            }
        }
    }
}
