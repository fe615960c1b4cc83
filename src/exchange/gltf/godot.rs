//! What Godot makes of a file beyond its extensions: hints in names, and one-sided triangles.

use serde_json::Value;

use super::Exporter;
use crate::analysis::flipped::{self, FlippedFaces};
use crate::sim::authored::without_hint;
use crate::sim::{Notes, Scene};
use crate::wording::counted;

/// Takes the hints out of the names of nodes and meshes.
pub(super) fn rename(exporter: &mut Exporter) {
    for list in ["nodes", "meshes"] {
        let items = exporter.out.json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for name in items.filter_map(|item| item.get_mut("name")) {
            let Some((old, plain)) = name.as_str().and_then(|old| Some((old, without_hint(old)?))) else {
                continue;
            };
            exporter.notes.add(
                "the dash is taken out of a name that Godot would add a second collider or a vehicle for",
                old,
            );
            *name = plain.into();
        }
    }
}

pub(super) fn note_flipped_faces(scene: &Scene, notes: &mut Notes) {
    for FlippedFaces { collider, faces, at, .. } in flipped::find(&scene.def) {
        let (name, faces) =
            (scene.name(scene.def.colliders[collider].object), counted(faces.len(), "face", "faces"));
        let text = "Godot's triangle colliders are one-sided, so each flipped face is a hole; mend them, or turn on Backface Collision";
        notes.add(text, &format!("{name}: {faces}, one at {:.2}, {:.2}, {:.2}", at.x, at.y, at.z));
    }
}
