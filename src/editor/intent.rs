//! What panels and tools ask of the editor. They queue these, and never change it themselves.

use std::path::PathBuf;

use glam::Vec2;

use super::prompts::Departure;
use super::{Action, AddItem, Answer, Camera, Edit, Editor, Hand, JobKind, SurfacePoint, ViewOptions};
use crate::analysis::problems::Fix;
use crate::parts::{FitSettings, ObjectId, Take, Tick};

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Do(Action),
    /// One step of history.
    Edit(Edit),
    /// Starts or goes on with a gesture.
    Preview(Edit),
    /// Ends the gesture or the live input, and keeps it.
    Commit,
    /// Ends the gesture or the live input, and drops it.
    Cancel,
    Hold(Hand),
    /// Input for the driven character: right and forward, each from -1 to 1.
    Steer {
        stick: Vec2,
        jump: bool,
    },
    InspectMove(Option<super::MoveView>),
    Select(Vec<ObjectId>),
    /// Of the soft body in stick-mesh mode.
    SelectPoints(std::collections::BTreeSet<u32>),
    /// What is picked of the colliders that are edited by hand.
    Shape(super::collision::Shaping),
    /// Whether the list of all colliders is in view.
    ListColliders(bool),
    /// What the outliner lists.
    SetFilter(String),
    Unpin(ObjectId),
    Place {
        item: AddItem,
        at: SurfacePoint,
        to: Option<SurfacePoint>,
    },
    /// From one bone to another, in either order.
    MakeLimb([ObjectId; 2]),
    /// With new bones, whose joints are at these points.
    DrawLimb(Vec<glam::Vec3>),
    AnswerLegs(super::walkers::LegAnswer),
    AnswerSprings(super::springs::SpringAnswer),
    Paste(String),
    Mend(Fix),
    /// By its place in the last audit.
    ShowFinding(usize),
    /// By its place in the last drop test.
    ShowDropFinding(usize),
    /// Pushes what a ray meets, as a take.
    Poke(crate::geometry::Ray),
    /// Adds one of [`Editor::input_offers`].
    AddTake(Take),
    /// Goes to a take, by its place in the project, and opens its settings.
    ShowTake(usize),
    /// Opens its settings, and leaves the playhead and the selection alone.
    OpenTake(usize),
    Seek(Tick),
    PauseAt(Tick),
    /// Pauses at it, selects its objects, and points the camera at it.
    ShowEvent(crate::physics::Event),
    Tune(super::tuning::Tune),
    SetSpeed(f32),
    SetLoop(Option<(Tick, Tick)>),
    SetCamera(Camera),
    SetViewportSize(Vec2),
    SetView(ViewOptions),
    SetFitSettings(FitSettings),
    Open(PathBuf),
    Dropped(Vec<PathBuf>),
    Answer(Answer),
    /// Carries on with the open project, although its file has changed.
    IgnoreChangedFile,
    CancelJob(JobKind),
    /// Shows an error that a panel met.
    Complain(String),
}

impl From<Action> for Intent {
    fn from(action: Action) -> Self {
        Self::Do(action)
    }
}

impl From<super::tuning::Tune> for Intent {
    fn from(tune: super::tuning::Tune) -> Self {
        Self::Tune(tune)
    }
}

impl From<Edit> for Intent {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

impl Editor {
    pub fn apply(&mut self, intent: impl Into<Intent>) {
        match intent.into() {
            Intent::Do(action) => self.perform(action),
            Intent::Edit(edit) => _ = self.edit(&edit),
            Intent::Preview(edit) => {
                if let Err(error) = self.open.document.preview(&edit) {
                    self.complain(error.to_string());
                }
            }
            Intent::Commit => {
                self.open.document.commit();
                self.release_hand();
            }
            Intent::Cancel => {
                self.open.document.cancel();
                self.open.playback.discard_live_input();
            }
            Intent::Hold(hand) => self.open.playback.hold(hand),
            Intent::Steer { stick, jump } => self.steer(stick, jump),
            Intent::InspectMove(view) => self.open.move_view = view,
            Intent::Select(objects) => self.open.document.select(objects),
            Intent::SelectPoints(points) => self.select_points(points),
            Intent::SetFilter(filter) => self.open.level.filter = filter,
            Intent::Shape(shaping) => self.open.collision.shaping = Some(shaping),
            Intent::ListColliders(wanted) => self.open.collision.wants_list = wanted,
            Intent::Unpin(object) => self.open.pinned.retain(|&other| other != object),
            Intent::Place { item, at, to } => self.place(item, at, to),
            Intent::MakeLimb(bones) => self.make_limb(bones),
            Intent::DrawLimb(points) => self.add_limb(super::limbs::drawn_limb(self.scene(), &points)),
            Intent::AnswerLegs(answer) => self.answer_legs(answer),
            Intent::AnswerSprings(answer) => self.answer_springs(answer),
            Intent::Paste(text) => self.paste(&text),
            Intent::Mend(fix) => self.mend(fix),
            Intent::ShowFinding(index) => self.show_finding(index),
            Intent::ShowDropFinding(index) => self.show_drop_finding(index),
            Intent::Poke(ray) => self.poke(ray),
            Intent::AddTake(take) => self.add_take(take),
            Intent::ShowTake(index) => self.show_take(index),
            Intent::OpenTake(index) => self.open_take(index),
            Intent::Seek(tick) => self.seek(tick),
            Intent::PauseAt(tick) => self.pause_at(tick),
            Intent::ShowEvent(event) => self.show_event(event),
            Intent::Tune(tune) => self.tune(tune),
            Intent::SetSpeed(speed) => self.set_speed(speed),
            Intent::SetLoop(range) => self.open.playback.steer(|transport| transport.looping = range),
            Intent::SetCamera(camera) => self.set_camera(camera),
            Intent::SetViewportSize(size) => {
                self.viewport_size = size.max(Vec2::ONE);
                if self.open.framed == Some(self.open.camera) {
                    self.frame_all();
                }
            }
            Intent::SetView(view) => self.view = view,
            Intent::SetFitSettings(settings) => self.set_fit_settings(settings),
            Intent::Open(path) => self.leave(Departure::Open(path)),
            Intent::Dropped(paths) => self.receive_dropped(paths),
            Intent::Answer(answer) => self.answer(answer),
            Intent::IgnoreChangedFile => self.ignore_changed_file(),
            Intent::CancelJob(kind) => self.open.jobs.cancel(kind),
            Intent::Complain(text) => self.complain(text),
        }
        self.sync();
    }
}
