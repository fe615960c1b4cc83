//! Places in the tables of a definition.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyIndex(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderIndex(pub usize);

/// A bone, by its place among all those of its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoneRef(pub usize);

/// A set of layers, by their place in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerMask(pub u32);

impl LayerMask {
    pub const ALL: Self = Self(u32::MAX);

    pub fn has(self, layer: u8) -> bool {
        self.0 >> layer & 1 != 0
    }

    /// From whether each layer is in it. Layers that a prefab adds later are in it too.
    pub fn of(layers: impl Iterator<Item = bool>) -> Self {
        Self(!layers.enumerate().map(|(index, is_in)| u32::from(!is_in) << index).sum::<u32>())
    }
}
