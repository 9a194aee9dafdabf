//! `$(name)` in SQL text, as a job writes the values that it wants bound.

use std::ops::Range;

use super::lexer::{Dialect, Tokens};
use crate::{DatabasePermit, Scheme};

/// Where each `$(name)` stands that is outside strings, quoted names and comments, with its name.
/// Without a database, the text is read as PostgreSQL reads it.
pub fn placeholders<'a>(text: &'a str, database: Option<&DatabasePermit>) -> Vec<(Range<usize>, &'a str)> {
    let dialect = match database {
        Some(DatabasePermit::Sqlite { .. }) => Dialect::Sqlite,
        Some(DatabasePermit::Server(server)) if server.endpoint().scheme == Scheme::Mssql => Dialect::SqlServer,
        _ => Dialect::Postgres,
    };
    let found = Tokens::new(text, dialect).filter(|token| token.is("$")).filter_map(|token| {
        let rest = text[token.end()..].strip_prefix('(')?;
        let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        after.starts_with(')').then(|| (token.at..token.at + name.len() + "$()".len(), name))
    });
    found.collect()
}
