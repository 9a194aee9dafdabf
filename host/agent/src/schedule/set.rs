//! All of a job's schedules, and what has fallen due under them.

use jiff::{Timestamp, ZonedDateTime};
use stepwell_catalog::{Firing, JobState};

use super::{Rule, Schedule};

/// Past so many, missed firings are not counted one by one.
const MOST_COUNTED: usize = 1000;

/// Those that fire at the same moment fire once.
#[derive(Clone, Debug, Default)]
pub struct Schedules(pub(crate) Vec<Schedule>);

impl Schedules {
    /// The first firing after that moment, in the zone of its schedule.
    pub fn next(&self, after: Timestamp) -> Option<ZonedDateTime> {
        let firings = self.0.iter().filter_map(|schedule| Some((schedule.next(after)?, &schedule.zone)));
        firings.min_by_key(|(moment, _)| *moment).map(|(moment, zone)| moment.to_zoned_datetime(zone.clone()))
    }

    pub fn fire_at_start_up(&self, now: Timestamp) -> bool {
        self.0.iter().any(|one| matches!(one.rule, Rule::AtStartUp) && (one.first..=one.last).contains(&now))
    }

    /// What to do about the firings since the job was settled. Those before `punctual` count as missed.
    pub(crate) fn due(&self, job: &JobState, now: Timestamp, punctual: Timestamp) -> Option<Firing> {
        let latest = |wanted: fn(&Schedule) -> bool| {
            self.0.iter().filter(|one| wanted(one)).filter_map(|one| latest(one, job.settled, now)).max()
        };
        let until = latest(|_| true)?;
        let run = match until >= punctual {
            true => Some((until, "schedule")),
            false => latest(|one| one.catch_up).map(|due| (due, "catch-up")),
        };
        let next = |after: &Timestamp| self.next(*after).map(|next| next.timestamp());
        let all = std::iter::successors(next(&job.settled), next).take_while(|due| *due <= until);
        let missed: Vec<_> = all.filter(|due| run.is_none_or(|run| run.0 != *due)).take(MOST_COUNTED + 1).collect();
        let missed = match missed[..] {
            [] => None,
            [only] => Some((only, format!("the firing at {only} was missed"))),
            [first, ..] if missed.len() > MOST_COUNTED => {
                Some((first, format!("more than {MOST_COUNTED} firings were missed, from {first} on")))
            }
            [first, .., last] => Some((first, format!("{} firings were missed, from {first} to {last}", missed.len()))),
        };
        Some(Firing { job: job.clone(), until, missed, run })
    }
}

/// The last firing after `after` and up to `until`, by bisection: a long outage may hold millions.
fn latest(schedule: &Schedule, after: Timestamp, until: Timestamp) -> Option<Timestamp> {
    let within = |after| schedule.next(after).filter(|next| *next <= until);
    let (mut found, mut bound) = (within(after)?, until.as_second());
    while found.as_second() < bound {
        let middle = found.as_second().midpoint(bound);
        match within(Timestamp::from_second(middle).ok()?) {
            Some(later) => found = later,
            None => bound = middle,
        }
    }
    Some(found)
}
