//! A table as the destination.

use indexmap::IndexSet;
use stepwell_access::DatabasePermit;
use stepwell_access::sql::{Batch, Cell, Load, Loader, Table, TableColumn};
use stepwell_expr::Value;
use stepwell_model::Failure;
use stepwell_model::plan::flow::{Mode, TableDestination};

use super::fit::Fitter;
use super::{Intake, Mapped};
use crate::flow::column::Index;
use crate::flow::pipe::{FULL_BATCH, Row, Rows, broken};
use crate::flow::rejects::Bad;
use crate::flow::{Assembly, Database, failure};

pub(super) struct TableEnd {
    database: Database,
    name: String,
    creates: bool,
    mode: Mode,
    key: Vec<String>,
    commit_every: Option<u64>,
    /// A script of the flow may need the database while it makes the rows.
    holds_back: bool,
}

impl Assembly<'_> {
    pub(super) async fn table_end(&self, table: &TableDestination, database: Database) -> Result<TableEnd, Failure> {
        let attempt = self.attempt;
        if matches!(&database.permit, DatabasePermit::Sqlite { folder, .. } if !folder.writable()) {
            let name = attempt.connection_name(table.connection);
            return Err(failure(format!("the connection `{name}` is read-only; give it `write: true`")));
        }
        let holds_back = self.task.sandbox.is_some() && database.in_transaction || self.scripts_use(&database).await?;
        let commit_every =
            attempt.evaluate_optional(&table.commit_every)?.filter(|_| !holds_back && !database.in_transaction);
        Ok(TableEnd {
            name: attempt.evaluate(&table.table)?,
            creates: attempt.evaluate(&table.create)?,
            mode: table.mode,
            key: table.key.clone(),
            commit_every: commit_every.map(|count| count.0),
            holds_back,
            database,
        })
    }
}

impl TableEnd {
    pub fn write(&self, first: Rows, mapped: &[Mapped], intake: &mut Intake<'_>) -> Result<Option<u64>, Failure> {
        let Database { session, permit, .. } = &self.database;
        let table = intake.waiter.wait(session.describe(permit, &self.name))?;
        if !table.exists && !self.creates {
            return Err(failure(format!("there is no table `{}`; `create: true` would make it", self.name)));
        }
        if !table.exists && mapped.is_empty() {
            intake.write_rejects()?;
            return Ok(intake.begin_commit()?.then_some(0));
        }
        let load = self.plan(table, mapped, &first).map_err(failure)?;
        let mut writer = Writer {
            end: self,
            fitter: Fitter::new(load.table.is_sqlite()),
            columns: mapped.iter().map(|one| one.from).zip(load.table.columns.iter().cloned()).collect(),
            batch: Batch::new(load.table.columns.len() + 1),
            loader: session.load(load),
            written: 0,
            committed: None,
        };
        if self.holds_back {
            writer.loader.hold_back()?;
        }
        let taken = intake.each(first, |rows, intake| writer.take(rows, intake));
        if let Err(failure) = taken.and_then(|()| self.explain(intake.waiter.wait(writer.loader.settle()))) {
            if writer.committed.is_some() {
                intake.rescue_rejects();
            }
            return Err(with_committed(failure, writer.committed));
        }
        let Writer { loader, written, committed, .. } = writer;
        let end = intake.begin_commit().and_then(|may_commit| {
            may_commit.then(|| self.explain(intake.waiter.wait(loader.commit())).map(|()| written)).transpose()
        });
        end.map_err(|failure| with_committed(failure, committed))
    }

