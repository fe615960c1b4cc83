//! Our cloth against Rapier's soft body: the same grid, mass and pins, judged by the same measure.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, vec3};
use rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, SoftBodyBuilder, SoftBodyMaterial, SpringCoefficients,
};
use rigyard::editor::Edit;
use rigyard::editor::rigging::revised;
use rigyard::parts::*;
use rigyard::physics::soft::StickKind;
use rigyard::project::{Look, Object, Project, SourcePath};
use rigyard::sim::{Models, Scene, Timeline};

use crate::grid;
use crate::meters::Cost;

const SIDE: f32 = 2.0;
const POINTS: usize = 64;
const TICKS: usize = 180;
/// The two hanging cloths take this many turns, so that a busy moment does not decide their ratio.
const TURNS: usize = 5;
const RAPIER_HERTZ: f32 = 300.0;
const LEAST_SPEEDUP: f64 = 5.0;
/// The share of a cell by which the inner points of an artist's mesh stray from the grid.
const JITTER: f32 = 0.25;
/// Above the yard's stairs, so that it lies over several steps and hangs over their side.
const OVER_THE_STAIRS: Vec3 = vec3(-1.1, 2.0, -3.7);

pub struct Outcome {
    pub speedup: f64,
    pub faults: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// From two corners of one edge, with nothing near.
    Hanging,
    Draped,
}

#[derive(Default)]
struct Verdict {
    cost: Cost,
    /// The mean of the grid's edges, stretched or squeezed, after each tick.
    strains: Vec<f32>,
}

impl Verdict {
    /// `places` are in rows.
    fn judge(&mut self, places: &[Vec3]) {
        let row = places.len().isqrt();
        let strain =
            |a: usize, b: usize| (places[a].distance(places[b]) * (row - 1) as f32 / SIDE - 1.0).abs();
        let across = (0..places.len()).filter(|at| at % row > 0).map(|at| strain(at - 1, at));
        let down = (row..places.len()).map(|at| strain(at - row, at));
        self.strains.push(across.chain(down).sum::<f32>() / (2 * row * (row - 1)) as f32);
    }

    fn milliseconds(&self) -> f64 {
        self.cost.time.as_secs_f64() * 1e3 / TICKS as f64
    }

    /// Over all ticks, and at the last.
    fn percent(&self) -> [f32; 2] {
        [self.strains.iter().sum::<f32>() / TICKS as f32, self.strains[TICKS - 1]].map(|it| it * 100.0)
    }

    fn printed(self, name: &str, points: usize) -> Self {
        let ([mean, last], time) = (self.percent(), self.milliseconds());
        let each = time * 1e6 / (points * points) as f64;
        println!("{name:<34} {:>8} {time:>10.3} {each:>12.0} {mean:>14.3} {last:>14.3}", points * points);
        self
    }
}

