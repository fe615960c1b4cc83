//! What each action does.

use glam::Vec3;

use super::{Action, Side};
use crate::editor::prompts::{Departure, PathPurpose};
use crate::editor::{Edit, Editor, Prompt, SectionPlane, Tool, edit, poses};
use crate::parts::{ObjectId, Tick};
use crate::project::{from_ron, to_ron};

/// The slowest and the fastest pace.
const SPEED_RANGE: (f32, f32) = (1.0 / 32.0, 8.0);

impl Editor {
    pub(in crate::editor) fn perform(&mut self, action: Action) {
        let action = self.aimed_at_colliders(self.aimed_at_points(action));
        if let Some(reason) = self.why_disabled(action) {
            if !matches!(action, Action::SelectNone | Action::Step(_) | Action::StepStage(_) | Action::Rewind)
            {
                self.tell(reason.to_owned());
            }
            return;
        }
        let (scene, selection) = (self.scene().clone(), self.selection().to_vec());
        let all = |wanted: &dyn Fn(&crate::sim::SceneNode) -> bool| -> Vec<ObjectId> {
            scene.nodes.iter().filter(|node| wanted(node)).map(|node| node.object.id).collect()
        };
        match action {
            Action::New => self.leave(Departure::New),
            Action::Open => self.open.prompt = Some(Prompt::Path(PathPurpose::Open)),
            Action::OpenExample(example) => self.leave(Departure::Example(example)),
            Action::Save => self.save(None),
            Action::SaveAs => self.open.prompt = Some(Prompt::Path(PathPurpose::SaveAs { then: None })),
            Action::AddModel => self.open.prompt = Some(Prompt::Path(PathPurpose::AddModel)),
            Action::Export(export) => self.begin_export(export),
            Action::SavedExports(action) => self.perform_saved_exports(action),
            Action::ReloadSources => {
                self.read_sources(scene.project.sources.iter().map(|it| it.path.clone()).collect())
            }
            Action::ReloadProject => self.reload_project(),
            Action::Recover => {
                if !self.offer_lost_work() {
                    self.tell("No unsaved work has been lost".to_owned());
                }
            }
            Action::Quit => self.leave(Departure::Quit),

            Action::Undo => {
                self.release_hand();
                self.open.document.undo();
            }
            Action::Redo => self.open.document.redo(),
            Action::Cut => [Action::Copy, Action::Delete].into_iter().for_each(|action| self.perform(action)),
            Action::Copy => self.clipboard = Some(to_ron(&edit::copy(&scene, &selection))),
            Action::Paste => self.paste(&self.clipboard.clone().unwrap_or_default()),
            Action::Duplicate => self.duplicate(),
            Action::Level(action) => self.perform_level(action),
            Action::Use(Tool::Level(tool)) => self.take_up(tool),
            Action::Mirror => _ = self.edit(&Edit::Mirror(selection)),
            Action::Delete => _ = self.edit(&Edit::Delete(selection)),
            Action::Hide => {
                let hidden =
                    selection.iter().filter_map(|&id| scene.node(id)).any(|node| !node.object.hidden);
                self.edit(&Edit::SetHidden { objects: selection, hidden });
            }
            Action::ShowAll => {
                _ = self.edit(&Edit::SetHidden { objects: all(&|node| node.object.hidden), hidden: false })
            }
            Action::Group => _ = self.edit(&Edit::Group(selection)),
            Action::Unparent => _ = self.edit(&Edit::Reparent { objects: selection, parent: None }),
            Action::Revert => _ = self.edit(&Edit::Revert(self.changed_nodes())),
            Action::SelectAll => self.open.document.select(self.selectable()),
            Action::SelectNone => self.open.document.select(Vec::new()),
            Action::DropToFloor => self.drop_to_floor(),
            Action::Fit(kind) => self.fit(selection, kind),
            Action::Collision(action) => self.perform_collision(action),
            Action::Animate => self.animate(),
            Action::FitBones => self.fit_bones(),
            Action::Soft(action) => self.perform_soft(action),
            Action::Ragdoll(action) => self.perform_ragdoll(action),
            Action::Rig(action) => self.perform_rigging(action),
            Action::MakeWalker => self.selected_rig().into_iter().for_each(|model| self.propose_legs(model)),
            Action::MakeLimb => self.make_limb([selection[0], selection[1]]),
            Action::Add(item) => self.place(item, self.spot_in_view(), None),

            Action::PlayPause if self.driven().is_some() => self.release_hand(),
            Action::PlayPause => self.open.playback.steer(|transport| transport.playing ^= true),
            Action::Rewind => self.seek(0),
            Action::ToEnd => self.seek(self.end_of_timeline()),
            Action::Step(ticks) => {
                self.release_hand();
                self.open.playback.steer(|transport| {
                    transport.playing = false;
                    transport.playhead = transport.playhead.saturating_add_signed(ticks);
                });
            }
            Action::Loop => {
                let second: Tick = scene.def.settings.tick_rate;
                let whole = (
                    0,
                    if self.open.transport.playhead >= second {
                        self.open.transport.playhead
                    } else {
                        self.last_tick().max(second)
                    },
                );
                self.open.playback.steer(|transport| transport.looping = transport.looping.xor(Some(whole)));
            }
            Action::Slower => self.set_speed(self.open.transport.speed * 0.5),
            Action::Faster => self.set_speed(self.open.transport.speed * 2.0),
            Action::KeepPose => {
                let objects = if selection.is_empty() {
                    all(&|node| node.parent.is_none())
                } else {
                    self.measurable(&selection)
                };
                let mut edits = self.keep_soft_poses(&objects);
                edits.insert(0, poses::keep_pose(&self.staging(), &objects));
                if self.edit(&Edit::Many("keep pose", edits)) && self.scene().project != scene.project {
                    self.open
                        .playback
                        .steer(|transport| (transport.playhead, transport.playing) = (0, false));
                }
            }
            Action::Pin => {
                let (subjects, pinned) = (self.measurable(&selection), self.is_on(action) == Some(true));
                self.open.pinned.retain(|id| !subjects.contains(id));
                self.open.pinned.extend(subjects.into_iter().filter(|_| !pinned));
            }

            Action::Drive | Action::Follow if self.driven().is_some() => self.release_hand(),
            Action::Drive => self.start_driving(),
            Action::Follow if self.followed().is_some() => self.open.follower = None,
            Action::Follow => self.start_following(),
            Action::StepStage(by) => self.step_stage(by),
            Action::Audit(action) => self.perform_audit(action),
            Action::Tune(action) => self.perform_tuning(action),

            Action::Use(tool) => self.view.tool = tool,
            Action::Snap => self.view.snap.always ^= true,
            Action::LocalAxes => self.view.local_axes ^= true,
            Action::Frame if selection.is_empty() => self.frame_all(),
            Action::Frame => self.frame(&selection),
            Action::LookFrom(side) => {
                self.open.camera = self.open.camera.looking_from(match side {
                    Side::Front => Vec3::Z,
                    Side::Right => Vec3::X,
                    Side::Top => Vec3::Y,
                });
            }
            Action::Orthographic => {
                let camera = &mut self.open.camera;
                (camera.orthographic, camera.is_flattened) =
                    (!camera.orthographic || camera.is_flattened, false);
            }
            Action::Show(overlay) if self.view.shows(overlay) => {
                self.view.overlays.retain(|&it| it != overlay)
            }
            Action::Show(overlay) => self.view.overlays.push(overlay),
            Action::Colour(colouring) => self.view.colouring = colouring,
            Action::Section => {
                let middle = self.section_start().y;
                self.view.section = self.view.section.xor(Some(SectionPlane { axis: 1, at: middle }));
            }
            Action::Window(super::WindowAction::UseLayout(workspace)) => self.view.workspace = workspace,
            Action::Rename | Action::Window(_) => {}
        }
        // A new object is there to be moved and sized.
        if matches!(action, Action::Add(_)) && (self.view.tool == Tool::Grab || self.view.tool.is_armed()) {
            self.view.tool = Tool::Move;
        }
    }

    pub(in crate::editor) fn set_speed(&mut self, speed: f32) {
        self.open.playback.steer(|transport| transport.speed = speed.clamp(SPEED_RANGE.0, SPEED_RANGE.1));
    }

    pub(in crate::editor) fn paste(&mut self, text: &str) {
        match from_ron(text) {
            Ok(fragment) => {
                _ = self.edit(&Edit::Many(
                    "paste",
                    vec![Edit::Insert { fragment: Box::new(fragment), parent: None }],
                ))
            }
            Err(_) => self.complain("The clipboard holds no objects; copy some first".to_owned()),
        }
    }

    fn drop_to_floor(&mut self) {
        let Some(run) = self.run().filter(|run| run.scene.def == self.scene().def) else {
            return self.tell("The level is still being prepared; try again in a moment".to_owned());
        };
        match poses::drop_to_floor(self.scene(), run.moment.world.cooked(), self.selection()) {
            Some(edit) => _ = self.edit(&edit),
            None => self.tell("There is nothing below to land on".to_owned()),
        }
    }
}
