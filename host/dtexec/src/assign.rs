//! Values for properties, tried on a copy of the plan and then added to the request.

use std::path::Path;
use std::sync::Arc;

use stepwell_access::check_address;
use stepwell_expr::ValueType;
use stepwell_model::plan::Setting::Computed;
use stepwell_model::plan::{Connection, Plan, Variable, bare_name};
use stepwell_model::{Change, ConnectionKind, Diagnostic, Inputs, Override, Property as Setting, find_parameter};
use stepwell_runner::Request;

use crate::invocation::Assignment;
use crate::property::{Part, Property, flag};
use crate::{address, configuration};

pub struct Assigner<'a> {
    pub plan: Plan,
    pub request: &'a mut Request,
    pub base: &'a Path,
    /// An environment may give addresses that the plan does not show.
    pub has_environment: bool,
    pub warnings: Vec<Diagnostic>,
}

enum Refusal {
    /// The package has no such thing. Packages share configurations, so there this is only a warning.
    Missing(Diagnostic),
    Unfit(Diagnostic),
}

fn unfit(cause: impl Into<String>) -> Refusal {
    Refusal::Unfit(Diagnostic::new(cause))
}

fn could_not_set(label: &str, cause: Diagnostic) -> Diagnostic {
    let message = format!("Could not set {label}: {}", cause.message());
    cause.saying(message)
}

impl Assigner<'_> {
    pub fn assign(&mut self, assignment: &Assignment) -> Result<(), Diagnostic> {
        match assignment {
            Assignment::One { label, property, value, sensitive } => self
                .set(property, value, *sensitive)
                .map_err(|(Refusal::Missing(cause) | Refusal::Unfit(cause))| could_not_set(label, cause)),
            Assignment::Configuration(file) => self.configure(file),
        }
    }

    fn configure(&mut self, file: &Path) -> Result<(), Diagnostic> {
        let entries = configuration::entries(file)?;
        if entries.is_empty() {
            self.warnings.push(Diagnostic::new(format!("{} sets nothing", file.display())));
        }
        for entry in entries {
            let label = format!("{} from {}", entry.path, file.display());
            let property = Property::parse(&entry.path).map_err(|cause| Refusal::Missing(Diagnostic::new(cause)));
            match property.and_then(|property| self.set(&property, &entry.value, false)) {
                Ok(()) => {}
                Err(Refusal::Missing(cause)) => self.warnings.push(could_not_set(&label, cause)),
                Err(Refusal::Unfit(cause)) => return Err(could_not_set(&label, cause)),
            }
        }
        Ok(())
    }

    fn set(&mut self, property: &Property, value: &str, sensitive: bool) -> Result<(), Refusal> {
        match property {
            Property::Variable(step, name) => self.variable(step, name, value, sensitive),
            Property::Parameter(name) => self.parameter(name, value, sensitive),
            Property::Connection(name, part) => self.connection(name, *part, value),
            Property::Setting(step, setting) => {
                self.plan.step_at(step).map_err(Refusal::Missing)?;
                self.change(step, Change::Property(*setting, setting_value(*setting, value).map_err(unfit)?))
            }
            Property::Idle => Ok(()),
        }
    }

    fn change(&mut self, step: &[String], change: Change) -> Result<(), Refusal> {
        let one = [Override { step: step.to_vec(), change }];
        self.plan.apply(&one).map_err(Refusal::Unfit)?;
        self.request.overrides.extend(one);
        Ok(())
    }

    fn variable(&mut self, step: &[String], name: &str, value: &str, sensitive: bool) -> Result<(), Refusal> {
        let variable = self.plan.variable_at(step, name).map_err(Refusal::Missing)?;
        let variable = variable.clone();
        let (name, value) = (variable.name.to_string(), self.value_for(&variable, value)?);
        if sensitive || address::holds_password(&value) {
            self.change(step, Change::ConcealVariable(name.clone()))?;
        }
        if !step.is_empty() {
            return self.change(step, Change::Variable(name, Some(value)));
        }
        Inputs::default().set_variable(&self.plan, &name, &value).map_err(Refusal::Unfit)?;
        self.request.variables.push((name, value));
        Ok(())
    }

    fn parameter(&mut self, name: &str, value: &str, sensitive: bool) -> Result<(), Refusal> {
        let missing = |(message, hint): (String, String)| Refusal::Missing(Diagnostic::new(message).hint(hint));
        let parameter = find_parameter(&self.plan, name).map_err(missing)?.clone();
        let (name, value) = (parameter.name.to_string(), self.value_for(&parameter, value)?);
        if sensitive || address::holds_password(&value) {
            self.change(&[], Change::ConcealParameter(name.clone()))?;
        }
        Inputs::default().set_parameter(&self.plan, &name, &value).map_err(Refusal::Unfit)?;
        self.request.parameters.push((name, value));
        Ok(())
    }

    /// A variable that is all of a database's address takes a connection string as `/Connection` does.
    fn value_for(&mut self, variable: &Variable, value: &str) -> Result<String, Refusal> {
        let is_whole_address = |connection: &&Arc<Connection>| match &connection.address {
            Computed(expr) if connection.kind == ConnectionKind::Database => {
                bare_name(expr.text.trim().trim_start_matches(['@', '[']).trim_end_matches(']')) == &*variable.name
            }
            _ => false,
        };
        let Some(connection) = self.plan.package.connections.iter().find(is_whole_address) else {
            return Ok(spelt_for(variable.value_type, value));
        };
        let new = address::translate(connection.kind, &variable.initial.to_string(), value).map_err(unfit)?;
        self.warnings.extend(new.had_login.then(|| unused_login(connection)));
        Ok(new.text)
    }

    fn connection(&mut self, name: &str, part: Part, value: &str) -> Result<(), Refusal> {
        let connection = connection_named(&self.plan, name).map_err(Refusal::Missing)?;
        let given = self.request.connections.iter().rfind(|(own, _)| *own == connection.name).map(|(_, given)| given);
        let current = given.or(connection.address.fixed()).map_or("", String::as_str);
        let (text, had_login) = match part {
            Part::Whole => {
                let new = address::translate(connection.kind, current, value).map_err(unfit)?;
                (Some(new.text), new.had_login)
            }
            Part::Login => (None, true),
            _ if self.has_environment && given.is_none() => {
                return Err(unfit("give the whole address, since the environment may have another"));
            }
            Part::Server => (Some(address::amend(current, Some(value), None).map_err(unfit)?), false),
            Part::Database => (Some(address::amend(current, None, Some(value)).map_err(unfit)?), false),
        };
        self.warnings.extend(had_login.then(|| unused_login(connection)));
        if let Some(text) = text {
            let request = stepwell_model::ConnectionRequest { base: self.base.into(), ..connection.request(text) };
            check_address(&request).map_err(|refusal| unfit(refusal.to_string()))?;
            self.request.connections.push((request.name, request.address));
        }
        Ok(())
    }
}

