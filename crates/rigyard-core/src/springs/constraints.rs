//! Projects one tier of links out of its limits, its ties and what it touches.

use super::contact::{Contact, Obstacle, Segment, outward};
use super::odometers::is_apart;
use super::state::{LinkState, NearPair, Scratch};
use crate::geometry::{PortableMath, SimdVec3};
use crate::parts::SpringContact;
use crate::{SpringNet, SpringTier};

/// Passes over a tier in a substep, unless an earlier one finds nothing to do.
const PASSES: usize = 4;
/// A tail that moved less than this share of its link's length has arrived.
const ARRIVED: f32 = 1e-3;
/// The most that one contact moves a tail, as a share of its link's length.
const LONGEST_PUSH: f32 = 0.3;
/// A pierced panel is lifted by this share of its length at a time, up to a quarter turn in a substep.
const LIFT: f32 = 0.2;
const LIFTS: usize = 8;

pub(super) struct Tier<'a> {
    pub net: &'a SpringNet,
    pub tier: &'a SpringTier,
    pub links: &'a mut [LinkState],
    pub scratch: &'a mut Scratch,
}

/// A contact, and the link or the panel that has it.
#[derive(Clone, Copy)]
enum Touch {
    Link(usize, Contact),
    Panel(usize, Contact),
}

fn of_link(net: &SpringNet, shapes: &[Segment], link: usize, nth: usize) -> Obstacle {
    let (radius, pair) = (net.links[link].radius, net.links[link].meets[nth]);
    Obstacle::new(&net.shapes[pair.shape], shapes[pair.shape], radius, pair.allowance)
}

fn of_panel(net: &SpringNet, shapes: &[Segment], panel: usize, nth: usize) -> Obstacle {
    let panel = &net.panels[panel];
    let ([a, b], pair) = (panel.links.map(|link| net.links[link].radius), panel.meets[nth]);
    Obstacle::new(&net.shapes[pair.shape], shapes[pair.shape], a.midpoint(b), pair.allowance)
}

