//! A running step's rate and time left, worked out from its progress reports.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_model::Progress;

use crate::figures::seconds_between;

/// The rate is measured over the last one to two such periods, so that a load that turns slow shows it.
const RATE_SECONDS: f64 = 5.0;
const LONGEST_TEXT: usize = 400;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mark {
    time: Timestamp,
    percent: i32,
    count: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Meter {
    pub text: String,
    pub count: Option<i64>,
    /// Where the present phase began. Going backwards starts a new one.
    first: Mark,
    /// When the present percentage was first reported.
    advanced: Mark,
    window: [Mark; 2],
    last: Mark,
}

impl Meter {
    pub fn new(started: Timestamp) -> Meter {
        Meter::from(Mark { time: started, percent: 0, count: 0 })
    }

    fn from(mark: Mark) -> Meter {
        Meter { text: String::new(), count: None, first: mark, advanced: mark, window: [mark; 2], last: mark }
    }

    pub fn report(&mut self, time: Timestamp, progress: &Progress) {
        let mark =
            Mark { time, percent: progress.percent.clamp(0, 100), count: progress.count.unwrap_or(self.last.count) };
        if mark.percent < self.last.percent || mark.count < self.last.count {
            *self = Meter::from(mark);
        }
        if mark.percent > self.last.percent {
            self.advanced = mark;
        }
        if seconds_between(self.window[1].time, time) >= RATE_SECONDS {
            self.window = [self.window[1], mark];
        }
        self.last = mark;
        self.count = progress.count;
        progress.text[..progress.text.floor_char_boundary(LONGEST_TEXT)].clone_into(&mut self.text);
    }

    pub fn percent(&self) -> i32 {
        self.last.percent
    }

    /// Counted items a second. It sinks once the step has been silent for long.
    pub fn rate(&self, now: Timestamp) -> Option<f64> {
        let [from, _] = self.window;
        let silence = (seconds_between(self.last.time, now) - RATE_SECONDS).max(0.0);
        let seconds = seconds_between(from.time, self.last.time) + silence;
        (self.last.count > from.count && seconds > 0.0).then(|| (self.last.count as f64 - from.count as f64) / seconds)
    }

    /// `None` before the first advance, and once the estimate has been passed.
    pub fn seconds_left(&self, now: Timestamp) -> Option<f64> {
        let done = self.advanced.percent - self.first.percent;
        let pace = (done > 0).then(|| seconds_between(self.first.time, self.advanced.time) / f64::from(done))?;
        let left = pace * f64::from(100 - self.advanced.percent) - seconds_between(self.advanced.time, now);
        (left > 0.0).then_some(left)
    }
}

#[cfg(test)]
mod tests {
    use super::{Meter, Progress, Timestamp};

    #[test]
    fn the_rate_is_recent_and_the_time_left_counts_down() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let report = |percent, count| Progress { percent, count: Some(count), ..Progress::default() };
        let mut meter = Meter::new(at(0));
        meter.report(at(10), &report(25, 1000));
        assert_eq!((meter.rate(at(10)), meter.seconds_left(at(12))), (Some(100.0), Some(28.0)));
        meter.report(at(20), &report(26, 1050));
        assert_eq!(meter.rate(at(20)), Some(5.0));
        meter.report(at(21), &report(0, 0));
        assert_eq!((meter.rate(at(21)), meter.seconds_left(at(21))), (None, None));
    }
}
