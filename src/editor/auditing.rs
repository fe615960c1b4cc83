//! The level audit in the editor: running it, showing a finding, and mending it.

use std::sync::{Arc, Weak};
use std::time::Instant;

use glam::Vec3;

use super::actions::{Entry, Menu, MenuItem};

use super::tuning::Tune;
use super::{Action, Camera, Edit, Editor, JobKind, Overlay};
use crate::analysis::audit::{
    self, AuditError, AuditReport, AuditSubject, Finding, Marking, Mend, Replay, ReportExtras,
};
use crate::editor::actions::unless;
use crate::parts::*;
use crate::project::{Object, Project};
use crate::sim::Scene;

/// The step of history that loads a finding's take. The next take replaces it, and leaves no trace.
const LOAD_TAKE: &str = "load a finding's take";
/// A new check gives a level this many seconds to be finished in.
const LONGEST_FINISH: f32 = 600.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AuditAction {
    Run,
    Play,
    StartInView,
    Next,
    Previous,
    Block,
    RemoveStray,
    MarkIntended,
    FixMarks,
    UnloadTake,
    AddCheck,
    AddFinishCheck,
}

#[derive(Default)]
pub struct Auditing {
    pub outcome: Option<Result<Arc<AuditReport>, AuditError>>,
    /// How long it took.
    pub(crate) seconds: f32,
    /// The level, the character or the settings have changed since.
    pub is_stale: bool,
    /// Among the report's findings.
    pub(crate) chosen: Option<usize>,
    /// Its start and its goal, if a check chose them.
    course: Race,
    /// The scene that `is_stale` was worked out for.
    compared: Weak<Scene>,
    /// The inputs that clear the way for the loaded take.
    clearing: Vec<Take>,
}

impl Auditing {
    pub(crate) fn report(&self) -> Option<&Arc<AuditReport>> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn findings(&self) -> &[Finding] {
        self.report().map_or(&[], |report| &report.findings)
    }

    pub(crate) fn finding(&self) -> Option<&Finding> {
        self.findings().get(self.chosen?)
    }
}

impl AuditAction {
    pub(crate) fn entry(self) -> Entry {
        let (label, short, help, keys): (_, _, _, &[_]) = match self {
            Self::Run => (
                "Audit the level",
                "Audit the level",
                "Walks and jumps everywhere, to find leaks, traps, snags and cracks",
                &["Ctrl+Shift+A"],
            ),
            Self::Play => (
                "Play it for me",
                "Play it for me",
                "Finds a take that finishes the level, and plays it",
                &[],
            ),
            Self::FixMarks => (
                "Fix old marks at their size",
                "Fix at this size",
                "Makes each mark that has only a point cover its finding as it is now, and no more",
                &[],
            ),
            Self::AddFinishCheck => (
                "Check that the level can be finished",
                "Check the finish",
                "Adds a check that has the level played anew after each edit",
                &[],
            ),
            Self::StartInView => (
                "Start audits in the middle of the view",
                "Start in view",
                "Sets the audit's start to the surface in the middle of the viewport",
                &[],
            ),
            Self::Next => ("Next finding", "Next finding", "Frames it, and loads its take", &["N"]),
            Self::Previous => {
                ("Previous finding", "Previous finding", "Frames it, and loads its take", &["Shift+N"])
            }
            Self::Block => (
                "Block the finding",
                "Block",
                "Adds unseen walls, a lid or a ramp, leaves the ways that are in use open, and audits again",
                &[],
            ),
            Self::RemoveStray => (
                "Remove the stray collider",
                "Remove collider",
                "Takes away the collider that is in the way, and audits again",
                &[],
            ),
            Self::MarkIntended => (
                "Mark the finding as intended",
                "Intended",
                "Saves it as being there on purpose, so that no audit fails for it",
                &[],
            ),
            Self::AddCheck => (
                "Check that the audit finds nothing",
                "Save as a check",
                "Adds a check that fails for any finding that is not marked as intended",
                &[],
            ),
            Self::UnloadTake => (
                "Unload the finding's take",
                "Unload take",
                "Takes the character that replays a finding out of the project",
                &[],
            ),
        };
        Entry { label: label.to_owned(), short: short.to_owned(), help, keys }
    }

