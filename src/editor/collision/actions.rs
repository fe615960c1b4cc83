//! What can be asked of collision.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ramps::{self, RampFor};
use super::shaping::{Shaping, ShapingTool, can_be_shaped};
use crate::analysis::fit::{self, pieces, ramp};
use crate::editor::actions::{Entry, Menu, MenuItem, unless};
use crate::editor::{Action, Editor, JobKind, Tool};
use crate::parts::{Collider, FitKind};
use crate::project::{CollisionRule, RuleCollision};
use crate::sim::FitRequest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CollisionAction {
    FitLevel,
    ShowPanel,
    Remove,
    /// For names like the selected object's.
    AddRule,
    Ramp(RampFor),
    /// Enters or leaves the editing of colliders by hand.
    Edit,
    Use(ShapingTool),
    PickAll,
    /// Drops what is picked, or else leaves.
    Back,
    Split,
    Merge,
    Tighten,
    Duplicate,
    Delete,
    FinishHull,
    FitFaces(FitKind),
}

impl ShapingTool {
    pub const ALL: [Self; 5] = [Self::Pieces, Self::Points, Self::AddPoints, Self::DrawHull, Self::PickFaces];

    /// Its name, and what the pointer does.
    pub(crate) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Pieces => (
                "Pick colliders",
                "Click a collider to give it the gizmo; again for the one behind; Shift adds",
            ),
            Self::Points => {
                ("Pick points", "Click or drag a box round a hull's points, then move or delete them")
            }
            Self::AddPoints => ("Add points", "Each click on the art adds a point to the picked hull"),
            Self::DrawHull => ("Draw a hull", "Click its points on the art; Enter finishes"),
            Self::PickFaces => {
                ("Pick faces", "Click a surface or drag a box to pick faces; Ctrl takes them away")
            }
        }
    }
}

impl CollisionAction {
    pub(crate) fn entry(self) -> Entry {
        let (label, help, keys): (_, _, &[_]) = match self {
            Self::FitLevel => (
                "Fit the whole level",
                "Gives each mesh its best fit, now and after each new export. Rules and hand edits win",
                &["Ctrl+F"],
            ),
            Self::ShowPanel => ("Show collision", "Brings the Collision panel to the front", &[]),
            Self::Remove => (
                "Remove collision",
                "Takes the solid colliders off the selection; no fit brings them back",
                &[],
            ),
            Self::AddRule => {
                ("Add a collision rule", "Starts a rule, for names like that of the selected node", &[])
            }
            Self::Ramp(RampFor::Characters) => (
                "Ramp over stairs, for characters",
                "Characters glide up, and bodies still meet the steps. It puts characters on a layer of their own",
                &[],
            ),
            Self::Ramp(RampFor::All) => {
                ("Ramp over stairs, for all", "Lays a slope over the noses of the steps", &[])
            }
            Self::Edit => (
                "Edit colliders",
                "Moves, splits and draws the selected object's colliders by hand",
                &["Shift+C"],
            ),
            Self::Use(tool) => (tool.text().0, tool.text().1, &[]),
            Self::PickAll => ("Pick all", "Picks every collider, point or face", &[]),
            Self::Back => ("Pick none", "Drops what is picked", &[]),
            Self::Split => ("Split", "Halves each picked collider across its longest side", &[]),
            Self::Merge => ("Merge", "Puts one collider round those that are picked", &[]),
            Self::Tighten => ("Tighten", "Shrinks each picked collider onto the art that it holds", &[]),
            Self::Duplicate => ("Duplicate collider", "Copies the picked colliders in place", &[]),
            Self::Delete => ("Delete picked", "Removes the picked colliders or points", &[]),
            Self::FinishHull => ("Finish the hull", "Wraps the points that were clicked", &[]),
            Self::FitFaces(_) => ("Fit to picked faces", "Adds a collider round the picked faces", &[]),
        };
        Entry { label: label.to_owned(), short: label.to_owned(), help, keys }
    }

