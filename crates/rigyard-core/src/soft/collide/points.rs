//! Points against solids.
//!
//! Each point has a ball that it is expected to stay in, and a plane for each convex piece that could
//! reach into that ball. The piece is wholly behind its plane, so a point in front has not passed
//! through it, however thin it is. A point that leaves its ball gets a new one.

use std::ops::Range;

use glam::Vec3A;

use super::obstacles::Piece;
use super::{BLOCK, ESCAPE_SPEED, Obstacle, Overlap, Span, allowance};
use crate::soft::rigid_proxy::RigidProxy;
use crate::soft::swarm::Swarm;

/// A ball is this much wider than the point's expected way, in metres. Too small and it is often
/// renewed; too large and it holds many planes.
const ROOM: f32 = 0.008;
/// A plane serves while the point is within this share of its radius from where it was measured.
const FRESH_SHARE: f32 = 0.3;
/// How many planes a point advances through in a substep. Past that the last one holds it.
const MAX_ADVANCES: usize = 4;
/// Only what lands faster than this bounces, in m/s.
const BOUNCE_SPEED: f32 = 1.0;

#[derive(Clone, Copy)]
struct Touch {
    /// The plane and this are where the obstacle began the tick.
    measured_at: Vec3A,
    normal: Vec3A,
    /// The plane's distance from `measured_at`.
    height: f32,
    allowance: f32,
    piece: Piece,
}

#[derive(Clone)]
struct Ball {
    /// As a travel.
    centre: Vec3A,
    radius: f32,
    touches: Range<u32>,
}

#[derive(Default)]
pub struct Touches {
    balls: Vec<Ball>,
    touches: Vec<Touch>,
    found: Vec<(Piece, Span)>,
}

impl Touch {
    #[inline]
    fn height_of(&self, place: Vec3A) -> f32 {
        self.height + self.normal.dot(place - self.measured_at)
    }

    #[inline]
    fn measure(&mut self, obstacle: &Obstacle, place: Vec3A) {
        (self.normal, self.height) = obstacle.measure(self.piece.triangle, place, self.normal);
        self.measured_at = place;
    }

