//! RRT-Connect, in iterations small enough for the tick's budget to stop after any of them.
//!
//! One tree grows from the limb's configuration, and one from the goals that restarts find. A new goal is
//! first tried by a direct edge, and then by retracting the limb from both ends. Two changes to plain
//! RRT-Connect help in tight places: a branch that meets an obstacle slides along it, and branches of the
//! start tree also reach for the target by IK, which finds goals that no restart does.

use super::goal::Goal;
use super::restarts::{self, RestartFailure};
use super::tree::{NodeId, SearchTree};
use crate::def::chain::{Chain, ChainPose, Configuration, CounterRng};
use crate::geometry::SimdVec3;
use crate::ik::collide::MarginLevel;
use crate::ik::solve::{CollisionMode, Descent, Solver};
use crate::ik::work::WorkKind;
use crate::parts::Planning;

/// The longest edge, as the fraction of the reach that a link may travel along it.
const MAX_EDGE: f32 = 0.3;
/// The most edges in one branch toward a random sample, the other tree, and a point for the tip.
const MAX_SAMPLE_EDGES: u32 = 4;
const MAX_CONNECT_EDGES: u32 = 24;
const MAX_REACH_EDGES: u32 = 24;
/// A branch is trapped when an edge gains less than this fraction of the distance that it tried for.
const MIN_PROGRESS: f32 = 0.15;
/// Retracting moves the tip toward a point this fraction of the reach from the root.
const RETRACTED_RADIUS: f32 = 0.25;
/// This many restarts come before the first random sample.
const FIRST_RESTARTS: u32 = 12;
/// After this many restarts without a goal, there is probably no goal.
const HOPELESS_RESTARTS: u32 = 48;
/// The same, where the joints can meet the goal and only obstacles are in the way.
const OBSTRUCTED_RESTARTS: u32 = 256;
/// A tree stops growing at this many nodes, which bounds a checkpoint's size and a nearest-neighbour query's
/// cost.
const MAX_NODES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
enum TreeSide {
    Start,
    Goal,
}

