//! The body of a `flow` step.

use serde::Deserialize;
use serde::de::IntoDeserializer;
use stepwell_expr::ValueType;

use super::step::Effects;
use super::tasks::items;
use super::{Checked, Checker};
use crate::document::{
    ColumnEntry, DestinationEntry, Form, Many, Name, Names, Node, SourceEntry, StepEntry, TransformEntry, Written,
};
use crate::plan::flow::{
    CsvOutput, CsvSource, Declared, Delimiter, Destination, Encoding, FileDestination, FlowTask, Lookup, Mark, Mode,
    Query, Source, TableDestination, Transform,
};
use crate::plan::{Body, ConnectionId, Count, Task};
use crate::{ConnectionKind, Span, Spanned};

/// Each has a thread and some batches of its own.
const MOST_TRANSFORMS: usize = 64;

/// The name of each of these keys that is given.
macro_rules! given {
    ($entry:expr; $($key:ident),*) => { [$($entry.$key.is_some().then_some(stringify!($key))),*].into_iter().flatten() };
}

fn pairs(names: Option<Names<Name>>) -> Vec<(String, String)> {
    names.into_iter().flatten().map(|(left, right)| (left.value, right.value)).collect()
}

impl Checker<'_, '_> {
    pub(super) fn flow(&mut self, mut entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let Some(Spanned { value: mut flow, span }) = entry.flow.take().map(|flow| *flow) else {
            unreachable!("checked by kind")
        };
        let mut needs = Vec::new();
        let columns = self.declared_columns(flow.from.value.columns.take())?;
        let source = self.flow_source(flow.from, &mut needs)?;
        let through = flow.through.unwrap_or_default();
        if let Some(extra) = through.get(MOST_TRANSFORMS) {
            return Err(self.error(extra, format!("a flow has {MOST_TRANSFORMS} transforms at most")));
        }
        let transforms = through.into_iter().map(|one| self.transform(one, &mut needs)).collect::<Checked<Vec<_>>>()?;
        let (map, drop) = (pairs(flow.to.value.map.take()), self.column_names(flow.to.value.drop.take())?);
        flow.to.value.commit_every = flow.commit_every.or(flow.to.value.commit_every);
        let destination = match flow.to.table.is_some() || flow.to.connection.is_some() {
            true => Destination::Table(self.table_destination(flow.to, &mut needs)?),
            false => Destination::File(self.file_destination(flow.to, &mut needs)?),
        };
        let rejects = flow.rejects.map(|rejects| self.file_destination(rejects, &mut needs)).transpose()?;
        let count_into = flow.count_into.map(|name| self.counter(&name)).transpose()?;
        effects.writes.extend(count_into);

        let scripts =
            transforms.iter().map(|one| if let Transform::Script(code, _) = one { Some(*code) } else { None });
        let script = scripts.flatten().next().or(if let Source::Script(code) = source { Some(code) } else { None });
        if script.is_none() {
            self.refuse_keys(given!(entry; args, env, read, write, fuel, memory), span, "a flow without a `script`")?;
        }
        // Before the flow's own connections are added, which its scripts do not get.
        let sandbox = script.map(|code| self.script_task(code, entry, effects)).transpose()?;
        effects.needs.extend(needs);
        let task = FlowTask { source, columns, transforms, destination, map, drop, rejects, count_into, sandbox };
        Ok(Body::Task(Task::Flow(Box::new(task))))
    }

    fn counter(&self, name: &Name) -> Checked<crate::plan::VariableId> {
        match self.writable(name)? {
            (id, value_type) if value_type.is_number() || value_type == ValueType::Json => Ok(id),
            (_, other) => {
                Err(self.error(name, format!("a count needs a variable for numbers, not one of type {other}")))
            }
        }
    }

    fn refuse_keys(&self, mut keys: impl Iterator<Item = &'static str>, span: Span, what: &str) -> Checked<()> {
        keys.next().map_or(Ok(()), |key| Err(self.error(span, format!("`{key}` does not apply to {what}"))))
    }

    fn column_names(&self, list: Option<Many<Node>>) -> Checked<Vec<String>> {
        items(list).map(|node| Ok(self.constant(&node)?.value)).collect()
    }

