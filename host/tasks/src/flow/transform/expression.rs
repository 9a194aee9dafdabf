//! `derive` and `filter`.

use stepwell_access::sql::{Batch, Cell};
use stepwell_expr::{ExprError, Expression, Names, Slots, Type, Value, ValueType};
use stepwell_model::plan::flow::RowExpr;
use stepwell_model::{Failure, Reason};

use crate::flow::Assembly;
use crate::flow::coerce::{Scratch, as_cell};
use crate::flow::column::{Column, Index, type_of};
use crate::flow::notation::Notation;
use crate::flow::pipe::{Pipe, Row, each_row};
use crate::flow::rejects::Bad;

/// An expression with its variables as they were when the step started.
struct Bound {
    expr: RowExpr,
    variables: Vec<(Value, bool)>,
    largest: usize,
}

/// Where a column's value is, part of the way through a `derive`.
#[derive(Clone, Copy)]
enum Origin {
    Input(usize),
    Derived(usize),
}

enum Slot {
    Variable(Value),
    /// `cast` is the type that the expression casts it to at once.
    Column {
        origin: Origin,
        column: Column,
        cast: Option<ValueType>,
    },
}

impl Slot {
    /// That of text which is made from it. A column that is cast to a number at once leaves no doubt.
    fn doubted_notation(&self) -> Option<Notation> {
        match self {
            Self::Column { column, cast, .. } if !cast.is_some_and(|to| to.is_number()) => column.doubted_notation(),
            _ => None,
        }
    }
}

struct Compiled {
    expression: Expression,
    slots: Vec<Slot>,
    is_secret: bool,
    largest: usize,
    /// Names it in a message.
    label: String,
}

impl Assembly<'_> {
    fn bind(&self, expr: &RowExpr) -> Result<Bound, Failure> {
        let variables = expr.variables.iter().map(|(_, reference, _)| self.attempt.fetch(*reference));
        Ok(Bound {
            expr: expr.clone(),
            variables: variables.collect::<Result<_, _>>()?,
            largest: self.shared.largest_row(),
        })
    }

    pub(in crate::flow) fn derive(&self, input: Pipe, each: &[(String, RowExpr)]) -> Result<Pipe, Failure> {
        let each = each.iter().map(|(name, expr)| Ok((name.clone(), self.bind(expr)?)));
        let (each, largest) = (each.collect::<Result<Vec<_>, Failure>>()?, self.shared.largest_row());
        each_row(&self.shared, input, move |given| {
            let (mut columns, mut index, mut origins) = (given.to_vec(), Index::of(given), inputs(given));
            let (mut compiled, mut values, mut room) = (Vec::new(), Vec::new(), String::new());
            for (name, bound) in each {
                let one = bound.compile(&columns, &index, &origins, format!("deriving `{name}`"))?;
                let of = Column::new(name, Some(one.expression.value_type()));
                let is_date = one.expression.result_type() == Type::DbDate;
                let at = index
                    .put(&mut columns, Column { is_date, notation: one.notation(), is_secret: one.is_secret, ..of });
                origins.resize(columns.len(), Origin::Input(0));
                origins[at] = Origin::Derived(compiled.len());
                compiled.push(one);
            }
            Ok((columns, move |row: Row<'_>, out: &mut Batch| {
                values.clear();
                let mut size = 0;
                for one in &compiled {
                    let value = one.evaluate(row, &values)?;
                    size += value.size();
                    if size > largest {
                        return Err(Bad::row(format!("{}: the row is larger than `limits.sql_row` allows", one.label)));
                    }
                    values.push(value);
                }
                origins.iter().for_each(|origin| out.push(origin.cell(row, &values, &mut room)));
                Ok(true)
            }))
        })
    }

    pub(in crate::flow) fn filter(&self, input: Pipe, condition: &RowExpr) -> Result<Pipe, Failure> {
        let bound = self.bind(condition)?;
        each_row(&self.shared, input, move |given| {
            let compiled = bound.compile(given, &Index::of(given), &inputs(given), "in the filter".into())?;
            if compiled.expression.value_type() != ValueType::Bool {
                let cause =
                    format!("a filter must be true or false, but its type is {}", compiled.expression.value_type());
                return Err(bound.failure(&cause));
            }
            Ok((given.to_vec(), move |row: Row<'_>, out: &mut Batch| {
                let Value::Bool(passes) = compiled.evaluate(row, &[])? else {
                    let reason = "the filter is null, neither true nor false; test for null with ISNULL".into();
                    return Err(compiled.blame(row, &[], 0..compiled.slots.len(), reason, |cell| {
                        matches!(cell, Cell::Null | Cell::Text(""))
                    }));
                };
                row.cells().filter(|_| passes).for_each(|cell| out.push(cell));
                Ok(passes)
            }))
        })
    }
}

