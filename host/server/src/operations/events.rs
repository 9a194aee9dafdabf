//! A run's recorded events, from any place between two of them.

use std::fmt;
use std::str::FromStr;

use stepwell_catalog::{Catalog, Cursor, Status};

use super::{Answer, App, Caller, Failure};

/// Past it a page ends, however few events it holds.
const PAGE_BYTES: usize = 1 << 20;

/// So many events after the start of a commit. The default is the run's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventPlace {
    commit: Cursor,
    events: usize,
}

pub struct EventPage {
    /// Each as `run --json` prints it, with the place after it.
    pub events: Vec<(EventPlace, String)>,
    pub next: EventPlace,
    /// The run's status, if these are all its events so far.
    pub up_to_date: Option<Status>,
}

impl EventPage {
    /// The run's status, if nothing more will be recorded.
    pub fn ending(&self) -> Option<Status> {
        self.up_to_date.filter(|status| !matches!(status, Status::Running | Status::Queued))
    }
}

impl App {
    pub async fn events(&self, caller: &Caller, run: u64, after: EventPlace, limit: u32) -> Answer<EventPage> {
        self.read(caller, move |runner| Ok(read(runner.catalog()?, run, after, limit as usize)?)).await
    }
}

fn read(catalog: &Catalog, run: u64, mut next: EventPlace, limit: usize) -> stepwell_catalog::Result<EventPage> {
    // The status is read first, so that a run which is over has all its events.
    let (status, mut events, mut bytes) = (catalog.run(run)?.status, Vec::new(), 0);
    loop {
        let stored = catalog.events(run, next.commit)?;
        if stored.next == next.commit {
            return Ok(EventPage { events, next, up_to_date: Some(status) });
        }
        for line in stored.lines.lines().skip(next.events) {
            if events.len() == limit || bytes >= PAGE_BYTES {
                return Ok(EventPage { events, next, up_to_date: None });
            }
            (next.events, bytes) = (next.events + 1, bytes + line.len());
            events.push((next, line.to_owned()));
        }
        next = EventPlace { commit: stored.next, events: 0 };
    }
}

impl fmt::Display for EventPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.commit.0, self.events)
    }
}

impl FromStr for EventPlace {
    type Err = Failure;

    fn from_str(text: &str) -> Answer<Self> {
        let read = |(commit, events): (&str, &str)| {
            Some(Self { commit: Cursor(commit.parse().ok()?), events: events.parse().ok()? })
        };
        let unknown =
            || Failure::Invalid(format!("`{text}` is neither the `next` of a page of events nor an event's id"));
        text.split_once('.').and_then(read).ok_or_else(unknown)
    }
}
