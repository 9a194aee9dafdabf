//! Compiled expressions, and what they need from their surroundings.

use crate::budget::DEFAULT_MAX_SIZE;
use crate::cast;
use crate::check::{coerce, with_cast_hint};
use crate::error::{ExprError, Outcome};
use crate::evaluate::{blame, evaluate};
use crate::syntax::Parser;
use crate::tree::{Kind, Node};
use crate::types::Type;
use crate::value::{Value, ValueError, ValueType};

/// Turns names into slots while an expression compiles. Variables and columns share one range of slots.
pub trait Names {
    /// `namespace` is `None` for `@Name` and `@[Name]`.
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String>;

    /// The variable that an assignment writes.
    fn target(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        self.variable(namespace, name)
    }

    /// A bare word, `[any name]` or `a.b`; `name` comes without the brackets.
    fn column(&mut self, name: &str) -> Result<(usize, Type), String> {
        Err(format!("`{}` would be a column, and only a flow has columns", name.escape_debug()))
    }

    /// A column that is the whole operand of a cast to `to`.
    fn cast_column(&mut self, name: &str, _to: Type) -> Result<(usize, Type), String> {
        self.column(name)
    }

    /// Whether text that is made from this slot goes through [`Slots::plain_number`] before a cast to a number.
    fn has_own_numbers(&self, _slot: usize) -> bool {
        false
    }
}

/// The values behind the slots that `Names` gave out.
pub trait Slots {
    /// A value that is not of the slot's type is cast to it.
    fn get(&self, slot: usize) -> Result<Value, String>;

    /// Text that was made from this slot, spelt as a cast reads a number.
    fn plain_number(&self, _slot: usize, text: &str) -> Result<String, String> {
        Ok(text.into())
    }

    /// The largest text or bytes that an expression may build. It may read and write eight times that in all.
    fn max_value_size(&self) -> usize {
        DEFAULT_MAX_SIZE
    }
}

/// An expression that has been parsed and checked.
#[derive(Debug)]
pub struct Expression {
    root: Node,
    /// The type that the result is converted to, where one was asked for.
    wanted: Option<ValueType>,
}

/// `@variable = expression`.
#[derive(Debug)]
pub struct Assignment {
    pub target: usize,
    /// Yields the target's type.
    pub value: Expression,
}

impl Expression {
    pub fn compile(text: &str, names: &mut dyn Names) -> Result<Expression, ExprError> {
        let root = Parser::new(text, names).and_then(|mut parser| parser.whole_expression());
        root.map(|root| Self { root, wanted: None }).map_err(|error| *error)
    }

    /// Finds the faults that do not depend on the types of columns.
    pub fn check_syntax(text: &str, names: &mut dyn Names) -> Result<(), ExprError> {
        let root = Parser::new(text, names).and_then(|parser| parser.without_column_types().whole_expression());
        root.map(drop).map_err(|error| *error)
    }

    /// Compiles an expression that must yield `wanted`. A number that would not convert exactly fails when evaluated.
    pub fn compile_as(text: &str, names: &mut dyn Names, wanted: ValueType) -> Result<Expression, ExprError> {
        Parser::new(text, names).and_then(|parser| Self::rest_as(parser, wanted)).map_err(|error| *error)
    }

    fn rest_as(mut parser: Parser<'_>, wanted: ValueType) -> Outcome<Expression> {
        let mut root = parser.whole_expression()?;
        let found = root.ty.value_type();
        let suits =
            found == wanted || (found.is_number() && wanted.is_number()) || root.constant() == Some(&Value::Null);
        if let Some(ty) = Type::of(wanted).filter(|_| !suits) {
            let error = ExprError::new(format!("expected {wanted}, but this is {found} ({})", root.ty));
            return Err(with_cast_hint(error, root.ty, ty).at(&root.span));
        }
        // A quotient is rounded already, so the nearest double is as true as its last digits.
        if wanted == ValueType::Double && found == ValueType::Decimal && parser.has_decimal_quotient() {
            root = coerce(root, Type::R8)?;
        }
        Ok(Self { root, wanted: Some(wanted) })
    }

    pub fn value_type(&self) -> ValueType {
        self.wanted.unwrap_or(self.root.ty.value_type())
    }

    /// The type in the language's own terms, before any conversion to a wanted type.
    pub fn result_type(&self) -> Type {
        self.root.ty
    }

    /// The slots that evaluating may read, in ascending order.
    pub fn slots(&self) -> Vec<usize> {
        self.root.slots_before(usize::MAX)
    }

    /// Whether it does nothing but read one slot.
    pub fn is_copy(&self) -> bool {
        matches!(self.root.kind, Kind::Slot(_))
    }

    pub fn evaluate(&self, slots: &dyn Slots) -> Result<Value, ExprError> {
        let value = cast::export(evaluate(&self.root, slots).map_err(|error| *error)?, self.root.ty);
        let Some(wanted) = self.wanted.filter(|wanted| Some(*wanted) != value.value_type()) else { return Ok(value) };
        value.clone().convert(wanted).map_err(|error| {
            let error = match error {
                ValueError::Inexact { .. } => ExprError::about(&value, format_args!("does not fit {wanted} exactly"))
                    .with_hint("to round it, use a cast such as (DT_I8) or (DT_R8)"),
                _ => ExprError::about(&value, format_args!("is not of type {wanted}")),
            };
            *blame(error, &self.root, &self.root.span)
        })
    }
}

impl Assignment {
    pub fn compile(text: &str, names: &mut dyn Names) -> Result<Assignment, ExprError> {
        let compiled = Parser::new(text, names).and_then(|mut parser| {
            let (target, wanted) = parser.assignment_target()?;
            Ok(Self { target, value: Expression::rest_as(parser, wanted)? })
        });
        compiled.map_err(|error| *error)
    }
}
