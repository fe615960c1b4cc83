//! A tick of one chain, or of several tied ones: from the pose buffer, through the substeps, and back.

use glam::{Affine3A, Quat, Vec3};

use super::constraints::Tier;
use super::contact::Segment;
use super::integrate::{self, SUBSTEP_RATE, Substep, arc};
use super::level::Seeker;
use super::state::{LinkState, LinkWork, Scratch, SpringReport, SpringState};
use super::wind;
use crate::geometry::{Bounds, PortableMath, Pose, SimdVec3, affine, rigid_part};
use crate::parts::{SpringContact, Tick};
use crate::skeleton::PoseBuffer;
use crate::{Anchor, BodyIndex, CollisionWorld, Motion, RigsDef, SpringDef, SpringTier};

/// An anchor that ends a tick this many metres from where it was heading has jumped, as a looping clip with root
/// motion does. For long chains it is as many times their length.
const JUMP: f32 = 0.75;
/// A link that a clip has scaled to nothing is given this length, in metres.
const LEAST_LENGTH: f32 = 1e-6;

pub(crate) struct SpringInput<'a> {
    pub def: &'a SpringDef,
    pub world: &'a CollisionWorld,
    /// The one that is being made.
    pub tick: Tick,
}

/// How the anchor and the wearer moved over a tick.
struct Passage {
    leans: [Quat; 2],
    wearer: [SimdVec3; 2],
    /// The share of the wearer's turn that the links go along with, in a substep.
    unfelt_turn: Quat,
}

impl SpringInput<'_> {
    fn place(&self, pose: &PoseBuffer, anchor: &Anchor) -> Affine3A {
        let cooked = self.world.cooked();
        match anchor {
            Anchor::Bone(bone) => pose.world_from_bone(&cooked.def.rigs, *bone),
            Anchor::Mount(mount) => affine(&cooked.pose(mount, self.world.bodies())),
        }
    }

    fn carrier(&self) -> Option<BodyIndex> {
        self.world.cooked().def.rigs.bones[self.def.bones[0].0].carrier
    }

    /// Reads the animated links and the shapes into `scratch`, and gives the anchor and the wearer.
    fn read(&self, pose: &PoseBuffer, scratch: &mut Scratch) -> [Pose; 2] {
        let (def, rigs) = (self.def, &self.world.cooked().def.rigs);
        let [anchor, wearer] = [def.anchor, def.wearer].map(|it| rigid_part(&self.place(pose, &it)));
        let points = |placed: Affine3A, points: [Vec3; 2]| {
            let origin = SimdVec3::from(placed.translation) - SimdVec3::from(anchor.translation);
            points.map(|point| origin + placed.matrix3 * SimdVec3::from(point))
        };
        scratch.links.clear();
        scratch.links.extend(def.net.links.iter().zip(&def.bones).map(|(link, &bone)| {
            let placed = pose.world_from_bone(rigs, bone);
            let hinge =
                link.hinge.map(|axis| (placed.matrix3 * SimdVec3::from(axis)).normalize_or(SimdVec3::X));
            let posed = points(placed, [Vec3::ZERO, link.tail]);
            LinkWork { posed, hinge: hinge.unwrap_or_default(), ..LinkWork::default() }
        }));
        scratch.shapes.clear();
        let shapes = def.net.shapes.iter().zip(&def.holders);
        scratch.shapes.extend(shapes.map(|(shape, holder)| points(self.place(pose, holder), shape.ends)));
        [anchor, wearer]
    }
}

impl SpringState {
    /// Puts it in the animated pose, moving with the body that carries it.
    pub(crate) fn start(&mut self, input: &SpringInput, pose: &PoseBuffer, scratch: &mut Scratch) {
        let def = &input.world.cooked().def;
        let velocity = input.carrier().map_or(Vec3::ZERO, |body| match &def.bodies[body.0].motion {
            Motion::Dynamic(dynamics) if self.is_new => dynamics.velocity,
            _ => input.world.bodies()[body.0].velocity,
        });
        [self.anchor, self.wearer] = input.read(pose, scratch);
        self.travel = [SimdVec3::from(velocity) * def.settings.dt(); 2];
        self.shapes.clone_from(&scratch.shapes);
        self.links.clear();
        self.links.extend(scratch.links.iter().map(|&LinkWork { posed, .. }| LinkState {
            pivot: posed[0],
            tail: posed[1],
            velocity: SimdVec3::from(velocity) * input.def.net.chains[0].inertia,
            goal: (posed[1] - posed[0]).normalize_or(SimdVec3::NEG_Y),
            posed,
            shown: (Quat::IDENTITY, Affine3A::ZERO),
        }));
    }

    /// Bends its bones as it last did, so that the bodies on them do not go back to the clip within a tick.
    pub(crate) fn hold(&mut self, def: &SpringDef, rigs: &RigsDef, pose: &mut PoseBuffer) {
        for (link, &bone) in self.links.iter_mut().zip(&def.bones) {
            link.shown.1 = pose.swing(rigs, bone, link.shown.0);
        }
        refresh(def, rigs, pose);
    }

