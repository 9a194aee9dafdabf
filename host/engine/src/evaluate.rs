//! Reading and writing variables, and evaluating expressions over them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use stepwell_expr::{Slots, Value, ValueType};
use stepwell_model::plan::{Assign, Expr, Reference, Settable, Setting, Variable, VariableId};
use stepwell_model::units::Size;
use stepwell_model::{Failure, Fault, Reason};

use crate::Attempt;
use crate::cell::{Cell, Held};
use crate::env::Env;

/// SSIS's number for a value of the wrong type.
const WRONG_TYPE: i32 = 0xC001_F009_u32.cast_signed();
/// SSIS's number for an expression that fails.
const EXPRESSION_FAILED: i32 = 0xC001_7003_u32.cast_signed();

/// Where names are looked up. A loop's pass or a handler has an env of its own, beside the attempt's.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub attempt: &'a Attempt,
    pub env: &'a Env,
    /// A point of the run that is being resumed.
    pub as_of: Option<u64>,
}

/// Variables are read before the expression starts, which keeps the stack shallow; one that fails counts only
/// if the expression asks for it.
struct Fetched(Vec<Result<Held, Failure>>, Size);

impl Slots for Fetched {
    fn get(&self, slot: usize) -> Result<Value, String> {
        self.0[slot].as_ref().map(|held| held.value.clone()).map_err(|failure| failure.fault.message.clone())
    }

    fn max_value_size(&self) -> usize {
        self.1.bytes()
    }
}

pub(crate) fn expression_failure(expr: &Expr, cause: &str) -> Failure {
    let text: String = expr.text.trim().chars().take(200).collect();
    let message = format!("{}: `{text}` failed: {cause}", expr.place);
    Failure { reason: Reason::Expression, fault: Fault { code: EXPRESSION_FAILED, message } }
}

impl Scope<'_> {
    pub fn read(self, reference: Reference) -> Result<Held, Failure> {
        let cell = match reference {
            Reference::System(system) => return Ok(Held::plain(crate::system::read(self, system))),
            Reference::Variable(id) => self.env.cell(id),
        };
        let Some(expr) = &cell.variable.expr else { return Ok(cell.get(self.as_of)) };
        let Held { value, secret } = self.evaluate(expr)?;
        let held = Held { value, secret: secret || cell.variable.sensitive };
        held.conceal(&self.attempt.run().setup.secrets, cell.variable.sensitive);
        convert(held, &cell.variable).map_err(|fault| expression_failure(expr, &fault.message))
    }

    /// A variable as an expression reads it.
    fn fetch(self, reference: Reference) -> Result<Held, Failure> {
        let mut held = self.read(reference)?;
        held.secret = held.reveals(&self.attempt.run().setup.secrets);
        if let Reference::System(system) = reference
            && system.value_type() == ValueType::String
            && held.value != Value::Null
        {
            held.value = held.value.to_string().into();
        }
        Ok(held)
    }

    pub fn evaluate(self, expr: &Expr) -> Result<Held, Failure> {
        let secrets = &self.attempt.run().setup.secrets;
        let fetched = Fetched(expr.reads.iter().map(|read| self.fetch(*read)).collect(), self.env.limits.variable);
        let secret = fetched.0.iter().flatten().any(|held| held.secret);
        let value = expr.compiled.evaluate(&fetched);
        let value =
            value.map_err(|error| expression_failure(expr, &if secret { error.masked() } else { error }.message))?;
        let held = Held { value, secret };
        held.conceal(secrets, false);
        Ok(held)
    }

    pub fn test(self, expr: &Expr) -> Result<bool, Failure> {
        match self.evaluate(expr)?.value {
            Value::Bool(flag) => Ok(flag),
            _ => Err(expression_failure(expr, "it is null, neither true nor false")),
        }
    }

    pub fn value(self, setting: &Setting<Value>) -> Result<Held, Failure> {
        match setting {
            Setting::Fixed(value) => Ok(Held::plain(value.clone())),
            Setting::Computed(expr) => self.evaluate(expr),
        }
    }

    pub async fn assign(self, assignments: &[Assign]) -> Result<(), Failure> {
        for Assign { target, value } in assignments {
            let written = self.write(*target, self.evaluate(value)?).await;
            written.map_err(|fault| expression_failure(value, &fault.message))?;
        }
        Ok(())
    }

    /// Returns after the handlers of `variable_changed`, if the variable has `notify`.
    pub async fn write(self, id: VariableId, held: Held) -> Result<(), Fault> {
        let cell = self.env.cell(id);
        if let Some(changed) = self.store(cell, held)?.filter(|_| cell.variable.notify) {
            self.attempt.announce_change(cell, changed).await;
        }
        Ok(())
    }

    /// Gives the new value if it differs from the old.
    fn store(self, cell: &Arc<Cell>, mut held: Held) -> Result<Option<Held>, Fault> {
        let (run, variable) = (self.attempt.run(), &cell.variable);
        held.secret |= variable.sensitive;
        let held = convert(held, variable)?;
        let (size, name) = (held.value.size() as u64, &variable.name);
        let (most, all) = (self.env.limits.variable, run.setup.limits.run.variables);
        if size > most.0 {
            return Err(Fault::new(format!("the value for `{name}` is larger than {most} (`limits.variable`)")));
        }
        if (run.spent.variables.load(Relaxed) + size).saturating_sub(cell.get(None).value.size() as u64) > all.0 {
            return Err(Fault::new(format!("with `{name}`, variables would hold over {all} (`limits.run.variables`)")));
        }
        if variable.persist.is_some() && held.reveals(&run.setup.secrets) {
            return Err(Fault::new(format!("`{name}` has `persist`, so it cannot take a sensitive value")));
        }
        held.conceal(&run.setup.secrets, variable.sensitive);
        let sequence = run.next_write();
        if self.env.handler_depth > 0 {
            cell.note_handler_write(sequence, self.env.handler_depth, held.clone());
        }
        let old = cell.replace(run, held.clone());
        self.attempt.execution.writes.lock().insert(Arc::as_ptr(cell).addr(), (cell.clone(), sequence, held.clone()));
        Ok((old.value != held.value).then_some(held))
    }
}

