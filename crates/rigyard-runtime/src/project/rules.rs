//! Rules that give the nodes of glTF files their collision, and the fits that were worked out for them.

use std::collections::BTreeMap;

use rigyard_core::parts::field::{Field, Section, Setting, Visitor};
use rigyard_core::parts::quantity::SIZE;
use rigyard_core::parts::{Collider, FitKind, LayerName, MaterialName, is_default};
use serde::{Deserialize, Serialize};

/// A node must meet all of a rule's conditions. Each outcome comes from the first rule that has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CollisionRule {
    /// A pattern for the node's name, or for its path if it has a `/`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// A pattern for the name of its material in the file.
    #[serde(skip_serializing_if = "is_default")]
    pub source_material: String,
    /// Its longest side, in metres.
    #[serde(skip_serializing_if = "is_default")]
    pub smaller_than: Option<f32>,
    #[serde(skip_serializing_if = "is_default")]
    pub larger_than: Option<f32>,

    #[serde(skip_serializing_if = "is_default")]
    pub collision: Option<RuleCollision>,
    /// In metres, in place of the level's.
    #[serde(skip_serializing_if = "is_default")]
    pub tolerance: Option<f32>,
    #[serde(skip_serializing_if = "is_default")]
    pub material: Option<MaterialName>,
    #[serde(skip_serializing_if = "is_default")]
    pub layer: Option<LayerName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleCollision {
    Off,
    /// What the file has, which is most often the drawn triangles.
    AsInFile,
    Fit(FitKind),
}

impl Section for CollisionRule {
    fn fields(&mut self, visitor: &mut Visitor) {
        let root = Field::root("rule");
        let lengths = [
            ("smaller_than", &mut self.smaller_than),
            ("larger_than", &mut self.larger_than),
            ("tolerance", &mut self.tolerance),
        ];
        lengths
            .into_iter()
            .for_each(|(name, length)| length.visit(&root.child(name, "").measuring(SIZE), visitor));
        self.material.iter_mut().for_each(|name| name.visit(&root.child("material", ""), visitor));
        self.layer.iter_mut().for_each(|name| name.visit(&root.child("layer", ""), visitor));
    }

    fn blank(&self) -> Box<dyn Section> {
        Box::new(Self::default())
    }
}

/// The colliders that rules ask for, by a hash of the mesh and of all else that the fit depends on. They are
/// saved so that a game need not fit anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedFits(pub BTreeMap<u64, Vec<Collider>>);

/// Valid ones have no NaN. With this, shared fits compare by their address first.
impl Eq for SavedFits {}

/// Whether a whole text fits a pattern, in any letter case. `*` stands for any letters, and `?` for one.
pub fn matches_pattern(pattern: &str, text: &str) -> bool {
    let [pattern, text] = [pattern, text].map(|it| it.to_lowercase().chars().collect::<Vec<_>>());
    let (mut at, mut read, mut last_star) = (0, 0, None);
    while read < text.len() {
        (at, read) = match (pattern.get(at), last_star) {
            (Some('*'), _) => *last_star.insert((at + 1, read)),
            (Some(&letter), _) if letter == '?' || letter == text[read] => (at + 1, read + 1),
            (_, Some((after, from))) => *last_star.insert((after, from + 1)),
            (_, None) => return false,
        };
    }
    pattern[at..].iter().all(|&letter| letter == '*')
}
