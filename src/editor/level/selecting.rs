//! Finding objects by a filter or by likeness, and naming many at once.

use crate::analysis::fit::listing::shape_name;
use crate::parts::field::Choice;
use crate::parts::{Body, ObjectId, Part};
use crate::project::{Look, matches_pattern};
use crate::sim::{Scene, SceneNode};

/// Words that an object must all meet. One is a part of its name, or a pattern for the whole if it has `*` or `?`.
/// `kind:` goes by what the object is, and a leading `-` leaves out.
pub struct Filter(Vec<(bool, Term)>);

enum Term {
    Name(String),
    Kind(String),
}

impl Filter {
    pub fn new(text: &str) -> Self {
        let term = |word: &str| {
            let (is_wanted, word) = word
                .strip_prefix('-')
                .filter(|rest| !rest.is_empty())
                .map_or((true, word), |rest| (false, rest));
            let kind = word.strip_prefix("kind:").map(|kind| Term::Kind(kind.to_owned()));
            (is_wanted, kind.unwrap_or_else(|| Term::Name(word.to_owned())))
        };
        Self(text.to_lowercase().split_whitespace().map(term).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn admits(&self, scene: &Scene, node: &SceneNode) -> bool {
        self.0.iter().all(|(is_wanted, term)| {
            *is_wanted
                == match term {
                    Term::Name(word) if word.contains(['*', '?']) => matches_pattern(word, &node.object.name),
                    Term::Name(word) => node.object.name.to_lowercase().contains(word),
                    Term::Kind(kind) => kinds(scene, node)
                        .any(|it| it.get(..kind.len()).is_some_and(|it| it.eq_ignore_ascii_case(kind))),
                }
        })
    }
}

/// Its parts, the shapes of its colliders, the motion of its body, and its look.
fn kinds<'a>(scene: &Scene, node: &'a SceneNode) -> impl Iterator<Item = &'static str> + 'a {
    let of_part = |part: &Part| {
        let detail = match part {
            Part::Collider(collider) => {
                [Some(shape_name(&collider.shape)), collider.trigger.then_some("trigger")]
            }
            Part::Body(body) => [Some(Body::chosen_name(body)), None],
            _ => [None; 2],
        };
        detail.into_iter().flatten().chain([part.kind().name()])
    };
    let look = match &node.object.look {
        Some(Look::Blockout(blockout)) => [Some("blockout"), Some(blockout.piece.chosen_name())],
        Some(Look::Model { .. }) => [Some("model"), None],
        Some(Look::Node { .. }) => [Some("art"), None],
        _ => [super::prefabs::instance_at(&scene.project, node.object.id).map(|_| "prefab"), None],
    };
    node.object.parts.iter().flat_map(of_part).chain(look.into_iter().flatten())
}

#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Prefab(usize),
    Mesh(u64),
    Parts(Vec<&'static str>),
}

/// Instances of one prefab, objects with one mesh, or else those of the same kinds of part.
pub(super) fn similar(scene: &Scene, objects: &[ObjectId]) -> Vec<ObjectId> {
    let likeness =
        |node: &SceneNode| match (node.art(), super::prefabs::instance_at(&scene.project, node.object.id)) {
            (_, Some(instance)) => Likeness::Prefab(instance.prefab),
            (Some(mesh), _) => Likeness::Mesh(mesh.key()),
            _ => Likeness::Parts(kinds(scene, node).collect()),
        };
    let wanted: std::collections::HashSet<_> =
        objects.iter().filter_map(|&id| scene.node(id)).map(likeness).collect();
    scene.nodes.iter().filter(|node| wanted.contains(&likeness(node))).map(|node| node.object.id).collect()
}

/// The new name of the object at `nth`, from 0. `with` replaces `find`, or the whole name if that is empty. In it,
/// `*` is the old name, and a run of `#` is the count from 1 with that many digits.
pub fn renamed(old: &str, nth: usize, find: &str, with: &str) -> String {
    let letters: Vec<char> = with.chars().collect();
    let runs = letters.chunk_by(|a, b| *a == '#' && *b == '#').map(|run| match run[0] {
        '#' => format!("{:0width$}", nth + 1, width = run.len()),
        '*' => old.to_owned(),
        letter => letter.to_string(),
    });
    let new: String = runs.collect();
    if find.is_empty() { new } else { old.replace(find, &new) }.trim().to_owned()
}
