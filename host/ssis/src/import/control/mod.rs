//! Steps, and the settings that every kind has.

mod handlers;
mod loops;
mod order;

use stepwell_expr::ValueType;

pub use self::loops::words_in_use;

use super::expression::Setting;
use super::report::Topic;
use super::translator::{Converted, Obstacle, Overrides, Surroundings, Translator};
use super::xml::Element;
use super::yaml::{Map, Yaml, map};
use super::{locale, names};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Sequence,
    For,
    Foreach,
}

impl Container {
    fn of(executable: Element<'_>) -> Option<Self> {
        match executable.get("ExecutableType").to_ascii_uppercase().as_str() {
            "STOCK:FORLOOP" => Some(Self::For),
            "STOCK:FOREACHLOOP" => Some(Self::Foreach),
            "STOCK:SEQUENCE" => Some(Self::Sequence),
            _ if executable.tag() == "EventHandler" => Some(Self::Sequence),
            _ if executable.child("ForEachEnumerator").is_some() => Some(Self::Foreach),
            _ if !executable.get("EvalExpression").is_empty() => Some(Self::For),
            _ => (!executable.items("Executable").is_empty()).then_some(Self::Sequence),
        }
    }
}

const REQUIRED: i64 = 2;
const NOT_SUPPORTED: i64 = 0;

impl<'a> Translator<'a> {
    fn step(&mut self, executable: Element<'a>, name: &str) -> Map {
        let (outer, container) = (self.around.clone(), Container::of(executable));
        let mut overrides = Overrides::of(executable);
        let switch = overrides.take("Disable");
        self.around = Surroundings {
            path: format!("{}/{name}", outer.path),
            origin: Some(executable.number()),
            locale: locale::of(executable).or(outer.locale),
            is_disabled: outer.is_disabled || executable.flag("Disabled") && switch.is_none(),
            ..outer.clone()
        };
        let mut step = map! {"name" => name};
        step.origin = Some(executable.number());
        step.comment(self.annotation(executable.attribute("refId"), name));
        step.maybe("description", Some(executable.get("Description").trim()).filter(|text| !is_stock(text, name)));
        if let Some(cause) = self.context.rejected.get(&executable.number()) {
            step.maybe("disabled", self.around.is_disabled.then_some(true));
            step.extend(self.port(executable, "step", &Obstacle(cause.clone())));
        } else {
            self.declare_variables(executable);
            step.extend(self.settings(executable, switch, &mut overrides));
            let used = self.databases.len();
            self.around.in_transaction |= executable.integer("TransactionOption") == Some(REQUIRED);
            let handlers = self.handlers(executable);
            let mut body = match container {
                Some(container) => self.container(executable, container, overrides),
                None => self.task(executable, overrides),
            };
            if let Some(connection) = self.transaction(executable, used, outer.in_transaction) {
                step.set("transaction", connection);
                if container.is_none() {
                    let mut only = map! {"name" => name};
                    only.extend(body);
                    body = map! {"steps" => vec![only]};
                }
            }
            step.maybe("variables", Some(self.finish_variables()));
            step.extend(body);
            step.extend(handlers);
        }
        self.around = outer;
        step
    }

