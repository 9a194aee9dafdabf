//! Declaring variables and parameters, and finding them by name.

use std::collections::HashMap;
use std::sync::Arc;

use stepwell_expr::{Value, ValueType};

use super::{Checked, Checker};
use crate::document::{Form, Name, Names, Node, ParameterEntry, ParameterLong, VariableEntry, VariableLong};
use crate::plan::{Listed, PersistKey, Reference, SystemVariable, Variable, VariableId, bare_name};
use crate::{Spanned, suggest};

#[derive(Default)]
pub(super) struct Frame {
    positions: HashMap<Arc<str>, usize>,
    /// Empty while the variable's own expression is not yet checked.
    declared: Vec<Option<Declared>>,
}

#[derive(Clone)]
pub(super) struct Declared {
    pub variable: Arc<Variable>,
    /// The expressions that one read evaluates.
    pub work: usize,
}

impl Frame {
    pub fn of(variables: &[Arc<Variable>]) -> Self {
        Self {
            positions: variables.iter().enumerate().map(|(index, variable)| (variable.name.clone(), index)).collect(),
            declared: variables.iter().map(|variable| Some(Declared { variable: variable.clone(), work: 0 })).collect(),
        }
    }
}

/// A name that stands for nothing here.
pub(super) struct Unknown {
    pub message: String,
    pub hint: Option<String>,
}

