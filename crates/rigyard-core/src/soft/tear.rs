//! Tearing by vertex splitting. A point is split in two and its faces are shared out, so no cloth is lost.

use glam::Vec3;

use crate::def::soft_mesh::net::{Adjacency, Net, Point, Stick, StickKind};

/// The most points that split in a tick. The rest wait, and most are no longer overstretched by the next.
const MAX_SPLITS: usize = 48;
/// A stick with no face, such as a brace, snaps at this many times the edges' strain.
const SNAP_FACTOR: f32 = 2.0;

/// Strain concentrates at the tip of a rip, more than a coarse net shows. So a tip tears at this share of
/// the limit.
const TIP_SHARE: f32 = 0.5;
/// While a rip is running, no new one starts until the strain is this many times the limit. Without that, a
/// blow leaves many small holes and not one rip.
const NEW_RIP_FACTOR: f32 = 3.0;

/// For each point, whether a rip ends there, which is so when two of its neighbours were split from one
/// point.
fn tips(net: &Net) -> Vec<bool> {
    let source = |point: u32| net.points[point as usize].source;
    let mut tips = vec![false; net.points.len()];
    if net.points.last().is_some_and(|last| last.source as usize != tips.len() - 1) {
        let edges = net.sticks.iter().filter(|stick| stick.kind >= StickKind::Shear);
        let mut ways: Vec<_> =
            edges.flat_map(|&Stick { ends: [a, b], .. }| [(a, source(b)), (b, source(a))]).collect();
        ways.sort_unstable();
        ways.windows(2).filter(|pair| pair[0] == pair[1]).for_each(|pair| tips[pair[0].0 as usize] = true);
    }
    tips
}

/// The net after its overstretched sticks have torn, and the point that each new point was split from.
/// `None` if nothing tears.
pub(super) fn tear(net: &Net, positions: &[Vec3], limit: f32) -> Option<(Net, Vec<u32>)> {
    if net.sticks.iter().all(|stick| stick.strain(positions) <= limit * TIP_SHARE) {
        return None;
    }
    let tips = tips(net);
    let at_tip = |stick: &Stick| stick.ends.iter().any(|&end| tips[end as usize]);
    let over = |stick: &Stick| match stick.kind {
        StickKind::Edge if at_tip(stick) => stick.strain(positions) > limit * TIP_SHARE,
        StickKind::Edge | StickKind::Added => stick.strain(positions) > limit,
        _ => stick.strain(positions) > limit * SNAP_FACTOR + 0.5,
    };
    let mut failing: Vec<_> = (0..net.sticks.len()).filter(|&index| over(&net.sticks[index])).collect();
    if failing.is_empty() {
        return None;
    }
    let strain = |index: &usize| net.sticks[*index].strain(positions);
    let is_fresh = |index: &usize| !at_tip(&net.sticks[*index]);
    failing.sort_by(|a, b| is_fresh(a).cmp(&is_fresh(b)).then(strain(b).total_cmp(&strain(a))));
    let count = net.points.len();
    let mut rip = Rip {
        net: net.clone(),
        triangles: Adjacency::members(count, net.triangles.iter().copied()),
        cords: Adjacency::members(count, net.cords.iter().copied()),
        sticks: Adjacency::members(count, net.sticks.iter().map(|stick| stick.ends)),
        snapped: vec![false; net.sticks.len()],
        relieved: vec![false; count],
        parents: Vec::new(),
    };
    for index in failing {
        let Stick { ends: [a, b], kind, .. } = net.sticks[index];
        if kind != StickKind::Edge {
            rip.snapped[index] = true;
        } else if rip.parents.len() >= MAX_SPLITS || rip.relieved[a as usize] || rip.relieved[b as usize] {
            continue;
        } else if !is_fresh(&index) {
            let [tip, other] = if tips[a as usize] { [a, b] } else { [b, a] };
            _ = rip.split(tip, other) || (strain(&index) > limit && rip.split(other, tip));
        } else if rip.parents.is_empty() || strain(&index) > limit * NEW_RIP_FACTOR {
            // A rip starts at a border if it can.
            let [a, b] = if rip.is_on_border(b) && !rip.is_on_border(a) { [b, a] } else { [a, b] };
            _ = rip.split(a, b) || rip.split(b, a);
        }
    }
    let changed = !rip.parents.is_empty() || rip.snapped.contains(&true);
    let mut snapped = rip.snapped.into_iter();
    rip.net.sticks.retain(|_| !snapped.next().unwrap_or(false));
    changed.then_some((rip.net, rip.parents))
}

