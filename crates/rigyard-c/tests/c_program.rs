//! Builds game.c against the header and the libraries, and holds it to the Rust API.

#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;

use rigyard_runtime::{Asset, History, Playback, Simulation, Steering, WorldPose};

const STRICT: [&str; 6] = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-g"];

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Cargo puts the libraries beside this test.
fn build(compiler: [&str; 3], library: &str, folder: &Path) -> PathBuf {
    let (program, library) = (folder.join("game"), std::env::current_exe().unwrap().with_file_name(library));
    let mut command = Command::new(compiler[0]);
    command.args(&compiler[1..]).args(STRICT).arg("-I").arg(repository("crates/rigyard-c/include"));
    command.arg(repository("crates/rigyard-c/tests/game.c")).arg("-xnone").arg(library);
    output_of(command.args(["-lm", "-lpthread", "-ldl", "-Wl,--gc-sections", "-o"]).arg(&program));
    program
}

/// What game.c is to print.
fn through_rust() -> Result<(String, u64), Box<dyn std::error::Error>> {
    let mut world = Simulation::new(&Asset::open(repository("examples/game/level.ron"))?, History::Off);
    let prefab = world.add_prefab(&Asset::open(repository("examples/game/crate.ron"))?)?;
    let [hero, limb, arm, hand] = ["Hero", "Reach", "Arm", "Hand"].map(|name| world.find(name).unwrap());
    let mut copy = None;
    for tick in 0..90_u8 {
        world.drive(hero, Steering::toward([0.25, -1.0]).jumping(tick == 20))?;
        world.aim(limb, [-0.5, 0.75 + f32::from(tick) / 512.0, -2.5])?;
        match tick {
            5 => {
                let root = *copy.insert(world.spawn(prefab, WorldPose::at([3.0, 1.0, 3.0]))?);
                world.push_at(world.find_under(root, "Crate").unwrap(), [4.0, 0.0, 0.0], [3.0, 1.25, 3.0])?;
            }
            10 => world.play_clip(arm, "Grip", Playback::default().fade(0.25).speed(2.0).once())?,
            60 => world.despawn(copy.unwrap())?,
            _ => {}
        }
        world.step();
    }
    world.step();
    let (hash, [.., x, y, z, _]) = (world.state_hash(), world.transform(hand, 1.0)?);
    Ok((format!("{} 91 {hash:016x} {x:.5} {y:.5} {z:.5}\n", env!("CARGO_PKG_VERSION")), hash))
}

#[track_caller]
fn assert_plays_as_rust_does(command: &mut Command, folder: &Path) {
    let (recording, (expected, hash)) = (folder.join("run.ron"), through_rust().unwrap());
    assert_eq!(output_of(command.arg(repository("")).arg(&recording).current_dir(folder)), expected);
    let mut replay = Simulation::open(recording).unwrap();
    replay.seek(91);
    assert_eq!(replay.state_hash(), hash);
}

#[test]
fn a_c_program_on_the_static_library_gets_the_hash_of_the_rust_api() {
    let folder = tempfile::tempdir().unwrap();
    let program = build(["cc", "-std=c99", "-xc"], "librigyard_c.a", folder.path());
    assert_plays_as_rust_does(&mut Command::new(program), folder.path());
}

#[test]
#[ignore = "needs a C++ compiler and valgrind"]
fn on_the_shared_library_it_is_clean_under_valgrind_as_c_and_as_cpp() {
    for compiler in [["cc", "-std=c99", "-xc"], ["c++", "-std=c++11", "-xc++"]] {
        let folder = tempfile::tempdir().unwrap();
        let program = build(compiler, "librigyard_c.so", folder.path());
        let mut valgrind = Command::new("valgrind");
        // With the `parallel` feature, the stacks of threads that still run count as possibly lost.
        valgrind.args([
            "-q",
            "--error-exitcode=9",
            "--leak-check=full",
            "--errors-for-leak-kinds=definite,indirect",
        ]);
        valgrind.arg(format!("--suppressions={}", repository("crates/rigyard-c/valgrind.supp").display()));
        assert_plays_as_rust_does(valgrind.arg(program), folder.path());
    }
}
