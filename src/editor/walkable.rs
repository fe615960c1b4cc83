//! Keeps ready the floor that the selected character can find its way over.

use std::sync::Arc;

use glam::Vec3;

use super::{Editor, JobKind, Overlay};
use crate::geometry::{Mesh, MeshData};
use crate::physics::navigation::{Planner, Step, Walkable};
use crate::physics::{BodyIndex, WorldDef};

/// Paint floats this many metres off the floor, and covers this share of a cell's side.
const LIFT: f32 = 0.02;
const COVER: f32 = 0.88;

#[derive(Default)]
pub(super) struct Surveying {
    asked: Option<(Arc<WorldDef>, BodyIndex)>,
    answer: Option<WalkableSurface>,
}

pub struct WalkableSurface {
    pub mesh: Arc<Mesh>,
    /// The leaps and rides that join its parts.
    pub links: Vec<Arc<[Step]>>,
}

impl Editor {
    pub fn walkable_surface(&self) -> Option<&WalkableSurface> {
        self.open.surveying.answer.as_ref()
    }

    /// For the selected character, or else the first that finds its way, or else the first.
    pub(super) fn survey_walkable(&mut self) {
        if !self.view.shows(Overlay::Walkable) {
            return self.open.surveying = Surveying::default();
        }
        let Some(run) = self.current_run().filter(|_| !self.open.document.in_gesture()).cloned() else {
            return;
        };
        let def = run.scene.def.clone();
        let characters =
            def.level_rows().bodies().filter_map(|body| Some((body, &def.character(body)?.settings)));
        let usual = characters
            .min_by_key(|(_, it)| !it.route.as_ref().is_some_and(|route| route.find_way))
            .map(|(body, _)| body);
        let Some(body) = self.selected_character().map(|(_, body)| body).or(usual) else {
            return self.open.surveying = Surveying::default();
        };
        if self
            .open
            .surveying
            .asked
            .as_ref()
            .is_some_and(|(known, of)| *of == body && (Arc::ptr_eq(known, &def) || *known == def))
        {
            return;
        }
        self.open.surveying.asked = Some((def.clone(), body));
        self.open.jobs.start(JobKind::Walkable, "Finding the walkable surface".to_owned(), move |progress| {
            let planner = Planner::new(run.moment.world.cooked(), body);
            let answer = planner.map(|it| {
                painted(it.walkable(def.bodies[body.0].pose.translation, || !progress.is_cancelled()))
            });
            move |editor: &mut Editor| editor.open.surveying.answer = answer
        });
    }
}

fn painted(Walkable { cell, floors, links }: Walkable) -> WalkableSurface {
    let (mut mesh, half) = (MeshData::default(), cell * COVER * 0.5);
    for feet in floors {
        mesh.face(
            &[[-half, -half], [-half, half], [half, half], [half, -half]]
                .map(|[x, z]| feet + Vec3::new(x, LIFT, z)),
        );
    }
    WalkableSurface { mesh: Arc::new(mesh.into()), links }
}
