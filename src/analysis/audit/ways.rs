//! The ways that are in use, which a blocker must leave open.

use std::collections::VecDeque;

use glam::Vec3;

use super::level::AuditLevel;
use super::places::Places;
use super::props::is_prop;
use crate::analysis::Progress;
use crate::parts::Take;
use crate::sim::{Scene, Timeline};

/// Routes and takes are followed for at least the first, and at most the second, of these many seconds.
const FOLLOWED: [f32; 2] = [30.0, 300.0];

/// Where the character got to, and how.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Ways {
    pub radius: f32,
    pub height: f32,
    feet: Vec<Vec3>,
    /// From one place to another, each with whether it crosses the space between them.
    exits: Vec<(u32, u32, bool)>,
    /// The feet at each tick of the takes that finish the level.
    pub played: Vec<Vec<Vec3>>,
}

impl Ways {
    /// What passes through something that is drawn is no way.
    pub(crate) fn new(level: &AuditLevel, places: &Places) -> Self {
        let exits = places.ids().flat_map(|from| {
            let open = places[from].exits.iter().filter(|exit| exit.crossed.is_none());
            open.map(move |exit| (from.0 as u32, exit.to.0 as u32, !exit.is_teleport))
        });
        let feet = places.ids().map(|place| places[place].feet()).collect();
        Self { radius: level.radius, height: level.height, feet, exits: exits.collect(), played: Vec::new() }
    }

    /// The fewest moves that a blocker `stops` and that are needed to get from the start to each place that `matters`, and back.
    pub(crate) fn needed(
        &self,
        stops: impl Fn([Vec3; 2]) -> bool,
        matters: impl Fn(Vec3) -> bool,
    ) -> Vec<[Vec3; 2]> {
        let line = |from: usize, to: usize| [self.feet[from], self.feet[to]];
        let is_stopped: Vec<_> = self
            .exits
            .iter()
            .map(|&(from, to, crosses)| crosses && stops(line(from as usize, to as usize)))
            .collect();
        let mut needed = Vec::new();
        for is_backward in [false, true] {
            let mut exits = vec![Vec::new(); self.feet.len()];
            for (&(from, to, _), &is_stopped) in self.exits.iter().zip(&is_stopped) {
                let (from, to) = if is_backward { (to, from) } else { (from, to) };
                exits[from as usize].push((to as usize, is_stopped));
            }
            // A breadth-first search that takes a stopped move only when no other is left.
            let (mut before, mut open) = (vec![None; self.feet.len()], VecDeque::from([(0, 0, false)]));
            while let Some((from, to, is_stopped)) = open.pop_front() {
                if before[to].is_none() {
                    before[to] = Some((from, is_stopped));
                    for &(next, is_stopped) in &exits[to] {
                        if is_stopped {
                            open.push_back((to, next, true))
                        } else {
                            open.push_front((to, next, false))
                        }
                    }
                }
            }
            for mut place in (0..self.feet.len()).filter(|&place| matters(self.feet[place])) {
                while let Some((from, is_stopped)) = before[place].take() {
                    needed.extend(is_stopped.then(|| line(from, place)));
                    place = from;
                }
            }
        }
        needed
    }
}

/// Each tick's move of each character on its route or its takes, as far as it comes down on a floor again.
pub(crate) fn walked(scene: &Scene, progress: &Progress) -> Vec<[Vec3; 2]> {
    let (def, takes) = (&scene.def, &scene.project.takes);
    let has_route = (0..def.bodies.len())
        .filter_map(|body| def.character(crate::physics::BodyIndex(body)))
        .any(|it| it.settings.route.is_some());
    let last = takes
        .iter()
        .map(Take::end)
        .fold(if has_route { def.settings.tick_at(FOLLOWED[0]) } else { 0 }, u32::max);
    let (mut timeline, mut moves) = (Timeline::straight(scene), Vec::new());
    let mut flights = vec![Vec::new(); def.bodies.len()];
    while timeline.tick() < last.min(def.settings.tick_at(FOLLOWED[1])) && !progress.is_cancelled() {
        let before = timeline.frame().clone();
        timeline.step();
        for (body, state) in
            timeline.frame().characters.iter().filter(|(body, _)| !is_prop(scene, def.bodies[body.0].object))
        {
            match before.character(*body).filter(|_| !timeline.frame().bodies[body.0].teleported) {
                Some(was) => flights[body.0]
                    .extend((was.feet != state.feet).then(|| [was.feet.as_vec3(), state.feet.as_vec3()])),
                None => flights[body.0].clear(),
            }
            if state.ground().is_some() {
                moves.append(&mut flights[body.0]);
            }
        }
    }
    moves
}
