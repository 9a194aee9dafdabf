use std::time::{Duration, Instant};

use crate::events::fire_progress;

/// How often a count without a total is reported.
const INTERVAL: Duration = Duration::from_millis(250);

/// Counts finished units and fires a progress event when there is news, so counting costs next to nothing.
///
/// For an iterator, see [`ProgressIterator`].
pub struct Progress {
    description: String,
    total: Option<u64>,
    step: u64,
    count: u64,
    /// The count at which to look again.
    next_look: u64,
    /// The percentage and count last fired.
    fired: (u64, u64),
    fired_at: Instant,
}

impl Progress {
    /// With a total it reports each whole percent, and without one the count a few times a second.
    pub fn new(description: impl Into<String>, total: Option<u64>) -> Self {
        let description = description.into();
        Self { description, total, step: 1, count: 0, next_look: 1, fired: (0, 0), fired_at: Instant::now() }
    }

    /// Reports only at multiples of this percentage: 10 for tenths.
    pub fn every_percent(mut self, step: u8) -> Self {
        self.step = step.clamp(1, 100).into();
        self
    }

    /// Counts further units as finished.
    #[inline]
    pub fn advance(&mut self, units: u64) {
        self.count = self.count.saturating_add(units);
        if self.count >= self.next_look {
            self.look();
        }
    }

    /// Reports 100%, unless that has been done.
    pub fn finish(&mut self) {
        if self.fired.0 < 100 {
            self.fire(100);
        }
    }

    fn look(&mut self) {
        let Some(total) = self.total else {
            // Reading the clock is a call to the host, so a fast loop does it ever more seldom.
            self.next_look = self.count.saturating_add(1 + (self.count - self.fired.1) / 8);
            if self.fired_at.elapsed() >= INTERVAL {
                self.fire(0);
            }
            return;
        };
        let percent = (u128::from(self.count) * 100 / u128::from(total.max(1))).min(100) as u64;
        let reached = if percent == 100 { 100 } else { percent - percent % self.step };
        if reached > self.fired.0 {
            self.fire(reached);
        }
        let next = u128::from((reached + self.step).min(100)) * u128::from(total);
        self.next_look = if reached == 100 { u64::MAX } else { next.div_ceil(100) as u64 };
    }

    fn fire(&mut self, percent: u64) {
        fire_progress(&self.description, percent as i32, self.count.try_into().ok(), "");
        (self.fired, self.fired_at) = ((percent, self.count), Instant::now());
    }
}

/// Progress events for any iterator. An item counts as finished when the next is asked for.
///
/// ```no_run
/// use stepwell_sdk::ProgressIterator;
///
/// for row in (0..1_000_000).progress("Loading").every_percent(10) {
///     // ...
/// }
/// ```
pub trait ProgressIterator: Iterator + Sized {
    /// Takes the total from the iterator, if it knows its length.
    fn progress(self, description: impl Into<String>) -> WithProgress<Self> {
        let (least, most) = self.size_hint();
        let total = (most == Some(least)).then_some(least as u64);
        WithProgress { items: self, progress: Progress::new(description, total), unfinished: 0 }
    }

    /// For an iterator that does not know its length, when you do.
    fn progress_of(self, description: impl Into<String>, total: u64) -> WithProgress<Self> {
        WithProgress { items: self, progress: Progress::new(description, Some(total)), unfinished: 0 }
    }
}

impl<I: Iterator> ProgressIterator for I {}

/// See [`ProgressIterator`].
pub struct WithProgress<I> {
    items: I,
    progress: Progress,
    unfinished: u64,
}

impl<I> WithProgress<I> {
    /// Reports only at multiples of this percentage: 10 for tenths.
    pub fn every_percent(self, step: u8) -> Self {
        Self { progress: self.progress.every_percent(step), ..self }
    }
}

impl<I: Iterator> Iterator for WithProgress<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.progress.advance(self.unfinished);
        let item = self.items.next();
        self.unfinished = item.is_some().into();
        if item.is_none() {
            self.progress.finish();
        }
        item
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}
