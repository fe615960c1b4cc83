//! A million ticks of a game with no history, in which things come, touch and go.

use std::collections::VecDeque;
use std::path::Path;

use glam::Vec2;
use rigyard::{Asset, History, Simulation, Steering, WorldPose};

use crate::meters::live_bytes;
use crate::verdict::judge;

const TICKS: u32 = 1_000_000;
/// By then every list has been as long as it gets.
const SETTLED: u32 = 100_000;
/// A leak of one byte for each spawn would pass this.
const GROWTH_KB: f64 = 16.0;

pub fn is_flat() -> bool {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/game");
    let open = |name| Asset::open(folder.join(name)).expect("the example's files open");
    let mut game = Simulation::new(&open("level.ron"), History::Off);
    let [a_crate, scarab] =
        ["crate.ron", "scarab.ron"].map(|name| game.add_prefab(&open(name)).expect("it fits"));
    let hero = game.find("Hero").expect("the level has one");
    let (mut copies, mut spawns, mut events, mut settled) = (VecDeque::with_capacity(8), 0, 0, 0);
    for tick in 0..TICKS {
        if tick % 20 == 0 {
            let (prefab, place) = match spawns % 50 {
                0 => (scarab, [3.0, 0.0, 2.0]),
                nth => (a_crate, [-3.7 + 0.7 * (nth % 3) as f32, 1.5, -3.0]),
            };
            copies.push_back(game.spawn(prefab, WorldPose::at(place)).expect("it spawns"));
            spawns += 1;
        }
        if copies.len() > 3 {
            game.despawn(copies.pop_front().expect("there is one")).expect("it despawns");
        }
        let way = Vec2::from_angle((tick % 60) as f32 / 60.0 * std::f32::consts::TAU) * 0.3;
        game.drive(hero, Steering::toward(way.into()).jumping(tick % 120 == 0)).expect("it is a character");
        game.step();
        events += game.tick_events().count();
        if tick == SETTLED {
            settled = live_bytes();
        }
    }
    let what = format!(
        "{TICKS} ticks with {spawns} spawns and {events} events; memory gained after the first {SETTLED}"
    );
    judge(&what, (live_bytes() - settled) as f64 / 1000.0, GROWTH_KB, "kB")
}
