//! The limb solver by itself, judged by `judge` and never by its own report.

mod avoiding;
mod chains;
mod joints;
mod judge;
mod moving;
mod orienting;
mod panda;
mod reaching;
mod steering;
mod trial;
