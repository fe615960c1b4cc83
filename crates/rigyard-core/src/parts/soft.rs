use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::field::{Field, Setting, Visitor};
use super::{LayerName, MaterialName, ObjectId, Table};
use crate::geometry::PortableMath;

settings! {
    pub struct Volume {
        /// The volume that it seeks, against that of its mesh. Below 1 it shrivels; above, it swells.
        inflation: f32 = 1.0 => INFLATION,
        /// The pressure that it would push back with if squeezed to nothing. Too low and it goes flat
        /// under its own weight; too high and it lands like a full water bag.
        firmness: f32 = 1e5 => PRESSURE,
    }

    pub struct Tethers {
        /// How much farther from its nearest pin a point may go than the mesh lets it at rest. At 0
        /// long cloth never sags; too high and they do nothing.
        slack: f32 = 0.0 => STRAIN,
    }

    pub struct Tearing {
        /// An edge rips when it is longer by this share. Too low and it falls apart under its own
        /// weight; too high and it stretches like gum first.
        strain: f32 = 0.3 => TEAR_STRAIN,
    }

    pub struct Cage {
        /// The distance between the cage's points. Too small and it is as slow as the mesh; too large
        /// and thin parts go stiff and sink into things.
        spacing: f32 = 0.1 => SIZE,
    }

    pub struct Backstop {
        /// How far from the body's skin the cloth is stopped, or less where it is modelled nearer. Too small
        /// and the body shows through between its points; too large and it cannot settle on the body.
        gap: f32 = 0.02 => MARGIN,
    }

    pub struct Worn {
        /// Multiplies every painted distance. At 0 the mesh is only skinned, and is not simulated.
        weight: f32 = 1.0 => FRACTION,
        /// How far a fully painted point may stray from its skinned place. Too small and the cloth moves
        /// like a board; too large and it can fly over its wearer's head.
        max_distance: f32 = 0.5 => DISTANCE,
        /// Keeps each point out of the skin that is behind it, more exactly than capsules can.
        backstop: Option<Backstop> = Some(Backstop::default()),
        /// How many times each edge is halved. Too few and it has no folds; each costs four times as much.
        refine: u32 = 0 => HALVINGS,
    }

    /// Makes an object's mesh a net of points and sticks.
    pub struct SoftBody {
        /// Makes it cloth on a skin or a bone: each point stays within a painted distance of its skinned place.
        worn: Option<Worn> = None,
        /// Of the whole, shared among the points by area. Too light and the wind takes it, and heavy
        /// bodies stretch it; too heavy and it sags.
        mass: f32 = 1.0 => MASS,
        /// The stiffness of each edge. Too low and it sags like a rubber sheet. Past what the substeps
        /// can resolve, more changes nothing.
        stretch: f32 = 1e5 => EDGE_STIFFNESS,
        /// The stiffness of the diagonals of each quad. At 0 it hangs like a net; too high and it
        /// creases like paper.
        shear: f32 = 200.0 => STIFFNESS,
        /// The stiffness of the sticks that span each fold. At 0 it crumples; too high and it stands
        /// like card.
        bend: f32 = 5.0 => STIFFNESS,
        /// The stiffness of all the sticks through its inside, together. At 0 it is a hollow skin; too
        /// high and it does not wobble.
        bracing: f32 = 0.0 => STIFFNESS,
        /// How hard the whole is drawn back to its shape. At 0 a dent can stay; too high and it is rigid.
        shape_memory: f32 = 0.0 => STIFFNESS,
        /// How hard it is drawn to its shape as that is squashed and sheared, which irons out dents and
        /// leaves the wobble. At 0 a solid's skin crumples; too high and it cannot bend.
        evenness: f32 = 0.0 => STIFFNESS,
        /// Keeps the volume of a closed mesh, or blows it up.
        volume: Option<Volume> = None,
        /// Limits each point's distance from its nearest pin, which keeps hanging cloth from stretching.
        tethers: Option<Tethers> = Some(Tethers::default()),
        /// Lets it rip. Tethers take the load off the edges, so switch them off too.
        tearing: Option<Tearing> = None,
        /// Calms wobbles and ripples, without slowing its flight. At 0 it quivers for long; too high and
        /// it moves like dough.
        damping: f32 = 1.0 => DAMPING,
        /// Evens out the motion of neighbouring points, which calms small ripples and spares broad ones.
        /// At 0 its surface shivers after a blow; too high and it moves like wet leather.
        viscosity: f32 = 0.0 => DAMPING,
        /// Slows all its motion. At 0 it swings for long; too high and it falls as if through syrup.
        drag: f32 = 0.0 => DAMPING,
        /// How much the air and wind push on its faces. At 0 it is in a vacuum; too high and it floats.
        air: f32 = 1.0 => GRIP,
        /// How unsteady it finds the wind. At 0 a flag stands still; at 1 it thrashes.
        gusts: f32 = 0.4 => FRACTION,
        /// Multiplies gravity. Below 0 it rises, like a balloon.
        gravity_factor: f32 = 1.0 => FACTOR,
        /// How it is moving at the start, in the world's axes.
        velocity: Vec3 = Vec3::ZERO => VELOCITY,
        /// The gap that it keeps from other things. Too small and they show through; too large and it hovers.
        thickness: f32 = 0.01 => SKIN,
        /// Keeps it from passing through itself. It takes several times as long.
        self_collision: bool = false,
        /// Lets it meet other soft bodies that have this on too.
        soft_collision: bool = false,
        /// Decides what it can touch, through the matrix in the Layers panel.
        layer: LayerName = LayerName::default(),
        /// Its friction and bounce.
        material: MaterialName = MaterialName::default(),
        /// Solver passes in a tick. Too few and it stretches, most of all under a heavy load; each costs time.
        substeps: u32 = 16 => STEPS,
        /// Simulates a coarser net, on which the mesh rides.
        cage: Option<Cage> = None,
        edits: SoftEdits = SoftEdits::default(),
    }
}