    /// Follows a point's way from plane to plane, never measuring from behind one.
    fn advance(&mut self, obstacle: &Obstacle, mut from: Vec3A, to: Vec3A, radius: f32) {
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

impl Touches {
    pub fn gather(swarm: &Swarm, obstacles: &[Obstacle], substeps: u32) -> Self {
        let mut all = Self::default();
        if obstacles.is_empty() {
            return all;
        }
        let ball = |step: &Vec3A| {
            let centre = *step * (substeps as f32 * 0.5);
            Ball { centre, radius: centre.length() * 1.2 + ROOM, touches: 0..0 }
        };
        all.balls = swarm.step.iter().map(ball).collect();
        for first in (0..swarm.start.len()).step_by(BLOCK) {
            let block = first..(first + BLOCK).min(swarm.start.len());
            let span = block.clone().fold(Span::EMPTY, |span, point| span.union(all.span(point, swarm)));
            all.search(span, obstacles);
            if !all.found.is_empty() {
                block.for_each(|point| all.fill(point, swarm, obstacles, |_| swarm.start[point]));
            }
        }
        all
    }

    fn span(&self, point: usize, swarm: &Swarm) -> Span {
        let ball = &self.balls[point];
        Span::around(swarm.start[point] + ball.centre, ball.radius + swarm.radius)
    }

    fn search(&mut self, span: Span, obstacles: &[Obstacle]) {
        self.found.clear();
        obstacles.iter().zip(0..).for_each(|(obstacle, index)| obstacle.pieces(index, span, &mut self.found));
    }

    /// Gives a point's ball its planes. New ones are measured from `safe`, where the point last was.
    fn fill(
        &mut self,
        point: usize,
        swarm: &Swarm,
        obstacles: &[Obstacle],
        safe: impl Fn(&Obstacle) -> Vec3A,
    ) {
        let (span, ball, first) = (self.span(point, swarm), &self.balls[point], self.touches.len() as u32);
        let reaching = self.found.iter().filter(|(_, swept)| swarm.give[point] > 0.0 && swept.overlaps(span));
        for &(piece, _) in reaching {
            let known = ball.touches.clone().map(|at| self.touches[at as usize]).find(|it| it.piece == piece);
            let obstacle = &obstacles[piece.obstacle as usize];
            let touch = known.unwrap_or_else(|| {
                let measured_at = safe(obstacle);
                let (normal, height) = obstacle.measure(piece.triangle, measured_at, Vec3A::Y);
                let allowance = allowance(swarm.radius - height, swarm.radius);
                Touch { measured_at, normal, height, allowance, piece }
            });
            if touch.height_of(swarm.start[point] + ball.centre) < ball.radius + swarm.radius + obstacle.sweep
            {
                self.touches.push(touch);
            }
        }
        self.balls[point].touches = first..self.touches.len() as u32;
    }

    pub fn solve(
        &mut self,
        swarm: &mut Swarm,
        obstacles: &[Obstacle],
        proxies: &mut [RigidProxy],
        seconds: f32,
    ) {
        for point in 0..self.balls.len() {
            self.keep_in_ball(point, swarm, obstacles, proxies);
            if self.balls[point].touches.is_empty() {
                continue;
            }
            self.part(point, swarm, obstacles, proxies, seconds);
            // One obstacle can push a point out of its ball, toward another that it has no plane for.
            if self.keep_in_ball(point, swarm, obstacles, proxies) {
                self.part(point, swarm, obstacles, proxies, seconds);
            }
        }
    }

    /// True if the point needed a new ball.
    #[inline]
    fn keep_in_ball(
        &mut self,
        point: usize,
        swarm: &Swarm,
        obstacles: &[Obstacle],
        proxies: &[RigidProxy],
    ) -> bool {
        let ball = &mut self.balls[point];
        let strayed = swarm.travel[point].distance_squared(ball.centre) > ball.radius * ball.radius;
        if strayed {
            let step = swarm.travel[point] - swarm.before[point];
            (ball.centre, ball.radius) = (swarm.travel[point] + step * 2.0, step.length() * 3.0 + ROOM);
            self.search(self.span(point, swarm), obstacles);
            let before = swarm.start[point] + swarm.before[point];
            self.fill(point, swarm, obstacles, |obstacle| {
                let proxy = &proxies[obstacle.proxy];
                proxy.carry_back(before + proxy.step_at(before))
            });
        }
        strayed
    }

    #[inline]
    fn part(
        &mut self,
        point: usize,
        swarm: &mut Swarm,
        obstacles: &[Obstacle],
        proxies: &mut [RigidProxy],
        seconds: f32,
    ) {
        let Range { start, end } = self.balls[point].touches;
        for touch in &mut self.touches[start as usize..end as usize] {
            let obstacle = &obstacles[touch.piece.obstacle as usize];
            let (proxy, at) = (&mut proxies[obstacle.proxy], swarm.at(point as u32));
            touch.allowance = (touch.allowance - ESCAPE_SPEED * seconds).max(0.0);
            let (place, radius) = (proxy.carry_back(at), swarm.radius - touch.allowance);
            if touch.height_of(place) >= radius {
                continue;
            }
            if place.distance_squared(touch.measured_at) > (swarm.radius * FRESH_SHARE).powi(2) {
                let from = proxy.carry_back(swarm.start[point] + swarm.before[point] + proxy.step_at(at));
                touch.advance(obstacle, from, place, swarm.radius);
            }
            let (depth, normal) = (radius - touch.height_of(place), proxy.turned(touch.normal));
            if depth <= 0.0 {
                continue;
            }
            Overlap { at, normal, depth }.part(&[(point as u32, 1.0)], swarm, obstacle, proxy);
            if obstacle.grip.bounce > 0.0 && !proxy.is_free() {
                let surface = proxy.step_at(at);
                let landing = (surface - swarm.step[point]).dot(normal);
                let leaving = (swarm.travel[point] - swarm.before[point] - surface).dot(normal);
                if landing > BOUNCE_SPEED * seconds {
                    swarm.before[point] -= normal * (landing * obstacle.grip.bounce - leaving).max(0.0);
                }
            }
        }
    }
}
