//! The character mover against Rapier's controller: the same walks on the same collision meshes,
//! judged afterwards by parry's queries.

use std::error::Error;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::query::{self, Ray};
use parry3d::shape::{Capsule, Segment};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, QueryFilter};
use rigyard::geometry::{Bounds, Pose};
use rigyard::parts::Character;
use rigyard::physics::character::{MoveInput, Mover, Scratch, Surroundings};
use rigyard::physics::{CharacterState, CookedDef, ShapeCache};
use rigyard::sim::{self, Scene};
use xxhash_rust::xxh3::xxh3_64;

use crate::meters::Cost;

const LEVELS: [&str; 4] = ["recast_nav_test", "fantasy_game_inn", "sauerbraten_zdm2", "ld57_submarine"];
pub const SECONDS: usize = 10;
/// A walker starts this many metres above the floor.
const DROP: f32 = 0.1;
/// The room that Rapier's controller wants on top of a step, in metres. Ours has no such setting.
const TREAD: f32 = 0.1;
/// The most that a walker may be inside the level, in metres.
const MAX_DEPTH: f32 = 0.001;
/// The least share of Rapier's distance a move, so that caution cannot pass for robustness.
const LEAST_DISTANCE: f64 = 0.95;

pub struct Outcome {
    /// The geometric mean over the levels.
    pub speedup: f64,
    /// The same, against a controller that cannot climb steps.
    pub without_autostep: f64,
    pub faults: Vec<String>,
}

