//! Mirroring, and presets. Each bone has axes of its own, so a copy of the numbers would fail.

use glam::{Affine3A, Vec3, vec3};
use rigyard::analysis::rig::Anatomy;
use rigyard::editor::Edit;
use rigyard::editor::presets::{self, Preset};
use rigyard::editor::rigging::{Addition, keep_roles};
use rigyard::parts::field::Value;
use rigyard::parts::*;
use tempfile::TempDir;

use super::fixtures::*;
use super::generated::*;
use crate::editor::set_part;
use crate::support::*;

const FLIP: Vec3 = vec3(-1.0, 1.0, 1.0);

struct Figure {
    built: BuiltRig,
    sketch: Sketch,
    folder: TempDir,
}

impl Figure {
    fn new(build: Build, placed: Affine3A, seed: u64) -> Self {
        let built = BuiltRig::biped(build);
        let (folder, sketch) = built.file(placed, seed).sketch();
        Self { built, sketch, folder }
    }

    fn with_roles(mut self) -> Self {
        let scene = self.sketch.scene();
        self.sketch.edit(keep_roles(&scene, &Anatomy::of(&scene, INSTANCE).unwrap()).unwrap());
        self
    }

    fn bone(&self, role: &str) -> ObjectId {
        self.sketch.id(&self.built.name_of(role))
    }

    fn world_from(&self, role: &str) -> Affine3A {
        self.sketch.scene().node(self.bone(role)).unwrap().world_from_object
    }

    fn parts(&self, role: &str) -> Vec<Part> {
        self.sketch.scene().node(self.bone(role)).unwrap().object.parts.clone()
    }

    fn give(&mut self, role: &str, part: Part) {
        self.sketch.edit(Edit::AddPart { objects: vec![self.bone(role)], part });
    }

    fn add(&mut self, addition: Addition) {
        self.sketch.edit(addition.edit(&self.sketch.scene(), INSTANCE).unwrap());
    }

    /// The corners of the box or hull on a bone, in the world.
    fn corners(&self, role: &str) -> Vec<Vec3> {
        let collider = self.parts(role).iter().find_map(Part::collider).unwrap().clone();
        let points = match &collider.shape {
            Shape::Box(it) => rigyard::geometry::Bounds::around(Vec3::ZERO, it.size * 0.5).corners().to_vec(),
            Shape::Hull(it) => it.points.to_vec(),
            other => panic!("{other:?}"),
        };
        let placed = self.world_from(role) * collider.object_from_shape();
        points.into_iter().map(|it| placed.transform_point3(it)).collect()
    }
}

fn assert_same_points(a: &[Vec3], b: impl IntoIterator<Item = Vec3>) {
    b.into_iter().for_each(|b| assert!(a.iter().any(|a| a.distance(b) < 1e-3), "{b} is not among {a:?}"));
}

#[test]
fn a_mirrored_collider_is_the_mirror_image_and_follows_each_edit_once_there_are_roles() {
    let hull =
        Shape::Hull(Hull { points: [Vec3::ZERO, Vec3::X * 0.1, Vec3::Y * 0.2, vec3(0.0, 0.1, 0.3)].into() });
    for shape in [Shape::cuboid(vec3(0.1, 0.2, 0.3)), hull] {
        let mut figure = Figure::new(PLAIN, Affine3A::IDENTITY, 4);
        let collider = Collider {
            offset: vec3(0.02, 0.1, -0.05),
            rotation: vec3(20.0, 50.0, -70.0),
            ..Collider::of(shape)
        };
        figure.give("Left arm: lower", Part::Collider(collider));
        assert_eq!(figure.parts("Right arm: lower"), []);
        figure.sketch.edit(Edit::Mirror(vec![figure.bone("Left arm: lower")]));
        let assert_alike = |it: &Figure| {
            assert_same_points(
                &it.corners("Right arm: lower"),
                it.corners("Left arm: lower").into_iter().map(|at| at * FLIP),
            );
        };
        assert_alike(&figure);
        let mut figure = figure.with_roles();
        let right = figure.bone("Right arm: lower");
        figure.sketch.edit(set_part(
            right,
            PartKind::Collider,
            "collider.offset",
            Value::Vector(Vec3::X * 0.3),
        ));
        assert_alike(&figure);
        figure.sketch.edit(set_part(INSTANCE, PartKind::Rig, "rig.mirror", Value::Flag(false)));
        figure.sketch.edit(Edit::RemovePart {
            objects: vec![right],
            which: PartRef { kind: PartKind::Collider, nth: 0 },
        });
        assert_eq!(figure.parts("Left arm: lower").len(), 1);
    }
}

