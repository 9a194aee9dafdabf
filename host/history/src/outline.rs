//! What a run keeps of its plan: enough to draw it before its steps have run, and after its files have changed.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_expr::{Value, ValueType};
use stepwell_model::plan::{Awaited, Body, Expr, Graph, Join, MaxErrors, Plan, Setting, Step, Variable};
use stepwell_model::{Inputs, Limits, MASK, Secrets};

use crate::fold::shortened;

/// Packages that call each other many times multiply. Past this, a child's steps show only once they are reached.
const MOST_STEPS: usize = 20_000;
const LONGEST_TEXT: usize = 500;

/// The package first, and each step before those beneath it. Catalogs keep it, so it only ever grows by fields with
/// defaults.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub steps: Vec<Planned>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Planned {
    pub name: Arc<str>,
    pub kind: Cow<'static, str>,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub join_any: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub after: Vec<Edge>,
    /// None stands for 1.
    #[serde(skip_serializing_if = "is_default")]
    pub max_errors: Option<Bound>,
    #[serde(skip_serializing_if = "is_default")]
    pub fuel: Option<Bound>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory: Option<Bound>,
    /// Each with its type, and whether it is sensitive.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: Vec<(Arc<str>, ValueType, bool)>,
}

/// The step that it leaves, the outcome, `when` and `or_when`.
pub(crate) type Edge = (usize, Cow<'static, str>, Option<String>, Option<String>);

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Bound {
    Fixed(u64),
    Computed(String),
}

pub(crate) const HANDLER: &str = "handler";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What [`NewRun`](stepwell_catalog::NewRun) takes. `credentials` are the operator's secrets.
pub fn outline(plan: &Plan, inputs: &Inputs, limits: &Limits, credentials: &[impl AsRef<str>]) -> Vec<u8> {
    let mut walk = Walk::default();
    walk.step(&plan.package.step, 0, plan.parameters(), Some(limits));
    let parameters = plan.parameters().filter_map(|own| Some((&**own, inputs.parameters.get(&own.name)?)));
    let variables = inputs.variables.iter().map(|(index, value)| (&*plan.package.step.variables[*index], value));
    let values = walk.sensitive.iter().map(|own| (*own, &own.initial)).chain(parameters).chain(variables);
    let mut texts = walk.outline.steps.iter_mut().flat_map(Planned::texts).peekable();
    if texts.peek().is_some() {
        let secrets = Secrets::default();
        credentials.iter().for_each(|secret| secrets.add(secret.as_ref()));
        let secret = values.filter(|(own, value)| own.sensitive && !matches!(value, Value::Null | Value::Bool(_)));
        secret.for_each(|(_, value)| secrets.add(&value.to_string()));
        texts.for_each(|text| *text = masked(text, &secrets, &walk.sensitive));
    } else {
        drop(texts);
    }
    serde_json::to_vec(&walk.outline).expect("an outline has only text keys")
}

/// A literal beside a sensitive variable may be a value that it has yet to take, so that goes too.
fn masked(text: &str, secrets: &Secrets, sensitive: &[&Variable]) -> String {
    let mut shown = secrets.mask(text.trim()).into_owned();
    if let (Some(first), Some(last)) = (shown.find('"'), shown.rfind('"'))
        && first < last
        && sensitive.iter().any(|variable| text.contains(variable.short_name()))
    {
        shown.replace_range(first + 1..last, MASK);
    }
    shortened(&shown, LONGEST_TEXT)
}

impl Outline {
    pub fn read(bytes: &[u8]) -> Option<Outline> {
        serde_json::from_slice(bytes).ok().filter(|outline: &Outline| !outline.steps.is_empty())
    }
}

impl Planned {
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let bounds = [&mut self.max_errors, &mut self.fuel, &mut self.memory].into_iter().flatten();
        let computed = bounds.filter_map(|bound| if let Bound::Computed(text) = bound { Some(text) } else { None });
        let edges = self.after.iter_mut().flat_map(|(_, _, when, or_when)| [when, or_when]);
        edges.chain([&mut self.description, &mut self.condition]).flatten().chain(computed)
    }
}

