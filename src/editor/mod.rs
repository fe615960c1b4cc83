//! The editor without its window: the open document, its run, and what can be done to them.

pub mod actions;
mod add_item;
pub mod auditing;
mod camera;
pub mod clips;
pub mod collision;
mod document;
mod driving;
pub mod edit;
mod explaining;
mod exports;
mod feet;
mod files;
mod fitting;
mod framing;
pub mod handles;
mod inputs;
mod intent;
mod jobs;
pub mod level;
pub mod limbs;
mod logic_pieces;
mod mending;
mod open_project;
mod part_rules;
mod pick;
mod playback;
pub mod poses;
pub mod presets;
mod prompts;
pub mod ragdolls;
mod recovery;
mod relinking;
mod reloading;
pub mod rigging;
pub mod softs;
pub mod springs;
mod staging;
mod templates;
pub mod tuning;
mod view;
mod walkable;
pub mod walkers;
mod watcher;
pub mod wiring;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;

pub use actions::Action;
pub use add_item::{AddItem, Form};
pub use camera::Camera;
pub(crate) use camera::Lens;
pub use document::Document;
pub use driving::MoveView;
pub use edit::{Edit, Target};
pub use exports::{Export, SavedExports};
pub(crate) use fitting::Fitting;
pub use intent::Intent;
pub use jobs::JobKind;
pub(crate) use jobs::Jobs;
pub use logic_pieces::LogicPiece;
use open_project::OpenProject;
use part_rules::PartRules;
pub use pick::SurfacePoint;
pub(crate) use pick::needs_marker;
pub use playback::Hand;
pub(crate) use playback::{Run, Transport};
pub use prompts::{Answer, Loss, Prompt};
pub(crate) use prompts::{Departure, PathPurpose};
pub(crate) use staging::Staging;
pub use templates::Template;
pub use view::{Colouring, Overlay, SectionPlane, Tool, ViewOptions};
pub use workspace::{Panel, Workspace};

use crate::geometry::Bounds;
use crate::parts::{FitSettings, ObjectId, Part, Tick};
use crate::physics::Event;
use crate::project::Project;
use crate::sim::{Models, Scene, SceneNode};

/// Called from any thread when there is something new to show.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

/// A passing message.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// Its own fields are those that outlive a project.
pub struct Editor {
    open: OpenProject,
    viewport_size: Vec2,
    view: ViewOptions,
    fit_settings: FitSettings,
    clipboard: Option<String>,
    recent: Vec<PathBuf>,
    recovery: Option<recovery::Recovery>,
    notices: Vec<Notice>,
    quitting: bool,
    waker: Waker,
}

impl Editor {
    /// Starts with an empty project.
    pub fn new(waker: Waker, recent: Vec<PathBuf>) -> Self {
        let document = Document::new(Project::default(), Models::default(), None, "Untitled");
        Self {
            open: OpenProject::new(document, &waker),
            viewport_size: Vec2::new(800.0, 500.0),
            view: ViewOptions::default(),
            fit_settings: FitSettings::default(),
            clipboard: None,
            recent,
            recovery: None,
            notices: Vec::new(),
            quitting: false,
            waker,
        }
    }

    /// Replaces the open project, without asking.
    pub fn show(&mut self, document: Document) {
        // Freeing a large level and its run would take a good part of a frame.
        crate::sim::discard(std::mem::replace(&mut self.open, OpenProject::new(document, &self.waker)));
        self.view = self.view.preferences();
        self.sync();
        self.face_the_floor();
        self.remember_file();
    }

    /// Takes in what the background has done. Call it once a frame.
    pub fn poll(&mut self) {
        // A job's edit would split a drag into two steps of history.
        while let Some(finish) =
            self.open.jobs.finished(|kind| !(kind.is_asked_for() && self.open.document.in_gesture()))
        {
            finish(self);
        }
        if let Some(reason) = self.open.playback.take_break() {
            self.release_hand();
            self.tell(format!("Paused: {reason}"));
        }
        if let Some(failure) = self.open.playback.take_failure() {
            self.complain(failure);
        }
        self.sync();
    }

