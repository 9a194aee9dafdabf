//! From a query's rows to the values of variables.

use std::collections::HashSet;

use stepwell_access::AccessError;
use stepwell_access::sql::{Cell, Column, Cursor};
use stepwell_expr::Value;
use stepwell_model::plan::{Selector, VariableId};
use stepwell_model::units::Size;
use stepwell_model::{Failure, Fault};

pub(super) async fn first_row(
    cursor: &mut Cursor,
    targets: &[(VariableId, Selector)],
) -> Result<Vec<(VariableId, Value)>, Fault> {
    let batch = cursor.next().await?.ok_or_else(|| Fault::new("the query gave no row, and `into` needs one"))?;
    let row: Vec<Cell<'_>> = batch.row(0).collect();
    let take = |(variable, selector): &(_, _)| Ok((*variable, row[position(cursor.columns(), selector)?].to_value()));
    targets.iter().map(take).collect()
}

/// A name in another letter case will do, since databases fold names in different ways.
fn position(columns: &[Column], selector: &Selector) -> Result<usize, Fault> {
    let names = || columns.iter().map(|column| column.name.as_str());
    let found = match selector {
        Selector::Position(position) => Some(*position).filter(|position| *position < columns.len()),
        Selector::Name(wanted) => names()
            .position(|name| name == wanted)
            .or_else(|| names().position(|name| name.to_lowercase() == wanted.to_lowercase())),
    };
    found.ok_or_else(|| {
        let names = names().collect::<Vec<_>>().join("`, `");
        Fault::new(format!("`into` asks for {selector}, but the query's columns are `{names}`"))
    })
}

/// A JSON array of objects, and its length.
pub(super) async fn all_rows(cursor: &mut Cursor, most: Size) -> Result<(Value, u64), Failure> {
    let keys = keys(cursor.columns())?;
    let (mut json, mut count) = (b"[".to_vec(), 0);
    while let Some(batch) = cursor.next().await? {
        for row in 0..batch.rows() {
            json.extend_from_slice(if count == 0 { b"{" } else { b",{" });
            for (key, cell) in keys.iter().zip(batch.row(row)) {
                json.extend_from_slice(key.as_bytes());
                serde_json::to_writer(&mut json, &cell.to_value()).map_err(not_json)?;
            }
            json.push(b'}');
            count += 1;
            if json.len() > most.bytes() {
                let what = format!("the query's rows take more than {most} as JSON, from row {count} on");
                return Err(AccessError::limit(what, "variable").into());
            }
        }
    }
    json.push(b']');
    Ok((Value::Json(str::from_utf8(&json).map_err(not_json)?.parse().map_err(not_json)?), count))
}

/// The JSON that goes before each column's value.
fn keys(columns: &[Column]) -> Result<Vec<String>, Fault> {
    let mut seen = HashSet::new();
    if let Some(Column { name, .. }) = columns.iter().find(|column| !seen.insert(&column.name)) {
        return Err(Fault::new(format!("the query has two columns named `{name}`; rename one with AS")));
    }
    let key = |(at, column): (usize, &Column)| {
        format!("{}{}:", if at == 0 { "" } else { "," }, serde_json::Value::from(column.name.as_str()))
    };
    Ok(columns.iter().enumerate().map(key).collect())
}

fn not_json(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the rows cannot be written as JSON: {cause}"))
}
