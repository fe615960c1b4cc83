//! Explores the level breadth first, a wave of places at a time.
//!
//! The places of a wave are probed in parallel, against the graph as it was before the wave. The results are
//! then merged in order, so the graph does not depend on the number of threads.

use rayon::prelude::*;

use super::leaks::Escape;
use super::level::AuditLevel;
use super::outing::{Arrival, Destination, Outing};
use super::pilot::Pilot;
use super::places::{Exit, PlaceId, Places};
use super::probes;
use super::snags::BlockedWalk;
use super::subject::AuditSubject;
use crate::analysis::Progress;
use crate::physics::CharacterState;

/// Exploring stops at this many places, which take about 200 MB.
const MOST_PLACES: usize = 400_000;
/// The report says that ground was only crossed where its tiles are wider than this many metres.
const COARSE: f32 = 10.0;

pub(crate) struct Explorer<'a> {
    pub level: &'a AuditLevel<'a>,
    pub progress: &'a Progress,
    pub places: Places,
    pub escapes: Vec<Escape>,
    pub stops: Vec<BlockedWalk>,
    /// Places that lead to floor which was left unexplored, because the graph was full.
    pub frontier: Vec<PlaceId>,
    /// How many places have been probed.
    probed: usize,
}

impl<'a> Explorer<'a> {
    pub(crate) fn new(level: &'a AuditLevel<'a>, start: CharacterState, progress: &'a Progress) -> Self {
        let (escapes, stops, frontier) = Default::default();
        Self { level, progress, places: Places::new(level, start), escapes, stops, frontier, probed: 0 }
    }

    /// Probes every place that is not yet probed, and then every place that those probes find.
    pub(crate) fn spread(&mut self) {
        while self.probed < self.places.len() && !self.progress.is_cancelled() {
            let wave: Vec<_> = self.places.ids().skip(self.probed).map(|place| (place, ())).collect();
            self.probed = self.places.len();
            let progress = self.progress;
            self.send(&wave, |pilot, outing, ()| {
                probes::all_round(pilot, outing);
                progress.advance();
            });
        }
    }

    /// Runs `go` from each job's place in parallel, merges what was found, and gives what each call returned.
    pub(crate) fn send<J: Sync, R: Send>(
        &mut self,
        jobs: &[(PlaceId, J)],
        go: impl Fn(&mut Pilot, &mut Outing, &J) -> R + Sync,
    ) -> Vec<R> {
        let (level, places, progress) = (self.level, &self.places, self.progress);
        let outing = |pilot: &mut Pilot, (from, job): &(PlaceId, J)| {
            let mut outing = Outing::new(places, *from);
            let result = (!progress.is_cancelled()).then(|| go(pilot, &mut outing, job))?;
            Some((*from, outing.arrivals, outing.escapes, outing.stops, result))
        };
        let outings: Vec<_> = jobs.par_iter().map_init(|| Pilot::new(level), outing).collect();
        let take_in = |(from, arrivals, escapes, stops, result)| {
            self.take_in(from, arrivals);
            self.escapes.extend::<Vec<_>>(escapes);
            self.stops.extend::<Vec<_>>(stops);
            result
        };
        outings.into_iter().flatten().map(take_in).collect()
    }

    fn take_in(&mut self, from: PlaceId, arrivals: Vec<Arrival>) {
        let mut last = from;
        for Arrival { onward, crossed, at } in arrivals {
            let before = if onward { last } else { from };
            let to = match at {
                Destination::Known(place) => Some(place),
                Destination::New(new) => {
                    let (address, attempt) = *new;
                    let has_room = self.places.len() < MOST_PLACES;
                    self.places
                        .find(&address)
                        .or_else(|| has_room.then(|| self.places.add(address, from, attempt)))
                }
            };
            match to {
                Some(to) => self.places.link(before, Exit { to, crossed }),
                None => self.frontier.push(before),
            }
            last = to.unwrap_or(before);
        }
    }

    pub(crate) fn omissions(&self, subject: &AuditSubject) -> Vec<String> {
        let (tiles, mut said) = (&self.level.tiles, Vec::new());
        let start = self.places[PlaceId::START].feet();
        let unexplored = self.frontier.iter().map(|&place| self.places[place].feet().distance(start));
        if let Some(nearest) = unexplored.reduce(f32::min) {
            said.push(format!(
                "Exploring stopped at {MOST_PLACES} places. Floor from {nearest:.0} m away was not covered; \
                 audit again from a start there."
            ));
        }
        let coarse =
            || self.places.ids().map(|id| self.places[id].tile()).filter(|it| tiles.side(it.rank) > COARSE);
        if let Some(widest) = coarse().map(|tile| tile.rank).max() {
            said.push(format!(
                "{:.0} m² of smooth, open ground was only crossed, on lines up to {:.0} m apart.",
                coarse().map(|tile| tiles.area(tile)).sum::<f32>(),
                tiles.side(widest)
            ));
        }
        if !subject.travels.is_empty() {
            said.push(
                "Lifts and doors stood where they start, so what only they lead to was not covered.".into(),
            );
        }
        if subject.loose_bodies > 0 {
            said.push("Dynamic bodies were left out.".into());
        }
        if subject.has_spawns {
            said.push("Spawned copies were left out.".into());
        }
        said
    }
}