    /// The author's notes in a container, unless they only repeat its name.
    pub fn annotation(&self, container: &str, name: &str) -> &'a str {
        let text = self.context.annotations.get(container).map_or("", |text| text.trim());
        if names::without(text, ".dtsx").unwrap_or(text) == name { "" } else { text }
    }

    /// The package's settings, and then its steps and handlers. `inherited` pairs variables with parameters.
    pub fn package_body(&mut self, root: Element<'a>, inherited: &[(usize, usize)]) -> (Map, Map) {
        let mut overrides = Overrides::of(root);
        let switch = overrides.take("Disable");
        let mut settings = self.settings(root, switch, &mut overrides);
        let most = root.integer("MaxConcurrentExecutables").filter(|most| *most > 0).map(Yaml::from);
        let computed = overrides.take("MaxConcurrentExecutables");
        settings.maybe("max_concurrent", self.computed(root, computed, ValueType::Int32, str::to_owned).or(most));
        self.finish_overrides(root, overrides);
        self.around.in_transaction = root.integer("TransactionOption") == Some(REQUIRED);
        let handlers = self.handlers(root);
        let list = self.list(root);
        settings.maybe("transaction", self.transaction(root, 0, false));

        let mut copies = Vec::new();
        for &(variable, parameter) in inherited {
            let parameter = self.scope.all[parameter].reference();
            match &mut self.scope.all[variable] {
                own if own.is_written => copies.push(format!("{} = {parameter}", own.reference())),
                own => own.expr = Some(parameter),
            }
        }
        let first = (!copies.is_empty()).then(|| ("Take the caller's values", map! {"set" => copies}));
        let mut body = self.arranged(list, first, 0, true);
        body.extend(handlers);
        (settings, body)
    }

    fn container(&mut self, executable: Element<'a>, container: Container, mut overrides: Overrides<'a>) -> Map {
        let header = match container {
            Container::Sequence => Ok((Map::default(), None)),
            Container::For => self.for_loop(executable).map(|header| (header, None)),
            Container::Foreach => self.foreach(executable),
        };
        let (mut body, first) = header.unwrap_or_else(|obstacle| {
            self.leave(executable, "the loop", &obstacle);
            (Map::default(), None)
        });
        _ = overrides.take("MaxConcurrentExecutables");
        self.finish_overrides(executable, overrides);
        self.around.repeats |= container != Container::Sequence;
        let (waiting, list) = (self.leftovers.len(), self.list(executable));
        body.extend(self.arranged(list, first.map(|step| ("Take the file's name", step)), waiting, true));
        body
    }

    fn finish_overrides(&mut self, executable: Element<'a>, mut overrides: Overrides<'a>) {
        if let Err(obstacle) = overrides.finish() {
            self.leave(executable, "a setting", &obstacle);
        }
    }

    /// `{expr}` for a property expression, or work to port if that has no translation.
    fn computed(
        &mut self,
        owner: Element<'a>,
        formula: Option<&str>,
        of: ValueType,
        shape: impl Fn(&str) -> String,
    ) -> Option<Yaml> {
        let expr = self.expression(formula?, of).map_err(|obstacle| self.leave(owner, "a setting", &obstacle)).ok()?;
        Some(Setting::Computed(shape(&expr.operand())).into())
    }

    fn settings(&mut self, executable: Element<'a>, switch: Option<&str>, overrides: &mut Overrides<'a>) -> Map {
        let mut settings = Map::default();
        match switch.map(|formula| self.expression(formula, ValueType::Bool)) {
            None => settings.maybe("disabled", executable.flag("Disabled").then_some(true)),
            Some(Err(obstacle)) => self.leave(executable, "the expression for Disable", &obstacle),
            Some(Ok(expr)) => {
                settings.set("if", format!("!{}", expr.operand()));
                self.differs("`if` is evaluated as the step is about to run; SSIS evaluated Disable earlier.");
            }
        }
        let limit = executable.integer("MaxErrorCount").filter(|limit| *limit != 1);
        let limit = limit.map(|limit| if limit > 0 { Yaml::from(limit) } else { "unlimited".into() });
        let shape = |limit: &str| format!("{limit} > 0 ? {limit} : {}", i32::MAX);
        settings.maybe(
            "max_errors",
            self.computed(executable, overrides.take("MaximumErrorCount"), ValueType::Int32, shape).or(limit),
        );

        let is_package = self.around.path.is_empty();
        for (property, key) in [("FailParentOnFailure", "fail_parent"), ("FailPackageOnFailure", "fail_package")] {
            let computed = self.computed(executable, overrides.take(property), ValueType::Bool, str::to_owned);
            settings.maybe(key, computed.or(executable.flag(property).then(|| true.into())).filter(|_| !is_package));
        }
        let forced = match executable.integer("ForceExecutionResult") {
            Some(0) => Some("success".into()),
            Some(1) => {
                self.differs("A forced failure fires an error, which counts in the containers above.");
                Some("failure".into())
            }
            Some(2) => {
                self.leave(
                    executable,
                    "the forced result",
                    &"it is Completion, and Stepwell forces success or failure".into(),
                );
                None
            }
            _ => None,
        };
        let shape = |result: &str| format!(r#"{result} == 0 ? "success" : {result} == 1 ? "failure" : "none""#);
        settings.maybe(
            "force_result",
            self.computed(executable, overrides.take("ForceExecutionResult"), ValueType::Int32, shape).or(forced),
        );
        settings.maybe("propagate_errors", self.propagation(executable));
        settings
    }

    /// The connection, if the step starts a transaction. `used` is where its own uses of databases begin.
    fn transaction(&mut self, executable: Element<'a>, used: usize, is_within_one: bool) -> Option<String> {
        let mut databases: Vec<String> = match executable.integer("TransactionOption")? {
            REQUIRED if !is_within_one => self.databases[used..].to_vec(),
            NOT_SUPPORTED if is_within_one && self.databases.len() > used => {
                let obstacle =
                    "it stays outside its container's transaction, which all steps beneath that container now share";
                self.leave(executable, "the transaction option", &obstacle.into());
                return None;
            }
            _ => return None,
        };
        databases.sort();
        databases.dedup();
        if databases.len() > 1 {
            let obstacle = format!("it spans {}, and a transaction has one database", databases.join(", "));
            self.leave(executable, "the transaction", &obstacle.into());
            return None;
        }
        match databases.first() {
            None => self.differs("Its transaction is left out, since no converted step in it uses a database."),
            Some(_) => self.differs("Its transaction has the database's default isolation level."),
        }
        databases.pop()
    }

    /// A task's keys, or those of a step to port.
    fn task(&mut self, executable: Element<'a>, mut overrides: Overrides<'a>) -> Map {
        let (found, used) = (self.findings.len(), self.databases.len());
        let (kind, converted) = self.convert(executable, &mut overrides);
        let checked = converted.and_then(|body| overrides.finish().and_then(|()| self.without_secrets(body)));
        checked.unwrap_or_else(|obstacle| {
            let (later, path) = (self.findings.split_off(found), &self.around.path);
            self.findings.extend(later.into_iter().filter(|finding| finding.place != *path));
            self.databases.truncate(used);
            self.port(executable, &kind, &obstacle)
        })
    }

    fn without_secrets(&mut self, body: Map) -> Converted<Map> {
        if !body.has_text(&|text| self.context.secrets.are_in(text)) {
            return Ok(body);
        }
        self.find(
            Topic::Secret,
            format!("step {}", self.around.path),
            "It holds a password in clear, which is left out.",
        );
        Err("it holds a password in clear; take that from a sensitive parameter".into())
    }
}

/// Whether a description is only what the designer put there.
fn is_stock(description: &str, name: &str) -> bool {
    const KINDS: [&str; 13] = [
        "task",
        "container",
        "tarea",
        "contenedor",
        "tâche",
        "conteneur",
        "tarefa",
        "contêiner",
        "attività",
        "contenitore",
        "задача",
        "контейнер",
        "任务",
    ];
    let lower = description.to_lowercase();
    let is_kind = KINDS.iter().any(|kind| lower.ends_with(kind) || lower.split(' ').next() == Some(kind));
    description.is_empty() || description == name || is_kind && description.split(' ').count() <= 6
}
