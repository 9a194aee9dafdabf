//! Reads a run's batches one way or the other until a page is full or its time is up.

use std::ops::Range;
use std::time::{Duration, Instant};

use stepwell_catalog::{Catalog, Cursor};

use super::sieve::Sieve;
use super::{Message, MessageCursor, MessageFilter, MessagePage};
use crate::Result;
use crate::snapshot::{self, Folded};

const BUDGET: Duration = Duration::from_millis(100);

/// From the start, unless the filter has a cursor. With both, it reads from `before` back to `after`.
pub fn messages(catalog: &Catalog, run: u64, filter: &MessageFilter) -> Result<MessagePage> {
    messages_within(catalog, run, filter, BUDGET)
}

pub(crate) fn messages_within(
    catalog: &Catalog,
    run: u64,
    filter: &MessageFilter,
    budget: Duration,
) -> Result<MessagePage> {
    let deadline = Instant::now() + budget;
    catalog.run(run)?;
    let end = MessageCursor { batch: catalog.end_of_events(run)?.0, offset: 0 };
    let (from, to) = (filter.after.unwrap_or_default().min(end), filter.before.unwrap_or(end).min(end));
    let mut scan = Scan {
        sieve: Sieve::new(filter),
        within: from..to,
        backwards: filter.before.is_some(),
        limit: filter.limit.unwrap_or(MessageFilter::USUAL_LIMIT).clamp(1, MessageFilter::MOST) as usize,
        deadline,
        found: Vec::new(),
    };
    let mut places = scan.places(catalog, run)?;
    if scan.backwards {
        places.reverse();
    }
    let stop = places.into_iter().find_map(|batches| scan.read(catalog, run, batches).transpose()).transpose()?;

    let Scan { mut found, backwards, limit, .. } = scan;
    let incomplete = stop.is_some() && found.len() < limit;
    let (earlier, later) = match backwards {
        true => (stop, (to < end).then_some(to)),
        false => ((from > MessageCursor::default()).then_some(from), stop),
    };
    if backwards {
        found.reverse();
    }
    Ok(MessagePage { messages: found, earlier, later, end: later.unwrap_or(end), incomplete })
}

struct Scan {
    sieve: Sieve,
    within: Range<MessageCursor>,
    backwards: bool,
    limit: usize,
    deadline: Instant,
    found: Vec<Message>,
}

impl Scan {
    /// The ranges of batches that are worth reading, in order.
    fn places(&self, catalog: &Catalog, run: u64) -> Result<Vec<Range<u64>>> {
        let Range { start, end } = self.within;
        let (first, last) = (start.batch, end.batch + u64::from(end.offset > 0));
        let stored = catalog.snapshot(run)?;
        let folded = stored.and_then(|(_, bytes)| Folded::read(snapshot::gauges(&bytes)?.1)).unwrap_or_default();
        let places = folded.places(self.sieve.kinds, |path| self.sieve.wants_step(path)).into_iter();
        Ok(places.map(|place| place.start.max(first)..place.end.min(last)).filter(|place| !place.is_empty()).collect())
    }

    /// If it stops before the end of these batches, it gives the place to go on from.
    fn read(&mut self, catalog: &Catalog, run: u64, mut batches: Range<u64>) -> Result<Option<MessageCursor>> {
        while !batches.is_empty() {
            let page = catalog.batches(run, Cursor(batches.start)..Cursor(batches.end), self.backwards)?;
            let Some((Cursor(last), _)) = page.last() else { break };
            for (Cursor(batch), lines) in &page {
                if let Some(stop) = self.sift(*batch, lines)? {
                    return Ok(Some(stop));
                }
            }
            batches = if self.backwards { batches.start..*last } else { last + 1..batches.end };
            let reached = MessageCursor { batch: if self.backwards { batches.end } else { batches.start }, offset: 0 };
            if Instant::now() >= self.deadline && self.within.start < reached && reached < self.within.end {
                return Ok(Some(reached));
            }
        }
        Ok(None)
    }

    /// It stops at the first match that the page has no room for, so a page is followed by another only if it must be.
    fn sift(&mut self, batch: u64, lines: &[u8]) -> Result<Option<MessageCursor>> {
        let mut candidates = self.sieve.candidates(lines);
        if self.backwards {
            candidates.reverse();
        }
        for line in candidates {
            let [start, end] = [line.start, line.end].map(|offset| MessageCursor { batch, offset });
            if self.within.contains(&start)
                && let Some(message) = self.sieve.message(&lines[line], start)?
            {
                if self.found.len() == self.limit {
                    return Ok(Some(if self.backwards { end } else { start }));
                }
                self.found.push(message);
            }
        }
        Ok(None)
    }
}
