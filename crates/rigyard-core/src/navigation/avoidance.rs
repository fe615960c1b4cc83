//! Local avoidance by priority inheritance.
//!
//! Each character first veers round whoever is ahead. Then they choose their velocities in the order of their
//! priority. Whoever is in the way of a choice chooses next, and must make room. If one is held all the same, the crowd
//! round it backs away from it. No two of those get nearer by that, so a doorway cannot jam.

use crate::geometry::PortableMath;
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// How far ahead a character looks for others, in the sum of their radii.
const SIGHT: f32 = 2.2;
/// A gap is closed in no fewer seconds than this. Too low and they bump; too high and they keep their distance.
const CLOSING_TIME: f32 = 0.1;

/// Two are in one crowd if their distance is under this many of the sum of their radii.
const CROWDED: f32 = 1.35;
/// The share of its speed at which a character backs away.
const BACKING: f32 = 0.6;

pub(super) struct Peer {
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    /// What it wants, and afterward what it gets, in m/s.
    pub velocity: Vec2,
    /// `None` for one that gives way to nobody.
    pub manners: Option<Manners>,
}

pub(super) struct Manners {
    /// The lowest goes first.
    pub rank: f32,
    /// It has just been held, and wants room.
    pub insists: bool,
    pub top_speed: f32,
    /// How far it means to go before it turns.
    pub range: f32,
    /// Out of the walls that it touches.
    pub walls: ArrayVec<Vec2, 3>,
}

/// The velocities `v` with `v · normal ≥ least`.
#[derive(Clone, Copy)]
struct HalfPlane {
    normal: Vec2,
    least: f32,
    /// What it costs to break it, if not all can be kept.
    weight: f32,
}

pub(super) fn resolve(peers: &mut [Peer]) {
    let pairs = pairs(peers);
    let neighbours = |own: usize| {
        let from = &pairs[pairs.partition_point(|&(first, _)| first < own)..];
        from.iter().take_while(move |&&(first, _)| first == own).map(|&(_, other)| other)
    };
    let mut order: Vec<_> =
        pairs.iter().map(|&(own, _)| own).filter(|&own| peers[own].manners.is_some()).collect();
    order.dedup();
    let veered: Vec<_> =
        order.iter().map(|&own| veered(&peers[own], neighbours(own).map(|other| &peers[other]))).collect();
    order.iter().zip(veered).for_each(|(&own, velocity)| peers[own].velocity = velocity);

    let rank = |own: usize| peers[own].manners.as_ref().map_or(0.0, |it| it.rank);
    order.sort_by(|a, b| rank(*b).total_cmp(&rank(*a)).then(b.cmp(a)));
    let mut has_chosen = vec![false; peers.len()];
    for &first in order.iter().rev() {
        let is_close = |a: usize, b: usize| {
            peers[a].feet.xz().distance(peers[b].feet.xz()) < (peers[a].radius + peers[b].radius) * CROWDED
        };
        let Some(own) = peers[first].manners.as_ref().filter(|it| it.insists && !has_chosen[first]) else {
            continue;
        };
        let gives_way = |other: usize| peers[other].manners.as_ref().is_some_and(|it| it.rank >= own.rank);
        let (mut crowd, mut done) = (vec![first], 0);
        has_chosen[first] = true;
        while let Some(&at) = crowd.get(done) {
            for other in neighbours(at).filter(|&other| is_close(at, other) && gives_way(other)) {
                crowd.extend((!std::mem::replace(&mut has_chosen[other], true)).then_some(other));
            }
            done += 1;
        }
        for &other in &crowd[1..] {
            let away = (peers[other].feet - peers[first].feet).xz().normalize_or_zero();
            peers[other].velocity =
                away * peers[other].manners.as_ref().map_or(0.0, |it| it.top_speed * BACKING);
        }
    }
    let mut waiting: Vec<_> = order.into_iter().map(|own| (own, None)).collect();
    while let Some((own, pusher)) = waiting.pop() {
        let Some(manners) = peers[own].manners.as_ref().filter(|_| !has_chosen[own]) else { continue };
        let planes = neighbours(own).filter(|&other| has_chosen[other]).map(|other| HalfPlane {
            weight: if pusher == Some(other) { 4.0 } else { 1.0 },
            ..room_for(&peers[other], &peers[own])
        });
        let mut planes: ArrayVec<_, 9> =
            planes.filter(|plane| plane.least > -manners.top_speed).take(6).collect();
        if planes.iter().any(|plane| plane.excess(peers[own].velocity) > 0.0) {
            planes.extend(manners.walls.iter().map(|&normal| HalfPlane { normal, least: 0.0, weight: 8.0 }));
            peers[own].velocity = nearest_allowed(peers[own].velocity, &planes, manners.top_speed);
        }
        has_chosen[own] = true;
        let is_in_the_way =
            |other: &usize| room_for(&peers[own], &peers[*other]).excess(peers[*other].velocity) > 0.0;
        waiting.extend(
            neighbours(own)
                .filter(|&other| !has_chosen[other])
                .filter(is_in_the_way)
                .map(|other| (other, Some(own))),
        );
    }
}