impl Tier<'_> {
    /// Says whether all is met.
    pub(super) fn solve(&mut self) -> bool {
        self.find_near();
        self.lift_pierced_panels();
        self.tier.links.clone().for_each(|link| self.limit(link));
        (0..PASSES).any(|_| {
            let tied = self.tier.panels.clone().map(|panel| self.tie(panel)).fold(0.0, f32::max);
            // Contacts come last, since a stretched panel looks better than a leg that shows through.
            let pushed = (0..self.touches()).map(|nth| self.resolve(nth));
            pushed.fold(tied, f32::max) < ARRIVED
        })
    }

    /// Of the deepest contact, in metres.
    pub(super) fn depth(&mut self) -> f32 {
        let depth = |(Touch::Link(_, contact) | Touch::Panel(_, contact))| contact.depth;
        (0..self.touches()).filter_map(|nth| self.touch(nth)).map(depth).fold(0.0, f32::max)
    }

    fn corners(&self, panel: usize) -> [Segment; 2] {
        self.net.panels[panel].links.map(|link| self.links[link].segment())
    }

    /// Pivots do not move while a tier is solved, so what is out of their reach stays so.
    fn find_near(&mut self) {
        let (net, Scratch { links: work, shapes_now, near_links, near_panels, odometers, .. }) =
            (self.net, &mut *self.scratch);
        near_links.clear();
        near_panels.clear();
        for link in self.tier.links.clone() {
            odometers.read(link, self.links[link].segment());
            let (pivot, length) = (self.links[link].pivot, work[link].length);
            for (nth, pair) in net.links[link].meets.iter().enumerate() {
                let (index, reading) =
                    (odometers.next_pair(), odometers.pivot(link) + odometers.shape(pair.shape) + length);
                let gap = || -of_link(net, shapes_now, link, nth).depth(pivot) - length;
                if !is_apart(&mut odometers.respite(index).out_of_reach, reading, gap) {
                    near_links.push(NearPair { of: link, nth, index });
                }
            }
        }
        for panel in self.tier.panels.clone() {
            let [first, second] = net.panels[panel].links;
            let (a, b) = (self.links[first].pivot, self.links[second].pivot);
            let reach = work[first].length.max(work[second].length) + a.distance(b) * 0.5;
            let own = odometers.pivot(first).midpoint(odometers.pivot(second)) + reach;
            for (nth, pair) in net.panels[panel].meets.iter().enumerate() {
                let (index, reading) = (odometers.next_pair(), own + odometers.shape(pair.shape));
                let gap = || -of_panel(net, shapes_now, panel, nth).depth(a.midpoint(b)) - reach;
                if !is_apart(&mut odometers.respite(index).out_of_reach, reading, gap) {
                    near_panels.push(NearPair { of: panel, nth, index });
                }
            }
        }
    }

    /// `None` if the link is clear of it.
    #[inline]
    fn against_link(&mut self, NearPair { of, nth, index }: NearPair) -> Option<Obstacle> {
        let Scratch { shapes_now, odometers, .. } = &mut *self.scratch;
        let reading = odometers.link(of) + odometers.shape(self.net.links[of].meets[nth].shape);
        let obstacle = || of_link(self.net, shapes_now, of, nth);
        let gap = || obstacle().gap_to_link(self.links[of].segment());
        (!is_apart(&mut odometers.respite(index).clear, reading, gap)).then(obstacle)
    }

    #[inline]
    fn against_panel(&mut self, NearPair { of, nth, index }: NearPair) -> Option<Obstacle> {
        let (Scratch { shapes_now, odometers, .. }, def) = (&mut *self.scratch, &self.net.panels[of]);
        let [a, b] = def.links;
        let reading = odometers.link(a) + odometers.link(b) + odometers.shape(def.meets[nth].shape);
        let obstacle = || of_panel(self.net, shapes_now, of, nth);
        let gap = || obstacle().gap_to_panel([self.links[a].segment(), self.links[b].segment()]);
        (!is_apart(&mut odometers.respite(index).clear, reading, gap)).then(obstacle)
    }

    /// A clip that pops, or one that starts in mid stride, puts a leg through a panel. Contacts alone would hold
    /// it there.
    fn lift_pierced_panels(&mut self) {
        for _ in 0..LIFTS {
            let mut is_clear = true;
            for nth in 0..self.scratch.near_panels.len() {
                let pair = self.scratch.near_panels[nth];
                let (def, corners) = (&self.net.panels[pair.of], self.corners(pair.of));
                if def.meets[pair.nth].is_behind
                    && self.against_panel(pair).is_some_and(|it| it.pierces(corners))
                {
                    let normal = outward(corners).normalize_or_zero();
                    for link in def.links {
                        self.nudge(link, normal, LIFT * self.scratch.links[link].length);
                    }
                    is_clear = false;
                }
            }
            if is_clear {
                break;
            }
        }
    }

    fn limit(&mut self, at: usize) {
        let (def, link, work) = (&self.net.links[at], &mut self.links[at], &self.scratch.links[at]);
        if def.hinge.is_none() && def.limit.is_none() {
            return;
        }
        let mut direction = link.direction();
        if def.hinge.is_some() {
            let axis = work.parent_turn * work.hinge;
            direction = on_cone(direction, axis, work.carried.dot(axis));
        }
        if let Some(least) =
            def.limit.map(f32::portable_cos).filter(|&least| direction.dot(work.carried) < least)
        {
            direction = on_cone(direction, work.carried, least);
        }
        link.tail = link.pivot + direction * work.length;
        self.scratch.odometers.read(at, link.segment());
    }

    /// A panel may fold, but not widen. This and the others that move a tail give how far, in lengths of its link.
    fn tie(&mut self, panel: usize) -> f32 {
        let ([a, b], widest) = (self.net.panels[panel].links, self.net.panels[panel].widest);
        let posed = self.scratch.links[a].posed_now[1].distance(self.scratch.links[b].posed_now[1]);
        let most = posed * widest;
        let (toward, width) = (self.links[b].tail - self.links[a].tail).normalize_and_length();
        if width <= most {
            return 0.0;
        }
        self.nudge(a, toward, (width - most) * 0.5).max(self.nudge(b, -toward, (width - most) * 0.5))
    }

    fn touches(&self) -> usize {
        self.scratch.walls.len() + self.scratch.near_links.len() + self.scratch.near_panels.len()
    }

    /// The level comes first, so that what is squeezed between it and the body stays out of the body.
    fn touch(&mut self, nth: usize) -> Option<Touch> {
        let Scratch { walls, near_links, near_panels, .. } = &*self.scratch;
        let touch = if let Some(wall) = walls.get(nth) {
            Touch::Link(wall.link, wall.contact(self.links[wall.link].segment()))
        } else if let Some(&pair @ NearPair { of: link, .. }) = near_links.get(nth - walls.len()) {
            let (obstacle, segment) = (self.against_link(pair)?, self.links[link].segment());
            match self.net.chains[self.net.links[link].chain].contact {
                SpringContact::Links => Touch::Link(link, obstacle.on_link(segment)),
                SpringContact::Tails => Touch::Link(link, obstacle.at_tail(segment[1])),
            }
        } else {
            let pair = near_panels[nth - walls.len() - near_links.len()];
            Touch::Panel(pair.of, self.against_panel(pair)?.on_panel(self.corners(pair.of))?)
        };
        let (Touch::Link(_, contact) | Touch::Panel(_, contact)) = touch;
        (contact.depth > 0.0).then_some(touch)
    }

    fn resolve(&mut self, nth: usize) -> f32 {
        let share = self.touch(nth).map_or(0.0, |it| self.push(it));
        if let Some(&wall) = self.scratch.walls.get(nth).filter(|wall| wall.is_still) {
            let work = &mut self.scratch.links[wall.link];
            work.pressed += share * work.length;
        }
        share
    }

    fn push(&mut self, touch: Touch) -> f32 {
        match touch {
            Touch::Link(link, contact) => self.nudge(link, contact.normal, contact.push()),
            Touch::Panel(panel, contact) => {
                let ([a, b], [first, second]) =
                    (self.net.panels[panel].links, [1.0 - contact.across, contact.across]);
                let push = contact.push() / (first * first + second * second);
                self.nudge(a, contact.normal, push * first).max(self.nudge(b, contact.normal, push * second))
            }
        }
    }

    /// Turns a link the shortest way that takes its tail some distance along a direction.
    fn nudge(&mut self, at: usize, normal: SimdVec3, distance: f32) -> f32 {
        let (link, length) = (&mut self.links[at], self.scratch.links[at].length);
        let (direction, share) = (link.direction(), (distance / length).min(LONGEST_PUSH));
        link.tail = link.pivot + on_cone(direction, normal, direction.dot(normal) + share) * length;
        self.scratch.odometers.read(at, link.segment());
        share
    }
}

/// The direction nearest to another that makes a given cosine with an axis.
fn on_cone(direction: SimdVec3, axis: SimdVec3, cosine: f32) -> SimdVec3 {
    let aside = direction.reject_from_normalized(axis);
    let aside =
        if aside.length_squared() > 1e-10 { aside.normalize() } else { axis.any_orthonormal_vector() };
    let cosine = cosine.clamp(-1.0, 1.0);
    axis * cosine + aside * (1.0 - cosine * cosine).sqrt()
}