impl Checker<'_, '_> {
    /// Adds a frame of parameters.
    pub(super) fn parameters(
        &mut self,
        namespace: &str,
        entries: Option<Names<ParameterEntry>>,
    ) -> Checked<Listed<Variable>> {
        let mut parameters = Vec::new();
        for (name, entry) in entries.into_iter().flatten() {
            if name.is_empty() || name.contains([':', '=', ']']) {
                return Err(self.error(&name, "a parameter's name cannot be empty, or hold `:`, `=` or `]`"));
            }
            let long = match entry.value {
                Form::Long(long) => *long,
                Form::Short(value) => {
                    ParameterLong { default: Some(Spanned { value, span: entry.span }), ..<_>::default() }
                }
            };
            let initial = long.default.map_or(Ok(Value::Null), |node| node.to_value(long.r#type, &self.source))?;
            parameters.push(Arc::new(Variable {
                name: format!("{namespace}::{}", name.value).into(),
                description: long.description,
                value_type: long.r#type.or(initial.value_type()).unwrap_or(ValueType::String),
                initial,
                expr: None,
                read_only: true,
                required: long.required,
                sensitive: long.sensitive,
                notify: false,
                persist: None,
                place: self.place(&name),
            }));
        }
        self.frames.push(Frame::of(&parameters));
        Ok(Listed::from_iter(parameters))
    }

    /// Adds a frame, unless there is nothing to declare.
    pub(super) fn declare_variables(&mut self, entries: Names<VariableEntry>) -> Checked<Listed<Variable>> {
        if entries.is_empty() {
            return Ok(Listed::default());
        }
        let entries: Vec<(Name, VariableLong)> = entries.into_iter().map(|(name, entry)| (name, long(entry))).collect();
        let mut frame = Frame { positions: HashMap::new(), declared: vec![None; entries.len()] };
        for (index, (name, _)) in entries.iter().enumerate() {
            if bare_name(name).is_empty() || name.starts_with('$') || name.starts_with("System::") {
                return Err(self.error(name, "a variable's name cannot be empty, or start with `$` or `System::`"));
            }
            if frame.positions.insert(bare_name(name).into(), index).is_some() {
                return Err(self.error(name, format!("`{}` is declared twice", bare_name(name))));
            }
        }
        let at = self.frames.len();
        self.frames.push(frame);

        // An expression's type needs those of the variables that it reads, so these are declared first. It is compiled
        // anew after each that it waits for, so the plain ones all go ahead.
        let (plain, computed): (Vec<_>, Vec<_>) = (0..entries.len()).partition(|at| entries[*at].1.expr.is_none());
        for first in plain.into_iter().chain(computed) {
            let mut waiting = indexmap::IndexSet::from([first]);
            while let Some(&index) = waiting.last().filter(|index| self.frames[at].declared[**index].is_none()) {
                let (name, entry) = &entries[index];
                let mut needed = None;
                match (self.variable(name, entry, &mut needed), needed) {
                    (declared, None) => {
                        self.frames[at].declared[index] = Some(declared?);
                        waiting.pop();
                    }
                    (_, Some(other)) => {
                        if let (start, false) = waiting.insert_full(other) {
                            let cycle = waiting[start..].iter().chain([&other]).map(|index| entries[*index].0.as_str());
                            let cycle = cycle.collect::<Vec<_>>().join(" -> ");
                            return Err(self.error(name, format!("a cycle of variables: {cycle}")));
                        }
                    }
                }
            }
        }
        let variables: Listed<_> = self.frames[at].declared.iter().flatten().map(|one| one.variable.clone()).collect();
        self.loader.found.persistent.extend(variables.iter().filter(|variable| variable.persist.is_some()).cloned());
        Ok(variables)
    }

    /// Sets `needed` when the expression reads a sibling that is not declared yet.
    fn variable(&self, name: &Name, entry: &VariableLong, needed: &mut Option<usize>) -> Checked<Declared> {
        if entry.persist && (entry.sensitive || entry.expr.is_some()) {
            return Err(self.error(name, "a variable with `persist` can be neither `sensitive` nor an `expr`"));
        }
        let expr = entry.expr.as_ref().map(|formula| self.variable_expression(&formula.node, needed)).transpose()?;
        let initial = entry.value.as_ref().map_or(Ok(Value::Null), |node| node.to_value(entry.r#type, &self.source))?;
        let computed = expr.as_ref().map(|(expr, _)| expr.compiled.value_type());
        let value_type = entry.r#type.or(computed).or(initial.value_type()).unwrap_or(ValueType::Json);
        if let Some(computed) = computed.filter(|computed| !fits(*computed, value_type)) {
            return Err(self.error(name, format!("the expression gives a {computed}, but the type is {value_type}")));
        }
        let persist =
            || PersistKey { package: self.file.clone(), variable: format!("{}/{}", self.path, bare_name(name)) };
        let work = expr.as_ref().map_or(0, |(_, work)| *work);
        let variable = Variable {
            name: bare_name(name).into(),
            description: entry.description.clone(),
            value_type,
            initial,
            read_only: entry.read_only || expr.is_some(),
            expr: expr.map(|(expr, _)| Arc::new(expr)),
            required: false,
            sensitive: entry.sensitive,
            notify: entry.notify,
            persist: entry.persist.then(persist),
            place: self.place(name),
        };
        Ok(Declared { variable: Arc::new(variable), work })
    }

    pub(super) fn look_up(&self, name: &str) -> Result<Reference, Unknown> {
        let name = bare_name(name);
        let system = name.strip_prefix("System::").and_then(SystemVariable::named).map(Reference::System);
        let declared = || {
            let mut frames = self.frames.iter().enumerate().rev();
            frames.find_map(|(frame, own)| Some(VariableId { frame, index: *own.positions.get(name)? }))
        };
        system.or_else(|| declared().map(Reference::Variable)).ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> Unknown {
        let mut visible: Vec<&str> =
            self.frames.iter().flat_map(|frame| frame.positions.keys()).map(|n| &**n).collect();
        visible.sort_unstable();
        visible.extend(SystemVariable::NAMES);
        let qualified = visible.iter().find(|other| other.rsplit("::").next() == Some(name));
        let declare = match name.split_once("::") {
            Some(("$Project", _)) => "declare it under `parameters` in project.yaml, at the root of the code (--root)",
            Some(("$Package", _)) => "declare it under `parameters`",
            Some(("System", _)) => "docs/variables.md lists the `System::` variables",
            _ => "declare it under `variables`, on this step or on one around it",
        };
        let hint = qualified
            .map(|other| format!("did you mean `{other}`?"))
            .or_else(|| suggest(name, visible.iter().copied()));
        Unknown { message: format!("there is no variable `{name}` here"), hint: hint.or(Some(declare.into())) }
    }

    pub(super) fn declared(&self, id: VariableId) -> Option<&Declared> {
        self.frames[id.frame].declared[id.index].as_ref()
    }

    pub(super) fn look_up_writable(&self, name: &str) -> Result<(VariableId, ValueType), Unknown> {
        let refuse = |why: &str| Unknown { message: format!("`{name}` cannot be written: {why}"), hint: None };
        let Reference::Variable(id) = self.look_up(name)? else { return Err(refuse("it is a system variable")) };
        match self.declared(id).map(|declared| &*declared.variable) {
            Some(variable) if !variable.read_only => Ok((id, variable.value_type)),
            Some(Variable { expr: Some(_), .. }) | None => Err(refuse("it is an expression")),
            Some(_) if id.frame < VariableId::PACKAGE_FRAME => Err(refuse("it is a parameter")),
            Some(_) => Err(refuse("it is `read_only`")),
        }
    }

    pub(super) fn readable(&self, name: &Name) -> Checked<Reference> {
        self.look_up(name).map_err(|unknown| self.error(name, unknown.message).maybe_hint(unknown.hint))
    }

    pub(super) fn writable(&self, name: &Name) -> Checked<(VariableId, ValueType)> {
        self.look_up_writable(name).map_err(|unknown| self.error(name, unknown.message).maybe_hint(unknown.hint))
    }
}

/// Whether a variable of type `to` can take some value of type `from`.
pub(super) fn fits(from: ValueType, to: ValueType) -> bool {
    from == to || [from, to].contains(&ValueType::Json) || (from.is_number() && to.is_number())
}

fn long(entry: VariableEntry) -> VariableLong {
    let plain = |value: Node| VariableLong { value: Some(Spanned { value, span: entry.span }), ..<_>::default() };
    match entry.value {
        Form::Short(value) => plain(value),
        // `{}` is the empty record.
        Form::Long(long) if long.r#type.is_none() && long.value.is_none() && long.expr.is_none() && !long.sensitive => {
            VariableLong { value: plain(Node::Map(Box::default())).value, ..*long }
        }
        Form::Long(long) => *long,
    }
}
