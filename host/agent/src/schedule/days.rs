//! The dates on which a schedule fires.

use jiff::civil::Date;

use super::cron::Calendar;

pub(super) const DAY_NAMES: [&str; 7] = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

#[derive(Clone, Debug)]
pub(super) enum Days {
    Cron(Calendar),
    /// Of each so many blocks of `length` days from `origin`, the first.
    Blocks {
        every: i64,
        length: i64,
        origin: Date,
        on: Weekdays,
    },
    Months {
        every: i64,
        origin: Date,
        day: MonthDay,
    },
}

/// A bit for each day, from Sunday.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weekdays(pub u8);

#[derive(Clone, Copy, Debug)]
pub(super) enum MonthDay {
    Number(i8),
    /// Counted from 1 among the month's days of these kinds.
    Nth(usize, Weekdays),
    Last(Weekdays),
}

impl Days {
    pub fn include(&self, date: Date) -> bool {
        match self {
            Self::Cron(calendar) => calendar.includes(date),
            Self::Blocks { every, length, origin, on } => {
                let days = date.duration_since(*origin).as_hours() / 24;
                on.include(date) && days.div_euclid(*length) % every == 0
            }
            Self::Months { every, origin, day } => {
                let month = |date: &Date| i64::from(date.year()) * 12 + i64::from(date.month());
                (month(&date) - month(origin)) % every == 0 && day.is(date)
            }
        }
    }
}

impl Weekdays {
    pub const ALL: Self = Self(0b111_1111);

    pub fn of(date: Date) -> Self {
        Self(1 << date.weekday().to_sunday_zero_offset())
    }

    /// A day's name or its first letters, `day`, `weekday` or `weekend day`; or any of them in the plural.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        Some(match text.strip_suffix('s').unwrap_or(&text) {
            "day" => Self::ALL,
            "weekday" => Self(0b011_1110),
            "weekend" | "weekend day" => Self(0b100_0001),
            name => Self(1 << position(&DAY_NAMES, name)?),
        })
    }

    fn include(self, date: Date) -> bool {
        self.0 & Self::of(date).0 != 0
    }
}

impl MonthDay {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        if let Ok(number) = text.parse() {
            return (1..=31).contains(&number).then_some(Self::Number(number));
        }
        let (ordinal, kind) = text.split_once(' ').unwrap_or((&text, "day"));
        let kind = Weekdays::parse(kind)?;
        match ["last", "first", "second", "third", "fourth"].iter().position(|known| *known == ordinal)? {
            0 => Some(Self::Last(kind)),
            nth => Some(Self::Nth(nth, kind)),
        }
    }

    pub fn is(self, date: Date) -> bool {
        let of_kind = |kind: Weekdays| {
            let days = (1..=date.days_in_month()).filter_map(move |day| Date::new(date.year(), date.month(), day).ok());
            days.filter(move |day| kind.include(*day))
        };
        match self {
            Self::Number(day) => date.day() == day,
            Self::Nth(nth, kind) => kind.include(date) && of_kind(kind).nth(nth - 1) == Some(date),
            Self::Last(kind) => kind.include(date) && of_kind(kind).next_back() == Some(date),
        }
    }
}

/// Of the name that starts with these three letters or more.
pub(super) fn position(names: &[&str], word: &str) -> Option<usize> {
    names.iter().position(|name| word.len() >= 3 && name.starts_with(word))
}
