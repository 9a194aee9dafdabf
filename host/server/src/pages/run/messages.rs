//! A run's messages, and the form that searches them.

use maud::{Markup, html};
use stepwell_history::figures::grouped;
use stepwell_history::{Message, MessageCursor, MessageFilter, MessagePage, RunView, Severity};

use super::Served;
use super::selection::Selection;
use crate::pages::address::Address;
use crate::pages::parts::{Clock, card, empty, options, shortened, table};
use crate::pages::state::State;

pub const LONGEST_TEXT: usize = 4000;
const SEVERITIES: [(&str, &str); 4] =
    [("", "All"), ("information", "Information and worse"), ("warning", "Warnings and errors"), ("error", "Errors")];

/// One page that the server found.
pub fn searched(
    served: &Served,
    view: &RunView,
    listed: &Selection,
    filter: &MessageFilter,
    page: &MessagePage,
) -> Markup {
    let is_backward = filter.before.is_some();
    let form = html! {
        form.filters action={ (served.uri.path()) "#messages" } role="search" aria-label="Messages" {
            (fields(view, listed, filter))
            label {
                span.unseen { "Order" }
                select name="order" {
                    (options([("", "Newest first"), ("oldest", "Oldest first")], if is_backward { "" } else { "oldest" }))
                }
            }
            @if !served.choices.find.is_empty() { input type="hidden" name="find" value=(served.choices.find); }
            button { "Search" }
        }
    };
    let mut messages: Vec<&Message> = page.messages.iter().collect();
    if is_backward {
        messages.reverse();
    }
    let first = Address::without(served.uri, &["before", "after"]);
    let (key, next, label) = match is_backward {
        true => ("before", page.earlier, "Older messages →"),
        false => ("after", page.later, "Newer messages →"),
    };
    let is_first = filter.after.is_none() && filter.before.is_none_or(|before| before == MessageCursor::END);
    let is_search = filter.text.is_some() || filter.severity.is_some() || filter.step.is_some();
    let results = html! {
        div.messages #results {
            (list(messages, false))
            @if !page.incomplete {
                (empty(if is_search { "No message matches" } else { "No messages" }, html! {}))
            }
            footer {
                @if !is_first { a href=(first.at("messages")) { "← First page" } }
                @if let Some(next) = next {
                    @let full = page.incomplete.then(|| filter.limit.unwrap_or(MessageFilter::USUAL_LIMIT));
                    a href=(first.with(key, next).at("messages")) data-continue=[full] {
                        (if page.incomplete { "Search further →" } else { label })
                    }
                    span.searching role="status" { "Searching…" }
                }
            }
        }
    };
    card("messages", "Messages", form, results)
}

/// All that a file holds, which its script searches. `is_whole` is false if the run has more.
pub fn embedded(view: &RunView, listed: &Selection, messages: &[Message], is_whole: bool) -> Markup {
    let count = grouped(messages.len() as u64);
    let form = html! {
        form.filters hidden data-in-place role="search" aria-label="Messages" {
            (fields(view, listed, &MessageFilter::default()))
            output.soft { (count) " of " (count) }
        }
    };
    let results = html! {
        @if !is_whole {
            p.inset.soft #omitted {
                "This file holds " (count) " of the run's messages: errors first, then warnings, then the first and the "
                "last of the others. " code { "stepwell logs " (view.run.run) } " prints all."
            }
        }
        div.messages #results { (list(messages, true)) (empty("No messages", html! {})) }
    };
    card("messages", "Messages", form, results)
}

fn fields(view: &RunView, listed: &Selection, filter: &MessageFilter) -> Markup {
    let chosen = filter.step.as_deref().filter(|path| *path != "/").unwrap_or_default();
    let mut paths: Vec<&str> = listed.indexes().skip(1).map(|index| &*view.steps[index].path).collect();
    if !chosen.is_empty() && !paths.contains(&chosen) {
        paths.insert(0, chosen);
    }
    html! {
        label { "Text" input type="search" name="text" value=[&filter.text]; }
        label { "Severity" select name="severity" { (options(SEVERITIES, filter.severity.map_or("", Severity::name))) } }
        label {
            "Step"
            select name="step" { option value="" { "All" } (options(paths.iter().map(|path| (*path, *path)), chosen)) }
        }
    }
}

fn list<'a>(messages: impl IntoIterator<Item = &'a Message>, is_embedded: bool) -> Markup {
    table(&["Time", "Kind", "Step", "Message"], html! { @for message in messages { (row(message, is_embedded)) } })
}

fn row(message: &Message, is_embedded: bool) -> Markup {
    let state = State::named(message.kind.name());
    let reached = || Severity::ALL.into_iter().filter(|least| *least <= message.severity).map(Severity::name);
    let severities = is_embedded.then(|| reached().collect::<Vec<_>>().join(" "));
    let labels = [Some(&*message.sub_component), message.name.as_deref()];
    html! {
        tr.(state.tone) id={ "message-" (message.cursor.to_string()) } data-severities=[severities]
            data-step=[is_embedded.then_some(&message.path)] {
            td.tight { small { (Clock::Precise.show(message.time)) } }
            td.tight {
                @if message.severity >= Severity::Warning { (state) } @else { small { (state.word.replace('_', " ")) } }
            }
            td.source { (shortened(&message.path, 120)) }
            td.text {
                @for label in labels.into_iter().flatten().filter(|label| !label.is_empty()) {
                    span.tag { (shortened(label, 80)) } " "
                }
                @if let Some(code) = message.code.filter(|code| *code != 0) { span.tag { "code " (code) } " " }
                (shortened(&message.text, LONGEST_TEXT))
            }
        }
    }
}