    /// Brings the run and the jobs into line with the document.
    fn sync(&mut self) {
        // First, so that the copy is safe from whatever the rest makes of an edit.
        self.autosave();
        let scene = self.scene().clone();
        self.open.playback.set_scene(&scene, self.open.document.in_gesture());
        self.open.playback.trace(self.open.move_view.map(|view| view.character));
        let (transport, run) = self.open.playback.read();
        self.open.transport = transport;
        // Freeing the run of a large level would take a good part of a frame.
        if let Some(old) = std::mem::replace(&mut self.open.run, run).and_then(Arc::into_inner) {
            crate::sim::discard(old);
        }
        self.follow();
        self.watch_files();
        self.sync_collision();
        self.measure_fit();
        self.compare_audit();
        self.survey_walkable();
        self.explain_selection();
        self.sync_stick_mode();
        self.try_limbs();
        self.sync_tuning();
        self.refresh_proposal();
        self.drop_stale_springs();
    }

    pub fn document(&self) -> &Document {
        &self.open.document
    }

    pub fn scene(&self) -> &Arc<Scene> {
        self.open.document.scene()
    }

    pub fn selection(&self) -> &[ObjectId] {
        self.open.document.selection()
    }

    /// The selected object, if there is just one.
    pub fn sole_selection(&self) -> Option<&SceneNode> {
        if let [only] = self.selection() { self.scene().node(*only) } else { None }
    }

    pub fn transport(&self) -> Transport {
        self.open.transport
    }

    /// The newest run, which may lag behind the scene and the playhead.
    pub fn run(&self) -> Option<&Arc<Run>> {
        self.open.run.as_ref()
    }

    /// The run, if it is of the scene as it is now.
    pub fn current_run(&self) -> Option<&Arc<Run>> {
        self.run().filter(|run| Arc::ptr_eq(&run.scene, self.scene()))
    }

    /// Whether what is shown is the scene as it is now, at the playhead.
    pub fn is_caught_up(&self) -> bool {
        self.current_run().is_some_and(|run| run.moment.frame.tick == self.open.transport.playhead)
    }

    /// Whether nothing is left to do in the background.
    pub fn is_settled(&self) -> bool {
        let is_newest =
            |run: &Arc<Run>| self.open.playback.read().1.is_some_and(|newest| Arc::ptr_eq(run, &newest));
        self.open.jobs.running().is_empty()
            && self.open.playback.is_idle()
            && self.is_baseline_settled()
            && self.is_caught_up()
            && self.run().is_some_and(is_newest)
    }

    pub fn last_tick(&self) -> Tick {
        self.run().map_or(0, |run| run.recording.last_tick().max(run.goal)).max(self.open.transport.playhead)
    }

    /// The last tick, or the end of the takes, which a long recording has yet to be simulated up to.
    pub fn end_of_timeline(&self) -> Tick {
        self.scene().project.takes.iter().map(|take| take.end()).fold(self.last_tick(), Tick::max)
    }

    pub fn jobs(&self) -> &Jobs {
        &self.open.jobs
    }

    pub(crate) fn fitting(&self) -> &Fitting {
        &self.open.fitting
    }

    pub fn camera(&self) -> Camera {
        self.open.camera
    }

    pub fn lens(&self) -> Lens {
        Lens::new(self.open.camera, self.viewport_size, self.level_bounds())
    }

    pub fn view(&self) -> &ViewOptions {
        &self.view
    }

    pub fn pinned(&self) -> &[ObjectId] {
        &self.open.pinned
    }

    pub fn clipboard(&self) -> Option<&str> {
        self.clipboard.as_deref()
    }

    pub fn recent(&self) -> &[PathBuf] {
        &self.recent
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        self.open.prompt.as_ref()
    }

