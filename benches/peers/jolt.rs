//! A whole tick of our characters against Jolt's `CharacterVirtual`, on the same meshes and the same walks.
//!
//! Jolt runs in `jolt.cpp`, which is built against the installation that `RIGYARD_JOLT` names. The two take turns a
//! second at a time. Characters pass through each other, and one that falls off the level goes on falling.

use std::error::Error;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rigyard::parts::Character;
use rigyard::{Handle, Simulation, Steering};

use crate::clock::clock;
use crate::mover::{Level, SECONDS, geometric_mean, heading, level_paths};
use crate::whole_tick::{Meeting, populated};

/// How conda-forge's `jolt-physics` was built. Jolt refuses to start if these are not its own.
const FLAGS: &str = "-std=c++17 -O3 -DNDEBUG -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM \
    -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -pthread";
/// Small and open, so that most walkers fall off it.
const OPEN_TERRAIN: &str = "avian_character_controller_demo.glb";

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Prints a table, and gives the geometric mean of the speedups on one thread.
pub fn compare(prefix: &Path, walkers: usize) -> Outcome<f64> {
    let (program, mut paths) = (build(prefix)?, level_paths());
    paths.extend(Some(paths[0].with_file_name(OPEN_TERRAIN)).filter(|path| path.exists()));
    println!("\nµs for each of {walkers} characters in a whole tick, and the metres that each walked");
    println!(
        "{:<32} {:>6} {:>6} {:>8} {:>12} {:>14}",
        "level", "ours", "Jolt", "speedup", "all threads", "ours / Jolt's"
    );
    let (one_thread, mut speedups) = (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, Vec::new());
    for path in paths {
        let level = Level::open(&path)?;
        let feet: Vec<_> =
            level.starts(walkers).iter().map(|it| it - Character::default().centre()).collect();
        let mut jolt = Jolt::start(&program, &level, &feet)?;
        let (mut alone, mut spread) =
            (populated(&path, &feet, Meeting::PassThrough)?, populated(&path, &feet, Meeting::PassThrough)?);
        let (mut seconds, mut metres, mut places) = ([0.0; 3], [0.0; 2], [feet.clone(), feet.clone()]);
        for second in 0..SECONDS {
            let headings: Vec<_> = (0..feet.len()).map(|walker| heading(walker, second)).collect();
            seconds[0] += one_thread.install(|| {
                let start = clock();
                walk(&mut alone, &headings);
                (clock() - start).as_secs_f64()
            });
            let (time, theirs) = jolt.walk(&headings)?;
            let start = Instant::now();
            walk(&mut spread, &headings);
            (seconds[1], seconds[2]) = (seconds[1] + time, seconds[2] + start.elapsed().as_secs_f64());

            let ours = alone
                .1
                .iter()
                .map(|&it| Ok(alone.0.state(it)?.position.into()))
                .collect::<Outcome<Vec<Vec3>>>()?;
            for (side, now) in [ours, theirs].into_iter().enumerate() {
                let on_level =
                    now.iter().zip(&places[side]).filter(|(now, _)| now.y > level.bounds.min.y - 1.0);
                metres[side] += on_level.map(|(now, before)| now.xz().distance(before.xz())).sum::<f32>()
                    / feet.len() as f32;
                places[side] = now;
            }
        }
        if alone.0.state_hash() != spread.0.state_hash() {
            return Err("threads change the run".into());
        }
        let [ours, theirs, threaded] =
            seconds.map(|it| it * 1e6 / (feet.len() as f64 * f64::from(alone.0.tick())));
        let name = path.file_stem().unwrap_or_default().display();
        println!(
            "{name:<32} {ours:>6.2} {theirs:>6.2} {:>8.1} {threaded:>12.2} {:>7.1} / {:.1}",
            theirs / ours,
            metres[0],
            metres[1]
        );
        speedups.push(theirs / ours);
    }
    Ok(geometric_mean(&speedups))
}

fn walk((world, walkers): &mut (Simulation, Vec<Handle>), headings: &[Vec2]) {
    for _ in 0..world.tick_rate() {
        for (&walker, &heading) in walkers.iter().zip(headings) {
            world.drive(walker, Steering::toward(heading.into())).expect("it is a character");
        }
        world.step();
    }
}

fn build(prefix: &Path) -> Outcome<PathBuf> {
    let (program, lib) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("jolt"), prefix.join("lib"));
    let mut compiler = Command::new("c++");
    compiler
        .args(FLAGS.split_whitespace())
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/jolt.cpp"));
    compiler
        .arg("-I")
        .arg(prefix.join("include"))
        .arg("-L")
        .arg(&lib)
        .arg(format!("-Wl,-rpath,{}", lib.display()));
    let status = compiler.args(["-lJolt", "-o"]).arg(&program).status()?;
    status.success().then_some(program).ok_or_else(|| "jolt.cpp does not build".into())
}

struct Jolt(Child);

impl Jolt {
    fn start(program: &Path, level: &Level, feet: &[Vec3]) -> Outcome<Self> {
        let mut jolt = Self(Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let (cooked, Character { shape, skin, step, snap, slope_limit, speed, .. }) =
            (&level.cooked, Character::default());
        let (half, world) = (shape.half_size(), &cooked.def.settings);
        jolt.send(&[
            half.x,
            half.y,
            skin,
            step,
            snap,
            slope_limit.to_radians(),
            speed,
            world.gravity.y,
            world.tick_rate as f32,
        ])?;
        jolt.send(feet)?;
        for collider in cooked.colliders() {
            let mesh = cooked.shape(collider).as_trimesh().ok_or("the level has more than meshes")?;
            let pose = cooked.def.colliders[collider.0].mount.pose;
            jolt.send(
                &mesh.triangles().map(|it| it.vertices().map(|corner| pose * corner)).collect::<Vec<_>>(),
            )?;
        }
        jolt.send::<f32>(&[])?;
        Ok(jolt)
    }

    /// A list of floats, after its length.
    fn send<T: bytemuck::Pod>(&mut self, list: &[T]) -> Outcome<()> {
        let pipe = self.0.stdin.as_mut().ok_or("Jolt has no input")?;
        pipe.write_all(&(size_of_val(list) as u32 / 4).to_ne_bytes())?;
        Ok(pipe.write_all(bytemuck::cast_slice(list))?)
    }

    /// Walks for a second. Gives the seconds of processor that took, and where the feet are.
    fn walk(&mut self, headings: &[Vec2]) -> Outcome<(f64, Vec<Vec3>)> {
        self.send(headings)?;
        let mut answer = vec![0.0_f32; 1 + headings.len() * 3];
        self.0
            .stdout
            .as_mut()
            .ok_or("Jolt has no output")?
            .read_exact(bytemuck::cast_slice_mut(&mut answer))?;
        Ok((answer[0].into(), bytemuck::cast_slice(&answer[1..]).to_vec()))
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}
