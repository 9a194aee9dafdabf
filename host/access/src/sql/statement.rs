//! Cuts a text into what a database takes in one go: a statement, or for SQL Server a whole batch.

use std::fmt::{Display, Write};
use std::ops::Range;

use stepwell_model::Fault;

use super::lexer::{Dialect, Token, Tokens};
use super::request::Request;

/// More than any of the databases takes.
const MOST_MARKS: usize = 1 << 16;
const READING: &[&str] = &["select", "with", "values", "table"];
const CHANGING: &[&str] =
    &["insert", "update", "delete", "merge", "into", "exec", "execute", "create", "alter", "drop", "truncate"];

/// What a statement does to a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Control {
    Begin,
    Commit,
    Rollback,
    Savepoint,
}

/// Where a `?` stands, for databases that would otherwise guess its type badly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Nothing says what it is: `SELECT ?`, `? IS NULL`.
    Alone,
    /// On its way into a column: `VALUES (?)`, `SET price = ?`.
    Stored,
    Operand,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    at: usize,
    pub(super) place: Place,
}

#[derive(Debug)]
pub(super) struct Statement<'a> {
    source: &'a str,
    range: Range<usize>,
    dialect: Dialect,
    /// The first word.
    pub(super) verb: Token<'a>,
    pub(super) marks: Vec<Mark>,
    pub(super) control: Option<Control>,
    /// Whether its words show that it changes nothing, so that it may be given up half way.
    pub(super) reads_only: bool,
    pub(super) may_write: bool,
}

impl<'a> Statement<'a> {
    pub(super) fn text(&self) -> &'a str {
        &self.source[self.range.clone()]
    }

    /// Its first line in the request, from 1.
    pub(super) fn line(&self) -> usize {
        self.source[..self.verb.at].matches('\n').count() + 1
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        Tokens::new(self.text(), self.dialect).any(|token| token.is(word))
    }

    /// Whether it inserts, updates or deletes rows by itself.
    pub(super) fn changes_rows(&self) -> bool {
        !self.reads_only && self.verb.is_any(&["insert", "update", "delete", "replace", "merge", "with"])
    }

    /// The text with each `?` spelt as the database wants it, given its position from 0.
    pub(super) fn rewrite<T: Display>(&self, spell: impl Fn(usize) -> T) -> String {
        let mut text = String::with_capacity(self.range.len() + 8 * self.marks.len());
        let mut from = self.range.start;
        for (index, mark) in self.marks.iter().enumerate() {
            self.copy(from..mark.at, &mut text);
            // Spaces keep `LIMIT?` two tokens.
            let _ = write!(text, " {} ", spell(index));
            from = mark.at + 1;
        }
        self.copy(from..self.range.end, &mut text);
        text
    }

    fn copy(&self, range: Range<usize>, to: &mut String) {
        let (part, mut from) = (&self.source[range], 0);
        if part.contains("??") {
            for escape in Tokens::new(part, self.dialect).filter(|token| token.is("??")) {
                to.push_str(&part[from..escape.at]);
                from = escape.at + 1;
            }
        }
        to.push_str(&part[from..]);
    }
}

pub(super) struct Statements<'a> {
    source: &'a str,
    dialect: Dialect,
    go_lines: bool,
    may_write: bool,
    tokens: std::iter::Peekable<Tokens<'a>>,
    /// Where the current SQL Server batch starts. It keeps its leading comments, for the server's line numbers.
    batch_start: usize,
}

impl<'a> Statements<'a> {
    pub(super) fn new(request: &'a Request, dialect: Dialect) -> Self {
        let source = request.text.trim_start_matches('\u{feff}');
        let tokens = Tokens::new(source, dialect).peekable();
        Self { source, dialect, go_lines: request.go_lines, may_write: !request.read_only, tokens, batch_start: 0 }
    }

    fn is_go_line(&self, token: Token<'_>) -> bool {
        if !self.go_lines || !token.is("go") {
            return false;
        }
        let before = self.source[..token.at].trim_end_matches([' ', '\t']);
        let after = self.source[token.end()..].trim_start_matches([' ', '\t', '\r']);
        (before.is_empty() || before.ends_with('\n'))
            && (after.is_empty() || after.starts_with('\n') || after.starts_with("--"))
    }

    fn read(&mut self, verb: Token<'a>) -> Result<Statement<'a>, Fault> {
        let is_batch = self.dialect == Dialect::SqlServer;
        let start = if is_batch { self.batch_start } else { verb.at };
        let mut scan = Scan::new(verb, self.dialect);
        let mut token = verb;
        loop {
            let next = self.tokens.peek().copied().filter(|next| !self.is_go_line(*next)).unwrap_or_default();
            scan.take(token, next)?;
            if next.text.is_empty() || !is_batch && next.is(";") && scan.may_end() {
                break;
            }
            self.tokens.next();
            token = next;
        }
        Ok(Statement {
            source: self.source,
            range: start..token.end(),
            dialect: self.dialect,
            verb,
            reads_only: verb.is_any(READING) && !scan.changes && scan.control.is_none(),
            may_write: self.may_write,
            marks: scan.marks,
            control: scan.control,
        })
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Result<Statement<'a>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let token = self.tokens.next()?;
            if self.is_go_line(token) {
                let rest = &self.source[token.end()..];
                self.batch_start = token.end() + rest.find('\n').map_or(rest.len(), |end| end + 1);
            } else if !token.is(";") {
                return Some(self.read(token));
            }
        }
    }
}