#[test]
fn mirrored_joints_stop_falling_arms_in_mirrored_poses() {
    let cone = SwingCone { toward: vec3(0.3, 0.2, 1.0), across: Some(15.0), lean: 10.0, lean_across: 8.0 };
    let twist = Some(TurnLimits::firm(-5.0, 25.0));
    let limited = || Turning::Limited(TurnLimits::firm(-10.0, 30.0));
    let kinds = [
        JointKind::Hinge(Hinge {
            axis: vec3(0.5, 0.3, 0.8),
            limits: Some(TurnLimits::firm(-15.0, 40.0)),
            ..Hinge::default()
        }),
        JointKind::Ball(BallJoint { swing: Some(30.0), cone: Some(cone), twist, ..BallJoint::default() }),
        JointKind::General(GeneralJoint {
            rotation: vec3(10.0, 20.0, 30.0),
            turn_x: limited(),
            turn_y: limited(),
            turn_z: limited(),
            ..GeneralJoint::default()
        }),
    ];
    for kind in kinds {
        let mut figure = Figure::new(PLAIN, Affine3A::IDENTITY, 5).with_roles();
        let weight = figure.world_from("Left arm: upper").inverse().transform_vector3(vec3(0.3, 0.0, 0.1));
        figure.give("Left arm: upper", dynamic(Dynamics { angular_damping: 5.0, ..weighing(2.0) }));
        figure.give(
            "Left arm: upper",
            Part::Collider(Collider { offset: weight, ..Collider::of(Shape::sphere(0.1)) }),
        );
        figure.give("Left arm: upper", Part::Joint(Joint { kind, ..Joint::default() }));
        let mut run = figure.sketch.run();
        let [left, right] =
            ["Left arm: hand", "Right arm: hand"].map(|role| run.joint(180, &figure.built.name_of(role)));
        assert!(left.distance(figure.world_from("Left arm: hand").translation.into()) > 0.05);
        assert_close(right, left * FLIP, 0.005);
    }
}

#[test]
fn a_mirrored_limb_reaches_as_the_mirror_image_and_is_brought_up_to_date_not_doubled() {
    let mut figure = Figure::new(PLAIN, Affine3A::IDENTITY, 6);
    let scene = figure.sketch.scene();
    let anatomy = Anatomy::of(&scene, INSTANCE).unwrap();
    for role in ["Left arm: upper", "Left arm: lower", "Left arm: hand"] {
        figure.give(role, Part::Bone(anatomy.bone_part(&scene, figure.bone(role))));
    }
    let chain = ["Left arm: upper", "Left arm: hand"].map(|role| figure.bone(role));
    let limb = figure.sketch.limb("Left reach", &chain, vec3(0.3, 1.2, 0.3));
    figure.sketch.settings(limb).tip_offset = vec3(0.03, 0.05, 0.02);
    for target in [vec3(0.3, 1.2, 0.3), vec3(0.1, 1.5, -0.4)] {
        figure.sketch.object(limb).transform.position = target;
        figure.sketch.settings(limb).avoidance = Avoidance::Off;
        figure.sketch.edit(Edit::Mirror(vec![limb]));
        let mut run = figure.sketch.run();
        assert_eq!(
            run.scene.def.limbs.iter().map(|it| run.scene.name(it.object)).collect::<Vec<_>>(),
            ["Left reach", "Right reach"]
        );
        for part in ["lower", "hand"] {
            let [left, right] = ["Left", "Right"]
                .map(|side| run.joint(90, &figure.built.name_of(&format!("{side} arm: {part}"))));
            assert_close(right, left * FLIP, 0.005);
        }
    }
    let both = Edit::Mirror(vec![limb, figure.sketch.id("Right reach")]).apply(&figure.sketch.scene());
    assert_mentions(&both.err().unwrap().to_string(), &["mirror each other"]);
}

#[test]
fn a_limb_with_no_skeleton_gets_a_mirrored_copy() {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Arm", &[vec3(1.0, 1.0, 0.0), vec3(1.5, 1.1, 0.0), vec3(2.0, 1.0, 0.0)]);
    let limb = sketch.limb("Reach", &chain, vec3(1.5, 1.3, 0.4));
    sketch.edit(Edit::Mirror(vec![limb]));
    let twin = sketch.id("Reach 2");
    assert_close(sketch.run().tip(60, twin), vec3(-1.5, 1.3, 0.4), 2e-3);
}