fn inputs(columns: &[Column]) -> Vec<Origin> {
    (0..columns.len()).map(Origin::Input).collect()
}

impl Origin {
    #[inline]
    fn cell<'a>(self, row: Row<'a>, derived: &'a [Value], room: &'a mut String) -> Cell<'a> {
        match self {
            Self::Input(at) => row.cell(at),
            Self::Derived(at) => as_cell(&derived[at], room),
        }
    }
}

impl Bound {
    fn compile(
        &self,
        columns: &[Column],
        index: &Index,
        origins: &[Origin],
        label: String,
    ) -> Result<Compiled, Failure> {
        let mut names = Resolver { bound: self, columns, index, origins, slots: Vec::new(), is_secret: false };
        let expression =
            Expression::compile(&self.expr.text, &mut names).map_err(|error| self.failure(&explain(error)))?;
        Ok(Compiled { expression, slots: names.slots, is_secret: names.is_secret, largest: self.largest, label })
    }

    fn failure(&self, cause: &str) -> Failure {
        let text: String = self.expr.text.trim().chars().take(200).collect();
        Failure::new(Reason::Expression, format!("{}: `{text}`: {cause}", self.expr.place))
    }
}

fn explain(error: ExprError) -> String {
    [error.message].into_iter().chain(error.hint).collect::<Vec<_>>().join("; ")
}

struct Resolver<'a> {
    bound: &'a Bound,
    columns: &'a [Column],
    index: &'a Index,
    origins: &'a [Origin],
    slots: Vec<Slot>,
    is_secret: bool,
}

impl Resolver<'_> {
    fn add(&mut self, slot: Slot, is_secret: bool) -> usize {
        self.is_secret |= is_secret;
        self.slots.push(slot);
        self.slots.len() - 1
    }

    fn add_column(&mut self, name: &str, cast: Option<ValueType>) -> Result<(usize, Type), String> {
        let at = self.index.find(name, "the flow")?;
        let column = &self.columns[at];
        let of = if column.is_date { Some(Type::DbDate) } else { column.value_type.and_then(Type::of) };
        let slot = Slot::Column { origin: self.origins[at], column: column.clone(), cast };
        Ok((self.add(slot, column.is_secret), of.unwrap_or(Type::WStr)))
    }
}

impl Names for Resolver<'_> {
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let whole = namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}::{name}"));
        let mut known = self.bound.expr.variables.iter().zip(&self.bound.variables);
        let found = known.find(|((own, ..), _)| *own == whole);
        let ((.., value_type), (value, is_secret)) = found.ok_or_else(|| format!("there is no variable `{whole}`"))?;
        Ok((self.add(Slot::Variable(value.clone()), *is_secret), *value_type))
    }

    fn column(&mut self, name: &str) -> Result<(usize, Type), String> {
        self.add_column(name, None)
    }

    fn cast_column(&mut self, name: &str, to: Type) -> Result<(usize, Type), String> {
        self.add_column(name, Some(to.value_type()))
    }

    fn has_own_numbers(&self, slot: usize) -> bool {
        self.slots[slot].doubted_notation().is_some()
    }
}

