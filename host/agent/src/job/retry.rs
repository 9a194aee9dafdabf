//! `retry`, with the keys and defaults that it has in a package.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_model::units::Period;
use stepwell_model::{Backoff, Source, Spanned};

use super::Checked;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Retry")]
pub(crate) struct RetryEntry {
    times: Option<u32>,
    initial: Option<Period>,
    multiplier: Option<Spanned<f64>>,
    max: Option<Period>,
    attempt_timeout: Option<Period>,
    pub resume: Option<Spanned<bool>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Retry {
    pub backoff: Backoff,
    pub attempt_timeout: Option<Duration>,
    pub resume: bool,
    /// Without it, only a target that could not be reached is tried again.
    pub is_given: bool,
}

impl Retry {
    pub fn check(entry: Option<RetryEntry>, source: &Source) -> Checked<Retry> {
        let is_given = entry.is_some();
        let RetryEntry { times, initial, multiplier, max, attempt_timeout, resume } = entry.unwrap_or_default();
        if let Some(wrong) = multiplier.as_ref().filter(|factor| !(1.0..=f64::MAX).contains(&factor.value)) {
            return Err(source.error(wrong, "the multiplier is at least 1"));
        }
        let backoff = Backoff {
            times: times.unwrap_or(10),
            initial: initial.unwrap_or(Period::seconds(1)).0,
            multiplier: multiplier.map_or(2.0, |factor| factor.value),
            max: max.unwrap_or(Period::seconds(120)).0,
        };
        let resume = resume.is_some_and(|flag| flag.value);
        Ok(Retry { backoff, attempt_timeout: attempt_timeout.map(|limit| limit.0), resume, is_given })
    }
}
