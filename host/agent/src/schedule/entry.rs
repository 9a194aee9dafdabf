//! A schedule as it is written.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time, date, time};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_model::units::Period;
use stepwell_model::{Diagnostic, Many, Node, Source, Span, Spanned};

use super::days::{Days, MonthDay, Weekdays};
use super::times::{Times, moment};
use super::{Rule, Schedule, cron};

type Text = Spanned<String>;
type Checked<T> = Result<T, Diagnostic>;

/// Where counting begins without a `start`: a Monday in a January.
const ORIGIN: Date = date(2001, 1, 1);
const END_OF_DAY: Time = time(23, 59, 59, 0);
const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Schedule")]
pub(crate) struct ScheduleEntry {
    pub name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    enabled: Option<bool>,
    cron: Option<Text>,
    every: Option<Text>,
    once: Option<Text>,
    at: Option<Many<Node>>,
    day: Option<Spanned<Node>>,
    days: Option<Many<Node>>,
    repeat: Option<Text>,
    between: Option<Many<Node>>,
    zone: Option<Text>,
    start: Option<Text>,
    end: Option<Text>,
    #[serde(default)]
    catch_up: bool,
}

#[derive(Clone, Copy)]
enum Interval {
    Seconds(i64),
    Days(i64),
    Weeks(i64),
    Months(i64),
}

struct Reader<'a> {
    entry: &'a ScheduleEntry,
    source: &'a Source,
    zone: TimeZone,
}

impl ScheduleEntry {
    pub fn check(&self, source: &Source, place: Span) -> Checked<Schedule> {
        let zone = match &self.zone {
            None => TimeZone::system(),
            Some(name) => TimeZone::get(name).map_err(|_| {
                let unknown = source.error(name, format!("there is no time zone `{}`", name.value));
                unknown.hint("give its IANA name, such as Europe/Berlin, America/New_York or UTC")
            })?,
        };
        let reader = Reader { entry: self, source, zone };
        let start = self.start.as_ref().map(|text| reader.moment(text, Time::midnight())).transpose()?;
        let end = self.end.as_ref().map(|text| reader.moment(text, END_OF_DAY)).transpose()?;
        let (first, last) = (start.unwrap_or(Timestamp::MIN), end.unwrap_or(Timestamp::MAX));
        let rule = reader.rule(place, start.map(|start| reader.zone.to_datetime(start)))?;
        let schedule = Schedule { rule, zone: reader.zone, first, last, catch_up: self.catch_up };
        if matches!(schedule.rule, Rule::Recurring(..)) && schedule.next(Timestamp::UNIX_EPOCH).is_none() {
            return Err(source.error(place, "this schedule never fires: no date fits it"));
        }
        Ok(if self.enabled == Some(false) { Schedule { rule: Rule::Never, ..schedule } } else { schedule })
    }
}

