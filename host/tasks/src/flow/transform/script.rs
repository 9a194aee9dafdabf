//! A script as a source or a transform: one instance in the sandbox, and a thread that checks what it writes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use stepwell_access::sql::{Batch, Cell};
use stepwell_expr::Value;
use stepwell_model::plan::CodeId;
use stepwell_model::plan::flow::{Declared, Source, Transform};
use stepwell_model::{BoxFuture, Completion, Failure, Reason};
use stepwell_sandbox::{RowBatch, RowPort};
use tokio::sync::mpsc;

use crate::flow::coerce::{Scratch, is_canonical_decimal, plain_datetime};
use crate::flow::column::{self, Column, Index, check_names, type_of};
use crate::flow::pipe::{self, Outlet, Pipe, Rows, broken};
use crate::flow::rejects::{Bad, Reject};
use crate::flow::{Assembly, failure};

enum Output {
    /// With the columns of the script's input.
    Rows(RowBatch, Arc<[Column]>),
    Rejects(Vec<Reject>),
    End(Result<(), Failure>),
}

struct Port {
    input: Option<Pipe>,
    /// The rows last read.
    read: Rows,
    has_read_all: Arc<AtomicBool>,
    output: mpsc::Sender<Output>,
}

impl<'a> Assembly<'a> {
    pub(in crate::flow) async fn script(
        &self,
        code: CodeId,
        input: Option<Pipe>,
        declared: &[Declared],
    ) -> Result<Pipe, Failure> {
        let task = self.task.sandbox.as_ref().expect("a flow with a script has its settings");
        let (sandbox, loaded) = self.host.library.get(code);
        let mut given = self.host.sandbox_attempt(task, code, self.attempt).await?;
        given.context = self.voice.for_script();
        // The operator's ceilings are for the step as a whole.
        let transforms = self.task.transforms.iter().filter(|one| matches!(one, Transform::Script(..))).count();
        let scripts = transforms as u64 + u64::from(matches!(self.task.source, Source::Script(_)));
        given.fuel = given.fuel.into_iter().chain(given.limits.fuel.map(|most| most / scripts)).min();
        given.memory = given.limits.memory.map_or(given.memory, |most| given.memory.min(most.0 / scripts));

        let (is_source, (output, mut written)) = (input.is_none(), mpsc::channel(1));
        let has_read_all = Arc::new(AtomicBool::new(is_source));
        let port = Port { input, read: Rows::default(), has_read_all: has_read_all.clone(), output: output.clone() };
        self.futures.lock().push(Box::pin(async move {
            let end = match sandbox.run_in_flow(&loaded.program, given, Box::new(port)).await {
                Ok(Completion { reported_failure: Some(message), .. }) => Err(Failure::new(Reason::Reported, message)),
                Ok(_) if !has_read_all.load(Relaxed) => Err(failure(
                    "the script ended before it had read all its rows; \
                     a transform hands its function to `dts.flow.transform`, or in Rust reads `flow::batches()`",
                )),
                ended => ended.map(drop),
            };
            _ = output.send(Output::End(end)).await;
        }));
        let mut intake =
            Intake { declared: declared.iter().map(|one| one.name.clone()).collect(), ..Intake::default() };
        pipe::spawn(&self.shared, is_source, move |outlet| {
            loop {
                match written.blocking_recv().ok_or_else(broken)? {
                    Output::Rows(rows, given) => intake.take(rows, &given, outlet)?,
                    Output::Rejects(rejects) => rejects.into_iter().try_for_each(|reject| outlet.reject(reject))?,
                    Output::End(end) => return end,
                }
                outlet.flush()?;
            }
        })
    }
}

impl Port {
    async fn send(&self, output: Output) -> Result<(), Failure> {
        self.output.send(output).await.map_err(|_| broken())
    }
}

impl RowPort for Port {
    fn read(&mut self) -> BoxFuture<'_, Result<Option<RowBatch>, Failure>> {
        Box::pin(async move {
            while let Some(input) = self.input.as_mut().filter(|_| !self.read.is_last) {
                self.read = input.recv().await.ok_or_else(broken)??;
                let rejects = std::mem::take(&mut self.read.rejects);
                if !rejects.is_empty() {
                    self.send(Output::Rejects(rejects)).await?;
                }
                let Rows { columns, batch, lines, .. } = &self.read;
                if !lines.is_empty() {
                    let columns = column::names(columns).map(Into::into).collect();
                    return Ok(Some(RowBatch { columns, lines: lines.clone(), values: batch.clone().into_packed() }));
                }
            }
            self.has_read_all.store(true, Relaxed);
            Ok(None)
        })
    }

    fn write(&mut self, rows: RowBatch) -> BoxFuture<'_, Result<(), Failure>> {
        Box::pin(self.send(Output::Rows(rows, self.read.columns.clone())))
    }

    fn reject(&mut self, line: u64, column: Option<String>, reason: String) -> BoxFuture<'_, Result<(), Failure>> {
        let at = column.as_deref().and_then(|name| {
            let columns = &self.read.columns;
            column::names(columns).position(|own| own == name).or_else(|| Index::of(columns).position(name))
        });
        let reject = match (self.read.each().find(|row| row.line == line), at) {
            (Some(row), Some(at)) => Bad::value(&row.columns()[at], row.cell(at), reason).of(row),
            (Some(row), None) => Reject { column, ..Bad::row(reason).of(row) },
            (None, _) => Reject { line, column, reason, ..Reject::default() },
        };
        Box::pin(self.send(Output::Rejects(vec![reject])))
    }
}

