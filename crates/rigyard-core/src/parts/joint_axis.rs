//! What stops or moves a joint along one axis: limits, motors and drives.

settings! {
    pub struct SoftTurn {
        /// The torque for each radian beyond the limit. Too low and it sags far past; too high and it is firm.
        stiffness: f32 = 100.0 => TURN_STIFFNESS,
        /// Acts only beyond the limit. At 0 it bounces back as fast as it came.
        damping: f32 = 5.0 => TURN_DRAG,
    }

    pub struct SoftTravel {
        /// The force for each metre beyond the limit. Too low and it sags far past; too high and it is firm.
        stiffness: f32 = 2000.0 => STIFFNESS,
        /// Acts only beyond the limit. At 0 it bounces back as fast as it came.
        damping: f32 = 20.0 => DRAG,
    }

    // A file may spell out a struct's name, and this is the one that format 1 had.
    #[serde(rename = "AngleLimits")]
    pub struct TurnLimits {
        /// How far it may turn backward from its starting angle.
        min: f32 = -90.0 => TURN_ANGLE,
        /// How far it may turn forward from its starting angle.
        max: f32 = 90.0 => TURN_ANGLE,
        /// Lets it pass the limits, against a spring.
        soft: Option<SoftTurn> = None,
    }

    pub struct TravelLimits {
        /// How far it may slide backward from its start.
        min: f32 = -1.0 => POSITION,
        /// How far it may slide forward from its start.
        max: f32 = 1.0 => POSITION,
        /// Lets it pass the limits, against a spring.
        soft: Option<SoftTravel> = None,
    }

    pub struct TurnMotor {
        /// The speed that it works toward. At 0 it is a brake.
        speed: f32 = 90.0 => SPIN,
        /// The most that it can exert. Too low and it stalls; too high and it crushes what jams it.
        torque: f32 = 1000.0 => TORQUE,
        /// Turns to this angle and holds it. Switch it off to turn for ever.
        target: Option<f32> = None => TURN_ANGLE,
    }

    pub struct SlideMotor {
        /// The speed that it works toward. At 0 it is a brake.
        speed: f32 = 1.0 => VELOCITY,
        /// The most that it can exert. Too low and it stalls; too high and it crushes what jams it.
        force: f32 = 5000.0 => FORCE,
        /// Slides to this distance and holds it. Switch it off to slide for ever.
        target: Option<f32> = None => POSITION,
    }

    pub struct TurnDrive {
        /// The angle that its stiffness pulls toward.
        target: f32 = 0.0 => ANGLE,
        /// The speed that its damping pulls toward.
        speed: f32 = 0.0 => SPIN,
        /// Too low and it sags under load; too high and it is a weld. At 0 only the speed counts.
        stiffness: f32 = 100.0 => TURN_STIFFNESS,
        /// At 0 it swings about its target for ever; too high and it creeps there.
        damping: f32 = 10.0 => TURN_DRAG,
        /// The most that it can exert. Switch it off for no bound.
        torque: Option<f32> = None => TORQUE,
        /// What the stiffness and the damping give.
        mode: DriveMode = DriveMode::Force,
    }

    pub struct SlideDrive {
        /// The distance that its stiffness pulls toward.
        target: f32 = 0.0 => POSITION,
        /// The speed that its damping pulls toward.
        speed: f32 = 0.0 => VELOCITY,
        /// Too low and it sags under load; too high and it is a weld. At 0 only the speed counts.
        stiffness: f32 = 2000.0 => STIFFNESS,
        /// At 0 it bobs about its target for ever; too high and it creeps there.
        damping: f32 = 100.0 => DRAG,
        /// The most that it can exert. Switch it off for no bound.
        force: Option<f32> = None => FORCE,
        /// What the stiffness and the damping give.
        mode: DriveMode = DriveMode::Force,
    }
}

choice! {
    #[derive(Copy)]
    pub enum DriveMode {
        /// A force or a torque, so that a heavier body answers more slowly.
        Force,
        /// An acceleration of the two bodies, whatever they weigh. Stiffness is then in 1/s², and damping in 1/s.
        Acceleration,
    }

    pub enum Travel {
        /// It cannot move along this axis.
        Locked,
        /// It moves between two distances.
        Limited(TravelLimits),
        /// It moves any distance.
        Free,
    }

    pub enum Turning {
        /// It cannot turn about this axis.
        Locked,
        /// It turns between two angles.
        Limited(TurnLimits),
        /// It turns by any angle.
        Free,
    }
}

impl TurnLimits {
    pub fn firm(min: f32, max: f32) -> Self {
        Self { min, max, soft: None }
    }
}

impl TravelLimits {
    pub fn firm(min: f32, max: f32) -> Self {
        Self { min, max, soft: None }
    }
}
