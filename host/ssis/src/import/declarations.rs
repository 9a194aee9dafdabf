//! Reading variables and parameters, and writing them as YAML.

use jiff::civil::{Date, DateTime};
use stepwell_expr::{Value, ValueType};

use super::connections::address_in;
use super::expression::lone_variable;
use super::report::Topic;
use super::scope::{Frame, Variable};
use super::secrets::value_holder;
use super::translator::Translator;
use super::xml::{Element, is_true};
use super::yaml::{Map, Yaml, map};

/// By the codes of a .dtsx, which are COM's.
pub fn type_of_variant(code: &str) -> ValueType {
    match code.trim() {
        "8" | "18" => ValueType::String,
        "2" | "3" | "16" | "17" => ValueType::Int32,
        "19" | "20" | "21" => ValueType::Int64,
        "4" | "5" => ValueType::Double,
        "6" | "14" => ValueType::Decimal,
        "7" => ValueType::DateTime,
        "11" => ValueType::Bool,
        _ => ValueType::Json,
    }
}

/// By the codes of Project.params, which are .NET's.
fn type_of_code(code: &str) -> ValueType {
    match code.trim() {
        "3" => ValueType::Bool,
        "5" | "6" | "7" | "8" | "9" => ValueType::Int32,
        "10" | "11" | "12" => ValueType::Int64,
        "13" | "14" => ValueType::Double,
        "15" => ValueType::Decimal,
        "16" => ValueType::DateTime,
        _ => ValueType::String,
    }
}

pub fn literal(value_type: ValueType, text: &str) -> Option<Yaml> {
    let parsed = |text: &str| Value::parse(value_type, text).ok().map(|value| value.to_string());
    match value_type {
        ValueType::String => Some(text.into()),
        ValueType::Bool => Some(is_true(text).into()),
        ValueType::Json | ValueType::Bytes => Some(Yaml::List(Vec::new())),
        ValueType::DateTime => moment(text.trim()).or_else(|| parsed(text.trim())).map(Yaml::Text),
        _ => parsed(text.trim().trim_end_matches('.')).map(Yaml::Bare),
    }
}

/// A time alone is on COM's day zero.
fn moment(text: &str) -> Option<String> {
    let timed = |text: &str| {
        DateTime::strptime("%m/%d/%Y %I:%M:%S %p", text).or_else(|_| DateTime::strptime("%m/%d/%Y %H:%M:%S", text))
    };
    let moment = timed(text).or_else(|_| Date::strptime("%m/%d/%Y", text).map(DateTime::from));
    moment.or_else(|_| timed(&format!("12/30/1899 {text}"))).ok().map(|moment| moment.to_string())
}

