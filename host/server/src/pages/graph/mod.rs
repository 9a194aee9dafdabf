//! A run's steps as boxes within boxes, with their constraints as arrows.

mod arrow;
mod layout;
mod text;

pub use arrow::Arrow;
use layout::{Size, arrange};
use maud::{Markup, html};
use stepwell_history::figures::{counted, grouped};
use stepwell_history::{StepState, StepView};

use super::parts::{card, milliseconds};
use super::state::State;

const SEPARATOR: &str = " · ";
const ROOM: i32 = 1180;
const HEAD: i32 = 48;
const PADDING: i32 = 10;
const TEXT_LEFT: i32 = 32;
const NARROWEST: i32 = 156;
const WIDEST: i32 = 260;
/// Past this, the picture would be a blur, and slow to lay out.
const MOST_ARROWS: usize = 1000;

struct Graph<'a> {
    steps: &'a [StepView],
    shown: &'a [bool],
    arrows_per_step: usize,
}

/// Each box links to the row `step-N`, where N is its position in `steps`.
pub fn graph(steps: &[StepView], shown: &[bool]) -> Markup {
    let drawn = || steps.iter().zip(shown).filter(|(_, shown)| **shown);
    let arrows = drawn().flat_map(|(step, _)| &step.after).filter(|constraint| shown[constraint.from]).count();
    let arrows_per_step = if arrows > MOST_ARROWS { 2 } else { usize::MAX };
    let (Size { width, height }, picture) = Graph { steps, shown, arrows_per_step }.inside(0, ROOM);
    let (width, height, count) = (width + 8, height + 8, drawn().count());
    let content = html! {
        div.canvas.scroll tabindex="0" role="img" aria-label="The steps and their order, as the next table lists them" {
            svg.graph width=(width) height=(height) viewBox={ "-4 -4 " (width) " " (height) } { (picture) }
        }
        footer {
            @if count < steps.len() {
                span { (grouped(count as u64 - 1)) " of " (grouped(steps.len() as u64 - 1)) " steps are drawn." }
            }
            @if arrows > MOST_ARROWS { span { "Only the last two constraints of each step are drawn." } }
        }
    };
    card("graph", "Control flow", arrow::legend(), content)
}

