use glam::Vec3;

settings! {
    pub struct Wind {
        /// The air's velocity, in the object's own axes. It drags light, wide bodies most: a gale of
        /// 20 barely moves a crate.
        velocity: Vec3 = Vec3::new(0.0, 20.0, 0.0) => VELOCITY,
        /// Makes it a fan: the air slows to nothing this far downwind of where it enters the zone.
        reach: Option<f32> = None => SIZE,
    }

    pub struct Magnet {
        /// The pull toward the object's origin, whatever the mass. Above gravity it lifts; below 0 it repels.
        strength: f32 = 20.0 => ACCELERATION,
        /// The pull fades to nothing at this distance. Switch it off for an even pull.
        reach: Option<f32> = None => SIZE,
        /// Slows what it holds. At 0 things orbit it for ever.
        damping: f32 = 1.0 => DAMPING,
    }

    pub struct Conveyor {
        /// How the surface moves, in the object's own axes. It carries things by friction, so a
        /// slippery one is slow to get them going.
        velocity: Vec3 = Vec3::new(1.5, 0.0, 0.0) => VELOCITY,
    }

    pub struct BouncePad {
        /// What touches it leaves at this speed in this direction, in the object's own axes.
        launch: Vec3 = Vec3::new(0.0, 8.0, 0.0) => VELOCITY,
    }
}

choice! {
    /// What an object's colliders do to the bodies in or on them.
    pub enum Zone {
        /// Blows on what is inside the object's triggers.
        Wind(Wind),
        /// Pulls what is inside the object's triggers.
        Magnet(Magnet),
        /// Carries what rests on the object's solid colliders.
        Conveyor(Conveyor),
        /// Launches what touches the object's solid colliders.
        BouncePad(BouncePad),
    }
}

impl Zone {
    /// Whether it acts inside triggers, as against on the surface of solid colliders.
    pub fn fills_triggers(&self) -> bool {
        matches!(self, Self::Wind(_) | Self::Magnet(_))
    }
}
