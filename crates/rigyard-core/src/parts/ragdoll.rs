use super::ObjectId;

settings! {
    #[derive(Copy)]
    pub struct Power {
        /// Multiplies its drives. Below 1 it sags and lags; above 1 a hit moves it less.
        strength: f32 = 1.0 => STRENGTH,
        /// Holds the hips where the clip has them. Without it the body falls, and only its joints follow the clip.
        held_up: bool = true,
    }

    #[derive(Copy)]
    pub struct DropTest {
        /// How many ways it is thrown. One in three is down stairs.
        throws: u32 = 36 => THROWS,
        /// Another number gives other throws.
        seed: u32 = 0 => SEED,
        /// A joint that opens farther is a finding.
        gap: f32 = 0.01 => DISTANCE,
        /// So is one that goes farther past its limit.
        past_limit: f32 = 3.0 => CONE_ANGLE,
        /// So are two bodies that come to rest this much deeper in each other than they start.
        overlap: f32 = 0.05 => DISTANCE,
        /// So is a ragdoll that moves for longer after it lands.
        settling: f32 = 2.0 => SETTLING,
    }

    /// Makes one ragdoll of the ragdoll bodies under its object.
    pub struct Ragdoll {
        /// What moves it at the start. A take or a game can change that at any tick.
        mode: RagdollMode = RagdollMode::Animated,
        /// The mass of all its bodies, which share it by volume.
        mass: f32 = 70.0 => MASS,
        /// How quickly its drives bring it back to the clip. Too low and it is groggy; too high and hits do not show.
        frequency: f32 = 2.5 => DRIVE_FREQUENCY,
        /// A limp joint's friction, as a share of the torque that would hold its limb level. At 0 it twitches
        /// and creeps; too high and it falls like a shop dummy.
        joint_friction: f32 = 0.08 => FRACTION,
        /// Slows a limp joint. Too low and limbs whip about; too high and it falls as if under water.
        joint_damping: f32 = 2.0 => DAMPING,
        /// Has its character go after the hips while they are loose, so that it gets up where it fell.
        leads_character: bool = true,
        /// How its drop test throws it, and what that allows.
        drop_test: DropTest = DropTest::default(),
    }

    /// Makes a bone one body of the ragdoll above it. Its joint ties it to the body that it hangs from.
    pub struct RagdollBody {
        /// Multiplies its share of the ragdoll's mass. Far from 1, its joints need more substeps.
        heft: f32 = 1.0 => HEFT,
        /// Multiplies the drive of its joint.
        strength: f32 = 1.0 => STRENGTH,
        /// The ragdoll's other bodies that it passes through.
        ignores: Vec<ObjectId> = Vec::new(),
        /// Bones that go along with it, though they are not under it.
        followers: Vec<ObjectId> = Vec::new(),
    }

    pub struct SetRagdoll {
        /// What moves it from now on. On a bone, this is for that bone and all that hangs from it.
        mode: RagdollMode = RagdollMode::Limp,
        /// How much of the ragdoll's pose shows over the clip.
        weight: f32 = 1.0 => FRACTION,
        /// How long the blend back to the clip takes, and a change of weight. It goes limp at once.
        fade: f32 = 0.6 => DURATION,
    }
}

choice! {
    #[derive(Copy)]
    pub enum RagdollMode {
        /// The clip moves it, and it pushes what is in its way.
        Animated,
        /// Drives pull it toward the clip, so it gives way to a hit and recovers.
        Powered(Power),
        /// Only gravity and contacts move it.
        Limp,
    }
}

impl SetRagdoll {
    pub fn to(mode: RagdollMode) -> Self {
        Self { mode, ..Self::default() }
    }
}

impl RagdollBody {
    /// A ragdoll has at most this many.
    pub const MAX: usize = 64;
}
