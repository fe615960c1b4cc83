//! The exports that a project keeps.

use egui::{Align, Context, Label, Layout, RichText, ScrollArea, vec2};

use crate::editor::{Answer, Edit, Export};
use crate::project::{ClipTravel, ExportContent};
use crate::sim::Scene;
use crate::ui::{Cx, icons, widgets};

pub(crate) fn show(ctx: &Context, cx: &mut Cx) -> Option<Answer> {
    let (scene, mut changed) = (cx.editor.scene(), None);
    let exports = &scene.project.exports;
    let answer = super::dialog(
        ctx,
        "Saved exports",
        &[("Export all", Answer::Yes), ("Close", Answer::Cancel)],
        |ui| {
            if exports.is_empty() {
                widgets::note(ui, "There are none. Make an export, and keep it from its report.");
            }
            ScrollArea::vertical().max_height(320.0).auto_shrink([false, true]).show(ui, |ui| {
                for (index, export) in exports.iter().enumerate() {
                    let (name, size) = (export.file_name(), vec2(ui.available_width(), 40.0));
                    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                        if widgets::small_icon(ui, icons::ICON_DELETE, &format!("Forget {name}")).clicked() {
                            cx.send(Edit::SetExports([&exports[..index], &exports[index + 1..]].concat()));
                        }
                        let is_clip = matches!(export.content, ExportContent::Clip(_));
                        if is_clip
                            && widgets::small_icon(ui, icons::ICON_EDIT, &format!("Change {name}")).clicked()
                        {
                            changed = Some(Answer::Change(index));
                        }
                        ui.vertical(|ui| {
                            ui.spacing_mut().item_spacing.y = 1.0;
                            ui.add(Label::new(RichText::new(&name).strong()).truncate())
                                .on_hover_text(export.path.display().to_string());
                            widgets::note(ui, described(scene, &export.content));
                        });
                    });
                }
            });
        },
    );
    answer.or(changed)
}

fn described(scene: &Scene, content: &ExportContent) -> String {
    match content {
        ExportContent::Level(it) if it.collision_only => {
            Export::CollisionOnly(it.profile).text().0.to_owned()
        }
        ExportContent::Level(it) => Export::Physics(it.profile).text().0.to_owned(),
        ExportContent::Bake(ticks) => format!("Baked motion, ticks {} to {}", ticks.from, ticks.to),
        ExportContent::Clip(clip) => {
            let travel = if clip.travel == ClipTravel::InPlace { "in place" } else { "with root motion" };
            let (kind, of) = (if clip.looped { "Loop" } else { "Clip" }, scene.name(clip.object));
            format!(
                "{kind} {:?} of {of}, {travel}, from ticks {} to {}",
                clip.name, clip.ticks.from, clip.ticks.to
            )
        }
    }
}
