//! Filters as they are typed, on a command line or in an address, and the catalog's words as JSON.

use std::fmt::Display;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};
use stepwell_catalog::{LogLevel, Status};
use stepwell_model::units::Period;
use utoipa::openapi::{Object, ObjectBuilder, Type};

pub fn parse_status(text: &str) -> Result<Status, String> {
    one_of(text, &Status::ALL, Status::name)
}

/// A time with an offset; a date or a time without one, in this machine's zone; or how long ago, as `2h`.
pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    let local = || Some(text.parse::<civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok()?.timestamp());
    let ago = || Timestamp::now().checked_sub(text.parse::<Period>().ok()?.0).ok();
    let time = text.parse().ok().or_else(local).or_else(ago);
    time.ok_or_else(|| format!("`{text}` is not a time such as 2026-03-01, 2026-03-01T08:00Z, or 2h for two hours ago"))
}

pub(crate) fn one_of<T: Copy>(text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T, String> {
    all.iter().copied().find(|one| name(*one).eq_ignore_ascii_case(text)).ok_or_else(|| {
        format!("`{text}` is not one of: {}", all.iter().copied().map(name).collect::<Vec<_>>().join(", "))
    })
}

/// A form sends a field that was left empty, which means the same as none.
fn filled<'de, D: Deserializer<'de>, T, E: Display>(
    input: D,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(input)?;
    (!text.is_empty()).then(|| parse(&text).map_err(D::Error::custom)).transpose()
}

pub(crate) fn optional<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(input: D) -> Result<Option<T>, D::Error> {
    filled(input, str::parse)
}

pub(crate) fn time<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Timestamp>, D::Error> {
    filled(input, parse_time)
}

pub(crate) fn list<'de, D: Deserializer<'de>, T>(
    input: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, D::Error> {
    filled(input, |text| text.split(',').map(str::trim).map(parse).collect()).map(Option::unwrap_or_default)
}

pub(crate) fn statuses<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Status>, D::Error> {
    list(input, parse_status)
}

pub(crate) fn status<S: Serializer>(status: &Status, output: S) -> Result<S::Ok, S::Error> {
    output.serialize_str(status.name())
}

pub(crate) fn log_level<S: Serializer>(level: &LogLevel, output: S) -> Result<S::Ok, S::Error> {
    output.serialize_str(level.name())
}

pub(crate) fn status_schema() -> Object {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(Status::ALL.map(Status::name))).build()
}
