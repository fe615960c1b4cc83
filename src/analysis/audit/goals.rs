//! Goals that the character cannot get to, and the states from which it no longer can.

use glam::{Vec3, Vec3Swizzles};

use super::cluster::{clusters, flood, thinned};
use super::explore::Explorer;
use super::finding::FindingDraft;
use super::graph::{Node, NodeId};
use super::obstacle::{Obstacle, Regions};
use super::pilot::Pilot;
use super::places::PlaceId;
use super::player::{Aim, Player, Setback};
use super::replay::{Replay, Witness};
use super::survey::Survey;
use crate::parts::{FindingKind, ObjectId};

/// Points of no return within this many of the smallest tiles of each other are one dead end.
const LINK: f32 = 3.5;

/// A take that finishes the level.
#[derive(Clone, Debug, PartialEq)]
pub struct Finish {
    pub goal: ObjectId,
    /// Its `tick` is the one at which the level is finished.
    pub replay: Replay,
}

/// For each goal, a take that gets there or the finding that none does.
pub(crate) fn play(
    explorer: &Explorer,
    survey: &Survey,
    player: &Player,
) -> (Vec<Finish>, Vec<FindingDraft>) {
    let (level, mut finishes, mut drafts) = (explorer.level, Vec::new(), Vec::new());
    let regions = std::cell::LazyCell::new(|| Regions::new(explorer, survey));
    for (nth, &goal) in level.subject.goals.iter().enumerate() {
        let name = level.scene.name(goal);
        match player.play(&Aim::Goal(nth)) {
            Ok(replay) => finishes.push(Finish { goal, replay }),
            Err(None) => {
                let is_cut_short = explorer.has_too_many_states || !explorer.frontier.is_empty();
                let within = if is_cut_short { " within what was explored" } else { "" };
                let Obstacle { near, far, why } = regions.explain(goal);
                drafts.push(draft(explorer, near, far, format!("Cannot get to {name:?}{within}: {why}")));
            }
            Err(Some(Setback { at, toward, blocker })) => {
                let why = blocker.map_or("it fails each time".to_owned(), |it| {
                    format!("{:?} stops it each time", level.scene.name(it))
                });
                drafts.push(draft(
                    explorer,
                    at,
                    toward,
                    format!("Finds a way to {name:?}, but cannot play it: {why}"),
                ));
            }
        }
    }
    (finishes, drafts)
}

/// Its take goes as far as the character gets, and tries once more.
fn draft(explorer: &Explorer, near: Vec3, far: Vec3, text: String) -> FindingDraft {
    let (level, places) = (explorer.level, &explorer.places);
    let away = |id: &PlaceId| places[*id].feet().distance_squared(near);
    let from = places
        .ids()
        .filter(|&id| places[id].is_reached)
        .min_by(|a, b| away(a).total_cmp(&away(b)))
        .unwrap_or(PlaceId::START);
    let (pilot, mut attempt) = (&mut Pilot::new(level), places[from].set_off(&places[from].arrangement));
    pilot.jump(&mut attempt, (far - near).xz().normalize_or_zero());
    let witness = Witness {
        is_whole: true,
        ..Witness::new(from, &attempt.arrangement, attempt.inputs, places[from].feet())
    };
    FindingDraft {
        kind: FindingKind::Unreachable,
        position: near,
        text,
        points: vec![near],
        stray: None,
        blocker: None,
        witness,
    }
}

