//! What a table's columns take.

use std::ops::RangeInclusive;

use stepwell_expr::{Value, ValueType};
use stepwell_model::Fault;

use crate::sql::batch::Cell;
use crate::sql::lexer::{Dialect, Tokens};
use crate::sql::session::Session;
use crate::sql::sqlite::{Declared, EXACT_DIGITS};
use crate::{DatabasePermit, Scheme};

// Each gives a column's name, its type, whether it refuses null, and whether the database numbers it.
const SQLITE_COLUMNS: &str = "SELECT name, type, \"notnull\" AND NOT (pk = 1 AND upper(type) = 'INTEGER'), 0 \
    FROM pragma_table_info(?, 'main') ORDER BY cid";
const POSTGRES_COLUMNS: &str = "SELECT attname, format_type(atttypid, atttypmod), attnotnull, false FROM pg_attribute \
    WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum";
const SQL_SERVER_COLUMNS: &str = "SELECT name, CONCAT(TYPE_NAME(system_type_id), CASE \
    WHEN system_type_id IN (106, 108, 60, 122) THEN CONCAT('(', precision, ',', scale, ')') \
    WHEN system_type_id IN (167, 175) AND max_length > 0 THEN CONCAT('(', max_length, ')') \
    WHEN system_type_id IN (231, 239) AND max_length > 0 THEN CONCAT('(', max_length / 2, ')') END), \
    ~is_nullable, is_identity FROM sys.columns WHERE object_id = OBJECT_ID(?) AND is_computed = 0 ORDER BY column_id";

#[derive(Clone, Debug)]
pub struct Table {
    pub(super) dialect: Dialect,
    pub(super) parts: Vec<String>,
    /// If not, a load creates it.
    pub exists: bool,
    pub columns: Vec<TableColumn>,
}

#[derive(Clone, Debug)]
pub struct TableColumn {
    pub name: String,
    /// As the database spells it.
    pub type_name: String,
    /// None for a type that only the database can check.
    pub value_type: Option<ValueType>,
    pub refuses_null: bool,
    pub range: RangeInclusive<i64>,
    /// The most characters.
    pub length: Option<usize>,
    /// The most digits before and after the point.
    pub digits: Option<(usize, usize)>,
    /// The most significant digits that a decimal keeps.
    pub exact_digits: Option<usize>,
    pub is_date: bool,
    pub(super) is_generated: bool,
}

impl TableColumn {
    pub(super) fn new(dialect: Dialect, name: String, type_name: String) -> Self {
        let lower = type_name.to_ascii_lowercase();
        let (base, rest) = lower.split_once('(').unwrap_or((&lower, ""));
        let mut numbers = rest.split([',', ')']).map(|number| number.trim().parse::<usize>().ok());
        let (first, second) = (numbers.next().flatten(), numbers.next().flatten());
        let declared = Declared::of(Some(&lower));
        let is_sqlite = dialect == Dialect::Sqlite;
        let value_type = if is_sqlite { declared.value_type } else { server_type(dialect, &lower, base) };
        let is_decimal = value_type == Some(ValueType::Decimal);
        Self {
            name,
            value_type,
            refuses_null: false,
            range: match base {
                "tinyint" if !is_sqlite => 0..=255,
                "smallint" if !is_sqlite => i16::MIN.into()..=i16::MAX.into(),
                "int" | "integer" if !is_sqlite => i32::MIN.into()..=i32::MAX.into(),
                _ => i64::MIN..=i64::MAX,
            },
            length: first.filter(|_| !is_sqlite && value_type == Some(ValueType::String)),
            digits: first.zip(second).filter(|_| is_decimal).map(|(all, scale)| (all.saturating_sub(scale), scale)),
            exact_digits: (is_sqlite && is_decimal && !declared.keeps_text).then_some(EXACT_DIGITS.into()),
            is_date: base == "date",
            is_generated: false,
            type_name,
        }
    }
}

fn server_type(dialect: Dialect, whole: &str, base: &str) -> Option<ValueType> {
    let is_postgres = dialect == Dialect::Postgres;
    Some(match base {
        _ if whole.ends_with("[]") => return None,
        "boolean" => ValueType::Bool,
        "bit" if !is_postgres => ValueType::Bool,
        "tinyint" | "smallint" | "int" | "integer" | "bigint" => ValueType::Int64,
        "real" | "float" | "double precision" => ValueType::Double,
        "numeric" | "decimal" | "money" | "smallmoney" => ValueType::Decimal,
        "text" | "ntext" | "char" | "nchar" | "varchar" | "nvarchar" | "character" | "character varying" => {
            ValueType::String
        }
        "date" | "datetime" | "datetime2" | "smalldatetime" | "datetimeoffset" => ValueType::DateTime,
        _ if is_postgres && base.starts_with("timestamp") => ValueType::DateTime,
        "bytea" | "binary" | "varbinary" | "image" => ValueType::Bytes,
        "json" | "jsonb" => ValueType::Json,
        _ => return None,
    })
}

