//! One soft body between ticks.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::constraints::Constraints;
use super::watch_log::SoftWatch;
use super::worn::WornState;
use super::{CookedMesh, Net, SoftDef, SoftInput, SoftShape, SoftState, Stick, tear};
use crate::def::soft_mesh::net::{StickKind, volume_of};
use crate::geometry::{Bounds, Pose, affine, rigid_part};
use crate::{BodyState, ColliderIndex, CollisionWorld, Filter, RigPose, Status, WorldDef};

/// The origin follows a body that gets this many metres from it, so that f32 stays fine enough.
const RECENTRE_DISTANCE: f32 = 4.0;
/// A skin whose velocity changes by this many m/s in a tick has been put somewhere else.
const JUMP_SPEED: f32 = 100.0;

#[derive(Clone)]
pub(crate) struct SoftInstance {
    /// The body's index among the definition's soft bodies.
    pub index: usize,
    pub constraints: Arc<Constraints>,
    pub origin: Vec3,
    /// From the origin, in the world's axes.
    pub positions: Arc<Vec<Vec3>>,
    pub velocities: Vec<Vec3>,
    /// The origin and the positions that its last step began from, for drawing between ticks.
    pub before: (Vec3, Arc<Vec<Vec3>>),
    /// For each piece, the rotation that shape matching last found, which starts its next search.
    pub fits: Vec<Quat>,
    /// The point that is grabbed in this tick, and its target.
    pub grab: Option<(u32, Vec3)>,
    /// The recent top speed of its pins, in m/s.
    pub pin_speed: f32,
    /// The recent top speed of its free points beside its moving pins.
    pub whip_speed: f32,
    pub layer: u8,
    pub status: Status,
    pub contacts: u32,
    pub watch: SoftWatch,
    pub worn: Option<WornState>,
    /// The centre of mass at tick 0, from which potential energy is counted.
    start_centre: Vec3,
}

impl SoftInstance {
    pub(crate) fn new(
        index: usize,
        cooked_mesh: &CookedMesh,
        world: &WorldDef,
        bodies: &[BodyState],
        rigs: &RigPose,
    ) -> Self {
        let def = &world.soft_bodies[index];
        let constraints = Arc::new(Constraints::new(cooked_mesh.simulated_net().clone(), def, world));
        // A clip may start away from the rest pose, and a cape has to start with it.
        let carrier = def.attachments.first().filter(|_| def.attachments.len() == 1).unwrap_or(&def.parent);
        let motion = carrier.motion(bodies, rigs);
        let pose =
            if motion == Affine3A::IDENTITY { def.pose } else { rigid_part(&(motion * affine(&def.pose))) };
        let worn =
            cooked_mesh.worn.as_ref().map(|mesh| WornState::new(def, mesh, pose.translation, bodies, rigs));
        let mut positions = match &worn {
            Some(worn) => worn.places[1].clone(),
            None => cooked_mesh.start.iter().map(|&point| pose.rotation * point).collect(),
        };
        for (point, position) in
            constraints.net.points.iter().zip(&mut positions).filter(|(it, _)| it.pin.is_some())
        {
            *position = pin_place(def, cooked_mesh, point.source, pose.translation, bodies, rigs);
        }
        let mut body = Self {
            index,
            origin: pose.translation,
            velocities: constraints
                .inv_mass
                .iter()
                .map(|&inv_mass| def.velocity * f32::from(inv_mass > 0.0))
                .collect(),
            positions: Arc::new(positions),
            fits: vec![pose.rotation; constraints.pieces.len()],
            constraints,
            before: Default::default(),
            grab: None,
            pin_speed: 0.0,
            whip_speed: 0.0,
            layer: def.layer,
            status: Status::Awake,
            contacts: 0,
            watch: SoftWatch::default(),
            worn,
            start_centre: Vec3::ZERO,
        };
        body.recentre();
        body.start_centre = body.origin + body.mean(&body.positions);
        body
    }

    /// In the world.
    pub(crate) fn bounds(&self) -> Bounds {
        let Bounds { min, max } = Bounds::of_slice(&self.positions);
        Bounds { min: min + self.origin, max: max + self.origin }
    }

    /// Whether it takes substeps in this tick.
    pub(super) fn is_simulated(&self) -> bool {
        self.status == Status::Awake && !self.worn.as_ref().is_some_and(|worn| worn.is_skinned)
    }

