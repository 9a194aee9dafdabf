//! A target's rows, and the SQL that puts them into the output's table. Every name in it is quoted.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stepwell_access::DatabasePermit;
use stepwell_access::sql::{self, Column, Cursor, Outcome, Session};
use stepwell_expr::{Value, ValueType};
use stepwell_model::journal::Stored;
use stepwell_model::{Fault, Limits};

use super::output::Delivery;

const EXECUTION: &str = "internal_execution_id";
const TARGET: &str = "target";
/// SQL Server takes 2,100 parameters, and 1,000 rows, in one statement.
const MOST_PARAMETERS: usize = 2000;

pub(crate) struct Rows {
    pub columns: Vec<Column>,
    /// Row after row.
    pub values: Vec<Value>,
    pub bytes: usize,
    pub outcome: Outcome,
}

pub(super) struct Table(sql::Table);

impl Rows {
    pub async fn read(mut cursor: Cursor, limits: &Limits) -> Result<Rows, Fault> {
        let (columns, mut values, mut bytes) = (cursor.columns().to_vec(), Vec::new(), 0);
        while let Some(batch) = cursor.next().await? {
            let more = batch.values();
            bytes += more.iter().map(|value| size_of::<Value>() + value.size()).sum::<usize>();
            if bytes > limits.sql_memory.bytes() {
                let what = format_args!("the target's rows take more than {}", limits.sql_memory);
                return Err(stepwell_access::AccessError::limit(what, "sql_memory").into());
            }
            values.extend(more);
        }
        Ok(Rows { columns, values, bytes, outcome: cursor.finish().await? })
    }

    /// What the database says, or else that of the first value which is not null.
    fn column_type(&self, at: usize) -> Option<ValueType> {
        let of_values = || self.values.iter().skip(at).step_by(self.columns.len()).find_map(Value::value_type);
        self.columns[at].value_type.or_else(of_values)
    }

    fn has_offsets(&self, at: usize) -> bool {
        let mut values = self.values.iter().skip(at).step_by(self.columns.len());
        values.any(|value| matches!(value, Value::DateTime(moment) if moment.offset.is_some()))
    }
}

/// Rows as they go from one worker to the next: each column's name, type and whether it is a date, and the values.
type Packed = (Vec<(String, Option<ValueType>, bool)>, Vec<(Option<ValueType>, Stored)>, usize);

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let columns = self.columns.iter().map(|column| (column.name.clone(), column.value_type, column.is_date));
        let values = self.values.iter().map(|value| (value.value_type(), Stored::new(value)));
        let packed: Packed = (columns.collect(), values.collect(), self.bytes);
        packed.serialize(output)
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (columns, values, bytes) = Packed::deserialize(input)?;
        let columns = columns.into_iter().map(|(name, value_type, is_date)| Column { name, value_type, is_date });
        let values = values.into_iter().map(|(of, stored)| of.map_or(Some(Value::Null), |of| stored.value(of)));
        let values = values.collect::<Option<_>>().ok_or_else(|| serde::de::Error::custom("a value is damaged"))?;
        Ok(Rows { columns: columns.collect(), values, bytes, outcome: Outcome::default() })
    }
}

impl Table {
    /// Creates a missing one, with the columns of `like`.
    pub async fn open(session: &Session, database: &DatabasePermit, name: &str, like: &Rows) -> Result<Self, Fault> {
        let mut table = Self(session.describe(database, name).await?);
        if table.0.exists {
            return Ok(table);
        }
        for (at, column) in like.columns.iter().enumerate() {
            // Targets may differ, and a SQLite column without a type converts nothing. These three need theirs to be
            // read back as what they are.
            let needed = |of: &ValueType| matches!(of, ValueType::Bool | ValueType::Decimal | ValueType::DateTime);
            let value_type = if table.0.is_sqlite() { column.value_type.filter(needed) } else { like.column_type(at) };
            table.0.add_column(&column.name, value_type, false);
            if like.has_offsets(at) {
                table.0.keep_offsets();
            }
        }
        table.0.add_column(EXECUTION, Some(ValueType::String), false);
        table.0.add_column(TARGET, Some(ValueType::String), false);
        let names = table.names(like)?;
        let columns: Vec<_> =
            names.iter().zip(&table.0.columns).map(|(name, of)| format!("{name} {}", of.type_name)).collect();
        let created =
            session.execute(format!("CREATE TABLE {} ({})", table.0.quoted(), columns.join(", ")), Vec::new()).await;
        // Another job may have been first.
        if created.is_err() && !session.describe(database, name).await?.exists {
            created?;
        }
        Ok(table)
    }

