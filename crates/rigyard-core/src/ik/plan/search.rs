//! The search for a way, in pieces small enough to stop after any of them.
//!
//! One tree grows from where the limb is, and one from the goals that restarts find. A new goal is
//! tried directly, and then by drawing the limb in from both ends. After that it is RRT-Connect, with
//! two changes for tight places: a branch that meets an obstacle slides along it, and branches of the
//! first tree also reach for the target itself, which finds goals that no restart does.

use glam::Vec3A;

use super::goals;
use super::tree::{Node, Tree};
use crate::def::chain::{Chain, Posture, Random, Stance};
use crate::ik::aim::Aim;
use crate::ik::collide::Floor;
use crate::ik::solve::{Care, Descent, Solver};
use crate::ik::work::Chore;
use crate::parts::Planning;

/// The longest straight edge, as the share of the reach that a link may travel.
const EDGE: f32 = 0.3;
/// The most edges in one branch toward a random posture, another tree, or a point.
const EXPLORING_EDGES: u32 = 4;
const JOINING_EDGES: u32 = 24;
const REACHING_EDGES: u32 = 24;
/// A branch ends at an edge that gains less than this share of what it tried for.
const PROGRESS: f32 = 0.15;
/// Drawing in brings the tip to within this share of the reach from the root.
const DRAWN_IN: f32 = 0.25;
/// This many restarts come before any search.
const FIRST_RESTARTS: u32 = 12;
/// After this many restarts without a goal, there is probably none.
const HOPELESS_RESTARTS: u32 = 48;
/// A tree stops growing at this many nodes, which bounds a checkpoint and the cost of one look-up.
const MAX_NODES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Start,
    Goal,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Start { Self::Goal } else { Self::Start }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Heading {
    Explore(Box<Posture>),
    /// Toward a node of the other tree.
    Join(Node),
    /// The tip toward a point near the root.
    DrawIn(Vec3A),
    /// The tip toward the target.
    Reach,
}

#[derive(Clone, Debug, PartialEq)]
struct Branch {
    side: Side,
    end: Node,
    heading: Heading,
    edges_left: u32,
}

enum Growth {
    Grew(Stance),
    Arrived(Stance),
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Search {
    trees: [Tree; 2],
    /// The branches still to grow, last first.
    branches: Vec<Branch>,
    restarts: u32,
    goals: u32,
    rounds: u32,
}

impl Search {
    pub(super) fn from(chain: &Chain, start: &Stance) -> Self {
        let mut trees = [(); 2].map(|()| Tree::new(chain.links.len()));
        trees[Side::Start as usize].add(None, start);
        Self { trees, branches: Vec::new(), restarts: 0, goals: 0, rounds: 0 }
    }

    pub(super) fn is_promising(&self) -> bool {
        self.goals > 0 || self.restarts < HOPELESS_RESTARTS
    }

    pub(super) fn footprint(&self) -> usize {
        self.trees.iter().map(Tree::footprint).sum()
    }

    fn tree(&self, side: Side) -> &Tree {
        &self.trees[side as usize]
    }

    /// Does one piece of work. The way, once there is one, runs from the start to a goal.
    pub(super) fn work(
        &mut self,
        solver: &mut Solver,
        aim: &Aim,
        settings: &Planning,
        random: &mut Random,
    ) -> Option<Vec<Posture>> {
        solver.space.work.add(Chore::Distance, 1);
        if let Some(branch) = self.branches.pop() {
            return self.grow(solver, branch, aim, settings, random);
        }
        self.rounds += 1;
        let period = if self.goals == 0 { 2 } else { 4 };
        let is_due = self.restarts < FIRST_RESTARTS || self.rounds.is_multiple_of(period);
        if settings.restarts && (is_due || !settings.search) {
            return self.restart(solver, aim, random);
        }
        let side = if self.goals > 0 && random.unit() < 0.5 { Side::Goal } else { Side::Start };
        let toward = solver.stance(solver.chain.sample(&self.tree(Side::Start).posture(Tree::FIRST), random));
        let end = self.nearest(solver, side, &toward)?;
        let heading = Heading::Explore(Box::new(toward.posture));
        self.branches.push(Branch { side, end, heading, edges_left: EXPLORING_EDGES });
        None
    }

    fn nearest(&self, solver: &Solver, side: Side, stance: &Stance) -> Option<Node> {
        solver.space.work.add(Chore::Glance, self.tree(side).size() * stance.posture.len() / 2);
        self.tree(side).nearest(stance)
    }

    fn restart(&mut self, solver: &mut Solver, aim: &Aim, random: &mut Random) -> Option<Vec<Posture>> {
        let start = self.tree(Side::Start).posture(Tree::FIRST);
        self.restarts += 1;
        let goal = goals::restart(solver, &start, aim, self.restarts - 1, random)?;
        if solver.care == Care::Blind || solver.space.is_way_clear(&solver.stance(start.clone()), &goal) {
            return Some(vec![start, goal.posture]);
        }
        self.goals += 1;
        if self.tree(Side::Goal).size() < MAX_NODES {
            let root = self.trees[Side::Goal as usize].add(None, &goal);
            self.draw_in(solver.chain, Side::Goal, root, random);
            if self.goals.is_power_of_two() {
                self.draw_in(solver.chain, Side::Start, Tree::FIRST, random);
            }
        }
        None
    }

