//! The record of one command that a rule sent.

use crate::WorldDef;
use crate::parts::{Branch, ObjectId, Tick, Wire};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Firing {
    /// The first tick that shows it.
    pub tick: Tick,
    /// The tick at which the rule became true, or stopped being so.
    pub since: Tick,
    /// The rule's object, and its place among the definition's rules.
    pub object: ObjectId,
    pub rule: usize,
    pub branch: Branch,
    /// Its place in that branch.
    pub wire: usize,
    pub target: ObjectId,
    /// What set the rule off, or else the rule's object.
    pub visitor: ObjectId,
    /// The object of the rule whose command set this one off, if one did.
    pub cause: Option<ObjectId>,
    /// How many rules in a row led to it with no delay between them.
    pub(super) chain: u32,
}

impl Firing {
    pub fn wire<'a>(&self, def: &'a WorldDef) -> &'a Wire {
        &def.rules[self.rule].rule.branch(self.branch)[self.wire]
    }
}
