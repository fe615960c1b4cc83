//! Inputs that a person gives while the run plays, and how they become takes.

use glam::Vec3;

use crate::parts::{Drive, Grab, Input, ObjectId, Steer, Take, Tick, rounded};

/// What a person is doing to a body right now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hand {
    /// Pulls a point of the body, in its own axes, toward a point of the world.
    Grab {
        object: ObjectId,
        point: Vec3,
        target: Vec3,
    },
    Drive {
        object: ObjectId,
        steer: Steer,
    },
}

impl Hand {
    /// The take with what the hand does at `tick` added to it. After a seek it starts afresh.
    pub(super) fn record(&self, take: Option<Take>, tick: Tick) -> Take {
        let so_far = take.filter(|take| take.end() == tick);
        let start = so_far.as_ref().map_or(tick, |take| take.start);
        match (*self, so_far.map(|take| take.input)) {
            (Self::Grab { object, point, target }, so_far) => {
                let earlier = if let Some(Input::Grab(grab)) = &so_far { &grab.targets[..] } else { &[] };
                let targets = earlier.iter().copied().chain([rounded(target, 1e3)]).collect();
                Take { object, start, input: Input::Grab(Grab { point: rounded(point, 1e3), targets }) }
            }
            (Self::Drive { object, steer }, so_far) => {
                let mut drive = if let Some(Input::Drive(drive)) = so_far { drive } else { Drive::default() };
                drive.push(steer);
                Take { object, start, input: Input::Drive(drive) }
            }
        }
    }
}

/// Records `new` over what the same kind of input did to its object from that tick on.
pub fn with_take(takes: &[Take], new: &Take) -> Vec<Take> {
    let cut = |take: &Take| {
        // A limb's target that a game aims would overrule the hand.
        let alike = std::mem::discriminant(&take.input) == std::mem::discriminant(&new.input)
            || matches!((&take.input, &new.input), (Input::Aim(_), Input::Grab(_)));
        if take.object != new.object || !alike || take.end() <= new.start {
            return Some(take.clone());
        }
        let mut take = take.clone();
        take.cut_at(new.start).then_some(take)
    };
    takes.iter().filter_map(cut).chain([new.clone()]).collect()
}
