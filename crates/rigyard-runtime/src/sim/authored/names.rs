//! Godot's suffixes and Unreal's prefixes.

use std::collections::HashMap;

use glam::{Affine3A, Quat, Vec3};

use super::Reader;
use super::extensions::placed;
use super::shapes::{hull, used_points};
use rigyard_core::geometry::fit::{Ball, OrientedBox, Rod};
use rigyard_core::parts::quantity::SIZE;
use rigyard_core::parts::{Body, Collider, Dynamics, Part, Shape, rounded};

#[derive(Clone, Copy, PartialEq)]
enum Hint {
    Triangles {
        drawn: bool,
    },
    Hull {
        drawn: bool,
    },
    Rigid,
    LeftOut,
    /// Godot makes something of it that Rigyard has no part for.
    Unknown {
        drawn: bool,
    },
}

const HINTS: [(&str, Hint); 11] = [
    ("col", Hint::Triangles { drawn: true }),
    ("colonly", Hint::Triangles { drawn: false }),
    ("convcol", Hint::Hull { drawn: true }),
    ("convcolonly", Hint::Hull { drawn: false }),
    ("rigid", Hint::Rigid),
    ("noimp", Hint::LeftOut),
    ("navmesh", Hint::Unknown { drawn: false }),
    ("occonly", Hint::Unknown { drawn: false }),
    ("occ", Hint::Unknown { drawn: true }),
    ("vehicle", Hint::Unknown { drawn: true }),
    ("wheel", Hint::Unknown { drawn: true }),
];

/// A name's hint, with what comes before its dash and after its word. Godot looks past numbering.
fn hint_of(name: &str) -> Option<(Hint, [&str; 3])> {
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit() || " ._".contains(c));
    let (stem, word) = unnumbered.rsplit_once(['-', '_', '$'])?;
    let (word, hint) = HINTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word))?;
    Some((*hint, [stem, word, &name[unnumbered.len()..]]))
}

/// A name that Godot takes no hint from, if it would make a collider, a body or a vehicle of this one.
pub fn without_hint(name: &str) -> Option<String> {
    let is_physics = |word: &str| !["navmesh", "occ", "occonly"].contains(&word);
    let mut plain = match hint_of(name).filter(|(_, [_, word, _])| is_physics(word)) {
        Some((_, [stem, word, number])) => format!("{stem} {word}{number}"),
        None => name.to_owned(),
    };
    // After a dollar sign, Godot finds a word anywhere in the name.
    let lower = plain.to_lowercase();
    if HINTS.iter().any(|(word, _)| is_physics(word) && lower.contains(&format!("${word}"))) {
        plain = plain.replace('$', " ");
    }
    (plain != name).then_some(plain)
}

/// Says whether any name asks for collision.
pub(super) fn read(reader: &mut Reader) -> bool {
    let model = reader.model;
    // Where an extension gives a node or its children colliders, the name has been acted on already.
    let mut is_spoken_for = vec![false; reader.nodes.len()];
    for (at, node) in reader.nodes.iter().enumerate().filter(|(_, node)| !node.parts.is_empty()) {
        is_spoken_for[at] = true;
        node.parent.inspect(|&parent| is_spoken_for[parent] = true);
    }
    let mut found = unreal(reader, &is_spoken_for);
    for (at, is_spoken_for) in is_spoken_for.into_iter().enumerate() {
        let in_file = &model.file.json["nodes"][model.nodes[at].in_file];
        let of_mesh = super::extensions::item(&model.file.json["meshes"], &in_file["mesh"]);
        let of_mesh = of_mesh.and_then(|mesh| hint_of(mesh["name"].as_str()?));
        let of_mesh = of_mesh
            .filter(|(hint, _)| matches!(hint, Hint::Triangles { drawn: true } | Hint::Hull { drawn: true }));
        let Some((hint, [_, word, _])) = in_file["name"].as_str().and_then(hint_of).or(of_mesh) else {
            continue;
        };
        let node = &mut reader.nodes[at];
        let (shape, drawn) = match hint {
            Hint::LeftOut => {
                (node.hidden, node.parts) = (true, Vec::new());
                continue;
            }
            // Many a name ends in "_wheel" by chance, so these count only beside others.
            Hint::Unknown { .. } => continue,
            _ if !node.can_collide() => {
                if in_file["mesh"].is_null() || node.render_mesh.is_some() {
                    reader.note(at, format!("-{word} is passed over on a node with no rigid mesh"));
                }
                continue;
            }
            Hint::Triangles { drawn } => (Shape::Mesh, drawn),
            Hint::Hull { drawn } => (hull(points_of(reader, at)), drawn),
            Hint::Rigid => (hull(points_of(reader, at)), true),
        };
        found = true;
        if !drawn {
            reader.nodes[at].undraw();
        }
        if is_spoken_for {
            continue;
        }
        let has_collider = !reader.nodes[at].parts.is_empty();
        if hint == Hint::Rigid {
            reader.nodes[at].parts.insert(0, Part::Body(Body::Dynamic(Dynamics::default())));
        }
        if !has_collider {
            reader.add(at, Part::Collider(Collider::of(shape)));
        }
    }
    for at in (0..reader.nodes.len()).filter(|_| found) {
        if let Some((Hint::Unknown { drawn }, [_, word, _])) = hint_of(&model.nodes[at].name) {
            reader.note(at, format!("-{word} stands for nothing that Rigyard has"));
            if !drawn {
                reader.nodes[at].undraw();
            }
        }
    }
    found
}

