//! Dates and times as a cast reads and writes them: the same on every machine, whatever its locale.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use crate::operand::DAY_ZERO;
use crate::types::Type;
use crate::value::DateTime;

const MAX_OFFSET_MINUTES: i32 = 14 * 60;

pub(super) fn format(moment: DateTime, ty: Type) -> String {
    let (date, time) = (moment.wall.date(), moment.wall.time());
    let digits = usize::from(ty.time_scale());
    match ty {
        Type::DbDate => date.to_string(),
        Type::DbTime | Type::DbTime2(_) => format!("{time:.digits$}"),
        Type::DbTimestamp2(_) => format!("{date} {time:.digits$}"),
        Type::DbTimestampOffset(_) => {
            let minutes = moment.offset.map_or(0, Offset::seconds) / 60;
            let sign = if minutes < 0 { '-' } else { '+' };
            format!("{date} {time:.digits$} {sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
        }
        Type::FileTime => format!("{date} {time:.0}:{:03}", time.millisecond()),
        _ if time.subsec_nanosecond() == 0 => format!("{date} {time}"),
        _ => format!("{date} {time:.9}"),
    }
}

/// Reads a date with an optional time and offset, or also a time alone, which it puts on day zero.
pub(super) fn parse(text: &str, allow_time_alone: bool) -> Option<DateTime> {
    let text = text.trim();
    let mut reader = Reader(text);
    let date = match reader.date() {
        Some(date) if reader.0.is_empty() => return Some(date.to_datetime(Time::MIN).into()),
        Some(date) if reader.skip("T") || reader.spaces() => date,
        None if allow_time_alone => {
            reader = Reader(text);
            DAY_ZERO.date()
        }
        _ => return None,
    };
    let wall = date.to_datetime(reader.time()?);
    reader.spaces();
    let offset = if reader.0.is_empty() { None } else { Some(reader.offset()?) };
    reader.0.is_empty().then_some(DateTime { wall, offset })
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn skip(&mut self, word: &str) -> bool {
        let rest = self.0.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word));
        self.0 = rest.map_or(self.0, |(_, rest)| rest);
        rest.is_some()
    }

    fn spaces(&mut self) -> bool {
        let found = self.0.starts_with(' ');
        self.0 = self.0.trim_start_matches(' ');
        found
    }

    /// A number of up to `most` digits, and how many it has.
    fn digits(&mut self, most: usize) -> Option<(i32, usize)> {
        let count = self.0.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(count);
        self.0 = rest;
        Some((digits.parse().ok()?, count))
    }

    fn two_digits(&mut self) -> Option<i8> {
        self.digits(2)?.0.try_into().ok()
    }

    fn date(&mut self) -> Option<Date> {
        let first = self.digits(4)?;
        let separator = ["-", "/"].into_iter().find(|separator| self.skip(separator))?;
        let second = self.digits(2)?.0;
        let third = self.skip(separator).then(|| self.digits(4))??;
        let (year, month, day) = match (first, third) {
            ((year, 4), (day, 1 | 2)) => (year, second, day),
            ((month, 1 | 2), (year, 4)) => (year, month, second),
            _ => return None,
        };
        Date::new(year as i16, month as i8, day as i8).ok().filter(|_| year > 0)
    }

    fn time(&mut self) -> Option<Time> {
        let mut hour = self.two_digits()?;
        let minute = self.skip(":").then(|| self.two_digits())??;
        let second = if self.skip(":") { self.two_digits()? } else { 0 };
        let (fraction, digits) = if self.skip(".") || self.skip(":") { self.digits(9)? } else { (0, 9) };
        self.spaces();
        if let Some(half) = ["AM", "PM"].into_iter().find(|half| self.skip(half)) {
            hour = (hour <= 12).then_some(hour % 12 + if half == "PM" { 12 } else { 0 })?;
        }
        Time::new(hour, minute, second, fraction * 10_i32.pow(9 - digits as u32)).ok()
    }

    fn offset(&mut self) -> Option<Offset> {
        if self.skip("Z") {
            return Some(Offset::UTC);
        }
        let sign = if self.skip("-") { -1 } else { self.skip("+").then_some(1)? };
        let hours = self.digits(2)?.0;
        let minutes = if self.skip(":") || !self.0.is_empty() { self.digits(2)?.0 } else { 0 };
        let total = hours * 60 + minutes;
        Offset::from_seconds(sign * total * 60).ok().filter(|_| minutes < 60 && total <= MAX_OFFSET_MINUTES)
    }
}