fn unused_login(connection: &Connection) -> Diagnostic {
    Diagnostic::new(format!("the login given for `{}` is not used", connection.name))
        .hint("logins belong under `credentials` in a proxy")
}

/// An imported connection may have lost the spaces and dots of its name.
pub fn connection_named<'a>(plan: &'a Plan, name: &str) -> Result<&'a Connection, Diagnostic> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let all = || plan.package.connections.iter().map(|connection| &**connection);
    let alike: Vec<_> = all().filter(|own| letters(&own.name) == letters(name)).collect();
    match (all().find(|own| own.name == name), &alike[..]) {
        (Some(found), _) | (None, &[found]) => Ok(found),
        _ => {
            let names = all().map(|own| own.name.as_str()).collect::<Vec<_>>().join(", ");
            Err(Diagnostic::new("the package has no such connection")
                .maybe_hint((!names.is_empty()).then(|| format!("it has: {names}"))))
        }
    }
}

fn spelt_for(value_type: ValueType, value: &str) -> String {
    match value_type {
        ValueType::Bool => flag(value).map_or_else(|_| value.to_owned(), |flag| flag.to_string()),
        ValueType::String => value.to_owned(),
        _ => value.trim().to_owned(),
    }
}

/// SSIS's numbers, in a package's words.
fn setting_value(setting: Setting, value: &str) -> Result<Option<String>, String> {
    Ok(Some(match (setting, value.trim()) {
        (Setting::Disabled | Setting::FailParent | Setting::FailPackage, value) => flag(value)?.to_string(),
        (Setting::MaxConcurrent, "-1") | (Setting::Timeout, "0") => return Ok(None),
        (Setting::MaxErrors, "0") => "unlimited".into(),
        (Setting::ForceResult, "-1") => "none".into(),
        (Setting::ForceResult, "0") => "success".into(),
        (Setting::ForceResult, "1") => "failure".into(),
        (Setting::Timeout, seconds) if seconds.parse::<u32>().is_ok() => format!("{seconds}s"),
        (_, value) => value.to_owned(),
    }))
}
