use glam::Vec3;

settings! {
    #[derive(Copy)]
    pub struct Inertia {
        /// How hard it is to turn about each of three axes through its centre of mass. Too low and a
        /// touch sets it whirling; too high and it never tips.
        moments: Vec3 = Vec3::ONE => INERTIA,
        /// How those axes are turned on the body.
        rotation: Vec3 = Vec3::ZERO => ANGLE,
    }

    #[derive(Copy)]
    pub struct Dynamics {
        /// Its whole mass. Switch it off to work the mass out from the density. A body that holds up
        /// one a hundred times heavier gets squashed.
        mass: Option<f32> = None => MASS,
        /// Gives the mass when none is set. Water is 1000 and pine 500.
        density: f32 = 500.0 => DENSITY,
        /// Moves the centre of mass from where its shapes put it. Low makes it right itself; high, topple.
        centre_of_mass: Vec3 = Vec3::ZERO => POSITION,
        /// Sets how hard it is to turn. Switch it off to work that out from its shapes and mass.
        inertia: Option<Inertia> = None,
        /// Slows its travel. Too high and it falls as if through syrup.
        linear_damping: f32 = 0.0 => DAMPING,
        /// Slows its spin. At 0 a ball rolls for ever; too high and it skids.
        angular_damping: f32 = 0.05 => DAMPING,
        /// Multiplies gravity. At 0 it floats, and below 0 it is a balloon.
        gravity_factor: f32 = 1.0 => FACTOR,
        /// Its velocity at the start, in world axes.
        velocity: Vec3 = Vec3::ZERO => VELOCITY,
        /// Its spin at the start, about the world axes.
        spin: Vec3 = Vec3::ZERO => SPIN,
        /// World axes along which it cannot move.
        lock_position: Axes = Axes::default(),
        /// World axes about which it cannot turn.
        lock_rotation: Axes = Axes::default(),
        /// Fast bodies are always swept against the level. This sweeps it against moving bodies too, at
        /// some cost: use it for bullets.
        continuous: bool = false,
        /// Lets it stop being simulated once it is still, until something touches it.
        can_sleep: bool = true,
    }

    /// A route through points.
    pub struct Route {
        /// Where it goes from its start, in its own axes at the start.
        waypoints: Vec<Vec3> = vec![Vec3::new(0.0, 2.0, 0.0)] => POSITION,
        /// Its mean speed between two stops. Too high and it flings its load.
        speed: f32 = 1.0 => SPEED,
        /// How long it waits at each point.
        wait: f32 = 0.5 => DURATION,
        /// What it does at the last waypoint.
        repeat: Repeat = Repeat::BackAndForth,
        /// Starts and stops gently. Without it a lift tosses its load as it stops.
        ease: bool = true,
    }

    /// A turn about an axis through the object's origin.
    pub struct Turn {
        /// The axis, in the object's own axes.
        axis: Vec3 = Vec3::Y,
        /// How fast it turns. Too high and it bats things away.
        speed: f32 = 45.0 => SPIN,
        /// Turns this far and back again, like a door. Switch it off to turn for ever.
        swing: Option<f32> = None => CONE_ANGLE,
        /// Stays at the end of its swing, until a rule sends it back.
        once: bool = false,
    }

    pub struct Kinematics {
        /// Follows waypoints, like a lift. Drag them in the viewport.
        route: Option<Route> = None,
        /// Turns, like a turntable or a door.
        turn: Option<Turn> = None,
        /// Stands still until a rule starts it.
        parked: bool = false,
    }
}

choice! {
    /// How an object, with all the colliders on and under it, moves.
    pub enum Body {
        /// Moved by gravity and contacts.
        Dynamic(Dynamics),
        /// Follows its own route and pushes whatever is in the way.
        Kinematic(Kinematics),
        /// Never moves, even under a parent that does.
        Static,
    }

    #[derive(Copy)]
    pub enum Repeat {
        /// Returns the way it came.
        BackAndForth,
        /// Goes straight on to its start.
        Loop,
        /// Stops there.
        Once,
    }
}

/// A switch for each of X, Y and Z.
pub type Axes = [bool; 3];