    fn plan(&self, mut table: Table, mapped: &[Mapped], first: &Rows) -> Result<Load, String> {
        let owner = format!("the table `{}`", self.name);
        if !table.exists {
            for Mapped { from, column } in mapped {
                table.add_column(&column.name, column.value_type, column.is_date);
                if first.each().any(|row| matches!(row.cell(*from), cell @ Cell::DateTime(_) if has_offset(cell))) {
                    table.keep_offsets();
                }
            }
        } else if !mapped.is_empty() {
            let (index, mut places) = (Index::new(names(&table)), IndexSet::new());
            for Mapped { column, .. } in mapped {
                let at = index.find(&column.name, &owner);
                let at =
                    at.map_err(|cause| format!("{cause}; give the source's column a place with `map`, or `drop` it"))?;
                if !places.insert(at) {
                    return Err(format!("two columns of the flow go to `{}` in {owner}", table.columns[at].name));
                }
            }
            table.columns = places.into_iter().map(|at| table.columns[at].clone()).collect();
        }
        let index = Index::new(names(&table));
        let key = self.key.iter().map(|name| index.find(name, "`key`: the flow"));
        let key = key.collect::<Result<Vec<_>, _>>()?;
        key.iter().for_each(|at| table.columns[*at].refuses_null = true);
        Ok(Load { table, mode: self.mode, key })
    }

    fn explain<T>(&self, result: Result<T, Failure>) -> Result<T, Failure> {
        result.map_err(|mut failure| {
            failure.fault.message.insert_str(0, &format!("loading the table `{}`: ", self.name));
            failure
        })
    }
}

fn with_committed(mut failure: Failure, committed: Option<u64>) -> Failure {
    match committed {
        Some(1) => failure.fault.message += "; 1 row was committed before that, and stays",
        Some(rows @ 2..) => failure.fault.message += &format!("; {rows} rows were committed before that, and stay"),
        _ => {}
    }
    failure
}

fn names(table: &Table) -> impl Iterator<Item = &str> + Clone {
    table.columns.iter().map(|column| column.name.as_str())
}

fn has_offset(cell: Cell<'_>) -> bool {
    matches!(cell.to_value(), Value::DateTime(moment) if moment.offset.is_some())
}

struct Writer<'a> {
    end: &'a TableEnd,
    /// Each with the position of its source.
    columns: Vec<(usize, TableColumn)>,
    fitter: Fitter,
    batch: Batch,
    loader: Loader<'a>,
    written: u64,
    /// The rows in the parts that are committed. Some from the first try at a commit.
    committed: Option<u64>,
}

impl Writer<'_> {
    fn take(&mut self, rows: &Rows, intake: &mut Intake<'_>) -> Result<(), Failure> {
        for row in rows.each() {
            if let Err(bad) = self.push(row) {
                self.batch.drop_partial_row();
                intake.reject(bad.of(row))?;
                continue;
            }
            self.written += 1;
            if self.end.commit_every.is_some_and(|count| self.written.is_multiple_of(count)) {
                self.commit_part(intake)?;
            } else if self.batch.size() >= 2 * FULL_BATCH {
                self.send(intake)?;
            }
        }
        self.send(intake)
    }

    #[inline]
    fn push(&mut self, row: Row<'_>) -> Result<(), Bad> {
        for (at, to) in &self.columns {
            let (cell, from) = (row.cell(*at), &row.columns()[*at]);
            match self.fitter.fit(cell, from, to) {
                Ok(fitted) => self.batch.push(fitted),
                Err(cause) => {
                    return Err(Bad::value(
                        from,
                        cell,
                        format!("for the table's `{}` {}: {cause}", to.name, to.type_name),
                    ));
                }
            }
        }
        self.batch.push(Cell::Int64(row.line.cast_signed()));
        Ok(())
    }

    fn send(&mut self, intake: &Intake<'_>) -> Result<(), Failure> {
        let rows = self.batch.rows();
        if rows > 0 {
            self.end.explain(intake.waiter.wait(self.loader.send(self.batch.take())))?;
            intake.shared.count(|usage| &usage.rows_written, rows);
        }
        Ok(())
    }

    fn commit_part(&mut self, intake: &Intake<'_>) -> Result<(), Failure> {
        self.send(intake)?;
        self.end.explain(intake.waiter.wait(async {
            self.loader.settle().await?;
            if !intake.attempt.may_commit() {
                return Err(broken());
            }
            intake.attempt.commit_in_part().await;
            self.committed.get_or_insert(0);
            self.loader.commit_part().await?;
            self.committed = Some(self.written);
            Ok(())
        }))
    }
}
