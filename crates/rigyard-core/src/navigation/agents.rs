//! All the characters of a world that find their way.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::agent::{Agent, WayReport, Wish};
use super::avoidance::{self, Manners, Peer};
use super::planner::Planner;
use crate::character::Crowd;
use crate::{BodyIndex, CollisionWorld, Rows};

#[derive(Clone, Default)]
pub(crate) struct Navigation {
    /// In the order of their bodies.
    agents: Vec<Agent>,
    planners: Vec<Arc<Planner>>,
}

impl Navigation {
    pub(crate) fn spawn(&mut self, world: &CollisionWorld, rows: &Rows) {
        let def = &world.cooked().def;
        let finds_way = |body: &BodyIndex| {
            def.character(*body).and_then(|it| it.settings.route.as_ref()).is_some_and(|it| it.find_way)
        };
        for body in rows.bodies().filter(finds_way) {
            if !self.planners.iter().any(|planner| planner.serves(def, body)) {
                self.planners.extend(Planner::new(world.cooked(), body).map(Arc::new));
            }
            if let Some(planner) = self.planners.iter().find(|planner| planner.serves(def, body)) {
                self.agents.insert(
                    self.agents.partition_point(|it| it.body < body),
                    Agent::new(body, planner.clone()),
                );
            }
        }
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        self.agents.retain(|agent| !rows.has_body(agent.body));
        self.agents.iter_mut().for_each(|agent| agent.avoided.retain(|&it| !rows.has_collider(it)));
    }

    /// Gives each its input for the coming tick.
    pub(crate) fn steer(&mut self, world: &CollisionWorld, crowd: &mut Crowd) {
        if self.agents.is_empty() {
            return;
        }
        let def = &world.cooked().def;
        let wish = |agent: &mut Agent| {
            let patrol = def.character(agent.body)?.settings.route.as_ref()?;
            let free = crowd.on_route(agent.body).filter(|_| world.bodies()[agent.body.0].in_world());
            let wish = free.map(|(state, contacts)| agent.wish(world, patrol, state, contacts));
            if wish.is_none() {
                agent.forget();
            }
            wish
        };
        let wishes: Vec<_> = self.agents.iter_mut().map(wish).collect();
        let (mut peers, mut owners) = (Vec::with_capacity(wishes.len()), Vec::with_capacity(wishes.len()));
        for (body, state, contacts) in crowd.in_order().filter(|(body, ..)| world.bodies()[body.0].in_world())
        {
            let Some(character) = def.character(body).map(|it| &it.settings) else { continue };
            let (feet, size) = (state.feet.as_vec3(), world.cooked().bodies[body.0].bounds.size());
            let owner = self
                .agents
                .binary_search_by_key(&body, |it| it.body)
                .ok()
                .and_then(|at| Some((at, wishes[at]?)));
            let manners =
                owner.filter(|(_, wish)| !wish.is_committed && state.ground().is_some()).map(|(at, _)| {
                    let is_character =
                        |collider| world.body_of(collider).is_some_and(|body| def.character(body).is_some());
                    let walls =
                        contacts.iter().filter(|it| it.normal.y.abs() < 0.7 && !is_character(it.collider));
                    Manners {
                        rank: self.agents[at].remaining(feet),
                        insists: self.agents[at].insisting > 0,
                        top_speed: character.speed,
                        range: self.agents[at].straight_ahead(feet),
                        walls: walls.map(|it| it.normal.xz().normalize_or_zero()).take(3).collect(),
                    }
                });
            let velocity = owner.map_or(state.velocity.xz(), |(_, wish)| wish.velocity);
            peers.push(Peer {
                feet,
                radius: size.x.max(size.z) * 0.5 + character.skin,
                height: size.y,
                velocity,
                manners,
            });
            owners.push(owner);
        }
        avoidance::resolve(&mut peers);
        for (peer, (at, wish)) in peers.iter().zip(owners).filter_map(|(peer, owner)| Some((peer, owner?))) {
            let agent = &mut self.agents[at];
            agent.is_astray |= peer.velocity != wish.velocity;
            let velocity = if peer.manners.is_some() && agent.is_astray {
                kept_on_floor(world, agent, peer, wish)
            } else {
                peer.velocity
            };
            crowd.guide(
                agent.body,
                velocity / agent.planner.scout.character.speed.max(f32::EPSILON),
                wish.jump,
            );
        }
    }

    pub(crate) fn write_reports(&self, reports: &mut Vec<(BodyIndex, WayReport)>) {
        reports.clear();
        reports.extend(self.agents.iter().map(|agent| (agent.body, agent.report.clone())));
    }
}

/// Nobody is crowded over an edge or into a kill volume.
fn kept_on_floor(world: &CollisionWorld, agent: &Agent, peer: &Peer, wish: Wish) -> Vec2 {
    let scout = &agent.planner.scout;
    let is_safe = |velocity: &Vec2| {
        let ahead = peer.feet + Vec3::new(velocity.x, 0.0, velocity.y) * scout.dt();
        // A crack is narrower than this.
        let beyond = ahead + (ahead - peer.feet).normalize_or_zero() * scout.radius;
        *velocity == Vec2::ZERO
            || ((scout.has_floor(world, ahead) || scout.has_floor(world, beyond)) && !scout.is_deadly(ahead))
    };
    [peer.velocity, wish.velocity].into_iter().find(is_safe).unwrap_or_default()
}