pub fn compare(walkers: usize) -> Result<Outcome, Box<dyn Error>> {
    println!("{walkers} walkers for {SECONDS} s; each cell is ours / Rapier's");
    println!(
        "{:<18} {:>17} {:>8} {:>17} {:>15} {:>15} {:>15} {:>9} {:>17}",
        "level",
        "µs a move",
        "speedup",
        "moves",
        "cm a move",
        "deepest mm",
        "ticks inside",
        "through",
        "allocations"
    );
    let (mut speedups, mut stepless_speedups, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for path in level_paths() {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let level = Level::open(&path)?;
        let [ours, theirs, stepless] = level.walk(walkers)?.map(|walks| level.judge(&walks));
        for (name, theirs, speedups) in
            [(&*name, &theirs, &mut speedups), ("  without autostep", &stepless, &mut stepless_speedups)]
        {
            let speedup = theirs.microseconds / ours.microseconds;
            let both = |cell: fn(&Verdict) -> String| format!("{} / {}", cell(&ours), cell(theirs));
            println!(
                "{name:<18} {:>17} {speedup:>8.1} {:>17} {:>15} {:>15} {:>15} {:>9} {:>17}",
                both(|verdict| format!("{:.2}", verdict.microseconds)),
                both(|verdict| verdict.moves.to_string()),
                both(|verdict| format!("{:.2}", verdict.distance * 100.0)),
                both(|verdict| format!("{:.2}", verdict.deepest * 1000.0)),
                both(|verdict| verdict.inside.to_string()),
                both(|verdict| verdict.through.to_string()),
                both(|verdict| verdict.allocations.to_string()),
            );
            speedups.push(speedup);
        }
        if ours.inside + ours.through > 0 {
            faults.push(format!("on {name}, {} ticks were inside and {} through", ours.inside, ours.through));
        }
        if ours.allocations > 0 {
            faults.push(format!("on {name}, moves allocated {} times", ours.allocations));
        }
        if ours.distance < theirs.distance * LEAST_DISTANCE {
            faults.push(format!(
                "on {name}, it went {:.1}% as far as Rapier",
                ours.distance / theirs.distance * 100.0
            ));
        }
    }
    Ok(Outcome {
        speedup: geometric_mean(&speedups),
        without_autostep: geometric_mean(&stepless_speedups),
        faults,
    })
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn level_paths() -> Vec<PathBuf> {
    let corpus = std::env::var_os("RIGYARD_CORPUS").map(PathBuf::from);
    let paths = corpus.iter().flat_map(|corpus| LEVELS.map(|name| corpus.join(format!("levels/{name}.glb"))));
    let mut found: Vec<_> = paths.filter(|path| path.exists()).collect();
    if found.len() < LEVELS.len() {
        eprintln!(
            "RIGYARD_CORPUS has {} of the {} real levels, so the yard stands in",
            found.len(),
            LEVELS.len()
        );
        found.push(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/yard.glb"));
    }
    found
}

/// A number from 0 to 1 that depends on its seeds alone.
fn random(seeds: [usize; 3]) -> f32 {
    (xxh3_64(bytemuck::bytes_of(&seeds.map(|seed| seed as u64))) >> 40) as f32 / (1 << 24) as f32
}

pub fn heading(walker: usize, second: usize) -> Vec2 {
    Vec2::from_angle(random([walker, second, 3]) * TAU)
}

pub struct Level {
    pub cooked: Arc<CookedDef>,
    pub bounds: Bounds,
    /// The stage's own shapes, for Rapier's controller and for the judge.
    rapier: PhysicsWorld,
    character: Character,
    capsule: Capsule,
}

/// The capsule's centre for each walker and tick, until it fell off the level.
struct Walks {
    paths: Vec<Vec<Vec3>>,
    cost: Cost,
}

#[derive(Default)]
struct Verdict {
    moves: usize,
    microseconds: f64,
    allocations: u64,
    /// The mean for a move, across the ground, in metres. Falling earns nothing.
    distance: f64,
    deepest: f32,
    inside: usize,
    through: usize,
}

impl Level {
    pub fn open(path: &Path) -> Result<Self, Box<dyn Error>> {
        let (project, models, _) = sim::open(path)?;
        let cooked = CookedDef::new(Scene::new(Arc::new(project), models).def, &mut ShapeCache::default());
        let mut rapier = PhysicsWorld::default();
        for collider in cooked.colliders() {
            let pose = cooked.def.colliders[collider.0].mount.pose;
            // With the normals of its edges, as Rapier advises for a level.
            let shape =
                cooked.def.colliders[collider.0].solid.shape_on_body().ok_or("a collider has no shape")?;
            rapier.insert_collider(ColliderBuilder::new(shape).position(pose), None);
        }
        rapier.step();
        let character = Character::default();
        let half = character.shape.half_size();
        let bounds = cooked.level_bounds().ok_or("the level has nothing to stand on")?;
        Ok(Self {
            cooked: Arc::new(cooked),
            bounds,
            rapier,
            character,
            capsule: Capsule::new_y(half.y - half.x, half.x),
        })
    }

    /// Capsule centres a little above a walkable face, with nothing near them.
    pub fn starts(&self, count: usize) -> Vec<Vec3> {
        let roomy = Capsule { radius: self.capsule.radius + 2.0 * self.character.skin, ..self.capsule };
        let start = |attempt: usize| {
            let from = self.bounds.min
                + self.bounds.size() * Vec3::from([0, 1, 2].map(|axis| random([attempt, 0, axis])));
            let ray = Ray::new(from, Vec3::NEG_Y);
            let (_, floor) =
                self.rapier.cast_ray_and_get_normal(&ray, f32::MAX, false, QueryFilter::default())?;
            let centre = ray.point_at(floor.time_of_impact) + self.character.centre() + Vec3::Y * DROP;
            let mut overlaps =
                self.rapier.intersect_shape(Pose::from_translation(centre), &roomy, QueryFilter::default());
            let walkable = floor.normal.y.abs() > self.character.slope_limit.to_radians().cos();
            (walkable && overlaps.next().is_none()).then_some(centre)
        };
        (0..count * 1000).filter_map(start).take(count).collect()
    }

    /// Our walks, and Rapier's with and without autostep. They take turns a second at a time, so that all see the same machine.
    fn walk(&self, walkers: usize) -> Result<[Walks; 3], &'static str> {
        let starts = Some(self.starts(walkers))
            .filter(|starts| starts.len() == walkers)
            .ok_or("too few clear spots")?;
        let (world, character) = (&self.cooked.def.settings, &self.character);
        let ticks = SECONDS * world.tick_rate as usize;
        let mut walks = [(); 3].map(|()| {
            let mut paths: Vec<_> = starts.iter().map(|&start| vec![start]).collect();
            paths.iter_mut().for_each(|path| path.reserve(ticks));
            Walks { paths, cost: Cost::default() }
        });

        let level = rigyard::physics::CollisionWorld::at_start(self.cooked.clone());
        let (mover, around) = (Mover::new(character, &self.cooked.def), Surroundings::of(&level));
        let (mut scratch, lift) = (Scratch::default(), character.centre().as_dvec3());
        let mut states: Vec<_> =
            starts.iter().map(|start| CharacterState::at(start.as_dvec3() - lift, 0.0)).collect();
        let mut ours = |walker: usize, _, direction| {
            mover.advance(
                &mut states[walker],
                &MoveInput { direction, ..MoveInput::default() },
                &around,
                &mut scratch,
            );
            (states[walker].feet + lift).as_vec3()
        };

        let queries = &self.rapier.query_pipeline();
        let peer = |controller: KinematicCharacterController| {
            let mut falls = vec![0.0; walkers];
            move |walker: usize, centre: Vec3, direction: Vec2| {
                falls[walker] += world.gravity.y * world.dt();
                let velocity =
                    Vec3::new(direction.x * character.speed, falls[walker], direction.y * character.speed);
                let pose = Pose::from_translation(centre);
                let moved = controller.move_shape(
                    world.dt(),
                    queries,
                    &self.capsule,
                    &pose,
                    velocity * world.dt(),
                    |_| {},
                );
                if moved.grounded {
                    falls[walker] = 0.0;
                }
                centre + moved.translation
            }
        };
        let (mut theirs, mut stepless) = (
            peer(self.controller()),
            peer(KinematicCharacterController { autostep: None, ..self.controller() }),
        );

        for second in 0..SECONDS {
            let headings: Vec<_> = (0..walkers).map(|walker| heading(walker, second)).collect();
            self.walk_a_second(&mut walks[0], &headings, &mut ours);
            self.walk_a_second(&mut walks[1], &headings, &mut theirs);
            self.walk_a_second(&mut walks[2], &headings, &mut stepless);
        }
        Ok(walks)
    }

    /// Every walker moves once a tick, as in a game, so none finds its triangles still in the cache.
    fn walk_a_second(
        &self,
        walks: &mut Walks,
        headings: &[Vec2],
        mut step: impl FnMut(usize, Vec3, Vec2) -> Vec3,
    ) {
        let bottom = self.bounds.min.y - self.character.centre().y;
        walks.cost.add(|| {
            for _ in 0..self.cooked.def.settings.tick_rate {
                for (walker, path) in walks.paths.iter_mut().enumerate() {
                    let centre = path[path.len() - 1];
                    if centre.y > bottom {
                        path.push(step(walker, centre, headings[walker]));
                    }
                }
            }
        });
    }

    fn controller(&self) -> KinematicCharacterController {
        let Character { skin, step, snap, slope_limit, .. } = self.character;
        KinematicCharacterController {
            offset: CharacterLength::Absolute(skin),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(step),
                min_width: CharacterLength::Absolute(TREAD),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(CharacterLength::Absolute(snap)),
            max_slope_climb_angle: slope_limit.to_radians(),
            min_slope_slide_angle: slope_limit.to_radians(),
            ..KinematicCharacterController::default()
        }
    }

    fn judge(&self, walks: &Walks) -> Verdict {
        let mut verdict = Verdict { allocations: walks.cost.allocations, ..Verdict::default() };
        for pair in walks.paths.iter().flat_map(|path| path.windows(2)) {
            let depth = self.depth(pair[1]);
            verdict.moves += 1;
            verdict.distance += f64::from(pair[0].xz().distance(pair[1].xz()));
            verdict.deepest = verdict.deepest.max(depth);
            verdict.inside += usize::from(depth > MAX_DEPTH || !pair[1].is_finite());
            verdict.through += usize::from(self.passes_through(pair[0], pair[1]));
        }
        verdict.distance /= verdict.moves as f64;
        verdict.microseconds = walks.cost.time.as_secs_f64() * 1e6 / verdict.moves as f64;
        verdict
    }

    /// How far the capsule is inside the level, by the distance from its axis.
    fn depth(&self, centre: Vec3) -> f32 {
        let (pose, axis): (_, &Segment) = (Pose::from_translation(centre), &self.capsule.segment);
        let near = self.rapier.intersect_aabb_conservative(self.capsule.aabb(&pose), QueryFilter::default());
        let distances = near.map(|(_, collider)| {
            query::distance(&pose, axis, collider.position(), collider.shape())
                .expect("parry measures meshes")
                .distance
        });
        distances.fold(0.0, |depth, distance| depth.max(self.capsule.radius - distance))
    }

    /// Whether the centre, or either end of the axis, crossed a triangle.
    fn passes_through(&self, from: Vec3, to: Vec3) -> bool {
        let crosses = |offset| {
            self.rapier.cast_ray(&Ray::new(from + offset, to - from), 1.0, false, QueryFilter::default())
        };
        from != to
            && [self.capsule.segment.a, Vec3::ZERO, self.capsule.segment.b]
                .map(crosses)
                .iter()
                .any(Option::is_some)
    }
}
