//! The joints that a new limb takes from its rig's roles.

use glam::{Vec2, Vec3};
use rigyard::analysis::rig::{Anatomy, JointRange};
use rigyard::editor::Edit;
use rigyard::editor::limbs::picked_limb;
use rigyard::parts::*;
use rigyard::project::{Project, SourcePath};

use super::fixtures::INSTANCE;
use crate::support::*;

/// Makes a limb of each arm and leg, and holds each link's limits to the range of its role. Returns how many twist
/// bones the limbs have.
fn limbs_by_role(source: SourcePath, scale: Vec3) -> usize {
    let mut sketch = Sketch { project: Project::of_model(source) };
    sketch.object(INSTANCE).transform.scale = scale;
    let anatomy = Anatomy::of(&sketch.scene(), INSTANCE).unwrap();
    sketch.edit(Edit::AddPart { objects: vec![INSTANCE], part: Part::Rig(anatomy.roles.clone()) });
    let mut twists = 0;
    for limb in &anatomy.roles.limbs {
        let (scene, bones) = (sketch.scene(), Vec::from_iter(limb.segments.iter().copied().chain(limb.end)));
        let ends = [bones[bones.len() - 1], bones[0]];
        if !scene.lineage(ends[0]).any(|node| node.object.id == ends[1]) {
            continue;
        }
        sketch.edit(picked_limb(&scene, ends).unwrap());
        let scene = sketch.scene();
        let def = scene.def.limbs.iter().find(|it| it.bone_objects[0] == bones[0]).unwrap();
        assert_eq!(def.bone_objects, bones);
        twists += def.twists.len();
        let frames = def.chain.joint_frames(&scene.rest_chain(&def.settings).unwrap().base, &[]);
        for (link, (&bone, frame)) in bones.iter().zip(&frames).enumerate() {
            match anatomy.range(bone).unwrap() {
                JointRange::Hinge { axis, .. } => assert_close(frame.axis, axis, 1e-3),
                JointRange::Ball { centre, wide, swing, .. } => {
                    for point in def.chain.limit_outlines(link, frame, 1.0).remove(0).points {
                        let direction = (point - frame.world_from_rest.translation).normalize();
                        let side = Vec2::new(direction.dot(wide), direction.dot(centre.cross(wide)));
                        let tilt = side.normalize() * direction.angle_between(centre).to_degrees();
                        let is_capped = direction.angle_between(frame.axis).to_degrees() > 169.0;
                        let [inner, outer] =
                            [-0.3, 1.5].map(|slack| (tilt / (Vec2::from(swing) + slack)).length());
                        assert!(
                            outer <= 1.0 && (inner >= 1.0 || is_capped),
                            "{}: {tilt} of {swing:?}",
                            scene.name(bone)
                        );
                    }
                }
            }
        }
    }
    assert!(!sketch.scene().def.limbs.is_empty());
    twists
}

#[test]
fn a_new_limb_has_the_ranges_of_its_roles_on_a_rig_and_its_mirror_image() {
    for scale in [Vec3::ONE, Vec3::new(-2.0, 2.0, 2.0)] {
        assert!(limbs_by_role(SourcePath::Embedded("humanoid.glb".into()), scale) >= 2);
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_corpus_s_limbs_have_the_ranges_of_their_roles_and_no_twist_bone_for_a_link() {
    for (file, twists) in [
        ("characters/rigify_human.glb", 8),
        ("characters/rigify_human_def.glb", 8),
        ("characters/mesh2motion_horse.glb", 0),
        ("characters/mesh2motion_human_male.glb", 0),
        ("characters/mesh2motion_spider.glb", 0),
        ("rigs/Fox.glb", 0),
        ("rigs/kaykit_knight.glb", 0),
    ] {
        let found = limbs_by_role(SourcePath::file(&crate::corpus::corpus().join(file)), Vec3::ONE);
        assert!(found >= twists, "{file} has {found}");
    }
}
