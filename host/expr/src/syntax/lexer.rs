//! Splits an expression into tokens.

use std::ops::Range;

use super::literal;
use crate::error::{ExprError, Outcome};
use crate::operator::Arithmetic::{Add, Divide, Multiply, Subtract};
use crate::operator::Binary;
use crate::operator::Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use crate::types::Type;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Literal(Value, Type),
    Variable {
        namespace: Option<&'a str>,
        name: &'a str,
    },
    Word(&'a str),
    /// What stands between `[` and `]`.
    Bracketed(&'a str),
    /// With its precedence: the higher, the tighter it binds.
    Operator(Binary, u8),
    Symbol(char),
    End,
}

/// An operator comes before any other that it starts with.
const OPERATORS: [(&str, Binary, u8); 16] = [
    ("||", Binary::Or, 1),
    ("&&", Binary::And, 2),
    ("|", Binary::BitOr, 3),
    ("^", Binary::BitXor, 4),
    ("&", Binary::BitAnd, 5),
    ("==", Binary::Compare(Equal), 6),
    ("!=", Binary::Compare(NotEqual), 6),
    ("<=", Binary::Compare(LessOrEqual), 7),
    (">=", Binary::Compare(GreaterOrEqual), 7),
    ("<", Binary::Compare(Less), 7),
    (">", Binary::Compare(Greater), 7),
    ("+", Binary::Arithmetic(Add), 8),
    ("-", Binary::Arithmetic(Subtract), 8),
    ("*", Binary::Arithmetic(Multiply), 9),
    ("/", Binary::Arithmetic(Divide), 9),
    ("%", Binary::Remainder, 9),
];

/// What other languages write, and what to write here.
const FOREIGN: [(&str, &str); 13] = [
    ("<>", "write `!=` for \"not equal\""),
    ("===", "write `==`"),
    ("!==", "write `!=`"),
    ("!>", "write `<=`"),
    ("!<", "write `>=`"),
    ("+=", "write it out, as in `@n = @n + 1`"),
    ("-=", "write it out, as in `@n = @n - 1`"),
    ("++", "write it out, as in `@n = @n + 1`"),
    ("::", "a namespace needs brackets, as in @[User::Name]"),
    ("'", "text goes in double quotes"),
    ("“", "text goes in straight double quotes"),
    ("”", "text goes in straight double quotes"),
    ("$", "a parameter is written @[$Package::Name]"),
];

/// Reads one token ahead.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub token: Token<'a>,
    pub span: Range<usize>,
    /// Where the token before this one ends.
    pub previous_end: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Outcome<Self> {
        let mut lexer = Self { text, token: Token::End, span: 0..0, previous_end: 0 };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn advance(&mut self) -> Outcome<()> {
        self.previous_end = self.span.end;
        let rest = self.text[self.span.end..].trim_start();
        let start = self.text.len() - rest.len();
        let (token, length) = read(rest).map_err(|error| {
            let span = start + error.span.start..start + error.span.end;
            error.at(&span)
        })?;
        // A caret for the end belongs just after the last token, not on a later line.
        let start = if length == 0 { self.previous_end } else { start };
        (self.token, self.span) = (token, start..start + length);
        Ok(())
    }

    pub fn is_at(&self, symbol: char) -> bool {
        matches!(self.token, Token::Symbol(found) if found == symbol)
    }

    /// Moves past `symbol` if it is next.
    pub fn skip(&mut self, symbol: char) -> Outcome<bool> {
        if self.is_at(symbol) { self.advance().map(|()| true) } else { Ok(false) }
    }

    pub fn expect(&mut self, symbol: char) -> Outcome<()> {
        if self.skip(symbol)? { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    pub fn unexpected(&self, expected: &str) -> Box<ExprError> {
        let found = match self.token {
            Token::End => "the end".into(),
            Token::Literal(..) => "a value".into(),
            Token::Variable { .. } => "a variable".into(),
            Token::Bracketed(_) => "a column".into(),
            _ => format!("`{}`", &self.text[self.span.clone()]),
        };
        ExprError::new(format!("expected {expected}, found {found}")).at(&self.span)
    }
}

/// The token that `rest` starts with, and its length. An error's span is within `rest`.
fn read(rest: &str) -> Outcome<(Token<'_>, usize)> {
    let Some(first) = rest.chars().next() else { return Ok((Token::End, 0)) };
    if let Some((written, hint)) = FOREIGN.iter().find(|(written, _)| rest.starts_with(written)) {
        return Err(ExprError::new(format!("unexpected `{written}`")).at(&(0..written.len())).with_hint(*hint));
    }
    if let Some((written, operator, precedence)) = OPERATORS.iter().find(|(written, ..)| rest.starts_with(written)) {
        return Ok((Token::Operator(*operator, *precedence), written.len()));
    }
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        return literal::number(rest).map(|(value, ty, length)| (Token::Literal(value, ty), length));
    }
    match first {
        '"' => literal::string(rest).map(|(text, length)| (Token::Literal(text.into(), Type::WStr), length)),
        '@' => variable(rest),
        '[' => bracketed(rest, 1).map(|name| (Token::Bracketed(name), name.len() + 2)),
        '(' | ')' | ',' | '?' | ':' | '!' | '~' | '=' | '.' => Ok((Token::Symbol(first), 1)),
        _ => match identifier(rest) {
            "" => Err(ExprError::new(format!("unexpected character {first:?}")).at(&(0..first.len_utf8()))),
            word if word.eq_ignore_ascii_case("true") => Ok((Token::Literal(Value::Bool(true), Type::Bool), 4)),
            word if word.eq_ignore_ascii_case("false") => Ok((Token::Literal(Value::Bool(false), Type::Bool), 5)),
            word => Ok((Token::Word(word), word.len())),
        },
    }
}

/// Empty if `rest` does not start with one.
fn identifier(rest: &str) -> &str {
    if !rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return "";
    }
    &rest[..rest.find(|c: char| !c.is_alphanumeric() && !"_@$#".contains(c)).unwrap_or(rest.len())]
}

fn variable(rest: &str) -> Outcome<(Token<'_>, usize)> {
    if rest.starts_with("@[") {
        let inside = bracketed(rest, 2)?;
        let (namespace, name) = inside.split_once("::").map_or((None, inside), |(space, name)| (Some(space), name));
        return Ok((Token::Variable { namespace, name }, inside.len() + 3));
    }
    let name = identifier(&rest[1..]);
    if name.is_empty() || rest[1 + name.len()..].starts_with("::") {
        let error = ExprError::new("expected a variable's name after `@`").at(&(0..1 + name.len()));
        return Err(error.with_hint("write @Name, or with a namespace @[User::Name] or @[$Package::Name]"));
    }
    Ok((Token::Variable { namespace: None, name }, name.len() + 1))
}

/// The name from byte `start` up to `]`.
fn bracketed(rest: &str, start: usize) -> Outcome<&str> {
    let end = rest.find(']').ok_or_else(|| ExprError::new("this `[` is never closed").at(&(start - 1..start)))?;
    let name = &rest[start..end];
    if name.is_empty() || name.trim() != name {
        return Err(ExprError::new("expected a name, with no space just inside the brackets").at(&(0..end + 1)));
    }
    Ok(name)
}
