//! What the timeline's lowest band shows: a character's footing, or a walker's or a limb's status.

use egui::Color32;

use crate::analysis::walkers::describe;
use crate::editor::Run;
use crate::editor::limbs::PosedLimb;
use crate::physics::{BodyIndex, Frame};
use crate::ui::Cx;

#[derive(Clone, Copy)]
pub(crate) enum Band {
    Footing(BodyIndex),
    Limb(usize),
    Walker(usize),
}

impl Band {
    /// For what is selected, or else for the only character or limb.
    pub(crate) fn choose(cx: &Cx, run: &Run) -> Option<Self> {
        let def = &run.scene.def;
        let limb = cx.editor.selected_limb().and_then(|id| def.limb_of(id)).map(Self::Limb);
        let character =
            cx.editor.selected_character().and_then(|(id, _)| run.moment.world.cooked().body_of(id));
        let of_character = |body| def.walker_on(body).map_or(Self::Footing(body), Self::Walker);
        limb.or(character.map(of_character)).or(match (&run.moment.frame.characters[..], def.limbs.len()) {
            ([(body, _)], _) => Some(of_character(*body)),
            ([], 1) => Some(Self::Limb(0)),
            _ => None,
        })
    }

    pub(crate) fn colour(self, cx: &Cx, frame: &Frame) -> Option<Color32> {
        Some(match self {
            Self::Footing(body) => cx.colours.of_footing(frame.character(body)?.footing),
            Self::Walker(walker) => cx.colours.of_walker_status(frame.walkers.get(walker)?.status),
            Self::Limb(limb) => cx.colours.of_limb_status(frame.limbs.get(limb)?.status),
        })
    }

    pub(crate) fn words(self, run: &Run, frame: &Frame) -> Option<String> {
        Some(match self {
            Self::Footing(body) => format!("{:?}", frame.character(body)?.footing),
            Self::Walker(walker) => {
                describe(&run.scene, &run.scene.def.walkers[walker], frame.walkers.get(walker)?)
            }
            Self::Limb(limb) => PosedLimb { def: &run.scene.def.limbs[limb], report: frame.limbs.get(limb)? }
                .status(&run.scene),
        })
    }
}
