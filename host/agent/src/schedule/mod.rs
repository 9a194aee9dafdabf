//! When a job fires. Nothing here reads a clock.

mod cron;
mod days;
mod entry;
mod set;
#[cfg(test)]
mod tests;
mod times;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use days::Days;
pub(crate) use entry::ScheduleEntry;
pub use set::Schedules;
use times::{SECOND, Times};

/// A date with a weekday, such as a Monday 29 February, comes round within 40 years.
const HORIZON_DAYS: usize = 41 * 366;

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    rule: Rule,
    zone: TimeZone,
    /// The first and the last moment at which it may fire.
    first: Timestamp,
    last: Timestamp,
    pub catch_up: bool,
}

#[derive(Clone, Debug)]
enum Rule {
    Never,
    AtStartUp,
    Once(Timestamp),
    Recurring(Days, Times),
}

impl Schedule {
    /// The first firing after that moment.
    pub fn next(&self, after: Timestamp) -> Option<Timestamp> {
        let after = after.max(self.first.checked_sub(SECOND).unwrap_or(Timestamp::MIN));
        let after = Timestamp::from_second(after.as_millisecond().div_euclid(1000)).ok()?;
        let next = match &self.rule {
            Rule::Never | Rule::AtStartUp => None,
            Rule::Once(moment) => Some(*moment).filter(|moment| *moment > after),
            Rule::Recurring(days, times) => {
                // Yesterday's window may reach past midnight.
                let yesterday = self.zone.to_datetime(after).date().yesterday().ok();
                let dates = std::iter::successors(yesterday, |date: &Date| date.tomorrow().ok()).take(HORIZON_DAYS);
                dates.filter(|date| days.include(*date)).find_map(|date| times.next(date, &self.zone, after))
            }
        };
        next.filter(|next| *next <= self.last)
    }

    pub fn not_before(self, moment: Timestamp) -> Self {
        let whole = moment.checked_add(SECOND).and_then(|later| Timestamp::from_second(later.as_second()));
        Self { first: self.first.max(whole.unwrap_or(moment)), ..self }
    }
}
