//! Bar charts, and round numbers for their axes. Widths are percentages, so that charts stretch and their text does not.

use jiff::Timestamp;
use maud::{Markup, html};
use stepwell_history::figures::duration;

use super::parts::{Clock, percent};
use super::state::State;

const HEIGHT: f64 = 150.0;
const MOST_LABELS: usize = 9;
/// A few bars do not widen to fill the chart.
const FEWEST_PLACES: usize = 24;

pub struct Bar {
    pub time: Timestamp,
    /// From the bottom up.
    pub parts: Vec<(State, f64)>,
    pub description: String,
    pub address: String,
}

pub struct Chart<'a> {
    pub label: &'a str,
    pub bars: &'a [Bar],
    pub clock: Clock,
    /// Gives the distance between the lines of the scale, from the highest value.
    pub step: fn(f64) -> f64,
    pub write: fn(f64) -> String,
    /// A value to draw a dashed line at.
    pub usual: Option<f64>,
}

impl Chart<'_> {
    pub fn draw(&self) -> Markup {
        let highest = self.bars.iter().map(|bar| bar.parts.iter().map(|(_, value)| value).sum()).fold(0.0, f64::max);
        let step = (self.step)(highest);
        let lines = (highest / step).ceil().max(1.0);
        let level = |value: f64| (HEIGHT * (1.0 - value / (lines * step))).round();
        let width = 1.0 / self.bars.len().max(FEWEST_PLACES) as f64;
        let label_every = self.bars.len().max(FEWEST_PLACES).div_ceil(MOST_LABELS);
        html! {
            div.plot { svg.chart height=(HEIGHT + 26.0) role="img" aria-label=(self.label) {
                @for value in (0..=lines as u32).map(|line| f64::from(line) * step) {
                    line x2="100%" y1=(level(value)) y2=(level(value)) {}
                    text x="-8" y=(level(value) + 4.0) text-anchor="end" { ((self.write)(value)) }
                }
                @for (index, bar) in self.bars.iter().enumerate() {
                    @let left = index as f64 * width;
                    a href=(bar.address) tabindex="-1" {
                        title { (bar.description) }
                        @for (state, top, height) in stacked(&bar.parts, level) {
                            rect.bar.(state.tone) x=(percent(left + width * 0.14)) width=(percent(width * 0.72))
                                y=(top) height=(height) rx="1.5" {}
                        }
                    }
                    @if index.is_multiple_of(label_every) {
                        @let (style, text) = self.clock.write(bar.time);
                        text.minor[!(index / label_every).is_multiple_of(3)] x=(percent(left + width / 2.0))
                            y=(HEIGHT + 18.0) text-anchor="middle" data-time=(style)
                            data-at=(format!("{:.0}", bar.time)) { (text) }
                    }
                }
                @if let Some(y) = self.usual.map(level) { line.usual x2="100%" y1=(y) y2=(y) {} }
            } }
        }
    }
}

/// The top and the height of each part. One failure among thousands of successes still shows.
fn stacked(parts: &[(State, f64)], level: impl Fn(f64) -> f64) -> Vec<(State, f64, f64)> {
    let mut top = HEIGHT;
    let place = |&(state, value): &(State, f64)| {
        let height = (HEIGHT - level(value)).max(2.0);
        top -= height;
        (state, top, height)
    };
    parts.iter().map(place).collect()
}

pub fn legend(states: impl IntoIterator<Item = &'static str>) -> Markup {
    html! { div.legend { @for name in states { (State::named(name)) } } }
}

/// A round step of at least 1 that divides `whole` into at most five parts.
pub fn count_step(whole: f64) -> f64 {
    let power = 10f64.powf((whole / 5.0).max(1.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|step| step * 5.0 >= whole).unwrap_or(10.0 * power)
}

/// As [`count_step`], for milliseconds.
pub fn time_step(whole: f64) -> f64 {
    let by_the_clock = [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0].map(|seconds| seconds * 1e3);
    match by_the_clock.into_iter().find(|step| step * 5.0 >= whole) {
        _ if whole <= 50e3 => count_step(whole),
        Some(step) => step,
        None => count_step(whole / 3600e3) * 3600e3,
    }
}

/// A round number of milliseconds, without the zeros that say nothing.
pub fn time_label(milliseconds: f64) -> String {
    match milliseconds {
        0.0 => "0".into(),
        _ => duration(milliseconds / 1e3).replace(".0", "").replace(" 00s", "").replace(" 00m", ""),
    }
}
