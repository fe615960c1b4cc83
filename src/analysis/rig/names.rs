//! What bones' names suggest. Shape decides, and these break its ties.

use crate::parts::Side;

/// A name as its words, in lower case: `DEF-upperArm.L` is `def`, `upper`, `arm` and `l`.
pub(in crate::analysis) struct Words(Vec<String>);

impl Words {
    pub(in crate::analysis) fn of(name: &str) -> Self {
        let words = heck::AsSnakeCase(name).to_string();
        Self(words.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).map(Into::into).collect())
    }

    pub(in crate::analysis) fn has(&self, wanted: &[&str]) -> bool {
        self.0.iter().any(|word| wanted.contains(&word.as_str()))
    }

    pub(super) fn side(&self) -> Option<Side> {
        let (left, right) = (self.has(&["l", "left"]), self.has(&["r", "right"]));
        (left != right).then_some(if left { Side::Left } else { Side::Right })
    }

    pub(super) fn is_twist(&self) -> bool {
        self.has(&["twist", "roll"])
    }

    /// It hangs on the body, and is no part of it.
    pub(in crate::analysis) fn is_accessory(&self) -> bool {
        self.has(&[
            "hair", "ponytail", "braid", "skirt", "dress", "coat", "cape", "cloak", "cloth", "ribbon",
            "scarf", "sleeve", "backpack",
        ])
    }
}
