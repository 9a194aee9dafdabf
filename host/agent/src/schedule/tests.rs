//! Schedules against an oracle that knows no shortcut: it reads the clock at every minute of a year.

use jiff::civil::{Date, DateTime, Weekday, date};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use stepwell_catalog::JobState;
use stepwell_model::{Diagnostic, Source};

use super::{ScheduleEntry, Schedules};

/// With changes of an hour, of half an hour, at midnight, in the southern summer, and none.
const ZONES: [&str; 7] = [
    "America/New_York",
    "Europe/Berlin",
    "Australia/Lord_Howe",
    "America/Santiago",
    "America/Havana",
    "Asia/Kathmandu",
    "UTC",
];
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

fn parse(yaml: &str) -> Result<Schedules, Diagnostic> {
    let source = Source::new("schedule", format!("{{{yaml}}}"));
    Ok(Schedules(vec![source.parse::<ScheduleEntry>()?.check(&source, Default::default())?]))
}

fn firings(schedules: &Schedules, after: Timestamp) -> impl Iterator<Item = Timestamp> {
    let next = |after: &Timestamp| schedules.next(*after).map(|next| next.timestamp());
    std::iter::successors(next(&after), next)
}

/// Each minute of 2027, and of a few days before, with what the zone's clocks show.
struct Year {
    zone: &'static str,
    minutes: Vec<(Timestamp, DateTime)>,
}

impl Year {
    fn in_each_zone() -> impl Iterator<Item = Year> {
        ZONES.into_iter().map(|zone| {
            let (clocks, first) = (TimeZone::get(zone).unwrap(), "2026-12-29T00:00Z".parse().unwrap());
            let moments = std::iter::successors(Some(first), |moment: &Timestamp| Some(*moment + MINUTE));
            Year { zone, minutes: moments.take(368 * 24 * 60).map(|at| (at, clocks.to_datetime(at))).collect() }
        })
    }

    /// Fires whenever the clock gets further than it has been, and has thereby reached or passed a wanted time.
    fn times_of_day(&self, wanted: impl Fn(DateTime) -> bool) -> Vec<Timestamp> {
        let (mut furthest, mut fired) = (self.minutes[0].1, Vec::new());
        for (moment, wall) in &self.minutes {
            let mut fires = false;
            while furthest < *wall {
                furthest += MINUTE;
                fires |= wanted(furthest);
            }
            fired.extend(fires.then_some(*moment));
        }
        fired
    }

    fn whenever_shown(&self, wanted: impl Fn(DateTime) -> bool) -> Vec<Timestamp> {
        self.minutes.iter().filter(|(_, wall)| wanted(*wall)).map(|(moment, _)| *moment).collect()
    }

    /// Starts a stopwatch as the window opens. Its ends are minutes of the day, the second perhaps past 24 hours.
    fn stopwatch(&self, every: usize, [from, to]: [i64; 2], on: impl Fn(Date) -> bool) -> Vec<Timestamp> {
        let mut fired = Vec::new();
        for opening in self.times_of_day(|wall| on(wall.date()) && i64::from(minute_of_day(wall)) == from) {
            let rest = &self.minutes[self.minutes.partition_point(|(moment, _)| *moment < opening)..];
            let midnight = rest[0].1.date().at(0, 0, 0, 0);
            let ticks = rest.iter().take(26 * 60).step_by(every);
            let open = ticks.filter(|(_, wall)| (from..=to).contains(&wall.duration_since(midnight).as_mins()));
            fired.extend(open.map(|(moment, _)| *moment));
        }
        fired
    }

    #[track_caller]
    fn agrees(&self, yaml: &str, mut wanted: Vec<Timestamp>) {
        let schedules = parse(&format!("{yaml}, zone: {}", self.zone)).unwrap();
        let (first, last) = (self.minutes[3 * 24 * 60].0, self.minutes[self.minutes.len() - 1].0);
        wanted.retain(|moment| *moment > first);
        let got: Vec<_> = firings(&schedules, first).take_while(|moment| *moment <= last).collect();
        let differing = (0..got.len().max(wanted.len())).map(|at| (got.get(at), wanted.get(at))).find(|(a, b)| a != b);
        assert!(!wanted.is_empty() && differing.is_none(), "{yaml} in {}: got and wanted {differing:?}", self.zone);
        // A server may ask at any moment, such as within the hour that is repeated.
        let zone = TimeZone::get(self.zone).unwrap();
        for change in zone.following(first).map(|change| change.timestamp()).take_while(|change| *change < last) {
            for after in (-20..20).map(|step| change + SignedDuration::from_secs(step * 433)) {
                let next = firings(&schedules, after).next().filter(|next| *next <= last);
                assert_eq!(next.as_ref(), wanted.iter().find(|moment| **moment > after), "{yaml} after {after}");
            }
        }
    }
}

