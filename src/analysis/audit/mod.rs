//! Finds a level's holes, traps, snags and cracks by walking it with the real mover.
//!
//! `explore` builds a directed graph of the places that the character gets to, in each of the `situations` that it can
//! bring about. Each place keeps the character's state and the inputs that led there, so whatever is seen on the way can be
//! replayed. `leaks`, `traps`, `snags`, `cracks` and `goals` then turn what was seen into findings, and `player` follows the
//! graph in the whole simulation.

mod ability;
mod aimed;
mod blocker;
mod cluster;
mod cracks;
mod driver;
mod error;
mod explore;
mod finding;
mod goals;
mod graph;
mod leaks;
mod level;
mod lines;
mod machinery;
mod maps;
mod marks;
mod math;
mod mend;
mod obstacle;
mod omissions;
mod outing;
mod pilot;
mod places;
mod player;
mod probes;
mod props;
mod rehearsal;
mod replay;
mod showing;
mod situations;
mod snags;
mod start;
mod subject;
mod survey;
mod tiles;
mod traps;
mod walkers;
mod walls;
mod ways;

use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use rayon::prelude::*;

pub use error::AuditError;
pub use finding::Finding;
pub use goals::Finish;
pub(crate) use maps::Maps;
pub use marks::{Marking, marked};
pub use mend::Mend;
pub use props::REPLAY_NAME;
pub(crate) use replay::Replay;
pub(crate) use start::Start;
pub use start::StartReason;
pub(crate) use subject::AuditSubject;

use super::Progress;
use crate::parts::AuditSettings;
use crate::sim::Scene;
use explore::Explorer;
use level::AuditLevel;
use std::sync::Arc;
use survey::Survey;

/// What a report holds beyond its findings.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReportExtras {
    pub maps: bool,
    pub paths: bool,
}

pub struct AuditReport {
    pub subject: AuditSubject,
    pub start: Start,
    /// The worst first, including those that are marked as intended.
    pub findings: Vec<Finding>,
    /// For each goal that the character got to.
    pub finishes: Vec<Finish>,
    /// How many states of its logic the level was explored in.
    pub states: usize,
    /// How many ticks the mover made.
    pub moves: u64,
    pub places: usize,
    /// The floor that the character got to, in m².
    pub reached_area: f32,
    /// Floor that the character fits on but never got to, in m².
    pub(crate) cut_off_area: f32,
    /// What was not covered, or only coarsely, in sentences.
    pub omissions: Vec<String>,
    pub maps: Option<Maps>,
    /// The centre of each random walker, from tick 0 until its time is up or it has fallen out.
    pub paths: Vec<Vec<Vec3>>,
}

impl AuditReport {
    /// Who explored, from where, and how much, in sentences.
    pub fn summary(&self) -> String {
        let states =
            if self.states > 1 { format!(", in {} states of the logic", self.states) } else { String::new() };
        format!(
            "Explored with {}{states}. It reached {:.0} m² in {}; {:.0} m² of walkable floor is cut off.",
            self.start.describe(&self.subject),
            self.reached_area,
            crate::wording::counted(self.moves as usize, "move", "moves"),
            self.cut_off_area
        )
    }
}

/// The same scene and settings give the same report, on any number of threads.
pub fn run(
    scene: &Scene,
    settings: &AuditSettings,
    extras: ReportExtras,
    progress: &Progress,
) -> Result<AuditReport, AuditError> {
    let subject = AuditSubject::of(scene, settings)?;
    let level = AuditLevel::new(scene, &subject)?;
    let survey = Survey::of(&level, progress);
    let start = start::choose(&level, &subject, &survey);
    // A cancelled survey finds no floor, which must not be reported as the level's fault.
    let start = if progress.is_cancelled() { Err(AuditError::Cancelled) } else { start }?;

    progress.expect(survey.samples.len() + settings.walkers as usize * walkers::EFFORT);
    let (mut explorer, mut aimer) =
        (Explorer::new(&level, start.feet, progress), aimed::Aimer::new(&level, &survey));
    aimer.exhaust(&mut explorer);
    let paths = walkers::release(&mut explorer, settings, extras.paths);
    aimer.exhaust(&mut explorer);
    traps::confirm(&mut explorer);
    aimer.exhaust(&mut explorer);
    let mut traps = traps::dead_ends(&explorer);
    if progress.is_cancelled() {
        return Err(AuditError::Cancelled);
    }

    let places = &explorer.places;
    let reach = places.reach(&level);
    let leaks = leaks::find(&level, places, &explorer.escapes);
    let cracks = cracks::find(&level, places, &reach, &explorer.escapes, settings.least_crack);
    let snags = snags::find(&level, places, &explorer.stops, &cracks);
    let player = player::Player::new(&explorer);
    let (finishes, unreached) = goals::play(&explorer, &survey, &player);
    // Where it is stopped short of a goal is no trap as well.
    traps.retain(|trap| unreached.iter().all(|it| trap.binary_search(&it.witness.from).is_err()));
    let traps = traps::find(&level, places, &traps);
    let mut ways = ways::Ways::new(&level, places);
    ways.played = finishes.iter().map(|it| it.replay.path.clone()).collect();
    let (ways, drafts) =
        (Arc::new(ways), [unreached, goals::dead_ends(&explorer), leaks, traps, snags, cracks]);
    let drafts: Vec<_> = drafts.into_iter().flatten().collect();
    let mut findings: Vec<_> =
        drafts.into_par_iter().map(|draft| draft.finish(&level, places, &player, &ways)).collect();
    if progress.is_cancelled() {
        return Err(AuditError::Cancelled);
    }
    findings.sort_by_key(|finding| (finding.kind, std::cmp::Reverse(finding.points.len())));

    let (reached, cut_off) = survey.split(&level, places);
    let area = |samples: &[&survey::FloorSample]| {
        samples.iter().fold(0.0, |sum, it| sum + level.tiles.area(it.tile))
    };
    let omissions = omissions::list(&explorer);
    Ok(AuditReport {
        start,
        findings,
        finishes,
        states: explorer.situations.count(),
        moves: level.moves.load(Relaxed),
        places: places.len(),
        reached_area: area(&reached),
        cut_off_area: area(&cut_off),
        omissions,
        maps: extras.maps.then(|| Maps::new(&level, &reach, &reached, &cut_off)),
        paths,
        subject: subject.clone(),
    })
}
