//! Our humanoid's legs against its skirt, judged on the posed skin.

use glam::vec3;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;
use rigyard::editor::rigging::Addition;
use rigyard::model::{glb, split};
use rigyard::sim::SceneNode;
use tempfile::TempDir;

use super::*;
use crate::rigs::fixtures::{INSTANCE, playing};

/// Our humanoid with its skirt's keys taken out of the clips, so that only springs keep it off the legs.
fn unkeyed() -> (TempDir, Sketch) {
    let bytes = std::fs::read(repository("assets/humanoid.glb")).unwrap();
    let (text, binary) = split(&bytes).unwrap();
    let mut json: serde_json::Value = serde_json::from_slice(text).unwrap();
    let nodes = json["nodes"].clone();
    for clip in json["animations"].as_array_mut().unwrap() {
        let name = |channel: &serde_json::Value| {
            nodes[channel["target"]["node"].as_u64().unwrap() as usize]["name"].to_string()
        };
        clip["channels"].as_array_mut().unwrap().retain(|channel| !name(channel).contains("Skirt"));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("unkeyed.glb");
    std::fs::write(&path, glb(&json, binary).unwrap()).unwrap();
    (folder, Sketch { project: Project::of_model(SourcePath::file(&path)) })
}

/// It starts in mid stride, runs, turns a corner and stops.
pub fn runner(mut sketch: Sketch) -> Sketch {
    sketch.floor();
    let standing = Some(Standing { clip: "Idle".into(), ..Standing::default() });
    sketch.animate(Animator { pace: Some(Pace { ground_speed: 3.8, standing }), ..playing("Run") });
    let route = Patrol {
        waypoints: vec![Vec3::Z * 5.0, vec3(4.0, 0.0, 5.0)],
        repeat: Repeat::Once,
        ..Patrol::default()
    };
    let character = Character { speed: 3.8, route: Some(route), ..Character::default() };
    sketch.object(INSTANCE).parts.push(Part::Character(character));
    sketch
}

/// The triangles of the skirt and the edges of the legs, by each vertex's place among all the body's.
struct Judge {
    skirt: Vec<[u32; 3]>,
    legs: Vec<[u32; 2]>,
}

fn body(run: &Run) -> &SceneNode {
    run.scene.node(id_of(&run.scene, "Body")).unwrap()
}

impl Judge {
    fn of(run: &Run) -> Self {
        let (node, mut judge, mut first) = (body(run), Self { skirt: Vec::new(), legs: Vec::new() }, 0);
        let mesh = node.render_mesh.as_ref().unwrap();
        for (surface, shape) in mesh.surfaces.iter().zip(&mesh.deformer.as_ref().unwrap().surfaces) {
            let is_on = |vertex: &u32, bones: &[&str]| {
                shape.influences(*vertex as usize).iter().any(|it| {
                    let name = &run.scene.nodes[node.skin[it.joint as usize].node].object.name;
                    it.weight > 0.0 && bones.iter().any(|bone| name.contains(bone))
                })
            };
            for corners in &surface.mesh.triangles {
                let [a, b, c] = corners.map(|corner| corner + first);
                if corners.iter().any(|it| is_on(it, &["Skirt"])) {
                    judge.skirt.push([a, b, c]);
                } else if corners.iter().any(|it| is_on(it, &["Thigh", "Shin", "Foot"])) {
                    judge.legs.extend([[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)]));
                }
            }
            first += surface.mesh.positions.len() as u32;
        }
        judge.legs.sort_unstable();
        judge.legs.dedup();
        assert!(judge.skirt.len() > 500 && judge.legs.len() > 500);
        judge
    }

    /// How many edges of the legs go through the skirt.
    fn crossings(&self, run: &mut Run, tick: Tick) -> usize {
        run.timeline.seek(tick);
        let surfaces = run.scene.posed_surfaces(body(run), Some(run.timeline.frame())).unwrap();
        let points: Vec<Vec3> = surfaces.iter().flat_map(|it| it.mesh.positions.iter().copied()).collect();
        let skirt = TriMesh::new(points.clone(), self.skirt.clone()).unwrap();
        let crosses = |edge: &&[u32; 2]| {
            let [a, b] = edge.map(|end| points[end as usize]);
            skirt.intersects_local_ray(&Ray::new(a, b - a), 1.0)
        };
        self.legs.iter().filter(crosses).count()
    }
}

/// The ticks at which a leg is through the skirt, each with how many of its edges are.
pub fn ticks_with_a_leg_through(mut run: Run, ticks: impl Iterator<Item = Tick>) -> Vec<(Tick, usize)> {
    let judge = Judge::of(&run);
    ticks.map(|tick| (tick, judge.crossings(&mut run, tick))).filter(|it| it.1 > 0).collect()
}

pub fn with_springs(mut sketch: Sketch) -> Sketch {
    sketch.edit(Addition::Springs.edit(&sketch.scene(), INSTANCE).unwrap());
    sketch
}

#[test]
fn no_leg_passes_through_the_skirt_in_a_run_a_turn_and_a_stop() {
    assert_eq!(ticks_with_a_leg_through(with_springs(runner(humanoid())).run(), 1..200), []);
}

#[test]
fn springs_alone_keep_the_skirt_off_the_legs_at_any_tick_rate() {
    let (_folder, sketch) = unkeyed();
    let mut sketch = runner(sketch);
    assert!(ticks_with_a_leg_through(sketch.run(), 40..60).len() > 10);
    sketch = with_springs(sketch);
    for (rate, step) in [(30, 1), (60, 1), (240, 7)] {
        sketch.project.settings.tick_rate = rate;
        // The corner is taken within a tick, and a knee may graze the hem in it.
        let through = ticks_with_a_leg_through(sketch.run(), (1..rate * 3).step_by(step));
        assert!(through.iter().map(|it| it.1).sum::<usize>() < 10, "at {rate} Hz: {through:?}");
    }
}

#[test]
fn a_clip_that_pops_leaves_no_leg_through_the_skirt() {
    let (_folder, mut sketch) = unkeyed();
    sketch.animate(playing("Idle"));
    for nth in 0..8 {
        let clip =
            PlayClip { clip: "Run".into(), fade: 0.0, start: nth as f32 * 0.27, ..PlayClip::default() };
        sketch.input(10 + nth * 10, INSTANCE, Input::PlayClip(clip));
    }
    let just_after = (0..8).flat_map(|nth| [13, 19].map(|tick| tick + nth * 10));
    assert_eq!(ticks_with_a_leg_through(with_springs(sketch).run(), just_after), []);
}
