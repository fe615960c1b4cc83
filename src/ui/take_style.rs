//! How each kind of take is shown, wherever the window names it.

use egui::Color32;
use glam::Vec3;

use super::theme::Colours;
use super::widgets::humanised;
use crate::geometry::Clip;
use crate::parts::field::Choice;
use crate::parts::quantity::{short, with_unit};
use crate::parts::{Input, ObjectId, PlayClip, RagdollMode, Take};
use crate::sim::Scene;
use crate::wording::counted;

/// That of what it acts on.
pub(crate) fn colour(input: &Input, colours: &Colours) -> Color32 {
    match input {
        Input::Grab(_) => colours.selected,
        Input::Drive(_) => colours.character,
        Input::Teleport(_) | Input::Push(_) | Input::SetRagdoll(_) => colours.dynamic,
        Input::Move(_) => colours.kinematic,
        Input::Aim(_) | Input::Release | Input::SetWeight(_) => colours.limb,
        Input::PlayClip(_) | Input::StopClip(_) | Input::Pose(_) => colours.limb,
        Input::Disable | Input::Enable | Input::ChangeLayer(_) => colours.weak,
        Input::Spawn(_) => colours.fixed,
        Input::SetFlag(_) => colours.trigger,
        Input::Despawn => colours.problem,
    }
}

/// Such as "Play clip Hero".
pub(crate) fn title(scene: &Scene, take: &Take) -> String {
    format!("{} {}", humanised(take.input.chosen_name()), scene.name(take.object))
}

pub(crate) fn help(input: &Input) -> &'static str {
    input.options()[input.chosen()].help.trim()
}

pub(crate) fn tip(scene: &Scene, take: &Take) -> String {
    format!("Tick {}\n{}\n{}", take.start, title(scene, take), summary(scene, take))
}

/// `None` if the model has no such clip.
pub(crate) fn clip_of<'a>(scene: &'a Scene, model: ObjectId, play: &PlayClip) -> Option<&'a Clip> {
    let skeleton = scene.skeleton_under(model)?;
    Some(&skeleton.clips[skeleton.clip_named(&play.clip)?])
}

pub(crate) fn clip_label(clip: &Clip) -> String {
    format!("{} ({:.2} s)", clip.name, clip.duration)
}

/// What it does, in a few words.
pub(crate) fn summary(scene: &Scene, take: &Take) -> String {
    let point =
        |at: Vec3| format!("({})", at.to_array().map(|x| short((x * 100.0).round() / 100.0)).join(", "));
    let fading = |seconds: f32| {
        if seconds > 0.0 { format!("{} s fade", short(seconds)) } else { "at once".to_owned() }
    };
    let lasting = || {
        let seconds = scene.def.settings.seconds(take.end() - take.start);
        format!("for {} s, to tick {}", short(seconds), take.end())
    };
    match &take.input {
        Input::Teleport(teleport) => format!("to {}", point(teleport.to)),
        Input::Disable => "out of the world".to_owned(),
        Input::Enable => "back into the world".to_owned(),
        Input::ChangeLayer(change) => format!("to {}", change.layer),
        Input::Grab(_) | Input::Drive(_) | Input::Move(_) | Input::Aim(_) => lasting(),
        Input::Pose(poses) => format!("{} {}", counted(poses.bones(), "bone", "bones"), lasting()),
        Input::Push(push) => {
            let place = if push.off_centre.is_some() { ", off centre" } else { "" };
            format!("{}{place}", with_unit(push.impulse.length(), "N·s"))
        }
        Input::Release if scene.def.limb_of(take.object).is_some() => "to its own target".to_owned(),
        Input::Release => "to its route".to_owned(),
        Input::SetWeight(weight) => format!("to {}, {}", short(weight.weight), fading(weight.fade)),
        Input::PlayClip(play) => {
            let clip = if play.clip.0.is_empty() { "its first clip" } else { &play.clip.0 };
            let speed = if play.speed == 1.0 { String::new() } else { format!(" × {}", short(play.speed)) };
            format!("{clip}{speed}, {}", fading(play.fade))
        }
        Input::StopClip(stop) => fading(stop.fade),
        Input::SetRagdoll(to) if to.mode == RagdollMode::Limp => "limp".to_owned(),
        Input::SetRagdoll(to) => format!("{}, {}", to.mode.chosen_name().to_lowercase(), fading(to.fade)),
        Input::Spawn(spawn) => format!("at {}", point(spawn.position)),
        Input::Despawn => "for good".to_owned(),
        Input::SetFlag(flag) => format!("{:?} {}", flag.name.0, flag.to.chosen_name().to_lowercase()),
    }
}