/// Each pair that is within sight, both ways round and in order, by sweep and prune.
fn pairs(peers: &[Peer]) -> Vec<(usize, usize)> {
    let mut by_x: Vec<_> =
        peers.iter().enumerate().map(|(at, peer)| (peer.feet.x - peer.radius * SIGHT, at)).collect();
    by_x.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs = Vec::new();
    for (nth, &(_, a)) in by_x.iter().enumerate() {
        let one = &peers[a];
        for &(_, b) in by_x[nth + 1..].iter().take_while(|(left, _)| *left <= one.feet.x + one.radius * SIGHT)
        {
            let (other, way) = (&peers[b], peers[b].feet - one.feet);
            if way.xz().length_squared() < ((one.radius + other.radius) * SIGHT).squared()
                && way.y < one.height
                && -way.y < other.height
            {
                pairs.extend([(a, b), (b, a)]);
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Along the tangent to the nearest that is in its way and not going its way. Two that meet head-on both keep right.
fn veered<'a>(own: &Peer, others: impl Iterator<Item = &'a Peer>) -> Vec2 {
    let (Some(manners), (ahead, speed)) = (&own.manners, own.velocity.normalize_and_length()) else {
        return own.velocity;
    };
    if manners.insists {
        return own.velocity;
    }
    let in_the_way = others.filter_map(|other| {
        let (way, room) = ((other.feet - own.feet).xz(), own.radius + other.radius);
        let is_slower = other.velocity.dot(ahead) < speed * 0.5;
        let is_ahead = speed > 0.0 && (0.0..manners.range - own.radius).contains(&way.dot(ahead));
        (is_slower && is_ahead && ahead.perp_dot(way).abs() < room).then_some((way, room))
    });
    let Some((way, room)) = in_the_way.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))
    else {
        return own.velocity;
    };
    let (toward, distance) = way.normalize_and_length();
    let (sine, side) =
        ((room / distance).min(1.0), if ahead.perp_dot(way) > room * 0.02 { -1.0 } else { 1.0 });
    let tangent = toward * (1.0 - sine * sine).sqrt() + toward.perp() * sine * side;
    if manners.walls.iter().any(|wall| wall.dot(tangent) < -0.2) { own.velocity } else { tangent * speed }
}

/// The velocities of `own` that leave `first` room for the one that it has chosen.
fn room_for(first: &Peer, own: &Peer) -> HalfPlane {
    let (normal, distance) = (own.feet - first.feet).xz().normalize_and_length();
    let gap = (distance - own.radius - first.radius).max(0.0);
    HalfPlane { normal, least: first.velocity.dot(normal) - gap / CLOSING_TIME, weight: 1.0 }
}

impl HalfPlane {
    fn excess(&self, velocity: Vec2) -> f32 {
        (self.least - velocity.dot(self.normal)).max(0.0)
    }
}

/// The best of the wish, its projection onto each line, and the crossing of each two.
fn nearest_allowed(wish: Vec2, planes: &[HalfPlane], top_speed: f32) -> Vec2 {
    let projections = planes.iter().map(|plane| wish + plane.normal * plane.excess(wish));
    let pairs = planes.iter().enumerate().flat_map(|(nth, a)| planes[nth + 1..].iter().map(move |b| (a, b)));
    let crossings = pairs
        .map(|(a, b)| (a.normal.perp() * b.least - b.normal.perp() * a.least) / a.normal.perp_dot(b.normal));
    let cost = |velocity: &Vec2| {
        velocity.distance(wish) + planes.iter().map(|it| it.excess(*velocity) * it.weight * 20.0).sum::<f32>()
    };
    let candidates =
        projections.chain(crossings).filter(|it| it.is_finite()).map(|it| it.clamp_length_max(top_speed));
    candidates
        .map(|it| (cost(&it), it))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(wish, |(_, velocity)| velocity)
}