fn minute_of_day(wall: DateTime) -> i32 {
    i32::from(wall.hour()) * 60 + i32::from(wall.minute())
}

fn is_weekday(date: Date) -> bool {
    !matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday)
}

#[test]
fn times_of_day_fire_once_a_day_through_a_year() {
    type Dates = fn(Date) -> bool;
    let cases: [(&str, &[i32], Dates); 10] = [
        ("cron: '30 2 * * *'", &[150], |_| true),
        ("cron: '0,15 0,1,2 * * sun'", &[0, 15, 60, 75, 120, 135], |date| date.weekday() == Weekday::Sunday),
        ("cron: '45 1 13 * 5'", &[105], |date| date.day() == 13 || date.weekday() == Weekday::Friday),
        ("every: 1 day, at: ['23:30', '00:30', '1:45', '02:15']", &[30, 105, 135, 1410], |_| true),
        ("every: 3 days, start: 2026-12-30", &[0], |day| {
            day.duration_since(date(2026, 12, 30)).as_hours() / 24 % 3 == 0
        }),
        ("every: 2 weeks, days: [sun, wed], at: '02:00', start: 2026-12-29", &[120], |day| {
            matches!(day.duration_since(date(2026, 12, 29)).as_hours() / 24 % 14, 1 | 5)
        }),
        ("every: 1 month, day: 31, at: '02:30'", &[150], |date| date.day() == 31),
        ("every: 1 month, day: last weekday, at: '18:00'", &[1080], |date| {
            let left = date.days_in_month() - date.day();
            is_weekday(date) && (left == 0 || left <= 2 && date.weekday() == Weekday::Friday)
        }),
        ("every: 3 months, day: first sunday, at: '02:10'", &[130], |date| {
            date.month() % 3 == 1 && date.day() <= 7 && date.weekday() == Weekday::Sunday
        }),
        ("cron: '30 2 * * 0L', end: 2027-10-31", &[150], |date| {
            date.weekday() == Weekday::Sunday && date.days_in_month() - date.day() < 7 && date.month() <= 10
        }),
    ];
    for year in Year::in_each_zone() {
        for (yaml, minutes, dates) in cases {
            year.agrees(yaml, year.times_of_day(|wall| minutes.contains(&minute_of_day(wall)) && dates(wall.date())));
        }
    }
}

#[test]
fn repeating_cron_follows_the_real_clock_through_a_year() {
    for year in Year::in_each_zone() {
        year.agrees("cron: '*/20 * * * *'", year.whenever_shown(|wall| wall.minute() % 20 == 0));
        year.agrees(
            "cron: '45 23-2 * * *'",
            year.whenever_shown(|w| w.minute() == 45 && matches!(w.hour(), 23 | 0..=2)),
        );
    }
}

#[test]
fn intervals_follow_the_real_clock_through_a_year() {
    for year in Year::in_each_zone() {
        year.agrees("every: 1h", year.stopwatch(60, [0, 1439], |_| true));
        year.agrees("every: 50m", year.stopwatch(50, [0, 1439], |_| true));
        year.agrees("every: 15m, between: ['01:00', '02:30']", year.stopwatch(15, [60, 150], |_| true));
        year.agrees(
            "every: 2h, between: ['08:00', '18:00'], days: weekdays",
            year.stopwatch(120, [480, 1080], is_weekday),
        );
        let saturday_night = "every: 1 week, days: sat, repeat: 45m, between: ['22:00', '04:00']";
        year.agrees(saturday_night, year.stopwatch(45, [1320, 1680], |date| date.weekday() == Weekday::Saturday));
    }
}