impl Compiled {
    /// How its result writes numbers.
    fn notation(&self) -> Option<Notation> {
        match &self.slots[..] {
            _ if self.expression.value_type() != ValueType::String => None,
            [Slot::Column { column, .. }] if self.expression.is_copy() => column.notation,
            slots => slots.iter().find_map(Slot::doubted_notation),
        }
    }

    fn evaluate(&self, row: Row<'_>, derived: &[Value]) -> Result<Value, Bad> {
        self.expression.evaluate(&Values { compiled: self, row, derived }).map_err(|error| {
            let error = if self.is_secret { error.masked() } else { error };
            let slots = error.slots.clone();
            self.blame(row, derived, slots, format!("{}: {}", self.label, explain(error)), |_| true)
        })
    }

    /// Names the first column among `slots` whose value is suspect.
    fn blame(
        &self,
        row: Row<'_>,
        derived: &[Value],
        slots: impl IntoIterator<Item = usize>,
        reason: String,
        is_suspect: fn(Cell<'_>) -> bool,
    ) -> Bad {
        let mut room = String::new();
        for slot in slots {
            if let Slot::Column { origin, column, .. } = &self.slots[slot] {
                let cell = origin.cell(row, derived, &mut room);
                if is_suspect(cell) {
                    let hint = column.notation.zip(if let Cell::Text(text) = cell { Some(text) } else { None });
                    return Bad::value(
                        column,
                        cell,
                        reason + &hint.map(|(of, text)| of.hint(text)).unwrap_or_default(),
                    );
                }
            }
        }
        Bad::row(reason)
    }
}

struct Values<'a> {
    compiled: &'a Compiled,
    row: Row<'a>,
    derived: &'a [Value],
}

impl Slots for Values<'_> {
    fn get(&self, slot: usize) -> Result<Value, String> {
        let (cell, column, cast) = match &self.compiled.slots[slot] {
            Slot::Variable(value) => return Ok(value.clone()),
            Slot::Column { origin: Origin::Derived(at), column, cast } => match &self.derived[*at] {
                Value::String(text) if cast.is_some() => (Cell::Text(text), column, *cast),
                value => return Ok(value.clone()),
            },
            Slot::Column { origin: Origin::Input(at), column, cast } => (self.row.cell(*at), column, *cast),
        };
        match (cell, column.notation, cast) {
            // Where a field is cast, it is read as the file's settings say.
            (Cell::Text(text), Some(_), Some(to)) if to != ValueType::String && text.trim().is_empty() => {
                Ok(Value::Null)
            }
            (Cell::Text(text), Some(notation), Some(to)) if to.is_number() && notation != Notation::PLAIN => {
                Ok(respelt(notation, text)?.into())
            }
            // As a date, it would lose its time.
            (Cell::DateTime(text), ..) if column.is_date && !text.ends_with("T00:00:00") => {
                Err("it has a time of day, unlike the column's first values; declare it `datetime` under `columns`"
                    .into())
            }
            (Cell::Json(text), ..) => Ok(text.into()),
            _ if cell == Cell::Null || type_of(cell) == column.value_type => Ok(cell.to_value()),
            // The expression's own cast would round.
            _ => {
                let to = column.value_type.filter(|to| *to != ValueType::Json).unwrap_or(ValueType::String);
                let converted = Scratch::default().coerce(cell, column, to).map(Cell::to_value);
                converted.map_err(|cause| {
                    format!("{cause}, unlike the column's first values; give its type under `columns`")
                })
            }
        }
    }

    fn plain_number(&self, slot: usize, text: &str) -> Result<String, String> {
        respelt(self.compiled.slots[slot].doubted_notation().unwrap_or(Notation::PLAIN), text)
    }

    fn max_value_size(&self) -> usize {
        self.compiled.largest
    }
}

fn respelt(notation: Notation, text: &str) -> Result<String, String> {
    let text = text.trim();
    notation.plain(text, &mut String::new()).map(str::to_owned).ok_or_else(|| notation.refusal(text).to_owned())
}
