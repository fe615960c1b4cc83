//! A thread that notices when files have changed and come to rest.
//!
//! It compares lengths and times, where the system's notices would miss network drives, folders that
//! are replaced, and files that do not exist yet.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender, TryRecvError, channel, sync_channel};
use std::time::{Duration, Instant};

use super::Waker;
use crate::model::Stamp;

/// A change counts once two looks this far apart agree.
const INTERVAL: Duration = Duration::from_millis(250);
/// On a slow disk, it rests this many times as long as it looks.
const REST_RATIO: u32 = 20;

/// Files that belong together, as they were last seen.
pub(super) type FileGroup = Arc<[Stamp]>;

pub(super) struct Watcher {
    watched: Vec<FileGroup>,
    orders: Sender<Vec<FileGroup>>,
    news: Receiver<Vec<FileGroup>>,
}

impl Watcher {
    pub(crate) fn new(waker: Waker) -> Self {
        let ((orders, ordered), (report, news)) = (channel(), sync_channel(1));
        std::thread::spawn(move || look(&ordered, &report, &waker));
        Self { watched: Vec::new(), orders, news }
    }

    pub(crate) fn watch(&mut self, groups: Vec<FileGroup>) {
        if !groups.iter().map(Arc::as_ptr).eq(self.watched.iter().map(Arc::as_ptr)) {
            _ = self.orders.send(groups.clone());
            self.watched = groups;
        }
    }

    /// Each change is reported once, and waits here until it is asked for.
    pub(crate) fn changed(&self) -> Vec<FileGroup> {
        self.news.try_recv().unwrap_or_default()
    }
}

fn look(orders: &Receiver<Vec<FileGroup>>, report: &SyncSender<Vec<FileGroup>>, waker: &Waker) {
    let (mut groups, mut before, mut told) = (Vec::<FileGroup>::new(), Vec::new(), Vec::new());
    loop {
        match orders.try_recv() {
            Ok(newer) => {
                groups = newer;
                continue;
            }
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {}
        }
        let started = Instant::now();
        let now: Vec<FileGroup> =
            groups.iter().map(|it| it.iter().map(|old| Stamp::of(&old.path)).collect()).collect();
        let pairs = groups.iter().cloned().zip(now.clone());
        let rested: Vec<_> = pairs.filter(|(known, now)| known != now && before.contains(now)).collect();
        told.retain(|change| rested.contains(change));
        let news: Vec<_> =
            rested.iter().filter(|it| !told.contains(*it)).map(|(known, _)| known.clone()).collect();
        if !news.is_empty() && report.try_send(news).is_ok() {
            told = rested;
            waker();
        }
        before = now;
        std::thread::sleep(INTERVAL.max(started.elapsed() * REST_RATIO));
    }
}