/// What has been done to single points and sticks. A row starts with the key of a point, or of both
/// ends of a stick: its place in the mesh, in steps of `grid`. So an edit finds its point again in a
/// new export, whatever the order of the vertices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SoftEdits {
    /// In the mesh's own units. Zero until the first edit.
    pub grid: f32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<Pins>,
    /// Then a factor, as a level.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub stiffness: Table<4>,
    /// Then a factor, as a level.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub mass: Table<4>,
    /// Then the share of a worn cloth's `max_distance` that the point may stray, in thousandths.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub distance: Table<4>,
    /// Then how far its place of rest was moved.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub moved: Table<6>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub added: Table<6>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub cut: Table<6>,
    /// Then a factor on the rest length, in thousandths.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub lengths: Table<7>,
    /// Then how far from its place of rest it starts.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub pose: Table<6>,
    /// The point whose velocity is plotted.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub watched: Table<3>,
}

/// Points that are held by one thing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pins {
    /// A body or a bone. `None` stands for the world.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<ObjectId>,
    pub points: Table<3>,
}

/// A painted factor, in hundredths of a power of ten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Level(pub i32);

impl Level {
    /// Ten thousand times.
    pub const MAX: i32 = 400;

    pub fn of(factor: f32) -> Self {
        Self(((factor.portable_log10() * 100.0).round() as i32).clamp(-Self::MAX, Self::MAX))
    }

    pub fn factor(self) -> f32 {
        if self.0 == 0 {
            1.0
        } else {
            10_f32.portable_powf(self.0.clamp(-Self::MAX, Self::MAX) as f32 / 100.0)
        }
    }
}

/// Shows only what the pins hold on to, so that deleting and pasting objects keep those right.
impl Setting for SoftEdits {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        const NAMES: [&str; 8] = [
            "pinned_to",
            "pinned_to_2",
            "pinned_to_3",
            "pinned_to_4",
            "pinned_to_5",
            "pinned_to_6",
            "pinned_to_7",
            "also_pinned_to",
        ];
        for (index, pins) in self.pins.iter_mut().enumerate() {
            let name = NAMES[index.min(NAMES.len() - 1)];
            pins.to.visit(
                &field.parent.unwrap_or(field).child(name, "The body or bone that holds this group of pins."),
                visitor,
            );
        }
    }
}