#[test]
fn relative_days_and_rare_dates() {
    for (yaml, wanted) in [
        ("every: month, day: second weekend day", "2025-01-05 2025-02-02 2025-03-02"),
        ("every: 1 month, day: Second Tuesday", "2025-01-14 2025-02-11 2025-03-11"),
        ("every: 1 month, day: last day", "2025-01-31 2025-02-28 2025-03-31"),
        ("every: 1 year, start: 2020-06-15", "2025-06-15 2026-06-15 2027-06-15"),
        ("cron: '0 0 29 feb *'", "2028-02-29 2032-02-29 2036-02-29"),
        ("cron: '0 0 * * mon#5'", "2025-03-31 2025-06-30 2025-09-29"),
        ("cron: '0 0 * * 7', start: 2025-01-12, end: 2025-01-19", "2025-01-12 2025-01-19"),
        ("once: 2025-05-01 12:00", "2025-05-01"),
        ("at: startup", ""),
        ("every: 1s, enabled: false", ""),
    ] {
        let schedules = parse(&format!("{yaml}, zone: UTC")).unwrap();
        let dates =
            firings(&schedules, "2025-01-01T00:00Z".parse().unwrap()).take(3).map(|at| at.strftime("%F").to_string());
        assert_eq!(dates.collect::<Vec<_>>().join(" "), wanted, "{yaml}");
    }
}

#[test]
fn mistakes_name_their_cause() {
    for (yaml, wanted) in [
        ("cron: '* * * *'", "five fields"),
        ("cron: '60 * * * *'", "the minute cannot be `60`"),
        ("cron: '*/0 * * * *'", "the step"),
        ("cron: '0 0 30 2 *'", "never fires"),
        ("cron: '0 0 * * *', at: '10:00'", "`at` does not go with `cron`"),
        ("every: 36h", "not an interval"),
        ("every: 0 weeks", "not an interval"),
        ("every: 15", "not an interval"),
        ("every: 1 week, day: 3", "`day` does not go with"),
        ("every: 1 day, at: '25:00'", "24-hour clock"),
        ("every: 1h, between: ['08:00']", "two different times"),
        ("every: 1h, zone: Mars/Olympus", "no time zone"),
        ("every: 1h, start: 2030-02-01, end: 2030-01-01", "never fires"),
        ("every: 1h, once: 2030-01-01", "exactly one"),
    ] {
        let mistake = parse(yaml).expect_err(yaml);
        assert!(mistake.message().contains(wanted), "{yaml}: {mistake}");
    }
}

/// A server that looks every 47 s, and is down for two days around each change of the clocks.
#[test]
fn a_year_with_outages_accounts_for_every_firing_once() {
    for (zone, catch_up) in [("Australia/Lord_Howe", false), ("Europe/Berlin", true)] {
        let schedules = parse(&format!("every: 5h, zone: {zone}, catch_up: {catch_up}")).unwrap();
        let (first, clocks): (Timestamp, _) = ("2027-01-01T00:00:30Z".parse().unwrap(), TimeZone::get(zone).unwrap());
        let changes: Vec<_> = clocks.following(first).take(2).map(|change| change.timestamp()).collect();
        let mut job = JobState { name: "j".into(), version: 1, enabled: true, settled: first };
        let (mut on_time, mut caught_up, mut missed) = (Vec::new(), Vec::new(), 0);
        let mut next = first;
        for now in (0..365 * 86_400 / 47).map(|tick| first + SignedDuration::from_secs(tick * 47)) {
            if now < next || changes.iter().any(|change| now.duration_since(*change).as_hours().abs() < 24) {
                continue;
            }
            if let Some(firing) = schedules.due(&job, now, now - MINUTE) {
                firing.run.inspect(|(due, cause)| {
                    if *cause == "schedule" { &mut on_time } else { &mut caught_up }.push(*due)
                });
                missed +=
                    firing.missed.map_or(0, |(_, said)| said.split(' ').next().unwrap().parse::<usize>().unwrap());
                job.settled = firing.until;
            }
            next = firings(&schedules, job.settled).next().unwrap();
        }
        let all: Vec<_> = firings(&schedules, first).take_while(|due| *due <= job.settled).collect();
        let in_outage =
            |due: &&Timestamp| changes.iter().any(|change| due.duration_since(*change).as_hours().abs() < 24);
        assert_eq!(on_time, all.iter().filter(|due| !in_outage(due)).copied().collect::<Vec<_>>());
        assert_eq!(caught_up.len(), if catch_up { 2 } else { 0 });
        assert_eq!(on_time.len() + caught_up.len() + missed, all.len());
        assert!(caught_up.iter().all(|due| !in_outage(&&firings(&schedules, *due).next().unwrap())));
    }
}