    pub async fn forget(&self, session: &Session, execution_id: &str) -> Result<(), Fault> {
        let delete = format!("DELETE FROM {} WHERE {EXECUTION} = ?", self.0.quoted());
        session.execute(delete, vec![Value::String(execution_id.into())]).await.map(drop)
    }

    /// Targets with the same columns share statements.
    pub async fn insert(&self, session: &Session, group: &[Delivery]) -> Result<(), Fault> {
        let runs: Vec<_> = group.chunk_by(|one, other| one.rows.columns == other.rows.columns).collect();
        for alike in runs {
            let names = self.names(&alike[0].rows)?;
            let row = format!("({})", vec!["?"; names.len()].join(", "));
            let insert = |values: Vec<Value>| {
                let rows = vec![row.as_str(); values.len() / names.len()].join(", ");
                session.execute(format!("INSERT INTO {} ({}) VALUES {rows}", self.0.quoted(), names.join(", ")), values)
            };
            let mut values = Vec::new();
            for Delivery { target, execution_id, rows, .. } in alike {
                self.check_texts(rows)?;
                let own = [execution_id, target].map(|text| Value::String(text.as_str().into()));
                for row in rows.values.chunks(rows.columns.len()) {
                    values.extend(row.iter().chain(&own).cloned());
                    if values.len() + names.len() > MOST_PARAMETERS {
                        insert(std::mem::take(&mut values)).await?;
                    }
                }
            }
            if !values.is_empty() {
                insert(values).await?;
            }
        }
        Ok(())
    }

    /// A database would take the text `007` for the number 7 without a word.
    fn check_texts(&self, rows: &Rows) -> Result<(), Fault> {
        for (at, read) in rows.columns.iter().enumerate() {
            let converting = self.0.columns.iter().find(|own| {
                own.name.eq_ignore_ascii_case(&read.name)
                    && !matches!(own.value_type, None | Some(ValueType::String | ValueType::Bytes))
                    && !own.type_name.to_ascii_lowercase().contains("text")
            });
            let mut values = rows.values.iter().skip(at).step_by(rows.columns.len());
            if let Some(column) = converting
                && values.any(|value| matches!(value, Value::String(text) if changes_as_a_number(text)))
            {
                let (name, of) = (&column.name, &column.type_name);
                return Err(Fault::new(format!(
                    "the column `{name}` is {of}, and would turn this target's text into a number that is written \
                     differently; make it a text column, or CAST the value"
                )));
            }
        }
        Ok(())
    }

    fn names(&self, rows: &Rows) -> Result<Vec<String>, Fault> {
        let names: Vec<&str> =
            rows.columns.iter().map(|column| column.name.as_str()).chain([EXECUTION, TARGET]).collect();
        let mut seen = std::collections::HashSet::new();
        match names.iter().find(|name| name.is_empty() || !seen.insert(name.to_lowercase())) {
            Some(name) => {
                Err(Fault::new(format!("the column name `{name}` is empty or taken; give it another with AS")))
            }
            None => Ok(names.iter().map(|name| self.0.quote(name)).collect()),
        }
    }
}

fn changes_as_a_number(text: &str) -> bool {
    match text.trim().parse::<i64>() {
        Ok(whole) => whole.to_string() != text,
        Err(_) => {
            text.contains(|c: char| c.is_ascii_digit())
                && text.trim().parse::<f64>().is_ok_and(|number| number.to_string() != text)
        }
    }
}
