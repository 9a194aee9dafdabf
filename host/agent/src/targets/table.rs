//! A target's rows, and the SQL that puts them into the output's table. Every name in it is quoted.

use stepwell_access::sql::{Column, Cursor, Outcome, Session};
use stepwell_access::{DatabasePermit, Scheme};
use stepwell_catalog::AttemptTarget;
use stepwell_expr::{Value, ValueType};
use stepwell_model::{Fault, Limits};

use super::output::Delivery;

const EXECUTION: &str = "internal_execution_id";
const TARGET: &str = "target";
/// SQL Server takes 2,100 parameters, and 1,000 rows, in one statement.
const MOST_PARAMETERS: usize = 2000;

pub(super) struct Rows {
    pub columns: Vec<Column>,
    /// Row after row.
    pub values: Vec<Value>,
    pub bytes: usize,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Sqlite,
    Postgres,
    SqlServer,
}

pub(super) struct Table {
    dialect: Dialect,
    quoted: String,
}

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

impl Table {
    /// On a server, a dot parts a schema from the table's name.
    pub fn new(name: &str, database: &DatabasePermit) -> Self {
        let dialect = match database {
            DatabasePermit::Sqlite { .. } => Dialect::Sqlite,
            DatabasePermit::Server(server) if server.endpoint().scheme == Scheme::Mssql => Dialect::SqlServer,
            DatabasePermit::Server(_) => Dialect::Postgres,
        };
        let parts = name.splitn(if dialect == Dialect::Sqlite { 1 } else { 2 }, '.').map(|part| dialect.quote(part));
        Self { dialect, quoted: parts.collect::<Vec<_>>().join(".") }
    }

    pub async fn create_if_missing(&self, session: &Session, like: &Rows) -> Result<(), Fault> {
        // Asked first, since a login that may fill a table need not be allowed to create one.
        if session.execute(format!("SELECT 1 FROM {} WHERE 1 = 0", self.quoted), Vec::new()).await.is_ok() {
            return Ok(());
        }
        let own = (0..like.columns.len()).map(|at| self.dialect.type_name(like.column_type(at), like.has_offsets(at)));
        let types = own.chain([self.dialect.type_name(Some(ValueType::String), false); 2]);
        let columns: Vec<_> = self.names(like)?.iter().zip(types).map(|(name, of)| format!("{name} {of}")).collect();
        let unless_made = if self.dialect == Dialect::SqlServer { "" } else { "IF NOT EXISTS " };
        let create = format!("CREATE TABLE {unless_made}{} ({})", self.quoted, columns.join(", "));
        session.execute(create, Vec::new()).await.map(drop)
    }

    pub async fn forget(&self, session: &Session, target: &AttemptTarget) -> Result<(), Fault> {
        let delete = format!("DELETE FROM {} WHERE {EXECUTION} = ?", self.quoted);
        session.execute(delete, vec![Value::String(target.execution_id.as_str().into())]).await.map(drop)
    }

    /// Targets with the same columns share statements.
    pub async fn insert(&self, session: &Session, group: &[Delivery]) -> Result<(), Fault> {
        let runs: Vec<_> = group.chunk_by(|one, other| one.rows.columns == other.rows.columns).collect();
        for alike in runs {
            let names = self.names(&alike[0].rows)?;
            let row = format!("({})", vec!["?"; names.len()].join(", "));
            let insert = |values: Vec<Value>| {
                let rows = vec![row.as_str(); values.len() / names.len()].join(", ");
                session.execute(format!("INSERT INTO {} ({}) VALUES {rows}", self.quoted, names.join(", ")), values)
            };
            let mut values = Vec::new();
            for Delivery { target, rows, .. } in alike {
                let own = [&target.execution_id, &target.name].map(|text| Value::String(text.as_str().into()));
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

    fn names(&self, rows: &Rows) -> Result<Vec<String>, Fault> {
        let names: Vec<&str> =
            rows.columns.iter().map(|column| column.name.as_str()).chain([EXECUTION, TARGET]).collect();
        let mut seen = std::collections::HashSet::new();
        match names.iter().find(|name| name.is_empty() || !seen.insert(name.to_lowercase())) {
            Some(name) => {
                Err(Fault::new(format!("the column name `{name}` is empty or taken; give it another with AS")))
            }
            None => Ok(names.iter().map(|name| self.dialect.quote(name)).collect()),
        }
    }
}

impl Dialect {
    fn quote(self, name: &str) -> String {
        match self {
            Self::SqlServer => format!("[{}]", name.replace(']', "]]")),
            _ => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    fn type_name(self, of: Option<ValueType>, has_offsets: bool) -> &'static str {
        let names = match of {
            Some(ValueType::Bool) => ["BOOLEAN", "boolean", "bit"],
            Some(ValueType::Int32 | ValueType::Int64) => ["INTEGER", "bigint", "bigint"],
            Some(ValueType::Double) => ["REAL", "double precision", "float"],
            Some(ValueType::Decimal) => ["DECIMAL", "numeric", "decimal(38,10)"],
            Some(ValueType::DateTime) if has_offsets => ["DATETIME", "timestamptz", "datetimeoffset"],
            Some(ValueType::DateTime) => ["DATETIME", "timestamp", "datetime2"],
            Some(ValueType::Bytes) => ["BLOB", "bytea", "varbinary(max)"],
            Some(ValueType::Json) => ["JSON", "jsonb", "nvarchar(max)"],
            Some(ValueType::String) => ["TEXT", "text", "nvarchar(max)"],
            None => ["", "text", "nvarchar(max)"],
        };
        names[self as usize]
    }
}
