//! Points against solids, by speculative contact planes.
//!
//! Each point has a ball that it is expected to stay in, and a separating plane for each convex part that
//! could reach into that ball. The part is wholly behind its plane, so a point in front has not tunnelled,
//! however thin the part is. A point that leaves its ball gets a new one.

use std::ops::Range;

use super::aabb::{Aabb3A, BLOCK};
use super::obstacles::{ConvexPart, SoftObstacle};
use super::odometers::Odometers;
use super::response::{ESCAPE_SPEED, Overlap, allowance};
use crate::geometry::{PortableMath, SimdVec3};
use crate::soft::particles::Particles;
use crate::soft::rigid_proxy::RigidProxy;

/// A ball is this much wider than the point's expected path, in metres. Too small and balls are often
/// renewed; too large and each holds many planes.
const ROOM: f32 = 0.008;
/// A plane is reused while the point is within this share of its radius from where the plane was measured.
const FRESH_SHARE: f32 = 0.3;
/// How many planes a point advances through in a substep. Past that the last one holds it.
const MAX_ADVANCES: usize = 4;
/// A point bounces only if it lands faster than this, in m/s.
const BOUNCE_SPEED: f32 = 1.0;

#[derive(Clone, Copy)]
struct ContactPlane {
    /// The position that the plane was measured from. Both are relative to the obstacle as it began the
    /// tick.
    measured_at: SimdVec3,
    normal: SimdVec3,
    /// The plane's distance from `measured_at`.
    height: f32,
    allowance: f32,
    /// Counted into `height`, so that the obstacle is that much smaller to this point.
    leeway: f32,
    part: ConvexPart,
    /// The point is clear until its odometer and the obstacle's add up to this.
    clear_until: f32,
}

#[derive(Clone)]
struct SafeBall {
    /// Relative to where the point began the tick.
    centre: SimdVec3,
    radius: f32,
    planes: Range<u32>,
}

#[derive(Default)]
pub(crate) struct PointContacts {
    balls: Vec<SafeBall>,
    planes: Vec<ContactPlane>,
    found: Vec<(ConvexPart, Aabb3A)>,
}

impl ContactPlane {
    #[inline]
    fn height_of(&self, place: SimdVec3) -> f32 {
        self.height + self.normal.dot(place - self.measured_at)
    }

    #[inline]
    fn measure(&mut self, obstacle: &SoftObstacle, place: SimdVec3) {
        (self.normal, self.height) = obstacle.measure(self.part.triangle, place, self.normal);
        (self.height, self.measured_at) = (self.height + self.leeway, place);
    }

    /// Conservative advancement along a point's path, which never measures from behind a plane.
    fn advance(&mut self, obstacle: &SoftObstacle, mut from: SimdVec3, to: SimdVec3, radius: f32) {
        for _ in 0..MAX_ADVANCES {
            let (start, end, was) = (self.height_of(from), self.height_of(to), self.normal);
            if end > radius * 0.25 {
                return self.measure(obstacle, to);
            }
            if start <= radius * 0.01 {
                return;
            }
            from = from.lerp(to, ((start - radius * 0.5) / (start - end)).clamp(0.0, 1.0));
            self.measure(obstacle, from);
            if self.normal.dot(was) > 0.9999 || self.height_of(to) >= radius {
                return;
            }
        }
    }
}

impl PointContacts {
    pub(crate) fn gather(particles: &Particles, obstacles: &[SoftObstacle], substeps: u32) -> Self {
        let mut all = Self::default();
        if obstacles.is_empty() {
            return all;
        }
        let ball = |step: &SimdVec3| {
            let centre = *step * (substeps as f32 * 0.5);
            SafeBall { centre, radius: centre.length() * 1.2 + ROOM, planes: 0..0 }
        };
        all.balls = particles.step.iter().map(ball).collect();
        for first in (0..particles.start.len()).step_by(BLOCK) {
            let block = first..(first + BLOCK).min(particles.start.len());
            let aabb =
                block.clone().fold(Aabb3A::EMPTY, |aabb, point| aabb.union(all.aabb(point, particles)));
            all.search(aabb, obstacles);
            if !all.found.is_empty() {
                block.for_each(|point| all.fill(point, particles, obstacles, |_| particles.start[point]));
            }
        }
        all
    }

    fn aabb(&self, point: usize, particles: &Particles) -> Aabb3A {
        let ball = &self.balls[point];
        Aabb3A::around(particles.start[point] + ball.centre, ball.radius + particles.radius)
    }

    fn search(&mut self, aabb: Aabb3A, obstacles: &[SoftObstacle]) {
        self.found.clear();
        obstacles
            .iter()
            .zip(0..)
            .for_each(|(obstacle, index)| obstacle.parts_within(index, aabb, &mut self.found));
    }