pub fn compare() -> Result<Outcome, Box<dyn Error>> {
    use Setting::*;
    println!("A {SIDE} m cloth of 1 kg that falls from flat for {TICKS} ticks");
    println!(
        "{:<34} {:>8} {:>10} {:>12} {:>14} {:>14}",
        "", "points", "ms a tick", "ns a point", "mean strain %", "at the end %"
    );
    // Rapier's cloth meets no air, and its diagonals are as stiff as its edges.
    let usual = SoftBody { air: 0.0, shear: SoftBody::default().stretch, ..SoftBody::default() };
    let hanging = scene(Hanging, POINTS, usual.clone())?;
    let folder = tempfile::tempdir()?;
    let (modelled, folding) = (
        artists_mesh(folder.path(), usual.clone())?,
        scene(Draped, POINTS, SoftBody { self_collision: true, ..usual.clone() })?,
    );
    let (mut ours, mut theirs, mut artists, mut folded) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..TURNS {
        artists.push(run_ours(&modelled));
        folded.push(run_ours(&folding));
        ours.push(run_ours(&hanging));
        theirs.push(run_rapier(Hanging)?);
    }
    let ours = median(ours).printed("hanging: ours", POINTS);
    let theirs = median(theirs).printed("hanging: Rapier", POINTS);
    let artists = median(artists).printed("hanging: ours, an artist's mesh", POINTS);
    let untethered = SoftBody { tethers: None, ..usual.clone() };
    run_ours(&scene(Hanging, POINTS, untethered)?).printed("hanging: ours, without tethers", POINTS);
    run_ours(&scene(Draped, POINTS, usual.clone())?).printed("draped: ours", POINTS);
    run_rapier(Draped)?.printed("draped: Rapier", POINTS);
    let folded = median(folded).printed("draped: ours, with self-collision", POINTS);
    for (name, points) in
        [("hanging: ours, a tenth the points", 20), ("hanging: ours, ten times the points", 202)]
    {
        run_ours(&scene(Hanging, points, usual.clone())?).printed(name, points);
    }

    let (speedup, mut faults) = (theirs.milliseconds() / ours.milliseconds(), Vec::new());
    println!("ours is {speedup:.1} times as fast, hanging");
    let [artists, folded] = [artists, folded].map(|it| it.milliseconds() / ours.milliseconds());
    println!(
        "against that, an artist's mesh costs {artists:.2} times as much, and draped with self-collision {folded:.1}"
    );
    if ours.percent().into_iter().zip(theirs.percent()).any(|(ours, theirs)| ours.is_nan() || ours > theirs) {
        faults.push("our cloth stretches more than Rapier's".to_owned());
    }
    if speedup < LEAST_SPEEDUP {
        faults.push(format!("our cloth is less than {LEAST_SPEEDUP} times as fast as Rapier's"));
    }
    Ok(Outcome { speedup, faults })
}

fn median(mut runs: Vec<Verdict>) -> Verdict {
    runs.sort_by_key(|run| run.cost.time);
    runs.swap_remove(runs.len() / 2)
}

fn scene(setting: Setting, points: usize, settings: SoftBody) -> Result<Scene, Box<dyn Error>> {
    let level = match setting {
        Setting::Hanging => Project::default(),
        Setting::Draped => Project::of_model(SourcePath::Embedded("yard.glb".into())),
    };
    let id = level.next_id();
    let with = |settings| {
        let piece =
            Piece::Sheet(SheetNet { width: SIDE, height: SIDE, columns: points as u32, rows: points as u32 });
        let mut project = level.clone();
        project.objects.push(Arc::new(Object {
            transform: Transform { rotation: Vec3::X * 90.0, ..Transform::at(OVER_THE_STAIRS) },
            look: Some(Look::Blockout(Blockout { piece, ..Blockout::default() })),
            parts: vec![Part::SoftBody(settings)],
            ..Object::new(id, "Cloth")
        }));
        let models = Models::of(&project);
        Scene::new(Arc::new(project), models)
    };
    let loose = with(settings.clone());
    if setting == Setting::Draped {
        return Ok(loose);
    }
    let cooked_mesh = loose.def.soft_bodies[0].soft_mesh.cooked()?;
    let mut marks = cooked_mesh.marks.clone();
    marks.pins.extend([(0, None), (points as u32 - 1, None)]);
    Ok(with(SoftBody { edits: cooked_mesh.edits_for(&marks), ..settings }))
}

