//! Goes from one event, or change of status, to the next.

use crate::editor::Editor;
use crate::parts::Tick;
use crate::sim::signals::Subject;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeDirection {
    Back,
    On,
}

impl Editor {
    /// Among those of what is selected or pinned. With nothing selected, among all events.
    pub(super) fn step_to_event(&mut self, way: TimeDirection) {
        let Some(run) = self.run().cloned() else { return };
        let events = self.attended_events(&run).map(|event| event.tick);
        let subjects: Vec<_> =
            self.watched().iter().flat_map(|&id| Subject::all_of(&run.scene.def, id)).collect();
        let changes = (run.recording.frames(0).zip(run.recording.frames(0).skip(1)))
            .filter(|(before, now)| subjects.iter().any(|it| it.status(before) != it.status(now)))
            .map(|(_, now)| now.tick);
        let (ticks, now): (_, Tick) = (events.chain(changes), self.open.transport.playhead);
        let found = match way {
            TimeDirection::Back => ticks.filter(|&tick| tick < now).max(),
            TimeDirection::On => ticks.filter(|&tick| tick > now).min(),
        };
        match (found, way) {
            (Some(tick), _) => self.pause_at(tick),
            (None, TimeDirection::Back) => self.tell("Nothing happens before this tick".to_owned()),
            (None, TimeDirection::On) => {
                self.tell("Nothing more happens in the run so far; play on, or add a break".to_owned());
            }
        }
    }
}
