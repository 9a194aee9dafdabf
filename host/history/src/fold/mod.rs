//! The steps of a run, with all passes and attempts of a path folded into one node.
//!
//! Snapshots hold these types field by field, so a change to any of them needs a new `snapshot::FORMAT`.

mod meter;
mod node;
mod spans;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_model::{Event, EventKind, Remark, Start};

pub use meter::Meter;
pub use node::{Ended, Execution, Node, RESULTS};

/// Of many errors, the first and the last are the telling ones.
pub const FIRST_ERRORS: usize = 20;
const LAST_ERRORS: usize = 5;

/// The package is node 0, and a parent comes before its children.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The time of the last event.
    pub latest: Timestamp,
    pub events: u64,
    errors: VecDeque<(Timestamp, Arc<str>, Remark)>,
    /// Filled when it is first needed, which a reader with no events to add is spared.
    #[serde(skip)]
    by_path: HashMap<Arc<str>, usize>,
    /// The node of the last event, which is likely to be that of the next.
    #[serde(skip)]
    last: usize,
}

impl Default for Tree {
    fn default() -> Tree {
        Tree {
            nodes: vec![Node { path: "/".into(), ..Node::default() }],
            latest: Timestamp::UNIX_EPOCH,
            events: 0,
            errors: VecDeque::new(),
            by_path: HashMap::new(),
            last: 0,
        }
    }
}

impl Tree {
    /// Gives the position of the event's node.
    pub fn event(&mut self, event: &Event) -> usize {
        if self.nodes[self.last].path != event.path {
            self.last = self.find_or_add(&event.path);
        }
        self.latest = event.time;
        self.events += 1;
        match &event.kind {
            EventKind::PreExecute(start) => self.count_pass(start),
            EventKind::Error(error) => self.note_error(event, error),
            _ => {}
        }
        let most_spans = spans::most_for_each(self.nodes.len());
        self.nodes[self.last].event(event, most_spans);
        self.last
    }

    /// The first [`FIRST_ERRORS`] and the last few, each with its time and path.
    pub fn notable_errors(&self) -> impl ExactSizeIterator<Item = &(Timestamp, Arc<str>, Remark)> {
        self.errors.iter()
    }

    pub fn error_count(&self) -> u64 {
        self.nodes.iter().map(|node| node.errors).sum()
    }

    pub fn warning_count(&self) -> u64 {
        self.nodes.iter().map(|node| node.warnings).sum()
    }

    fn find_or_add(&mut self, path: &Arc<str>) -> usize {
        if self.by_path.is_empty() {
            self.by_path.extend(self.nodes.iter().map(|node| node.path.clone()).zip(0..));
        }
        self.by_path.get(path).copied().unwrap_or_else(|| self.add(path.clone()))
    }

    /// Also adds the levels above that have no events of their own, such as `@error`.
    fn add(&mut self, path: Arc<str>) -> usize {
        let above = path_above(&path);
        let parent = self.by_path.get(above).copied().unwrap_or_else(|| self.add(above.into()));
        let index = self.nodes.len();
        self.nodes[parent].children.push(index);
        self.by_path.insert(Arc::clone(&path), index);
        self.nodes.push(Node { path, parent, depth: self.nodes[parent].depth + 1, ..Node::default() });
        index
    }

    /// A loop has no event for a pass, but the steps in it say which they are in.
    fn count_pass(&mut self, start: &Start) {
        if let Some(pass) = start.passes.last() {
            let parent = self.nodes[self.last].parent;
            self.nodes[parent].reach_pass(start, *pass);
        }
    }

    fn note_error(&mut self, event: &Event, error: &Remark) {
        if self.errors.len() == FIRST_ERRORS + LAST_ERRORS {
            self.errors.remove(FIRST_ERRORS);
        }
        self.errors.push_back((event.time, event.path.clone(), error.clone()));
    }
}

pub(crate) fn path_above(path: &str) -> &str {
    path.rsplit_once('/').map(|(above, _)| above).filter(|above| !above.is_empty()).unwrap_or("/")
}

pub(crate) fn shortened(text: &str, most: usize) -> String {
    [&text[..text.floor_char_boundary(most)], if text.len() > most { "…" } else { "" }].concat()
}
