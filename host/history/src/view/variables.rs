//! A run's variables: those that are declared, with the values that are known.

use std::collections::{HashMap, HashSet};

use stepwell_catalog::Status;
use stepwell_model::{Gauges, MASK, Shown};

use super::VariableView;
use crate::outline::Planned;
use crate::snapshot::Folded;

/// `path` gives that of a step in the outline.
pub(super) fn variables<'a>(
    planned: &'a [Planned],
    path: impl Fn(usize) -> &'a String,
    folded: &Folded,
    gauges: &Gauges,
    status: Status,
) -> Vec<VariableView> {
    // Once a run is over, of all that was gauged only its parameters are sure not to have changed since.
    let is_current = |scope: &str, name: &str| {
        matches!(status, Status::Running | Status::Interrupted) || (scope == "/" && name.starts_with('$'))
    };
    let gauged = gauges.variables.iter().map(|variable| ((&*variable.scope, &*variable.name), &variable.value));
    let gauged = gauged.filter(|((scope, name), _)| is_current(scope, name));
    let known: Vec<_> = gauged.chain(folded.variables.iter().map(|(name, value)| (("/", &**name), value))).collect();
    let values: HashMap<(&str, &str), &Shown> = known.iter().copied().collect();

    let declared = planned.iter().enumerate().flat_map(|(index, step)| {
        let scope = &**path(index);
        step.variables.iter().map(move |(name, kind, sensitive)| ((scope, &**name), Some(kind), *sensitive))
    });
    let all = declared.chain(known.iter().map(|(key, _)| (*key, None, false)));
    let mut seen = HashSet::new();
    let view = |(key @ (scope, name), kind, sensitive): ((&str, &str), Option<&_>, bool)| VariableView {
        name: name.into(),
        scope: scope.into(),
        value_type: kind.map(stepwell_expr::ValueType::to_string),
        sensitive,
        value: if sensitive { Some(MASK.into()) } else { values.get(&key).map(|value| value.text.clone()) },
        cut: values.get(&key).is_some_and(|value| value.cut),
    };
    all.filter(|(key, ..)| seen.insert(*key)).map(view).collect()
}