    pub(crate) fn items() -> Vec<MenuItem> {
        let item = |action| MenuItem::Action(Action::Collision(action));
        let by_hand =
            ShapingTool::ALL.map(Self::Use).into_iter().chain([Self::Split, Self::Merge, Self::Tighten]);
        let ramps = [RampFor::Characters, RampFor::All].map(Self::Ramp);
        let mut items = vec![item(Self::FitLevel), Menu::fits(), item(Self::Edit)];
        items.push(MenuItem::Menu(Menu { title: "By hand", items: by_hand.map(item).collect() }));
        items.extend(ramps.into_iter().chain([Self::Remove, Self::AddRule, Self::ShowPanel]).map(item));
        items
    }
}

/// A pattern for a name with any number after it, as exports give to copies.
fn pattern_for(name: &str) -> String {
    format!("{}*", name.trim_end_matches(|it: char| it.is_ascii_digit() || " ._".contains(it)))
}

impl Editor {
    /// While colliders are edited by hand, the usual keys act on them.
    pub(in crate::editor) fn aimed_at_colliders(&self, action: Action) -> Action {
        let Some(shaping) = self.shaping() else { return action };
        Action::Collision(match action {
            Action::Delete => CollisionAction::Delete,
            Action::Duplicate => CollisionAction::Duplicate,
            Action::SelectAll => CollisionAction::PickAll,
            Action::SelectNone => CollisionAction::Back,
            Action::Drive if shaping.tool == ShapingTool::DrawHull => CollisionAction::FinishHull,
            Action::Fit(kind) if !shaping.faces.is_empty() => CollisionAction::FitFaces(kind),
            _ => return action,
        })
    }

