//! Projects one tier of links out of its limits, its ties and what it touches.

use super::broad_phase::{Element, Outline};
use super::contact::{Contact, Obstacle, Segment, outward};
use super::level::Wall;
use super::state::{LinkState, Scratch};
use crate::geometry::{PortableMath, SimdVec3};
use crate::parts::SpringContact;
use crate::{SpringNet, SpringPair, SpringTier};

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

/// A link or a panel, by its place in the net.
#[derive(Clone, Copy)]
enum ElementId {
    Link(usize),
    Panel(usize),
}

/// A link against the level, or an element against a shape.
#[derive(Clone, Copy)]
enum ContactKind {
    Wall(Wall),
    Shape(ElementId),
}

impl Tier<'_> {
    /// Says whether all is met.
    pub(super) fn solve(&mut self) -> bool {
        self.start_broad_phase();
        self.lift_pierced_panels();
        self.tier.links.clone().for_each(|link| self.limit(link));
        (0..PASSES).any(|_| {
            let tied = self.tier.panels.clone().map(|panel| self.tie(panel)).fold(0.0, f32::max);
            // Contacts come last, since a stretched panel looks better than a leg that shows through.
            tied.max(self.each_contact(Self::push)) < ARRIVED
        })
    }

    /// Of the deepest contact, in metres.
    pub(super) fn depth(&mut self) -> f32 {
        self.each_contact(|_, _, contact| contact.depth)
    }

    fn corners(&self, panel: usize) -> [Segment; 2] {
        let [a, b] = self.net.panels[panel].links;
        [self.links[a].segment(), self.links[b].segment()]
    }

    /// Pivots do not move while a tier is solved, so what is out of their reach stays so.
    fn start_broad_phase(&mut self) {
        let Scratch { links: work, shapes_now, broad_phase, .. } = &mut *self.scratch;
        let none = [SimdVec3::INFINITY, SimdVec3::NEG_INFINITY];
        let radius =
            self.net.links[self.tier.links.clone()].iter().map(|link| link.radius).fold(0.0, f32::max);
        let reach = self.tier.links.clone().fold(none, |[low, high], link| {
            let (pivot, reach) = (self.links[link].pivot, work[link].length + radius);
            [low.min(pivot - reach), high.max(pivot + reach)]
        });
        broad_phase.start(
            &self.net.shapes,
            shapes_now,
            reach,
            self.tier.links.len() + self.tier.panels.len(),
        );
    }

    #[inline(always)]
    fn element(&self, of: ElementId) -> Element {
        let (net, SpringTier { links, panels }) = (self.net, self.tier);
        match of {
            ElementId::Link(link) => Element {
                nth: link - links.start,
                outline: Outline::Link(self.links[link].segment()),
                radius: net.links[link].radius,
            },
            ElementId::Panel(panel) => {
                let [a, b] = net.panels[panel].links;
                Element {
                    nth: links.len() + panel - panels.start,
                    outline: Outline::Panel(self.corners(panel)),
                    radius: net.links[a].radius.midpoint(net.links[b].radius),
                }
            }
        }
    }

    /// `None` unless it is one of those that the element meets.
    fn obstacle(&self, meets: &[SpringPair], element: &Element, shape: usize) -> Option<Obstacle> {
        let pair = meets[meets.binary_search_by_key(&shape, |pair| pair.shape).ok()?];
        Some(Obstacle::new(
            &self.net.shapes[shape],
            self.scratch.shapes_now[shape],
            element.radius,
            pair.allowance,
        ))
    }

    /// A clip that pops, or one that starts in mid stride, puts a leg through a panel. Contacts alone would hold
    /// it there.
    fn lift_pierced_panels(&mut self) {
        for _ in 0..LIFTS {
            let mut is_clear = true;
            for panel in self.tier.panels.clone() {
                let (def, mut element, mut last) =
                    (&self.net.panels[panel], self.element(ElementId::Panel(panel)), None);
                while let Some(near) = self.scratch.broad_phase.next(&element, last) {
                    last = Some(near);
                    let corners = self.corners(panel);
                    if self.net.shapes[near.shape].is_behind
                        && self
                            .obstacle(&def.meets, &element, near.shape)
                            .is_some_and(|it| it.pierces(corners))
                    {
                        let normal = outward(corners).normalize_or_zero();
                        for link in def.links {
                            self.nudge(link, normal, LIFT * self.scratch.links[link].length);
                        }
                        (element, is_clear) = (self.element(ElementId::Panel(panel)), false);
                    }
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

    /// Gives the most that `visit` does. The level comes first, so that what is squeezed between it and the body stays
    /// out of the body.
    fn each_contact(&mut self, visit: impl Fn(&mut Self, ContactKind, Contact) -> f32) -> f32 {
        let mut most = 0.0_f32;
        for nth in 0..self.scratch.walls.len() {
            let wall = self.scratch.walls[nth];
            let contact = wall.contact(self.links[wall.link].segment());
            if contact.depth > 0.0 {
                most = most.max(visit(self, ContactKind::Wall(wall), contact));
            }
        }
        let (net, tier) = (self.net, self.tier);
        let links = tier.links.clone().map(|link| (ElementId::Link(link), &net.links[link].meets));
        let panels = tier.panels.clone().map(|panel| (ElementId::Panel(panel), &net.panels[panel].meets));
        links.chain(panels).for_each(|(id, meets)| {
            let (mut element, mut last) = (self.element(id), None);
            while let Some(near) = self.scratch.broad_phase.next(&element, last) {
                last = Some(near);
                let contact =
                    self.obstacle(meets, &element, near.shape).and_then(|obstacle| match element.outline {
                        Outline::Link(link) => {
                            Some(match net.chains[net.links[tier.links.start + element.nth].chain].contact {
                                SpringContact::Links => obstacle.on_link(link),
                                SpringContact::Tails => obstacle.at_tail(link[1]),
                            })
                        }
                        Outline::Panel(corners) => obstacle.on_panel(corners),
                    });
                match contact.filter(|contact| contact.depth > 0.0) {
                    Some(contact) => {
                        most = most.max(visit(self, ContactKind::Shape(id), contact));
                        element = self.element(id);
                    }
                    None => self.scratch.broad_phase.rule_out(&element, near),
                }
            }
        });
        most
    }

    fn push(&mut self, kind: ContactKind, contact: Contact) -> f32 {
        match kind {
            ContactKind::Wall(Wall { link, is_still, .. }) => {
                let share = self.nudge(link, contact.normal, contact.push());
                if is_still {
                    self.scratch.links[link].pressed += share * self.scratch.links[link].length;
                }
                share
            }
            ContactKind::Shape(ElementId::Link(link)) => self.nudge(link, contact.normal, contact.push()),
            ContactKind::Shape(ElementId::Panel(panel)) => {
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
