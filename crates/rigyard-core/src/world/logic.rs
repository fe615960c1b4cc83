//! A level's rules. Each is judged at the end of a tick, and what it sends is obeyed at the start of a later one, so
//! a chain of rules goes on by one link a tick and no tick is endless.

use std::ops::Range;

use super::conditions::Facts;
use super::sensors::Sensors;
use super::wires::WireMemory;
use super::{Command, Event, EventKind, Firing, Frame};
use crate::parts::{
    Branch, Effect, FlagChange, FlagName, Happening, InstanceId, ObjectId, SetFlag, Visitors,
};
use crate::{Cause, CookedDef, Incident, IncidentKind, RuleDef, WorldDef};

/// A rule that is set off at the end of a chain of this many, with no delay between them, is in a loop.
pub const MAX_CHAIN: u32 = 100;
/// So is one that would make more commands than this wait for their time.
const MAX_WAITING: usize = 10_000;

#[derive(Clone, Default)]
pub(super) struct Logic {
    /// In the order of spawning.
    rules: Vec<RuleState>,
    /// Those whose time has not come, in the order in which they were sent.
    waiting: Vec<Firing>,
    /// Those of the step that is being made.
    fired: Vec<Firing>,
    /// In order.
    flags: Vec<FlagName>,
    memory: WireMemory,
    /// Only used within a tick.
    parties: Vec<ObjectId>,
}

#[derive(Clone)]
struct RuleState {
    row: usize,
    /// Those for which it was true at the last tick.
    visitors: Vec<ObjectId>,
    life: Life,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Life {
    Armed,
    /// It fires only once, and has; but it has yet to stop being true.
    Fired,
    Spent,
}

/// All that decides what a world's rules will do, but for the times that its commands have left to wait.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LogicState {
    pub flags: Vec<FlagName>,
    /// Each command that waits: its rule's row, its branch and its place there.
    pub waiting: Vec<(usize, Branch, usize)>,
    /// Each object that has passed a checkpoint, with the last.
    pub checkpoints: Vec<(ObjectId, ObjectId)>,
    /// The rules that fire once and have, each with whether it is still true.
    used: Vec<(usize, Life)>,
    turns: Vec<(ObjectId, usize)>,
}

impl Logic {
    pub(super) fn spawn(&mut self, rows: Range<usize>) {
        self.rules.extend(rows.map(|row| RuleState { row, visitors: Vec::new(), life: Life::Armed }));
    }

    pub(super) fn despawn(&mut self, instance: InstanceId, rows: &Range<usize>) {
        self.rules.retain(|rule| !rows.contains(&rule.row));
        self.waiting.retain(|firing| !rows.contains(&firing.rule));
        self.fired.retain(|firing| !rows.contains(&firing.rule));
        self.memory.forget(instance);
    }

    pub(super) fn set_flag(&mut self, SetFlag { name, to }: &SetFlag) {
        match (self.flags.binary_search(name), to) {
            (Err(at), FlagChange::On | FlagChange::Toggle) => self.flags.insert(at, name.clone()),
            (Ok(at), FlagChange::Off | FlagChange::Toggle) => _ = self.flags.remove(at),
            _ => {}
        }
    }

    /// The commands that are due in the step that leaves `frame`.
    pub(super) fn commands(&mut self, cooked: &CookedDef, frame: &Frame) -> Vec<Command> {
        self.fired.extend(self.waiting.extract_if(.., |firing| firing.tick <= frame.tick + 1));
        self.fired.iter().filter_map(|firing| self.memory.command(cooked, frame, firing)).collect()
    }