/// Checks a script's batches, and brings them to one set of columns.
#[derive(Default)]
struct Intake {
    declared: Vec<String>,
    positions: HashMap<String, usize>,
    count: u64,
    scratch: Scratch,
}

impl Intake {
    fn take(&mut self, rows: RowBatch, given: &[Column], outlet: &mut Outlet) -> Result<(), Failure> {
        let RowBatch { columns: names, lines, values } = rows;
        let batch = Batch::from_packed(names.len(), values).filter(|batch| [0, batch.rows()].contains(&lines.len()));
        let batch =
            batch.ok_or_else(|| failure("the script wrote a batch whose columns, lines and values do not agree"))?;
        if batch.rows() == 0 {
            return Ok(());
        }
        if outlet.columns.is_empty() {
            outlet.begin(self.columns(&names, &batch, given)?);
        }
        let (columns, mut sources) = (outlet.columns.clone(), vec![None; outlet.columns.len()]);
        for (from, name) in names.iter().enumerate() {
            let unknown = || {
                failure(format!(
                    "the script wrote a column `{name}` that its first rows lack; declare it under `columns`"
                ))
            };
            sources[*self.positions.get(name).ok_or_else(unknown)?] = Some(from);
        }
        for row in 0..batch.rows() {
            self.count += 1;
            let (line, start) =
                (lines.get(row).copied().filter(|_| !given.is_empty()).unwrap_or(self.count), outlet.batch.size());
            for (source, column) in sources.iter().zip(columns.iter()) {
                let cell = source.map_or(Cell::Null, |from| batch.cell(row * names.len() + from));
                let invalid = || {
                    outlet.shared.failure(line, format_args!("the script wrote an invalid value in `{}`", column.name))
                };
                outlet.batch.push(canonical(cell, &mut self.scratch).ok_or_else(invalid)?);
                // Every value of a row may point at the same long text.
                if outlet.batch.size() - start > outlet.shared.largest_row() {
                    break;
                }
            }
            outlet.end_row(line)?;
        }
        Ok(())
    }

    /// A column that passes through keeps what is known of it.
    fn columns(&mut self, names: &[String], first: &Batch, given: &[Column]) -> Result<Vec<Column>, Failure> {
        let mut columns: Vec<_> = names.iter().map(|name| Column::new(name, None)).collect();
        check_names(&columns, "the script's batch")?;
        first.cells().zip((0..names.len()).cycle()).for_each(|(cell, at)| columns[at].admit(cell));
        let index = Index::of(given);
        for column in &mut columns {
            let Some(known) = index.position(&column.name).map(|at| &given[at]).filter(|own| own.name == column.name)
            else {
                continue;
            };
            let is_number = |column: &Column| column.value_type.is_some_and(|of| of.is_number());
            let has_only_whole_numbers = column.value_type == Some(stepwell_expr::ValueType::Int64) && is_number(known);
            if [None, known.value_type].contains(&column.value_type)
                || has_only_whole_numbers && known.value_type != Some(stepwell_expr::ValueType::Int32)
            {
                *column = known.clone();
            }
            column.is_secret = known.is_secret;
        }
        column::add_declared(&mut columns, &self.declared);
        // Any text may have been made from any field of the file.
        if let Some(doubted) = given.iter().find_map(Column::doubted_notation) {
            columns.iter_mut().for_each(|column| column.notation = Some(doubted));
        }
        self.positions = column::names(&columns).map(Into::into).zip(0..).collect();
        Ok(columns)
    }
}

/// Later stages take the text of a decimal, a datetime or JSON on trust.
#[inline]
fn canonical<'a>(cell: Cell<'a>, scratch: &'a mut Scratch) -> Option<Cell<'a>> {
    match cell {
        Cell::Decimal(text) if is_canonical_decimal(text) => Some(cell),
        Cell::DateTime(text) if text.as_bytes().get(10) == Some(&b'T') && plain_datetime(text).is_some() => Some(cell),
        Cell::Decimal(text) | Cell::DateTime(text) | Cell::Json(text) => {
            Some(scratch.hold(Value::parse(type_of(cell)?, text).ok()?))
        }
        _ => Some(cell),
    }
}
