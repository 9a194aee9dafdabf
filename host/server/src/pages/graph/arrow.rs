//! A constraint as an arrow. Its colour is the result that it waits for, and a badge says the same.

use std::fmt::Write;

use maud::{Markup, html};
use stepwell_history::{ConstraintView, StepState, StepView};

use super::layout::Point;

const BEND: i32 = 7;

pub struct Arrow<'a> {
    pub from: &'a StepView,
    pub to: &'a StepView,
    pub constraint: &'a ConstraintView,
}

impl Arrow<'_> {
    /// Whether its outcome came about and its step then started.
    pub fn is_taken(&self) -> bool {
        let results = self.from.results;
        let is_kept = |step: &StepView| step.state == StepState::Kept;
        let succeeded = results.success + results.disabled > 0 || is_kept(self.from);
        let failed = results.failure + results.stopped > 0;
        let came_about = match &*self.constraint.outcome {
            _ if self.constraint.or_when.is_some() => succeeded || failed,
            "success" => succeeded,
            "failure" => failed,
            _ => succeeded || failed,
        };
        came_about && (self.to.started.is_some() || is_kept(self.to) || self.to.results.disabled > 0)
    }

    pub fn describe(&self) -> String {
        let ConstraintView { outcome, when, or_when, .. } = self.constraint;
        let clause =
            |word, test: &Option<String>| test.as_ref().map(|test| format!(", {word} {test}")).unwrap_or_default();
        format!("after the {outcome} of {}{}{}", self.from.name, clause("when", when), clause("or when", or_when))
    }

    pub fn draw(&self, route: &[Point]) -> Markup {
        let ConstraintView { outcome, when, or_when, .. } = self.constraint;
        let (tone, badge) = match &**outcome {
            "success" => ("good", when.as_ref().or(or_when.as_ref()).map(|_| "ƒ")),
            "failure" => ("bad", Some("×")),
            _ => ("busy", Some("•")),
        };
        let Point { x, y } = route[route.len() - 1];
        html! {
            g.arrow.(tone).untaken[!self.is_taken()].any[self.to.join_any] {
                title { (self.describe()) }
                path d=(rounded(route)) {}
                path d=(format!("M{} {}l5 4l-5 4", x - 6, y - 4)) {}
                @if let Some(badge) = badge {
                    circle cx=(x - 16) cy=(y) r="6.5" {}
                    text x=(x - 16) y=(y + 3) { (badge) }
                }
            }
        }
    }
}

pub fn legend() -> Markup {
    html! {
        div.legend {
            span.soft { "An arrow waits for:" }
            span.toned.good { "→ success" }
            span.toned.bad { "× failure" }
            span.toned.busy { "• either" }
            span.toned.good { "ƒ an expression" }
        }
    }
}

fn rounded(route: &[Point]) -> String {
    let mut path = format!("M{} {}", route[0].x, route[0].y);
    for corner in route.windows(3) {
        let at = corner[1];
        let toward = |other: Point| {
            let part = |distance: i32| (distance / 2).clamp(-BEND, BEND);
            format!("{} {}", at.x + part(other.x - at.x), at.y + part(other.y - at.y))
        };
        write!(path, "L{}Q{} {} {}", toward(corner[0]), at.x, at.y, toward(corner[2])).ok();
    }
    let end = route[route.len() - 1];
    format!("{path}L{} {}", end.x - 1, end.y)
}
