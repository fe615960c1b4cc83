//! One move, stage by stage: carry, push out, and then walk or fly until the tick's time is spent.

mod carry;
mod finish;
mod fly;
mod footing;
mod notes;
mod push_out;
mod steps;
mod walk;

use glam::{DVec3, Vec3};

use super::collide::{BodyFilter, MoveQueries, Placement, SweepHit};
use super::trace::length;
use super::{CharacterContacts, CharacterState, Floor, MoveInput, MoveStageKind, MoveTrace, Mover, level};
use crate::geometry::{Bounds, wrapped_angle};
use footing::Support;

/// A slide bends this many times at most. What is then left of the move is dropped.
const MAX_SLIDES: usize = 8;
/// A shorter move, in metres, is no move.
const STILL: f32 = 1e-7;
/// A tick can walk off an edge and land again, or land and walk off, but not go on doing so.
const MAX_PHASES: usize = 3;
/// Gathered beyond the move, in metres, for what one tick of gravity and steering adds to it.
const SPARE_ROOM: f32 = 0.01;
/// In m/s. Rigid bodies have the same limit.
const MAX_SPEED: f32 = 400.0;
/// A contact whose normal points up by less than this is a wall, not a slope.
const WALL: f32 = 0.02;

pub(super) struct Move<'a> {
    mover: &'a Mover,
    state: &'a mut CharacterState,
    queries: MoveQueries<'a>,
    placement: Placement,
    /// What it stands on. `None` in the air.
    support: Option<Support>,
    /// The height of its last firm footing, which steps are measured from.
    base: f32,
    /// The velocity of the floor that has already carried it this tick. Until the move ends, all other
    /// velocities are relative to this.
    ride: Vec3,
    /// The level velocity of a floor that has not carried it: a belt, or one that it has just landed on.
    conveyed: Vec3,
    /// How far moving walls have already pushed it this tick.
    shoved: Vec3,
    dt: f32,
    contacts: CharacterContacts,
    trace: Option<&'a mut MoveTrace>,
}

impl<'a> Move<'a> {
    pub fn new(mover: &'a Mover, state: &'a mut CharacterState, queries: MoveQueries<'a>) -> Self {
        Self {
            mover,
            base: state.base,
            state,
            dt: queries.surroundings.def().settings.dt(),
            queries,
            placement: Placement::default(),
            support: None,
            ride: Vec3::ZERO,
            conveyed: Vec3::ZERO,
            shoved: Vec3::ZERO,
            contacts: CharacterContacts::new(),
            trace: None,
        }
    }

    pub fn make(mut self, input: &MoveInput, trace: Option<&'a mut MoveTrace>) -> CharacterContacts {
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
        self.finish()
    }

    /// Takes its footing from what it touches where it is.
    pub fn stand_still(mut self) -> CharacterContacts {
        self.queries.gather(BodyFilter::All, Bounds::of([Vec3::ZERO]));
        self.placement = self.queries.placement(Vec3::ZERO);
        self.stand_on(self.support_at(&self.placement));
        self.remember_contacts();
        self.finish()
    }

    /// Its facing after this tick: spun by its floor, and then turned toward `target`.
    fn turned(&self, spun: f32, target: Option<f32>) -> f32 {
        let (facing, most) =
            (self.state.facing + spun, self.mover.settings.turn_speed.to_radians() * self.dt);
        wrapped_angle(facing + target.map_or(0.0, |target| wrapped_angle(target - facing).clamp(-most, most)))
    }

    /// The box of places that the move is likely to stay in, so that it seldom gathers twice.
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
        self.state.velocity = across.with_y(speed + self.state.climb);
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

    /// Sweeps the character itself, as against a trial.
    fn advance(&mut self, motion: Vec3) -> Option<SweepHit> {
        let hit = self.queries.advance(&mut self.placement, motion);
        let made = motion * hit.map_or(1.0, |hit| hit.fraction);
        let what = hit.map(|hit| self.describe(hit.contact));
        self.note(MoveStageKind::Sweep, hit.map(|hit| hit.contact), motion - made, || match what {
            Some(what) => {
                format!("Swept {} of {} and met {what}.", length(made.length()), length(motion.length()))
            }
            None => format!("Swept {} with nothing in the way.", length(motion.length())),
        });
        hit.inspect(|hit| self.remember(&hit.contact))
    }

    fn in_world(&self, point: Vec3) -> DVec3 {
        self.queries.caster.origin + point.as_dvec3()
    }
}