#[derive(Default)]
struct Walk<'a> {
    outline: Outline,
    sensitive: Vec<&'a Variable>,
}

impl<'a> Walk<'a> {
    /// `ceilings` are not known for a step that runs as another proxy.
    fn step(
        &mut self,
        step: &'a Step,
        parent: usize,
        parameters: impl Iterator<Item = &'a Arc<Variable>>,
        ceilings: Option<&Limits>,
    ) -> usize {
        let ceilings = ceilings.filter(|_| step.run_as.is_none());
        let sandbox = if let Body::Task(task) = &step.body { task.sandbox() } else { None };
        let (most_fuel, most_memory) = (ceilings.and_then(|most| most.fuel), ceilings.and_then(|most| most.memory));
        let fuel = sandbox.and_then(|script| {
            let own = script.fuel.as_ref().map(|fuel| bound(fuel, |fuel| fuel.0, most_fuel));
            own.or(most_fuel.map(Bound::Fixed))
        });
        let variables = parameters.chain(&step.variables).map(|variable| {
            self.sensitive.extend(variable.sensitive.then_some(&**variable));
            (variable.name.clone(), variable.value_type, variable.sensitive)
        });
        let planned = Planned {
            name: step.name.clone(),
            kind: step.kind().into(),
            parent,
            description: step.description.clone(),
            condition: text(step.condition.as_deref()),
            max_errors: Some(bound(&step.policy.max_errors, |MaxErrors(most)| *most, None))
                .filter(|bound| *bound != Bound::Fixed(1)),
            fuel,
            memory: sandbox.map(|script| bound(&script.memory, |size| size.0, most_memory.map(|size| size.0))),
            variables: variables.collect(),
            ..Planned::default()
        };
        let index = self.add(planned);
        if let Some(graph) = step.children() {
            self.graph(graph, index, ceilings);
        }
        if let Body::Child(call) = &step.body {
            for package in call.candidates.iter().map(|child| &child.package) {
                if self.outline.steps.len() < MOST_STEPS {
                    self.step(&package.step, index, package.parameters.iter(), ceilings);
                }
            }
        }
        for (trigger, graph) in &step.handlers {
            let name = format!("@{trigger}").into();
            let handler = self.add(Planned { name, kind: HANDLER.into(), parent: index, ..Planned::default() });
            self.graph(graph, handler, ceilings);
        }
        index
    }

    fn graph(&mut self, graph: &'a Graph, parent: usize, ceilings: Option<&Limits>) {
        let steps = graph.parts.iter().map(|part| self.step(&part.step, parent, [].iter(), ceilings));
        let indexes: Vec<usize> = steps.collect();
        for (part, index) in graph.parts.iter().zip(&indexes) {
            self.outline.steps[*index].join_any = part.join == Join::Any;
            for constraint in &part.outgoing {
                let outcome = match constraint.result {
                    Awaited::Success => "success",
                    Awaited::Failure => "failure",
                    Awaited::Completion => "completion",
                };
                let (when, or_when) = (text(constraint.when.as_deref()), text(constraint.or_when.as_deref()));
                self.outline.steps[indexes[constraint.target]].after.push((*index, outcome.into(), when, or_when));
            }
        }
    }

    fn add(&mut self, planned: Planned) -> usize {
        self.outline.steps.push(planned);
        self.outline.steps.len() - 1
    }
}

fn text(expr: Option<&Expr>) -> Option<String> {
    expr.map(|expr| expr.text.clone())
}

fn bound<T>(setting: &Setting<T>, number: impl Fn(&T) -> u64, ceiling: Option<u64>) -> Bound {
    match setting {
        Setting::Fixed(value) => Bound::Fixed(number(value).min(ceiling.unwrap_or(u64::MAX))),
        Setting::Computed(expr) => Bound::Computed(expr.text.clone()),
    }
}
