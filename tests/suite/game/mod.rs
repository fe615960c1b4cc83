//! The runtime as a game uses it.

pub mod clips;
mod drawing;
mod inputs;
mod logic;
mod memory;
mod recording;
mod separation;
mod spawning;
mod threads;

use glam::{Mat4, Vec3};
use rigyard::parts::*;
use rigyard::project::{Project, ProjectFile};
use rigyard::{Asset, Handle, History, Simulation};

use crate::support::*;

/// The length of a tick, in seconds.
const DT: f32 = 1.0 / 60.0;

fn asset_of(project: &Project) -> Asset {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("thing.ron");
    ProjectFile::save(project, &path).unwrap();
    Asset::open(path).unwrap()
}

/// One of the files of the `game_loop` example.
fn example(name: &str) -> Asset {
    Asset::open(repository(&format!("examples/game/{name}.ron"))).unwrap()
}

impl Sketch {
    fn asset(&self) -> Asset {
        asset_of(&self.project)
    }

    fn game(&self) -> Simulation {
        Simulation::new(&self.asset(), History::Off)
    }
}

fn level_floor() -> Sketch {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch
}

/// A cube of 1 m and 1 kg named "Box", at the origin.
fn box_prefab() -> Asset {
    let mut sketch = Sketch::default();
    sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(1.0));
    sketch.asset()
}

fn hero() -> Part {
    Part::Character(Character::default())
}

fn steps(game: &mut Simulation, count: u32) {
    (0..count).for_each(|_| game.step());
}

fn matrix(game: &Simulation, object: Handle, alpha: f32) -> Mat4 {
    Mat4::from_cols_array(&game.transform(object, alpha).unwrap())
}

fn place(game: &Simulation, object: Handle) -> Vec3 {
    matrix(game, object, 1.0).w_axis.truncate()
}

fn velocity(game: &Simulation, object: Handle) -> Vec3 {
    game.state(object).unwrap().velocity.into()
}
