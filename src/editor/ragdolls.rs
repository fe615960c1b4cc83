//! Trying a ragdoll out: changing its mode at the playhead, poking it, and its drop test.

use std::sync::Arc;

use glam::Vec3;

use super::actions::{Entry, unless};
use super::tuning::Tune;
use super::{Camera, Edit, Editor, JobKind};
use crate::analysis::ragdoll::drop_test::{self, DropFinding, DropReport};
use crate::analysis::ragdoll::{self, Throw};
use crate::analysis::rig::Anatomy;
use crate::geometry::Ray;
use crate::parts::quantity::to_digits;
use crate::parts::*;
use crate::physics::collision::Placed;
use crate::physics::{BodyIndex, RagdollDef, RagdollStatus};
use crate::sim::Scene;
use crate::wording::counted;

const LOAD_THROW: &str = "load a throw";
/// A poke would give the whole ragdoll the first of these speeds, in m/s, but gives no body more than the second.
const POKE_SPEEDS: [f32; 2] = [1.0, 5.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RagdollAction {
    GoLimp,
    Power,
    Animate,
    DropTest,
    AddCheck,
    UnloadThrow,
}

#[derive(Default)]
pub(crate) struct Dropping {
    /// The last test, with its findings.
    pub tested: Option<(Arc<DropReport>, Vec<DropFinding>)>,
    /// The finding whose throw is loaded.
    pub chosen: Option<usize>,
}

/// Make a ragdoll.
pub(super) fn make(scene: &Scene, anatomy: &Anatomy) -> Result<Edit, String> {
    let material = ragdoll::material();
    let parts = Edit::SetParts(ragdoll::parts_for(scene, anatomy, &material.name)?);
    let new = scene.project.material(&material.name).is_none().then_some(Edit::AddMaterial(material));
    Ok(Edit::Many("make a ragdoll", new.into_iter().chain([parts]).collect()))
}

impl RagdollAction {
    pub(crate) const MODES: [Self; 3] = [Self::GoLimp, Self::Power, Self::Animate];
    pub(crate) const TESTS: [Self; 3] = [Self::DropTest, Self::AddCheck, Self::UnloadThrow];

    pub(super) fn entry(self) -> Entry {
        let (label, help) = match self {
            Self::GoLimp => {
                ("Go limp", "Makes the ragdoll limp at the playhead, or from the selected bone down")
            }
            Self::Power => (
                "Go powered",
                "Has drives follow the clip from the playhead on, or from the selected bone down",
            ),
            Self::Animate => (
                "Back to the clip",
                "Blends the ragdoll back to its clip from the playhead on, or from the selected bone down",
            ),
            Self::DropTest => {
                ("Drop test", "Throws the ragdoll at a floor and down stairs, and lists what goes wrong")
            }
            Self::AddCheck => ("Check the drop test", "Adds a check that the drop test finds nothing"),
            Self::UnloadThrow => {
                ("Unload the throw", "Takes the drop test's ground and takes out of the project")
            }
        };
        Entry { label: label.to_owned(), short: label.to_owned(), help, keys: &[] }
    }
}

impl Editor {
    /// The ragdoll that the selection is, is part of or carries.
    pub(crate) fn selected_ragdoll(&self) -> Option<(usize, &RagdollDef)> {
        self.scene().ragdoll_of(*self.selection().first()?)
    }

    /// Whether an object's colliders and joints are left out of the picture. A ragdoll's would hide the motion of
    /// its skin, so after tick 0 they show only while a ragdoll's body is selected.
    pub(crate) fn hides_shapes_of(&self, id: ObjectId) -> bool {
        let is_body =
            |&id: &ObjectId| self.scene().node(id).is_some_and(|it| it.object.ragdoll_body().is_some());
        self.open.transport.playhead > 0 && is_body(&id) && !self.selection().iter().any(is_body)
    }

    pub fn drop_findings(&self) -> &[DropFinding] {
        self.open.dropping.tested.as_ref().map_or(&[], |(_, findings)| findings)
    }

    pub(crate) fn dropping(&self) -> &Dropping {
        &self.open.dropping
    }

    /// A change of mode for the selected bone's body, or else for the whole ragdoll.
    pub(super) fn ragdoll_offer(&self, mode: RagdollMode) -> Option<(ObjectId, Input)> {
        let (scene, (_, ragdoll)) = (self.scene(), self.selected_ragdoll()?);
        let body = self.sole_selection().and_then(|node| node.body).map(|body| &scene.def.bodies[body.0]);
        let object = body.filter(|it| it.ragdoll.is_some()).map_or(ragdoll.object, |it| it.object);
        Some((object, Input::SetRagdoll(SetRagdoll::to(mode))))
    }

    pub(super) fn why_not_ragdoll(&self, action: RagdollAction) -> Option<&'static str> {
        match action {
            RagdollAction::UnloadThrow => {
                unless(!Throw::props_in(self.scene()).is_empty(), "No throw is loaded")
            }
            _ => unless(self.selected_ragdoll().is_some(), "Select a model that has a ragdoll first"),
        }
    }

    pub(super) fn perform_ragdoll(&mut self, action: RagdollAction) {
        let mode = match (action, self.selected_ragdoll().map(|(_, it)| it.object)) {
            (RagdollAction::UnloadThrow, _) => return self.unload_throw(),
            (_, None) => return,
            (RagdollAction::DropTest, Some(object)) => return self.start_drop_test(object),
            (RagdollAction::AddCheck, Some(object)) => {
                self.unload_throw();
                return self.tune(Tune::AddCheck(
                    Measure::DropFindings(object),
                    Span::default(),
                    Bound::AtMost(0.0),
                ));
            }
            (RagdollAction::GoLimp, _) => RagdollMode::Limp,
            (RagdollAction::Power, _) => RagdollMode::Powered(Power::default()),
            (RagdollAction::Animate, _) => RagdollMode::Animated,
        };
        if let Some((object, input)) = self.ragdoll_offer(mode) {
            self.add_take(Take { object, start: self.open.transport.playhead, input });
        }
    }

    /// The dynamic body that a point of an object is on. On a skin, that is the nearest body of its ragdoll.
    pub(crate) fn body_at(&self, object: ObjectId, point: Vec3) -> Option<BodyIndex> {
        let (scene, staging) = (self.scene(), self.staging());
        let node = scene.node(object)?;
        let ragdoll = scene.ragdoll_of(object).filter(|_| !node.skin.is_empty());
        let Some((row, _)) = ragdoll else {
            return node.body.filter(|&body| scene.def.is_dynamic(Some(body)));
        };
        let gaps = scene.def.colliders.iter().filter(|it| !it.trigger).filter_map(|collider| {
            let body = collider
                .mount
                .body
                .filter(|it| scene.def.bodies[it.0].ragdoll.is_some_and(|it| it.ragdoll == row))?;
            let shape = collider.solid.shape()?;
            Some((
                Placed::point(point)
                    .gap(&Placed::new(&*shape, staging.pose(&collider.mount)), f32::MAX)?
                    .distance,
                body,
            ))
        });
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, body)| body)
    }

    /// Pushes what a ray meets, as a take at the playhead. An animated ragdoll is powered first, so that it can give way.
    pub(super) fn poke(&mut self, ray: Ray) {
        let struck = self.pick(ray).and_then(|hit| Some((self.body_at(hit.object, hit.point)?, hit.point)));
        let Some(((body, point), run)) = struck.zip(self.run().cloned()) else {
            return self.complain("Only a ragdoll or a dynamic body can be poked".to_owned());
        };
        let (scene, start, cooked) =
            (self.scene().clone(), self.open.transport.playhead, run.moment.world.cooked());
        let (def, mut takes) = (&scene.def.bodies[body.0], scene.project.takes.clone());
        let mass = cooked.body_of(def.object).map_or(1.0, |body| cooked.mass(body));
        let ragdoll = def
            .ragdoll
            .map(|it| (&scene.def.ragdolls[it.ragdoll], run.moment.frame.ragdolls.get(it.ragdoll)));
        if let Some((ragdoll, Some(report))) = ragdoll
            && matches!(report.status, RagdollStatus::Animated | RagdollStatus::Blending)
        {
            let input = Input::SetRagdoll(SetRagdoll::to(RagdollMode::Powered(Power::default())));
            takes.push(Take { object: ragdoll.object, start, input });
        }
        let whole = ragdoll.map_or(mass * 3.0, |(it, _)| it.settings.mass);
        let impulse = ray.direction.normalize_or_zero() * (whole * POKE_SPEEDS[0]).min(mass * POKE_SPEEDS[1]);
        let push = Push {
            impulse: impulse.map(|it| to_digits(it, 3)),
            off_centre: Some(OffCentre { point: rounded(point, 1e3) }),
        };
        takes.push(Take { object: def.object, start, input: Input::Push(push) });
        if self.edit(&Edit::Many("poke", vec![Edit::SetTakes(takes)])) {
            self.open.playback.steer(|transport| transport.playing = true);
        }
    }

    pub(super) fn start_drop_test(&mut self, object: ObjectId) {
        self.unload_throw();
        let scene = self.scene().clone();
        self.start_job(JobKind::DropTest, format!("Dropping {}", scene.name(object)), move |progress| {
            let outcome = drop_test::run(&scene, object, progress);
            move |editor: &mut Editor| match outcome {
                Ok(Some(report)) => {
                    let (findings, throws) = (report.findings(), report.throws.len());
                    editor.tell(format!(
                        "The drop test has {} in {throws} throws",
                        counted(findings.len(), "finding", "findings")
                    ));
                    editor.open.dropping.tested = Some((Arc::new(report), findings));
                }
                Ok(None) => {}
                Err(why) => editor.complain(why),
            }
        });
    }

    /// Loads a finding's throw, and goes to its tick.
    pub(super) fn show_drop_finding(&mut self, index: usize) {
        let Some((report, findings)) = self.open.dropping.tested.clone() else { return };
        let Some(DropFinding { worst, .. }) = findings.get(index) else { return };
        self.unload_throw();
        let (project, throw) = (&self.scene().project, &report.throws[worst.throw]);
        let ground = (project.next_id().0..).zip(&report.ground);
        let ground =
            ground.map(|(id, it)| crate::project::Object { id: ObjectId(id), ..it.clone() }).collect();
        let takes = Edit::SetTakes([&project.takes[..], &throw.takes].concat());
        if self.edit(&Edit::Many(LOAD_THROW, vec![Edit::Add(ground), takes])) {
            self.open.dropping.chosen = Some(index);
            self.open.document.select(worst.objects[..1].to_vec());
            self.open.playback.steer(|it| (it.playing, it.looping, it.playhead) = (false, None, worst.tick));
            self.open.camera = Camera { pivot: worst.place, distance: report.size * 2.0, ..self.open.camera };
            self.open.follower = None;
        }
    }

    /// Edits that were made while it was loaded are kept.
    fn unload_throw(&mut self) {
        self.release_hand();
        self.open.document.commit();
        let props = Throw::props_in(self.scene());
        self.open.dropping.chosen = None;
        let selection = self.selection().iter().copied().filter(|it| !props.contains(it)).collect();
        if self.open.document.undo_label() == Some(LOAD_THROW) {
            self.open.document.undo();
        } else if !props.is_empty() {
            let all = &self.scene().project.takes;
            let loaded = Throw::takes_in(all);
            let takes = all.iter().filter(|take| !loaded.contains(take)).cloned().collect();
            self.edit(&Edit::Many("unload the throw", vec![Edit::SetTakes(takes), Edit::Delete(props)]));
        }
        self.open.document.select(selection);
    }
}
