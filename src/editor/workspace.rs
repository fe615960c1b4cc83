//! The panels, and the two sets of them that the window shows.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Workspace {
    #[default]
    Level,
    Rig,
}

impl Workspace {
    pub const ALL: [Self; 2] = [Self::Level, Self::Rig];

    /// Its label and tooltip.
    pub(super) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Level => {
                ("Level layout", "Shows a designer's panels: materials, layers, collision and the audit")
            }
            Self::Rig => ("Rig layout", "Shows a rigger's panels: plots, inputs, sweeps and the baseline"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Panel {
    Viewport,
    Outliner,
    Inspector,
    Materials,
    Layers,
    Baseline,
    Plots,
    Sweep,
    Checks,
    Contacts,
    Events,
    Move,
    Inputs,
    Pairs,
    Problems,
    Audit,
    Collision,
    Timing,
}

impl Panel {
    /// Those that a layout may lack.
    pub const OPTIONAL: [Self; 15] = {
        use Panel::*;
        [
            Audit, Baseline, Checks, Collision, Contacts, Events, Inputs, Layers, Pairs, Materials, Move,
            Plots, Problems, Sweep, Timing,
        ]
    };

    pub(crate) fn title(self) -> String {
        if self == Self::Pairs { "Material pairs".to_owned() } else { format!("{self:?}") }
    }
}
