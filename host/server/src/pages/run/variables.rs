//! A run's parameters and variables.

use maud::{Markup, html};
use stepwell_history::VariableView;
use stepwell_history::figures::grouped;

use crate::pages::parts::{card, shortened, table};

const MOST_LISTED: usize = 500;
/// A longer value is folded away.
const LONGEST_IN_LINE: usize = 160;

pub fn variables(variables: &[VariableView]) -> Markup {
    if variables.is_empty() {
        return html! {};
    }
    let rows = html! {
        @for variable in variables.iter().take(MOST_LISTED) {
            tr {
                th scope="row" { (variable.name) }
                td.text { (value(variable)) }
                td.tight { small { (variable.value_type.as_deref().unwrap_or_default()) } }
                td { small { (shortened(&variable.scope, 80)) } }
            }
        }
    };
    let content = html! {
        (table(&["Name", "Value", "Type", "Declared at"], rows))
        @if variables.len() > MOST_LISTED {
            footer { "The first " (MOST_LISTED) " of " (grouped(variables.len() as u64)) " are listed." }
        }
    };
    card("variables", "Variables", html! {}, content)
}

fn value(variable: &VariableView) -> Markup {
    html! {
        @match variable.value.as_deref() {
            None => small { "not known" },
            Some("") => small { "empty" },
            Some(long) if long.len() > LONGEST_IN_LINE || variable.cut => details {
                summary { code { (shortened(long, LONGEST_IN_LINE / 2)) } }
                pre { (long) }
                @if variable.cut { small { "Only its beginning is shown." } }
            },
            Some(short) => code { (short) },
        }
    }
}
