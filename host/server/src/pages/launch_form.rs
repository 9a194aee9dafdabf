//! The fields for starting or resuming a run, with what was typed and what was wrong with it.

use maud::{Markup, html};
use stepwell_catalog::LogLevel;
use stepwell_history::RunView;

use super::launch::Typed;
use super::parts::{callout, options, shortened};
use crate::operations::Caller;
use crate::views::{PackageView, ParameterView};

/// Begins the name of each parameter's field.
pub const PARAMETER: &str = "parameter:";
const MOST_STEPS_OFFERED: usize = 1000;

pub struct LaunchForm<'a> {
    pub caller: &'a Caller,
    pub package: &'a PackageView,
    pub environments: &'a [String],
    pub typed: &'a Typed,
    pub refusal: Option<String>,
    /// The run to resume.
    pub earlier: Option<&'a RunView>,
}

impl LaunchForm<'_> {
    pub fn render(&self) -> Markup {
        let blamed = self.blamed();
        let level = self.earlier.map_or(LogLevel::default(), |earlier| earlier.run.log_level);
        let proxies = &self.caller.proxies;
        // With one proxy and something to reach, there is no choice to make.
        let only_proxy = proxies.first().filter(|_| proxies.len() == 1 && !self.package.connections.is_empty());
        let only_proxy = only_proxy.filter(|_| self.refusal.is_none()).map_or("", String::as_str);
        let no_environment =
            if self.earlier.is_some() { "None: the run's values, but not its secrets" } else { "None" };
        html! {
            form.fields.inset method="post" {
                @if let (Some(refusal), None) = (&self.refusal, blamed) {
                    div.field role="alert" { (callout("refusal", "bad", "Nothing was started", html! { pre { (refusal) } })) }
                }
                @for (index, parameter) in self.package.parameters.iter().enumerate() {
                    (self.parameter(index, parameter, blamed == Some(index)))
                }
                @if !self.environments.is_empty() {
                    (self.choice("environment", "Environment", no_environment, names(self.environments), ""))
                }
                @if !proxies.is_empty() {
                    (self.choice("proxy", "Proxy", "None: grant nothing", names(proxies), only_proxy))
                } @else if !self.package.connections.is_empty() {
                    p.soft {
                        "Your token holds no proxy, so this run will be granted no connection. "
                        code { "stepwell token create NAME --role operator --proxy PROXY" } " makes one that does."
                    }
                }
                @if let Some(earlier) = self.earlier {
                    @let steps = earlier.steps.iter().skip(1).filter(|step| !step.path.contains("/@"));
                    @let paths = steps.take(MOST_STEPS_OFFERED).map(|step| &*step.path);
                    (self.choice("from", "Start from", "Where it left off", paths, ""))
                }
                (self.choice("log_level", "Log level", "", LogLevel::ALL.map(LogLevel::name), level.name()))
                button.primary { (if self.earlier.is_some() { "Resume" } else { "Start" }) }
            }
        }
    }

    /// The parameter that the refusal names.
    fn blamed(&self) -> Option<usize> {
        let first_line = self.refusal.as_deref()?.lines().next()?;
        let (before, rest) = first_line.split_once('`')?;
        let (name, _) = rest.split_once('`').filter(|_| before.contains("parameter") || before.contains("value"))?;
        self.package.parameters.iter().position(|parameter| parameter.name == name || parameter.full_name == name)
    }

    fn choice<'a>(
        &self,
        name: &str,
        label: &str,
        none: &str,
        all: impl IntoIterator<Item = &'a str>,
        usual: &str,
    ) -> Markup {
        html! {
            div.field {
                label for=(name) { (label) }
                select id=(name) name=(name) {
                    @if !none.is_empty() { option value="" { (none) } }
                    (options(all.into_iter().map(|one| (one, one)), self.typed.get(name).unwrap_or(usual)))
                }
            }
        }
    }

    fn parameter(&self, index: usize, parameter: &ParameterView, is_blamed: bool) -> Markup {
        let (id, name) = (format!("parameter-{index}"), format!("{PARAMETER}{}", parameter.full_name));
        let kind = &*parameter.value_type;
        // A secret never comes back in a page.
        let value = self.typed.get(&name).filter(|_| !parameter.sensitive).unwrap_or_default();
        let if_empty = match &parameter.default {
            _ if self.earlier.is_some() && !parameter.sensitive => "As before".to_owned(),
            Some(default) if !default.is_empty() => format!("Default: {}", shortened(default, 60)),
            _ if kind == "datetime" => "Such as 2030-01-31 18:00".to_owned(),
            _ => String::new(),
        };
        let (invalid, note) = (is_blamed.then_some("true"), format!("{id}-note"));
        let (input, step) = match kind {
            _ if parameter.sensitive => ("password", None),
            "int32" | "int64" => ("number", Some("1")),
            "double" | "decimal" => ("number", Some("any")),
            _ => ("text", None),
        };
        html! {
            div.field {
                label for=(id) {
                    (parameter.name) " "
                    small {
                        (kind)
                        @if parameter.required { ", required" }
                        @if parameter.full_name.starts_with("$Project") { ", of the project" }
                    }
                }
                @match kind {
                    "bool" if !parameter.sensitive => {
                        select id=(id) name=(name) aria-invalid=[invalid] aria-describedby=(note) autofocus[is_blamed] {
                            (options([("", &*if_empty), ("true", "true"), ("false", "false")], value))
                        }
                    }
                    "json" if !parameter.sensitive => {
                        textarea id=(id) name=(name) rows="3" placeholder=(if_empty) aria-invalid=[invalid]
                            aria-describedby=(note) autofocus[is_blamed] { (value) }
                    }
                    _ => {
                        input id=(id) name=(name) type=(input) step=[step] value=(value) placeholder=(if_empty)
                            autocomplete=(if parameter.sensitive { "new-password" } else { "off" })
                            aria-invalid=[invalid] aria-describedby=(note) autofocus[is_blamed];
                    }
                }
                div id=(note) {
                    @if let Some(refusal) = self.refusal.as_deref().filter(|_| is_blamed) {
                        p.mistake role="alert" {
                            (refusal.lines().next().unwrap_or_default())
                            @if let Some(hint) = refusal.lines().nth(1).and_then(|line| line.strip_prefix("hint: ")) {
                                "; " (hint)
                            }
                        }
                    }
                    @if let Some(description) = &parameter.description { p.soft { (description) } }
                    @if parameter.sensitive && self.typed.get(&name).is_some() {
                        p.soft { "Enter it again: a secret is never sent back." }
                    }
                }
            }
        }
    }
}

fn names(names: &[String]) -> impl Iterator<Item = &str> {
    names.iter().map(String::as_str)
}