impl Table {
    /// Its name, for SQL.
    pub fn quoted(&self) -> String {
        self.parts.iter().map(|part| self.quote(part)).collect::<Vec<_>>().join(".")
    }

    pub fn quote(&self, name: &str) -> String {
        self.dialect.quote(name)
    }

    /// Whether a column without a type takes every value as it is.
    pub fn is_sqlite(&self) -> bool {
        self.dialect == Dialect::Sqlite
    }

    /// Adds a column to a table that is to be created.
    pub fn add_column(&mut self, name: &str, value_type: Option<ValueType>, is_date: bool) {
        let [sqlite, postgres, sql_server] = match value_type {
            Some(ValueType::Bool) => ["BOOLEAN", "boolean", "bit"],
            Some(ValueType::Int32) => ["INTEGER", "integer", "int"],
            Some(ValueType::Int64) => ["INTEGER", "bigint", "bigint"],
            Some(ValueType::Double) => ["REAL", "double precision", "float"],
            Some(ValueType::Decimal) => ["DECIMAL", "numeric", "decimal(38,10)"],
            Some(ValueType::DateTime) if is_date => ["DATE", "date", "date"],
            Some(ValueType::DateTime) => ["DATETIME", "timestamp", "datetime2"],
            Some(ValueType::Bytes) => ["BLOB", "bytea", "varbinary(max)"],
            Some(ValueType::Json) => ["JSON", "jsonb", "nvarchar(max)"],
            Some(ValueType::String) => ["TEXT", "text", "nvarchar(max)"],
            None => ["", "text", "nvarchar(max)"],
        };
        let of = match self.dialect {
            Dialect::Sqlite => sqlite,
            Dialect::Postgres => postgres,
            Dialect::SqlServer => sql_server,
        };
        self.columns.push(TableColumn::new(self.dialect, name.into(), of.into()));
    }

    /// Makes the last added column one that keeps offsets from UTC, where that is a type of its own.
    pub fn keep_offsets(&mut self) {
        if let Some(column) = self.columns.last_mut() {
            column.type_name =
                column.type_name.replace("timestamp", "timestamptz").replace("datetime2", "datetimeoffset");
        }
    }
}

/// Splits at the dots that are outside quotes. In SQLite a connection has one schema, so a dot is part of the name.
fn parts(name: &str, dialect: Dialect) -> Vec<String> {
    let dots = Tokens::new(name, dialect).filter(|token| token.is(".") && dialect != Dialect::Sqlite);
    let mut start = 0;
    let unquote = |end: usize| {
        let part = name[std::mem::replace(&mut start, end + 1)..end].trim();
        let within = |open, close| part.strip_prefix(open)?.strip_suffix(close);
        let quoted = within('"', '"').map(|inner| inner.replace("\"\"", "\""));
        quoted.or_else(|| Some(within('[', ']')?.replace("]]", "]"))).unwrap_or_else(|| part.to_owned())
    };
    dots.map(|token| token.at).chain([name.len()]).map(unquote).collect()
}

impl Session {
    /// `name` may have a schema before it, and either may be quoted.
    pub async fn describe(&self, permit: &DatabasePermit, name: &str) -> Result<Table, Fault> {
        let (dialect, text) = match permit {
            DatabasePermit::Sqlite { .. } => (Dialect::Sqlite, SQLITE_COLUMNS),
            DatabasePermit::Server(server) if server.endpoint().scheme == Scheme::Mssql => {
                (Dialect::SqlServer, SQL_SERVER_COLUMNS)
            }
            DatabasePermit::Server(_) => (Dialect::Postgres, POSTGRES_COLUMNS),
        };
        let missing = |name: &str| Table { dialect, parts: parts(name, dialect), exists: false, columns: Vec::new() };
        // PostgreSQL keeps an unquoted name in lower case.
        let folded = (dialect == Dialect::Postgres).then(|| missing(&name.to_ascii_lowercase()));
        for mut table in [missing(name)].into_iter().chain(folded) {
            let asked = if table.is_sqlite() { table.parts.concat() } else { table.quoted() };
            let mut cursor = self.query(text, vec![asked.into()]).await?;
            while let Some(batch) = cursor.next().await? {
                let described = (0..batch.rows()).filter_map(|row| {
                    let row: Vec<Value> = batch.row(row).map(Cell::to_value).collect();
                    let [name, of, refuses_null, is_generated] = &row[..] else { return None };
                    let [refuses_null, is_generated] =
                        [refuses_null, is_generated].map(|flag| matches!(flag, Value::Bool(true) | Value::Int64(1)));
                    let column = TableColumn::new(dialect, name.to_string(), of.to_string());
                    Some(TableColumn { refuses_null: refuses_null && !is_generated, is_generated, ..column })
                });
                table.columns.extend(described);
            }
            if !table.columns.is_empty() {
                return Ok(Table { exists: true, ..table });
            }
        }
        Ok(missing(name))
    }
}
