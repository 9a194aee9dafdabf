//! How rows get from one stage to the next.

use std::sync::atomic::{AtomicI32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use stepwell_access::AccessError;
use stepwell_access::sql::{Batch, Cell};
use stepwell_engine::Attempt;
use stepwell_model::units::Size;
use stepwell_model::{Failure, Limits, TaskContext, Usage};
use tokio::sync::mpsc;

use super::column::Column;
use super::failure;
use super::rejects::{Bad, Reject};

/// Large enough to make the hand-over cheap, and small enough to stay in the processor's cache.
pub(super) const FULL_BATCH: usize = 256 << 10;
const BATCHES_AHEAD: usize = 4;
/// A batch's offsets rely on it.
const LARGEST_ROW: usize = 1_000_000_000;

/// What all the stages of one attempt know.
pub(super) struct Shared {
    /// What stands before a row's number in a message.
    pub origin: String,
    pub keeps_rejects: bool,
    pub limits: Arc<Limits>,
    /// Weak, since a stage may outlive its step for a moment.
    pub attempt: Weak<Attempt>,
    pub percent: AtomicI32,
}

impl Shared {
    pub fn count(&self, counter: fn(&Usage) -> &AtomicU64, rows: usize) {
        if let Some(attempt) = self.attempt.upgrade() {
            counter(attempt.usage()).fetch_add(rows as u64, Relaxed);
        }
    }

    pub fn masked(&self, text: &str) -> String {
        self.attempt.upgrade().map(|attempt| attempt.secrets().mask(text).into_owned()).unwrap_or_default()
    }

    #[inline]
    pub fn largest_row(&self) -> usize {
        self.limits.sql_row.bytes().min(LARGEST_ROW)
    }

    pub fn too_large(&self, line: u64, aside: &str) -> Failure {
        let what = format!("{} {line}: the row is larger than {}{aside}", self.origin, Size(self.largest_row() as u64));
        AccessError::limit(what, "sql_row").into()
    }

    pub fn failure(&self, line: u64, cause: impl std::fmt::Display) -> Failure {
        failure(format!("{}: {cause}", self.place(line)))
    }

    pub fn place(&self, line: u64) -> String {
        if line == 0 { "a row that a script made".into() } else { format!("{} {line}", self.origin) }
    }
}

#[derive(Default)]
pub(super) struct Rows {
    /// Empty for as long as no row has shown what they are.
    pub columns: Arc<[Column]>,
    pub batch: Batch,
    /// Where each row stands in the source.
    pub lines: Vec<u64>,
    /// They travel with the good rows, and so reach their file in order.
    pub rejects: Vec<Reject>,
    /// Only this ends a flow well: a pipe that merely closes has lost its stage.
    pub is_last: bool,
}

impl Rows {
    pub fn each(&self) -> impl Iterator<Item = Row<'_>> {
        let width = self.columns.len();
        self.lines.iter().enumerate().map(move |(index, line)| Row { rows: self, first: index * width, line: *line })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    rows: &'a Rows,
    first: usize,
    pub line: u64,
}

impl<'a> Row<'a> {
    pub fn columns(self) -> &'a [Column] {
        &self.rows.columns
    }

    #[inline]
    pub fn cell(self, column: usize) -> Cell<'a> {
        self.rows.batch.cell(self.first + column)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        (0..self.columns().len()).map(move |column| self.cell(column))
    }
}

pub(super) type Pipe = mpsc::Receiver<Result<Rows, Failure>>;

pub(super) fn pipe() -> (mpsc::Sender<Result<Rows, Failure>>, Pipe) {
    mpsc::channel(BATCHES_AHEAD)
}

pub(super) fn broken() -> Failure {
    failure("a stage of the flow ended before its last row")
}

/// Where a stage puts its rows.
pub(super) struct Outlet {
    pub shared: Arc<Shared>,
    /// The values of the next row go here, before [`Outlet::end_row`].
    pub batch: Batch,
    pub columns: Arc<[Column]>,
    is_source: bool,
    lines: Vec<u64>,
    rejects: Vec<Reject>,
    rejected_size: usize,
    row_start: usize,
    sender: mpsc::Sender<Result<Rows, Failure>>,
}

impl Outlet {
    pub fn begin(&mut self, columns: Vec<Column>) {
        (self.batch, self.columns) = (Batch::new(columns.len()), columns.into());
    }

