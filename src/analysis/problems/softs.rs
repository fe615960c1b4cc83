//! What keeps a soft body from working as it was set up.

use super::{Fix, Problem};
use crate::physics::collision::Placed;
use crate::physics::soft::{CookError, CookedMesh, SoftDef, StickKind};
use crate::physics::{CollisionWorld, Filter, Hit};
use crate::sim::Scene;

/// Of a large body, only about this many edges are tried against the level.
const MOST_EDGES: usize = 4000;
/// An edge must reach this many metres past a surface to count.
const GRAZE: f32 = 0.005;

pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    for soft in &scene.def.soft_bodies {
        let (object, name) = (soft.object, scene.name(soft.object));
        let cooked_mesh = match soft.soft_mesh.cooked() {
            Ok(cooked_mesh) => cooked_mesh,
            Err(error) => {
                let cage = || Fix::Cage { object, spacing: soft.soft_mesh.recipe.suggested_spacing() };
                let problem = Problem::error([object], format!("{name:?} cannot be soft: {error}"));
                problems.push(Problem { fix: (error != CookError::Empty).then(cage), ..problem });
                continue;
            }
        };
        if let Some(leak) = cooked_mesh.leak.filter(|_| soft.settings().volume.is_some()) {
            let text = format!("The volume of {name:?} is switched off: {leak}");
            problems.push(Problem::warning([object], text).fixed_by(Fix::NoVolume { object }));
        }
        let (thickness, spacing) = (soft.settings().thickness, cooked_mesh.spacing);
        if thickness > cooked_mesh.soft_radius {
            let text = format!(
                "The thickness of {name:?}, {thickness} m, is more than the {spacing:.3} m between its points, \
                 so it cannot fold and does not keep all of it"
            );
            // In whole millimetres, which is also the least that can be set.
            let thickness = (spacing * 500.0).floor().max(1.0) / 1000.0;
            let fix = (thickness <= spacing).then_some(Fix::SetThickness { object, thickness });
            problems.push(Problem { fix, ..Problem::warning([object], text) });
        }
        problems
            .extend(of_worn(scene, soft, cooked_mesh).into_iter().map(|it| Problem::warning([object], it)));
        if let lost @ 1.. = cooked_mesh.lost_edits() {
            let text = format!(
                "Some edits of {name:?} match no point of its mesh ({lost}); they are kept in case it returns"
            );
            problems.push(Problem::warning([object], text).fixed_by(Fix::DropLostEdits { object }));
        }
        if soft.settings().edits.pins.iter().filter_map(|pins| pins.to).any(|to| scene.node(to).is_none()) {
            let text =
                format!("{name:?} is pinned to a node that is no longer in its file, so the world holds it");
            problems.push(Problem::error([object], text));
        }
    }
}

/// What a worn cloth is asked for and does not do.
fn of_worn(scene: &Scene, soft: &SoftDef, cooked_mesh: &CookedMesh) -> Vec<String> {
    let (name, settings) = (scene.name(soft.object), soft.settings());
    let Some(worn) = &cooked_mesh.worn else { return Vec::new() };
    let render_mesh = scene.node(soft.object).and_then(|node| node.render_mesh.as_ref());
    let is_mostly_skinned = cooked_mesh.marks.distance.len() * 2 < cooked_mesh.start.len();
    let faults = [
        (!worn.has_free_points(), "only follows its skin: paint the distance that its points may stray"),
        (settings.tearing.is_some(), "is worn, and so does not tear"),
        (
            settings.cage.is_some() && is_mostly_skinned && worn.has_free_points(),
            "rides on its cage where it is not cloth too, and loses detail there; make the cloth a mesh of its own",
        ),
        (
            render_mesh.is_some_and(|it| !it.morph_weights().is_empty()),
            "is worn, and so its morph targets no longer move; make the cloth a mesh of its own if they must",
        ),
    ];
    faults.into_iter().filter(|(is_so, _)| *is_so).map(|(_, text)| format!("{name:?} {text}")).collect()
}

/// Warns of a body whose free part starts in the level. `world` is at tick 0.
pub(crate) fn caught(scene: &Scene, world: &CollisionWorld, soft: &SoftDef) -> Option<Problem> {
    let (shape, def) = (soft.shape_at_start()?, &world.cooked().def);
    let filter = Filter { layers: def.layers[usize::from(soft.layer)].1, ..Filter::SOLID };
    let is_free = |&point: &u32| {
        shape.net.points[point as usize].pin.is_none()
            && soft.worn_mesh().is_none_or(|worn| worn.is_free(point))
    };
    let edges =
        shape.net.sticks.iter().filter(|it| it.kind == StickKind::Edge && it.ends.iter().all(is_free));
    let object = edges.step_by(shape.net.sticks.len() / 3 / MOST_EDGES + 1).find_map(|edge| {
        let [from, to] = edge.ends.map(|end| shape.point(end));
        let (along, length) = (to - from).normalize_and_length();
        // An edge that only touches a surface, at its end or along it, is not caught.
        let is_across =
            |hit: &Hit| (GRAZE..length - GRAZE).contains(&hit.distance) && hit.normal.dot(along).abs() > 0.1;
        let hit = world.cast(&Placed::point(from), along, length, &filter);
        let back = || world.cast(&Placed::point(to), -along, length, &filter);
        let collider = &def.colliders[hit.filter(is_across).or_else(|| back().filter(is_across))?.collider.0];
        let is_on_rig = soft.settings().worn.is_some() && scene.node(collider.object)?.bone.is_some();
        (collider.mount.body.is_none() && !is_on_rig).then_some(collider.object)
    })?;
    let (name, other) = (scene.name(soft.object), scene.name(object));
    let text =
        format!("{name:?} starts partly in {other:?}, and will catch on it; move it or make it smaller");
    Some(Problem::warning([soft.object, object], text))
}
