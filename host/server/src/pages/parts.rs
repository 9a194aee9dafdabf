//! The small pieces that pages are made of. What may come and go while a page is live has an id.

use jiff::Timestamp;
use maud::{Markup, Render, html};
use stepwell_history::figures::{duration, seconds_between};

use super::address::Address;

/// How much of a time is shown. It is written in UTC, and the script puts it in the viewer's zone.
#[derive(Clone, Copy)]
pub enum Clock {
    Hour,
    Day,
    Precise,
    Moment,
    Full,
}

impl Clock {
    /// Its name in the script, and the time as it reads without a script.
    pub fn write(self, time: Timestamp) -> (&'static str, String) {
        let (name, format) = match self {
            Self::Hour => ("hour", "%H:%M UTC"),
            Self::Day => ("day", "%b %-d"),
            Self::Precise => ("precise", "%T%.3f UTC"),
            Self::Moment => ("moment", "%F %T UTC"),
            Self::Full => ("full", "%a %F %T UTC"),
        };
        (name, time.strftime(format).to_string())
    }

    pub fn show(self, time: Timestamp) -> Markup {
        let (name, text) = self.write(time);
        html! { time datetime=(format!("{time:.3}")) data-time=(name) { (text) } }
    }
}

pub fn moment(time: Timestamp) -> Markup {
    Clock::Moment.show(time)
}

pub fn milliseconds(count: f64) -> String {
    duration(count / 1e3)
}

/// Empty for what has neither ended nor is running.
pub fn took(status: &str, started: Timestamp, ended: Option<Timestamp>) -> String {
    let end = ended.or_else(|| (status == "running").then(Timestamp::now));
    let end = end.filter(|_| !matches!(status, "missed" | "dropped" | "skipped" | "interrupted"));
    end.map(|end| duration(seconds_between(started, end))).unwrap_or_default()
}

/// At most `most` characters, and an ellipsis if there were more. What would be invisible, or would reorder the text
/// around it, is written as an escape, as on a terminal.
pub fn shortened(text: &str, most: usize) -> String {
    let (kept, ellipsis) = text.char_indices().nth(most).map_or((text, ""), |(end, _)| (&text[..end], "…"));
    stepwell_model::text::indented(kept, 0) + ellipsis
}

pub fn heading(title: impl Render, actions: Markup) -> Markup {
    html! { div.heading #heading { h1 { (title) } div.actions { (actions) } } }
}

/// `tools` stand beside the title.
pub fn card(id: &str, title: impl Render, tools: Markup, content: Markup) -> Markup {
    html! {
        section.card id=(id) aria-labelledby={ (id) "-title" } {
            header { h2 id={ (id) "-title" } { (title) } (tools) }
            (content)
        }
    }
}

/// A heading that begins with `#` is that of a column of numbers.
pub fn table(headings: &[&str], rows: Markup) -> Markup {
    html! {
        div.scroll {
            table {
                thead { tr {
                    @for heading in headings {
                        th.number[heading.starts_with('#')] scope="col" { (heading.trim_start_matches('#')) }
                    }
                } }
                tbody { (rows) }
            }
        }
    }
}

pub fn empty(what: &str, advice: Markup) -> Markup {
    html! { div.empty { strong { (what) } p { (advice) } } }
}

pub fn fact(name: &str, value: impl Render) -> Markup {
    html! { div { dt { (name) } dd { (value) } } }
}

pub fn callout(id: &str, tone: &str, title: &str, content: Markup) -> Markup {
    html! { section.callout.(tone) id=(id) { h2 { (title) } (content) } }
}

pub fn post_button(action: impl Render, class: &str, label: impl Render) -> Markup {
    html! { form method="post" action=(action) { button class=(class) { (label) } } }
}

/// Each option is a value and its label.
pub fn options<'a>(options: impl IntoIterator<Item = (&'a str, &'a str)>, chosen: &str) -> Markup {
    html! { @for (value, label) in options { option value=(value) selected[value == chosen] { (label) } } }
}

/// Links to the first page, unless this is it, and to the next.
pub fn pager(first: &Address, is_first: bool, key: &str, next: Option<impl std::fmt::Display>) -> Markup {
    html! {
        footer {
            @if !is_first { a href=(first) { "← First page" } }
            @if let Some(next) = next { a href=(first.with(key, next)) rel="next" { "Next page →" } }
        }
    }
}

/// A coordinate of a drawing that stretches with the page.
pub fn percent(fraction: f64) -> String {
    format!("{:.2}%", fraction * 100.0)
}
