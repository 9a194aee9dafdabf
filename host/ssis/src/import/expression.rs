//! Expressions keep their language. What changes is how they name things, and that SSIS's silent casts are written out.

use std::collections::HashMap;

use stepwell_expr::{Expression, Names, Type, Value, ValueType, evaluate_standalone};

use super::locale;
use super::names::is_windows_path;
use super::references::bare;
use super::report::Topic;
use super::translator::{Converted, Translator};
use super::yaml::{Yaml, map};

#[derive(Clone, Copy, Debug)]
pub enum Piece<'t> {
    /// With its quotes.
    Literal(&'t str),
    Variable(&'t str),
    /// By its lineage.
    Column(&'t str),
    Other(&'t str),
}

pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let past = |end: char| text.find(end).map_or(text.len(), |at| at + 1);
        let word = |from: usize| {
            text[from..].find(|c: char| !c.is_alphanumeric() && !"_@$#".contains(c)).map_or(text.len(), |at| from + at)
        };
        let length = match text.as_bytes() {
            [b'"', rest @ ..] => {
                let mut is_escaped = false;
                let closes = |byte: &u8| {
                    let was_escaped = std::mem::replace(&mut is_escaped, false);
                    is_escaped = !was_escaped && *byte == b'\\';
                    !was_escaped && *byte == b'"'
                };
                rest.iter().position(closes).map_or(text.len(), |at| at + 2)
            }
            [b'@', b'[', ..] | [b'[', ..] => past(']'),
            [b'#', b'{', ..] => past('}'),
            _ => word(0).max(first.len_utf8()),
        };
        let (piece, rest) = text.split_at(length);
        pieces.push(match first {
            '"' => Piece::Literal(piece),
            '@' => Piece::Variable(piece[1..].trim_start_matches('[').trim_end_matches(']')),
            '#' => Piece::Column(lineage(piece)),
            '[' if rest.starts_with('(') => Piece::Other(piece.trim_matches(['[', ']'])),
            _ => Piece::Other(piece),
        });
        text = rest;
    }
    pieces
}

/// From `#17`, `17` or `#{path}`.
pub fn lineage(text: &str) -> &str {
    text.strip_prefix("#{").and_then(|text| text.strip_suffix('}')).unwrap_or(text.trim_start_matches('#'))
}

/// The variable, if that is all of the expression.
pub fn lone_variable(text: &str) -> Option<&str> {
    if let [Piece::Variable(name)] = pieces(text.trim())[..] { Some(name) } else { None }
}

/// The variable and the value of an assignment.
pub fn sides(text: &str) -> Option<(&str, &str)> {
    let (target, value) = text.split_once('=').filter(|(_, value)| !value.starts_with('='))?;
    Some((lone_variable(target.trim_end_matches(':'))?, value))
}

/// The text of a string literal, if that is all of the expression.
pub fn constant(term: &str) -> Option<String> {
    let [Piece::Literal(_)] = pieces(term)[..] else { return None };
    match evaluate_standalone(term, &[("", ""); 0]).ok()?.value {
        Value::String(text) => Some(text.to_string()),
        _ => None,
    }
}

/// The operands of the outermost `+`, or else the whole.
pub fn terms(formula: &str) -> Vec<&str> {
    let (mut terms, mut depth, mut start) = (Vec::new(), 0, 0);
    for piece in pieces(formula) {
        let Piece::Other(sign) = piece else { continue };
        match sign {
            "(" => depth += 1,
            ")" => depth -= 1,
            "?" if depth == 0 => return vec![formula],
            "+" if depth == 0 => {
                let at = sign.as_ptr().addr() - formula.as_ptr().addr();
                terms.push(formula[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    terms.push(formula[start..].trim());
    terms
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub fn cast(to: &str, text: &str) -> String {
    if pieces(text).len() == 1 { format!("{to}{text}") } else { format!("{to}({text})") }
}

/// A setting's text.
#[derive(Clone, Debug)]
pub enum Setting {
    Fixed(String),
    Computed(String),
}

impl Setting {
    pub fn followed_by(&self, tail: &str) -> Self {
        match self {
            Self::Fixed(text) => Self::Fixed(format!("{text}{tail}")),
            Self::Computed(text) => Self::Computed(format!("{text} + {}", quoted(tail))),
        }
    }
}

impl From<Setting> for Yaml {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::Fixed(text) => text.into(),
            Setting::Computed(text) => map! {"expr" => text}.into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub text: String,
    pub reads: Vec<usize>,
    pub result: Type,
    pub value_type: ValueType,
}

impl Expr {
    /// Fit to stand beside an operator.
    pub fn operand(&self) -> String {
        cast("", &self.text)
    }
}

/// The columns of a flow, as an expression may name them.
pub trait Columns {
    fn reference(&self, lineage: &str) -> Converted<String>;
    fn type_of(&self, name: &str) -> Option<ValueType>;
}

struct Known<'k> {
    variables: &'k HashMap<String, Option<ValueType>>,
    /// The type of each variable that the package does not declare.
    guess: ValueType,
    columns: Option<&'k dyn Columns>,
}

impl Names for Known<'_> {
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let known = self.variables.get(&format!("@[{}::{name}]", namespace.unwrap_or_default()));
        known.map(|own| (0, own.unwrap_or(self.guess))).ok_or_else(|| format!("there is no variable `{name}`"))
    }

    fn column(&mut self, name: &str) -> Result<(usize, Type), String> {
        let found = self.columns.and_then(|columns| columns.type_of(name)).and_then(Type::of);
        found.map(|of| (0, of)).ok_or_else(|| format!("there is no column `{name}`"))
    }
}

impl<'a> Translator<'a> {
    /// One that gives this type, by a cast if need be.
    pub fn expression(&mut self, text: &str, wanted: ValueType) -> Converted<Expr> {
        use ValueType::{Bool, DateTime, Decimal, Double, Int32, Int64, String};
        let expr = self.translate(text, wanted, None)?;
        let to = match (expr.value_type, wanted) {
            (given, _) if given == wanted => return Ok(expr),
            (Int32, Int64 | Double | Decimal) | (Int64, Int32 | Decimal) | (_, ValueType::Json) => return Ok(expr),
            (_, Bool) => "(DT_BOOL)",
            (_, Int32) => "(DT_I4)",
            (_, Int64) => "(DT_I8)",
            (_, Double) => "(DT_R8)",
            (_, Decimal) => "(DT_DECIMAL,10)",
            (_, DateTime) => "(DT_DBTIMESTAMP)",
            (given, String | ValueType::Bytes) => {
                if given == DateTime {
                    self.differs("A date becomes text as 2027-01-31 18:00:00, whatever the locale.");
                }
                "(DT_WSTR,4000)"
            }
        };
        self.translate(&cast(to, text.trim()), wanted, None)
    }

    /// `likely` is tried first as the type of a variable that the package does not declare.
    pub fn translate(&mut self, text: &str, likely: ValueType, columns: Option<&dyn Columns>) -> Converted<Expr> {
        let (mut rewritten, mut reads, mut undeclared) = (String::new(), Vec::new(), Vec::new());
        let mut variables = HashMap::new();
        for piece in pieces(text.trim()) {
            match piece {
                Piece::Column(lineage) => {
                    rewritten += &columns.ok_or("only a data flow has columns")?.reference(lineage)?
                }
                Piece::Variable(name) => {
                    let (reference, value_type) = match (self.scope.find(name), self.system_variable(name)?) {
                        (Some(index), _) => {
                            reads.push(self.readable(index)?);
                            (self.scope.all[index].reference(), Some(self.scope.all[index].value_type))
                        }
                        (None, Some((name, value_type))) => (format!("@[{name}]"), Some(value_type)),
                        (None, None) => {
                            undeclared.push(name);
                            (format!("@[$Package::{}]", bare(name)), None)
                        }
                    };
                    rewritten += &reference;
                    variables.insert(reference, value_type);
                }
                Piece::Literal(text) => {
                    if is_windows_path(&text[1..].replace("\\\\", "\\")) {
                        self.note(Topic::Path, format!("{text}, in an expression"));
                    }
                    rewritten += text;
                }
                Piece::Other("\r") => {}
                Piece::Other(text) => rewritten += text,
            }
        }
        let compile = |guess| {
            Expression::compile(&rewritten, &mut Known { variables: &variables, guess, columns })
                .map(|done| (guess, done))
        };
        let others = [ValueType::String, ValueType::Int32, ValueType::Bool, ValueType::DateTime];
        let guessed =
            compile(likely).or_else(|error| others.into_iter().find_map(|guess| compile(guess).ok()).ok_or(error));
        let (guess, compiled) = guessed.map_err(|error| format!("{}, in `{rewritten}`", error.message))?;
        if self.around.locale.is_some_and(|locale| locale != locale::UNITED_STATES) {
            let is_text = |piece: &Piece| match piece {
                Piece::Literal(text) => text.contains(['/', '.', ',']),
                Piece::Variable(name) => variables.get(&format!("@[{name}]")) == Some(&Some(ValueType::String)),
                Piece::Other(name) | Piece::Column(name) => {
                    columns.and_then(|all| all.type_of(name.trim_matches(['[', ']']))) == Some(ValueType::String)
                }
            };
            if locale::casts_by_locale(&rewritten) && pieces(&rewritten).iter().any(is_text) {
                self.differs(locale::CASTS_DIFFER);
            }
        }
        for name in undeclared {
            reads.push(self.adopt(name, guess)?);
        }
        Ok(Expr { text: rewritten, reads, result: compiled.result_type(), value_type: compiled.value_type() })
    }

    pub fn assignment(&mut self, text: &str) -> Converted<String> {
        let (target, value) = sides(text).ok_or_else(|| format!("`{}` is not an assignment", text.trim()))?;
        let index = self.writable(target)?;
        let value = self.expression(value, self.scope.all[index].value_type)?;
        Ok(format!("{} = {}", self.scope.all[index].reference(), value.text))
    }

    /// The expression if there is one, or else the stored text.
    pub fn setting(&mut self, formula: Option<&str>, stored: &str) -> Converted<Setting> {
        match formula {
            Some(formula) => Ok(Setting::Computed(self.expression(formula, ValueType::String)?.text)),
            None => Ok(Setting::Fixed(stored.to_owned())),
        }
    }
}
