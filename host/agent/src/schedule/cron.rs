//! Cron expressions: five fields, or six with seconds first.

use jiff::civil::{Date, Time};

use super::days::{DAY_NAMES, Days, MonthDay, Weekdays, position};
use super::times::Times;

const MONTH_NAMES: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A bit for each number that a field allows.
#[derive(Clone, Copy, Debug)]
struct Numbers(u64);

#[derive(Clone, Debug)]
pub(super) struct Clock([Numbers; 3]);

#[derive(Clone, Debug)]
pub(super) struct Calendar {
    months: Numbers,
    of_month: DayField,
    of_week: DayField,
    /// As in every cron, a date needs to match only one of the two when neither starts with `*`.
    either: bool,
}

#[derive(Clone, Debug)]
struct DayField(Numbers, Vec<MonthDay>);

struct Field {
    name: &'static str,
    least: usize,
    most: usize,
    words: &'static [&'static str],
}

const SECONDS: Field = Field { name: "second", least: 0, most: 59, words: &[] };
const MINUTES: Field = Field { name: "minute", ..SECONDS };
const HOURS: Field = Field { name: "hour", most: 23, ..SECONDS };
const OF_MONTH: Field = Field { name: "day of the month", least: 1, most: 31, words: &[] };
const MONTHS: Field = Field { name: "month", least: 1, most: 12, words: &MONTH_NAMES };
const OF_WEEK: Field = Field { name: "day of the week", least: 0, most: 7, words: &DAY_NAMES };

pub(super) fn parse(text: &str) -> Result<(Days, Times), String> {
    let text = text.trim().to_lowercase().replace('?', "*");
    let fields: Vec<&str> = match text.as_str() {
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        text => text,
    }
    .split_whitespace()
    .collect();
    let (second, minute, hour, of_month, month, of_week) = match fields[..] {
        [a, b, c, d, e] => ("0", a, b, c, d, e),
        [a, b, c, d, e, f] => (a, b, c, d, e, f),
        _ => return Err("cron has five fields (minute, hour, day, month, weekday), or six with seconds first".into()),
    };
    let clock = Clock([HOURS.numbers(hour)?, MINUTES.numbers(minute)?, SECONDS.numbers(second)?]);
    let calendar = Calendar {
        months: MONTHS.numbers(month)?,
        of_month: OF_MONTH.days(of_month, |part| match part {
            "l" => Some(MonthDay::Last(Weekdays::ALL)),
            "lw" => Weekdays::parse("weekday").map(MonthDay::Last),
            _ => None,
        })?,
        of_week: OF_WEEK.days(of_week, |part| {
            let day = |word| OF_WEEK.number(word).ok().map(|day| Weekdays(1 << (day % 7)));
            match part.split_once('#') {
                Some((word, nth)) => Some(MonthDay::Nth(nth.parse().ok().filter(|n| (1..=5).contains(n))?, day(word)?)),
                None => day(part.strip_suffix('l')?).map(MonthDay::Last),
            }
        })?,
        either: !of_month.starts_with('*') && !of_week.starts_with('*'),
    };
    let repeats = [second, minute, hour].iter().any(|field| field.contains(['*', '/', '-']));
    let times = if repeats { Times::Matching(clock) } else { Times::At(clock.times_from(Time::midnight()).collect()) };
    Ok((Days::Cron(calendar), times))
}

impl Field {
    fn number(&self, word: &str) -> Result<usize, String> {
        let Self { name, least, most, words } = self;
        let number = word.parse().ok().or_else(|| Some(position(words, word)? + least));
        let number = number.filter(|number| (least..=most).contains(&number));
        number.ok_or_else(|| format!("the {name} cannot be `{word}`; it goes from {least} to {most}"))
    }

    fn numbers(&self, text: &str) -> Result<Numbers, String> {
        text.split(',').try_fold(Numbers(0), |all, part| Ok(Numbers(all.0 | self.range(part)?)))
    }

    /// A range whose end is before its start wraps round, as `22-2` and `fri-mon` do.
    fn range(&self, part: &str) -> Result<u64, String> {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let (first, last) = match range.split_once('-') {
            _ if range == "*" => (self.least, self.most),
            Some((first, last)) => (self.number(first)?, self.number(last)?),
            None if step.is_some() => (self.number(range)?, self.most),
            None => (self.number(range)?, self.number(range)?),
        };
        let step = step.map_or(Some(1), |step| step.parse().ok()).filter(|step| (1..=self.most + 1).contains(step));
        let step = step.ok_or_else(|| format!("the step in `{part}` does not fit the {}", self.name))?;
        let numbers: Vec<usize> = if first <= last {
            (first..=last).collect()
        } else {
            (first..=self.most).chain(self.least..=last).collect()
        };
        Ok(numbers.into_iter().step_by(step).fold(0, |bits, number| bits | 1 << number))
    }

    fn days(&self, text: &str, relative: fn(&str) -> Option<MonthDay>) -> Result<DayField, String> {
        let mut field = DayField(Numbers(0), Vec::new());
        for part in text.split(',') {
            match relative(part) {
                Some(day) => field.1.push(day),
                None => field.0.0 |= self.range(part)?,
            }
        }
        Ok(field)
    }
}

impl Numbers {
    fn has(self, number: i8) -> bool {
        self.0 >> number & 1 == 1
    }

    fn starting_at(self, least: i8) -> impl Iterator<Item = i8> {
        (least..60).filter(move |number| self.has(*number))
    }
}

impl Clock {
    pub fn first_from(&self, time: Time) -> Option<Time> {
        self.times_from(time).next()
    }

    fn times_from(&self, from: Time) -> impl Iterator<Item = Time> + use<> {
        let [hours, minutes, seconds] = self.0;
        let minutes_of = move |hour| minutes.starting_at(if hour == from.hour() { from.minute() } else { 0 });
        let started = hours.starting_at(from.hour()).flat_map(move |hour| minutes_of(hour).map(move |m| (hour, m)));
        let times =
            started.flat_map(move |(h, m)| seconds.starting_at(0).filter_map(move |s| Time::new(h, m, s, 0).ok()));
        times.filter(move |time| *time >= from)
    }
}

impl Calendar {
    pub fn includes(&self, date: Date) -> bool {
        let matches = |field: &DayField, number| field.0.has(number) || field.1.iter().any(|day| day.is(date));
        let weekday = date.weekday().to_sunday_zero_offset();
        let of_week = || matches(&self.of_week, weekday) || weekday == 0 && self.of_week.0.has(7);
        let of_month = || matches(&self.of_month, date.day());
        self.months.has(date.month()) && if self.either { of_month() || of_week() } else { of_month() && of_week() }
    }
}
