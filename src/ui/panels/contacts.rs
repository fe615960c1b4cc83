//! The points at which things touch at the playhead.

use std::collections::HashSet;

use egui::Ui;

use crate::editor::Intent;
use crate::physics::Contact;
use crate::ui::widgets::table::{Column, Line, table};
use crate::ui::{Cx, icons, widgets};

const COLUMNS: [Column; 6] = [
    Column::text("Object", 1.2),
    Column::text("Touches", 1.2),
    Column::number("Point (m)", 1.5),
    Column::number("Normal", 1.4),
    Column::number("Depth (mm)", 1.0),
    Column::number("Impulse (N·s)", 1.1),
];

pub(crate) fn contacts(ui: &mut Ui, cx: &mut Cx) {
    let Some(run) = cx.editor.run() else { return };
    let (scene, def) = (&run.scene, &run.scene.def);
    let objects = |contact: &Contact| contact.colliders.map(|it| def.owner(&def.colliders[it.0]));
    let watched: HashSet<_> = cx.editor.watched().into_iter().collect();
    let wanted =
        |contact: &&Contact| watched.is_empty() || objects(contact).iter().any(|it| watched.contains(it));
    let contacts: Vec<_> = run.moment.contacts.iter().filter(wanted).collect();
    if contacts.is_empty() {
        let what =
            if watched.is_empty() { "No body touches anything" } else { "The selection touches nothing" };
        return widgets::empty(
            ui,
            icons::ICON_JOIN_INNER,
            &format!("{what} at this tick. Play, or step with the arrow keys."),
        );
    }
    let clicked = table(ui, &COLUMNS, contacts.len(), None, |index| {
        let contact = contacts[index];
        let [a, b] = objects(contact).map(|id| scene.name(id).to_owned());
        let vector = |v: glam::Vec3| {
            v.to_array().map(|x| format!("{:.2}", (x * 100.0).round() / 100.0 + 0.0)).join(", ")
        };
        let (depth, impulse) = (format!("{:.2}", contact.depth * 1000.0), format!("{:.3}", contact.impulse));
        Line {
            cells: [a, b, vector(contact.point), vector(contact.normal), depth, impulse],
            tint: cx.colours.contact,
            highlighted: false,
        }
    });
    if let Some(index) = clicked {
        cx.send(Intent::Select(objects(contacts[index]).into()));
    }
}