    /// Gives a point's ball its planes. New ones are measured from `safe`, where the point last was.
    fn fill(
        &mut self,
        point: usize,
        particles: &Particles,
        obstacles: &[SoftObstacle],
        safe: impl Fn(&SoftObstacle) -> SimdVec3,
    ) {
        let (aabb, ball, first) = (self.aabb(point, particles), &self.balls[point], self.planes.len() as u32);
        let reaching =
            self.found.iter().filter(|(_, swept)| particles.inv_mass[point] > 0.0 && swept.overlaps(aabb));
        for &(part, _) in reaching {
            let known = ball.planes.clone().map(|at| self.planes[at as usize]).find(|it| it.part == part);
            let obstacle = &obstacles[part.obstacle as usize];
            let plane = known.unwrap_or_else(|| {
                let measured_at = safe(obstacle);
                let (normal, height) = obstacle.measure(part.triangle, measured_at, SimdVec3::Y);
                let (height, leeway) = (height + obstacle.leeway(point), obstacle.leeway(point));
                let allowance = allowance(particles.radius - height, particles.radius);
                ContactPlane { measured_at, normal, height, allowance, leeway, part, clear_until: 0.0 }
            });
            if plane.height_of(particles.start[point] + ball.centre)
                < ball.radius + particles.radius + obstacle.sweep
            {
                self.planes.push(plane);
            }
        }
        self.balls[point].planes = first..self.planes.len() as u32;
    }

    pub(crate) fn solve(
        &mut self,
        particles: &mut Particles,
        (obstacles, odometers): (&[SoftObstacle], &Odometers),
        proxies: &mut [RigidProxy],
        seconds: f32,
    ) {
        for point in 0..self.balls.len() {
            self.keep_in_ball(point, particles, obstacles, proxies);
            if self.balls[point].planes.is_empty() {
                continue;
            }
            self.resolve(point, particles, (obstacles, odometers), proxies, seconds);
            // One obstacle can push a point out of its ball, toward another that it has no plane for.
            if self.keep_in_ball(point, particles, obstacles, proxies) {
                self.resolve(point, particles, (obstacles, odometers), proxies, seconds);
            }
        }
    }

    /// Renews the ball of a point that has left it, and returns whether it did.
    #[inline(always)]
    fn keep_in_ball(
        &mut self,
        point: usize,
        particles: &Particles,
        obstacles: &[SoftObstacle],
        proxies: &[RigidProxy],
    ) -> bool {
        let ball = &self.balls[point];
        let strayed = particles.travel[point].distance_squared(ball.centre) > ball.radius * ball.radius;
        if strayed {
            self.renew_ball(point, particles, obstacles, proxies);
        }
        strayed
    }

    #[cold]
    fn renew_ball(
        &mut self,
        point: usize,
        particles: &Particles,
        obstacles: &[SoftObstacle],
        proxies: &[RigidProxy],
    ) {
        let (ball, step) = (&mut self.balls[point], particles.travel[point] - particles.before[point]);
        (ball.centre, ball.radius) = (particles.travel[point] + step * 2.0, step.length() * 3.0 + ROOM);
        self.search(self.aabb(point, particles), obstacles);
        let before = particles.start[point] + particles.before[point];
        self.fill(point, particles, obstacles, |obstacle| {
            let proxy = &proxies[obstacle.proxy];
            proxy.carry_back(before + proxy.step_at(before))
        });
    }

    #[inline]
    fn resolve(
        &mut self,
        point: usize,
        particles: &mut Particles,
        (obstacles, odometers): (&[SoftObstacle], &Odometers),
        proxies: &mut [RigidProxy],
        seconds: f32,
    ) {
        let (Range { start, end }, mut gone) =
            (self.balls[point].planes.clone(), odometers.pushed(point, particles));
        for plane in &mut self.planes[start as usize..end as usize] {
            plane.allowance = (plane.allowance - ESCAPE_SPEED * seconds).max(0.0);
            let own = odometers.obstacles[plane.part.obstacle as usize];
            if gone + own < plane.clear_until {
                continue;
            }
            let obstacle = &obstacles[plane.part.obstacle as usize];
            let (proxy, at) = (&mut proxies[obstacle.proxy], particles.at(point as u32));
            let (place, radius) = (proxy.carry_back(at), particles.radius - plane.allowance);
            let height = plane.height_of(place);
            if height >= radius {
                // Other points push a dynamic body between readings.
                if !proxy.is_dynamic() {
                    let pushed = gone - odometers.points[point];
                    plane.clear_until = odometers.points[point] + own + (height - particles.radius - pushed);
                }
                continue;
            }
            if place.distance_squared(plane.measured_at) > (particles.radius * FRESH_SHARE).squared() {
                let from =
                    proxy.carry_back(particles.start[point] + particles.before[point] + proxy.step_at(at));
                plane.advance(obstacle, from, place, particles.radius);
            }
            let (depth, normal) = (radius - plane.height_of(place), proxy.turned(plane.normal));
            if depth <= 0.0 {
                continue;
            }
            Overlap { at, normal, depth }.resolve(&[(point as u32, 1.0)], particles, obstacle, proxy);
            gone = odometers.pushed(point, particles);
            if obstacle.pairing.bounce > 0.0 && !proxy.is_dynamic() {
                let surface = proxy.step_at(at);
                let landing = (surface - particles.step[point]).dot(normal);
                let leaving = (particles.travel[point] - particles.before[point] - surface).dot(normal);
                if landing > BOUNCE_SPEED * seconds {
                    particles.before[point] -=
                        normal * (landing * obstacle.pairing.bounce - leaving).max(0.0);
                }
            }
        }
    }
}