    fn draw_in(&mut self, chain: &Chain, side: Side, end: Node, random: &mut Random) {
        let heading = Heading::DrawIn((random.direction() * chain.reach * DRAWN_IN).into());
        self.branches.push(Branch { side, end, heading, edges_left: REACHING_EDGES });
    }

    /// Adds one edge to a branch.
    fn grow(
        &mut self,
        solver: &mut Solver,
        mut branch: Branch,
        aim: &Aim,
        settings: &Planning,
        random: &mut Random,
    ) -> Option<Vec<Posture>> {
        let (side, from) = (branch.side, solver.stance(self.tree(branch.side).posture(branch.end)));
        let growth = match &branch.heading {
            _ if self.tree(side).size() >= MAX_NODES => return None,
            Heading::Explore(posture) => toward_posture(solver, &from, posture),
            Heading::Join(node) => toward_posture(solver, &from, &self.tree(side.other()).posture(*node)),
            Heading::DrawIn(point) => {
                toward_point(solver, &from, *point, |tip| tip.distance(*point) < point.length() * 0.5)
            }
            Heading::Reach => toward_point(solver, &from, aim.point, |tip| aim.is_served(tip)),
        };
        let (goes_on, arrived) = (matches!(growth, Growth::Grew(_)), matches!(growth, Growth::Arrived(_)));
        let end = match growth {
            Growth::Grew(stance) | Growth::Arrived(stance) => {
                branch.end = self.trees[side as usize].add(Some(branch.end), &stance);
                branch.edges_left -= 1;
                stance
            }
            Growth::Stopped => from,
        };
        match branch.heading {
            _ if goes_on && branch.edges_left > 0 => self.branches.push(branch),
            Heading::Join(node) if arrived => {
                let (start, goal) = if side == Side::Start { (branch.end, node) } else { (node, branch.end) };
                return Some(self.way(start, Some(goal)));
            }
            Heading::Reach if arrived => return Some(self.way(branch.end, None)),
            Heading::Explore(_) if branch.edges_left == EXPLORING_EDGES => {}
            Heading::Explore(_) | Heading::DrawIn(_) => {
                if side == Side::Start && settings.search && random.unit() < 0.5 {
                    self.branches.push(Branch {
                        heading: Heading::Reach,
                        edges_left: REACHING_EDGES,
                        ..branch
                    });
                }
                let nearest = self.nearest(solver, side.other(), &end)?;
                let heading = Heading::Join(branch.end);
                self.branches.push(Branch {
                    side: side.other(),
                    end: nearest,
                    heading,
                    edges_left: JOINING_EDGES,
                });
            }
            Heading::Join(_) | Heading::Reach => {}
        }
        None
    }

    /// `start` and `goal` are the same posture in the two trees.
    fn way(&self, start: Node, goal: Option<Node>) -> Vec<Posture> {
        let mut way = self.tree(Side::Start).way_back(start);
        way.reverse();
        way.extend(goal.into_iter().flat_map(|goal| self.tree(Side::Goal).way_back(goal)).skip(1));
        way
    }
}

/// An edge straight toward a posture, or failing that along what is in the way.
fn toward_posture(solver: &mut Solver, from: &Stance, toward: &Posture) -> Growth {
    let chain = solver.chain;
    let mut step = chain.between(&from.posture, toward);
    let travel = chain.travel(&step);
    let share = (chain.reach * EDGE / travel).min(1.0);
    let to =
        solver.stance(if share < 1.0 { chain.advance(&from.posture, &step, share) } else { toward.clone() });
    if solver.space.is_clear(&to.points, Floor::Planned) && solver.space.is_way_clear(from, &to) {
        return if share < 1.0 { Growth::Grew(to) } else { Growth::Arrived(to) };
    }
    let share = share.min(chain.reach * EDGE * 0.5 / travel);
    step.iter_mut().for_each(|step| *step *= share);
    let Some(to) = solver.slide(&solver.spot(from.clone()), &step) else { return Growth::Stopped };
    let gained = travel - chain.travel(&chain.between(&to.stance.posture, toward));
    let serves = gained > travel * share * PROGRESS && solver.space.is_way_clear(from, &to.stance);
    if serves { Growth::Grew(to.stance) } else { Growth::Stopped }
}

/// An edge that takes the tip toward a point.
fn toward_point(
    solver: &mut Solver,
    from: &Stance,
    point: Vec3A,
    is_there: impl Fn(Vec3A) -> bool,
) -> Growth {
    let spot = solver.spot(from.clone());
    let Some(to) = solver.step_toward(&spot, &mut Descent::toward(point), f32::MAX) else {
        return Growth::Stopped;
    };
    let (error, tip) = (from.tip().distance(point), to.stance.tip());
    let gained =
        error - tip.distance(point) > error.min(solver.chain.reach * solver.care.stride()) * PROGRESS;
    if !((gained || is_there(tip)) && solver.space.is_way_clear(from, &to.stance)) {
        Growth::Stopped
    } else if is_there(tip) {
        Growth::Arrived(to.stance)
    } else {
        Growth::Grew(to.stance)
    }
}
