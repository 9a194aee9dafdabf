//! The fold of a run's recorded events, which is stored now and then so that a reader replays only what follows.
//!
//! A snapshot also divides the events into stretches, and knows the kinds and steps in each, so that a search reads
//! only those that may hold what it wants.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use stepwell_catalog::Cursor;
use stepwell_model::{Event, EventKind, Gauges, Shown};

use crate::MessageKind;
use crate::fold::Tree;
use crate::messages::Kinds;

/// A snapshot in another format is passed over, and made again from the events.
const FORMAT: u8 = 1;

/// A reader replays about so many bytes at most, and more for each step and error that makes a snapshot dearer.
const STRETCH_BYTES: usize = 1 << 20;
const STRETCH_BYTES_PER_STEP: usize = 600;
/// What an event takes besides its path and texts.
const EVENT_BYTES: usize = 140;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Folded {
    tree: Tree,
    /// Where each stretch ends, and what it holds. The events after the last are in none yet.
    stretches: Vec<(u64, Kinds)>,
    /// For each node, the stretches from its first event to its last.
    reach: Vec<Range<usize>>,
    open_kinds: Kinds,
    open_bytes: usize,
    /// The package's own, as it ended.
    pub variables: Vec<(String, Shown)>,
}

impl Folded {
    pub fn event(&mut self, event: &Event) {
        let (node, open) = (self.tree.event(event), self.stretches.len());
        self.reach.resize(self.tree.nodes.len(), open..open);
        self.reach[node].end = open + 1;
        self.open_kinds = self.open_kinds.with(MessageKind::of(&event.kind));
        self.open_bytes += EVENT_BYTES + event.path.len() + text_bytes(&event.kind);
        if let EventKind::PostExecute(end) = &event.kind {
            self.variables.extend(end.variables.iter().flatten().map(|(name, json)| {
                let text = json.get().starts_with('"').then(|| serde_json::from_str::<String>(json.get()).ok());
                (name.clone(), Shown::new(text.flatten().as_deref().unwrap_or(json.get())))
            }));
        }
    }

    /// Counts what lies between the events, and which a reader must step over.
    pub fn count_journal(&mut self, bytes: usize) {
        self.open_bytes += bytes;
    }

    /// Whether the open stretch is long enough to end.
    pub fn is_due(&self) -> bool {
        let errors = || self.tree.notable_errors().map(|(.., error)| error.text.len() + error.sub_component.len());
        let beyond = self.open_bytes.checked_sub(STRETCH_BYTES + STRETCH_BYTES_PER_STEP * self.tree.nodes.len());
        beyond.is_some_and(|beyond| beyond >= errors().sum())
    }

    /// Every event so far must be before `cursor`, and no later one.
    pub fn end_stretch(&mut self, cursor: Cursor) {
        self.stretches.push((cursor.0, std::mem::take(&mut self.open_kinds)));
        self.open_bytes = 0;
    }

    pub fn write(&self, gauges: &Gauges) -> Vec<u8> {
        postcard::to_allocvec(&(FORMAT, gauges, self)).expect("a snapshot is plain data, and a Vec takes every write")
    }

    /// Takes what [`gauges`] leaves.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The ranges of batches, in order, that may hold an event of these kinds from such a step.
    pub fn places(&self, kinds: Kinds, is_wanted: impl Fn(&str) -> bool) -> Vec<Range<u64>> {
        let nodes = self.tree.nodes.iter().zip(&self.reach).filter(|(node, _)| is_wanted(&node.path));
        let reach = nodes.map(|(_, reach)| reach.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let (reach, mut places, mut start) = (reach.unwrap_or_default(), Vec::new(), 0);
        for (index, (end, held)) in self.stretches.iter().enumerate() {
            places.extend((held.overlaps(kinds) && reach.contains(&index)).then_some(start..*end));
            start = *end;
        }
        places.push(start..u64::MAX);
        places
    }
}

/// The first part of a snapshot, and the rest unread.
pub(crate) fn gauges(snapshot: &[u8]) -> Option<(Gauges, &[u8])> {
    postcard::take_from_bytes(snapshot.strip_prefix(&[FORMAT])?).ok()
}

fn text_bytes(kind: &EventKind) -> usize {
    let (sub_component, name, text) = kind.texts();
    let more = match kind {
        EventKind::Custom { arguments, .. } => arguments.iter().map(json_bytes).sum(),
        EventKind::PostExecute(end) => end.variables.iter().flatten().map(|(_, json)| json.get().len()).sum(),
        _ => 0,
    };
    sub_component.len() + name.map_or(0, str::len) + text.len() + more
}

fn json_bytes(json: &serde_json::Value) -> usize {
    8 + match json {
        serde_json::Value::String(text) => text.len(),
        serde_json::Value::Array(items) => items.iter().map(json_bytes).sum(),
        serde_json::Value::Object(members) => members.iter().map(|(key, member)| key.len() + json_bytes(member)).sum(),
        _ => 0,
    }
}
