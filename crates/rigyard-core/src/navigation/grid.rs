//! The floors of each cell, and the links between them. Both are worked out when they are first asked for.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::path::{Launch, Step, Travel};
use super::scout::Scout;
use super::{leaps, lifts};
use crate::CharacterState;
use crate::geometry::QuickMap;

/// What a leap and a ride cost beyond their length, in the character's radii. Too low and it hops over every corner.
const LEAP_COST: f32 = 6.0;
const RIDE_COST: f32 = 15.0;
const AROUND: [IVec2; 8] = [
    IVec2::X,
    IVec2::Y,
    IVec2::NEG_X,
    IVec2::NEG_Y,
    IVec2::ONE,
    IVec2::new(-1, 1),
    IVec2::NEG_ONE,
    IVec2::new(1, -1),
];

/// It depends on the order in which cells were asked for, so no choice may go by it.
pub(super) type NodeId = u32;

pub(super) struct Node {
    cell: IVec2,
    pub feet: Vec3,
    /// On a level floor, with nothing near.
    is_open: bool,
    links: Option<Range<u32>>,
}

#[derive(Clone)]
pub(super) struct Link {
    pub to: NodeId,
    pub cost: f32,
    /// What comes before the walk to the node. `None` for a plain walk.
    pub steps: Option<Arc<[Step]>>,
}

pub(super) struct Grid {
    pub scout: Scout,
    /// `None` for a character that keeps its feet on the floor.
    deepest_drop: Option<f32>,
    cells: QuickMap<IVec2, Range<NodeId>>,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    rides: QuickMap<NodeId, Vec<Link>>,
}

impl Grid {
    pub(super) fn new(scout: Scout, deepest_drop: Option<f32>) -> Self {
        let rides = lifts::rides(&scout);
        let (cells, nodes, links) = Default::default();
        let mut grid = Self { scout, deepest_drop, cells, nodes, links, rides: QuickMap::default() };
        for ride in rides {
            if let (Some(from), Some(to)) = (grid.node_by(&ride.from), grid.node_by(&ride.to)) {
                let link = grid.link_through(from, &ride.steps, to, RIDE_COST);
                grid.rides.entry(from).or_default().push(link);
            }
        }
        grid
    }

    pub(super) fn feet(&self, node: NodeId) -> Vec3 {
        self.nodes[node as usize].feet
    }

    fn cell_of(&self, point: Vec3) -> IVec2 {
        (point.xz() / self.scout.cell).floor().as_ivec2()
    }

    fn nodes_in(&mut self, cell: IVec2) -> Range<NodeId> {
        if let Some(known) = self.cells.get(&cell) {
            return known.clone();
        }
        let (scout, first) = (&self.scout, self.nodes.len());
        let at = (cell.as_vec2() + 0.5) * scout.cell;
        for (height, normal) in scout.floors(at) {
            let Some(feet) = scout.stand(Vec3::new(at.x, height, at.y), normal).map(|it| it.feet.as_vec3())
            else {
                continue;
            };
            if self.nodes[first..].iter().all(|other| (other.feet.y - feet.y).abs() > scout.radius) {
                self.nodes.push(Node {
                    cell,
                    feet,
                    is_open: normal.y > 0.9999 && scout.is_open(feet),
                    links: None,
                });
            }
        }
        self.cells.entry(cell).or_insert(first as NodeId..self.nodes.len() as NodeId).clone()
    }

    /// The nodes in a point's cell and those around it, the nearest first.
    pub(super) fn nodes_around(&mut self, point: Vec3) -> Vec<NodeId> {
        let middle = self.cell_of(point);
        let cells = std::iter::once(IVec2::ZERO).chain(AROUND);
        let mut nodes: Vec<_> = cells.flat_map(|by| self.nodes_in(middle.saturating_add(by))).collect();
        nodes.sort_by(|a, b| {
            self.feet(*a).distance_squared(point).total_cmp(&self.feet(*b).distance_squared(point))
        });
        nodes
    }

    /// The nearest node that a character can walk to.
    pub(super) fn node_by(&mut self, state: &CharacterState) -> Option<NodeId> {
        let feet = state.feet.as_vec3();
        let mut level = self
            .nodes_around(feet)
            .into_iter()
            .filter(|&node| (self.feet(node).y - feet.y).abs() <= self.scout.rise * 2.0);
        level.find(|&node| self.scout.walks(state, self.feet(node), self.scout.cell, None))
    }

    fn link_through(&self, from: NodeId, steps: &[Step], to: NodeId, extra: f32) -> Link {
        let points = steps.iter().map(|step| step.to).chain([self.feet(to)]);
        let (length, _) =
            points.fold((0.0, self.feet(from)), |(length, last), at| (length + last.distance(at), at));
        Link { to, cost: length + extra * self.scout.radius, steps: Some(steps.into()) }
    }

    /// Their places among [`Self::links`].
    pub(super) fn links_from(&mut self, node: NodeId) -> Range<u32> {
        let Node { cell, feet, is_open, ref links } = self.nodes[node as usize];
        if let Some(known) = links {
            return known.clone();
        }
        let (first, mut state) = (self.links.len(), None);
        for by in AROUND {
            let count = self.links.len();
            for to in self.nodes_in(cell.saturating_add(by)) {
                let (other, scout) = (&self.nodes[to as usize], &self.scout);
                let rise = (other.feet.y - feet.y).abs();
                let is_plain = is_open && other.is_open && rise < scout.radius * 0.02;
                if is_plain
                    || (rise <= scout.rise
                        && scout.walks(
                            state.get_or_insert_with(|| scout.put(feet).0),
                            other.feet,
                            scout.cell,
                            None,
                        ))
                {
                    self.links.push(Link { to, cost: feet.distance(other.feet), steps: None });
                }
            }
            if self.links.len() == count {
                let state = *state.get_or_insert_with(|| self.scout.put(feet).0);
                self.add_leaps(node, &state, by.as_vec2().normalize());
            }
        }
        self.links.extend(self.rides.get(&node).into_iter().flatten().cloned());
        self.nodes[node as usize].links.insert(first as u32..self.links.len() as u32).clone()
    }

    fn add_leaps(&mut self, from: NodeId, state: &CharacterState, ahead: Vec2) {
        let Some(deepest_drop) = self.deepest_drop else { return };
        for (steps, landed) in leaps::from(&self.scout, state, ahead, deepest_drop) {
            if let Some(to) = self.node_by(&landed).filter(|&to| to != from) {
                let is_jump = !matches!(steps[1].by, Travel::Leap { launch: Launch::Drop, .. });
                let link =
                    self.link_through(from, &steps, to, if is_jump { LEAP_COST } else { LEAP_COST * 0.5 });
                self.links.push(link);
            }
        }
    }
}