    /// Writes what the rules did in the last step into its frame, and sends what that frame sets off.
    pub(super) fn judge(&mut self, cooked: &CookedDef, sensors: &Sensors, before: &Frame, frame: &mut Frame) {
        let def = &cooked.def;
        frame.flags.clone_from(&self.flags);
        frame.firings.clear();
        frame.firings.append(&mut self.fired);
        frame.events.extend(frame.firings.iter().map(|it| {
            let kind =
                if it.wire(def).does == Effect::Finish { EventKind::Finish } else { EventKind::WireFired };
            Event { tick: it.tick, kind, a: it.object, b: it.target }
        }));
        for state in self.rules.iter_mut().filter(|state| state.life != Life::Spent) {
            let (rule, facts) = (&def.rules[state.row], Facts { cooked, sensors, before, now: frame });
            find_parties(&facts, rule, &mut self.parties);
            let mut send =
                |branch, visitor| send(&mut self.waiting, def, facts.now, state.row, branch, visitor);
            let mut is_sound = true;
            // What lasts only a tick is new each time.
            let is_brief = matches!(
                rule.rule.when,
                Happening::Exits(_) | Happening::PartsFrom(_) | Happening::ChangesStatus
            );
            let newcomers = self.parties.iter().filter(|it| is_brief || !state.visitors.contains(it));
            let most = if rule.rule.each_visitor {
                usize::MAX
            } else {
                usize::from(is_brief || state.visitors.is_empty())
            };
            for &visitor in newcomers.take(most) {
                if state.life == Life::Armed {
                    is_sound &= send(Branch::Then, visitor);
                    state.life = if rule.rule.once { Life::Fired } else { Life::Armed };
                }
            }
            if let (Some(&visitor), true) = (state.visitors.first(), self.parties.is_empty()) {
                is_sound &= send(Branch::Afterward, visitor);
                state.life = if state.life == Life::Fired { Life::Spent } else { state.life };
            }
            state.visitors.clone_from(&self.parties);
            if !is_sound {
                state.life = Life::Spent;
                let (tick, object) = (frame.tick, rule.object);
                frame.incidents.push(Incident {
                    tick,
                    object,
                    kind: IncidentKind::EndlessLoop,
                    cause: Cause::Unknown,
                });
            }
        }
    }

    pub(super) fn state(&self, def: &WorldDef) -> LogicState {
        let mut waiting: Vec<_> = self.waiting.iter().map(|it| (it.rule, it.branch, it.wire)).collect();
        waiting.sort_by_key(|&(rule, branch, wire)| (rule, branch as u8, wire));
        waiting.dedup();
        // Without commands for afterward, a rule that has fired is as good as spent.
        let life =
            |it: &RuleState| if def.rules[it.row].rule.afterward.is_empty() { Life::Spent } else { it.life };
        LogicState {
            flags: self.flags.clone(),
            waiting,
            checkpoints: self.memory.checkpoints.iter().map(|&(who, at, _)| (who, at)).collect(),
            used: self
                .rules
                .iter()
                .filter(|it| it.life != Life::Armed)
                .map(|it| (it.row, life(it)))
                .collect(),
            turns: self.memory.turns.clone(),
        }
    }
}

/// Those for which a rule is true now.
fn find_parties(facts: &Facts, RuleDef { object, rule, .. }: &RuleDef, parties: &mut Vec<ObjectId>) {
    parties.clear();
    for condition in &rule.only_if {
        facts.parties(condition.object, &condition.when, Visitors::Anything, parties);
        if parties.is_empty() {
            return;
        }
        parties.clear();
    }
    facts.parties(*object, &rule.when, rule.by, parties);
}

/// Makes the commands of a branch wait for their time. False, with nothing sent, if the rule is in a loop.
fn send(
    waiting: &mut Vec<Firing>,
    def: &WorldDef,
    now: &Frame,
    row: usize,
    branch: Branch,
    visitor: ObjectId,
) -> bool {
    let RuleDef { object, ref rule, .. } = def.rules[row];
    let is_cause = |earlier: &&Firing| match earlier.wire(def).does.flag() {
        Some(flag) => rule.happenings().any(|it| it.flag() == Some(flag)),
        None => {
            [object, visitor].contains(&earlier.target)
                || rule.only_if.iter().any(|it| it.object == earlier.target)
        }
    };
    let cause = now.firings.iter().filter(is_cause).max_by_key(|earlier| earlier.chain);
    let delay = def.settings.tick_at(if branch == Branch::Then { rule.delay } else { rule.linger });
    let chain = cause.filter(|_| delay == 0).map_or(0, |cause| cause.chain + 1);
    if chain >= MAX_CHAIN || waiting.len() >= MAX_WAITING {
        return false;
    }
    waiting.extend(rule.branch(branch).iter().enumerate().map(|(wire, it)| Firing {
        tick: now.tick.saturating_add(delay).saturating_add(1),
        since: now.tick,
        object,
        rule: row,
        branch,
        wire,
        target: it.target(object).unwrap_or(visitor),
        visitor,
        cause: cause.map(|cause| cause.object),
        chain,
    }));
    true
}