    fn flow_source(&mut self, entry: Spanned<SourceEntry>, needs: &mut Vec<ConnectionId>) -> Checked<Source> {
        let Spanned { value: from, span } = entry;
        if given!(from; csv, jsonl, script, sql).count() != 1 {
            return Err(self.error(span, "`from` has exactly one of `csv`, `jsonl`, `script` and `sql`"));
        }
        if from.csv.is_none() {
            let keys = given!(from; delimiter, header, skip, decimal, thousands, trim, null_text, quotes, empty_rows);
            let encoding = given!(from; encoding).filter(|_| from.jsonl.is_none());
            self.refuse_keys(keys.chain(encoding), span, "a source other than `csv`")?;
        }
        if let Some(sql) = from.sql {
            let connection = from.connection.ok_or_else(|| self.error(span, "`sql` needs a `connection`"))?;
            return self.query(&connection, sql, from.params, needs).map(Source::Query);
        }
        self.refuse_keys(given!(from; connection, params), span, "a source other than `sql`")?;
        let encoding = self.or(from.encoding, Encoding(encoding_rs::UTF_8))?;
        Ok(match (from.csv, from.jsonl, from.script) {
            (Some(path), ..) => Source::Csv(Box::new(CsvSource {
                path: self.folder_path(&path.node, false, needs)?,
                delimiter: self.optional(from.delimiter)?,
                encoding,
                header: self.or(from.header, true)?,
                skip: self.or(from.skip, 0)?,
                decimal: self.or(from.decimal, Mark('.'))?,
                thousands: self.optional(from.thousands)?,
                trim: self.optional(from.trim)?,
                null_text: self.optional(from.null_text)?,
                quotes: self.or(from.quotes, true)?,
                empty_rows: self.or(from.empty_rows, false)?,
            })),
            (_, Some(path), _) => Source::JsonLines { path: self.folder_path(&path.node, false, needs)?, encoding },
            (.., script) => Source::Script(self.code_file(&script.unwrap_or_default())?),
        })
    }

    fn query(
        &self,
        connection: &Name,
        sql: Written<String>,
        params: Option<Vec<Spanned<Node>>>,
        needs: &mut Vec<ConnectionId>,
    ) -> Checked<Query> {
        let connection = self.connection(connection, Some(ConnectionKind::Database))?;
        needs.push(connection);
        let params = params.iter().flatten().map(|node| self.setting(node)).collect::<Checked<_>>()?;
        Ok(Query { connection, sql: self.sql_text(&sql.node)?, params })
    }

    fn declared_columns(&self, entries: Option<Names<Spanned<Form<ColumnEntry>>>>) -> Checked<Vec<Declared>> {
        let declare = |(name, Spanned { value, span }): (Name, Spanned<Form<ColumnEntry>>)| {
            let (of, formats) = match value {
                Form::Short(value) => (self.constant(&Spanned { value, span })?, Vec::new()),
                Form::Long(long) => {
                    let of = long.r#type.unwrap_or(Spanned { value: "datetime".into(), span });
                    (of, self.column_names(long.format)?)
                }
            };
            let is_date = of.value == "date";
            let read: Result<_, serde::de::value::Error> = ValueType::deserialize(of.as_str().into_deserializer());
            let value_type = if is_date { Ok(ValueType::DateTime) } else { read }.map_err(|_| {
                self.error(&of, format!("there is no type `{}`", of.value))
                    .hint("it can be one of: bool, int32, int64, double, decimal, string, date, datetime, bytes, json")
            })?;
            if !formats.is_empty() && value_type != ValueType::DateTime {
                return Err(self.error(span, "only a `date` or a `datetime` has a `format`"));
            }
            if let Some(format) = formats.iter().find(|format| !format.contains('%')) {
                let error = self.error(span, format!("the format `{format}` has no field"));
                return Err(error.hint("write %d for the day, %m or %b for the month, %Y for the year, and %H:%M:%S"));
            }
            Ok(Declared { name: name.value, value_type, is_date, formats })
        };
        entries.into_iter().flatten().map(declare).collect()
    }

