//! The edits that make limbs, limit their joints, and start clips.

use std::sync::Arc;

use glam::Vec3;

use crate::analysis::limbs::new_limb;
use crate::analysis::rig::Anatomy;
use crate::editor::edit::free_name;
use crate::editor::{Edit, Editor, Tool};
use crate::geometry::rigid_part;
use crate::parts::*;
use crate::project::Object;
use crate::sim::{Scene, SceneNode};

/// A chain of new bones through some points, and a limb that turns them.
pub(crate) fn drawn_limb(scene: &Scene, points: &[Vec3]) -> Result<Edit, String> {
    let [first, _, ..] = points else { return Err("A limb needs at least two joints".to_owned()) };
    let name = free_name("Chain", |name| scene.nodes.iter().any(|node| node.object.name == name));
    let id = |index: usize| ObjectId(scene.project.next_id().0 + index as u64);
    let mut objects =
        vec![Object { transform: Transform::at(rounded(*first, 1e3)), ..Object::new(id(0), &name) }];
    for (index, (from, to)) in std::iter::once(first).chain(points).zip(points).enumerate() {
        objects.push(Object {
            parent: Some(id(index)),
            transform: Transform::at(rounded(to - from, 1e3)),
            parts: vec![Part::Bone(Bone::default())],
            ..Object::new(id(index + 1), format!("Bone {}", index + 1))
        });
    }
    let with_bones = Edit::Add(objects.clone()).apply(scene).map_err(|error| error.to_string())?;
    let limb =
        new_limb(&Scene::new(Arc::new(with_bones.project), scene.models.clone()), id(1), id(points.len()))?;
    objects.push(Object { name: format!("{name} limb"), ..limb });
    Ok(Edit::Many("draw limb", vec![Edit::Add(objects)]))
}

/// A limb between two bones. If their rig's roles are saved, each bone with no settings gets those of its role.
pub fn picked_limb(scene: &Scene, [a, b]: [ObjectId; 2]) -> Result<Edit, String> {
    let (root, tip) = if scene.lineage(a).any(|node| node.object.id == b) { (b, a) } else { (a, b) };
    let has =
        |id, kind| scene.node(id).is_some_and(|node| node.object.parts.iter().any(|it| it.kind() == kind));
    let model = Anatomy::model_of(scene, root).filter(|&model| has(model, PartKind::Rig));
    let anatomy = model.and_then(|model| Anatomy::of(scene, model).ok());
    let parts = anatomy.map_or(Vec::new(), |anatomy| anatomy.chain_parts(scene, root, tip));
    let mut edits: Vec<_> = parts
        .into_iter()
        .filter(|&(id, _)| !has(id, PartKind::Bone))
        .map(|(id, bone)| Edit::AddPart { objects: vec![id], part: Part::Bone(bone) })
        .collect();
    let limb = if edits.is_empty() {
        new_limb(scene, root, tip)?
    } else {
        let jointed =
            Edit::Many("make limb", edits.clone()).apply(scene).map_err(|error| error.to_string())?;
        new_limb(&Scene::new(Arc::new(jointed.project), scene.models.clone()), root, tip)?
    };
    edits.push(Edit::Add(vec![limb]));
    Ok(Edit::Many("make limb", edits))
}

/// A start for a bone's limits: a cone, or a hinge in the plane that the bone is bent in at rest.
pub fn limited_joint(scene: &Scene, node: &SceneNode, joint: &BoneJoint) -> BoneJoint {
    match joint {
        BoneJoint::Ball(_) => {
            let twist = Some(AngleLimits { min: -60.0, max: 60.0 });
            return BoneJoint::Ball(BoneBall { axis: Vec3::ZERO, swing: Some(70.0), cone: None, twist });
        }
        BoneJoint::Twist(_) => return joint.clone(),
        BoneJoint::Hinge(_) => {}
    }
    let id = node.object.id;
    let next = scene
        .def
        .limbs
        .iter()
        .find_map(|limb| limb.bone_objects.iter().skip_while(|&&bone| bone != id).nth(1));
    let next = next.and_then(|&next| scene.node(next)).or_else(|| scene.subtree(id).get(1));
    let pose = rigid_part(&node.world_from_object);
    let toward = |other: &SceneNode| pose.inverse_transform_point(other.world_from_object.translation.into());
    let (before, after) = (node.parent.map(|parent| -toward(&scene.nodes[parent])), next.map(toward));
    let [before, after] = [before, after].map(|it| it.unwrap_or_default().normalize_or_zero());
    let hinge = match before.cross(after) {
        // It may straighten, and fold further the way that it is bent.
        axis if axis.length() > 0.02 => {
            let bent = before.angle_between(after).to_degrees().floor();
            BoneHinge {
                axis: rounded(axis.normalize(), 1e3),
                limits: Some(AngleLimits { min: -bent, max: (150.0 - bent).max(0.0) }),
            }
        }
        _ => {
            let across =
                Vec3::AXES.into_iter().min_by(|a, b| a.dot(after).abs().total_cmp(&b.dot(after).abs()));
            BoneHinge { axis: across.unwrap_or(Vec3::X), limits: Some(AngleLimits::default()) }
        }
    };
    BoneJoint::Hinge(hinge)
}

impl Editor {
    pub(in crate::editor) fn make_limb(&mut self, bones: [ObjectId; 2]) {
        self.add_limb(picked_limb(self.scene(), bones));
    }

    pub(in crate::editor) fn add_limb(&mut self, edit: Result<Edit, String>) {
        match edit {
            Ok(edit) if self.edit(&edit) => self.view.tool = Tool::Move,
            Ok(_) => {}
            Err(why) => self.complain(why),
        }
    }

    /// Selects the rig's model, and gives it an animator if it has none.
    pub(in crate::editor) fn animate(&mut self) {
        let Some(model) = self.selected_rig() else { return };
        self.open.document.select(vec![model]);
        if self
            .scene()
            .node(model)
            .is_some_and(|node| node.object.parts.iter().all(|it| it.animator().is_none()))
        {
            self.edit(&Edit::AddPart { objects: vec![model], part: Part::Animator(Animator::default()) });
        }
    }
}