/// A dead end is where the character could finish in some other state. Where it never could is a trap.
pub(crate) fn dead_ends(explorer: &Explorer) -> Vec<FindingDraft> {
    let (level, places, graph) = (explorer.level, &explorer.places, &explorer.graph);
    let finishes = |node: &Node| node.edges.iter().any(|edge| edge.finishes.is_some());
    if !graph.nodes.iter().any(finishes) {
        return Vec::new();
    }
    let is_alive = graph.leading_to(|node| node.is_frontier || finishes(node));
    let mut entries = vec![Vec::new(); places.len()];
    places
        .ids()
        .for_each(|place| places[place].exits.iter().for_each(|exit| entries[exit.to.0].push(place.0)));
    let mut could_finish = vec![false; places.len()];
    for node in graph.nodes.iter().filter(|node| finishes(node)) {
        flood(node.place.0, &mut could_finish, |place| entries[place].iter().copied());
    }
    // The level is over at a goal, and a while in which doors are closing is judged by what it comes to.
    let is_hurried = |node: usize| explorer.situations[graph.nodes[node].situation].hurry.is_some();
    let onward = |node: usize| {
        graph.nodes[node].edges.iter().filter(|edge| edge.finishes.is_none()).map(|edge| edge.to.index())
    };
    let mut came_from = vec![0; graph.nodes.len()];
    let played = flood(NodeId::START.index(), &mut vec![false; graph.nodes.len()], |node| {
        let next: Vec<_> = onward(node).filter(|_| is_alive[node] || is_hurried(node)).collect();
        next.iter().for_each(|&to| came_from[to] = if came_from[to] == 0 { node } else { came_from[to] });
        next
    });
    let lost = played
        .into_iter()
        .filter(|&node| !is_alive[node] && !is_hurried(node) && could_finish[graph.nodes[node].place.0]);
    let lost: Vec<_> = lost.collect();
    let feet = |node: &usize| places[graph.nodes[*node].place].feet();

    // The ways into one lost state are one finding, however far apart they are.
    let (mut drafts, mut seen) = (Vec::new(), vec![false; graph.nodes.len()]);
    for cluster in clusters(&lost, level.tiles.finest * LINK, feet) {
        let (first, is_known) = (*cluster[0], cluster.iter().any(|&&node| seen[node]));
        cluster.iter().for_each(|&&node| _ = flood(node, &mut seen, onward));
        if !is_known {
            let (node, position) = (&graph.nodes[first], feet(&first));
            let witness = Witness::new(node.place, &places[node.place].arrangement, Vec::new(), position);
            drafts.push(FindingDraft {
                kind: FindingKind::DeadEnd,
                position,
                text: describe(explorer, node, &graph.nodes[came_from[first]], &is_alive),
                points: thinned(cluster.iter().map(|node| feet(node)), level.tiles.finest * 0.5, |&point| {
                    point
                }),
                stray: None,
                blocker: None,
                witness: Witness { is_whole: true, situation: Some(node.situation), ..witness },
            });
        }
    }
    drafts
}

/// Says how the lost state differs from the most alike one in which the level can be finished from the same place.
fn describe(explorer: &Explorer, lost: &Node, before: &Node, is_alive: &[bool]) -> String {
    let (level, graph, own) = (explorer.level, &explorer.graph, explorer.situations.state_of(lost.situation));
    let differences = |node: &NodeId| {
        let other = explorer.situations.state_of(graph[*node].situation);
        let lacking = other
            .logic
            .flags
            .iter()
            .filter(|it| !own.logic.flags.contains(it))
            .map(|it| format!("without the flag {:?}", it.0));
        let extra = own
            .logic
            .flags
            .iter()
            .filter(|it| !other.logic.flags.contains(it))
            .map(|it| format!("with the flag {:?}", it.0));
        let moved = super::machinery::members(own.arrangement.differences(&other.arrangement))
            .filter(|&at| level.machinery.mechanisms[at].is_solid);
        let moved = moved
            .map(|at| format!("with {:?} as it is", level.scene.name(level.machinery.mechanisms[at].object)));
        lacking.chain(extra).chain(moved).collect::<Vec<_>>()
    };
    let is_lasting = |node: &&NodeId| {
        is_alive[node.index()] && explorer.situations[graph[**node].situation].hurry.is_none()
    };
    let least = graph
        .at(lost.place)
        .iter()
        .filter(is_lasting)
        .map(differences)
        .filter(|it| !it.is_empty())
        .min_by_key(Vec::len);
    let drop = explorer.places[before.place].feet().y - explorer.places[lost.place].feet().y;
    let how = if drop > level.jump_height.max(level.climb) {
        format!("Drops {drop:.1} m")
    } else {
        "Gets here".to_owned()
    };
    format!(
        "{how}{}, and can no longer finish",
        least.map_or(String::new(), |it| format!(" {}", it.join(" and ")))
    )
}
