//! A short scripted game: `cargo run --example game_loop -- OUT.ron`.
//!
//! It drives a character and a walker, aims a limb, spawns and despawns crates, and saves what happened as a project
//! that opens in the editor. The last line that it prints is the ticks and the state hash.

use std::collections::VecDeque;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use rigyard::{
    Asset, EventKind, Handle, History, Playback, PrefabHandle, Simulation, SimulationError, Steering,
    WorldPose,
};

/// The game draws at its own rate, which is not the simulation's.
const FRAME_SECONDS: f32 = 1.0 / 144.0;
const GAME_SECONDS: u32 = 10;
const MAX_CRATES: usize = 3;

fn main() -> ExitCode {
    let Some(out) = std::env::args_os().nth(1) else {
        eprintln!("usage: game_loop OUT.ron");
        return ExitCode::from(2);
    };
    play(Path::new(&out)).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |(ticks, hash)| {
            println!("{ticks} {hash:016x}");
            ExitCode::SUCCESS
        },
    )
}

/// Plays the game, saves its recording, and gives its last tick and the hash there.
pub fn play(out: &Path) -> Result<(u32, u64), Box<dyn Error>> {
    let mut game = Game::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/game"))?;
    let (tick_seconds, last_tick) =
        (1.0 / game.world.tick_rate() as f32, GAME_SECONDS * game.world.tick_rate());
    let mut unspent = 0.0;
    while game.world.tick() < last_tick {
        unspent += FRAME_SECONDS;
        while unspent >= tick_seconds {
            unspent -= tick_seconds;
            game.give_input()?;
            game.world.step();
            game.react()?;
        }
        game.draw(unspent / tick_seconds)?;
    }
    let [x, y, z] = game.world.state(game.hero)?.position;
    println!("the hero ends at ({x:.2}, {y:.2}, {z:.2})");
    game.world.save_recording(out)?;
    Ok((game.world.tick(), game.world.state_hash()))
}

struct Game {
    world: Simulation,
    hero: Handle,
    goal: Handle,
    arm: Handle,
    reach: Handle,
    scarab: Handle,
    crate_prefab: PrefabHandle,
    /// The oldest first.
    crates: VecDeque<Handle>,
    has_won: bool,
    /// What a renderer would be handed for the arm's mesh.
    arm_skin: Vec<[f32; 16]>,
}

impl Game {
    fn load(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let mut world = Simulation::new(&Asset::open(folder.join("level.ron"))?, History::Inputs);
        let crate_prefab = world.add_prefab(&Asset::open(folder.join("crate.ron"))?)?;
        let scarab_prefab = world.add_prefab(&Asset::open(folder.join("scarab.ron"))?)?;
        let copy = world.spawn(scarab_prefab, WorldPose::at([1.5, 0.0, 1.5]))?;
        let scarab = world.find_under(copy, "Scarab").ok_or("the prefab has no Scarab")?;
        let find = |name| world.find(name).ok_or_else(|| format!("the level has no {name}"));
        let (hero, goal, arm, reach) = (find("Hero")?, find("Goal")?, find("Arm")?, find("Reach")?);
        let arm_skin = vec![[0.0; 16]; world.joint_count(arm)?];
        Ok(Self {
            world,
            hero,
            goal,
            arm,
            reach,
            scarab,
            crate_prefab,
            crates: VecDeque::new(),
            has_won: false,
            arm_skin,
        })
    }

    /// A script stands in for the player and the game's own logic.
    fn give_input(&mut self) -> Result<(), SimulationError> {
        let (tick, rate) = (self.world.tick(), self.world.tick_rate());
        let seconds = tick as f32 / rate as f32;
        if !self.has_won {
            self.world.drive(self.hero, Steering::toward([0.0, -1.0]).jumping(tick == rate / 4))?;
            self.world.aim(self.reach, [0.9 * (1.5 * seconds).sin(), 0.8, -2.35])?;
        }
        let (across, along) = (0.7 * seconds).sin_cos();
        self.world.drive(self.scarab, Steering::toward([0.7 * across, 0.7 * along]))?;

        if tick % rate == rate / 2 {
            let copy = self.world.spawn(self.crate_prefab, WorldPose::at([4.0, 2.5, -3.5]))?;
            if let Some(body) = self.world.find_under(copy, "Crate") {
                self.world.push(body, [-8.0 * seconds.cos(), 0.0, 10.0])?;
            }
            self.crates.push_back(copy);
        }
        if self.crates.len() > MAX_CRATES
            && let Some(oldest) = self.crates.pop_front()
        {
            self.world.despawn(oldest)?;
        }
        Ok(())
    }

    /// When the hero reaches the goal, the arm lets go of its target and goes to work.
    fn react(&mut self) -> Result<(), SimulationError> {
        let win = (EventKind::TriggerEnter, self.goal, self.hero);
        if self.world.tick_events().any(|event| (event.kind, event.a, event.b) == win) {
            println!("the hero reaches the goal at tick {}", self.world.tick());
            self.has_won = true;
            self.world.set_weight(self.reach, 0.0, 0.5)?;
            self.world.play_clip(self.arm, "Pick and place", Playback::default().fade(0.5))?;
        }
        Ok(())
    }

    /// `alpha` is how far the frame is between the last two ticks.
    fn draw(&mut self, alpha: f32) -> Result<(), SimulationError> {
        let _world_from_hero = self.world.transform(self.hero, alpha)?;
        self.world.skin_matrices(self.arm, alpha, &mut self.arm_skin)
    }
}