    /// Undoes [`Self::hold`].
    pub(crate) fn release(&self, def: &SpringDef, rigs: &RigsDef, pose: &mut PoseBuffer) {
        self.links.iter().zip(&def.bones).for_each(|(link, &bone)| pose.withdraw(bone, link.shown.1));
        refresh(def, rigs, pose);
    }

    pub(crate) fn step(
        &mut self,
        input: &SpringInput,
        pose: &mut PoseBuffer,
        scratch: &mut Scratch,
    ) -> SpringReport {
        self.advance_fade();
        let mut report = SpringReport::default();
        if self.weight == 0.0 {
            self.links.clear();
            self.is_new = false;
        } else if self.links.is_empty() {
            self.start(input, pose, scratch);
        } else {
            report.depth = self.simulate(input, pose, scratch);
            if self.links.iter().all(|link| (link.tail + link.velocity).is_finite()) {
                self.show(input, pose, scratch, &mut report);
            } else {
                self.start(input, pose, scratch);
            }
        }
        SpringReport { state_hash: self.hash(), ..report }
    }

    /// Gives the depth that is left.
    fn simulate(&mut self, input: &SpringInput, pose: &PoseBuffer, scratch: &mut Scratch) -> f32 {
        let (net, settings) = (&*input.def.net, &input.world.cooked().def.settings);
        let count = SUBSTEP_RATE.div_ceil(settings.tick_rate);
        let [anchor, wearer] = input.read(pose, scratch);
        let passage = self.follow(input, anchor, wearer, count);
        self.look_around(input, scratch);

        let (seconds, unfelt, mut depth) =
            (settings.dt() / count as f32, 1.0 - net.chains[0].inertia, 0.0_f32);
        for substep in 0..count {
            let shares = [substep, substep + 1].map(|it| it as f32 / count as f32);
            let step = Substep {
                seconds,
                kick: if std::mem::take(&mut self.is_new) { seconds * 0.5 } else { seconds },
                gravity: settings.gravity.into(),
                lean: passage.leans[0].lerp(passage.leans[1], shares[0]),
            };
            scratch.shapes_now.clear();
            let shapes = self.shapes.iter().zip(&scratch.shapes);
            scratch.shapes_now.extend(shapes.map(|(&from, &to)| between(from, to, shares[1])));
            let [from, to] = shares.map(|share| passage.wearer[0].lerp(passage.wearer[1], share));
            let shift = from + (to - from) * unfelt - passage.unfelt_turn * from;
            for (link, work) in self.links.iter_mut().zip(&mut scratch.links) {
                (work.before, work.posed_now) = (link.segment(), between(link.posed, work.posed, shares[1]));
                if unfelt > 0.0 {
                    link.carry(passage.unfelt_turn, shift);
                }
            }
            for tier in &net.tiers {
                self.advance_tier(input, tier, (&step, shares), scratch);
                let mut solver = Tier { net, tier, links: &mut self.links, scratch };
                if !solver.solve() && substep + 1 == count {
                    depth = depth.max(solver.depth());
                }
                tier.links
                    .clone()
                    .for_each(|at| integrate::finish(&step, &mut self.links[at], &mut scratch.links[at]));
            }
        }
        self.links.iter_mut().zip(&scratch.links).for_each(|(link, work)| link.posed = work.posed);
        self.shapes.copy_from_slice(&scratch.shapes);
        depth
    }

    /// Measures all from the anchor's new place. If that has jumped, all goes with it as it was.
    fn follow(&mut self, input: &SpringInput, anchor: Pose, wearer: Pose, substeps: u32) -> Passage {
        let net = &input.def.net;
        let went = SimdVec3::from(anchor.translation - self.anchor.translation);
        let size: f32 = net.tiers.iter().map(|tier| net.links[tier.links.start].length()).sum();
        let has_jumped = input.carrier().is_some_and(|body| input.world.bodies()[body.0].teleported)
            || self.travel.iter().all(|travel| travel.distance(went) > JUMP * size.max(1.0));
        let (turn, travel) = match has_jumped {
            true => {
                let turn = (anchor.rotation * self.anchor.rotation.inverse()).normalize();
                (turn, turn * self.travel[0])
            }
            false => (Quat::IDENTITY, went),
        };
        let carried = |point: SimdVec3| turn * point - travel;
        for link in &mut self.links {
            link.carry(turn, -travel);
            link.posed = link.posed.map(carried);
        }
        self.shapes.iter_mut().for_each(|ends| *ends = ends.map(carried));
        let wearer_turn = (wearer.rotation * (turn * self.wearer.rotation).inverse()).normalize();
        let passage = Passage {
            leans: [turn * self.anchor.rotation, anchor.rotation].map(|it| it * net.upright.inverse()),
            wearer: [
                carried((self.wearer.translation - self.anchor.translation).into()),
                (wearer.translation - anchor.translation).into(),
            ],
            unfelt_turn: Quat::IDENTITY.slerp(wearer_turn, (1.0 - net.chains[0].inertia) / substeps as f32),
        };
        (self.anchor, self.wearer, self.travel) = (anchor, wearer, [travel, went]);
        passage
    }

