use std::fmt;

use serde::{Deserialize, Serialize};

use super::field::section;
use super::{LayerName, MaterialName};

/// An sRGB colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub(crate) const GREY: Self = Self::hex(0xb4b8bf);

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }

    /// A colour for the `index`th entry of a list, far from its neighbours'.
    pub fn nth(index: usize) -> Self {
        const WHEEL: [u32; 8] =
            [0xb4b8bf, 0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0x0072b2, 0xd55e00];
        Self::hex(WHEEL[index % WHEEL.len()])
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        colour.to_string()
    }
}

impl TryFrom<String> for Colour {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
        let rgb = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        rgb.map(Self::hex).ok_or_else(|| format!("{text:?} is not a colour such as \"#ff8800\""))
    }
}

choice! {
    /// How the values of two touching materials become one.
    #[derive(Copy, Eq)]
    pub enum Combine {
        /// The other material decides. If it does not either, the average.
        Any,
        /// Halfway between the two values.
        Average,
        /// The lower value: ice is slippery against anything.
        Minimum,
        /// The higher value: rubber bounces off anything.
        Maximum,
        /// The product of the two values.
        Multiply,
    }

    /// Which of two combine modes wins.
    #[derive(Copy, Eq)]
    pub enum CombinePriority {
        /// Maximum, then multiply, minimum and average, as in Unity and Rapier.
        Unity,
        /// Average, then minimum, maximum and multiply, as in glTF's physics extensions.
        Gltf,
    }
}

impl CombinePriority {
    /// The mode that applies between two materials.
    pub fn winner(self, a: Combine, b: Combine) -> Combine {
        use Combine::{Average, Maximum, Minimum, Multiply};
        let order = match self {
            Self::Unity => [Maximum, Multiply, Minimum, Average],
            Self::Gltf => [Average, Minimum, Maximum, Multiply],
        };
        order.into_iter().find(|&mode| mode == a || mode == b).unwrap_or(Average)
    }
}

impl Combine {
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Any | Self::Average => (a + b) * 0.5,
            Self::Minimum => a.min(b),
            Self::Maximum => a.max(b),
            Self::Multiply => a * b,
        }
    }
}

settings! {
    /// How a surface grips and bounces.
    pub struct Material {
        name: MaterialName = "".into(),
        /// Grip at rest. A body stays on a slope whose tangent is below this. Too low and things creep
        /// away; too high and they tip over before they slide.
        static_friction: f32 = 0.6 => FRICTION,
        /// Grip while sliding, usually no more than the static one. At 0 a slide never ends.
        dynamic_friction: f32 = 0.6 => FRICTION,
        /// The share of an impact's speed that comes back. 0 is clay; near 1 a ball takes long to settle.
        bounce: f32 = 0.0 => FRACTION,
        /// How this friction and the other surface's become one.
        friction_combine: Combine = Combine::Any,
        /// How this bounce and the other surface's become one.
        bounce_combine: Combine = Combine::Any,
        /// Shown when the level is coloured by material.
        colour: Colour = Colour::GREY,
    }

    /// A named group of colliders, and the groups that it passes through.
    pub struct Layer {
        name: LayerName = "".into(),
        /// Layers that this one does not collide with. It is enough for either of a pair to list the other.
        ignores: Vec<LayerName> = Vec::new(),
        /// Shown when the level is coloured by layer.
        colour: Colour = Colour::GREY,
    }
}
section!(Material, "material");
section!(Layer, "layer");

/// What two materials come to where they touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pairing {
    pub static_friction: f32,
    pub dynamic_friction: f32,
    pub bounce: f32,
}

impl Material {
    pub fn named(name: MaterialName) -> Self {
        Self { name, ..Self::default() }
    }

    /// Rough values for dry surfaces, tuned to feel like their names.
    pub fn presets() -> [Self; 5] {
        let preset = |name: &str, static_friction, dynamic_friction, bounce, colour| Self {
            static_friction,
            dynamic_friction,
            bounce,
            colour: Colour::hex(colour),
            ..Self::named(name.into())
        };
        [
            Self { friction_combine: Combine::Minimum, ..preset("Ice", 0.08, 0.03, 0.05, 0x9ad8f5) },
            Self { bounce_combine: Combine::Maximum, ..preset("Rubber", 1.1, 0.9, 0.8, 0xcc79a7) },
            preset("Wood", 0.5, 0.35, 0.25, 0xc8934a),
            preset("Metal", 0.45, 0.3, 0.15, 0x5f87b3),
            preset("Stone", 0.75, 0.6, 0.1, 0x7d8a74),
        ]
    }

    pub fn paired(&self, other: &Self, priority: CombinePriority) -> Pairing {
        let friction = priority.winner(self.friction_combine, other.friction_combine);
        Pairing {
            static_friction: friction.apply(self.static_friction, other.static_friction),
            dynamic_friction: friction.apply(self.dynamic_friction, other.dynamic_friction),
            bounce: priority
                .winner(self.bounce_combine, other.bounce_combine)
                .apply(self.bounce, other.bounce),
        }
    }
}

impl Layer {
    /// Layers are bits of a `u32`.
    pub const MAX: usize = 32;

    pub fn named(name: LayerName) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn meets(&self, other: &Self) -> bool {
        !self.ignores.contains(&other.name) && !other.ignores.contains(&self.name)
    }
}
