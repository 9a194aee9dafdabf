//! The last stage, which makes all of a flow's work last, or none of it.

mod csv;
mod file;
mod fit;
mod table;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use stepwell_engine::Attempt;
use stepwell_model::plan::flow::{Destination, Source};
use stepwell_model::{Failure, TaskContext};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use self::file::{FileEnd, OpenFile};
use self::table::TableEnd;
use super::column::{Column, Index};
use super::pipe::{Pipe, Rows, Shared, broken};
use super::rejects::Reject;
use super::{Assembly, Database, failure};
use crate::file::Work;

/// The destination and the rejects, with their settings evaluated.
pub(super) struct Ends {
    destination: End,
    rejects: Option<FileEnd>,
    map: Vec<(String, String)>,
    drop: Vec<String>,
}

enum End {
    File(FileEnd),
    Table(TableEnd),
}

/// A column of the flow under its name in the destination.
struct Mapped {
    from: usize,
    column: Column,
}

/// The last stage's side of the flow.
struct Intake<'a> {
    pipe: Pipe,
    rejects: Option<OpenFile<'a>>,
    /// Of the latest rows, until the destination has added its own.
    pending: Vec<Reject>,
    /// The place and cause of the first bad row.
    first_reject: Option<String>,
    shared: Arc<Shared>,
    attempt: Arc<Attempt>,
    waiter: Waiter,
}

/// Lets the stage's thread await a future for as long as the step runs.
#[derive(Clone)]
struct Waiter(Handle, CancellationToken);

impl Waiter {
    fn wait<T, E: Into<Failure>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, Failure> {
        self.0.block_on(self.1.run_until_cancelled(work)).ok_or_else(broken)?.map_err(Into::into)
    }
}

impl Assembly<'_> {
    pub(super) async fn ends(&self, database: Option<Database>) -> Result<Ends, Failure> {
        let (task, mut files) = (self.task, Vec::new());
        let destination = match (&task.destination, database) {
            (Destination::Table(table), Some(database)) => End::Table(self.table_end(table, database).await?),
            (Destination::File(file), _) => End::File(self.file_end(file).await?),
            (Destination::Table(_), None) => unreachable!("a table has its database"),
        };
        let mut rejects = None;
        if let Some(file) = &task.rejects {
            let file = rejects.insert(self.file_end(file).await?);
            if let End::File(other) = &destination {
                files.push(other.location.clone());
            }
            match &task.source {
                Source::Csv(csv) => files.push(self.location(&self.attempt.evaluate(&csv.path)?).await?),
                Source::JsonLines { path, .. } => files.push(self.location(&self.attempt.evaluate(path)?).await?),
                _ => {}
            }
            if files.iter().any(|other| other.host_path() == file.location.host_path()) {
                return Err(file.location.failed("`rejects` needs a file of its own").into());
            }
        }
        Ok(Ends { destination, rejects, map: task.map.clone(), drop: task.drop.clone() })
    }
}

impl Ends {
    /// The number of rows written. None if the step's own errors, or a stop, kept it from committing.
    pub async fn write(self, pipe: Pipe, shared: Arc<Shared>, attempt: Arc<Attempt>) -> Result<Option<u64>, Failure> {
        let waiter = Waiter(Handle::current(), CancellationToken::new());
        let ended = waiter.1.clone();
        let writing = std::pin::pin!(Work::run(shared.limits.clone(), move |work| {
            let intake =
                Intake { pipe, rejects: None, pending: Vec::new(), first_reject: None, shared, attempt, waiter };
            Ok(self.take_all(intake, work))
        }));
        // Dropped first, since `writing` waits for its thread to tidy up.
        let _ended = ended.drop_guard();
        writing.await?
    }

