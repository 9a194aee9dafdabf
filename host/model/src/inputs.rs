//! The values that a run is given from outside: parameters, first values of variables, and addresses.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use stepwell_expr::{Value, ValueType};

use crate::document::{Names, Node};
use crate::plan::{Connection, Listed, PersistKey, Plan, Variable, bare_name};
use crate::{ConnectionRequest, Diagnostic, Source, Spanned, suggest};

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// By whole name, such as `$Package::Region`.
    pub parameters: HashMap<Arc<str>, Value>,
    /// By the position of the package's own variable.
    pub variables: HashMap<usize, Value>,
    /// By the name of a connection of the package or its project, with the folder at which a relative path starts.
    pub addresses: HashMap<String, (String, PathBuf)>,
    /// What earlier runs left.
    pub persisted: HashMap<PersistKey, Value>,
}

impl Inputs {
    pub fn set_parameter(&mut self, plan: &Plan, name: &str, text: &str) -> Result<(), Diagnostic> {
        let parameter = find_parameter(plan, name).map_err(|(message, hint)| Diagnostic::new(message).hint(hint))?;
        self.parameters.insert(parameter.name.clone(), parse(parameter, text)?);
        Ok(())
    }

    /// Takes a YAML or JSON file of names with values. No message quotes a line of it, since it may hold secrets.
    pub fn set_parameters(&mut self, plan: &Plan, source: &Source) -> Result<(), Diagnostic> {
        let entries: Option<Names<Spanned<Node>>> = source.parse().map_err(Diagnostic::without_excerpt)?;
        for (name, node) in entries.into_iter().flatten() {
            let parameter = find_parameter(plan, &name)
                .map_err(|(message, hint)| source.error(&name, message).hint(hint).without_excerpt())?;
            let value = node
                .to_value(Some(parameter.value_type), source)
                .map_err(|error| source.error(&node, refusal(parameter, error.message())).without_excerpt())?;
            self.parameters.insert(parameter.name.clone(), value);
        }
        Ok(())
    }

    pub fn set_variable(&mut self, plan: &Plan, name: &str, text: &str) -> Result<(), Diagnostic> {
        let variables = &plan.package.step.variables;
        let Some(index) = variables.position(bare_name(name)) else {
            let hint = match find_parameter(plan, name) {
                Ok(_) => Some("it is a parameter: use --param".into()),
                Err(_) => suggest(name, variables.iter().map(|variable| &*variable.name)),
            };
            return Err(Diagnostic::new(format!("the package has no variable `{name}` of its own")).maybe_hint(hint));
        };
        self.variables.insert(index, first_value(&variables[index], text)?);
        Ok(())
    }

    pub fn set_address(
        &mut self,
        plan: &Plan,
        name: &str,
        address: &str,
        base: PathBuf,
    ) -> Result<ConnectionRequest, Diagnostic> {
        let Some(id) = plan.package.connection_named(name) else {
            let hint = suggest(name, plan.package.connections.iter().map(|connection| connection.name.as_str()));
            return Err(Diagnostic::new(format!("the package has no connection `{name}`")).maybe_hint(hint));
        };
        self.addresses.insert(name.to_owned(), (address.to_owned(), base.clone()));
        Ok(ConnectionRequest { base, ..plan.package.connection(id).request(address.to_owned()) })
    }

    /// None if an expression gives the address. A child package's own connections are never replaced from outside.
    pub fn request(&self, plan: &Plan, connection: &Arc<Connection>) -> Option<ConnectionRequest> {
        let reachable =
            || plan.package.connections.named(&connection.name).is_some_and(|own| Arc::ptr_eq(own, connection));
        match self.addresses.get(&connection.name).filter(|_| reachable()).cloned() {
            Some((address, base)) => Some(ConnectionRequest { base, ..connection.request(address) }),
            None => connection.address.fixed().map(|address| connection.request(address.clone())),
        }
    }

    /// Fails if a required parameter has no value.
    pub fn check_complete(&self, plan: &Plan) -> Result<(), Diagnostic> {
        let given = |parameter: &Variable| self.parameters.get(&parameter.name).is_some_and(|v| *v != Value::Null);
        match plan.parameters().find(|parameter| parameter.required && !given(parameter)) {
            None => Ok(()),
            Some(missing) => {
                let name = missing.short_name();
                let error = missing.place.error(format!("the parameter `{name}` is required"));
                Err(error.hint(format!("give it with --param {name}=VALUE, or in a --param-file")))
            }
        }
    }
}

impl Plan {
    /// The package's, then the project's.
    pub fn parameters(&self) -> impl Iterator<Item = &Arc<Variable>> {
        self.package.parameters.iter().chain(&self.project.parameters)
    }
}

/// On failure, a message and a hint.
pub fn find_parameter<'a>(plan: &'a Plan, name: &str) -> Result<&'a Arc<Variable>, (String, String)> {
    let among = |own: &'a Listed<Variable>, namespace| own.parameter(namespace, name).map(|at| &own[at]);
    among(&plan.package.parameters, "$Package").or_else(|| among(&plan.project.parameters, "$Project")).ok_or_else(
        || {
            let names = || plan.parameters().map(|parameter| parameter.short_name());
            let hint = suggest(name, names()).unwrap_or_else(|| match names().collect::<Vec<_>>().join(", ") {
                all if all.is_empty() => "it has no parameters; --set gives a variable its first value".into(),
                all => format!("it has: {all}"),
            });
            (format!("the package has no parameter `{name}`"), hint)
        },
    )
}

pub(crate) fn first_value(variable: &Variable, text: &str) -> Result<Value, Diagnostic> {
    if variable.read_only {
        return Err(Diagnostic::new(format!("`{}` cannot be set: it is `read_only` or an expression", variable.name)));
    }
    parse(variable, text)
}

fn parse(variable: &Variable, text: &str) -> Result<Value, Diagnostic> {
    if text == "null" && variable.value_type != ValueType::String {
        return Ok(Value::Null);
    }
    Value::parse(variable.value_type, text).map_err(|error| Diagnostic::new(refusal(variable, &error.to_string())))
}

fn refusal(variable: &Variable, cause: &str) -> String {
    match variable.sensitive {
        true => format!("the value given for `{}` is not of type {}", variable.short_name(), variable.value_type),
        false => format!("the value given for `{}` does not fit: {cause}", variable.short_name()),
    }
}
