//! Every enter, exit, fired wire and broken joint of the run so far.

use std::collections::HashSet;

use egui::Ui;

use crate::analysis::wires;
use crate::editor::{Intent, Run};
use crate::physics::{Event, EventKind};
use crate::sim::Scene;
use crate::ui::widgets::table::{Column, Line, rows};
use crate::ui::{Cx, icons, widgets};

const COLUMNS: [Column; 5] = [
    Column::number("Tick", 0.45),
    Column::number("Time (s)", 0.6),
    Column::text("Event", 1.1),
    Column::text("Object", 1.4),
    Column::text("With", 2.4),
];
const KINDS: [EventKind; 7] = [
    EventKind::CollisionEnter,
    EventKind::CollisionExit,
    EventKind::TriggerEnter,
    EventKind::TriggerExit,
    EventKind::JointBreak,
    EventKind::WireFired,
    EventKind::Finish,
];

#[derive(Default)]
pub(crate) struct Events {
    search: String,
    hidden: HashSet<EventKind>,
    selection_only: bool,
}

/// What caused what, for the event of a wire.
fn causes(run: &Run, event: &Event) -> Option<String> {
    let firings = run.recording.firings(event.tick).take_while(|it| it.tick == event.tick);
    let own = firings.filter(|it| {
        (it.object, it.target) == (event.a, event.b)
            && matches!(event.kind, EventKind::WireFired | EventKind::Finish)
    });
    own.map(|it| wires::firing(&run.scene, it)).reduce(|all, next| format!("{all}. {next}"))
}

pub(crate) fn describe(run: &Run, event: &Event) -> String {
    let scene = &run.scene;
    if let Some(causes) = causes(run, event) {
        return causes;
    }
    format!("{}: {} and {}", widgets::humanised(event.kind.key()), scene.name(event.a), other(scene, event))
}

fn other<'a>(scene: &'a Scene, event: &Event) -> &'a str {
    if event.kind == EventKind::JointBreak && event.a == event.b { "the world" } else { scene.name(event.b) }
}

impl Events {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(run) = cx.editor.run() else { return };
        let scene = &run.scene;
        ui.horizontal_wrapped(|ui| {
            widgets::search(ui, &mut self.search, "Filter by name", 120.0);
            for kind in KINDS {
                if widgets::chip(ui, !self.hidden.contains(&kind), &widgets::humanised(kind.key())).clicked()
                    && !self.hidden.remove(&kind)
                {
                    self.hidden.insert(kind);
                }
            }
            self.selection_only ^= widgets::chip(ui, self.selection_only, "Selection only").clicked();
        });
        let search = self.search.trim().to_lowercase();
        let named = scene
            .nodes
            .iter()
            .filter(|node| !search.is_empty() && node.object.name.to_lowercase().contains(&search));
        let named: crate::geometry::QuickSet<_> = named.map(|node| node.object.id).collect();
        let selected = cx.editor.attended();
        let wanted = |event: &&Event| {
            !self.hidden.contains(&event.kind)
                && (search.is_empty() || event.involves(&named))
                && (!self.selection_only || event.involves(&selected))
        };
        let events: Vec<_> = run.recording.events().filter(wanted).collect();
        if events.is_empty() {
            let text = match run.recording.events().next() {
                Some(_) => "No event gets through these filters",
                None => "Collisions, triggers, wires and broken joints are listed here as the run finds them",
            };
            return widgets::empty(ui, icons::ICON_BOLT, text);
        }
        let latest =
            events.partition_point(|event| event.tick <= cx.editor.transport().playhead).checked_sub(1);
        let rows = rows(ui, &COLUMNS, events.len(), latest, |index| {
            let Event { tick, kind, a, .. } = *events[index];
            let seconds = format!("{:.2}", tick as f32 * scene.def.settings.dt());
            Line {
                cells: [
                    tick.to_string(),
                    seconds,
                    widgets::humanised(kind.key()),
                    scene.name(a).to_owned(),
                    causes(run, events[index]).unwrap_or_else(|| other(scene, events[index]).to_owned()),
                ],
                tint: cx.colours.of_event(kind),
                highlighted: tick == cx.editor.transport().playhead,
            }
        });
        for (event, response) in rows.into_iter().map(|(index, response)| (*events[index], response)) {
            let response = match causes(run, &event) {
                Some(causes) => response.on_hover_text(causes),
                None => response,
            };
            if response.clicked() {
                cx.send(Intent::ShowEvent(event));
            }
            response.context_menu(|ui| crate::ui::offers::of_event(ui, cx, event));
        }
    }
}
