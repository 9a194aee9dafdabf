//! Continuing an earlier run from its journal.

mod replay;
mod survey;

use std::collections::HashMap;
use std::sync::Arc;

use stepwell_expr::Json;
use stepwell_model::journal::{Entry, Fact, Key, Stored};
use stepwell_model::plan::{PersistKey, Plan, Variable};

use crate::cell::Held;
pub(crate) use replay::{replay, replay_committed};

/// What a run takes over from an earlier one. The default takes over nothing.
#[derive(Default)]
pub struct Resume {
    /// The kept entries, in their order.
    entries: Vec<Entry>,
    decisions: HashMap<Key, Decision>,
    /// By owner and variable, in the order of the writes.
    writes: HashMap<(Key, Arc<str>), Vec<WriteAt>>,
    collections: HashMap<Key, usize>,
    /// For a step that is not run again, and a pass that had begun: the last write before its end.
    points: HashMap<Key, u64>,
    last_sequence: u64,
}

/// The position of an entry, and of a write within it.
type WriteAt = (usize, usize);

enum Decision {
    /// With the ends of the steps beneath it and then its own.
    Keep(Vec<(Key, Fact)>),
    /// Its transaction was committed, so only its `finally` is left to run. With the ends of the steps beneath it.
    Committed(Vec<(Key, Fact)>),
    /// It did not succeed, but `--from` says to start after it.
    PassOver,
}

#[derive(Debug, thiserror::Error)]
pub enum ResumeError {
    #[error("the step {0} finished in that run, but the package no longer has it")]
    Gone(String),
    #[error("the step {0} committed a part of its rows, which running it again would repeat")]
    PartlyCommitted(String),
    #[error("the package has no step {0}")]
    NoSuchStep(String),
    #[error("the value that {step} left in `{variable}` does not suit the variable's new type")]
    ChangedType { step: String, variable: String },
}

impl Resume {
    /// `from` is the path of a step to start at, whatever became of it and of those before it.
    pub fn new(plan: &Plan, journal: Vec<Entry>, from: Option<&str>) -> Result<Self, ResumeError> {
        survey::survey(plan, journal, from, false).map(Self::indexed)
    }

    /// Goes on as the run itself would have, had its process lived: a step that ended is kept whatever its result.
    pub fn taking_over(plan: &Plan, journal: Vec<Entry>) -> Result<Self, ResumeError> {
        survey::survey(plan, journal, None, true).map(Self::indexed)
    }

    fn indexed(mut resume: Self) -> Self {
        for (at, entry) in resume.entries.iter().enumerate() {
            for (index, write) in entry.writes.iter().enumerate() {
                resume.writes.entry((write.owner.clone(), write.name.clone())).or_default().push((at, index));
            }
            if matches!(entry.fact, Fact::Collection { .. }) {
                resume.collections.insert(entry.key.clone(), at);
            }
        }
        for writes in resume.writes.values_mut() {
            writes.sort_by_key(|(at, index)| resume.entries[*at].writes[*index].sequence);
        }
        resume
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    pub(crate) fn last_sequence(&self) -> u64 {
        self.last_sequence
    }

    pub(crate) fn ended_at(&self, key: &Key) -> Option<u64> {
        self.points.get(key).copied()
    }

    pub(crate) fn collection(&self, key: &Key) -> Option<Vec<Json>> {
        let Fact::Collection { items } = &self.entries[*self.collections.get(key)?].fact else { return None };
        items.as_ref()?.iter().map(|text| text.parse().ok()).collect()
    }

    pub(crate) fn writes_to(&self, owner: &Key, variable: &Variable) -> impl Iterator<Item = (u64, Held)> {
        let found = (!self.writes.is_empty()).then(|| self.writes.get(&(owner.clone(), variable.name.clone())));
        let value_type = variable.value_type;
        found.flatten().into_iter().flatten().filter_map(move |(at, index)| {
            let write = &self.entries[*at].writes[*index];
            Some((write.sequence, Held::plain(write.value.as_ref()?.value(value_type)?)))
        })
    }

    /// What the kept steps left in variables with `persist`.
    pub(crate) fn persisted(&self) -> HashMap<PersistKey, Stored> {
        let mut writes: Vec<_> = self.entries.iter().flat_map(|entry| &entry.writes).collect();
        writes.sort_by_key(|write| write.sequence);
        writes.into_iter().filter_map(|write| Some((write.persist.clone()?, write.value.clone()?))).collect()
    }
}
