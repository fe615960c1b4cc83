//! Keyframe reduction: Douglas-Peucker on each channel, with errors weighed by how far the bone reaches.
//!
//! Errors add up along a chain. So the thinned clip is posed and measured, and thinned less until it is within the
//! tolerance.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::motion::Motion;
use super::skeleton::Skeleton;
use crate::geometry::{Channel, Trs, rotation_vector};

/// The skin is taken to lie within this share of the rig's size from its bone.
const SHELL: f32 = 0.1;
/// Each channel's share of the tolerance, in the order in which they are tried.
const SHARES: [f32; 7] = [0.6, 0.4, 0.25, 0.15, 0.08, 0.03, 0.0];
/// Changes below this share of the rig's size are rounding noise.
const NOISE: f32 = 3e-6;

/// One channel of one member.
pub(super) struct Curve {
    pub member: usize,
    pub channel: Channel,
    /// For each frame.
    pub values: Vec<Vec4>,
    /// The frames that have a key. Empty if it stays at rest.
    pub kept: Vec<usize>,
    rest: Vec4,
    /// How far a change of 1 moves what the member carries, in clip space.
    leverage: f32,
}

/// glTF turns at a steady rate between keys, but Blender and many engines blend the four numbers.
#[derive(Clone, Copy)]
enum Player {
    Slerp,
    Nlerp,
}

const PLAYERS: [Player; 2] = [Player::Slerp, Player::Nlerp];

fn value_of(local: &Trs, channel: Channel) -> Vec4 {
    match channel {
        Channel::Rotation => local.rotation.into(),
        Channel::Scale => local.scale.extend(0.0),
        _ => local.translation.extend(0.0),
    }
}

impl Curve {
    fn between(&self, [from, to]: [usize; 2], frame: usize, player: Player) -> Vec4 {
        let (a, b, share) = (self.values[from], self.values[to], (frame - from) as f32 / (to - from) as f32);
        match (self.channel, player) {
            (Channel::Rotation, Player::Slerp) => {
                Quat::from_vec4(a).slerp(Quat::from_vec4(b), share).normalize().into()
            }
            (Channel::Rotation, Player::Nlerp) => a.lerp(b, share).normalize_or(a),
            _ => a.lerp(b, share),
        }
    }

    fn miss(&self, a: Vec4, b: Vec4) -> f32 {
        self.leverage
            * match self.channel {
                Channel::Rotation => {
                    rotation_vector(Quat::from_vec4(a).inverse() * Quat::from_vec4(b)).length()
                }
                _ => a.distance(b),
            }
    }

    fn thin(&mut self, tolerance: f32) {
        let last = self.values.len() - 1;
        self.kept.clear();
        if self.values.iter().all(|&value| self.miss(value, self.rest) <= tolerance * 0.25) {
            return;
        }
        let (mut kept, mut pending) = (vec![0], vec![[0, last]]);
        while let Some(span @ [from, to]) = pending.pop() {
            let miss = |frame: usize| {
                let of = |player| self.miss(self.between(span, frame, player), self.values[frame]);
                (PLAYERS.map(of).into_iter().fold(0.0, f32::max), frame)
            };
            match (from + 1..to).map(miss).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > tolerance) {
                Some((_, worst)) => pending.extend([[worst, to], [from, worst]]),
                None => kept.push(to),
            }
        }
        self.kept = kept;
    }

    fn apply(&self, frame: usize, player: Player, local: &mut Trs) {
        let after = self.kept.partition_point(|&key| key < frame).max(1);
        let value = self
            .kept
            .get(after)
            .map_or(self.rest, |&to| self.between([self.kept[after - 1], to], frame, player));
        match self.channel {
            Channel::Rotation => local.rotation = Quat::from_vec4(value),
            Channel::Scale => local.scale = value.truncate(),
            _ => local.translation = value.truncate(),
        }
    }
}

/// The curves that have keys, and the farthest that any bone or its skin is off at any frame. Both that and
/// `tolerance` are in metres.
pub(super) fn thin(motion: &Motion, skeleton: &Skeleton, tolerance: f32) -> (Vec<Curve>, f32) {
    let (mut curves, mut error) = (curves(motion, skeleton), 0.0);
    let exact: Vec<_> = motion.frames.iter().map(|frame| skeleton.worlds(&frame.locals)).collect();
    for share in SHARES.into_iter().filter(|&share| tolerance > 0.0 || share == 0.0) {
        let each = (tolerance / skeleton.metres * share).max(NOISE * skeleton.size);
        curves.iter_mut().for_each(|curve| curve.thin(each));
        error = skeleton.metres * measure(&curves, skeleton, &exact);
        if error <= tolerance {
            break;
        }
    }
    // A clip in which nothing moves still has a length.
    if let Some(first) = curves.iter().all(|it| it.kept.is_empty()).then(|| curves.first_mut()).flatten() {
        first.kept = vec![0, motion.frames.len() - 1];
    }
    curves.retain(|curve| !curve.kept.is_empty());
    (curves, error)
}

fn curves(motion: &Motion, skeleton: &Skeleton) -> Vec<Curve> {
    let worlds = skeleton.worlds(&motion.frames[0].locals);
    let mut reaches = vec![0.0_f32; worlds.len()];
    for (member, world) in worlds.iter().enumerate() {
        for above in skeleton.above(member) {
            reaches[above] = reaches[above].max(world.translation.distance(worlds[above].translation));
        }
    }
    let scale = |it: &Affine3A| (0..3).map(|axis| it.matrix3.col(axis).length()).fold(0.0, f32::max);
    let curve = |(at, channel): (usize, Channel)| {
        let (member, reach) = (&skeleton.members[at], reaches[at] + SHELL * skeleton.size);
        let leverage = match channel {
            Channel::Rotation => reach,
            Channel::Scale => reach / member.rest.scale.abs().max_element().max(f32::EPSILON),
            _ => member.parent.map_or(1.0, |parent| scale(&worlds[parent])),
        };
        let rest = value_of(&member.rest, channel);
        let mut before = rest;
        let continued = |mut value: Vec4| {
            // The same turn, on the side of the one before, so that it is blended the short way round.
            if channel == Channel::Rotation && value.dot(before) < 0.0 {
                value = -value;
            }
            before = value;
            value
        };
        let values =
            motion.frames.iter().map(|frame| value_of(&frame.locals[at], channel)).map(continued).collect();
        Curve { member: at, channel, values, kept: Vec::new(), rest, leverage }
    };
    let channels = [Channel::Translation, Channel::Rotation, Channel::Scale];
    skeleton.keyed().flat_map(|at| channels.map(|channel| (at, channel))).map(curve).collect()
}

/// In clip space. `exact` has each member at each frame.
fn measure(curves: &[Curve], skeleton: &Skeleton, exact: &[Vec<Affine3A>]) -> f32 {
    let (mut locals, mut error): (Vec<_>, _) = (skeleton.members.iter().map(|it| it.rest).collect(), 0.0_f32);
    for (player, (frame, exact)) in
        PLAYERS.into_iter().flat_map(|it| exact.iter().enumerate().map(move |of| (it, of)))
    {
        curves
            .iter()
            .filter(|it| !it.kept.is_empty())
            .for_each(|it| it.apply(frame, player, &mut locals[it.member]));
        for (played, exact) in skeleton.worlds(&locals).iter().zip(exact) {
            for axis in Vec3::AXES {
                let point = axis * SHELL * skeleton.size / exact.transform_vector3(axis).length();
                error = error.max(played.transform_point3(point).distance(exact.transform_point3(point)));
            }
        }
    }
    error
}