    pub(in crate::editor) fn why_not_collide(&self, action: CollisionAction) -> Option<&'static str> {
        use CollisionAction::*;
        let (scene, shaping) = (self.scene(), self.shaping());
        let mut under = self.selection().iter().flat_map(|&id| scene.subtree(id));
        let picked = || shaping.map(|it| it.picked(scene)).unwrap_or_default();
        let convex = || picked().iter().filter(|piece| pieces::is_convex(piece)).count();
        match action {
            FitLevel => unless(!scene.project.sources.is_empty(), "The project has no glTF level"),
            ShowPanel | AddRule | PickAll | Back => None,
            Remove => unless(
                under.any(|it| fit::solid_colliders(it).next().is_some()),
                "Select something that collides first",
            ),
            Ramp(_) => unless(under.any(|it| it.art().is_some()), "Select the stairs first"),
            Use(ShapingTool::DrawHull | ShapingTool::PickFaces) => unless(
                self.sole_selection().is_some_and(|it| can_be_shaped(it) && it.art().is_some()),
                "Select one mesh first",
            ),
            Edit | Use(_) => {
                unless(self.sole_selection().is_some_and(can_be_shaped), "Select one mesh or collider first")
            }
            Split => unless(convex() > 0, "Pick a convex collider first"),
            Tighten => unless(
                convex() > 0 && under.any(|it| it.art().is_some()),
                "Pick a convex collider of a mesh first",
            ),
            Merge => unless(convex() > 1, "Pick two convex colliders first; Shift adds"),
            Duplicate => unless(!picked().is_empty(), "Pick a collider first"),
            Delete => match shaping {
                Some(it) if it.shows_points() => unless(!it.points.is_empty(), "Pick some points first"),
                Some(it) if it.tool == ShapingTool::DrawHull => {
                    unless(!it.drawn.is_empty(), "Click a point first")
                }
                _ => unless(!picked().is_empty(), "Pick a collider first"),
            },
            FinishHull => {
                unless(shaping.is_some_and(|it| it.drawn.len() >= 3), "Click at least three points first")
            }
            FitFaces(_) => unless(shaping.is_some_and(|it| !it.faces.is_empty()), "Pick some faces first"),
        }
    }

    pub(in crate::editor) fn perform_collision(&mut self, action: CollisionAction) {
        let (scene, selection) = (self.scene().clone(), self.selection().to_vec());
        let under = || scene.topmost(&selection).into_iter().flat_map(|id| scene.subtree(id));
        match action {
            CollisionAction::FitLevel => self.fit_whole_level(),
            CollisionAction::ShowPanel => {}
            CollisionAction::Remove => {
                let colliding = under().filter(|node| fit::solid_colliders(node).next().is_some());
                let bare = crate::editor::Edit::ReplaceColliders(
                    colliding.map(|it| (it.object.id, Vec::new())).collect(),
                );
                self.edit(&crate::editor::Edit::Many("remove collision", vec![bare]));
            }
            CollisionAction::AddRule => {
                let name = self
                    .sole_selection()
                    .and_then(|node| node.origin.as_ref())
                    .map(|it| pattern_for(&it.base.name));
                let collision = name.as_ref().map(|_| RuleCollision::Off);
                let rule =
                    CollisionRule { name: name.unwrap_or_default(), collision, ..CollisionRule::default() };
                self.edit(&crate::editor::Edit::SetRules([&scene.project.rules[..], &[rule]].concat()));
            }
            CollisionAction::Ramp(users) => {
                let faces = self.shaping().and_then(|it| it.picked_faces(&scene));
                let all = under().take(if faces.is_some() { 1 } else { usize::MAX }).filter_map(|node| {
                    let found =
                        ramp::over_stairs(faces.as_ref().unwrap_or(node.art()?), &node.world_from_object);
                    (!found.is_empty()).then_some((node, found))
                });
                let all: Vec<_> = all.collect();
                if all.is_empty() {
                    return self.complain(
                        "No flight of steps was found. If the stairs are part of a larger mesh, pick their treads \
                         under Edit colliders first".to_owned(),
                    );
                }
                self.edit(&ramps::laid(&scene, all, users));
            }
            CollisionAction::Edit if self.shaping().is_some() => self.open.collision.shaping = None,
            CollisionAction::Edit => self.perform_collision(CollisionAction::Use(ShapingTool::Pieces)),
            CollisionAction::Use(tool) => {
                let pieces = self.shaping().map(|it| it.pieces.clone()).unwrap_or_default();
                self.open.collision.shaping = Some(Shaping { pieces, ..Shaping::of(selection[0], tool) });
                if !matches!(self.view.tool, Tool::Move | Tool::Rotate | Tool::Scale) {
                    self.view.tool = Tool::Move;
                }
            }
            _ => self.open.collision.shaping = self.shaping().cloned().and_then(|it| self.shape(it, action)),
        }
    }

    /// Gives what is picked afterwards, or `None` to leave the mode.
    fn shape(&mut self, mut shaping: Shaping, action: CollisionAction) -> Option<Shaping> {
        let scene = self.scene().clone();
        let (node, all, blank) = (
            scene.node(shaping.object)?,
            shaping.all_pieces(&scene),
            Shaping::of(shaping.object, shaping.tool),
        );
        let picked = shaping.picked(&scene);
        let like = fit::solid_colliders(node).next().cloned().unwrap_or_default();
        let each = |change: &dyn Fn(&Collider) -> Option<Vec<Collider>>| {
            picked.iter().flat_map(|it| change(it).unwrap_or_else(|| vec![it.clone()])).collect()
        };
        // The label, whether the picked pieces stay, and the new ones.
        let (label, keeps, new): (_, _, Vec<Collider>) = match action {
            CollisionAction::Back
                if shaping.points.is_empty() && shaping.faces.is_empty() && shaping.drawn.is_empty() =>
            {
                return (shaping.tool != ShapingTool::Pieces || !shaping.pieces.is_empty())
                    .then(|| Shaping::of(shaping.object, ShapingTool::Pieces));
            }
            CollisionAction::Back => return Some(Shaping { pieces: shaping.pieces, ..blank }),
            CollisionAction::PickAll => {
                match shaping.tool {
                    ShapingTool::PickFaces => {
                        shaping.faces = (0..node.art()?.triangles.len() as u32).collect()
                    }
                    ShapingTool::Points => shaping.points = (0..shaping.all_points(&scene).len()).collect(),
                    _ => shaping.pieces = (0..all.len()).collect(),
                }
                return Some(shaping);
            }
            CollisionAction::Delete if shaping.tool == ShapingTool::DrawHull => {
                shaping.drawn.pop();
                return Some(shaping);
            }
            CollisionAction::Delete if shaping.shows_points() => {
                let kept = shaping
                    .all_points(&scene)
                    .into_iter()
                    .enumerate()
                    .filter(|(at, _)| !shaping.points.contains(at));
                let kept: Vec<_> = kept.map(|(_, point)| point).collect();
                if crate::geometry::fit::ConvexHull::exact(&kept, 4).is_none() {
                    self.complain("A hull needs four points that are not in one plane".to_owned());
                } else if shaping
                    .with_points(&scene, "delete points", kept)
                    .is_some_and(|edit| self.edit(&edit))
                {
                    shaping.points.clear();
                }
                return Some(shaping);
            }
            CollisionAction::FitFaces(kind) => {
                self.fit_faces(shaping.clone(), kind);
                return Some(shaping);
            }
            CollisionAction::Delete => ("delete collider", false, Vec::new()),
            CollisionAction::Duplicate => ("duplicate collider", true, picked.clone()),
            CollisionAction::Split => ("split collider", false, each(&|it| pieces::split(it).map(Vec::from))),
            CollisionAction::Tighten => {
                ("tighten collider", false, each(&|it| Some(vec![pieces::tightened(it, node.art()?)?])))
            }
            CollisionAction::Merge => {
                let (convex, rest): (Vec<_>, Vec<_>) = picked.iter().partition(|it| pieces::is_convex(it));
                (
                    "merge colliders",
                    false,
                    rest.into_iter().cloned().chain([pieces::merged(&convex)?]).collect(),
                )
            }
            CollisionAction::FinishHull => {
                ("draw hull", true, vec![pieces::hull_around(&like, &shaping.drawn)?])
            }
            _ => return Some(shaping),
        };
        let kept = all
            .into_iter()
            .enumerate()
            .filter(|(at, _)| keeps || !shaping.pieces.contains(at))
            .map(|it| it.1);
        Some(self.with_new_pieces(shaping.clone(), label, kept.collect(), new))
    }

    /// The new pieces come last, and are picked.
    fn with_new_pieces(
        &mut self,
        shaping: Shaping,
        label: &'static str,
        kept: Vec<Collider>,
        new: Vec<Collider>,
    ) -> Shaping {
        let pieces: BTreeSet<_> = (kept.len()..kept.len() + new.len()).collect();
        let edit = shaping.with_pieces(self.scene(), label, [kept, new].concat());
        let tool = if shaping.shows_points() { ShapingTool::Pieces } else { shaping.tool };
        if self.edit(&edit) { Shaping { pieces, ..Shaping::of(shaping.object, tool) } } else { shaping }
    }

    fn fit_faces(&mut self, shaping: Shaping, kind: FitKind) {
        let scene = self.scene().clone();
        let Some((node, faces)) = scene.node(shaping.object).zip(shaping.picked_faces(&scene)) else {
            return;
        };
        let is_dynamic = scene.def.is_dynamic(node.body);
        let request = FitRequest::new(
            Arc::new(faces),
            &node.world_from_object,
            kind,
            self.fit_settings.clone(),
            is_dynamic,
        );
        let like = fit::solid_colliders(node).next().cloned();
        self.start_job(JobKind::Fit, "Fitting colliders".to_owned(), move |progress| {
            let mut fitted = fit::fit_one(&request, false, &|| !progress.is_cancelled()).unwrap_or_default();
            // The object's mesh is more than these faces.
            for piece in fitted.iter_mut().filter(|piece| piece.shape == crate::parts::Shape::Mesh) {
                piece.shape = crate::parts::Shape::Triangles(crate::parts::Triangles(request.mesh.clone()));
            }
            move |editor: &mut Editor| {
                let kept = shaping.all_pieces(editor.scene());
                let after =
                    editor.with_new_pieces(shaping, "fit to faces", kept, fit::alike(&fitted, like.as_ref()));
                editor
                    .open
                    .collision
                    .shaping
                    .iter_mut()
                    .filter(|it| it.object == after.object)
                    .for_each(|it| *it = after.clone());
            }
        });
    }
}
