//! The tuning loop: a baseline to compare with, sweeps, checks, and stepping by events.

mod baseline;
mod checking;
mod stepping;
mod suggest;
mod sweep;
mod sweeping;

pub(crate) use baseline::Baseline;
pub use baseline::Parted;
pub(crate) use checking::with_leeway;
pub(crate) use suggest::{usual_happening, usual_measure, usual_signal};
pub use sweep::{Checks, Sweep, SweepAxis, Variant, VariantResult};
pub(crate) use sweeping::SweepResults;

use super::{Edit, Editor};
use crate::analysis::checks::words;
use crate::analysis::knob::Knob;
use crate::parts::{Bound, Break, Check, Condition, Measure, Span};

#[derive(Default)]
pub(super) struct Tuning {
    baseline: Option<Baseline>,
    checking: checking::Checking,
    sweeping: sweeping::Sweeping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TuneAction {
    PinBaseline,
    GoToParting,
    RestoreBaseline,
    ClearBaseline,
    PreviousEvent,
    NextEvent,
    RunSweep,
    AddCheck,
    AddBreak,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tune {
    /// Starts a new sweep of this number.
    Sweep(Knob),
    /// Makes it the second value of the sweep.
    SweepAlso(Knob),
    SetSweep(Sweep),
    ApplyVariant(usize),
    /// Under the name that says what it does.
    AddCheck(Measure, Span, Bound),
    AddBreak(Condition),
    /// Goes to the tick that decided a check, and selects its object.
    ShowCheck(usize),
}

impl TuneAction {
    /// Its label, tooltip and keys.
    pub(super) fn text(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::PinBaseline => (
                "Pin as baseline",
                "Keeps this run as ghosts and dashed lines, to compare your next edits with",
                &["Ctrl+B"],
            ),
            Self::GoToParting => (
                "Go to where the runs part",
                "Goes to the first tick that differs from the baseline",
                &["Shift+B"],
            ),
            Self::RestoreBaseline => {
                ("Restore the baseline", "Gives every value back what the baseline has", &[])
            }
            Self::ClearBaseline => ("Clear the baseline", "Stops comparing", &["Ctrl+Shift+B"]),
            Self::PreviousEvent => (
                "Previous event",
                "Goes back to the last event or change of status of the selection",
                &["Comma"],
            ),
            Self::NextEvent => {
                ("Next event", "Goes on to the next event or change of status of the selection", &["Period"])
            }
            Self::RunSweep => ("Run the sweep", "Runs every variant of the Sweep panel", &[]),
            Self::AddCheck => ("Add a check", "Saves a bound on a measure of the selection", &[]),
            Self::AddBreak => ("Add a break", "Pauses play when something happens to the selection", &[]),
        }
    }
}

impl Editor {
    pub(super) fn sync_tuning(&mut self) {
        self.follow_baseline();
        self.run_checks();
        self.date_sweep();
    }

    pub(super) fn why_not_tune(&self, action: TuneAction) -> Option<&'static str> {
        use TuneAction::*;
        let reason = match (action, self.baseline()) {
            (GoToParting | RestoreBaseline | ClearBaseline, None) => "Pin a baseline first",
            (RestoreBaseline, Some(it)) if it.differences.is_empty() => "No value differs from the baseline",
            (GoToParting, Some(it)) if !matches!(it.parted, Parted::At(_)) => "The runs have not parted",
            (RunSweep, _) if self.sweep().is_none() => "Right-click a number in the inspector first",
            (AddCheck | AddBreak, _) if self.watched().is_empty() => "Select something that moves first",
            _ => return None,
        };
        Some(reason)
    }

    pub(super) fn perform_tuning(&mut self, action: TuneAction) {
        match (action, self.watched().first()) {
            (TuneAction::PinBaseline, _) => self.pin_baseline(),
            (TuneAction::GoToParting, _) => self.go_to_parting(),
            (TuneAction::RestoreBaseline, _) => self.restore_baseline(),
            (TuneAction::ClearBaseline, _) => self.clear_baseline(),
            (TuneAction::PreviousEvent, _) => self.step_to_event(stepping::TimeDirection::Back),
            (TuneAction::NextEvent, _) => self.step_to_event(stepping::TimeDirection::On),
            (TuneAction::RunSweep, _) => self.run_sweep(),
            (TuneAction::AddCheck, Some(&object)) => self.add_usual_check(object),
            (TuneAction::AddBreak, Some(&object)) => {
                self.tune(Tune::AddBreak(Condition { object, when: usual_happening(self.scene(), object) }));
            }
            (TuneAction::AddCheck | TuneAction::AddBreak, None) => {}
        }
    }

    pub(super) fn tune(&mut self, tune: Tune) {
        let scene = self.scene().clone();
        match tune {
            Tune::Sweep(knob) => self.set_up_sweep(knob, 0),
            Tune::SweepAlso(knob) => self.set_up_sweep(knob, 1),
            Tune::SetSweep(sweep) => self.open.tuning.sweeping.setup = Some(sweep),
            Tune::ApplyVariant(index) => self.apply_variant(index),
            Tune::AddCheck(measure, during, must_be) => {
                let name = words::check(&scene, &measure, must_be);
                let told = format!("Added the check \"{name}\"");
                let all = [&scene.project.checks[..], &[Check { name, measure, during, must_be }]].concat();
                if self.edit(&Edit::Many("add check", vec![Edit::SetChecks(all)])) {
                    self.tell(told);
                }
            }
            Tune::AddBreak(on) => {
                let told = format!("Play will pause when {}", words::condition(&scene, &on));
                let all = [&scene.project.breaks[..], &[Break { on, disabled: false }]].concat();
                if self.edit(&Edit::Many("add break", vec![Edit::SetBreaks(all)])) {
                    self.tell(told);
                }
            }
            Tune::ShowCheck(index) => self.show_check(index),
        }
    }

    /// From the start to the end of what has been run, in whole seconds.
    pub(crate) fn span_so_far(&self) -> Span {
        Span::first(self.scene().def.settings.seconds(self.last_tick()).ceil().max(1.0))
    }
}
