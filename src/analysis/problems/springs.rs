//! Spring chains that do not swing, and their parts that do nothing.

use super::Problem;
use crate::geometry::QuickSet;
use crate::parts::{ObjectId, Part};
use crate::sim::{Scene, SceneNode, moves_itself};

fn roots(scene: &Scene) -> QuickSet<ObjectId> {
    scene.def.springs.iter().flat_map(|spring| &spring.roots).copied().collect()
}

fn with_part<'a, T: 'a>(
    scene: &'a Scene,
    part: fn(&Part) -> Option<&T>,
) -> impl Iterator<Item = (&'a SceneNode, &'a T)> {
    scene.notable().flat_map(move |node| node.object.parts.iter().filter_map(part).map(move |it| (node, it)))
}

pub(crate) fn of_chains(scene: &Scene, problems: &mut Vec<Problem>) {
    let roots = roots(scene);
    for (node, chain) in with_part(scene, Part::spring_chain) {
        let (id, name) = (node.object.id, &node.object.name);
        if !roots.contains(&id) {
            let is_under = |end| scene.lineage(end).skip(1).any(|it| it.object.id == id);
            let why = match chain.end {
                _ if moves_itself(&node.object) => "its own body moves it",
                Some(end) if !is_under(end) => "its end is not under it",
                _ => "it has no length; give it a child, or a spring bone part with a tail",
            };
            problems.push(Problem::error([id], format!("The spring chain {name:?} does not swing: {why}")));
        } else if let Some(tie) = chain.tie.filter(|&tie| tie == id || !roots.contains(&tie)) {
            let text = format!(
                "The spring chain {name:?} is tied to {:?}, which is not the root of another chain that swings",
                scene.name(tie)
            );
            problems.push(Problem::error([id, tie], text));
        }
    }
    for spring in &scene.def.springs {
        let common = |nth: usize| {
            let it = &spring.net.chains[nth];
            (it.inertia, it.centre, it.level, &it.layer, it.weight)
        };
        if let Some(other) = (1..spring.roots.len()).find(|&nth| common(nth) != common(0)) {
            let ids = [spring.roots[other], spring.roots[0]];
            let [name, first] = ids.map(|id| scene.name(id));
            let text = format!(
                "The spring chain {name:?} is tied with {first:?}, and takes its inertia, centre, level, layer and \
                 weight from that one"
            );
            problems.push(Problem::warning(ids, text));
        }
    }
}

pub(crate) fn of_bones(scene: &Scene, problems: &mut Vec<Problem>) {
    let swung: QuickSet<_> = scene.def.springs.iter().flat_map(|spring| &spring.bones).copied().collect();
    for (node, _) in
        with_part(scene, Part::spring_bone).filter(|(it, _)| !it.bone.is_some_and(|it| swung.contains(&it)))
    {
        let text = format!(
            "The spring bone {:?} does not swing: it needs a spring chain on or above it, and a child or a tail",
            node.object.name
        );
        problems.push(Problem::warning([node.object.id], text));
    }
}

pub(crate) fn of_colliders(scene: &Scene, problems: &mut Vec<Problem>) {
    let roots = roots(scene);
    for (node, collider) in with_part(scene, Part::spring_collider) {
        if let Some(&other) = collider.only.iter().find(|id| !roots.contains(id)) {
            let text = format!(
                "The spring collider on {:?} is for {:?}, which is not the root of a chain that swings",
                node.object.name,
                scene.name(other)
            );
            problems.push(Problem::warning([node.object.id, other], text));
        }
    }
}