    #[inline]
    pub fn end_row(&mut self, line: u64) -> Result<(), Failure> {
        if self.batch.size() - self.row_start > self.shared.largest_row() {
            return Err(self.shared.too_large(line, ""));
        }
        self.lines.push(line);
        self.next_row()
    }

    /// Forgets the row's values so far.
    pub fn reject(&mut self, reject: Reject) -> Result<(), Failure> {
        self.batch.drop_partial_row();
        let reject = reject.unless_fatal(&self.shared)?;
        self.rejected_size += reject.size();
        self.rejects.push(reject);
        self.next_row()
    }

    /// Fails once the flow has ended, so every loop over rows comes through here.
    #[inline]
    pub fn next_row(&mut self) -> Result<(), Failure> {
        self.row_start = self.batch.size();
        if self.row_start + self.rejected_size >= FULL_BATCH || self.sender.is_closed() { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        if self.row_start + self.rejected_size == 0 && !self.sender.is_closed() { Ok(()) } else { self.send(false) }
    }

    fn send(&mut self, is_last: bool) -> Result<(), Failure> {
        let room = Vec::with_capacity(self.lines.len() + self.lines.len() / 8);
        let (lines, rejects) = (std::mem::replace(&mut self.lines, room), std::mem::take(&mut self.rejects));
        (self.row_start, self.rejected_size) = (0, 0);
        if self.is_source {
            self.shared.count(|usage| &usage.rows_read, lines.len() + rejects.len());
        }
        let rows = Rows { columns: self.columns.clone(), batch: self.batch.take(), lines, rejects, is_last };
        self.sender.blocking_send(Ok(rows)).map_err(|_| broken())
    }
}

/// Runs a stage on a thread of its own. A source's rows count as read.
pub(super) fn spawn(
    shared: &Arc<Shared>,
    is_source: bool,
    stage: impl FnOnce(&mut Outlet) -> Result<(), Failure> + Send + 'static,
) -> Result<Pipe, Failure> {
    let (sender, pipe) = pipe();
    let mut outlet = Outlet {
        shared: shared.clone(),
        batch: Batch::default(),
        columns: Arc::default(),
        is_source,
        lines: Vec::new(),
        rejects: Vec::new(),
        rejected_size: 0,
        row_start: 0,
        sender,
    };
    let thread = std::thread::Builder::new().name("flow".into()).spawn(move || {
        if let Err(failure) = stage(&mut outlet).and_then(|()| outlet.send(true)) {
            // The good rows before it may complete a part that `commit_every` is to keep.
            outlet.batch.drop_partial_row();
            if !outlet.lines.is_empty() && outlet.batch.rows() == outlet.lines.len() {
                _ = outlet.send(false);
            }
            _ = outlet.sender.blocking_send(Err(failure));
        }
    });
    thread.map(|_| pipe).map_err(|error| failure(format!("cannot start a stage of the flow: {error}")))
}

/// A stage that takes a row at a time. Once the columns are known, `prepare` gives those that come out, and a function
/// that pushes a row's new values and returns true, or pushes none and returns false.
pub(super) fn each_row<F>(
    shared: &Arc<Shared>,
    mut input: Pipe,
    prepare: impl FnOnce(&[Column]) -> Result<(Vec<Column>, F), Failure> + Send + 'static,
) -> Result<Pipe, Failure>
where
    F: FnMut(Row<'_>, &mut Batch) -> Result<bool, Bad>,
{
    spawn(shared, false, move |outlet| {
        let (mut prepare, mut work) = (Some(prepare), None);
        loop {
            let mut rows = input.blocking_recv().ok_or_else(broken)??;
            if let Some(prepare) = prepare.take_if(|_| !rows.columns.is_empty()) {
                let (columns, prepared) = prepare(&rows.columns)?;
                outlet.begin(columns);
                work = Some(prepared);
            }
            let mut earlier = std::mem::take(&mut rows.rejects).into_iter().peekable();
            if let Some(work) = &mut work {
                for row in rows.each() {
                    while let Some(reject) = earlier.next_if(|reject| reject.line < row.line) {
                        outlet.reject(reject)?;
                    }
                    match work(row, &mut outlet.batch) {
                        Ok(true) => outlet.end_row(row.line)?,
                        Ok(false) => outlet.next_row()?,
                        Err(bad) => outlet.reject(bad.of(row))?,
                    }
                }
            }
            earlier.try_for_each(|reject| outlet.reject(reject))?;
            if rows.is_last {
                return Ok(());
            }
            outlet.flush()?;
        }
    })
}