    /// Skins a worn cloth for this tick. One that is off, or whose skin has jumped, is put on its skin.
    pub(super) fn follow_skin(&mut self, input: &SoftInput) {
        let world = &input.now.cooked().def;
        let (def, dt) = (&world.soft_bodies[self.index], world.settings.dt());
        let Some((worn, mesh)) = self.worn.as_mut().zip(def.worn_mesh()) else { return };
        worn.advance(def, mesh, self.origin, input.now.bodies(), input.rigs);
        let [before, now] = &worn.places;
        let skin_velocities = before.iter().zip(now).map(|(before, now)| (now - before) / dt);
        let has_jumped =
            skin_velocities.clone().zip(&self.velocities).all(|(skin, &own)| skin.distance(own) > JUMP_SPEED);
        worn.is_skinned =
            has_jumped || worn.weight == 0.0 || self.status != Status::Awake || !mesh.has_free_points();
        if !worn.is_skinned {
            return;
        }
        for (velocity, skin) in self.velocities.iter_mut().zip(skin_velocities) {
            *velocity = if has_jumped { Vec3::ZERO } else { skin };
        }
        (self.positions, self.contacts) = (Arc::new(now.clone()), 0);
        if has_jumped {
            worn.forget_move();
            self.before = (self.origin, self.positions.clone());
        }
        self.recentre();
    }

    /// Where a kinematic point is due at the end of this tick, from the origin.
    pub(super) fn due(&self, point: u32, cooked_mesh: &CookedMesh, input: &SoftInput) -> Vec3 {
        let (def, own) =
            (&input.now.cooked().def.soft_bodies[self.index], &self.constraints.net.points[point as usize]);
        match self.worn.as_ref().filter(|_| own.pin.is_none()) {
            Some(worn) => worn.places[1][point as usize],
            None => pin_place(def, cooked_mesh, own.source, self.origin, input.now.bodies(), input.rigs),
        }
    }

    /// Whether it collides with a collider. A banner between two characters is worn by both.
    pub(super) fn meets(&self, world: &CollisionWorld, collider: ColliderIndex) -> bool {
        let (def, layers) = (&world.cooked().def, world.meets(self.layer));
        let soft = &def.soft_bodies[self.index];
        let mut wearers = soft.wearers(&def.rigs).map(Some).chain([None]);
        wearers.all(|worn_by| world.passes(&Filter { layers, worn_by, ..Filter::SOLID }, collider))
            && !soft.leaves_to_backstop(def, collider)
    }

    /// The mean of a value for each point, weighted by mass.
    fn mean(&self, values: &[Vec3]) -> Vec3 {
        let weighed = self
            .constraints
            .net
            .points
            .iter()
            .zip(values)
            .map(|(point, value)| (*value * point.mass).extend(point.mass));
        let sum: glam::DVec4 = weighed.map(|it| it.as_dvec4()).sum();
        (sum.truncate() / sum.w).as_vec3()
    }

    pub(crate) fn recentre(&mut self) {
        let centre = Bounds::of_slice(&self.positions).centre();
        if centre.abs().max_element() > RECENTRE_DISTANCE {
            let shift = centre.round();
            self.origin += shift;
            Arc::make_mut(&mut self.positions).iter_mut().for_each(|position| *position -= shift);
        }
    }

    /// Pulls the point that rests at `rest`, in its own axes, toward a place in the world for one tick.
    pub(crate) fn grab(&mut self, rest: Vec3, target: Vec3) {
        self.grab = self.grabbed_point(rest, target).zip(Some(target));
    }

    /// Puts its centre of mass at a place. Only its wearer places a worn cloth.
    pub(crate) fn teleport(&mut self, to: Vec3) {
        if self.worn.is_none() {
            self.origin = to - self.mean(&self.positions);
        }
    }

    /// Changes the velocity of every free point, in m/s.
    pub(crate) fn kick(&mut self, change: Vec3) {
        let free = self
            .velocities
            .iter_mut()
            .zip(&self.constraints.inv_mass)
            .filter(|(_, inv_mass)| **inv_mass > 0.0);
        free.for_each(|(velocity, _)| *velocity += change);
    }

