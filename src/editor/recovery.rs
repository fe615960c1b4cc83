//! Keeps a copy of unsaved work on disk, and offers those that other editors left behind.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Document, Editor, JobKind, Prompt, Waker};
use crate::project::Project;
use crate::project::autosave::{Found, Locker, Lost, Origin};
use crate::sim::Models;

/// An edit is copied at once, unless the last copy is newer than this.
const INTERVAL: Duration = Duration::from_secs(1);
/// For a large project, the writer rests this many times as long as it writes.
const REST_RATIO: u32 = 5;

enum Order {
    Keep(Origin, Arc<Project>),
    /// Removes the copy, and goes on in a folder of recovered work if one is given.
    StartOver(Option<Locker>),
    Finish,
}

pub(super) struct Recovery {
    root: PathBuf,
    orders: Sender<Order>,
    failures: Receiver<String>,
    writer: Option<JoinHandle<()>>,
    /// What the writer was last told to keep.
    kept: Option<Arc<Project>>,
    offer_due: bool,
}

impl Drop for Recovery {
    /// The last edit is written even if this is a panic on its way out.
    fn drop(&mut self) {
        _ = self.orders.send(Order::Finish);
        self.writer.take().map(JoinHandle::join);
    }
}

impl Editor {
    /// Starts to autosave under `root`, and offers what was lost there once nothing else is going on.
    pub fn autosave_in(&mut self, root: PathBuf) {
        let ((orders, ordered), (fail, failures)) = (channel(), channel());
        let (theirs, waker) = (root.clone(), self.waker.clone());
        let writer = Some(std::thread::spawn(move || write(&theirs, &ordered, &fail, &waker)));
        self.recovery = Some(Recovery { root, orders, failures, writer, kept: None, offer_due: true });
    }

    pub(super) fn autosave(&mut self) {
        let (Some(recovery), document) = (&mut self.recovery, &self.open.document) else { return };
        let unsaved = (document.is_unsaved() && !self.quitting).then(|| &document.scene().project);
        if !document.in_gesture() && unsaved.map(Arc::as_ptr) != recovery.kept.as_ref().map(Arc::as_ptr) {
            recovery.kept = unsaved.cloned();
            _ = recovery.orders.send(match unsaved {
                Some(project) => Order::Keep(Origin::new(document.title(), document.file()), project.clone()),
                None => Order::StartOver(None),
            });
        }
        let is_quiet = self.open.prompt.is_none() && !self.open.jobs.is_running(JobKind::Open);
        let offer_now = is_quiet && std::mem::take(&mut recovery.offer_due);
        if let Ok(failure) = recovery.failures.try_recv() {
            self.complain(failure);
        }
        if offer_now {
            self.offer_lost_work();
        }
    }

    /// Says whether there is any.
    pub(super) fn offer_lost_work(&mut self) -> bool {
        let lost = self.recovery.as_ref().map(|it| Lost::all(&it.root)).filter(|lost| !lost.is_empty());
        lost.map(|lost| self.open.prompt = Some(Prompt::Recover(lost))).is_some()
    }

    pub(super) fn discard_lost_work(&mut self, lost: &Lost) {
        if let Err(cause) = lost.discard() {
            self.complain(format!("Cannot discard the work on {:?}: {cause}", lost.origin.title));
        }
        self.offer_lost_work();
    }

    pub(super) fn recover(&mut self, lost: Lost) {
        self.load_then(&lost.origin.title.clone(), move || {
            let Found { project, file, locker } = lost.recover().map_err(|error| error.to_string())?;
            let models = Models::of(&project);
            // The copy becomes this editor's own, so at no moment is the work without one.
            let adopt = move |editor: &mut Editor| {
                if let Some(recovery) = &mut editor.recovery {
                    recovery.kept = Some(editor.open.document.scene().project.clone());
                    _ = recovery.orders.send(Order::StartOver(Some(locker)));
                }
                editor.tell("Recovered your unsaved work; save it to keep it".to_owned());
            };
            Ok((Document::recovered(project, models, file, &lost.origin.title), adopt))
        });
    }
}

fn write(root: &Path, orders: &Receiver<Order>, failures: &Sender<String>, waker: &Waker) {
    let (mut locker, mut pending, mut due, mut failing) = (None::<Locker>, None, Instant::now(), false);
    loop {
        let wait =
            if pending.is_some() { due.saturating_duration_since(Instant::now()) } else { Duration::MAX };
        let is_last = match orders.recv_timeout(wait) {
            Ok(Order::Keep(origin, project)) => {
                pending = Some((origin, project));
                continue;
            }
            Ok(Order::StartOver(next)) => {
                pending = None;
                std::mem::replace(&mut locker, next).map(Locker::remove);
                continue;
            }
            Ok(Order::Finish) | Err(RecvTimeoutError::Disconnected) => true,
            Err(RecvTimeoutError::Timeout) => false,
        };
        if let Some((origin, project)) = &pending {
            let started = Instant::now();
            let ready = locker.take().filter(Locker::exists).map_or_else(|| Locker::new(root), Ok);
            let written = ready.and_then(|ready| locker.insert(ready).write(origin, project));
            due = Instant::now() + INTERVAL.max(started.elapsed() * REST_RATIO);
            // It keeps trying, and says so only once.
            match (std::mem::replace(&mut failing, written.is_err()), written) {
                (_, Ok(())) => pending = None,
                (true, Err(_)) => {}
                (false, Err(cause)) => {
                    _ = failures.send(format!("Cannot autosave in {}: {cause}. Save often", root.display()));
                    waker();
                }
            }
        }
        if is_last {
            return;
        }
    }
}
