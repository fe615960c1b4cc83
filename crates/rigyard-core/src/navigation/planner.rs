//! Plans the ways of all the characters that are alike.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;

use super::grid::{Grid, NodeId};
use super::path::{Path, Step};
use super::scout::{Obstacles, Scout};
use super::{search, smooth};
use crate::geometry::{QuickMap, QuickSet};
use crate::parts::Character;
use crate::{BodyIndex, CookedDef, WorldDef};

/// The paths that are kept are dropped when there are more than this many.
const MAX_PATHS: usize = 20_000;

pub struct Planner {
    pub(super) scout: Scout,
    deepest_drop: Option<f32>,
    /// It changes how long a plan takes, and never what the plan is.
    cache: Mutex<Option<Cache>>,
}

struct Cache {
    grid: Grid,
    paths: QuickMap<(NodeId, [u32; 3]), Arc<Path>>,
}

/// All that a character can find its way to.
pub struct Walkable {
    /// The side of a cell, in metres.
    pub cell: f32,
    /// Where it stands in each cell.
    pub floors: Vec<Vec3>,
    /// The leaps and rides that lead to floor which it cannot walk to.
    pub links: Vec<Arc<[Step]>>,
}

impl Planner {
    /// `None` for a body that is no character.
    pub fn new(cooked: &Arc<CookedDef>, body: BodyIndex) -> Option<Self> {
        let (character, deepest_drop) = Self::abilities(&cooked.def, body)?;
        Some(Self { scout: Scout::new(cooked, character), deepest_drop, cache: Mutex::default() })
    }

    /// A walker keeps its feet on the floor.
    fn abilities(def: &WorldDef, body: BodyIndex) -> Option<(Character, Option<f32>)> {
        let mut character = def.character(body)?.settings.clone();
        let deepest_drop = character.route.take().unwrap_or_default().deepest_drop;
        Some((character, def.walker_on(body).is_none().then_some(deepest_drop)))
    }

    pub(super) fn serves(&self, def: &WorldDef, body: BodyIndex) -> bool {
        Self::abilities(def, body)
            .is_some_and(|(character, drop)| character == self.scout.character && drop == self.deepest_drop)
    }

    fn lock(&self) -> MutexGuard<'_, Option<Cache>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn empty_cache(&self) -> Cache {
        Cache { grid: Grid::new(self.scout.clone(), self.deepest_drop), paths: QuickMap::default() }
    }

    /// The path, and the step of it to begin with. `None` if the character is on no floor that the grid knows.
    pub(super) fn plan(
        &self,
        feet: Vec3,
        waypoint: Vec3,
        avoid: Option<Obstacles>,
    ) -> Option<(Arc<Path>, usize)> {
        let (scout, mut guard) = (&self.scout, self.lock());
        let Cache { grid, paths } = guard.get_or_insert_with(|| self.empty_cache());
        let state = scout.put(feet).0;
        let start = grid.node_by(&state)?;
        let mut search = || {
            let Path { steps, arrives } = search::find(grid, start, waypoint, avoid);
            Arc::new(Path { steps: smooth::smoothed(scout, &steps, avoid), arrives })
        };
        if paths.len() > MAX_PATHS {
            paths.clear();
        }
        let path = match avoid {
            Some(_) => search(),
            None => {
                paths.entry((start, waypoint.to_array().map(f32::to_bits))).or_insert_with(search).clone()
            }
        };
        let is_in_sight = |step: &Step| {
            step.by == super::path::Travel::Walk && scout.walks(&state, step.to, scout.radius * 0.5, avoid)
        };
        let first = usize::from(path.steps.get(1).is_some_and(is_in_sight));
        Some((path, first))
    }

    /// Spreads from a point as far as a search would, for as long as `goes_on` says to.
    pub fn walkable(&self, from: Vec3, mut goes_on: impl FnMut() -> bool) -> Walkable {
        let mut guard = self.lock();
        let grid = &mut guard.get_or_insert_with(|| self.empty_cache()).grid;
        let mut found: Vec<_> = grid.nodes_around(from).into_iter().take(1).collect();
        let (mut seen, mut done) = (QuickSet::from_iter(found.iter().copied()), 0);
        let (mut leaps, mut links) = (Vec::new(), Vec::new());
        while found.len() < search::MAX_NODES && goes_on() {
            let Some(&node) = found.get(done) else {
                // All that can be walked to has been, so a leap that still leads somewhere new is needed.
                leaps.retain(|(to, _, _)| !seen.contains(to));
                let Some((to, _, steps)) =
                    leaps.iter().min_by(|a: &&(NodeId, f32, Arc<[Step]>), b| a.1.total_cmp(&b.1)).cloned()
                else {
                    break;
                };
                seen.insert(to);
                found.push(to);
                links.push(steps);
                continue;
            };
            for at in grid.links_from(node) {
                let link = &grid.links[at as usize];
                match &link.steps {
                    Some(steps) => leaps.push((link.to, link.cost, steps.clone())),
                    None => found.extend(seen.insert(link.to).then_some(link.to)),
                }
            }
            done += 1;
        }
        Walkable {
            cell: self.scout.cell,
            floors: found.into_iter().map(|node| grid.feet(node)).collect(),
            links,
        }
    }
}
