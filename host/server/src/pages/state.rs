//! How a state looks: a colour, a shape and a word. Runs, steps, jobs and messages share the names of their states.

use maud::{Markup, Render, html};

/// Each is drawn in a square of 16.
const GLYPHS: [(&str, &str); 10] = [
    ("tick", "M3 8.5l3.2 3.2L13 4.5"),
    ("cross", "M4 4l8 8M12 4l-8 8"),
    ("play", "M4.5 3v10l8.5-5z"),
    ("square", "M4 4h8v8H4z"),
    ("clock", "M8 2a6 6 0 100 12A6 6 0 008 2M8 5v3.2l2 1.3"),
    ("alert", "M8 2.5l6 10.5H2zM8 7v1.6M8 10.9v.1"),
    ("bolt", "M9 2L3.5 9H8l-1 5 5.5-7H8z"),
    ("again", "M13 8a5 5 0 11-1.6-3.7M12.5 2v3h-3"),
    ("past", "M3.5 4l4 4-4 4M9 4l4 4-4 4"),
    ("dash", "M4.5 8h7"),
];

#[derive(Clone, Copy)]
pub struct State {
    /// A class of the stylesheet.
    pub tone: &'static str,
    glyph: &'static str,
    pub word: &'static str,
}

impl State {
    pub fn named(name: &'static str) -> State {
        let (tone, glyph, word) = match name {
            "success" => ("good", "tick", "Succeeded"),
            "failure" => ("bad", "cross", "Failed"),
            "running" => ("busy", "play", "Running"),
            "stopped" => ("warn", "square", "Stopped"),
            "interrupted" => ("lost", "bolt", "Interrupted"),
            "queued" => ("idle", "clock", "Queued"),
            "waiting" => ("idle", "clock", "Waiting"),
            "skipped" => ("idle", "past", "Skipped"),
            "disabled" => ("idle", "dash", "Disabled"),
            "not_run" => ("idle", "dash", "Not run"),
            "kept" => ("idle", "tick", "Kept"),
            "mixed" => ("warn", "alert", "Mixed"),
            "waiting_for_retry" => ("warn", "again", "Will retry"),
            "timed_out" => ("bad", "clock", "Timed out"),
            "dropped" => ("warn", "past", "Dropped"),
            "missed" => ("warn", "alert", "Missed"),
            "ready" => ("good", "tick", "Ready"),
            "draining" => ("warn", "clock", "Draining"),
            "lost" => ("lost", "bolt", "Lost"),
            "error" => ("bad", "cross", "Error"),
            "warning" => ("warn", "alert", "Warning"),
            "denied" => ("warn", "alert", "Denied"),
            "retry" => ("warn", "again", "Retry"),
            other => ("idle", "dash", other),
        };
        State { tone, glyph, word }
    }

    /// For use inside a drawing, beneath an element of the class `tone`.
    pub fn glyph_at(self, x: i32, y: i32) -> Markup {
        html! { use href={ "#glyph-" (self.glyph) } x=(x) y=(y) {} }
    }

    /// The shape without the word.
    pub fn icon(self) -> Markup {
        html! { svg viewBox="0 0 16 16" aria-hidden="true" { (self.glyph_at(0, 0)) } }
    }
}

impl Render for State {
    fn render(&self) -> Markup {
        html! { span.state.(self.tone) { (self.icon()) (self.word) } }
    }
}

pub fn glyphs() -> Markup {
    html! {
        svg.unseen aria-hidden="true" { defs { @for (name, path) in GLYPHS { path id={ "glyph-" (name) } d=(path) {} } } }
    }
}
