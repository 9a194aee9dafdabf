//! Siblings in an order that reads well, with `after` only where that order does not say it all.

use std::collections::HashMap;

use stepwell_expr::ValueType;

use crate::import::names::{self, Unique};
use crate::import::translator::{Converted, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, Yaml, map};

struct Constraint<'a> {
    from: usize,
    element: Element<'a>,
}

struct Item {
    name: String,
    /// Each with the name of its step, and with its other keys unless it is plain.
    after: Vec<(String, Map)>,
    takes_any: bool,
    step: Map,
}

/// Translated siblings, in order.
pub struct List {
    items: Vec<Item>,
    names: Unique,
}

impl<'a> Translator<'a> {
    pub(super) fn list(&mut self, container: Element<'a>) -> List {
        let (executables, mut taken) = (container.items("Executable"), Unique::default());
        let names: Vec<String> =
            executables.iter().map(|one| taken.take(&names::step(one.get("ObjectName")))).collect();
        let incoming = self.constraints(container, &executables);
        let mut items = Vec::new();
        for index in reading_order(&incoming) {
            let mut after = Vec::new();
            for Constraint { from, element } in &incoming[index] {
                let keys = self.constraint(*element).unwrap_or_else(|obstacle| {
                    self.leave(*element, &format!("the constraint before {}, a step", names[index]), &obstacle);
                    Map::default()
                });
                after.push((names[*from].clone(), keys));
            }
            let joined = incoming[index].iter().filter(|constraint| constraint.element.flag("LogicalAnd")).count();
            if joined > 0 && joined < after.len() {
                self.differs(format!(
                    "{} has both AND and OR constraints, and starts at the first that holds.",
                    names[index]
                ));
            }
            let (takes_any, step) =
                (after.len() > 1 && joined < after.len(), self.step(executables[index], &names[index]));
            items.push(Item { name: names[index].clone(), after, takes_any, step });
        }
        List { items, names: taken }
    }

    pub(super) fn list_of_one(&mut self, executable: Element<'a>, name: &str) -> List {
        let item = Item { name: name.into(), after: Vec::new(), takes_any: false, step: self.step(executable, name) };
        List { items: vec![item], names: Unique::default() }
    }

    /// Those that lead to each executable.
    fn constraints(&mut self, container: Element<'a>, executables: &[Element<'a>]) -> Vec<Vec<Constraint<'a>>> {
        let mut positions = HashMap::new();
        for (index, executable) in executables.iter().enumerate() {
            let keys = [executable.attribute("refId").to_owned(), executable.get("DTSID").to_uppercase()];
            positions.extend(keys.into_iter().filter(|key| !key.is_empty()).map(|key| (key, index)));
        }
        let mut incoming: Vec<Vec<_>> = executables.iter().map(|_| Vec::new()).collect();
        for element in container.items("PrecedenceConstraint") {
            let end = |attribute: &str, is_from: bool| {
                let old = element.items("Executable").into_iter().find(|end| end.flag("IsFrom") == is_from);
                let key = old.map_or(element.attribute(attribute), |end| end.attribute("IDREF"));
                positions.get(key).or_else(|| positions.get(&key.to_uppercase())).copied()
            };
            match (end("From", true), end("To", false)) {
                (Some(from), Some(to)) => incoming[to].push(Constraint { from, element }),
                _ => self.leave(element, "a constraint", &"it names a step that is not there".into()),
            }
        }
        incoming
    }

    fn constraint(&mut self, element: Element<'a>) -> Converted<Map> {
        const EXPRESSION_ALONE: i64 = 1;
        const RESULT_ALONE: i64 = 2;
        const EITHER: i64 = 4;
        let operation = element.integer("EvalOp").unwrap_or(RESULT_ALONE);
        let mut keys = Map::default();
        match element.integer("Value") {
            _ if operation == EXPRESSION_ALONE => keys.set("result", "completion"),
            Some(1) => keys.set("result", "failure"),
            Some(2) => keys.set("result", "completion"),
            _ => {}
        }
        if operation != RESULT_ALONE {
            let condition = self.condition(element.get("Expression"))?;
            keys.set(if operation == EITHER { "or_when" } else { "when" }, condition);
        }
        Ok(keys)
    }

    pub(super) fn condition(&mut self, formula: &str) -> Converted<String> {
        let text = self.expression(formula, ValueType::Bool)?.text;
        if self.context.secrets.are_in(&text) { Err("it holds a password in clear".into()) } else { Ok(text) }
    }

    /// `parallel` and `steps`. All that follows no one follows `first`. Leftovers from `waiting` on join the list.
    pub(super) fn arranged(
        &mut self,
        list: List,
        first: Option<(&str, Map)>,
        waiting: usize,
        may_be_parallel: bool,
    ) -> Map {
        let List { mut items, mut names } = list;
        if let Some((name, keys)) = first {
            let name = names.take(name);
            items
                .iter_mut()
                .filter(|item| item.after.is_empty())
                .for_each(|item| item.after.push((name.clone(), Map::default())));
            let mut step = map! {"name" => name.as_str()};
            step.extend(keys);
            items.insert(0, Item { name, after: Vec::new(), takes_any: false, step });
        }
        let follows_above = |at: usize| match &items[at].after[..] {
            [] => at == 0,
            [(name, keys)] => at > 0 && *name == items[at - 1].name && keys.is_empty(),
            _ => false,
        };
        let is_implied: Vec<bool> = (0..items.len()).map(follows_above).collect();
        let starters = items.iter().filter(|item| item.after.is_empty()).count();
        let is_parallel = may_be_parallel && starters > is_implied.iter().filter(|implied| **implied).count();

        let mut steps = Vec::new();
        for (Item { after, takes_any, mut step, .. }, is_implied) in items.into_iter().zip(is_implied) {
            let mut order = Map::default();
            if if is_parallel { !after.is_empty() } else { !is_implied } {
                order.set("after", after.into_iter().map(written).collect::<Vec<_>>());
            }
            order.maybe("join", takes_any.then_some("any"));
            step.insert_after_name(order);
            steps.push(step);
        }
        steps.extend(self.leftovers.drain(waiting..));
        let mut keys = Map::default();
        keys.maybe("parallel", is_parallel.then_some(true));
        keys.with("steps", steps)
    }
}

fn written((name, keys): (String, Map)) -> Yaml {
    if keys.is_empty() {
        return name.into();
    }
    let mut long = map! {"step" => name};
    long.extend(keys);
    long.into()
}

/// Each after all that it follows. A chain stays together, and what follows success comes before other branches.
fn reading_order(incoming: &[Vec<Constraint<'_>>]) -> Vec<usize> {
    let mut outgoing = vec![Vec::new(); incoming.len()];
    for (to, constraints) in incoming.iter().enumerate() {
        constraints.iter().for_each(|one| outgoing[one.from].push((one.element.integer("Value") == Some(1), to)));
    }
    let mut waiting: Vec<usize> = incoming.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..incoming.len()).rev().filter(|index| waiting[*index] == 0).collect();
    let mut order = Vec::new();
    while let Some(index) = ready.pop() {
        order.push(index);
        outgoing[index].sort_unstable();
        for (_, to) in outgoing[index].iter().rev() {
            waiting[*to] -= 1;
            ready.extend((waiting[*to] == 0).then_some(*to));
        }
    }
    // What remains is in a cycle, which loading the package finds.
    order.extend((0..incoming.len()).filter(|index| waiting[*index] > 0));
    order
}
