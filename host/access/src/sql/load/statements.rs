//! The SQL around a load. Every name in it is quoted.

use stepwell_expr::ValueType;
use stepwell_model::plan::flow::Mode;

use super::{Load, TableColumn};
use crate::sql::lexer::Dialect;
use crate::sql::sqlite::TIME_COLLATION;

/// Where a driver puts the rows.
pub(in crate::sql) struct Target<'a> {
    pub(in crate::sql) table: String,
    /// The quoted names of `columns` in that table.
    pub(in crate::sql) names: Vec<String>,
    pub(in crate::sql) columns: &'a [TableColumn],
}

impl Dialect {
    pub(super) fn quote(self, name: &str) -> String {
        match self {
            Self::SqlServer => format!("[{}]", name.replace(']', "]]")),
            _ => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    /// How to set one, to keep what followed it, and to undo that.
    pub(super) fn savepoint(self) -> [&'static str; 3] {
        match self {
            Self::SqlServer => ["SAVE TRANSACTION stepwell_flow", "", "ROLLBACK TRANSACTION stepwell_flow"],
            _ => {
                ["SAVEPOINT stepwell_flow", "RELEASE stepwell_flow", "ROLLBACK TO stepwell_flow; RELEASE stepwell_flow"]
            }
        }
    }
}

impl Load {
    fn list(
        &self,
        positions: impl IntoIterator<Item = usize>,
        with: &str,
        each: impl Fn(usize, &str) -> String,
    ) -> String {
        let name = |at: usize| self.table.dialect.quote(&self.table.columns[at].name);
        positions.into_iter().map(|at| each(at, &name(at))).collect::<Vec<_>>().join(with)
    }

    fn all(&self, each: impl Fn(usize, &str) -> String) -> String {
        self.list(0..self.table.columns.len(), ", ", each)
    }

    /// What runs once, before any row.
    pub(super) fn preparation(&self) -> Vec<String> {
        let (table, is_sql_server) = (self.table.quoted(), self.table.dialect == Dialect::SqlServer);
        let mut statements = Vec::new();
        if !self.table.exists {
            let mut columns = self.all(|at, name| {
                let of = &self.table.columns[at].type_name;
                // SQL Server cannot index a longer value.
                format!("{name} {}", if self.key.contains(&at) { of.replace("(max)", "(450)") } else { of.clone() })
            });
            if !self.key.is_empty() {
                columns += &format!(", PRIMARY KEY ({})", self.list(self.key.clone(), ", ", |_, name| name.into()));
            }
            let unless_made = if is_sql_server { "" } else { "IF NOT EXISTS " };
            statements.push(format!("CREATE TABLE {unless_made}{table} ({columns})"));
        }
        statements.extend((self.mode == Mode::Replace).then(|| format!("DELETE FROM {table}")));
        statements
    }

    /// For each transaction: what runs before the rows, where they go, and what runs after.
    ///
    /// An upsert goes through a temporary table, which needs no unique index on the key. So does every load of SQL
    /// Server, whose bulk path neither converts values nor heeds constraints and triggers.
    pub(super) fn steps(&self) -> (Vec<String>, Target<'_>, Vec<String>) {
        let (dialect, table, columns) = (self.table.dialect, self.table.quoted(), &self.table.columns[..]);
        if self.mode != Mode::Upsert && dialect != Dialect::SqlServer {
            let names = columns.iter().map(|column| dialect.quote(&column.name)).collect();
            return (Vec::new(), Target { table, names, columns }, Vec::new());
        }
        let like_table = || {
            let columns = self.all(|at, name| format!("{name} AS c{at}"));
            format!("CREATE TEMP TABLE stepwell_stage AS SELECT {columns} FROM {table} WHERE 0 = 1")
        };
        let (stage, before) = match dialect {
            Dialect::Sqlite => ("temp.stepwell_stage", vec![like_table()]),
            Dialect::Postgres => {
                let numbered = "ALTER TABLE pg_temp.stepwell_stage ADD rowid bigint GENERATED ALWAYS AS IDENTITY";
                ("pg_temp.stepwell_stage", vec![like_table(), numbered.into()])
            }
            Dialect::SqlServer => {
                let columns = self.all(|at, _| format!("c{at} {} NULL", staged_type(&columns[at])));
                ("#stepwell_stage", vec![format!("CREATE TABLE #stepwell_stage ({columns}, rowid bigint IDENTITY)")])
            }
        };
        let mut after = if dialect == Dialect::Sqlite { self.respell_times(stage) } else { Vec::new() };
        after.extend(self.merge(stage));
        after.push(format!("DROP TABLE {stage}"));
        let names = (0..columns.len()).map(|at| format!("c{at}")).collect();
        (before, Target { table: stage.into(), names, columns }, after)
    }

    /// SQLite keeps a time as text, so a staged key takes the spelling that the table has for the same time.
    fn respell_times(&self, stage: &str) -> Vec<String> {
        let is_time = |at: &usize| self.table.columns[*at].value_type == Some(ValueType::DateTime);
        let (key, times) = (|| self.key.iter().copied(), || self.key.iter().copied().filter(is_time));
        if times().next().is_none() {
            return Vec::new();
        }
        let staged =
            |at: usize| if is_time(&at) { format!("c{at} COLLATE {TIME_COLLATION}") } else { format!("c{at}") };
        // The `+` makes SQLite read the table once and search the stage, as no index of the table has the collation.
        let same = self.list(key(), " AND ", |at, name| format!("s.{} = +t.{name}", staged(at)));
        // Spares most of a large table. An offset from UTC moves a time by a day or two at most.
        let near = self.list(times(), " AND ", |at, name| {
            let day = |end: &str, shift: &str| {
                format!("(SELECT date(substr({end}(c{at}), 1, 10), '{shift} days') FROM {stage} WHERE typeof(c{at}) = 'text')")
            };
            format!("t.{name} BETWEEN coalesce({}, '') AND coalesce({}, 'A')", day("min", "-2"), day("max", "+3"))
        });
        let set = self.list(times(), ", ", |at, name| format!("c{at} = t.{name}"));
        vec![
            format!(
                "CREATE INDEX temp.stepwell_keys ON stepwell_stage ({})",
                self.list(key(), ", ", |at, _| staged(at))
            ),
            format!("UPDATE {stage} AS s SET {set} FROM {} AS t WHERE {near} AND {same}", self.table.quoted()),
        ]
    }

    fn merge(&self, stage: &str) -> Vec<String> {
        let (dialect, table, columns) = (self.table.dialect, self.table.quoted(), &self.table.columns);
        let value = |at: usize| match (dialect, columns[at].value_type) {
            // The one type that reads ISO 8601 in every language, with any fraction and offset.
            (Dialect::SqlServer, Some(ValueType::DateTime)) => format!("CAST(s.c{at} AS datetimeoffset)"),
            _ => format!("s.c{at}"),
        };
        let (mut statements, mut from) = (Vec::new(), format!("{stage} AS s"));
        if self.mode == Mode::Upsert {
            let key = || self.key.iter().copied();
            let last = format!(
                "(SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY {} ORDER BY rowid DESC) AS place \
                 FROM {stage}) AS ranked WHERE place = 1) AS s",
                self.list(key(), ", ", |at, _| format!("c{at}"))
            );
            let same = self.list(key(), " AND ", |at, name| format!("t.{name} = {}", value(at)));
            let others = (0..columns.len()).filter(|at| !self.key.contains(at));
            match (self.list(others, ", ", |at, name| format!("{name} = {}", value(at))), dialect) {
                (set, _) if set.is_empty() => {}
                (set, Dialect::SqlServer) => {
                    statements.push(format!("UPDATE t SET {set} FROM {table} AS t JOIN {last} ON {same}"));
                }
                (set, _) => statements.push(format!("UPDATE {table} AS t SET {set} FROM {last} WHERE {same}")),
            }
            let absent = self.list(key().take(1), "", |_, name| format!("t.{name} IS NULL"));
            from = format!("{last} LEFT JOIN {table} AS t ON {same} WHERE {absent}");
        }
        let overriding = if dialect == Dialect::Postgres { " OVERRIDING SYSTEM VALUE" } else { "" };
        let (names, values) = (self.all(|_, name| name.into()), self.all(|at, _| value(at)));
        let insert = format!("INSERT INTO {table} ({names}){overriding} SELECT {values} FROM {from}");
        statements.push(match dialect == Dialect::SqlServer && columns.iter().any(|column| column.is_generated) {
            true => format!("SET IDENTITY_INSERT {table} ON; {insert}; SET IDENTITY_INSERT {table} OFF"),
            false => insert,
        });
        statements
    }
}

fn staged_type(column: &TableColumn) -> &'static str {
    match column.value_type {
        Some(ValueType::Bool) => "bit",
        Some(ValueType::Int32 | ValueType::Int64) => "bigint",
        Some(ValueType::Double) => "float",
        Some(ValueType::Bytes) => "varbinary(max)",
        _ => "nvarchar(max) COLLATE DATABASE_DEFAULT",
    }
}

#[cfg(test)]
mod tests {
    use stepwell_model::plan::flow::Mode;

    use crate::sql::lexer::Dialect;
    use crate::sql::load::{Load, Table, TableColumn};

    #[test]
    fn sql_server_merges_from_a_temporary_table() {
        let column = |name: &str, of: &str| TableColumn::new(Dialect::SqlServer, name.into(), of.into());
        let columns = vec![column("id", "int"), column("a]b", "datetime2")];
        let table = Table { dialect: Dialect::SqlServer, parts: vec!["dbo".into(), "t".into()], exists: true, columns };
        let load = Load { table, mode: Mode::Upsert, key: vec![0] };
        let (before, target, after) = load.steps();
        assert!(before[0].starts_with("CREATE TABLE #stepwell_stage (c0 bigint NULL, c1 nvarchar(max)"));
        assert_eq!(target.names, ["c0", "c1"]);
        assert!(after[0].starts_with("UPDATE t SET [a]]b] = CAST(s.c1 AS datetimeoffset) FROM [dbo].[t] AS t JOIN ("));
        assert!(after[1].ends_with("LEFT JOIN [dbo].[t] AS t ON t.[id] = s.c0 WHERE t.[id] IS NULL"));
    }
}
