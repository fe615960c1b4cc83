//! A game's whole tick of driven characters, against their bare moves on the same walks.

use std::error::Error;
use std::path::Path;

use glam::{Vec2, Vec3};
use rigyard::parts::{Character, Layer, LayerName, Part};
use rigyard::physics::character::{MoveInput, Mover, Scratch, Surroundings};
use rigyard::physics::{CharacterState, CollisionWorld};
use rigyard::project::{Project, SourcePath};
use rigyard::{Asset, Handle, History, Simulation, Steering};

use crate::game::{Saved, add};
use crate::meters::Cost;
use crate::mover::{Level, SECONDS, heading, level_paths};

/// The two sides take turns by this many ticks, so that both see the same machine.
const STRETCH: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Meeting {
    /// As bare moves do, so that both sides make the same moves.
    PassThrough,
    Collide,
}

/// Prints a table, and gives the greatest ratio on any level.
pub fn overhead(walkers: usize) -> Result<f64, Box<dyn Error>> {
    println!("\nµs for each of {walkers} characters: a bare move, and a whole tick of a game with its input");
    println!(
        "{:<18} {:>6} {:>6} {:>6} {:>12} {:>22}",
        "level", "bare", "tick", "ratio", "allocations", "colliding: tick, ratio"
    );
    let mut worst = 0.0_f64;
    for path in level_paths() {
        let level = Level::open(&path)?;
        let feet: Vec<_> =
            level.starts(walkers).iter().map(|it| it - Character::default().centre()).collect();
        let mut bare = Bare::new(&level, &feet);
        let mut games =
            [Game::new(&path, &feet, Meeting::PassThrough)?, Game::new(&path, &feet, Meeting::Collide)?];
        let rate = level.cooked.def.settings.tick_rate as usize;
        for tick in (0..SECONDS * rate).step_by(STRETCH) {
            let headings: Vec<_> = (0..walkers).map(|walker| heading(walker, tick / rate)).collect();
            bare.walk(&headings, level.bounds.min.y);
            games.iter_mut().try_for_each(|game| game.walk(&headings, level.bounds.min.y))?;
        }
        let bare = bare.tally.microseconds();
        let [tick, colliding] = games.each_ref().map(|game| game.tally.microseconds());
        println!(
            "{:<18} {bare:>6.2} {tick:>6.2} {:>6.2} {:>12} {colliding:>15.2} {:>6.2}",
            path.file_stem().unwrap_or_default().display(),
            tick / bare,
            games[0].tally.cost.allocations,
            colliding / bare,
        );
        worst = worst.max(tick / bare);
    }
    Ok(worst)
}

#[derive(Default)]
struct Tally {
    cost: Cost,
    moves: usize,
}

impl Tally {
    fn add(&mut self, walkers: usize, mut tick: impl FnMut()) {
        self.cost.add(|| (0..STRETCH).for_each(|_| tick()));
        self.moves += walkers * STRETCH;
    }

    fn microseconds(&self) -> f64 {
        self.cost.time.as_secs_f64() * 1e6 / self.moves as f64
    }
}

struct Bare {
    world: CollisionWorld,
    mover: Mover,
    scratch: Scratch,
    /// Those that have not fallen off the level, each with its number.
    walkers: Vec<(usize, CharacterState)>,
    tally: Tally,
}

impl Bare {
    fn new(level: &Level, feet: &[Vec3]) -> Self {
        Self {
            world: CollisionWorld::at_start(level.cooked.clone()),
            mover: Mover::new(&Character::default(), &level.cooked.def),
            scratch: Scratch::default(),
            walkers: feet.iter().map(|at| CharacterState::at(at.as_dvec3(), 0.0)).enumerate().collect(),
            tally: Tally::default(),
        }
    }

    fn walk(&mut self, headings: &[Vec2], bottom: f32) {
        let around = Surroundings::of(&self.world);
        self.tally.add(self.walkers.len(), || {
            for (nth, state) in &mut self.walkers {
                let input = MoveInput { direction: headings[*nth], ..MoveInput::default() };
                self.mover.advance(state, &input, &around, &mut self.scratch);
            }
        });
        self.walkers.retain(|(_, state)| state.feet.y > f64::from(bottom));
    }
}

struct Game {
    world: Simulation,
    /// Those that have not fallen off the level, each with its number.
    walkers: Vec<(usize, Handle)>,
    tally: Tally,
}

impl Game {
    fn new(level: &Path, feet: &[Vec3], meeting: Meeting) -> Result<Self, Box<dyn Error>> {
        let (world, walkers) = populated(level, feet, meeting)?;
        Ok(Self { world, walkers: walkers.into_iter().enumerate().collect(), tally: Tally::default() })
    }

    fn walk(&mut self, headings: &[Vec2], bottom: f32) -> Result<(), Box<dyn Error>> {
        self.tally.add(self.walkers.len(), || {
            for &(nth, walker) in &self.walkers {
                self.world.drive(walker, Steering::toward(headings[nth].into())).expect("it is a character");
            }
            self.world.step();
        });
        let has_fallen =
            |&mut (_, walker): &mut _| self.world.state(walker).is_ok_and(|it| it.position[1] <= bottom);
        for (_, walker) in self.walkers.extract_if(.., has_fallen).collect::<Vec<_>>() {
            self.world.set_enabled(walker, false)?;
        }
        Ok(())
    }
}

/// A level with a default character at each place.
pub fn populated(
    level: &Path,
    feet: &[Vec3],
    meeting: Meeting,
) -> Result<(Simulation, Vec<Handle>), Box<dyn Error>> {
    let (mut project, layer) = (Project::of_model(SourcePath::file(level)), LayerName::from("Walkers"));
    let ignores = Vec::from_iter((meeting == Meeting::PassThrough).then(|| layer.clone()));
    project.layers.push(Layer { ignores, ..Layer::named(layer.clone()) });
    let character = Part::Character(Character { layer, ..Character::default() });
    let name = |nth: usize| format!("Walker {nth}");
    feet.iter()
        .enumerate()
        .for_each(|(nth, &at)| _ = add(&mut project, &name(nth), at, vec![character.clone()]));
    let world = Simulation::new(&Asset::open(Saved::new(&project).path())?, History::Off);
    let walkers = (0..feet.len()).filter_map(|nth| world.find(&name(nth))).collect();
    Ok((world, walkers))
}