#[test]
fn a_preset_goes_by_role_and_in_proportion_to_a_rig_of_another_build_unit_and_pose() {
    let mut from = Figure::new(PLAIN, Affine3A::IDENTITY, 7).with_roles();
    from.add(Addition::Walker);
    let stride = |it: &Figure| it.sketch.scene().def.walkers[0].settings.step_length;
    let shorter = Value::Number(stride(&from) * 0.8);
    from.sketch.edit(set_part(INSTANCE, PartKind::Walker, "walker.step_length", shorter));
    let (elbow, wrist) = (from.world_from("Left arm: lower"), from.world_from("Left arm: hand"));
    let offset = elbow.inverse().transform_point3(elbow.translation.lerp(wrist.translation, 0.75).into());
    from.sketch.project.materials.push(Material::named("Steel".into()));
    from.give(
        "Left arm: lower",
        Part::Collider(Collider { offset, material: "Steel".into(), ..Collider::of(Shape::sphere(0.05)) }),
    );
    from.give("Left arm: shoulder", collider(Shape::sphere(0.05)));
    let chain = ["Left arm: upper", "Left arm: hand"].map(|role| from.bone(role));
    from.sketch.limb("Wave", &chain, vec3(0.4, 1.7, 0.2));
    let path = from.folder.path().join("hero.rigpreset");
    presets::export(&from.sketch.scene(), INSTANCE, &path).unwrap();
    let preset = Preset::read(&path).unwrap();
    drop(from);

    let build =
        Build { legs: 0.6, arms: 0.68, droop: 45.0, spine: 2, clavicles: false, twists: true, flat: false };
    let other = || {
        let mut other = Figure::new(build, Affine3A::from_scale(Vec3::splat(200.0)), 8);
        other.sketch.project.sources[0].scale = 0.01;
        other
    };
    let (mut plain, mut to) = (other(), other());
    plain.add(Addition::Walker);
    for _ in 0..2 {
        let applied = preset.apply(&to.sketch.scene(), INSTANCE).unwrap();
        assert_eq!(applied.skipped.len(), 2, "both clavicles: {:?}", applied.skipped);
        to.sketch.edit(applied.edit);
    }
    assert_near(stride(&to) / stride(&plain), 0.8, 1e-3);
    let scene = to.sketch.scene();
    assert_eq!(scene.def.limbs.len(), 3);
    assert_eq!(
        scene.node(to.sketch.id("Wave")).unwrap().object.limb().unwrap().tip,
        Some(to.bone("Left arm: hand"))
    );
    for side in ["Left", "Right"] {
        let [elbow, wrist] = ["lower", "hand"]
            .map(|part| Vec3::from(to.world_from(&format!("{side} arm: {part}")).translation));
        let ball =
            &scene.def.colliders[scene.node(to.bone(&format!("{side} arm: lower"))).unwrap().colliders.start];
        assert_close(ball.mount.pose.translation, elbow.lerp(wrist, 0.75), 0.002);
        assert_near(ball.solid.bounds().size().x * 0.5, 0.1, 0.01);
        assert_eq!(scene.def.materials[ball.material].name, "Steel".into());
    }
}