    fn take_all<'a>(&'a self, mut intake: Intake<'a>, work: &'a Work) -> Result<Option<u64>, Failure> {
        let columns = Reject::COLUMNS.map(|name| Column::new(name, None));
        intake.rejects = self.rejects.as_ref().map(|file| file.open(columns.into(), work)).transpose()?;
        let mut first = intake.next()?;
        while first.columns.is_empty() && !first.is_last {
            first = intake.next()?;
        }
        let mapped = if first.columns.is_empty() { Vec::new() } else { self.project(&first.columns)? };
        match &self.destination {
            End::File(file) => file.write(first, mapped, &mut intake, work),
            End::Table(table) => table.write(first, &mapped, &mut intake),
        }
    }

    fn project(&self, columns: &[Column]) -> Result<Vec<Mapped>, Failure> {
        let (mut renamed, mut is_spoken_for) = (Vec::new(), vec![false; columns.len()]);
        let index = Index::of(columns);
        for (name, source) in &self.map {
            let from = index.named_by("map", source)?;
            renamed.push(Mapped { from, column: Column { name: name.clone(), ..columns[from].clone() } });
            is_spoken_for[from] = true;
        }
        for name in &self.drop {
            is_spoken_for[index.named_by("drop", name)?] = true;
        }
        for (name, source) in &self.map {
            if let Some(own) = index.position(name).filter(|at| !is_spoken_for[*at]) {
                let own = &columns[own].name;
                return Err(failure(format!(
                    "two columns of the flow go to `{name}`: `{source}` and `{own}`; \
                     give `{own}` another place with `map`, or `drop` it"
                )));
            }
        }
        let others = columns.iter().cloned().enumerate().filter(|(at, _)| !is_spoken_for[*at]);
        renamed.extend(others.map(|(from, column)| Mapped { from, column }));
        renamed.sort_by_key(|mapped| mapped.from);
        if renamed.is_empty() { Err(failure("`drop` leaves no column")) } else { Ok(renamed) }
    }
}

impl Intake<'_> {
    fn next(&mut self) -> Result<Rows, Failure> {
        self.write_rejects()?;
        let mut rows = self.waiter.wait(async { self.pipe.recv().await.ok_or_else(broken)? })?;
        self.pending = std::mem::take(&mut rows.rejects);
        Ok(rows)
    }

    /// Calls `take` with `first` and with all rows that follow.
    fn each(
        &mut self,
        first: Rows,
        mut take: impl FnMut(&Rows, &mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut rows = first;
        loop {
            take(&rows, self)?;
            if rows.is_last {
                return self.write_rejects();
            }
            rows = self.next()?;
        }
    }

    fn reject(&mut self, reject: Reject) -> Result<(), Failure> {
        self.pending.push(reject.unless_fatal(&self.shared)?);
        Ok(())
    }

    fn write_rejects(&mut self) -> Result<(), Failure> {
        let Some(file) = self.rejects.as_mut().filter(|_| !self.pending.is_empty()) else { return Ok(()) };
        self.shared.count(|usage| &usage.rows_rejected, self.pending.len());
        self.pending.sort_by_key(|reject| reject.line);
        self.first_reject.get_or_insert_with(|| self.pending[0].describe(&self.shared));
        self.pending.drain(..).try_for_each(|reject| file.push_readably(reject.cells()))
    }

    /// Whether the destination is to be committed now. The rejects go first, so that nothing can fail after it.
    fn begin_commit(&mut self) -> Result<bool, Failure> {
        let usage = self.attempt.usage();
        let [read, written, rejected] =
            [&usage.rows_read, &usage.rows_written, &usage.rows_rejected].map(|count| count.load(Relaxed));
        if let Some(first) = self.first_reject.as_ref().filter(|_| written == 0 && rejected >= read) {
            return Err(failure(format!("every row is bad ({read} read), so nothing is written; the first: {first}")));
        }
        self.rejects.as_mut().map(OpenFile::sync).transpose()?;
        let may_commit = self.attempt.begin_commit();
        self.rejects.take_if(|_| may_commit).map(OpenFile::commit).transpose()?;
        Ok(may_commit)
    }

    /// For a flow that fails after it has committed a part: those rows' rejects are all that is left of them.
    fn rescue_rejects(&mut self) {
        _ = self.write_rejects();
        _ = self.rejects.take().map(|mut file| file.sync().and_then(|()| file.commit()));
    }
}
