//! Changes that whoever starts a package makes to its steps, without editing the file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_expr::{Value, ValueType};

use crate::plan::{Body, Graph, Package, Plan, Settable, Setting, Step, Variable, bare_name};
use crate::{Diagnostic, find_parameter, suggest};

/// Catalogs keep it, for `resume`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Override {
    /// The names that lead to a step of the package that was started, with `@error` and so on for a handler.
    pub step: Vec<String>,
    pub change: Change,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Makes one of the step's variables sensitive.
    ConcealVariable(String),
    ConcealParameter(String),
    /// A first value. None stands for one that was too sensitive to record.
    Variable(String, Option<String>),
    /// None removes a limit.
    Property(Property, Option<String>),
}

/// Each is named after its key in a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    Disabled,
    MaxErrors,
    MaxConcurrent,
    FailParent,
    FailPackage,
    ForceResult,
    Timeout,
}

impl Override {
    /// Whether both give a value to the same variable.
    pub fn replaces(&self, other: &Override) -> bool {
        let same_step = self.step.join("/").to_lowercase() == other.step.join("/").to_lowercase();
        matches!((&self.change, &other.change), (Change::Variable(a, _), Change::Variable(b, _)) if a == b) && same_step
    }
}

impl Plan {
    /// Makes the changes in order, and gives them back in a form that holds no sensitive value.
    pub fn apply(&mut self, overrides: &[Override]) -> Result<Vec<Override>, Diagnostic> {
        overrides.iter().try_for_each(|one| self.change(one))?;
        let mut recorded = overrides.to_vec();
        for Override { step, change } in &mut recorded {
            if let Change::Variable(name, value) = change
                && self.variable_at(step, name)?.sensitive
            {
                *value = None;
            }
        }
        Ok(recorded)
    }

    /// A name in another letter case will do if no step has it exactly.
    pub fn step_at(&mut self, names: &[String]) -> Result<&mut Step, Diagnostic> {
        let (mut step, mut names) = (unshared(&mut self.own_package()?.step)?, names.iter());
        while let Some(name) = names.next() {
            step = match name.strip_prefix('@') {
                Some(event) => {
                    let missing = Diagnostic::new(format!("`{}` has no handler for `{event}`", step.name));
                    let handler = step.handlers.iter_mut().find(|(trigger, _)| trigger.to_string() == event);
                    let graph = &mut *handler.ok_or(missing)?.1;
                    member(graph, names.next().ok_or_else(|| Diagnostic::new("name one of the handler's steps"))?)?
                }
                None => match &mut step.body {
                    Body::Sequence(graph) => member(graph, name)?,
                    Body::For(repeat) => member(&mut repeat.body, name)?,
                    Body::Foreach(each) => member(&mut each.body, name)?,
                    Body::Child(_) => return Err(beneath_child(&step.name)),
                    _ => return Err(Diagnostic::new(format!("there is no step `{name}`: its parent is no container"))),
                },
            };
        }
        Ok(step)
    }

    /// One that the step itself declares.
    pub fn variable_at(&mut self, step: &[String], name: &str) -> Result<&mut Arc<Variable>, Diagnostic> {
        let step = self.step_at(step)?;
        match step.variables.position(bare_name(name)) {
            Some(index) => Ok(&mut step.variables[index]),
            None => Err(Diagnostic::new(format!("`{}` has no variable `{name}` of its own", step.name))
                .maybe_hint(suggest(bare_name(name), step.variables.iter().map(|own| &*own.name)))),
        }
    }

    fn own_package(&mut self) -> Result<&mut Package, Diagnostic> {
        unshared(&mut self.package)
    }

    fn change(&mut self, Override { step, change }: &Override) -> Result<(), Diagnostic> {
        match change {
            Change::Property(property, text) => {
                set_property(self.step_at(step)?, *property, text.as_deref()).map_err(Diagnostic::new)
            }
            Change::Variable(name, text) => self.set_first_value(step, name, text.as_deref()),
            Change::ConcealVariable(name) => conceal(self.variable_at(step, name)?),
            Change::ConcealParameter(name) => {
                let found = find_parameter(self, name).map_err(|(message, hint)| Diagnostic::new(message).hint(hint));
                let name = found?.name.clone();
                let parameters = unshared(&mut self.package)?.parameters.iter_mut().chain(&mut self.project.parameters);
                parameters.filter(|own| own.name == name).try_for_each(conceal)
            }
        }
    }

    fn set_first_value(&mut self, step: &[String], name: &str, text: Option<&str>) -> Result<(), Diagnostic> {
        let text = text.ok_or_else(|| {
            Diagnostic::new(format!("the run's value for `{name}` is sensitive, so it was not recorded"))
                .hint("give it again with dtexec's /Set, and continue the run with /Restart")
        })?;
        let variable = Arc::make_mut(self.variable_at(step, name)?);
        variable.initial = crate::inputs::first_value(variable, text)?;
        // It beats what an earlier run left.
        let key = variable.persist.clone();
        self.persistent.retain(|own| own.persist != key);
        Ok(())
    }
}

fn beneath_child(step: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "`{step}` calls a child package, and as in SSIS a path ends at the package that is started"
    ))
    .hint("give the child a parameter, or have it read one of the project")
}

fn unshared<T>(part: &mut Arc<T>) -> Result<&mut T, Diagnostic> {
    Arc::get_mut(part).ok_or_else(|| Diagnostic::new("the package is in use, and cannot be changed"))
}

fn member<'a>(graph: &'a mut Graph, name: &str) -> Result<&'a mut Step, Diagnostic> {
    let names = || graph.parts.iter().map(|part| &*part.step.name);
    let lower = name.to_lowercase();
    match names().position(|own| own == name).or_else(|| names().position(|own| own.to_lowercase() == lower)) {
        Some(index) => unshared(&mut graph.parts[index].step),
        None => Err(Diagnostic::new(format!("there is no step `{name}`")).maybe_hint(suggest(name, names()))),
    }
}

fn conceal(variable: &mut Arc<Variable>) -> Result<(), Diagnostic> {
    if variable.persist.is_some() {
        return Err(Diagnostic::new(format!("`{}` has `persist`, so it cannot hold a secret", variable.name)));
    }
    Arc::make_mut(variable).sensitive = true;
    Ok(())
}

fn set_property(step: &mut Step, property: Property, text: Option<&str>) -> Result<(), String> {
    fn fixed<T: Settable>(text: Option<&str>) -> Result<Setting<T>, String> {
        T::from_value(text.map_or(Value::Null, Value::from)).map(Setting::Fixed)
    }
    let flag = || {
        bool::from_value(Value::parse(ValueType::Bool, text.unwrap_or_default()).map_err(|error| error.to_string())?)
    };
    if property == Property::MaxConcurrent && step.is_task() {
        return Err("only a container has a limit on concurrent tasks".into());
    }
    let policy = &mut step.policy;
    match property {
        Property::Disabled => step.disabled = flag()?,
        Property::MaxErrors => policy.max_errors = fixed(text)?,
        Property::MaxConcurrent => policy.max_concurrent = text.map(|_| fixed(text)).transpose()?,
        Property::FailParent => policy.fail_parent = Setting::Fixed(flag()?),
        Property::FailPackage => policy.fail_package = Setting::Fixed(flag()?),
        Property::ForceResult => policy.force_result = fixed(text)?,
        Property::Timeout => policy.timeout = text.map(|_| fixed(text)).transpose()?,
    }
    Ok(())
}