    pub(crate) fn menu() -> MenuItem {
        use AuditAction::*;
        let all = [
            Run,
            Play,
            StartInView,
            Next,
            Previous,
            Block,
            RemoveStray,
            MarkIntended,
            FixMarks,
            UnloadTake,
            AddCheck,
            AddFinishCheck,
        ];
        MenuItem::Menu(Menu {
            title: "Audit",
            items: all.map(|it| MenuItem::Action(Action::Audit(it))).into(),
        })
    }
}

impl Editor {
    pub fn auditing(&self) -> &Auditing {
        &self.open.auditing
    }

    pub(crate) fn is_intended(&self, finding: &Finding) -> bool {
        finding.is_intended(&self.scene().project.audit.intended)
    }

    /// The findings that are intended only by a mark that has no extent.
    pub(crate) fn loosely_marked(&self) -> impl Iterator<Item = &Finding> {
        self.open
            .auditing
            .findings()
            .iter()
            .filter(|it| it.marking(&self.scene().project.audit.intended) == Marking::Loose)
    }

    /// How many of the last audit's findings are not intended.
    pub fn open_findings(&self) -> usize {
        self.open.auditing.findings().iter().filter(|finding| !self.is_intended(finding)).count()
    }

    pub(super) fn why_not_audit(&self, action: AuditAction) -> Option<&'static str> {
        let (scene, finding) = (self.scene(), self.open.auditing.finding());
        match action {
            AuditAction::Run | AuditAction::Play if scene.require_sources().is_err() => {
                Some("A glTF file is missing; see Problems")
            }
            AuditAction::Run | AuditAction::Play if self.open.jobs.is_running(JobKind::ReadSources) => {
                Some("The level is still being read")
            }
            AuditAction::Run | AuditAction::StartInView | AuditAction::AddCheck => {
                unless(!scene.def.colliders.is_empty(), "Open or build a level first")
            }
            AuditAction::Play | AuditAction::AddFinishCheck => {
                let has_goal = scene.project.audit.goal.is_some()
                    || scene.def.rules.iter().any(|it| it.rule.has(&Effect::Finish));
                unless(has_goal, "Add a goal from Add > Logic, or choose one in the audit's settings")
            }
            AuditAction::FixMarks => unless(
                self.loosely_marked().next().is_some(),
                "No mark that has only a point covers a finding",
            ),
            AuditAction::Block if finding.is_some_and(|it| it.blocker_name().is_none()) => {
                Some("No collider mends this; change the level or its logic")
            }
            AuditAction::Next | AuditAction::Previous => {
                unless(!self.open.auditing.findings().is_empty(), "The Audit panel lists no findings")
            }
            AuditAction::Block | AuditAction::MarkIntended => {
                unless(finding.is_some(), "Click a finding in the Audit panel first")
            }
            AuditAction::RemoveStray if self.open.auditing.is_stale => {
                Some("The level has changed; audit it again")
            }
            AuditAction::RemoveStray => unless(
                finding.is_some_and(|it| it.stray.is_some()),
                "Click a snag on an unseen collider first",
            ),
            AuditAction::UnloadTake => unless(
                !Replay::props_in(scene).is_empty() || self.open.document.undo_label() == Some(LOAD_TAKE),
                "No finding's take is loaded",
            ),
        }
    }

    pub(super) fn perform_audit(&mut self, action: AuditAction) {
        let (count, chosen) = (self.open.auditing.findings().len(), self.open.auditing.chosen);
        match (action, self.open.auditing.finding().cloned()) {
            (AuditAction::Run, _) => self.start_audit(Race::default(), |_| {}),
            (AuditAction::Play, _)
                if self.open.auditing.report().is_some() && !self.open.auditing.is_stale =>
            {
                self.show_finish()
            }
            (AuditAction::Play, _) => self.start_audit(Race::default(), Self::show_finish),
            (AuditAction::AddFinishCheck, _) => self.tune(Tune::AddCheck(
                Measure::TimeToFinish(Race::default()),
                Span::default(),
                Bound::AtMost(LONGEST_FINISH),
            )),
            (AuditAction::FixMarks, _) => {
                let marks = audit::marked(
                    &self.scene().project.audit.intended,
                    self.loosely_marked(),
                    self.open.auditing.findings(),
                );
                self.set_audit("fix marks", |settings| settings.intended = marks);
            }
            (AuditAction::AddCheck, _) => {
                let measure = Measure::Findings(Findings::default());
                self.tune(Tune::AddCheck(measure, Span::default(), Bound::AtMost(0.0)));
            }
            (AuditAction::StartInView, _) => {
                let start = Some(AuditStart { at: rounded(self.spot_in_view().point, 1e3) });
                self.set_audit("set the audit's start", |settings| settings.start = start);
            }
            (AuditAction::Next, _) => self.show_finding(chosen.map_or(0, |at| (at + 1) % count)),
            (AuditAction::Previous, _) => self.show_finding((chosen.unwrap_or(0) + count - 1) % count),
            (AuditAction::UnloadTake, _) => self.unload_take(),
            (AuditAction::MarkIntended, Some(finding)) => {
                self.unload_take();
                if self.is_intended(&finding) {
                    self.set_audit("unmark", |it| it.intended.retain(|mark| !finding.is_touched_by(mark)));
                } else {
                    let marks = audit::marked(
                        &self.scene().project.audit.intended,
                        [&finding],
                        self.open.auditing.findings(),
                    );
                    self.set_audit("mark as intended", |settings| settings.intended = marks);
                }
            }
            (AuditAction::Block, Some(finding)) => self.block(finding),
            (AuditAction::RemoveStray, Some(Finding { stray: Some((object, which)), .. })) => {
                self.unload_take();
                self.mend_finding(&Edit::RemovePart { objects: vec![object], which });
            }
            _ => {}
        }
    }

    fn set_audit(&mut self, label: &'static str, change: impl FnOnce(&mut AuditSettings)) {
        let mut settings = self.scene().project.audit.clone();
        change(&mut settings);
        self.edit(&Edit::Many(label, vec![Edit::SetAudit(settings)]));
    }

    /// `course` stands in for the project's start and goal, as that of a check does.
    pub(super) fn start_audit(&mut self, course: Race, then: fn(&mut Self)) {
        let scene = self.scene().clone();
        self.open.jobs.start(JobKind::Audit, "Auditing".to_owned(), move |progress| {
            let (began, extras) = (Instant::now(), ReportExtras { maps: true, paths: false });
            let outcome =
                Some(audit::run(&scene, &scene.project.audit.over(course), extras, progress).map(Arc::new));
            let seconds = began.elapsed().as_secs_f32();
            move |editor: &mut Editor| {
                let clearing = std::mem::take(&mut editor.open.auditing.clearing);
                editor.open.auditing = Auditing { outcome, seconds, course, clearing, ..Auditing::default() };
                then(editor);
            }
        });
    }

    pub(super) fn compare_audit(&mut self) {
        let scene = self.scene().clone();
        let Some(report) = self.open.auditing.report() else { return };
        if !std::ptr::eq(self.open.auditing.compared.as_ptr(), &*scene) {
            let is_stale = AuditSubject::of(&scene, &scene.project.audit.over(self.open.auditing.course))
                .as_ref()
                != Ok(&report.subject);
            (self.open.auditing.is_stale, self.open.auditing.compared) = (is_stale, Arc::downgrade(&scene));
        }
    }

    /// Frames a finding, and pauses its take where it happens.
    pub(super) fn show_finding(&mut self, index: usize) {
        let Some(report) = self.open.auditing.report().cloned() else { return };
        let Some(finding) = report.findings.get(index) else { return };
        self.open.auditing.chosen = Some(index);
        self.load_take(&finding.replay, &report.subject.character, finding.replay.tick);

        let pivot = finding.position + Vec3::Y * report.subject.character.centre().y * 0.4;
        let (back, distance) = (finding.eye - pivot).normalize_and_length();
        let (yaw, pitch) = (back.x.atan2(back.z), -back.y.clamp(-1.0, 1.0).asin());
        self.open.camera = Camera { pivot, distance: distance.max(0.1), yaw, pitch, ..Camera::default() };
        self.open.follower = None;
        if !self.view.shows(Overlay::Findings) {
            self.view.overlays.push(Overlay::Findings);
        }
    }

    /// Loops the take that finishes the level, with the camera behind it, or else shows why there is none.
    pub(super) fn show_finish(&mut self) {
        let Some(report) = self.open.auditing.report().cloned() else { return };
        let stopped = report.findings.iter().position(|it| it.kind == FindingKind::Unreachable);
        match (report.finishes.first(), stopped) {
            (Some(finish), None) => {
                self.open.auditing.chosen = None;
                self.load_take(&finish.replay, &report.subject.character, 0);
                let end = finish.replay.tick + self.scene().def.settings.tick_rate;
                self.open.playback.steer(|it| (it.playing, it.looping) = (true, Some((0, end))));
                let mut takes = self.scene().project.takes.iter();
                if let Some(player) =
                    takes.rfind(|take| matches!(take.input, Input::Drive(_))).map(|take| take.object)
                {
                    self.open.document.select(vec![player]);
                    self.start_following();
                }
                let seconds = self.scene().def.settings.seconds(finish.replay.tick);
                self.tell(format!(
                    "Found a take that gets to {:?} in {seconds:.1} s",
                    self.scene().name(finish.goal)
                ));
            }
            (_, Some(index)) => {
                self.show_finding(index);
                self.complain(report.findings[index].text.clone());
            }
            (None, None) => {}
        }
    }

    fn load_take(&mut self, replay: &Replay, character: &Character, tick: Tick) {
        self.unload_take();
        let (objects, takes) = replay.staged(self.scene(), character);
        let clearing = takes
            .iter()
            .filter(|take| matches!(take.input, Input::Disable | Input::Despawn))
            .cloned()
            .collect();
        let all = replay.beside(&self.scene().project.takes, takes);
        if self.edit(&Edit::Many(LOAD_TAKE, vec![Edit::Add(objects), Edit::SetTakes(all)])) {
            self.open.auditing.clearing = clearing;
            self.open.playback.steer(|it| (it.playing, it.looping, it.playhead) = (false, None, tick));
        }
    }

    fn unload_take(&mut self) {
        self.release_hand();
        self.open.document.commit();
        let (props, clearing) =
            (Replay::props_in(self.scene()), std::mem::take(&mut self.open.auditing.clearing));
        if self.open.document.undo_label() == Some(LOAD_TAKE) {
            self.open.document.undo();
        } else if !props.is_empty() {
            let takes = self.scene().project.takes.iter().filter(|take| !clearing.contains(take));
            self.edit(&Edit::Many(
                "unload take",
                vec![Edit::SetTakes(takes.cloned().collect()), Edit::Delete(props)],
            ));
        }
    }

    /// Finding the ways that are in use takes a run, so it is a job.
    fn block(&mut self, finding: Finding) {
        self.unload_take();
        let scene = self.scene().clone();
        self.open.jobs.start(
            JobKind::Audit,
            "Finding the ways that are in use".to_owned(),
            move |progress| {
                let mend = finding.mend(&scene, progress);
                move |editor: &mut Editor| {
                    editor.add_blocker(mend, finding.blocker_name().unwrap_or_default())
                }
            },
        );
    }

    fn add_blocker(&mut self, Mend { mut objects, spares_a_way }: Mend, name: &str) {
        if objects.is_empty() {
            return self.complain("A blocker there would seal a way that is in use. Mark the finding as intended, or add a kill volume".to_owned());
        }
        // It must be on a layer that the character meets, which the default one need not be.
        let project = &self.scene().project;
        let own = self.open.auditing.report().and_then(|it| project.layer(&it.subject.character.layer));
        if let Some(met) = project.layers.iter().find(|layer| own.is_some_and(|own| own.meets(layer))) {
            objects
                .iter_mut()
                .flat_map(Object::colliders_mut)
                .for_each(|collider| collider.layer = met.name.clone());
        }
        let fragment =
            Box::new(Project { objects: objects.into_iter().map(Arc::new).collect(), ..Project::default() });
        if self.mend_finding(&Edit::Many("block a finding", vec![Edit::Insert { fragment, parent: None }])) {
            self.tell(format!(
                "Added {name}{}",
                if spares_a_way { ", with openings for the ways that are in use" } else { "" }
            ));
        }
    }

    fn mend_finding(&mut self, edit: &Edit) -> bool {
        let made = self.edit(edit);
        if made {
            self.open.auditing.chosen = None;
            self.start_audit(self.open.auditing.course, |_| {});
        }
        made
    }
}
