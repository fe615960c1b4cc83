//! Problems with a project's glTF files.

use glam::Vec3;

use super::{Fix, Problem};
use crate::geometry::Bounds;
use crate::model::{Model, Node, RenderMesh};
use crate::parts::ObjectId;
use crate::project::Look;
use crate::sim::{OpenError, Scene, SceneNode};
use crate::wording::counted;

/// Beyond this many metres from the origin, single precision is coarser than a millimetre.
const FAR_FROM_ORIGIN: f32 = 10_000.0;
/// Meshes with no collision that reach this many times as far as those with it are the level, and not its trim.
const STRAY_EXTENT: f32 = 1.5;

pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    for source in &scene.project.sources {
        let uses = |look: &Look| look.source() == Some(source.id);
        let spawned = scene.nodes.iter().map(|node| &node.object).filter(|it| it.id.is_spawned());
        let mut objects = scene.project.objects.iter().chain(spawned);
        let user = objects.find(|object| object.look.as_ref().is_some_and(uses)).map(|object| object.id);
        let file = source.path.file_name();
        match scene.models.get(&source.path) {
            None => {}
            Some(Err(cause)) => {
                let problem = Problem::error(user, format!("Cannot open {}: {cause}", source.path));
                problems.push(problem.fixed_by(Fix::Relink { source: source.id }));
            }
            Some(Ok(model)) => {
                if let Some(cause) = scene.models.fault(&source.path) {
                    let text =
                        format!("Cannot reload {}, so its last version is shown: {cause}", source.path);
                    problems.push(Problem::error(user, text).fixed_by(Fix::Relink { source: source.id }));
                }
                problems.extend(
                    model
                        .warnings
                        .iter()
                        .map(|warning| Problem::warning(user, format!("In {file}, {warning}"))),
                );
                for note in scene.models.authored(&source.path).iter().flat_map(|it| it.notes.iter()) {
                    let mut origins = scene.nodes.iter().filter_map(|node| node.origin.as_ref());
                    let first = origins
                        .find(|it| Some(it.instance) == user && note.names.first() == Some(&it.base.name));
                    problems.push(Problem::warning(
                        first.map(|it| it.instance.instance().object(it.base.id)).or(user),
                        format!("In {file}, {note}"),
                    ));
                }
                if scene.models.authored(&source.path).is_some_and(|it| it.collides_by_name) {
                    problems.extend(user.and_then(|user| stray_names(scene, user, &file)));
                }
                if let Some((scale, unit)) = likely_unit(model).filter(|_| source.scale == 1.0) {
                    let size = model.bounds().size().max_element();
                    let size = crate::parts::quantity::to_digits(size, 3);
                    let text = format!("{file} is {size} m across, so its unit is probably {unit}");
                    problems.push(
                        Problem::warning(user, text).fixed_by(Fix::Rescale { source: source.id, scale }),
                    );
                }
            }
        }
    }
    if let Some((object, cause)) = scene.models.excess(&scene.project) {
        let text = format!(
            "The project leaves out the model of {:?} and those after it: {cause}",
            scene.name(object)
        );
        problems.push(Problem::error([object], text));
    } else if let Err(OpenError::TooLarge(cause)) = scene.require_sources() {
        problems.push(Problem::error([], format!("The project leaves out its later spawns: {cause}")));
    }
    for orphan in &scene.orphans {
        let text = format!(
            "{:?} has changes to the node {:?}, which is no longer in its file; click to give them to another",
            scene.name(orphan.of),
            orphan.node
        );
        problems.push(Problem::warning([orphan.of], text).fixed_by(Fix::DropOverride { id: orphan.id }));
    }
    for node in scene.nodes.iter().filter(|node| node.render_mesh.is_none() && node.triangles.is_none()) {
        if let Some(Look::Node { source, node: path }) = &node.object.look
            && scene.model(*source).is_some()
        {
            let text =
                format!("{:?} shows the mesh {path:?}, which is no longer in its file", node.object.name);
            problems.push(Problem::error([node.object.id], text));
        }
    }
    let all = scene.bounds;
    let distance = all.non_empty().map_or(0.0, |all| all.distance(Bounds::of([Vec3::ZERO])));
    if distance > FAR_FROM_ORIGIN {
        let text = format!("The level is {:.0} km from the origin, where contacts jitter", distance / 1000.0);
        problems.push(Problem::warning([], text).fixed_by(Fix::Recentre { by: -all.centre().round() }));
    }
}

/// In a file whose names ask for collision, no other mesh has any. A name can do that by chance.
fn stray_names(scene: &Scene, instance: ObjectId, file: &str) -> Option<Problem> {
    let own = || {
        scene
            .subtree(instance)
            .iter()
            .filter(|it| it.origin.as_ref().is_some_and(|it| it.instance == instance))
    };
    let is_rigid = |it: &RenderMesh| !it.skinned && !it.surfaces.is_empty();
    let is_bare = |node: &&SceneNode| node.object.parts.is_empty() && node.visible && node.body.is_none();
    let bare: Vec<_> =
        own().filter(is_bare).filter(|it| it.render_mesh.as_deref().is_some_and(is_rigid)).collect();
    let solid: Vec<_> = own().filter(|node| !node.colliders.is_empty()).collect();
    let named: Vec<_> =
        solid.iter().filter(|it| it.origin.as_ref().is_some_and(|it| !it.base.parts.is_empty())).collect();
    let extent = |nodes: &[&SceneNode]| nodes.iter().map(|it| it.bounds).collect::<Bounds>().size().length();
    let is_alone = solid.len() == 1 && bare.len() > 1;
    if bare.is_empty() || !(is_alone || extent(&bare) > STRAY_EXTENT * extent(&solid)) {
        return None;
    }
    let first = &named.first()?.object;
    let others = if named.len() > 1 { format!(" and {} more", named.len() - 1) } else { String::new() };
    let text = format!(
        "In {file}, collision is asked for by name on {:?}{others}, which switches off all other collision: {}, such as {:?}",
        first.name,
        counted(bare.len(), "mesh has none", "meshes have none"),
        bare[0].object.name,
    );
    let objects = bare.iter().map(|node| node.object.id).collect();
    Some(Problem::warning([first.id], text).fixed_by(Fix::AddColliders { objects }))
}

/// The unit scale that a model's size points to, if metres are implausible.
fn likely_unit(model: &Model) -> Option<(f32, &'static str)> {
    let size = model.bounds().non_empty()?.size();
    let skin = |node: &Node| {
        let render_mesh = node.render_mesh.as_ref().filter(|render_mesh| render_mesh.skinned)?;
        Some(render_mesh.whole.bounds().transformed(&node.model_from_node).size().max_element())
    };
    let creature = model.nodes.iter().filter_map(skin).fold(0.0, f32::max);
    // Real levels are often hundreds of metres wide, but seldom that tall.
    match f32::max(creature / 20.0, size.y / 180.0) {
        50.0.. => Some((0.001, "the millimetre")),
        1.0.. => Some((0.01, "the centimetre")),
        _ if size.max_element() < 0.03 => Some((100.0, "100 m")),
        _ => None,
    }
}
