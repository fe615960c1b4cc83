//! The settings of a clip for a game.

use egui::{Checkbox, ComboBox, Context, Grid, Key, Modifiers, TextEdit, Ui, vec2};

use crate::editor::{Answer, Editor};
use crate::exchange::gltf;
use crate::parts::ObjectId;
use crate::parts::quantity::Quantity;
use crate::project::{ClipSettings, ClipTravel, TickRange};
use crate::ui::widgets::{self, number};

const FIELD_WIDTH: f32 = 280.0;
const NUMBER_WIDTH: f32 = 90.0;

pub(crate) struct ClipDialog {
    settings: ClipSettings,
    characters: Vec<ObjectId>,
}

fn row(ui: &mut Ui, label: &str, help: &str, field: impl FnOnce(&mut Ui)) {
    ui.label(label).on_hover_text(help);
    ui.horizontal(field).response.on_hover_text(help);
    ui.end_row();
}

fn count(ui: &mut Ui, name: &str, value: &mut u32, unit: &'static str, [min, max]: [u32; 2]) {
    let quantity = Quantity { unit, min: min as f32, max: max as f32, step: 0.5 };
    number::clamped(ui, name, *value as f32, quantity, NUMBER_WIDTH)
        .inspect(|new| *value = new.round() as u32);
}

impl ClipDialog {
    pub(crate) fn open(editor: &Editor, settings: &ClipSettings) -> Self {
        Self { settings: settings.clone(), characters: gltf::characters(editor.scene()) }
    }

    pub(crate) fn show(&mut self, ctx: &Context, editor: &Editor) -> Option<Answer> {
        let answer = super::dialog(
            ctx,
            "Clip for a game",
            &[("Export…", Answer::Yes), ("Cancel", Answer::Cancel)],
            |ui| {
                let was_typing = ctx.text_edit_focused();
                Grid::new("clip").spacing([24.0, 6.0]).show(ui, |ui| {
                    self.subject(ui, editor);
                    self.form(ui, editor.scene().def.settings.tick_rate);
                });
                // Enter in a field ends only that.
                ui.input_mut(|input| was_typing && input.consume_key(Modifiers::NONE, Key::Enter));
                ui.add_space(8.0);
                match self.settings.check() {
                    Ok(()) => widgets::note(
                        ui,
                        "The project keeps these settings, for File > Export > Export all again.",
                    ),
                    Err((field, fault)) => {
                        _ = ui
                            .colored_label(ui.visuals().warn_fg_color, format!("The clip's {field} {fault}."))
                    }
                }
            },
        )?;
        match answer {
            Answer::Yes => self.settings.check().is_ok().then(|| Answer::Clip(self.settings.clone())),
            other => Some(other),
        }
    }

    fn subject(&mut self, ui: &mut Ui, editor: &Editor) {
        let (scene, ClipSettings { object, name, ticks, .. }) = (editor.scene(), &mut self.settings);
        row(ui, "Character", "Only this one is written, on the skeleton that its model has.", |ui| {
            let list = ComboBox::from_id_salt("character")
                .selected_text(scene.name(*object))
                .width(FIELD_WIDTH)
                .truncate();
            let choices = |ui: &mut Ui| {
                self.characters.iter().for_each(|&id| _ = ui.selectable_value(object, id, scene.name(id)))
            };
            list.show_ui(ui, choices).response.accessible_name("Character");
        });
        row(ui, "Name", "What the game will call the clip.", |ui| {
            ui.add(TextEdit::singleline(name).desired_width(FIELD_WIDTH).margin(vec2(6.0, 3.0)))
                .accessible_name("Clip name");
        });
        row(
            ui,
            "Ticks",
            "The part of the run. It starts as the loop range, or the run up to the playhead.",
            |ui| {
                count(ui, "First tick", &mut ticks.from, "", [0, TickRange::LAST - 1]);
                ui.weak("to");
                count(ui, "Last tick", &mut ticks.to, "", [1, TickRange::LAST]);
                ui.weak(format!(
                    "{:.2} s",
                    ticks.to.saturating_sub(ticks.from) as f32 * scene.def.settings.dt()
                ));
            },
        );
    }

    fn form(&mut self, ui: &mut Ui, tick_rate: u32) {
        let ClipSettings { fps, travel, looped, tolerance, keep_clips, cloth_bones, .. } = &mut self.settings;
        row(ui, "Travel", "With root motion the clip moves the character. In place, the game does.", |ui| {
            ui.selectable_value(travel, ClipTravel::RootMotion, "Root motion");
            ui.selectable_value(travel, ClipTravel::InPlace, "In place");
        });
        row(
            ui,
            "Loop",
            "Finds the steadiest cycle in those ticks, closes its seam, and reports its speed.",
            |ui| {
                ui.add(Checkbox::new(looped, "Cut one seamless cycle"));
            },
        );
        row(
            ui,
            "Frame rate",
            "Too low and quick motion is cut short between frames; too high and the file grows.",
            |ui| {
                let mut shown = fps.unwrap_or(tick_rate);
                count(ui, "Frame rate", &mut shown, "fps", [1, ClipSettings::MOST_FPS]);
                *fps = Some(shown).filter(|&it| it != tick_rate);
            },
        );
        row(
            ui,
            "Tolerance",
            "How far dropping keys may move a bone. Too high and feet slide; at 0 each frame has a key.",
            |ui| {
                let quantity =
                    Quantity { unit: "mm", min: 0.0, max: ClipSettings::MOST_TOLERANCE * 1e3, step: 0.02 };
                number::clamped(ui, "Tolerance", *tolerance * 1e3, quantity, NUMBER_WIDTH)
                    .inspect(|new| *tolerance = new / 1e3);
            },
        );
        row(
            ui,
            "Cloth bones",
            "The most that are added for each cloth. Too few and it is stiff; at 0 it stays as modelled.",
            |ui| {
                count(ui, "Cloth bones", cloth_bones, "", [0, ClipSettings::MOST_CLOTH_BONES]);
            },
        );
        row(ui, "Own clips", "The file can then take the place of the model's.", |ui| {
            ui.add(Checkbox::new(keep_clips, "Keep the model's own clips too"));
        });
    }
}
