use glam::Vec3;

use super::{LayerName, MaterialName, Repeat};
use crate::geometry::Solid;

settings! {
    pub struct CharacterCapsule {
        /// From the axis to the surface. Too low and it slips into cracks; too high and doors stop it.
        radius: f32 = 0.3 => STATURE,
        /// The total height, never less than twice the radius. Too high and lintels stop it.
        height: f32 = 1.8 => STATURE,
    }

    pub struct CharacterSphere {
        /// From the centre to the surface. Too low and it slips into cracks; too high and doors stop it.
        radius: f32 = 0.5 => STATURE,
    }

    pub struct CharacterEllipsoid {
        /// Half its width, height and depth. It turns as the character does, so one much deeper than
        /// wide cannot turn round in a corridor.
        radii: Vec3 = Vec3::new(0.35, 0.9, 0.35) => STATURE,
    }

    /// A walk through points on the floor.
    pub struct Patrol {
        /// Where it walks from its start, in its own axes at the start. Their heights matter only in
        /// finding the way, where they choose among the floors.
        waypoints: Vec<Vec3> = vec![Vec3::new(0.0, 0.0, 3.0)] => POSITION,
        /// The share of its speed that it walks at. At 0 it never sets off.
        pace: f32 = 1.0 => FRACTION,
        /// How long it stands at each point.
        wait: f32 = 0.0 => DURATION,
        /// What it does at the last waypoint.
        repeat: Repeat = Repeat::BackAndForth,
        /// Goes round obstacles, jumps, takes lifts and gives way to others. Without it, it heads straight for each point.
        find_way: bool = false,
        /// The deepest drop that it takes in finding the way. At 0 it never jumps down.
        deepest_drop: f32 = 3.0 => DISTANCE,
        /// Stands still until a rule starts it.
        parked: bool = false,
    }

    /// Something that walks. The object's origin is at its feet and its front is +Z. It stands upright
    /// and takes no scale.
    pub struct Character {
        /// The form that it collides with.
        shape: CharacterShape = CharacterShape::default(),
        /// The gap that it keeps from everything. Too low and other solvers see it touch walls; too high
        /// and it stops short of them and no longer fits through doors.
        skin: f32 = 0.02 => SKIN,
        /// The highest ledge that it walks up. Too low and stairs stop it; too high and it walks over
        /// furniture.
        step: f32 = 0.3 => STEP_HEIGHT,
        /// The steepest floor that it stands on. Too low and it slides off ramps; too high and it walks
        /// up cliffs.
        slope_limit: f32 = 45.0 => SLOPE,
        /// The deepest drop that it follows without leaving the floor. Too low and it hops down stairs;
        /// too high and it is yanked down ledges.
        snap: f32 = 0.3 => STEP_HEIGHT,
        /// Its speed over the ground at full input. A brisk walk is 2 and a sprint 8.
        speed: f32 = 5.0 => SPEED,
        /// Its upward speed as it jumps. Under Earth's gravity 4.5 clears a metre; at 0 it cannot jump.
        jump: f32 = 4.5 => SPEED,
        /// A jump from a ramp rises as far as one from level ground. Without it the speed of the climb is added, and a
        /// run up a ramp clears walls that were meant to hold it in.
        even_jumps: bool = false,
        /// How fast input changes its course in the air. At 0 a jump cannot be steered; too high and it
        /// turns on the spot in mid-air.
        air_control: f32 = 30.0 => CONTROL,
        /// Multiplies the floor's friction, which holds it against wind and knocks. Too low and a breeze
        /// slides it away; too high and nothing moves it.
        grip: f32 = 1.0 => GRIP,
        /// What wind and knocks have to move, and what it weighs on a body. Too low and it blows away.
        mass: f32 = 80.0 => MASS,
        /// The most that it pushes a dynamic body with. Too low and crates are walls; too high and it
        /// shoves boulders aside.
        push_strength: f32 = 400.0 => FORCE,
        /// Which way it turns.
        facing: Facing = Facing::default(),
        /// How fast it turns. Too low and it lags behind its input; too high and it flicks round.
        turn_speed: f32 = 720.0 => TURN_RATE,
        /// Decides what it can touch, through the matrix in the Layers panel.
        layer: LayerName = LayerName::default(),
        /// Its friction and bounce, in the air and while it skids.
        material: MaterialName = MaterialName::default(),
        /// Walks through waypoints whenever no take drives it.
        route: Option<Patrol> = None,
    }
}

choice! {
    pub enum CharacterShape {
        /// An upright cylinder with round ends: the usual choice.
        Capsule(CharacterCapsule),
        /// A ball.
        Sphere(CharacterSphere),
        /// A stretched ball, for what is long, flat or tapered.
        Ellipsoid(CharacterEllipsoid),
    }

    #[derive(Copy, Eq)]
    pub enum Facing {
        /// The way that its driver looks, wherever it goes. On waypoints, the way that it walks.
        Steered,
        /// The way that it walks.
        Travel,
        /// It turns only with what it stands on.
        Fixed,
    }
}

impl CharacterShape {
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::Capsule(CharacterCapsule { radius, height })
    }

    pub fn sphere(radius: f32) -> Self {
        Self::Sphere(CharacterSphere { radius })
    }

    pub fn ellipsoid(radii: Vec3) -> Self {
        Self::Ellipsoid(CharacterEllipsoid { radii })
    }

    /// The shape about its own centre.
    pub fn solid(&self) -> Solid {
        match *self {
            Self::Capsule(CharacterCapsule { radius, height }) => {
                Solid::Capsule { radius, half_segment: (height * 0.5 - radius).max(0.0) }
            }
            Self::Sphere(CharacterSphere { radius }) => Solid::sphere(radius),
            Self::Ellipsoid(CharacterEllipsoid { radii }) => Solid::Ellipsoid { radii },
        }
    }

    /// Half its width, height and depth.
    pub fn half_size(&self) -> Vec3 {
        self.solid().bounds().max
    }
}

impl Character {
    /// What a character starts with when it is made. A file that leaves a field out means [`Self::default`].
    pub fn fresh() -> Self {
        Self { even_jumps: true, ..Self::default() }
    }
    /// From the feet to the centre of the shape, which floats a skin above them.
    pub fn centre(&self) -> Vec3 {
        Vec3::Y * (self.shape.half_size().y + self.skin)
    }

    /// Our defaults, and those of two engines for the settings that they have.
    pub fn presets() -> [(&'static str, Self); 3] {
        let shape = CharacterShape::capsule(0.5, 2.0);
        [
            ("Rigyard", Self::default()),
            ("Unity", Self { shape: shape.clone(), skin: 0.08, ..Self::default() }),
            ("Godot", Self { shape, skin: 0.001, step: 0.0, snap: 0.1, ..Self::default() }),
        ]
    }
}