/// How large a soft body is, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    /// The longest side of its box.
    pub length: f32,
    pub area: f32,
    /// What its surface wraps, or a guess if that is open.
    pub volume: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoftPreset {
    Silk,
    Canvas,
    Rope,
    Jelly,
    Rubber,
    Balloon,
}

impl SoftPreset {
    pub const ALL: [Self; 6] =
        [Self::Silk, Self::Canvas, Self::Rope, Self::Jelly, Self::Rubber, Self::Balloon];

    pub fn help(self) -> &'static str {
        match self {
            Self::Silk => "Light cloth that floats down and falls in fine folds",
            Self::Canvas => "Heavy cloth with broad folds",
            Self::Rope => "Heavy, limp and hard to stretch",
            Self::Jelly => "A solid that slumps and wobbles",
            Self::Rubber => "A firm solid that springs back",
            Self::Balloon => "A thin skin under pressure, which rises",
        }
    }

    /// The settings for a body of this size. Edits, the cage, how it is worn and what it collides with are kept.
    pub fn applied(self, to: &SoftBody, extent: Extent) -> SoftBody {
        let kept = SoftBody {
            worn: to.worn.clone(),
            velocity: to.velocity,
            thickness: to.thickness,
            self_collision: to.self_collision,
            soft_collision: to.soft_collision,
            layer: to.layer.clone(),
            material: to.material.clone(),
            cage: to.cage.clone(),
            edits: to.edits.clone(),
            ..SoftBody::default()
        };
        let kilograms = |mass: f32| two_figures(mass.clamp(1e-3, 1e8));
        // Stiffness is in units of the spring that the body's own weight stretches by its own size,
        // so that a large jelly slumps as much as a small one.
        let solid = |density: f32, firm: f32, damping: f32| {
            let (mass, size) = (kilograms(extent.volume * density), extent.volume.portable_cbrt().max(0.01));
            let spring = |times: f32| two_figures((times * firm * mass * 9.81 / size).clamp(1e-3, 1e11));
            SoftBody {
                mass,
                stretch: spring(0.2),
                shear: spring(0.2),
                bend: spring(0.1),
                bracing: spring(8.0),
                shape_memory: spring(3.0),
                evenness: spring(50.0),
                viscosity: 25.0,
                volume: Some(Volume {
                    firmness: two_figures((spring(60.0) / size).min(1e11)),
                    inflation: 1.0,
                }),
                tethers: None,
                damping,
                ..kept.clone()
            }
        };
        match self {
            Self::Silk => SoftBody {
                mass: kilograms(extent.area * 0.06),
                shear: 2.0,
                bend: 0.02,
                damping: 0.5,
                viscosity: 5.0,
                ..kept
            },
            Self::Canvas => SoftBody {
                mass: kilograms(extent.area * 0.5),
                shear: 500.0,
                bend: 30.0,
                damping: 2.0,
                ..kept
            },
            Self::Rope => SoftBody {
                mass: kilograms((extent.area * 4.0).max(extent.length * 0.1)),
                stretch: 1e6,
                bend: 20.0,
                drag: 0.2,
                substeps: 32,
                ..kept
            },
            Self::Jelly => solid(400.0, 2.0, 2.0),
            Self::Rubber => SoftBody { substeps: 24, ..solid(600.0, 25.0, 3.0) },
            Self::Balloon => SoftBody {
                // With the air inside, which has to be moved too.
                mass: kilograms(extent.area * 0.03 + extent.volume * 1.2),
                stretch: 60.0,
                shear: 60.0,
                bend: 2.0,
                volume: Some(Volume { inflation: 1.2, firmness: 5e3 }),
                tethers: None,
                damping: 6.0,
                gravity_factor: -0.3,
                ..kept
            },
        }
    }
}

pub fn two_figures(value: f32) -> f32 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