impl Graph<'_> {
    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.steps[parent].children.iter().copied().filter(|&child| self.shown[child])
    }

    /// The steps beneath one, and under them its handlers.
    fn inside(&self, parent: usize, room: i32) -> (Size, Markup) {
        let (handlers, body): (Vec<_>, Vec<_>) =
            self.children(parent).partition(|&child| is_handler(&self.steps[child]));
        let (upper, body) = self.siblings(&body, room);
        let (mut top, mut left, mut whole, mut placed) = (upper.height, 0, upper, Vec::new());
        for handler in handlers {
            let (size, picture) = self.step(handler, NARROWEST, room);
            if left == 0 || left + size.width > room {
                (left, top) = (0, if whole.height == 0 { 0 } else { whole.height + 2 * PADDING });
            }
            placed.push(moved(left, top, picture));
            whole = Size { width: whole.width.max(left + size.width), height: whole.height.max(top + size.height) };
            left += size.width + 2 * PADDING;
        }
        (whole, html! { (body) @for handler in placed { (handler) } })
    }

    fn siblings(&self, members: &[usize], room: i32) -> (Size, Markup) {
        let inner_room = if members.len() > 1 { room - 80 } else { room };
        // Steps side by side, with no order among them, look best at one width.
        let is_unordered = members.iter().all(|&member| self.steps[member].after.is_empty());
        let shared = members.iter().map(|&member| head_width(&self.steps[member])).max().filter(|_| is_unordered);
        let (sizes, pictures): (Vec<_>, Vec<_>) =
            members.iter().map(|&member| self.step(member, shared.unwrap_or(0), inner_room)).unzip();
        let (mut ends, mut arrows) = (Vec::new(), Vec::new());
        for (position, to) in members.iter().map(|&member| &self.steps[member]).enumerate() {
            let drawn = to.after.iter().rev().filter_map(|one| Some((members.binary_search(&one.from).ok()?, one)));
            for (from, constraint) in drawn.take(self.arrows_per_step) {
                ends.push((from, position));
                arrows.push(Arrow { from: &self.steps[constraint.from], to, constraint });
            }
        }
        let layout = arrange(&sizes, &ends, room);
        let mut arrows: Vec<_> = arrows.iter().zip(&layout.routes).collect();
        // Where arrows share a stretch, the last one drawn gives it its colour.
        arrows.sort_by_key(|(arrow, _)| (arrow.is_taken(), arrow.constraint.outcome == "success"));
        let picture = html! {
            @for (arrow, route) in arrows { (arrow.draw(route)) }
            @for (picture, corner) in pictures.into_iter().zip(&layout.corners) { (moved(corner.x, corner.y, picture)) }
        };
        (layout.size, picture)
    }

    fn step(&self, index: usize, least_width: i32, room: i32) -> (Size, Markup) {
        let (step, drawn) = (&self.steps[index], self.children(index).count());
        let inside = (drawn > 0).then(|| self.inside(index, (room - 2 * PADDING).max(WIDEST)));
        let within = inside.as_ref().map(|(size, _)| *size);
        let width = head_width(step).max(least_width).max(within.map_or(0, |size| size.width + 2 * PADDING));
        let height = HEAD + within.map_or(0, |size| size.height + PADDING);
        let (state, text_room) = (State::named(step.state.name()), width - TEXT_LEFT - 6);
        let detail = detail(step, step.children.len() - drawn);
        let picture = html! {
            g.(state.tone) {
                a href={ "#step-" (index) } tabindex="-1" {
                    title { (step.path) "\n" (detail.join(SEPARATOR)) @if let Some(test) = &step.condition { "\nif " (test) } }
                    rect.(if drawn > 0 { "frame" } else { "box" }).handler[is_handler(step)]
                        width=(width) height=(height) rx="8" {}
                    (state.glyph_at(10, 9))
                    svg x=(TEXT_LEFT) width=(text_room) height=(HEAD) {
                        text y="21" { (text::fitted(&step.name, text_room)) }
                        text.detail y="37" { (abridged(&detail, text_room * 6 / 5)) }
                    }
                    @if let Some(progress) = step.progress.as_ref().filter(|_| step.state == StepState::Running) {
                        @let length = width - 2 * PADDING;
                        rect.track x=(PADDING) y=(HEAD - 6) width=(length) height="3" rx="1.5" {}
                        rect.bar x=(PADDING) y=(HEAD - 6) width=(length * progress.percent.clamp(0, 100) / 100)
                            height="3" rx="1.5" {}
                    }
                }
                @if let Some((_, inside)) = inside { (moved(PADDING, HEAD, inside)) }
            }
        };
        (Size { width, height }, picture)
    }
}

fn is_handler(step: &StepView) -> bool {
    step.kind == "handler"
}

/// From the name alone, so that nothing moves while the run goes on.
fn head_width(step: &StepView) -> i32 {
    (TEXT_LEFT + text::width(&step.name) + PADDING).clamp(NARROWEST, WIDEST)
}

/// What matters most comes first.
fn detail(step: &StepView, undrawn: usize) -> Vec<String> {
    let progress = step.progress.as_ref().filter(|_| step.state == StepState::Running);
    let parts = [
        Some(State::named(step.state.name()).word.to_owned()),
        progress.map(|progress| format!("{}%", progress.percent)),
        (undrawn > 0).then(|| format!("{} not drawn", grouped(undrawn as u64))),
        passes(step),
        (step.errors > 0).then(|| counted(step.errors, "error")),
        (step.started.is_some() && progress.is_none() && !is_handler(step)).then(|| milliseconds(step.duration_ms)),
    ];
    parts.into_iter().flatten().collect()
}

/// As many whole parts as fit, and at least one.
fn abridged(parts: &[String], room: i32) -> String {
    let mut lines = (1..=parts.len()).rev().map(|count| parts[..count].join(SEPARATOR));
    lines.find(|line| text::width(line) <= room).or_else(|| parts.first().cloned()).unwrap_or_default()
}

/// None unless it is a loop.
pub fn passes(step: &StepView) -> Option<String> {
    matches!(&*step.kind, "for" | "foreach").then(|| match step.passes {
        0 => "loop".to_owned(),
        1 => "1 pass".to_owned(),
        passes => format!("{} passes", grouped(passes)),
    })
}

fn moved(x: i32, y: i32, picture: Markup) -> Markup {
    html! { g transform={ "translate(" (x) " " (y) ")" } { (picture) } }
}