    fn transform(&mut self, entry: Spanned<TransformEntry>, needs: &mut Vec<ConnectionId>) -> Checked<Transform> {
        let Spanned { value: entry, span } = entry;
        if entry.script.is_none() {
            self.refuse_keys(given!(entry; columns), span, "a transform other than `script`")?;
        }
        Ok(match (entry.derive, entry.filter, entry.lookup, entry.script) {
            (Some(columns), None, None, None) => {
                let each = columns.into_iter().map(|(name, text)| Ok((name.value, self.row_expression(&text.node)?)));
                Transform::Derive(each.collect::<Checked<_>>()?)
            }
            (None, Some(text), None, None) => Transform::Filter(self.row_expression(&text.node)?),
            (None, None, Some(lookup), None) if lookup.r#match.is_empty() => {
                return Err(self.error(&lookup.r#match, "`match` needs a column"));
            }
            (None, None, Some(lookup), None) => Transform::Lookup(Lookup {
                query: self.query(&lookup.connection, lookup.sql, lookup.params, needs)?,
                matches: pairs(Some(lookup.r#match.value)),
                take: pairs(lookup.take),
                missing: lookup.missing.unwrap_or_default(),
            }),
            (None, None, None, Some(file)) => {
                Transform::Script(self.code_file(&file)?, self.declared_columns(entry.columns)?)
            }
            _ => {
                return Err(
                    self.error(span, "a transform has exactly one of `derive`, `filter`, `lookup` and `script`")
                );
            }
        })
    }

    fn table_destination(
        &self,
        entry: Spanned<DestinationEntry>,
        needs: &mut Vec<ConnectionId>,
    ) -> Checked<TableDestination> {
        let Spanned { value: to, span } = entry;
        let keys = given!(to; csv, jsonl, delimiter, encoding, bom, header, decimal, null_text, raw);
        self.refuse_keys(keys, span, "a table")?;
        let (Some(name), Some(table)) = (to.connection, to.table) else {
            return Err(self.error(span, "a table needs both `connection` and `table`"));
        };
        let connection = self.connection(&name, Some(ConnectionKind::Database))?;
        needs.push(connection);
        let (mode, key) = (to.mode.map_or(Mode::Append, |mode| mode.value), self.column_names(to.key)?);
        let may_create = to.create.as_ref().is_some_and(|create| !matches!(create.node.value, Node::Bool(false)));
        if mode == Mode::Upsert && key.is_empty() {
            return Err(self.error(span, "`mode: upsert` and `key` go together"));
        }
        if mode != Mode::Upsert && !key.is_empty() && !may_create {
            return Err(self.error(span, "`key` needs `mode: upsert` or `create: true`"));
        }
        Ok(TableDestination {
            connection,
            table: self.setting(&table.node)?,
            create: self.or(to.create, false)?,
            mode,
            key,
            commit_every: self.optional::<Count>(to.commit_every)?,
        })
    }

    fn file_destination(
        &self,
        entry: Spanned<DestinationEntry>,
        needs: &mut Vec<ConnectionId>,
    ) -> Checked<FileDestination> {
        let Spanned { value: to, span } = entry;
        self.refuse_keys(given!(to; table, connection, map, drop), span, "`rejects`")?;
        self.refuse_keys(given!(to; create, key, commit_every), span, "a file")?;
        if to.jsonl.is_some() {
            self.refuse_keys(
                given!(to; csv, delimiter, encoding, bom, header, decimal, null_text, raw),
                span,
                "`jsonl`",
            )?;
        }
        if let Some(mode) = to.mode.as_ref().filter(|mode| mode.value == Mode::Upsert) {
            return Err(self.error(mode, "only a table can take `upsert`"));
        }
        let csv = CsvOutput {
            delimiter: self.or(to.delimiter, Delimiter(b','))?,
            encoding: self.or(to.encoding, Encoding(encoding_rs::UTF_8))?,
            bom: self.or(to.bom, false)?,
            header: self.or(to.header, true)?,
            decimal: self.or(to.decimal, Mark('.'))?,
            null_text: self.optional(to.null_text)?,
            raw: self.or(to.raw, false)?,
        };
        let csv = to.csv.is_some().then_some(csv);
        let path = to.csv.or(to.jsonl).ok_or_else(|| self.error(span, "expected `csv`, `jsonl` or `table`"))?;
        let append = to.mode.is_some_and(|mode| mode.value == Mode::Append);
        Ok(FileDestination { path: self.folder_path(&path.node, true, needs)?, append, csv })
    }
}