/// The hanging cloth from a glTF file: uneven triangles with diagonals either way, and all in a random order.
fn artists_mesh(folder: &Path, settings: SoftBody) -> Result<Scene, Box<dyn Error>> {
    let (random, path) = (&mut fastrand::Rng::with_seed(1), folder.join("cloth.glb"));
    let (mut triangles, mut numbers) =
        (grid::triangles(POINTS as u32, || random.bool()), Vec::from_iter(0..POINTS * POINTS));
    random.shuffle(&mut numbers);
    random.shuffle(&mut triangles);
    triangles.iter_mut().flatten().for_each(|corner| *corner = numbers[*corner as usize] as u32);
    let mut positions = vec![Vec3::ZERO; numbers.len()];
    for (at, &number) in numbers.iter().enumerate() {
        let [x, z] = [at % POINTS, at / POINTS].map(|cell| {
            let is_inner = (1..POINTS - 1).contains(&cell);
            cell as f32 + if is_inner { (random.f32() * 2.0 - 1.0) * JITTER } else { 0.0 }
        });
        positions[number] = vec3(x, 0.0, z) * SIDE / (POINTS - 1) as f32;
    }
    grid::write(&path, &positions, &triangles);
    let project = Project::of_model(SourcePath::file(&path));
    let bare = Scene::new(Arc::new(project.clone()), Models::of(&project));
    let mesh =
        bare.nodes.iter().find(|node| node.render_mesh.is_some()).ok_or("the file has no mesh")?.object.id;
    let with =
        |settings| revised(&bare, &Edit::AddPart { objects: vec![mesh], part: Part::SoftBody(settings) });
    let loose = with(settings.clone())?;
    let cooked_mesh = loose.def.soft_bodies[0].soft_mesh.cooked()?;
    let mut marks = cooked_mesh.marks.clone();
    let is_pinned =
        |rest: Vec3| [Vec3::ZERO, Vec3::X * SIDE].iter().any(|corner| corner.distance(rest) < 1e-3);
    marks.pins.extend(
        cooked_mesh.net.points.iter().filter(|point| is_pinned(point.rest)).map(|point| (point.source, None)),
    );
    assert_eq!(marks.pins.len(), 2);
    Ok(with(SoftBody { edits: cooked_mesh.edits_for(&marks), ..settings })?)
}

/// The whole of a world's tick is timed, with the figures that it works out for the plots.
fn run_ours(scene: &Scene) -> Verdict {
    let (mut world, mut verdict) = (Timeline::of(scene).world().clone(), Verdict::default());
    for _ in 0..TICKS {
        verdict.cost.add(|| world.step(&[]));
        let shape = &world.soft_shapes()[0];
        let edges = shape.net.sticks.iter().filter(|stick| stick.kind == StickKind::Edge);
        // An artist's mesh has no rows, and is judged by its own edges.
        if scene.project.objects.iter().all(|object| object.name != "Cloth") {
            let strains: Vec<_> = edges.map(|edge| edge.strain(&shape.positions).abs()).collect();
            verdict.strains.push(strains.iter().sum::<f32>() / strains.len() as f32);
        } else {
            verdict.judge(&shape.positions);
        }
    }
    verdict
}

fn run_rapier(setting: Setting) -> Result<Verdict, Box<dyn Error>> {
    let (mut world, mut verdict) = (PhysicsWorld::default(), Verdict::default());
    let timeline = Timeline::of(&scene(setting, 2, SoftBody::default())?);
    let cooked = timeline.world().cooked();
    for collider in cooked.colliders() {
        let pose = cooked.def.colliders[collider.0].mount.pose;
        let shape =
            cooked.def.colliders[collider.0].solid.shape_on_body().ok_or("a collider has no shape")?;
        world.insert_collider(ColliderBuilder::new(shape).position(pose), None);
    }
    let (corner, step) = (OVER_THE_STAIRS - vec3(SIDE, 0.0, SIDE) * 0.5, SIDE / (POINTS - 1) as f32);
    let edge_softness = SpringCoefficients::new(RAPIER_HERTZ, 1.0);
    let cloth = SoftBodyBuilder::cloth(corner, Vec3::Z * step, Vec3::X * step, POINTS, POINTS)
        .mass(1.0)
        .material(SoftBodyMaterial { edge_softness, ..SoftBodyMaterial::default() })
        .pinned_particles([0, POINTS as u32 - 1].into_iter().filter(|_| setting == Setting::Hanging))
        .can_sleep(false);
    // Hanging, its surface has nothing to hit, and would only cost the time to refit it.
    let cloth =
        world.insert_soft_body(if setting == Setting::Hanging { cloth.no_surface_collider() } else { cloth });
    for _ in 0..TICKS {
        verdict.cost.add(|| world.step());
        verdict.judge(&world.soft_bodies[cloth].particle_positions().collect::<Vec<_>>());
    }
    Ok(verdict)
}
