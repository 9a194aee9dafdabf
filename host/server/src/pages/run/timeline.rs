//! When each step ran, as bars on the run's own stretch of time.

use jiff::Timestamp;
use maud::{Markup, html};
use stepwell_history::figures::seconds_between;
use stepwell_history::{RunView, StepView};

use crate::pages::chart::{time_label, time_step};
use crate::pages::parts::{milliseconds, percent};
use crate::pages::state::State;

/// Of the whole width, so that the briefest step still shows.
const THINNEST: f64 = 0.006;

pub struct Timeline {
    start: Timestamp,
    milliseconds: f64,
}

impl Timeline {
    pub fn new(view: &RunView) -> Timeline {
        let package = view.steps.first();
        let start = package.and_then(|package| package.started).unwrap_or(view.run.started);
        let end = package.and_then(|package| package.ended).unwrap_or(view.as_of);
        Timeline { start, milliseconds: (seconds_between(start, end) * 1e3).max(1.0) }
    }

    pub fn axis(&self) -> Markup {
        let step = time_step(self.milliseconds);
        let marks = (0..).map(|mark| f64::from(mark) * step).take_while(|mark| *mark < self.milliseconds * 0.93);
        html! {
            svg aria-hidden="true" {
                @for mark in marks {
                    @let x = percent(mark / self.milliseconds);
                    line x1=(x) x2=(x) y2="20" {}
                    text x=(x) dx="4" y="11" { (time_label(mark)) }
                }
            }
        }
    }

    pub fn bars(&self, step: &StepView) -> Markup {
        let Some(started) = step.started else { return html! {} };
        let offset = |time| seconds_between(self.start, time) * 1e3;
        let (y, height) = if step.children.is_empty() { (1, 12) } else { (4, 6) };
        html! {
            svg role="img" {
                title { "Started after " (milliseconds(offset(started))) }
                @for span in &step.spans {
                    @let left = (offset(span.start) / self.milliseconds).min(1.0 - THINNEST);
                    @let width = ((offset(span.end) / self.milliseconds).min(1.0) - left).max(THINNEST);
                    rect.bar.(State::named(span.state.name()).tone).span[!step.children.is_empty()]
                        x=(percent(left)) width=(percent(width)) y=(y) height=(height) rx="2" {}
                }
            }
        }
    }
}