    /// Finds what it may touch in this tick, and the wind.
    fn look_around(&self, input: &SpringInput, scratch: &mut Scratch) {
        let (net, settings, origin) =
            (&input.def.net, &input.world.cooked().def.settings, self.anchor.translation);
        // A whip can take a tail anywhere within its reach, so its speed says nothing.
        let (mut bounds, mut reach) = (Bounds::EMPTY, 0.0_f32);
        for (at, def) in net.links.iter().enumerate() {
            let [pivot, tail] = scratch.links[at].posed;
            scratch.links[at].span = def.parent.map_or(0.0, |parent| {
                scratch.links[parent].span + scratch.links[parent].posed[0].distance(pivot)
            });
            reach = reach.max(scratch.links[at].span + pivot.distance(tail) + def.radius);
            if def.parent.is_none() {
                bounds = bounds.union(Bounds::of([pivot.into(), self.links[at].pivot.into()]));
            }
        }
        let bounds = bounds.grown(reach);
        scratch.surroundings.gather(input.def, input.world, origin, bounds);
        let (zones, seconds) =
            (&scratch.surroundings.zones, f64::from(input.tick) / f64::from(settings.tick_rate));
        wind::blow(net, input.world, zones, (origin, seconds), &self.links, &mut scratch.links);
    }

    /// Hangs a tier from the one above, moves it freely, and finds its walls.
    fn advance_tier(
        &mut self,
        input: &SpringInput,
        tier: &SpringTier,
        (step, shares): (&Substep, [f32; 2]),
        scratch: &mut Scratch,
    ) {
        let net = &input.def.net;
        scratch.walls.clear();
        for at in tier.links.clone() {
            let (def, [posed, posed_tail]) = (&net.links[at], scratch.links[at].posed_now);
            let (pivot, parent_turn) = def.parent.map_or((posed, Quat::IDENTITY), |parent| {
                let above = &scratch.links[parent];
                (self.links[parent].pivot + above.turn * (posed - above.posed_now[0]), above.turn)
            });
            let (link, work, chain) = (&mut self.links[at], &mut scratch.links[at], &net.chains[def.chain]);
            (work.parent_turn, work.length) = (parent_turn, posed.distance(posed_tail).max(LEAST_LENGTH));
            integrate::advance((def, chain), step, pivot, link, work);
            if !scratch.surroundings.is_empty() {
                let places = [work.before[0], work.before[1], link.pivot, link.tail].map(Vec3::from);
                let seeker = Seeker {
                    link: at,
                    before: work.before,
                    bounds: Bounds::of(places).grown(def.radius + work.length * 0.25),
                    radius: def.radius,
                    is_whole: chain.contact == SpringContact::Links,
                };
                scratch.surroundings.walls(input.world, &seeker, shares, &mut scratch.walls);
            }
        }
    }

    /// Turns its bones, as far as its weight says, and measures what is shown.
    fn show(
        &mut self,
        input: &SpringInput,
        pose: &mut PoseBuffer,
        scratch: &mut Scratch,
        report: &mut SpringReport,
    ) {
        let (def, rigs) = (input.def, &input.world.cooked().def.rigs);
        let mut widest_chord = 0.0_f32;
        for (at, link) in self.links.iter_mut().enumerate() {
            let LinkWork { posed: [pivot, tail], parent_turn, .. } = scratch.links[at];
            let along = (tail - pivot).normalize_or(link.goal);
            let swing = arc(along, parent_turn.inverse() * link.direction());
            let swing = if self.weight < 1.0 { Quat::IDENTITY.slerp(swing, self.weight) } else { swing };
            let axes = pose.carrier(rigs.bones[def.bones[at].0].carrier).rotation;
            link.shown.0 = (axes.inverse() * swing * axes).normalize();

            let (shown, turn) = def.net.links[at].parent.map_or((pivot, swing), |parent| {
                let above = &scratch.links[parent];
                (above.posed_now[0] + above.turn * (pivot - above.posed[0]), above.turn * swing)
            });
            (scratch.links[at].posed_now[0], scratch.links[at].turn) = (shown, turn);
            report.offset = report.offset.max((shown + turn * (tail - pivot)).distance(tail));
            widest_chord = widest_chord.max((turn * along).distance(along));
        }
        report.swing = 2.0 * (widest_chord * 0.5).min(1.0).portable_asin().to_degrees();
        self.hold(def, rigs, pose);
    }
}

fn between(from: Segment, to: Segment, share: f32) -> Segment {
    [from[0].lerp(to[0], share), from[1].lerp(to[1], share)]
}

fn refresh(def: &SpringDef, rigs: &RigsDef, pose: &mut PoseBuffer) {
    def.bones[def.net.tiers[0].links.clone()].iter().for_each(|&bone| pose.refresh_under(rigs, bone));
}
