//! The moments of one day at which a schedule fires, whatever its clocks do that day.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::cron::Clock;

pub(super) const SECOND: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Debug)]
pub(super) enum Times {
    /// Times of day, in order. Each fires once a day.
    At(Vec<Time>),
    /// Whenever the clock shows a time that matches: twice in an hour that is repeated, never in one that is skipped.
    Matching(Clock),
    /// From `from`, each time that so many seconds have really passed. `to` is included, and may be on the next day.
    Every { seconds: i64, from: Time, to: Time },
}

impl Times {
    /// The first of the date's moments that is later than `after`, which is a whole second.
    pub fn next(&self, date: Date, zone: &TimeZone, after: Timestamp) -> Option<Timestamp> {
        match self {
            Self::At(times) => {
                times.iter().filter_map(|time| moment(zone, date.to_datetime(*time))).find(|moment| *moment > after)
            }
            Self::Matching(clock) => matching(clock, date, zone, after),
            Self::Every { seconds, from, to } => {
                let opens = date.to_datetime(*from);
                let closes = if to < from { date.tomorrow().ok()? } else { date }.to_datetime(*to);
                let first = moment(zone, opens)?.as_second();
                let last = zone.to_ambiguous_timestamp(closes).later().ok()?.as_second();
                let passed = ((after.as_second() - first).div_euclid(*seconds) + 1).max(0);
                let ticks = (passed..).map(|tick| first + tick * seconds).take_while(|second| *second <= last);
                ticks
                    .filter_map(|second| Timestamp::from_second(second).ok())
                    .find(|tick| (opens..=closes).contains(&zone.to_datetime(*tick)))
            }
        }
    }
}

/// When the clock first shows that time, or jumps past it.
pub(super) fn moment(zone: &TimeZone, wall: DateTime) -> Option<Timestamp> {
    let ambiguous = zone.to_ambiguous_timestamp(wall);
    let in_gap = matches!(ambiguous.offset(), AmbiguousOffset::Gap { .. });
    let earlier = ambiguous.earlier().ok()?;
    if in_gap { zone.following(earlier).next().map(|change| change.timestamp()) } else { Some(earlier) }
}

/// Looks at each stretch of the day between changes of the clocks.
fn matching(clock: &Clock, date: Date, zone: &TimeZone, after: Timestamp) -> Option<Timestamp> {
    let mut from = moment(zone, date.to_datetime(Time::midnight()))?.max(after.checked_add(SECOND).ok()?);
    loop {
        let offset = zone.to_offset(from);
        let wall = Some(offset.to_datetime(from)).filter(|wall| wall.date() <= date)?;
        let time = clock.first_from(if wall.date() == date { wall.time() } else { Time::midnight() });
        let found = time.and_then(|time| offset.to_timestamp(date.to_datetime(time)).ok());
        match zone.following(from).next().map(|change| change.timestamp()) {
            Some(change) if found.is_none_or(|found| change <= found) => from = change,
            _ => return found,
        }
    }
}
