//! Reading and writing variables by name.

use stepwell_expr::ValueType;
use stepwell_model::plan::SystemVariable;

use super::report::Topic;
use super::scope::{PACKAGE, Variable};
use super::translator::{Converted, Translator};

impl Translator<'_> {
    /// Its whole name and its type.
    pub fn system_variable(&mut self, name: &str) -> Converted<Option<(String, ValueType)>> {
        let own = name.trim().strip_prefix("System::");
        match SystemVariable::named(own.unwrap_or(name.trim())) {
            Some(system) if own.is_some() || self.scope.find(name).is_none() => {
                if system.needs_event() && !self.around.path.contains("/@") {
                    return Err(format!("only the steps of a handler have System::{}", bare(name)).into());
                }
                self.system_variables.insert(bare(name).to_owned());
                Ok(Some((format!("System::{}", bare(name)), system.value_type())))
            }
            None if own.is_some() => Err(format!("Stepwell has no {name}").into()),
            _ => Ok(None),
        }
    }

    pub fn readable(&mut self, index: usize) -> Converted<usize> {
        if let Some(flaw) = self.scope.reached_from(&[index]).iter().find_map(|own| self.scope.all[*own].flaw.as_ref())
        {
            return Err(flaw.into());
        }
        self.uses_project |= self.scope.all[index].namespace == "$Project";
        Ok(index)
    }

    /// Makes a parameter of a name that SSIS would find in a calling package, or in a project that is not at hand.
    pub fn adopt(&mut self, name: &str, value_type: ValueType) -> Converted<usize> {
        let parameter = Variable {
            is_required: true,
            origin: self.around.origin,
            comment: format!("The package reads {name} without declaring it. The type is a guess."),
            inherits: Some(name.to_owned()),
            ..Variable::new("$Package", bare(name), value_type)
        };
        let is_taken = self.scope.find(&parameter.whole_name()).is_some_and(|own| self.scope.find(name) != Some(own));
        if is_taken || self.scope.frames.len() <= PACKAGE || bare(name).contains([':', '=']) {
            return Err(format!("there is no variable `{name}`").into());
        }
        let text = format!("It stands for {name}, which the package reads but does not declare. Give it with --param.");
        self.find(Topic::Setting, parameter.place(), text);
        Ok(self.scope.add(0, parameter, name))
    }

    /// An expression that is just the variable with this name or GUID.
    pub fn read(&mut self, name: &str) -> Converted<String> {
        match self.scope.find(name) {
            Some(index) => self.readable(index).map(|index| self.scope.all[index].reference()),
            None if name.trim().is_empty() || name.starts_with('{') => {
                Err("it names a variable that does not exist".into())
            }
            None => self.translate(&format!("@[{}]", name.trim()), ValueType::String, None).map(|expr| expr.text),
        }
    }

    pub fn writable(&mut self, name: &str) -> Converted<usize> {
        let index =
            self.scope.find(name).ok_or_else(|| format!("it writes `{name}`, which this package does not declare"))?;
        let variable = &mut self.scope.all[index];
        if let Some(flaw) = variable.flaw.as_ref().filter(|_| variable.is_left_out) {
            return Err(flaw.into());
        }
        if variable.is_parameter() && variable.inherits.as_ref().is_some_and(|name| !name.starts_with('$')) {
            let cure = "declare one here, and have the caller take it with `into`";
            return Err(format!("it writes `{}`, a variable of the calling package; {cure}", variable.name).into());
        }
        if variable.formula.is_some() || variable.is_read_only || variable.is_parameter() {
            return Err(format!("it writes `{}`, which is read-only or has an expression", variable.name).into());
        }
        (variable.is_written, variable.listed_from) = (true, None);
        // SSIS keeps an inner variable's value from one start of its owner to the next.
        if variable.repeats && !self.scope.hoist(index) {
            let text = "It starts afresh each time that its owner does; in SSIS it kept its value.";
            self.find(Topic::Difference, self.scope.all[index].place(), text);
        }
        Ok(index)
    }

    /// SSIS accepts a write to a variable that has an expression, and the write has no effect.
    pub fn ignores_writes(&mut self, name: &str) -> bool {
        let ignores = self.scope.find(name).is_some_and(|index| self.scope.all[index].formula.is_some());
        if ignores {
            self.differs(format!("{name} has an expression, so writing it had no effect, and is left out."));
        }
        ignores
    }

    pub fn target(&mut self, name: &str) -> Converted<String> {
        self.writable(name).map(|index| self.scope.all[index].listed_name())
    }

    /// Connection managers see only the package's own variables.
    pub fn at_package<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.scope.frames.split_off(self.scope.frames.len().min(PACKAGE + 1));
        let result = work(self);
        self.scope.frames.extend(inner);
        result
    }
}

pub fn bare(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name).trim()
}