impl<'a> Translator<'a> {
    pub fn declare_parameters(&mut self, namespace: &'a str, declarations: &[Element<'a>]) {
        for &declaration in declarations {
            let mut parameter = match declaration.get("ObjectName") {
                "" => Variable::new(namespace, declaration.get("Name"), type_of_code(declaration.get("DataType"))),
                name => Variable::new(namespace, name, type_of_variant(declaration.get("DataType"))),
            };
            parameter.is_required = declaration.flag("Required");
            self.read_value(&mut parameter, declaration);
            if namespace == "$Package" {
                self.check_loads(&mut parameter, declaration);
            }
            let id = [declaration.get("DTSID"), declaration.get("ID")].concat();
            self.scope.add(0, parameter, &id);
        }
    }

    /// Starts a frame with the element's variables.
    pub fn declare_variables(&mut self, owner: Element<'a>) {
        self.scope.frames.push(Frame::default());
        let frame = self.scope.innermost();
        for declaration in owner.items("Variable").into_iter().filter(|one| one.get("Namespace") != "System") {
            let namespace = Some(declaration.get("Namespace")).filter(|name| !name.is_empty()).unwrap_or("User");
            let value_type =
                type_of_variant(value_holder(declaration).map_or("8", |value| value.attribute("DataType")));
            let formula = Some(declaration.get("Expression").trim()).filter(|text| !text.is_empty());
            let mut variable = Variable {
                formula: formula.filter(|_| declaration.flag("EvaluateAsExpression")),
                id: declaration.get("DTSID"),
                is_read_only: declaration.flag("ReadOnly"),
                notifies: declaration.flag("RaiseChangedEvent"),
                repeats: self.around.repeats,
                ..Variable::new(namespace, declaration.get("ObjectName"), value_type)
            };
            let named = variable.formula.and_then(lone_variable);
            if named.is_some_and(|name| name == variable.name || name == variable.whole_name()) {
                variable.formula = None;
                self.find(
                    Topic::Difference,
                    variable.place(),
                    "Its expression was just its own name, so it has its saved value.",
                );
            }
            self.read_value(&mut variable, declaration);
            self.check_loads(&mut variable, declaration);
            self.scope.add(frame, variable, declaration.get("DTSID"));
        }
        for index in self.scope.members(frame) {
            self.translate_formula(index);
        }
    }

    /// Leaves it out if it was rejected in an earlier round.
    fn check_loads(&mut self, variable: &mut Variable<'a>, declaration: Element<'a>) {
        variable.origin = Some(declaration.number());
        if let Some(cause) = self.context.rejected.get(&declaration.number()) {
            (variable.is_left_out, variable.flaw) = (true, Some(format!("{} is left out: {cause}", variable.place())));
            self.leave(declaration, &format!("the {}", variable.place()), &cause.as_str().into());
        }
    }

    fn read_value(&mut self, variable: &mut Variable<'a>, declaration: Element<'a>) {
        let (holder, secrets, place) = (value_holder(declaration), self.context.secrets, variable.place());
        (variable.saved, variable.description) = (holder.map_or("", Element::text), declaration.get("Description"));
        let flag = if variable.is_parameter() { "--param-file" } else { "--set, or make it a sensitive parameter" };
        let is_text = variable.value_type == ValueType::String;
        let left_out = if let Some(formula) = variable.formula {
            secrets.are_in(formula).then_some("Its expression holds a password in clear, and is left out")
        } else if holder.is_some_and(Element::is_encrypted) {
            Some("Its value was encrypted")
        } else if declaration.flag("Sensitive") || is_text && secrets.value_of(declaration).is_some() {
            Some("Its value is a secret, and is left out")
        } else if let Some(address) = address_in(variable.saved).filter(|_| is_text) {
            self.find(Topic::Difference, &place, "It held a connection string, and now holds a URL without a login.");
            (variable.value, variable.is_address) = (Some(address.into()), true);
            return;
        } else {
            (is_text && secrets.are_in(variable.saved))
                .then_some("Its value holds a password in clear, and is left out")
        };
        if let Some(cause) = left_out {
            (variable.is_sensitive, variable.comment) = (true, format!("{cause}."));
            return self.find(Topic::Secret, place, format!("{cause}. Give it with {flag}."));
        }
        variable.value = literal(variable.value_type, variable.saved);
        if variable.formula.is_none() && variable.value.is_none() && !variable.saved.trim().is_empty() {
            let text = format!("`{}` is not a {}, so it starts as null.", variable.saved, variable.value_type);
            self.find(Topic::Setting, place, text);
        } else if variable.formula.is_none() {
            self.note_path(place, variable.saved);
        }
    }

    fn translate_formula(&mut self, index: usize) {
        let Variable { formula: Some(formula), is_sensitive: false, value_type, .. } = self.scope.all[index] else {
            return;
        };
        let translated = self.expression(formula, value_type);
        let translated = translated.and_then(|expr| match self.scope.reached_from(&expr.reads).contains(&index) {
            true => Err("it reads itself".into()),
            false => Ok(expr),
        });
        let variable = &mut self.scope.all[index];
        match translated {
            Ok(expr) => (variable.expr, variable.reads) = (Some(expr.text), expr.reads),
            Err(obstacle) => {
                variable.comment = format!("Its expression is not converted: {}", obstacle.0);
                let (place, text) = (variable.place(), format!("{}. What reads it needs porting.", variable.comment));
                variable.flaw = Some(format!("the expression of {} is not converted: {}", variable.name, obstacle.0));
                self.find(Topic::Difference, place, text);
            }
        }
    }

    /// Ends the innermost frame.
    pub fn finish_variables(&mut self) -> Map {
        let written = self.written(&self.scope.members(self.scope.innermost()));
        self.scope.frames.pop();
        written
    }

    pub fn parameters_of(&self, namespace: &str) -> Vec<usize> {
        self.scope.members(0).into_iter().filter(|index| self.scope.all[*index].namespace == namespace).collect()
    }

    pub fn written(&self, members: &[usize]) -> Map {
        let mut written = Map::default();
        for variable in members.iter().map(|index| &self.scope.all[*index]) {
            let name = if variable.is_parameter() { variable.name.clone() } else { variable.listed_name() };
            written.set(&name, declaration(variable));
            written.trace_to(variable.origin);
            written.comment(&variable.comment);
            if let Some(Yaml::Text(value) | Yaml::Bare(value)) =
                variable.value.as_ref().filter(|_| variable.is_required)
            {
                written.comment(&format!("In the designer: {value}"));
            }
        }
        written
    }
}

fn declaration(variable: &Variable<'_>) -> Yaml {
    use ValueType::{Bool, Int64, Json, String};
    let mut rest = Map::default();
    rest.maybe("required", variable.is_required.then_some(true));
    rest.maybe("sensitive", variable.is_sensitive.then_some(true));
    rest.maybe("read_only", (variable.is_read_only && variable.expr.is_none()).then_some(true));
    rest.maybe("notify", (variable.notifies && variable.expr.is_none()).then_some(true));
    rest.maybe("description", Some(variable.description.trim()).filter(|text| !text.is_empty()));
    let value = variable.value.clone().filter(|_| !variable.is_required);
    let is_evident = matches!(variable.value_type, String | Bool | Int64 | Json);
    let mut long = match (&variable.expr, &value) {
        (None, Some(value)) if is_evident && rest.is_empty() => return value.clone(),
        (Some(_), _) if matches!(variable.value_type, String | Bool) => Map::default(),
        _ => map! {"type" => variable.value_type.to_string()},
    };
    match &variable.expr {
        Some(expr) => long.set("expr", expr.as_str()),
        None => long.maybe(if variable.is_parameter() { "default" } else { "value" }, value),
    }
    long.extend(rest);
    long.into()
}
