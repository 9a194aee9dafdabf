//! Event handlers, and the `Propagate` variable that SSIS keeps in them.

use stepwell_expr::ValueType;

use crate::import::secrets::value_holder;
use crate::import::translator::{Surroundings, Translator};
use crate::import::xml::{Element, is_true};
use crate::import::yaml::{Map, Yaml, map};

const EVENTS: [(&str, &str); 8] = [
    ("OnPreExecute", "pre_execute"),
    ("OnInformation", "information"),
    ("OnProgress", "progress"),
    ("OnWarning", "warning"),
    ("OnError", "error"),
    ("OnTaskFailed", "task_failed"),
    ("OnVariableValueChanged", "variable_changed"),
    ("OnPostExecute", "post_execute"),
];

/// Its `System::Propagate`, unless that is plainly true.
fn propagate(handler: Element<'_>) -> Option<Element<'_>> {
    let own = handler
        .items("Variable")
        .into_iter()
        .find(|one| one.get("Namespace") == "System" && one.get("ObjectName") == "Propagate");
    own.filter(|own| own.flag("EvaluateAsExpression") || value_holder(*own).is_some_and(|value| !is_true(value.text())))
}

/// Whether it needs a container of its own, for its variables or settings.
fn has_settings(handler: Element<'_>) -> bool {
    ["Disabled", "FailParentOnFailure", "FailPackageOnFailure"].iter().any(|name| handler.flag(name))
        || [("MaxErrorCount", 1), ("ForceExecutionResult", -1), ("TransactionOption", 1)]
            .iter()
            .any(|(name, default)| handler.integer(name).is_some_and(|own| own != *default))
        || !handler.items("PropertyExpression").is_empty()
        || handler.items("Variable").iter().any(|variable| variable.get("Namespace") != "System")
}

impl<'a> Translator<'a> {
    /// The value of `propagate_errors`. SSIS ignores the variable at a package's edge.
    pub(super) fn propagation(&mut self, owner: Element<'a>) -> Option<Yaml> {
        let runs = |handler: &Element| {
            !owner.flag("DisableEventHandlers") && !handler.flag("Disabled") && !self.around.path.is_empty()
        };
        let handler =
            owner.items("EventHandler").into_iter().filter(runs).find(|one| one.get("EventName") == "OnError")?;
        let variable = propagate(handler)?;
        self.keeps_errors = true;
        match variable.flag("EvaluateAsExpression") {
            true => self.computed(handler, Some(variable.get("Expression")), ValueType::Bool, str::to_owned),
            false => Some(false.into()),
        }
    }

    /// The key `handlers`, if there are any.
    pub(super) fn handlers(&mut self, owner: Element<'a>) -> Map {
        let (all, outer, mut lists) = (owner.items("EventHandler"), self.around.clone(), Vec::new());
        for handler in all {
            let event = handler.get("EventName");
            if event != "OnError" && !outer.path.is_empty() && propagate(handler).is_some() {
                self.differs(format!(
                    "Its {event} events now reach the handlers above it: only errors can be kept local."
                ));
            }
            if handler.items("Executable").is_empty() {
                continue;
            }
            let is_disabled = outer.is_disabled || owner.flag("DisableEventHandlers");
            let known = EVENTS.iter().position(|(own, _)| *own == event);
            let Some(position) = known.filter(|position| lists.iter().all(|(taken, _)| taken != position)) else {
                let cause = if known.is_some() { "there is another one for" } else { "Stepwell has no event like" };
                self.around.is_disabled = is_disabled || handler.flag("Disabled");
                self.leave(handler, "a handler", &format!("{cause} {event}").into());
                self.around = outer.clone();
                continue;
            };
            let path = format!("{}/@{}", outer.path, EVENTS[position].1);
            self.around = Surroundings { path, is_disabled, repeats: true, ..outer.clone() };
            let waiting = self.leftovers.len();
            let list = if has_settings(handler) { self.list_of_one(handler, event) } else { self.list(handler) };
            let mut steps = self.arranged(list, None, waiting, false);
            if owner.flag("DisableEventHandlers") {
                let mut switch = map! {"name" => event, "disabled" => true};
                switch.extend(steps);
                steps = map! {"steps" => vec![switch]};
            }
            lists.push((position, steps.into_last_value()));
            self.around = outer.clone();
        }
        lists.sort_by_key(|(position, _)| *position);
        let mut handlers = Map::default();
        for (position, steps) in lists {
            self.around.watches_failed_tasks |= EVENTS[position].1 == "task_failed";
            handlers.maybe(EVENTS[position].1, steps);
        }
        let mut keys = Map::default();
        keys.maybe("handlers", Some(handlers));
        keys
    }
}
