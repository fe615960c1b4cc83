//! What one tick leaves behind.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use xxhash_rust::xxh3::Xxh3;

use super::gait::WalkerReport;
use super::ik::LimbReport;
use super::soft::SoftState;
use super::{BodyIndex, BoneRef, CharacterState, ColliderIndex, Event, Reading, RigPose};
use crate::geometry::Pose;
use crate::parts::Tick;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Awake,
    Asleep,
    /// Taken out of the world by an input.
    Disabled,
    /// Its numbers stopped being finite, so it was left at its last good pose.
    Frozen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    pub pose: Pose,
    /// Of its centre of mass, in m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub spin: Vec3,
    pub contacts: u32,
    /// The sum over its contacts, in N·s.
    pub impulse: f32,
    /// Of its deepest contact, in metres.
    pub depth: f32,
    pub status: Status,
    /// The layer that an input moved all its colliders to.
    pub layer: Option<u8>,
}

impl BodyState {
    pub fn in_world(&self) -> bool {
        matches!(self.status, Status::Awake | Status::Asleep)
    }
}

/// One point at which two colliders touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The first is on a dynamic body or a character.
    pub colliders: [ColliderIndex; 2],
    pub point: Vec3,
    /// The way that the first collider is pushed.
    pub normal: Vec3,
    pub depth: f32,
    pub impulse: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub tick: Tick,
    /// In the order of the definition's bodies.
    pub bodies: Arc<[BodyState]>,
    /// In the order of their bodies.
    pub characters: Vec<(BodyIndex, CharacterState)>,
    /// In the order of the definition's walkers.
    pub walkers: Vec<WalkerReport>,
    /// In the order of the definition's probes.
    pub probes: Vec<Reading>,
    pub events: Vec<Event>,
    pub rigs: RigPose,
    /// In the order of the definition's limbs. At tick 0 they are still as the clips have them.
    pub limbs: Vec<LimbReport>,
    /// In the order of the definition's soft bodies. Their points are not kept.
    pub soft_bodies: Vec<SoftState>,
}

impl Frame {
    /// A bone's world transform.
    ///
    /// # Panics
    /// If the bone is not of this frame's world. [`RigPose::find`] serves across an edit.
    pub fn bone(&self, bone: BoneRef) -> Affine3A {
        self.rigs.bones()[bone.0]
    }

    pub fn character(&self, body: BodyIndex) -> Option<&CharacterState> {
        let index = self.characters.binary_search_by_key(&body, |(body, _)| *body).ok()?;
        Some(&self.characters[index].1)
    }

    /// Roughly what it takes, in bytes.
    pub fn footprint(&self) -> usize {
        let limb =
            |limb: &LimbReport| size_of_val(limb) + size_of_val(&*limb.links) + size_of_val(&*limb.path);
        let states = size_of_val(&*self.bodies)
            + size_of_val(&*self.characters)
            + size_of_val(&*self.soft_bodies)
            + self.walkers.iter().map(WalkerReport::footprint).sum::<usize>();
        size_of::<Self>() + states + self.rigs.footprint() + self.limbs.iter().map(limb).sum::<usize>()
    }

    /// A hash of the exact bits of all that moves, and of what the probes and events say.
    pub fn state_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut words = |words: &[u32]| words.iter().for_each(|word| hash.update(&word.to_le_bytes()));
        words(&[self.tick]);
        for body in self.bodies.iter() {
            for vector in [body.pose.translation, body.velocity, body.spin] {
                words(&vector.to_array().map(f32::to_bits));
            }
            words(&body.pose.rotation.to_array().map(f32::to_bits));
            words(&[body.contacts, body.status as u32]);
        }
        for (_, character) in &self.characters {
            character.hash_into(&mut words);
        }
        for walker in &self.walkers {
            words(&[walker.state_hash as u32, (walker.state_hash >> 32) as u32]);
        }
        self.rigs.hash_into(&mut words);
        for limb in &self.limbs {
            words(&limb.target.to_array().map(f32::to_bits));
            words(&[limb.status as u32]);
        }
        for soft in &self.soft_bodies {
            words(&[soft.hash as u32, (soft.hash >> 32) as u32, soft.status as u32]);
        }
        for probe in &self.probes {
            words(&[probe.hit.map_or(0, |hit| hit.distance.to_bits()), probe.found.len() as u32]);
        }
        for event in &self.events {
            words(&[event.kind as u32]);
        }
        hash.digest()
    }
}
