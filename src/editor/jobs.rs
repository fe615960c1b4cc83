//! Long work, on threads of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use super::{Editor, Waker};
use crate::analysis::Progress;

/// A new job replaces a running one of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    Open,
    /// These run side by side, as each is for other files.
    AddModels,
    Export,
    ReadSources,
    ReadPrefabs,
    Audit,
    Walkable,
    DropTest,
    Fit,
    /// The fits that rules ask for.
    RuleFits,
    ListColliders,
    MeasureFit,
    Explain,
    Preview,
    Reach,
    Compare,
    Check,
    Sweep,
}

impl JobKind {
    /// Whether a person asked for it, and so waits for it.
    pub(crate) fn is_asked_for(self) -> bool {
        !matches!(
            self,
            Self::ListColliders
                | Self::MeasureFit
                | Self::Explain
                | Self::Preview
                | Self::Compare
                | Self::Check
        )
    }
}

/// What a finished job does to the editor, back on its thread.
pub(super) type Completion = Box<dyn FnOnce(&mut Editor) + Send>;

pub(crate) struct Job {
    pub kind: JobKind,
    pub label: String,
    pub progress: Arc<Progress>,
    result: Receiver<Completion>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

pub struct Jobs {
    running: Vec<Job>,
    waker: Waker,
}

impl Editor {
    /// Does `work` on a thread of its own, and what that returns back on the editor's.
    pub fn start_job<F>(
        &mut self,
        kind: JobKind,
        label: String,
        work: impl FnOnce(&Progress) -> F + Send + 'static,
    ) where
        F: FnOnce(&mut Editor) + Send + 'static,
    {
        self.open.jobs.start(kind, label, work);
    }
}

impl Jobs {
    pub(super) fn new(waker: Waker) -> Self {
        Self { running: Vec::new(), waker }
    }

    pub(crate) fn running(&self) -> &[Job] {
        &self.running
    }

    pub fn is_running(&self, kind: JobKind) -> bool {
        self.running.iter().any(|job| job.kind == kind)
    }

    pub(super) fn start<F>(
        &mut self,
        kind: JobKind,
        label: String,
        work: impl FnOnce(&Progress) -> F + Send + 'static,
    ) where
        F: FnOnce(&mut Editor) + Send + 'static,
    {
        if kind != JobKind::AddModels {
            self.cancel(kind);
        }
        let (sender, result) = channel::<Completion>();
        let progress = Arc::<Progress>::default();
        let (shared, waker) = (progress.clone(), self.waker.clone());
        std::thread::spawn(move || {
            // Nobody is listening if the job was cancelled. A panic drops the sender, which tells of it.
            _ = catch_unwind(AssertUnwindSafe(move || sender.send(Box::new(work(&shared)))));
            waker();
        });
        self.running.push(Job { kind, label, progress, result });
    }

    pub(super) fn cancel(&mut self, kind: JobKind) {
        self.running.retain(|job| job.kind != kind);
    }

    /// Takes out one job of a wanted kind that has ended.
    pub(super) fn finished(&mut self, wanted: impl Fn(JobKind) -> bool) -> Option<Completion> {
        let ended = |(index, job): (usize, &Job)| match job.result.try_recv() {
            Ok(finish) => Some((index, finish)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                let text = format!("{} stopped on an internal error; the project is unchanged", job.label);
                Some((index, Box::new(|editor: &mut Editor| editor.complain(text)) as Completion))
            }
        };
        let (index, finish) =
            self.running.iter().enumerate().filter(|(_, job)| wanted(job.kind)).find_map(ended)?;
        self.running.remove(index);
        Some(finish)
    }
}
