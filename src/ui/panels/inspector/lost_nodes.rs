//! The nodes that a project names and their file no longer has, each with a choice of another.

use std::collections::HashSet;

use egui::{ComboBox, PopupCloseBehavior, Ui};

use crate::editor::Edit;
use crate::model::Model;
use crate::project::{Look, NodePath, SourceId};
use crate::ui::Cx;
use crate::ui::widgets::{self, fields};

/// A file that was swapped for quite another loses every node.
const MOST_ROWS: usize = 20;
const MOST_CHOICES: usize = 30;

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, source: SourceId) {
    let scene = cx.editor.scene();
    let Some(model) = scene.model(source) else { return };
    let shows_it = |id| scene.node(id).is_some_and(|node| node.object.look == Some(Look::Model { source }));
    let changed = scene.orphans.iter().filter(|orphan| shows_it(orphan.of)).map(|orphan| &orphan.node);
    let shown = scene.notable().filter_map(|node| match &node.object.look {
        Some(Look::Node { source: of, node: path })
            if *of == source && node.render_mesh.is_none() && node.triangles.is_none() =>
        {
            Some(path)
        }
        _ => None,
    });
    let mut seen = HashSet::new();
    let lost: Vec<_> = changed.chain(shown).filter(|&path| seen.insert(path)).take(MOST_ROWS).collect();
    if !lost.is_empty() {
        widgets::note(ui, "These nodes are no longer in the file. If one was renamed, choose its new name.");
    }
    for path in lost {
        let name = path.rsplit('/').next().unwrap_or_default();
        fields::labelled(ui, name, &format!("It was at {path}."), 0.0, |ui| {
            let list = ComboBox::from_id_salt(path).selected_text("Choose…").width(ui.available_width());
            let list = list.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
                let id = egui::Id::unique(("lost node", path));
                let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
                widgets::search(ui, &mut search, "Search nodes", 180.0);
                for (label, to) in choices(model, name, &search, &scene.project.nodes_used(source)) {
                    let choice = ui.selectable_label(false, label).on_hover_text(&**to);
                    if choice.accessible_name(format!("It is now {label}")).clicked() {
                        cx.send(Edit::FollowNodes { source, renames: vec![(path.clone(), to.clone())] });
                    }
                }
                ui.data_mut(|data| data.insert_temp(id, search));
            });
            list.response.accessible_name(format!("New name of {name}"));
        });
    }
}

/// The nodes that nothing is said of yet, with the names most like the lost one first.
fn choices<'a>(
    model: &'a Model,
    lost: &str,
    search: &str,
    used: &[&NodePath],
) -> Vec<(&'a str, &'a NodePath)> {
    let (lost, search) = (lost.to_lowercase(), search.to_lowercase());
    let free = model.nodes.iter().filter(|node| used.binary_search(&&node.path).is_err());
    let named = free.map(|node| (node.name.to_lowercase(), node)).filter(|(name, _)| name.contains(&search));
    let mut scored: Vec<_> = named.map(|(name, node)| (strsim::jaro_winkler(&name, &lost), node)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(MOST_CHOICES).map(|(_, node)| (node.name.as_str(), &node.path)).collect()
}