    /// Moves it rigidly, as something that goes from one pose to another.
    pub(crate) fn carry(&mut self, from: &Pose, to: &Pose) {
        let turn = (to.rotation * from.rotation.inverse()).normalize();
        self.origin = to.translation + turn * (self.origin - from.translation);
        Arc::make_mut(&mut self.positions)
            .iter_mut()
            .chain(&mut self.velocities)
            .for_each(|it| *it = turn * *it);
        self.fits.iter_mut().for_each(|fit| *fit = turn * *fit);
        self.worn.iter_mut().for_each(|worn| worn.carry(affine(&(*to * from.inverse()))));
    }

    /// The free point whose rest position is nearest to `rest`. Where a tear has split that point, the copy
    /// that is nearest to `hand`.
    fn grabbed_point(&self, rest: Vec3, hand: Vec3) -> Option<u32> {
        let miss = |&point: &u32| {
            let from_hand = self.positions[point as usize].distance_squared(hand - self.origin);
            [self.constraints.net.rest(point).distance_squared(rest), from_hand].map(f32::to_bits)
        };
        (0..self.positions.len() as u32)
            .filter(|&point| self.constraints.inv_mass[point as usize] > 0.0)
            .min_by_key(miss)
    }

    pub(crate) fn tear(&mut self, world: &WorldDef) {
        let def = &world.soft_bodies[self.index];
        let Some(tearing) = def.settings().tearing.as_ref().filter(|_| self.worn.is_none()) else { return };
        let Some((net, parents)) = tear::tear(&self.constraints.net, &self.positions, tearing.strain) else {
            return;
        };
        let mut fits = vec![Quat::IDENTITY; self.positions.len()];
        for (piece, &fit) in self.constraints.pieces.iter().zip(&self.fits) {
            piece.iter().for_each(|&point| fits[point as usize] = fit);
        }
        let positions = Arc::make_mut(&mut self.positions);
        for parent in parents.into_iter().map(|parent| parent as usize) {
            positions.push(positions[parent]);
            self.velocities.push(self.velocities[parent]);
            fits.push(fits[parent]);
        }
        self.constraints = Arc::new(Constraints::new(Arc::new(net), def, world));
        self.fits = self.constraints.pieces.iter().map(|piece| fits[piece[0] as usize]).collect();
    }

    /// Whether the surface is closed and untorn, and so has a volume to keep.
    pub(crate) fn is_closed(&self, cooked_mesh: &CookedMesh) -> bool {
        cooked_mesh.leak.is_none() && self.positions.len() == cooked_mesh.start.len()
    }

    /// On a garment, an edge that only follows the skin has none, and the short edges of a hem's thickness count
    /// as half an ordinary one.
    pub(super) fn strain(&self, stick: &Stick) -> f32 {
        let strain = stick.strain(&self.positions);
        match self.worn {
            None => strain,
            Some(_) if stick.ends.iter().all(|&end| self.constraints.inv_mass[end as usize] == 0.0) => 0.0,
            Some(_) => strain * (stick.length * 2.0 / self.constraints.spacing).min(1.0),
        }
    }

