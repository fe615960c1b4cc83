//! Characters. Most scenes run in every variation of `course::VARIATIONS`, and with
//! `RIGYARD_EVERY_VARIATION` set, in every combination of their traits.

mod air;
mod allocations;
mod bodies;
mod course;
mod crowds;
mod files;
mod floors;
mod geometry;
mod judge;
mod levels;
mod overlaps;
mod platforms;
mod replay;
mod steps;
mod walls;
mod zones;