/// What has been seen of one statement so far.
struct Scan<'a> {
    dialect: Dialect,
    verb: Token<'a>,
    previous: Token<'a>,
    count: usize,
    depth: usize,
    /// It defines a trigger or routine.
    defines: bool,
    /// Within such a definition's `BEGIN ... END`, where `;` ends nothing.
    in_body: bool,
    filtering: bool,
    changes: bool,
    marks: Vec<Mark>,
    control: Option<Control>,
}

impl<'a> Scan<'a> {
    fn new(verb: Token<'a>, dialect: Dialect) -> Self {
        Self {
            dialect,
            verb,
            previous: Token::default(),
            count: 0,
            depth: 0,
            defines: false,
            in_body: false,
            filtering: false,
            changes: false,
            marks: Vec::new(),
            control: None,
        }
    }

    fn may_end(&self) -> bool {
        self.depth == 0 && !self.in_body
    }

    fn take(&mut self, token: Token<'a>, next: Token<'a>) -> Result<(), Fault> {
        match token.text {
            "(" => self.depth += 1,
            ")" => self.depth = self.depth.saturating_sub(1),
            "?" => self.mark(token, next)?,
            _ => {
                self.changes = self.changes || token.is_any(CHANGING);
                self.filtering |= token.is("where");
                self.follow_definition(token, next);
                self.follow_control(token, next);
            }
        }
        (self.previous, self.count) = (token, self.count + 1);
        Ok(())
    }

    fn mark(&mut self, token: Token<'a>, next: Token<'a>) -> Result<(), Fault> {
        if next.at == token.end() && next.text.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(Fault::new("a parameter is marked by a plain `?`, without a number"));
        }
        if self.marks.len() == MOST_MARKS {
            return Err(Fault::new(format!("a statement has more than {MOST_MARKS} parameters")));
        }
        let item_ends = next.is_any(&["", ";", ",", ")", "as", "from", "where", "union", "returning"]);
        let selected = self.verb.is_any(READING) && self.depth == 0 && self.previous.is_any(&["select", ","]);
        let stored = self.verb.is_any(&["insert", "replace", "update"]) && !self.filtering;
        let place = if selected && item_ends || next.is("is") {
            Place::Alone
        } else if stored && item_ends && self.previous.is_any(&["(", ",", "=", "select"]) {
            Place::Stored
        } else {
            Place::Operand
        };
        self.marks.push(Mark { at: token.at, place });
        Ok(())
    }

    fn follow_definition(&mut self, token: Token<'a>, next: Token<'a>) {
        if self.count <= 3 && self.verb.is_any(&["create", "alter"]) {
            self.defines |= self.previous.is_any(&["create", "alter", "replace", "temp", "temporary"])
                && token.is_any(&["trigger", "function", "procedure", "proc"]);
        } else if self.defines && token.is("begin") {
            self.in_body |= self.dialect == Dialect::Sqlite || next.is("atomic");
        } else if token.is("end") && self.previous.is_any(&[";", "atomic"]) {
            self.in_body = false;
        }
    }

    fn follow_control(&mut self, token: Token<'a>, next: Token<'a>) {
        let found = if self.dialect == Dialect::SqlServer {
            // These words are reserved, and a statement may start anywhere in a batch.
            let transaction = next.is_any(&["tran", "transaction", "distributed"]);
            let words = [
                (token.is("commit"), Control::Commit),
                (token.is("rollback"), Control::Rollback),
                (token.is("begin") && transaction, Control::Begin),
                (token.is("save") && transaction, Control::Savepoint),
            ];
            self.control.or(words.into_iter().find(|(found, _)| *found && !self.defines).map(|(_, control)| control))
        } else if self.count > 0 {
            self.control.map(|control| if token.is("to") { Control::Savepoint } else { control })
        } else if token.is_any(&["begin", "start"]) {
            Some(Control::Begin)
        } else if token.is_any(&["commit", "end"]) || token.is("prepare") && next.is("transaction") {
            Some(Control::Commit)
        } else if token.is_any(&["rollback", "abort"]) {
            Some(Control::Rollback)
        } else {
            token.is_any(&["savepoint", "release"]).then_some(Control::Savepoint)
        };
        self.control = found;
    }
}

#[cfg(test)]
mod tests;