struct Rip {
    net: Net,
    triangles: Adjacency,
    cords: Adjacency,
    sticks: Adjacency,
    snapped: Vec<bool>,
    /// Whether each point is next to a split of this tick. The adjacency lists are out of date there.
    relieved: Vec<bool>,
    /// The point that each new point was split from.
    parents: Vec<u32>,
}

impl Rip {
    fn is_on_border(&self, point: u32) -> bool {
        let mut ring: Vec<_> =
            self.triangles.of(point).iter().flat_map(|&face| self.net.triangles[face as usize]).collect();
        ring.sort_unstable();
        ring.chunk_by(|a, b| a == b).any(|same| same.len() == 1)
    }

    /// Splits `point`, giving the copy to the faces on the side of `toward`. Returns false if all faces are
    /// on one side.
    fn split(&mut self, point: u32, toward: u32) -> bool {
        let net = &mut self.net;
        let (here, fresh) = (net.rest(point), net.points.len() as u32);
        let pull = net.rest(toward) - here;
        let faces = self.triangles.of(point).iter().map(|&face| &net.triangles[face as usize][..]);
        let faces = faces.chain(self.cords.of(point).iter().map(|&cord| &net.cords[cord as usize][..]));
        let faces: Vec<_> = faces.map(<[u32]>::to_vec).collect();
        let leans =
            |face: &Vec<u32>| face.iter().map(|&it| (net.rest(it) - here).dot(pull)).sum::<f32>() > 0.0;
        let goes: Vec<_> = faces.iter().map(leans).collect();
        let share = goes.iter().filter(|&&goes| goes).count() as f32 / goes.len() as f32;
        if !(share > 0.0 && share < 1.0) {
            return false;
        }
        let is_on = |side: bool, other: u32| {
            faces.iter().zip(&goes).any(|(it, &goes)| goes == side && it.contains(&other))
        };
        let moved = |corner: &mut u32| *corner = if *corner == point { fresh } else { *corner };

        let (of_triangles, of_cords) = goes.split_at(self.triangles.of(point).len());
        for (&face, _) in self.triangles.of(point).iter().zip(of_triangles).filter(|(_, goes)| **goes) {
            net.triangles[face as usize].iter_mut().for_each(moved);
        }
        for (&cord, _) in self.cords.of(point).iter().zip(of_cords).filter(|(_, goes)| **goes) {
            net.cords[cord as usize].iter_mut().for_each(moved);
        }
        for &index in self.sticks.of(point) {
            let mut stick = net.sticks[index as usize];
            let other = stick.ends[0] ^ stick.ends[1] ^ point;
            stick.ends.iter_mut().for_each(moved);
            match (is_on(false, other), is_on(true, other)) {
                (true, true) => net.sticks.push(stick),
                (false, true) => net.sticks[index as usize] = stick,
                (true, false) => {}
                (false, false) => self.snapped[index as usize] = true,
            }
        }
        // Sticks that reach over the point would hold the rip shut.
        let known = self.relieved.len();
        for &near in faces.iter().flatten().filter(|&&near| near != point && (near as usize) < known) {
            self.relieved[near as usize] = true;
            for &index in self.sticks.of(near) {
                let Stick { ends: [a, b], kind, .. } = net.sticks[index as usize];
                let in_face = |face: &Vec<u32>| face.contains(&a) && face.contains(&b);
                let spans = || is_on(true, a) && is_on(false, b) || is_on(false, a) && is_on(true, b);
                let at_point = [a, b].iter().any(|&end| end == point || end == fresh);
                let over = kind == StickKind::Bend
                    && net.rest(a).midpoint(net.rest(b)).distance(here) < pull.length() * 0.25;
                if kind < StickKind::Added && !at_point && (over || spans() && !faces.iter().any(in_face)) {
                    self.snapped[index as usize] = true;
                }
            }
        }
        self.relieved[point as usize] = true;
        let whole = net.points[point as usize];
        net.points[point as usize].mass *= 1.0 - share;
        net.points.push(Point { mass: whole.mass * share, pin: None, ..whole });
        self.parents.push(point);
        true
    }
}
