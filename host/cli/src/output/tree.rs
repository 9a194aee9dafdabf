//! The steps of a run, with all passes and attempts of a path folded into one node.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;
use stepwell_model::{End, Event, EventKind, StepResult};

use super::progress::Meter;

pub const RESULTS: [StepResult; 5] =
    [StepResult::Success, StepResult::Failure, StepResult::Stopped, StepResult::Skipped, StepResult::Disabled];

/// The package is node 0, and a parent comes before its children.
pub struct Tree {
    pub nodes: Vec<Node>,
    by_path: HashMap<Arc<str>, usize>,
    /// The time of the last event.
    pub latest: Timestamp,
}

#[derive(Default)]
pub struct Node {
    pub path: Arc<str>,
    pub parent: usize,
    pub depth: usize,
    pub children: Vec<usize>,
    /// More than one in a concurrent loop; oldest first.
    pub running: VecDeque<Execution>,
    pub last_end: Option<End>,
    pub touched: Timestamp,
    /// How often it ended with each of [`RESULTS`].
    pub results: [u64; 5],
    pub seconds: f64,
    pub fuel: Option<u64>,
    pub errors: u64,
    pub warnings: u64,
    /// The number of the attempt that is running or awaited, once the first has failed.
    pub attempt: Option<u32>,
}

pub struct Execution {
    id: u64,
    pub started: Timestamp,
    pub meter: Option<Box<Meter>>,
}

impl Default for Tree {
    fn default() -> Tree {
        let root = Node { path: "/".into(), ..Node::default() };
        Tree {
            by_path: HashMap::from([("/".into(), 0), ("".into(), 0)]),
            nodes: vec![root],
            latest: Timestamp::UNIX_EPOCH,
        }
    }
}

impl Tree {
    pub fn event(&mut self, event: &Event) {
        let index = self.by_path.get(&event.path).copied().unwrap_or_else(|| self.add(Arc::clone(&event.path)));
        let node = &mut self.nodes[index];
        (node.touched, self.latest) = (event.time, event.time);
        let execution = node.running.binary_search_by_key(&event.execution, |execution| execution.id);
        match &event.kind {
            EventKind::PreExecute(_) => {
                let (Ok(at) | Err(at)) = execution;
                node.running.insert(at, Execution { id: event.execution, started: event.time, meter: None });
            }
            EventKind::Progress(progress) => {
                if let Ok(Execution { started, meter, .. }) = execution.map(|at| &mut node.running[at]) {
                    meter.get_or_insert_with(|| Box::new(Meter::new(*started))).report(event.time, progress);
                }
            }
            EventKind::Warning(_) => node.warnings += 1,
            EventKind::Error(_) => node.errors += 1,
            EventKind::Retry { attempt, .. } => {
                node.attempt = Some(attempt.saturating_add(1));
                if let Ok(at) = execution {
                    node.running[at].meter = None;
                }
            }
            EventKind::PostExecute(end) => {
                if let Ok(at) = execution {
                    node.running.remove(at);
                }
                node.end(end);
            }
            _ => {}
        }
    }

    /// Also adds the levels above that have no events of their own, such as `@error`.
    fn add(&mut self, path: Arc<str>) -> usize {
        let above = path.rsplit_once('/').map_or("", |(above, _)| above);
        let parent = self.by_path.get(above).copied().unwrap_or_else(|| self.add(above.into()));
        let index = self.nodes.len();
        self.nodes[parent].children.push(index);
        self.by_path.insert(Arc::clone(&path), index);
        self.nodes.push(Node { path, parent, depth: self.nodes[parent].depth + 1, ..Node::default() });
        index
    }
}

impl Node {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn times(&self, result: StepResult) -> u64 {
        RESULTS.iter().zip(self.results).find(|(each, _)| **each == result).map_or(0, |(_, times)| times)
    }

    pub fn went_wrong(&self) -> bool {
        self.times(StepResult::Failure) + self.times(StepResult::Stopped) > 0
    }

    fn end(&mut self, end: &End) {
        for (result, times) in RESULTS.iter().zip(&mut self.results) {
            *times += u64::from(*result == end.result);
        }
        self.seconds += end.duration_ms / 1e3;
        self.fuel = end.fuel.map(|fuel| fuel.saturating_add(self.fuel.unwrap_or(0))).or(self.fuel);
        self.attempt = None;
        self.last_end = Some(End { variables: None, ..*end });
    }
}