#[test]
fn a_preset_keeps_each_reach_in_proportion_to_its_limb_and_a_spring_that_was_made_by_hand() {
    let mut from = Figure::new(PLAIN, Affine3A::IDENTITY, 7).with_roles();
    from.add(Addition::Arms);
    let shoulder = |it: &Figure| Vec3::from(it.world_from("Left arm: upper").translation);
    let upper_arm = |it: &Figure| shoulder(it).distance(it.world_from("Left arm: lower").translation.into());
    let out = vec3(0.2, -0.3, 1.4);
    let target = Transform::at(shoulder(&from) + out * upper_arm(&from));
    from.sketch.edit(Edit::SetTransforms(vec![(from.sketch.id("Left arm"), target)]));
    let leg = ["Left leg: upper", "Left leg: foot"];
    let [hip, ankle] = leg.map(|role| Vec3::from(from.world_from(role).translation));
    from.sketch.limb("Kick", &leg.map(|role| from.bone(role)), hip + Vec3::Z * hip.distance(ankle) * 0.9);
    from.give("Head", Part::SpringChain(SpringChain::default()));
    assert!(Addition::Springs.edit(&from.sketch.scene(), INSTANCE).is_err(), "nothing dangles");
    let (preset, _) = Preset::of(&from.sketch.scene(), INSTANCE).unwrap();

    let build = Build { legs: 0.6, arms: 0.68, droop: 45.0, ..PLAIN };
    let mut to = Figure::new(build, Affine3A::from_scale(Vec3::splat(1.5)), 8);
    to.sketch.edit(preset.apply(&to.sketch.scene(), INSTANCE).unwrap().edit);
    let scene = to.sketch.scene();
    let [left, right] = ["Left arm", "Right arm"].map(|name| scene.node(to.sketch.id(name)).unwrap());
    assert_close(left.world_from_object.translation.into(), shoulder(&to) + out * upper_arm(&to), 0.01);
    assert_eq!(right.object.limb().unwrap().target, LimbTarget::Clip);
    let [hip, ankle] = leg.map(|role| Vec3::from(to.world_from(role).translation));
    let kick = scene.node(to.sketch.id("Kick")).unwrap().world_from_object.translation;
    assert_close(kick.into(), hip + Vec3::Z * hip.distance(ankle) * 0.9, 0.01);
    assert!(to.parts("Head").iter().any(|part| part.spring_chain().is_some()));
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn corpus_a_sword_keeps_a_shape_whether_the_arms_or_the_ragdoll_come_first() {
    for order in [[Addition::Arms, Addition::Ragdoll], [Addition::Ragdoll, Addition::Arms]] {
        let path =
            rigyard::project::SourcePath::file(&crate::corpus::corpus().join("rigs/kaykit_knight.glb"));
        let mut sketch = Sketch { project: rigyard::project::Project::of_model(path) };
        order.iter().for_each(|addition| sketch.edit(addition.edit(&sketch.scene(), INSTANCE).unwrap()));
        let parts = sketch.scene().node(sketch.id("1H_Sword")).unwrap().object.parts.clone();
        assert!(!parts.is_empty() && parts.iter().all(|part| part.skin_capsule().is_some()), "{order:?}");
    }
}

#[test]
fn a_new_ragdoll_weighs_what_its_character_does() {
    let mut figure = Figure::new(PLAIN, Affine3A::from_scale(Vec3::splat(2.0)), 7).with_roles();
    let part = Part::Character(Character { mass: 55.0, ..Character::default() });
    figure.sketch.edit(Edit::AddPart { objects: vec![INSTANCE], part });
    figure.add(Addition::Ragdoll);
    assert_eq!(figure.sketch.project.parts().find_map(Part::ragdoll).unwrap().mass, 55.0);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn corpus_the_knights_ik_targets_are_control_bones_and_his_body_has_none() {
    let scene = open(&crate::corpus::corpus().join("rigs/kaykit_knight.glb"));
    let controls: Vec<_> = scene.control_bones(INSTANCE).into_iter().map(|id| scene.name(id)).collect();
    assert!(["handIK.l", "kneeIK.r"].iter().all(|name| controls.contains(name)), "{controls:?}");
    assert!(controls.iter().all(|name| name.contains("IK") || name.starts_with("control")), "{controls:?}");
}

#[test]
fn removing_a_spring_chain_takes_with_it_what_only_it_used() {
    let mut figure = Figure::new(PLAIN, Affine3A::IDENTITY, 7).with_roles();
    let [head, hand] = ["Head", "Left arm: hand"].map(|role| figure.bone(role));
    for (role, only) in [("Left arm: upper", vec![head]), ("Left arm: lower", vec![head, hand])] {
        figure.give(role, Part::SpringCollider(SpringCollider { only, ..SpringCollider::default() }));
    }
    for role in ["Head", "Left arm: hand"] {
        figure.give(role, Part::SpringChain(SpringChain::default()));
        figure.give(role, Part::SpringBone(SpringBone::default()));
    }
    figure.sketch.edit(Edit::RemovePart {
        objects: vec![head],
        which: PartRef { kind: PartKind::SpringChain, nth: 0 },
    });
    let counts = ["Head", "Left arm: upper", "Left arm: hand"].map(|role| figure.parts(role).len());
    assert_eq!(counts, [0, 0, 2]);
    assert_eq!(figure.parts("Left arm: lower")[0].spring_collider().unwrap().only, [hand]);
}

#[test]
fn a_damaged_preset_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.rigpreset");
    for (text, word) in
        [("", "1:1"), ("(version: 2, limbs: [])", "limbs"), (&*"(".repeat(10_000), "bad.rigpreset")]
    {
        std::fs::write(&path, text).unwrap();
        assert_mentions(&Preset::read(&path).unwrap_err(), &["bad.rigpreset", word]);
    }
}
