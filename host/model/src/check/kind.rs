//! Which kind a step is, and whether its keys suit that kind.

use super::{Checked, Checker};
use crate::document::{Many, Settings, StepEntry, Written};
use crate::{Span, Spanned};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Script,
    Set,
    Sql,
    Flow,
    File,
    Mail,
    Port,
    Package,
    Steps,
}

use Kind::{File, Flow, Mail, Package, Port, Script, Set, Sql, Steps};

const TASKS: &[Kind] = &[Script, Set, Sql, Flow, File, Mail];
const CONTAINERS: &[Kind] = &[Package, Steps];

fn boxed<T>(value: &Option<Box<Spanned<T>>>) -> Option<Span> {
    value.as_ref().map(|value| value.span)
}

fn written<T>(value: &Option<Written<T>>) -> Option<Span> {
    value.as_ref().map(|value| value.node.span)
}

impl Checker<'_, '_> {
    pub(super) fn kind(&self, entry: &StepEntry, settings: &Settings) -> Checked<Kind> {
        let many =
            |list: &Option<Many<_>>| list.as_ref().map(|list| list.0.first().map_or(entry.name.span, |x| x.span));
        let kinds = [
            ("script", Script, boxed(&entry.script)),
            ("js", Script, boxed(&entry.js)),
            ("python", Script, boxed(&entry.python)),
            ("set", Set, many(&entry.set)),
            ("sql", Sql, written(&entry.sql)),
            ("flow", Flow, boxed(&entry.flow)),
            ("file", File, boxed(&entry.file)),
            ("mail", Mail, boxed(&entry.mail)),
            ("port", Port, boxed(&entry.port)),
            ("package", Package, boxed(&entry.package)),
            ("steps", Steps, settings.steps.as_ref().map(|_| entry.name.span)),
        ];
        let mut given = kinds.iter().filter_map(|(key, kind, span)| Some((*key, *kind, (*span)?)));
        let Some((key, kind, span)) = given.next() else {
            let keys: Vec<String> = kinds.iter().map(|(key, ..)| format!("`{key}`")).collect();
            let error = self.error(&entry.name, format!("the step `{}` has nothing to do", entry.name.value));
            return Err(error.hint(format!("give it one of {}", keys.join(", "))));
        };
        if let Some((other, ..)) = given.next() {
            return Err(self
                .error(span, format!("a step cannot have both `{key}` and `{other}`"))
                .hint("make it two steps"));
        }

        let suited: &[(&str, Option<Span>, &[Kind])] = &[
            ("args", boxed(&entry.args), &[Script, Flow]),
            ("env", boxed(&entry.env), &[Script, Flow]),
            ("read", many(&entry.read), &[Script, Flow, Port]),
            ("write", many(&entry.write), &[Script, Flow, Port]),
            ("uses", many(&entry.uses), &[Script, Sql, Flow, File, Mail, Steps, Port]),
            ("fuel", written(&entry.fuel), &[Script, Flow]),
            ("memory", written(&entry.memory), &[Script, Flow]),
            ("grace", written(&entry.grace), &[Script, Flow]),
            ("line_protocol", boxed(&entry.line_protocol), &[Script]),
            ("value_into", boxed(&entry.value_into), TASKS),
            ("connection", boxed(&entry.connection), &[Sql, Mail]),
            ("params", boxed(&entry.params), &[Sql]),
            ("into", boxed(&entry.into), &[Sql, Package]),
            ("with", boxed(&entry.with), &[Package]),
            ("connections", boxed(&entry.connections), &[Package]),
            ("for", boxed(&entry.r#for), &[Steps]),
            ("foreach", boxed(&entry.foreach), &[Steps]),
            ("parallel", boxed(&settings.parallel), &[Steps]),
            ("max_concurrent", written(&settings.max_concurrent), CONTAINERS),
            ("transaction", boxed(&settings.transaction), CONTAINERS),
        ];
        for &(setting, span, kinds) in suited {
            if let Some(span) = span.filter(|_| !kinds.contains(&kind)) {
                let hint = (kinds.contains(&Steps) && TASKS.contains(&kind))
                    .then(|| format!("put `{setting}` on a step that holds this one under `steps`"));
                return Err(self.error(span, format!("`{setting}` does not apply to a `{key}` step")).maybe_hint(hint));
            }
        }
        Ok(kind)
    }
}
