//! The grammar. Functions that recurse are kept small, as their frames decide how deep an expression may nest.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use super::type_name;
use crate::error::{ExprError, Outcome};
use crate::expression::Names;
use crate::operator::{Arithmetic, Binary, Unary};
use crate::tree::{Kind, Node};
use crate::types::Type;
use crate::value::{Value, ValueType};
use crate::{check, functions};

const MAX_LENGTH: usize = 1 << 20;
const MAX_DEPTH: usize = 128;

pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    names: &'a mut dyn Names,
    depth: usize,
    /// Each `NULL(DT_STR,...)` that no cast has taken.
    narrow_nulls: Vec<Range<usize>>,
    has_decimal_quotient: bool,
    /// The columns' types are placeholders.
    untyped_columns: bool,
    /// Such a column has been read, so a fault of types may be none.
    in_doubt: bool,
    /// Where the latest cast's operand starts, and its target.
    casting: Option<(usize, Type)>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, names: &'a mut dyn Names) -> Outcome<Self> {
        if text.len() > MAX_LENGTH {
            return Err(ExprError::new(format!("the expression is over the length limit of {}MiB", MAX_LENGTH >> 20)));
        }
        Ok(Self {
            lexer: Lexer::new(text)?,
            names,
            depth: 0,
            narrow_nulls: Vec::new(),
            has_decimal_quotient: false,
            untyped_columns: false,
            in_doubt: false,
            casting: None,
        })
    }

    pub fn without_column_types(self) -> Self {
        Self { untyped_columns: true, ..self }
    }

    fn checked(&self, node: Outcome<Node>) -> Outcome<Node> {
        match node {
            Err(error) if self.in_doubt => Ok(Node { kind: Kind::Slot(0), ty: Type::WStr, span: error.span }),
            node => node,
        }
    }

    pub fn has_decimal_quotient(&self) -> bool {
        self.has_decimal_quotient
    }

    /// Reads `@variable =`.
    pub fn assignment_target(&mut self) -> Outcome<(usize, ValueType)> {
        const FORM: &str = "an assignment looks like `@n = @n + 1`";
        let Token::Variable { namespace, name } = self.lexer.token else {
            return Err(self.lexer.unexpected("a variable to assign to").with_hint(FORM));
        };
        let target = self.names.target(namespace, name).map_err(|why| ExprError::new(why).at(&self.lexer.span))?;
        self.lexer.advance()?;
        if self.lexer.skip('=')? { Ok(target) } else { Err(self.lexer.unexpected("`=`").with_hint(FORM)) }
    }

    /// Reads an expression that runs to the end of the text.
    pub fn whole_expression(&mut self) -> Outcome<Node> {
        if self.lexer.text.trim().is_empty() {
            return Err(ExprError::new("the expression is empty"));
        }
        let root = self.expression()?;
        if self.lexer.token != Token::End {
            return Err(self.lexer.unexpected("an operator or the end"));
        }
        self.take_narrow_null(&root);
        match self.narrow_nulls.first() {
            Some(span) => Err(ExprError::new("NULL(DT_STR,...) must be the whole expression, or be cast")
                .at(span)
                .with_hint("use NULL(DT_WSTR,1) here")),
            None => Ok(root),
        }
    }

    fn take_narrow_null(&mut self, node: &Node) {
        self.narrow_nulls
            .pop_if(|null| node.constant().is_some() && node.ty == Type::Str && null.start >= node.span.start);
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome<Node>) -> Outcome<Node> {
        if self.depth == MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        node
    }

    fn too_deep(&self) -> Box<ExprError> {
        let error = ExprError::new(format!("the expression is nested beyond the depth limit of {MAX_DEPTH}"));
        error.at(&self.lexer.span).with_hint("move a part of it into a variable")
    }

    fn expression(&mut self) -> Outcome<Node> {
        let first = self.binary(0);
        if self.lexer.is_at('?') { self.choice(first?) } else { first }
    }

    fn choice(&mut self, mut last: Node) -> Outcome<Node> {
        let mut arms = Vec::new();
        while self.lexer.skip('?')? {
            arms.push((last, self.nested(Self::expression)?));
            self.lexer.expect(':')?;
            last = self.binary(0)?;
        }
        self.checked(check::choice(arms, last))
    }

    /// Reads operands joined by operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Outcome<Node> {
        self.operand().and_then(|left| self.operators(left, floor))
    }

    fn operators(&mut self, mut left: Node, floor: u8) -> Outcome<Node> {
        while let Some((operator, precedence)) = self.operator()?.filter(|(_, precedence)| *precedence > floor) {
            let at = self.lexer.span.clone();
            self.lexer.advance()?;
            let right = self.nested(|parser| parser.binary(precedence))?;
            left = self.checked(check::binary(operator, &self.lexer.text[at.clone()], &at, left, right))?;
            self.has_decimal_quotient |= operator == Binary::Arithmetic(Arithmetic::Divide) && left.ty == Type::Numeric;
        }
        Ok(left)
    }

    /// The operator that is next. One from SQL is caught here, before it shows as a puzzling type error.
    fn operator(&self) -> Outcome<Option<(Binary, u8)>> {
        let hint = match self.lexer.token {
            Token::Operator(operator, precedence) => return Ok(Some((operator, precedence))),
            Token::Symbol('=') => "write `==` to compare",
            Token::Word(word) => match word.to_ascii_uppercase().as_str() {
                "AND" => "write `&&`",
                "OR" => "write `||`",
                "IS" => "write ISNULL(value) or !ISNULL(value)",
                "LIKE" => "FINDSTRING, LEFT and RIGHT look into text",
                "IN" | "BETWEEN" => "join comparisons with `||` or `&&`",
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Err(self.lexer.unexpected("an operator").with_hint(hint))
    }

    fn operand(&mut self) -> Outcome<Node> {
        match self.lexer.token {
            Token::Operator(Binary::Arithmetic(Arithmetic::Subtract), _) => self.unary(Unary::Negate),
            Token::Symbol('!') => self.unary(Unary::Not),
            Token::Symbol('~') => self.unary(Unary::Complement),
            Token::Symbol('(') => self.parenthesised(),
            Token::Word(word) if word.eq_ignore_ascii_case("NULL") => self.null(),
            Token::Word(name) if self.lexer.text[self.lexer.span.end..].trim_start().starts_with('(') => {
                self.call(name)
            }
            Token::Word(_) | Token::Bracketed(_) => self.column(),
            _ => self.leaf(),
        }
    }

    fn unary(&mut self, operator: Unary) -> Outcome<Node> {
        let start = self.lexer.span.start;
        self.lexer.advance()?;
        self.nested(Self::operand).and_then(|operand| self.checked(check::unary(operator, start, operand)))
    }

    fn parenthesised(&mut self) -> Outcome<Node> {
        let start = self.lexer.span.start;
        self.lexer.advance()?;
        if type_name::is_at_type(&self.lexer) {
            return self.cast(start);
        }
        self.nested(Self::expression).and_then(|inner| {
            self.lexer.expect(')')?;
            Ok(Node { span: start..self.lexer.previous_end, ..inner })
        })
    }

    fn cast(&mut self, start: usize) -> Outcome<Node> {
        let target = type_name::read(&mut self.lexer)?;
        self.casting = Some((self.lexer.span.start, target.ty));
        self.nested(Self::operand).and_then(|operand| {
            self.take_narrow_null(&operand);
            let operand = if target.ty.is_number() { self.number_text(operand) } else { operand };
            self.checked(check::cast(target, start, operand))
        })
    }

    fn number_text(&self, operand: Node) -> Node {
        let slots = if operand.ty.is_string() { operand.slots_before(usize::MAX) } else { Vec::new() };
        let Some(slot) = slots.into_iter().find(|slot| self.names.has_own_numbers(*slot)) else { return operand };
        Node { ty: operand.ty, span: operand.span.clone(), kind: Kind::NumberText(slot, Box::new(operand)) }
    }

    fn call(&mut self, name: &str) -> Outcome<Node> {
        let start = self.lexer.span.start;
        let function = functions::find(name, &self.lexer.span)?;
        self.lexer.advance()?;
        self.lexer.expect('(')?;
        let mut arguments = Vec::new();
        while !self.lexer.skip(')')? {
            if !arguments.is_empty() && !self.lexer.skip(',')? {
                return Err(self.lexer.unexpected("`,` or `)`"));
            }
            arguments.push(self.nested(Self::expression)?);
        }
        self.checked(functions::call(function, arguments, start..self.lexer.previous_end))
    }

    fn null(&mut self) -> Outcome<Node> {
        let word = self.lexer.span.clone();
        self.lexer.advance()?;
        if !self.lexer.skip('(')? {
            let hint = "write NULL(DT_I4) or NULL(DT_WSTR,1); to test for null, use ISNULL(value)";
            return Err(ExprError::new("a null needs a type").at(&word).with_hint(hint));
        }
        let ty = type_name::read(&mut self.lexer)?.ty;
        let span = word.start..self.lexer.previous_end;
        if ty == Type::Str {
            self.narrow_nulls.push(span.clone());
        }
        Ok(Node { kind: Kind::Constant(Value::Null), ty, span })
    }

    fn column(&mut self) -> Outcome<Node> {
        let (start, mut parts) = (self.lexer.span.start, Vec::new());
        while parts.is_empty() || self.lexer.skip('.')? {
            let (Token::Word(part) | Token::Bracketed(part)) = self.lexer.token else {
                return Err(self.lexer.unexpected("a column's name"));
            };
            parts.push(part);
            self.lexer.advance()?;
        }
        let (name, span) = (parts.join("."), start..self.lexer.previous_end);
        self.in_doubt = self.untyped_columns;
        let found = match self.casting {
            Some((operand, to)) if operand == start => self.names.cast_column(&name, to),
            _ => self.names.column(&name),
        };
        let (slot, ty) = found.map_err(|why| {
            let shown = name.escape_debug();
            ExprError::new(why).at(&span).with_hint(match name.to_ascii_uppercase().as_str() {
                "NOT" => "write `!`".into(),
                "CASE" | "IF" => "write `condition ? a : b`".into(),
                _ => format!("a variable is written @[{shown}], and text \"{shown}\""),
            })
        })?;
        Ok(Node { kind: Kind::Slot(slot), ty, span })
    }

    fn leaf(&mut self) -> Outcome<Node> {
        let span = self.lexer.span.clone();
        let (kind, ty) = match self.lexer.token {
            Token::Literal(ref value, ty) => (Kind::Constant(value.clone()), ty),
            Token::Variable { namespace, name } => {
                let (slot, ty) = self.names.variable(namespace, name).map_err(|why| ExprError::new(why).at(&span))?;
                let ty = Type::of(ty).ok_or_else(|| {
                    let error =
                        ExprError::new(format!("`{}` is json, which an expression cannot read", name.escape_debug()));
                    error.at(&span).with_hint("take it apart with `foreach` or in a script")
                })?;
                (Kind::Slot(slot), ty)
            }
            _ => return Err(self.lexer.unexpected("a value")),
        };
        self.lexer.advance()?;
        Ok(Node { kind, ty, span })
    }
}