impl Reader<'_> {
    fn rule(&self, place: Span, start: Option<DateTime>) -> Checked<Rule> {
        let is_start_up = |node: &Spanned<Node>| {
            node.text(self.source).is_some_and(|text| text.replace(['-', ' '], "").eq_ignore_ascii_case("startup"))
        };
        match (&self.entry.cron, &self.entry.every, &self.entry.once, self.entry.at.as_ref().map(|at| &at.0[..])) {
            (Some(text), None, None, _) => {
                self.allow(&[], "`cron`")?;
                let (days, times) = cron::parse(text).map_err(|cause| self.source.error(text, cause))?;
                Ok(Rule::Recurring(days, times))
            }
            (None, Some(every), None, _) => self.recurring(every, start),
            (None, None, Some(text), _) => {
                self.allow(&[], "`once`")?;
                self.moment(text, Time::midnight()).map(Rule::Once)
            }
            (None, None, None, Some([at])) if is_start_up(at) => {
                self.allow(&["at"], "`at: startup`").map(|()| Rule::AtStartUp)
            }
            _ => {
                Err(self.source.error(place, "a schedule has exactly one of `cron`, `every`, `once` and `at: startup`"))
            }
        }
    }

    fn recurring(&self, every: &Text, start: Option<DateTime>) -> Checked<Rule> {
        let (entry, origin) = (self.entry, start.map_or(ORIGIN, |start| start.date()));
        let interval = self.interval(every)?;
        let keys: &[&str] = match (interval, &entry.repeat) {
            (Interval::Seconds(_), _) => &["between", "days"],
            (Interval::Months(_), None) => &["at", "day"],
            (Interval::Months(_), Some(_)) => &["repeat", "between", "day"],
            (_, None) => &["at", "days"],
            (_, Some(_)) => &["repeat", "between", "days"],
        };
        let repeated = if keys.contains(&"repeat") { " and `repeat`" } else { "" };
        self.allow(keys, &format!("`every: {}`{repeated}", every.value))?;
        let listed = self.list(&entry.days, "a day's name, such as mon, or weekdays or weekends", Weekdays::parse)?;
        let on = listed.into_iter().reduce(|all, day| Weekdays(all.0 | day.0));
        let blocks = |every, length, usual| Days::Blocks { every, length, origin, on: on.unwrap_or(usual) };
        let days = match interval {
            Interval::Seconds(_) => blocks(1, 1, Weekdays::ALL),
            Interval::Days(count) => blocks(count, 1, Weekdays::ALL),
            Interval::Weeks(count) => blocks(count, 7, Weekdays::of(origin)),
            Interval::Months(every) => {
                let form = "a number, or words such as `last weekday` or `second tuesday`";
                let day = entry.day.as_ref().map(|day| self.item(day, form, MonthDay::parse)).transpose()?;
                Days::Months { every, origin, day: day.unwrap_or(MonthDay::Number(origin.day())) }
            }
        };
        let repeat = entry.repeat.as_ref().map(|text| self.interval(text).map(|interval| (text, interval)));
        let times = match (interval, repeat.transpose()?) {
            (Interval::Seconds(seconds), _) | (_, Some((_, Interval::Seconds(seconds)))) => self.window(seconds)?,
            (_, Some((text, _))) => return Err(self.source.error(text, "`repeat` is shorter than a day")),
            (_, None) => {
                let mut times = self.times(&entry.at)?;
                times.sort();
                let usual = start.map_or(Time::midnight(), |start| start.time());
                Times::At(if times.is_empty() { vec![usual] } else { times })
            }
        };
        Ok(Rule::Recurring(days, times))
    }

    fn window(&self, seconds: i64) -> Checked<Times> {
        match self.times(&self.entry.between)?[..] {
            [] => Ok(Times::Every { seconds, from: Time::midnight(), to: END_OF_DAY }),
            [from, to] if from != to => Ok(Times::Every { seconds, from, to }),
            _ => {
                let place = first(&self.entry.between).unwrap_or_default();
                Err(self.source.error(place, "`between` takes two different times, such as [\"08:00\", \"18:00\"]"))
            }
        }
    }

    /// Refuses the keys that would mean nothing with this kind of schedule.
    fn allow(&self, allowed: &[&str], kind: &str) -> Checked<()> {
        let entry = self.entry;
        let given = [
            ("at", first(&entry.at)),
            ("day", entry.day.as_ref().map(Span::from)),
            ("days", first(&entry.days)),
            ("repeat", entry.repeat.as_ref().map(Span::from)),
            ("between", first(&entry.between)),
        ];
        let Some((key, Some(place))) = given.into_iter().find(|(key, at)| at.is_some() && !allowed.contains(key))
        else {
            return Ok(());
        };
        let hint = (!allowed.is_empty()).then(|| format!("that takes: {}", allowed.join(", ")));
        Err(self.source.error(place, format!("`{key}` does not go with {kind}")).maybe_hint(hint))
    }

    fn interval(&self, text: &Text) -> Checked<Interval> {
        let lower = text.trim().to_lowercase();
        let unit = lower.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = if unit.len() == lower.len() { Some(1) } else { lower[..lower.len() - unit.len()].parse().ok() };
        let interval = match (count.map(|count: u32| i64::from(count)), unit.trim().trim_end_matches('s')) {
            (Some(count @ 1..=520), "w" | "week") => Some(Interval::Weeks(count)),
            (Some(count @ 1..=120), "mo" | "month") => Some(Interval::Months(count)),
            (Some(count @ 1..=10), "y" | "year") => Some(Interval::Months(count * 12)),
            _ => lower.parse().or_else(|_| format!("1 {lower}").parse()).ok().and_then(|Period(length)| {
                match (length.as_secs() / DAY_SECONDS, length.as_secs() % DAY_SECONDS, length.subsec_nanos()) {
                    (0, seconds @ 1.., 0) => Some(Interval::Seconds(seconds.cast_signed())),
                    (days @ 1.., 0, 0) => Some(Interval::Days(days.cast_signed())),
                    _ => None,
                }
            }),
        };
        interval.ok_or_else(|| {
            let hint = "write whole seconds under a day, such as 15m, or whole days, weeks or months, up to ten years";
            self.source.error(text, format!("`{}` is not an interval", text.value)).hint(hint)
        })
    }

    /// A date stands for its time `usual`.
    fn moment(&self, text: &Text, usual: Time) -> Checked<Timestamp> {
        let in_zone = || {
            let wall: DateTime = text.trim().parse().ok()?;
            moment(&self.zone, if text.contains(':') { wall } else { wall.date().to_datetime(usual) })
        };
        let found = text.trim().parse::<Timestamp>().ok().or_else(in_zone).filter(|found| found.as_second() > 0);
        found.and_then(|found| Timestamp::from_second(found.as_second()).ok()).ok_or_else(|| {
            self.source.error(text, "expected a date, such as 2030-12-31, or one with a time: 2030-12-31 18:00")
        })
    }

    fn times(&self, list: &Option<Many<Node>>) -> Checked<Vec<Time>> {
        self.list(list, "a time on the 24-hour clock, such as \"18:00\" or \"06:30:15\"", |text| {
            let numbers: Option<Vec<i8>> = text.trim().split(':').map(|part| part.parse().ok()).collect();
            match numbers?[..] {
                [hour, minute] => Time::new(hour, minute, 0, 0).ok(),
                [hour, minute, second] => Time::new(hour, minute, second, 0).ok(),
                _ => None,
            }
        })
    }

    fn list<T>(&self, list: &Option<Many<Node>>, form: &str, parse: fn(&str) -> Option<T>) -> Checked<Vec<T>> {
        list.iter().flat_map(|list| &list.0).map(|node| self.item(node, form, parse)).collect()
    }

    fn item<T>(&self, node: &Spanned<Node>, form: &str, parse: fn(&str) -> Option<T>) -> Checked<T> {
        let parsed = node.text(self.source).and_then(|text| parse(&text));
        parsed.ok_or_else(|| self.source.error(node, format!("expected {form}")))
    }
}

fn first(list: &Option<Many<Node>>) -> Option<Span> {
    list.as_ref()?.0.first().map(Span::from)
}
