//! How many substeps an assembly takes, and how hard its joints pull in each.

use rapier3d::prelude::SpringCoefficients;

use crate::geometry::PortableMath;
use crate::parts::WorldSettings;

/// The most substeps in a second. With more, a slow body's move in one is lost in rounding.
pub(super) const HIGHEST_RATE: f32 = 7680.0;
/// An assembly takes more substeps once a joint gives way by this many times its tolerance.
const HIGH_STRAIN: f32 = 2.0;
/// The most that stiffening its joints may give it, in W/kg. Too high and a bridge throws back what lands on it.
const STIFFENING_POWER: f32 = 6.0;
/// A frequency, in radians in a substep, at which a soft constraint is as good as rigid.
const RIGID: f32 = 1000.0;

/// What holds an assembly up.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Support {
    /// A joint to something that does not yield.
    Anchor,
    /// Only contacts, as with a car or a ragdoll.
    Contacts,
}

impl Support {
    /// The share of a joint's error that each substep corrects. Friction is not solved in the pass that
    /// does so, and with too much, what stands on the ground shuffles over it.
    fn error_reduction(self) -> f32 {
        match self {
            Self::Anchor => 0.9,
            Self::Contacts => 0.15,
        }
    }

    /// The most that the substeps are multiplied by in one tick. Projection helps with a blow by a contact.
    fn fastest_rise(self) -> f32 {
        match self {
            Self::Anchor => 4.0,
            Self::Contacts => 2.0,
        }
    }

    /// For how many seconds fewer substeps must have been enough, and over how many more the joints are
    /// eased to them. A swing comes back and a blow does not; and what hangs would bounce if it were let down at once.
    fn patience(self) -> f32 {
        match self {
            Self::Anchor => 3.0,
            Self::Contacts => 0.15,
        }
    }
}

/// In substeps a second.
#[derive(Clone, Copy, Default)]
pub(super) struct Rates {
    /// What an assembly's own weight needs.
    pub least: f32,
    /// What it starts with.
    pub first: f32,
}

#[derive(Clone)]
pub(super) struct Effort {
    /// In a tick.
    pub substeps: u32,
    pub support: Support,
    /// The world's own, what its weight needs, and the most that it may have.
    usual: u32,
    least: f32,
    most: u32,
    /// For how long fewer would have done, in seconds.
    calm: f32,
    /// The share of their stiffness that its joints have gained since it took more, and have kept on the way to fewer.
    gained: f32,
    kept: f32,
}

impl Effort {
    pub(super) fn new(rates: Rates, support: Support, settings: &WorldSettings) -> Self {
        let (usual, least) = (settings.substeps, rates.least * settings.dt());
        let most = rung_from(HIGHEST_RATE * settings.dt() - 0.5).max(usual);
        let effort = Self { substeps: usual, support, usual, least, most, calm: 0.0, gained: 1.0, kept: 1.0 };
        Self { substeps: effort.enough_for(least.max(rates.first * settings.dt())), ..effort }
    }

    fn enough_for(&self, substeps: f32) -> u32 {
        if substeps > self.usual as f32 {
            rung_from(substeps.min(self.most as f32)).min(self.most)
        } else {
            self.usual
        }
    }

    /// Follows the greatest strain of the last tick, which falls with the square of the substeps, and makes
    /// ready for `burden` times its own weight. Says whether anything has changed.
    ///
    /// `stretch` gives the sum over its joints of their reduced mass times the square of their gap, over the
    /// mass that they carry.
    pub(crate) fn adapt(&mut self, strain: f32, burden: f32, stretch: impl FnOnce() -> f32, dt: f32) -> bool {
        let (had, now, firmness) =
            ((self.substeps, self.gained, self.kept), self.substeps as f32, self.gained * self.kept);
        let strain = strain * firmness;
        let (needed, least) =
            (now * strain.sqrt().min(self.support.fastest_rise()), self.least * burden.sqrt());
        let wanted = self.enough_for(if strain > HIGH_STRAIN { needed.max(least) } else { least });
        let fewer = self.enough_for(least.max(now * 0.5));
        self.calm = if fewer < self.substeps && needed < fewer as f32 { self.calm + dt } else { 0.0 };
        let eased = (self.calm / self.support.patience() - 1.0).max(0.0);
        if wanted > self.substeps || eased >= 1.0 {
            (self.substeps, self.calm) = (wanted.max(fewer), 0.0);
        }
        if self.calm > self.support.patience() {
            self.kept = 1.0 / (1.0 + ((now / fewer as f32).squared() - 1.0) * eased);
        } else {
            (self.gained, self.kept) = ((firmness * (now / self.substeps as f32).squared()).min(1.0), 1.0);
        }
        if self.gained < 1.0 {
            // To stiffen a stretched spring is to give it energy, so most of that waits until it is slack.
            let stored =
                0.5 * stretch() * self.support.error_reduction() * (self.substeps as f32 / dt).squared();
            self.gained = (self.gained + STIFFENING_POWER * dt / stored.max(f32::MIN_POSITIVE)).min(1.0);
        }
        (self.substeps, self.gained, self.kept) != had
    }

    /// Of its joints.
    pub(crate) fn softness(&self, dt: f32) -> SpringCoefficients<f32> {
        let error_reduction = self.support.error_reduction() * self.gained * self.kept;
        let hertz = RIGID * self.substeps as f32 / (dt * std::f32::consts::TAU);
        SpringCoefficients::new(hertz, 0.5 * RIGID * (error_reduction.recip() - 1.0))
    }
}

/// The first of 1, 2, 3, 4, 6, 8, 12, 16 and so on that is enough. Rapier solves those with the same number
/// together, and in SIMD lanes if there are many.
fn rung_from(substeps: f32) -> u32 {
    let needed = (substeps.ceil() as u32).max(1);
    let power = needed.next_power_of_two();
    if power / 4 * 3 >= needed { power / 4 * 3 } else { power }
}
