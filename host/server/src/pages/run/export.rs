//! A run's page as one file that needs no server.

use std::collections::BTreeMap;

use stepwell_catalog::Catalog;
use stepwell_history::{Follower, Message, MessageCursor, MessageFilter, Result, Severity};

use super::messages::{LONGEST_TEXT, embedded};
use super::selection::Selection;
use super::{MOST_STEPS, Report};
use crate::pages::parts::shortened;
use crate::pages::shell::Page;

const MOST_LISTED_STEPS: usize = 2000;
const MOST_MESSAGES: usize = 5000;
const MOST_BYTES_OF_TEXT: usize = 4 << 20;

/// The whole HTML document.
pub fn export_run(catalog: &Catalog, run: u64) -> Result<String> {
    let view = Follower::open(catalog, run)?.view();
    let mut kept = Kept { catalog, run, messages: BTreeMap::new(), bytes: 0 };
    let is_whole = kept.gather(None, false, 1.0)?;
    if !is_whole {
        kept = Kept { messages: BTreeMap::new(), bytes: 0, ..kept };
        // Half of the room that is left goes to the beginning of each class, and the rest to its end.
        for severity in [Some(Severity::Error), Some(Severity::Warning), None] {
            if !kept.gather(severity, false, (1.0 + kept.fullness()) / 2.0)? {
                kept.gather(severity, true, 1.0)?;
            }
        }
    }
    let messages: Vec<Message> = kept.messages.into_values().collect();
    let [drawn, listed] = [MOST_STEPS, MOST_LISTED_STEPS].map(|most| Selection::notable(&view.steps, most));
    // Each box links to its row.
    let shown = drawn.shown.iter().zip(&listed.shown).map(|(drawn, listed)| *drawn || *listed).collect();
    let (listed, report) = (Selection { shown, next: None }, Report { view: &view, served: None });
    let content = report.content(&drawn, &listed, embedded(&view, &listed, &messages, is_whole));
    Ok(Page { title: &report.title(), ..Page::default() }.alone(content).into_string())
}

struct Kept<'a> {
    catalog: &'a Catalog,
    run: u64,
    messages: BTreeMap<MessageCursor, Message>,
    bytes: usize,
}

impl Kept<'_> {
    /// From 0 to 1.
    fn fullness(&self) -> f64 {
        (self.messages.len() as f64 / MOST_MESSAGES as f64).max(self.bytes as f64 / MOST_BYTES_OF_TEXT as f64)
    }

    /// Keeps messages until it is as full as `until`, and tells whether that took all.
    fn gather(&mut self, severity: Option<Severity>, from_the_end: bool, until: f64) -> Result<bool> {
        let before = from_the_end.then_some(MessageCursor::END);
        let mut filter =
            MessageFilter { severity, before, limit: Some(MessageFilter::MOST), ..MessageFilter::default() };
        loop {
            let mut page = stepwell_history::messages(self.catalog, self.run, &filter)?;
            if from_the_end {
                page.messages.reverse();
            }
            for message in page.messages {
                if self.messages.contains_key(&message.cursor) {
                    continue;
                }
                if self.fullness() >= until {
                    return Ok(false);
                }
                let text = shortened(&message.text, LONGEST_TEXT);
                self.bytes += text.len();
                self.messages.insert(message.cursor, Message { text, ..message });
            }
            (filter.before, filter.after) = if from_the_end { (page.earlier, None) } else { (None, page.later) };
            if filter.before.or(filter.after).is_none() {
                return Ok(true);
            }
        }
    }
}
