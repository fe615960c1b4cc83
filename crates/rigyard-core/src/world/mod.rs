//! A live world: its instances, the commands that it takes, and the order of a tick, which is in `step`.

mod body_reaches;
mod command;
mod events;
mod feet;
mod frame;
mod joined;
mod limb_body;
mod limb_task;
mod limbs;
mod look_ats;
mod obey;
mod probes;
mod ragdolls;
mod rigs;
mod sensors;
mod spawn;
mod springs;
mod state;
mod step;
mod triggers;
mod walkers;
mod zones;

pub use command::{Action, Command};
pub use events::{Event, EventKind};
pub use frame::{Frame, Instance};
pub use limbs::Trial;
pub use probes::Reading;
pub use rigs::Rigs;
pub use state::World;
