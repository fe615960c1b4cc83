//! A live world: its instances, the commands that it takes, and the order of a tick, which is in `step`.

mod body_reaches;
mod command;
mod conditions;
mod events;
mod feet;
mod firing;
mod frame;
mod joined;
mod limb_body;
mod limb_task;
mod limbs;
mod logic;
mod look_ats;
mod obey;
mod probes;
mod ragdolls;
mod rigs;
mod sensors;
pub mod signals;
mod spawn;
mod springs;
mod state;
mod statuses;
mod step;
mod stopwatch;
mod triggers;
mod walkers;
mod wires;
mod zones;

pub use command::{Action, Command};
pub use events::{Event, EventKind};
pub use frame::{Frame, Instance};
pub use limbs::Trial;
pub use probes::Reading;
pub use rigs::Rigs;
pub use state::World;

pub use firing::Firing;
pub use logic::{LogicState, MAX_CHAIN};
pub use statuses::ObjectStatus;

pub use stopwatch::Stage;