pub(crate) fn convert(Held { value, secret }: Held, variable: &Variable) -> Result<Held, Fault> {
    let converted = value.convert(variable.value_type).map_err(|error| {
        let cause = if secret { format!("its type is {}", variable.value_type) } else { error.to_string() };
        Fault { code: WRONG_TYPE, message: format!("`{}` cannot take the value: {cause}", variable.name) }
    });
    Ok(Held { value: converted?, secret })
}

/// JSON and some databases have no way to spell a decimal, a date, bytes or a truth value, so what stands for one
/// there is taken for one.
pub(crate) fn from_outside(value: Value, wanted: ValueType) -> Value {
    use ValueType::{Bool, Bytes, DateTime, Decimal};
    let read = match (&value, wanted) {
        (Value::Json(json), Decimal) if !json.as_str().starts_with('"') => Value::parse(wanted, json.as_str()).ok(),
        (Value::Json(json), Decimal | DateTime | Bytes) => match Value::from_json(json) {
            Value::String(text) => Value::parse(wanted, &text).ok(),
            _ => None,
        },
        (Value::String(text), Decimal | DateTime) => Value::parse(wanted, text).ok(),
        (Value::Int32(0) | Value::Int64(0), Bool) => Some(Value::Bool(false)),
        (Value::Int32(1) | Value::Int64(1), Bool) => Some(Value::Bool(true)),
        _ => None,
    };
    read.unwrap_or(value)
}

impl Attempt {
    pub(crate) fn scope(&self) -> Scope<'_> {
        Scope { attempt: self, env: self.env(), as_of: None }
    }

    pub fn evaluate<T: Settable>(&self, setting: &Setting<T>) -> Result<T, Failure> {
        match setting {
            Setting::Fixed(value) => Ok(value.clone()),
            Setting::Computed(expr) => {
                T::from_value(self.scope().evaluate(expr)?.value).map_err(|cause| expression_failure(expr, &cause))
            }
        }
    }

    pub fn evaluate_optional<T: Settable>(&self, setting: &Option<Setting<T>>) -> Result<Option<T>, Failure> {
        setting.as_ref().map(|setting| self.evaluate(setting)).transpose()
    }

    pub fn declaration(&self, id: VariableId) -> &Variable {
        &self.env().cell(id).variable
    }

    pub fn read(&self, id: VariableId) -> Result<Value, Failure> {
        Ok(self.scope().read(Reference::Variable(id))?.value)
    }

    /// A variable for an expression that the task evaluates itself, and whether it is sensitive.
    pub fn fetch(&self, reference: Reference) -> Result<(Value, bool), Failure> {
        self.scope().fetch(reference).map(|held| (held.value, held.secret))
    }

    /// Writes what a built-in step got from outside, such as a column.
    pub async fn write(&self, id: VariableId, value: Value) -> Result<(), Fault> {
        self.scope().write(id, Held::plain(from_outside(value, self.declaration(id).value_type))).await
    }
}
