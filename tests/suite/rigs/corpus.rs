//! Real rigs, from the folder that `RIGYARD_CORPUS` names.

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::analysis::fit;
use rigyard::editor::Edit;
use rigyard::geometry::Bounds;
use rigyard::parts::*;
use rigyard::physics::Frame;
use rigyard::project::{Project, SourcePath};
use rigyard::sim::Scene;

use super::fixtures::*;
use super::limbs::ARRIVED;
use super::obstacles::assert_reaches_round;
use crate::corpus::corpus;
use crate::support::*;

const RIGS: [&str; 8] = [
    "Fox.glb",
    "RiggedFigure.glb",
    "RiggedSimple.glb",
    "SimpleSkin.gltf",
    "gdquest_beetle_bot.glb",
    "gdquest_mannequiny.glb",
    "kaykit_knight.glb",
    "kenney_soldier/character-soldier.glb",
];

fn rig(file: &str) -> Sketch {
    let mut project = Project::of_model(SourcePath::file(&corpus().join("rigs").join(file)));
    project.sources[0].scale = if file == "Fox.glb" { 0.01 } else { 1.0 };
    Sketch { project }
}

fn skin(scene: &Scene, frame: Option<&Frame>) -> Vec<Vec3> {
    let mut positions = Vec::new();
    for surface in scene.nodes.iter().filter_map(|node| scene.posed_surfaces(node, frame)).flatten() {
        assert!(surface.mesh.normals.iter().all(|normal| normal.is_normalized()));
        positions.extend(&surface.mesh.positions);
    }
    assert!(!positions.is_empty() && positions.iter().all(|position: &Vec3| position.is_finite()));
    positions
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn every_rig_plays_each_of_its_clips_within_sane_bounds() {
    for file in RIGS {
        let mut sketch = rig(file);
        let still = sketch.scene();
        let (model, rest) = (still.model_of(INSTANCE).unwrap(), skin(&still, None));
        assert_eq!(model.clips.len(), model.animations, "{file}: {:?}", model.warnings);
        let (bounds, mut moving) = (Bounds::of(rest.iter().copied()), 0);
        let size = bounds.size().max_element();
        for clip in &model.clips {
            sketch.animate(Animator {
                speed: clip.duration * 15.0,
                repeat: Repeat::Once,
                ..playing(&clip.name)
            });
            let mut run = Run::of(Scene::new(Arc::new(sketch.project.clone()), still.models.clone()));
            let skins = (0..=4).map(|tick| {
                run.timeline.seek(tick);
                skin(&run.scene, Some(run.timeline.frame()))
            });
            let skins: Vec<_> = skins.collect();
            for posed in skins.iter().map(|skin| Bounds::of(skin.iter().copied())) {
                let grown = posed.size().max_element() / size;
                assert!((0.4..2.0).contains(&grown), "{file}, {}: {grown} times its size", clip.name);
                assert!(posed.distance(bounds) < 2.0 * size, "{file}, {}: {posed:?}", clip.name);
            }
            moving += usize::from(skins.iter().any(|skin| *skin != skins[0]));
        }
        assert!(moving * 2 > model.clips.len(), "{file}: {moving} of {} clips move", model.clips.len());
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn fitted_capsules_lie_along_the_skin_of_every_rig() {
    // A flat sheet has no inside for a capsule to fill.
    for file in RIGS.into_iter().filter(|&file| file != "SimpleSkin.gltf") {
        let mut sketch = rig(file);
        sketch.edit(Edit::ReplaceColliders(fit::bone_capsules(&sketch.scene(), &[INSTANCE])));
        let run = sketch.run();
        let (world, skin) = (run.timeline.world().collision().clone(), skin(&run.scene, None));
        let near = Bounds::of(skin.iter().copied()).size().max_element() * 0.05;
        let filter = rigyard::physics::Filter::SOLID;
        let point = |at: &&Vec3| {
            world.closest(&rigyard::physics::collision::Placed::point(**at), near, &filter).is_some()
        };
        let covered = skin.iter().filter(point).count() as f32 / skin.len() as f32;
        assert!(covered > 0.7, "{file}: {covered} of the skin is near a collider");
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_mannequins_arm_reaches_round_a_pillar() {
    let mut sketch = rig("gdquest_mannequiny.glb");
    sketch.edit(Edit::ReplaceColliders(fit::bone_capsules(&sketch.scene(), &[INSTANCE])));
    let limb = sketch.new_limb("hand.l", "upperarm.l");
    sketch.assert_no_problem();
    let mut run = sketch.run();
    let (shoulder, hand) = (run.joint(0, "upperarm.l"), run.tip(0, limb));
    let reach = run.scene.def.limbs[0].chain.reach();
    let target = shoulder + vec3(0.05, -0.1, 0.85) * reach;
    sketch.object(limb).transform.position = target;
    let pillar = Piece::Cylinder(Round { radius: 0.06, height: 2.5 });
    let pillar = sketch.blockout("Pillar", hand.midpoint(target).with_y(1.25), pillar);
    assert_reaches_round(&mut sketch, limb, pillar, 180);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_foxs_leg_reaches_round_a_pillar_while_it_walks() {
    let mut sketch = rig("Fox.glb");
    sketch.animate(playing("Walk"));
    let mut walking = sketch.run();
    let limb = sketch.new_limb("b_LeftUpperArm_09", "b_LeftHand_011");
    sketch.assert_no_problem();
    let mut run = sketch.run();
    let (shoulder, paw) = (run.joint(0, "b_LeftUpperArm_09"), run.tip(0, limb));
    let target = shoulder + vec3(0.6, -0.45, 0.0) * run.scene.def.limbs[0].chain.reach();
    sketch.object(limb).transform.position = target;
    let pillar = Piece::Cylinder(Round { radius: 0.03, height: 0.2 });
    let pillar = sketch.blockout("Pillar", paw.lerp(target, 0.55).with_y(0.1), pillar);
    assert_reaches_round(&mut sketch, limb, pillar, 180);

    let mut run = sketch.run();
    for tick in 180..220 {
        assert_close(run.tip(tick, limb), target, ARRIVED);
        assert_eq!(run.bone(tick, "b_RightHand_08"), walking.bone(tick, "b_RightHand_08"));
        let (scale, ..) = run.bone(tick, "b_LeftHand_011").to_scale_rotation_translation();
        assert_close(scale, Vec3::splat(0.01), 1e-6);
    }
    assert!(run.joint(180, "b_RightHand_08").distance(run.joint(200, "b_RightHand_08")) > 0.05);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_beetles_claws_follow_its_legs() {
    let mut sketch = rig("gdquest_beetle_bot.glb");
    sketch.animate(playing("idle"));
    let mut idling = sketch.run();
    let legs = ["front", "middle", "rear"].into_iter().flat_map(|leg| ["L", "R"].map(|side| (leg, side)));
    let mut limbs = Vec::new();
    for (leg, side) in legs {
        let [upper, lower, ik, claw] =
            ["upper_leg", "lower_leg", "leg_IK", "thumb_1"].map(|bone| format!("{leg}_{bone}.{side}"));
        let limb = sketch.new_limb(&upper, &lower);
        sketch.give(&ik, Part::Bone(Bone { follows: Some(limb), ..Bone::default() }));
        let lift = 0.25 * idling.joint(0, &upper).distance(idling.joint(0, &ik));
        sketch.object(limb).transform.position.y += lift;
        limbs.push((limb, lower, claw, lift));
    }
    sketch.assert_no_problem();
    let mut run = sketch.run();
    for (limb, lower, claw, lift) in limbs {
        let on_leg = |run: &mut Run| run.bone(90, &lower).inverse().transform_point3(run.joint(90, &claw));
        assert_close(on_leg(&mut run), on_leg(&mut idling), 1e-4);
        assert_close(run.tip(90, limb), run.limb(90, limb).target, ARRIVED);
        assert!(run.joint(90, &claw).y > idling.joint(90, &claw).y + lift * 0.5, "{claw}");
    }
}
