//! Filling the form of a package from one of its earlier runs.

use maud::{Markup, html};
use stepwell_history::RunView;
use stepwell_model::MASK;

use super::address;
use super::launch::Typed;
use super::launch_form::PARAMETER;
use crate::views::PackageView;

/// The fields, and a note of what they lack. A value that equals the default is left to it, or to an environment.
pub fn filled_from(earlier: &RunView, package: &PackageView) -> (Typed, Markup) {
    let (mut typed, mut lacking) = (Typed::default(), Vec::new());
    typed.set("log_level", earlier.run.log_level.name());
    for parameter in &package.parameters {
        let recorded = earlier.variables.iter().find(|one| one.scope == "/" && one.name == parameter.full_name);
        let whole = recorded.filter(|one| !one.cut && !parameter.sensitive).and_then(|one| one.value.as_deref());
        // An empty field gives no value, and only that for JSON has more than one line.
        let fits = |value: &str| !value.is_empty() && (parameter.value_type == "json" || !value.contains(['\r', '\n']));
        match whole {
            Some(value) if value == parameter.default.as_deref().unwrap_or("null") => {}
            Some(value) if fits(value) && !value.contains(MASK) => {
                typed.set(&format!("{PARAMETER}{}", parameter.full_name), value);
            }
            _ => lacking.push(&*parameter.name),
        }
    }
    let note = html! {
        p.inset.soft #again {
            "Filled in from " a href=(address::run(earlier.run.run)) { "run " (earlier.run.run) }
            ", but for its environment and proxy."
            @if !lacking.is_empty() { " These could not be copied: " strong { (lacking.join(", ")) } "." }
        }
    };
    (typed, note)
}
