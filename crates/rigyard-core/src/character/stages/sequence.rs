//! The order of a move's stages.

use glam::Vec3;

use super::context::Move;
use crate::character::collide::BodyFilter;
use crate::character::{Floor, MoveInput, MoveStageKind, MoveTrace, level};
use crate::geometry::{Bounds, wrapped_angle};

/// The most changes between walking and flying in a tick: enough to leave an edge and land, or the reverse.
const MAX_PHASES: usize = 3;
/// Gathered beyond the move, in metres, for what one tick of gravity and steering adds to it.
const SPARE_ROOM: f32 = 0.01;

impl<'a> Move<'a> {
    pub(crate) fn make(&mut self, input: &MoveInput, trace: Option<&'a mut MoveTrace>) {
        self.start_notes(trace);
        let wanted = input.velocity(self.mover);
        let pull = self.queries.surroundings.def().settings.gravity + input.acceleration;
        let ground = self.state.ground();
        self.state.wanted_speed = wanted.length();
        self.conveyed =
            ground.map_or(Vec3::ZERO, |floor| level(self.queries.surroundings.belt(floor.collider)));

        let spun = self.carry(ground);
        let facing = self.turned(spun, input.facing);
        if !self.depenetrate(facing, self.expected_places(wanted, ground.is_some())) {
            return self.finish_stuck();
        }
        self.base += self.placement.at.y;

        let start = self.placement.at;
        let mut walking = ground.is_some_and(|floor| self.stays_on_floor(floor, input.jump, wanted, pull));
        let mut time = self.dt;
        for _ in 0..MAX_PHASES {
            let changed = if walking { self.walk(wanted, time) } else { self.fly(wanted, pull, time) };
            let Some(left) = changed else { break };
            (walking, time) = (!walking, left);
        }
        let own = (self.placement.at - start) / self.dt;
        self.state.actual_speed = level(own - self.conveyed).length();
        if let Some(support) = self.support {
            let even = ground.is_some_and(|floor| floor.normal.abs_diff_eq(support.normal, 1e-3));
            self.state.climb = if even { own.y.max(0.0) } else { 0.0 };
            self.state.velocity = own + self.shoved / self.dt;
            self.skid_off_walls();
        }
        self.state.velocity += self.ride;
        self.remember_contacts();
        self.launch_from_pads();
        self.finish();
    }

    /// Finds the footing from the contacts at the present position, without moving.
    pub(crate) fn stand_still(&mut self) {
        self.queries.gather(BodyFilter::All, Bounds::of([Vec3::ZERO]));
        self.queries.place(&mut self.placement, Vec3::ZERO);
        self.stand_on(self.support_at(&self.placement));
        self.remember_contacts();
        self.finish();
    }

    /// The facing after this tick: spun by the floor, and then turned toward `target`.
    fn turned(&self, spun: f32, target: Option<f32>) -> f32 {
        let (facing, most) =
            (self.state.facing + spun, self.mover.settings.turn_speed.to_radians() * self.dt);
        wrapped_angle(facing + target.map_or(0.0, |target| wrapped_angle(target - facing).clamp(-most, most)))
    }

    /// The box of positions that the move is likely to stay in, so that obstacles are seldom gathered
    /// twice.
    fn expected_places(&self, wanted: Vec3, grounded: bool) -> Bounds {
        let velocity = if grounded { wanted + self.state.skid + self.conveyed } else { self.state.velocity };
        let ahead = velocity * self.dt;
        // A slide keeps within the ball that has the move as its diameter.
        let slides =
            Bounds::around(self.placement.at + ahead * 0.5, Vec3::splat(ahead.length() * 0.5 + SPARE_ROOM));
        let snap = if grounded { self.mover.settings.snap } else { 0.0 };
        Bounds { min: slides.min - Vec3::Y * snap, ..slides }
    }

    /// Decides whether a character on the floor stays on it. If not, sets the velocity that it leaves at.
    fn stays_on_floor(&mut self, floor: Floor, jump: bool, wanted: Vec3, pull: Vec3) -> bool {
        let speed = if jump { self.mover.settings.jump } else { 0.0 };
        if speed == 0.0 && pull.y <= 0.0 {
            self.grip(floor, pull);
            return true;
        }
        let across = self.slide_on_floor(&self.placement, wanted + self.state.skid + self.conveyed);
        let climb = if speed > 0.0 && self.mover.settings.even_jumps { 0.0 } else { self.state.climb };
        self.state.velocity = across.with_y(speed + climb);
        let remaining = self.state.velocity * self.dt;
        if speed > 0.0 {
            self.note(MoveStageKind::Jump, None, remaining, || format!("Jumped at {speed:.2} m/s."));
        } else {
            self.note(MoveStageKind::Fall, None, remaining, || {
                "Left the floor: it is pulled up more than down.".into()
            });
        }
        false
    }
}