    pub(crate) fn state(&self, cooked_mesh: &CookedMesh, world: &WorldDef) -> SoftState {
        let (net, settings) = (&self.constraints.net, world.soft_bodies[self.index].settings());
        let seconds = world.settings.dt() / settings.substeps as f32;
        let (tension, (edges, held_edges)) =
            (self.constraints.sticks.tension(&self.positions, seconds), &self.constraints.edges);
        let (mut sum, mut greatest_strain, uncounted) = match self.worn {
            None => (tension.strain_sum, tension.greatest_strain, held_edges),
            Some(_) => (0.0, 0.0, &net.sticks),
        };
        for stick in uncounted.iter().filter(|stick| stick.kind == StickKind::Edge) {
            let strain = self.strain(stick).abs();
            (sum, greatest_strain) = (sum + strain, greatest_strain.max(strain));
        }
        let centre = self.mean(&self.positions);
        let gravity = world.settings.gravity * settings.gravity_factor;
        let moving =
            net.points.iter().zip(&self.velocities).map(|(point, it)| point.mass * it.length_squared());

        let fallen = gravity.dot(self.origin - self.start_centre + centre) * settings.mass;
        let hash = xxh3_64_with_seed(
            bytemuck::cast_slice(&self.positions),
            xxh3_64(bytemuck::bytes_of(&self.origin))
                ^ u64::from(self.pin_speed.to_bits())
                ^ (u64::from(self.whip_speed.to_bits()) << 32),
        );
        let hash = self
            .worn
            .iter()
            .fold(hash, |hash, worn| xxh3_64_with_seed(bytemuck::bytes_of(&worn.bits()), hash));
        let stray = self.worn.as_ref().zip(cooked_mesh.worn.as_ref()).map(|(worn, mesh)| {
            let skinned = net.points.iter().map(|point| worn.place(mesh, point.source, self.origin));
            skinned.zip(self.positions.iter()).map(|(skinned, &at)| skinned.distance(at)).fold(0.0, f32::max)
        });
        let watched = cooked_mesh.marks.watched.and_then(|point| cooked_mesh.simulated_point(point));
        let volume = || volume_of(&net.triangles, |point| self.positions[point as usize]).abs();
        SoftState {
            centre: self.origin + centre,
            velocity: self.mean(&self.velocities),
            mean_strain: sum / (*edges).max(1) as f32,
            greatest_strain,
            volume: self.is_closed(cooked_mesh).then(volume),
            energy: moving.sum::<f32>() * 0.5 + tension.energy - fallen,
            contacts: self.contacts,
            tears: (self.positions.len() - cooked_mesh.simulated_net().points.len()) as u32,
            stray,
            watched: watched.map(|point| self.velocities[point as usize]),
            status: self.status,
            layer: self.layer,
            hash: xxh3_64_with_seed(bytemuck::cast_slice(&self.velocities), hash),
        }
    }

    /// The net that is drawn, which for a worn cloth is more than is simulated.
    pub(crate) fn whole_net<'a>(&'a self, def: &'a SoftDef) -> &'a Arc<Net> {
        let cooked_mesh = def.soft_mesh.cooked().ok().filter(|_| self.worn.is_some());
        cooked_mesh.map_or(&self.constraints.net, |cooked_mesh| &cooked_mesh.net)
    }

    /// The points of that net in the world, a share of the way through its last step.
    pub(crate) fn points_at<'a>(&'a self, def: &'a SoftDef, share: f32) -> impl Iterator<Item = Vec3> + 'a {
        let ((origin, before), worn) = (&self.before, self.worn.as_ref().zip(def.worn_mesh()));
        let simulated = move |point: u32| {
            // A point that a tear has just made was nowhere before.
            let now = self.origin + self.positions[point as usize];
            before
                .get(point as usize)
                .filter(|_| share < 1.0)
                .map_or(now, |&was| (*origin + was).lerp(now, share))
        };
        (0..self.whole_net(def).points.len() as u32).map(move |point| {
            let Some((worn, mesh)) = worn else { return simulated(point) };
            let skinned = || {
                let [was, now] = worn.path(mesh, point, self.origin);
                self.origin + was.lerp(now, share)
            };
            mesh.simulated[point as usize].map_or_else(skinned, simulated)
        })
    }

    pub(crate) fn shape(&self, def: &SoftDef) -> SoftShape {
        let whole = self.worn.as_ref().zip(def.worn_mesh()).map(|(worn, mesh)| {
            let place = |(point, own): (u32, &Option<u32>)| {
                own.map_or_else(|| worn.place(mesh, point, self.origin), |own| self.positions[own as usize])
            };
            Arc::new((0..).zip(&mesh.simulated).map(place).collect())
        });
        SoftShape::new(
            def,
            self.whole_net(def).clone(),
            self.origin,
            whole.unwrap_or_else(|| self.positions.clone()),
        )
    }
}

/// The target position of a pinned point of the whole net, relative to `origin`.
pub(super) fn pin_place(
    def: &SoftDef,
    cooked_mesh: &CookedMesh,
    point: u32,
    origin: Vec3,
    bodies: &[BodyState],
    rigs: &RigPose,
) -> Vec3 {
    let start = def.pose.rotation * cooked_mesh.start[point as usize];
    let attachment = cooked_mesh.net.points[point as usize].pin.map(|pin| def.attachments[pin as usize]);
    let motion = attachment.map_or(Affine3A::IDENTITY, |attachment| attachment.motion(bodies, rigs));
    motion.transform_point3(def.pose.translation) - origin + motion.transform_vector3(start)
}