impl TreeSide {
    fn other(self) -> Self {
        if self == Self::Start { Self::Goal } else { Self::Start }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum BranchTarget {
    Sample(Box<Configuration>),
    /// A node of the other tree.
    Connect(NodeId),
    /// A point near the root, for the tip.
    Retract(SimdVec3),
    /// The limb's target, for the tip.
    Reach,
}

#[derive(Clone, Debug, PartialEq)]
struct Branch {
    side: TreeSide,
    end: NodeId,
    toward: BranchTarget,
    edges_left: u32,
}

enum Extension {
    Advanced(ChainPose),
    Reached(ChainPose),
    Trapped,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct RrtConnect {
    trees: [SearchTree; 2],
    /// A stack of the branches still to extend.
    branches: Vec<Branch>,
    restarts: u32,
    /// The restarts that met the goal, but not clear of the obstacles.
    obstructed: u32,
    goals: u32,
    rounds: u32,
}

impl RrtConnect {
    pub(super) fn new(chain: &Chain, start: &ChainPose) -> Self {
        let mut trees = [(); 2].map(|()| SearchTree::new(chain.links.len()));
        trees[TreeSide::Start as usize].add(None, start);
        Self { trees, branches: Vec::new(), restarts: 0, obstructed: 0, goals: 0, rounds: 0 }
    }

    pub(super) fn is_promising(&self) -> bool {
        self.goals > 0 || self.restarts < HOPELESS_RESTARTS
    }

    /// Whether so many restarts have found no goal that a lesser goal is the better use of the time.
    pub(super) fn is_hopeless(&self) -> bool {
        self.goals == 0
            && self.restarts >= if self.obstructed > 0 { OBSTRUCTED_RESTARTS } else { HOPELESS_RESTARTS }
    }

    pub(super) fn node_count(&self) -> usize {
        self.trees.iter().map(SearchTree::node_count).sum()
    }

    pub(super) fn footprint(&self) -> usize {
        self.trees.iter().map(SearchTree::footprint).sum()
    }

    fn tree(&self, side: TreeSide) -> &SearchTree {
        &self.trees[side as usize]
    }

    /// Runs one iteration: an edge, a restart or a random sample. Returns the path from the start to a goal
    /// once there is one.
    pub(super) fn advance(
        &mut self,
        solver: &mut Solver,
        goal: &Goal,
        settings: &Planning,
        rng: &mut CounterRng,
    ) -> Option<Vec<Configuration>> {
        solver.env.work.add(WorkKind::Distance, 1);
        if let Some(branch) = self.branches.pop() {
            return self.extend_branch(solver, branch, goal, settings, rng);
        }
        self.rounds += 1;
        let period = if self.goals == 0 { 2 } else { 4 };
        let is_due = self.restarts < FIRST_RESTARTS || self.rounds.is_multiple_of(period);
        if settings.restarts && (is_due || !settings.search) {
            return self.restart(solver, goal, rng);
        }
        let side = if self.goals > 0 && rng.unit() < 0.5 { TreeSide::Goal } else { TreeSide::Start };
        let toward =
            solver.pose(solver.chain.sample(&self.tree(TreeSide::Start).config(SearchTree::FIRST), rng));
        let end = self.nearest(solver, side, &toward)?;
        let toward = BranchTarget::Sample(Box::new(toward.config));
        self.branches.push(Branch { side, end, toward, edges_left: MAX_SAMPLE_EDGES });
        None
    }

    fn nearest(&self, solver: &Solver, side: TreeSide, pose: &ChainPose) -> Option<NodeId> {
        solver.env.work.add(WorkKind::BoundsTest, self.tree(side).node_count() * pose.config.len() / 2);
        self.tree(side).nearest(pose)
    }

    fn restart(
        &mut self,
        solver: &mut Solver,
        goal: &Goal,
        rng: &mut CounterRng,
    ) -> Option<Vec<Configuration>> {
        let start = self.tree(TreeSide::Start).config(SearchTree::FIRST);
        self.restarts += 1;
        let found = restarts::sample_goal(solver, &start, goal, self.restarts - 1, rng);
        self.obstructed += u32::from(matches!(found, Err(RestartFailure::Obstructed)));
        let goal = found.ok()?;
        if solver.collision_mode == CollisionMode::Ignore
            || solver.env.is_edge_clear(&solver.pose(start.clone()), &goal)
        {
            return Some(vec![start, goal.config]);
        }
        self.goals += 1;
        if self.tree(TreeSide::Goal).node_count() < MAX_NODES {
            let root = self.trees[TreeSide::Goal as usize].add(None, &goal);
            self.retract(solver.chain, TreeSide::Goal, root, rng);
            if self.goals.is_power_of_two() {
                self.retract(solver.chain, TreeSide::Start, SearchTree::FIRST, rng);
            }
        }
        None
    }

    fn retract(&mut self, chain: &Chain, side: TreeSide, end: NodeId, rng: &mut CounterRng) {
        let toward = BranchTarget::Retract((rng.direction() * chain.reach * RETRACTED_RADIUS).into());
        self.branches.push(Branch { side, end, toward, edges_left: MAX_REACH_EDGES });
    }

    /// Adds one edge to a branch.
    fn extend_branch(
        &mut self,
        solver: &mut Solver,
        mut branch: Branch,
        goal: &Goal,
        settings: &Planning,
        rng: &mut CounterRng,
    ) -> Option<Vec<Configuration>> {
        let (side, from) = (branch.side, solver.pose(self.tree(branch.side).config(branch.end)));
        let extension = match &branch.toward {
            _ if self.tree(side).node_count() >= MAX_NODES => return None,
            BranchTarget::Sample(config) => extend_toward_config(solver, &from, config),
            BranchTarget::Connect(node) => {
                extend_toward_config(solver, &from, &self.tree(side.other()).config(*node))
            }
            BranchTarget::Retract(point) => {
                let is_there = |pose: &ChainPose| pose.tip().distance(*point) < point.length() * 0.5;
                extend_by_descent(solver, &from, Descent::toward(*point), is_there)
            }
            BranchTarget::Reach => extend_by_descent(solver, &from, goal.descent(), |pose| goal.is_met(pose)),
        };
        let (goes_on, arrived) =
            (matches!(extension, Extension::Advanced(_)), matches!(extension, Extension::Reached(_)));
        let end = match extension {
            Extension::Advanced(pose) | Extension::Reached(pose) => {
                branch.end = self.trees[side as usize].add(Some(branch.end), &pose);
                branch.edges_left -= 1;
                pose
            }
            Extension::Trapped => from,
        };
        match branch.toward {
            _ if goes_on && branch.edges_left > 0 => self.branches.push(branch),
            BranchTarget::Connect(node) if arrived => {
                let (start, goal) =
                    if side == TreeSide::Start { (branch.end, node) } else { (node, branch.end) };
                return Some(self.path(start, Some(goal)));
            }
            BranchTarget::Reach if arrived => return Some(self.path(branch.end, None)),
            BranchTarget::Sample(_) if branch.edges_left == MAX_SAMPLE_EDGES => {}
            BranchTarget::Sample(_) | BranchTarget::Retract(_) => {
                if side == TreeSide::Start && settings.search && rng.unit() < 0.5 {
                    self.branches.push(Branch {
                        toward: BranchTarget::Reach,
                        edges_left: MAX_REACH_EDGES,
                        ..branch
                    });
                }
                let nearest = self.nearest(solver, side.other(), &end)?;
                let toward = BranchTarget::Connect(branch.end);
                self.branches.push(Branch {
                    side: side.other(),
                    end: nearest,
                    toward,
                    edges_left: MAX_CONNECT_EDGES,
                });
            }
            BranchTarget::Connect(_) | BranchTarget::Reach => {}
        }
        None
    }

    /// Joins the trees' paths. `start` and `goal` are the same configuration in the two trees.
    fn path(&self, start: NodeId, goal: Option<NodeId>) -> Vec<Configuration> {
        let mut path = self.tree(TreeSide::Start).path_to_root(start);
        path.reverse();
        path.extend(goal.into_iter().flat_map(|goal| self.tree(TreeSide::Goal).path_to_root(goal)).skip(1));
        path
    }
}

/// Tries a straight edge toward a configuration, and failing that an edge that slides along the obstacle.
fn extend_toward_config(solver: &mut Solver, from: &ChainPose, toward: &Configuration) -> Extension {
    let chain = solver.chain;
    let mut step = chain.difference(&from.config, toward);
    let travel = chain.estimate_travel(&step);
    let fraction = (chain.reach * MAX_EDGE / travel).min(1.0);
    let to = solver.pose(if fraction < 1.0 {
        chain.integrate(&from.config, &step, fraction)
    } else {
        toward.clone()
    });
    if solver.env.is_clear(&to, MarginLevel::Planned) && solver.env.is_edge_clear(from, &to) {
        return if fraction < 1.0 { Extension::Advanced(to) } else { Extension::Reached(to) };
    }
    let fraction = fraction.min(chain.reach * MAX_EDGE * 0.5 / travel);
    step.iter_mut().for_each(|step| *step *= fraction);
    let Some(to) = solver.slide(&solver.with_contacts(from.clone()), &step) else {
        return Extension::Trapped;
    };
    let gained = travel - chain.estimate_travel(&chain.difference(&to.pose.config, toward));
    let is_useful = gained > travel * fraction * MIN_PROGRESS && solver.env.is_edge_clear(from, &to.pose);
    if is_useful { Extension::Advanced(to.pose) } else { Extension::Trapped }
}

/// Tries an edge of one IK step toward a descent's goal.
fn extend_by_descent(
    solver: &mut Solver,
    from: &ChainPose,
    mut descent: Descent,
    is_there: impl Fn(&ChainPose) -> bool,
) -> Extension {
    let iterate = solver.with_contacts(from.clone());
    let Some(to) = solver.step_toward(&iterate, &mut descent, f32::MAX) else {
        return Extension::Trapped;
    };
    let (reach, has_arrived) = (solver.chain.reach, is_there(&to.pose));
    let error = descent.error(from, reach);
    let gained = error - descent.error(&to.pose, reach)
        > error.min(reach * solver.collision_mode.max_tip_step()) * MIN_PROGRESS;
    if !((gained || has_arrived) && solver.env.is_edge_clear(from, &to.pose)) {
        Extension::Trapped
    } else if has_arrived {
        Extension::Reached(to.pose)
    } else {
        Extension::Advanced(to.pose)
    }
}