fn points_of(reader: &Reader, at: usize) -> Vec<Vec3> {
    reader.nodes[at].render_mesh.as_ref().map_or_else(Vec::new, |render_mesh| used_points(&render_mesh.whole))
}

/// A name, then the same with less and less of its numbering: `_01`, and Blender's `.001`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let (stem, number) = name.rsplit_once(['_', '.'])?;
        (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
    })
}

fn unreal(reader: &mut Reader, is_spoken_for: &[bool]) -> bool {
    let model = reader.model;
    let mut meshes: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.render_mesh.is_some()) {
        meshes.entry(&node.name).or_default().push(at);
    }
    let mut found = false;
    for (at, node) in model.nodes.iter().enumerate() {
        let Some((prefix @ ("UCX" | "UBX" | "USP" | "UCP"), rest)) = node.name.split_once('_') else {
            continue;
        };
        if !reader.nodes[at].can_collide() {
            continue;
        }
        found = true;
        // Of several meshes of one name, the one that it is under or beside.
        let owner = stems(rest).find_map(|stem| meshes.get(stem)).map(|like| {
            let is_near =
                |&other: &usize| node.parent == Some(other) || model.nodes[other].parent == node.parent;
            like.iter().copied().find(is_near).unwrap_or(like[0])
        });
        let owner_from_node = owner.map(|owner| reader.model_from(owner).inverse() * node.model_from_node);
        let (owner, owner_from_node) =
            owner.zip(owner_from_node.filter(Affine3A::is_finite)).unwrap_or_else(|| {
                reader.note(at, "a collision mesh is named after no mesh in the file, and stands by itself");
                (at, Affine3A::IDENTITY)
            });
        let points: Vec<_> =
            points_of(reader, at).into_iter().map(|it| owner_from_node.transform_point3(it)).collect();
        reader.nodes[at].undraw();
        if points.is_empty() || points.iter().any(|point| point.abs().max_element() > SIZE.max) {
            reader.note(at, "a collision mesh is left out, as it is empty or immense");
        } else if !is_spoken_for[at] {
            reader.add(owner, Part::Collider(fitted(prefix, points)));
        }
        // Its collider is on the mesh now, and it would only get in the way of a click.
        reader.nodes[at].hidden =
            owner != at && model.nodes.get(at + 1).is_none_or(|next| next.parent != Some(at));
    }
    found
}

fn fitted(prefix: &str, points: Vec<Vec3>) -> Collider {
    let length = |length: f32| rounded(Vec3::splat(length), 1e5).x.max(SIZE.min);
    let (shape, centre, rotation) = match prefix {
        "UBX" => {
            let OrientedBox { centre, rotation, size } = OrientedBox::around(&points);
            (Shape::cuboid(size.map(length)), centre, rotation)
        }
        "USP" => {
            let Ball { centre, radius } = Ball::around(points);
            (Shape::sphere(length(radius)), centre, Quat::IDENTITY)
        }
        "UCP" => {
            let Rod { centre, axis, radius, height } = Rod::capsule_around(&points);
            (Shape::capsule(length(radius), length(height)), centre, Quat::from_rotation_arc(Vec3::Y, axis))
        }
        _ => return Collider::of(hull(points)),
    };
    placed(Collider::of(shape), &Affine3A::from_rotation_translation(rotation, centre))
}