    pub fn is_quitting(&self) -> bool {
        self.quitting
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// The box of everything, at the start.
    pub fn level_bounds(&self) -> Bounds {
        self.scene().bounds
    }

    /// What can be plotted for some objects: the probes and limbs among them, and the bodies that
    /// carry the rest.
    pub(crate) fn measurable(&self, objects: &[ObjectId]) -> Vec<ObjectId> {
        let scene = self.scene();
        let is_own = |part: &Part| PartRules::of(part).has_own_signals;
        let subject = |node: &SceneNode| match node.object.parts.iter().any(is_own) {
            true => Some(node.object.id),
            false => limbs::limb_of(scene, node.object.id)
                .or(node.object.parts.iter().find_map(Part::joint).map(|_| node.object.id))
                .or(node.body.map(|body| scene.def.bodies[body.0].object)),
        };
        let mut seen = std::collections::HashSet::new();
        objects
            .iter()
            .filter_map(|&id| scene.node(id))
            .filter_map(subject)
            .filter(|&id| seen.insert(id))
            .collect()
    }

    /// The pinned objects, then what can be plotted of the selection.
    pub fn watched(&self) -> Vec<ObjectId> {
        self.measurable(&[&self.open.pinned, self.selection()].concat())
    }

    /// The objects whose events are of interest: the selected and the watched.
    pub(crate) fn attended(&self) -> crate::geometry::QuickSet<ObjectId> {
        self.selection().iter().copied().chain(self.watched()).collect()
    }

    /// The events of the attended objects, or all of them if there are no such objects.
    pub(crate) fn attended_events<'a>(&self, run: &'a Run) -> impl Iterator<Item = &'a Event> + use<'a> {
        let attended = self.attended();
        run.recording.events().filter(move |event| attended.is_empty() || event.involves(&attended))
    }

    fn tell(&mut self, text: String) {
        self.notices.push(Notice { text, is_error: false });
    }

    pub(crate) fn complain(&mut self, text: String) {
        self.notices.push(Notice { text, is_error: true });
    }

    /// Reports a refusal, and says whether the edit was made.
    fn edit(&mut self, edit: &Edit) -> bool {
        self.open
            .document
            .edit(edit)
            .map(|()| self.note_prefab_edit(edit))
            .map_err(|error| self.complain(error.to_string()))
            .is_ok()
    }

    fn seek(&mut self, tick: Tick) {
        self.release_hand();
        self.open.playback.steer(|transport| transport.playhead = tick);
    }

    fn pause_at(&mut self, tick: Tick) {
        self.open.playback.steer(|transport| transport.playing = false);
        self.seek(tick);
    }

    /// Ends a live input, and keeps it as a step of history.
    fn release_hand(&mut self) {
        if std::mem::take(&mut self.open.driving) {
            self.open.follower = None;
            self.open.playback.steer(|transport| transport.playing = false);
        }
        if let Some(take) = self.open.playback.release() {
            let takes = playback::with_take(&self.scene().project.takes, &take);
            self.edit(&Edit::Many("recorded input", vec![Edit::SetTakes(takes)]));
        }
    }

    fn spot_in_view(&self) -> SurfacePoint {
        self.snapped_spot(self.lens().ray(self.viewport_size * 0.5), self.view.snap.always)
    }

    fn place(&mut self, item: AddItem, at: SurfacePoint, to: Option<SurfacePoint>) {
        // What is put on a body is put on it as it starts.
        let staging = self.staging();
        let body = at.on.and_then(|id| staging.scene.node(id)?.body).filter(|_| item.rides());
        let back = staging.travel(body).unwrap_or_default().inverse();
        let at_start = |spot: SurfacePoint| SurfacePoint {
            point: back * spot.point,
            normal: back.rotation * spot.normal,
            ..spot
        };
        let mut edit = item.placed(self.scene(), at_start(at), to.map(at_start));
        let own_layer = self.scene().project.layer(&collision::CHARACTER_LAYER.into());
        if let (Edit::Insert { fragment, .. }, Some(layer)) = (&mut edit, own_layer) {
            fragment.rewrite(&mut |field, slot| match slot {
                crate::parts::field::Slot::Layer(name) if field.path() == "character.layer" => {
                    name.clone_from(&layer.name)
                }
                _ => {}
            });
        }
        self.edit(&edit);
    }
}
