//! A CSV or JSON Lines file, written under a hidden name and renamed into place.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use stepwell_access::sql::Cell;
use stepwell_model::Failure;
use stepwell_model::plan::flow::FileDestination;

use super::csv::CsvFormat;
use super::{Intake, Mapped};
use crate::file::{Location, Staging, Work};
use crate::flow::column::Column;
use crate::flow::pipe::{FULL_BATCH, Row, Rows};
use crate::flow::rejects::Bad;
use crate::flow::{Assembly, json};
use crate::permits::noting_refusal;

pub(super) struct FileEnd {
    pub location: Location,
    appends: bool,
    /// None for JSON Lines.
    csv: Option<CsvFormat>,
}

pub(super) struct OpenFile<'a> {
    end: &'a FileEnd,
    columns: Vec<Column>,
    file: File,
    buffer: Vec<u8>,
    staging: Staging<'a>,
}

impl Assembly<'_> {
    pub(super) async fn file_end(&self, file: &FileDestination) -> Result<FileEnd, Failure> {
        let attempt = self.attempt;
        let location = noting_refusal(attempt, self.location(&attempt.evaluate(&file.path)?).await?.writable()).await?;
        let csv = file.csv.as_ref().map(|csv| {
            Ok::<_, Failure>(CsvFormat {
                delimiter: attempt.evaluate(&csv.delimiter)?.0,
                encoding: attempt.evaluate(&csv.encoding)?.0,
                has_bom: attempt.evaluate(&csv.bom)?,
                has_header: attempt.evaluate(&csv.header)?,
                decimal: attempt.evaluate(&csv.decimal)?.0,
                null_text: attempt.evaluate_optional(&csv.null_text)?,
                is_raw: attempt.evaluate(&csv.raw)?,
            })
        });
        Ok(FileEnd { location, appends: file.append, csv: csv.transpose()? })
    }
}

impl FileEnd {
    pub fn write(
        &self,
        first: Rows,
        mapped: Vec<Mapped>,
        intake: &mut Intake<'_>,
        work: &Work,
    ) -> Result<Option<u64>, Failure> {
        let (sources, columns): (Vec<_>, Vec<_>) = mapped.into_iter().map(|one| (one.from, one.column)).unzip();
        let (mut file, mut total) = (self.open(columns, work)?, 0);
        intake.each(first, |rows, intake| {
            let mut written = 0;
            for row in rows.each() {
                match file.push(sources.iter().map(|from| row.cell(*from)), false)? {
                    true => written += 1,
                    false => intake.reject(self.unencodable(row, &sources).of(row))?,
                }
            }
            intake.shared.count(|usage| &usage.rows_written, written);
            total += written as u64;
            Ok(())
        })?;
        file.sync()?;
        intake.begin_commit()?.then(|| file.commit().map(|()| total)).transpose()
    }

    fn unencodable(&self, row: Row<'_>, sources: &[usize]) -> Bad {
        let reason = "it has a character that the destination's `encoding` lacks";
        let is_at_fault = |at: &&usize| {
            self.csv
                .as_ref()
                .is_some_and(|csv| !csv.encode(&mut row.cell(**at).to_value().to_string().into(), 0, false))
        };
        sources
            .iter()
            .find(is_at_fault)
            .map_or_else(|| Bad::row(reason), |at| Bad::value(&row.columns()[*at], row.cell(*at), reason))
    }

    pub fn open<'a>(&'a self, columns: Vec<Column>, work: &'a Work) -> Result<OpenFile<'a>, Failure> {
        let mut staging = Staging::new(work, true);
        staging.claim(&self.location)?;
        let (file, mut buffer) = (staging.create(&self.location)?, Vec::new());
        if let Some(csv) = &self.csv {
            csv.start(&columns, &mut buffer);
            if !csv.encode(&mut buffer, 0, false) {
                return Err(self.location.failed("a column's name has a character that `encoding` lacks").into());
            }
        }
        let mut open = OpenFile { end: self, columns, file, buffer, staging };
        if let Some(old) = self.location.target()? {
            let permissions = old.permissions().into_std(&open.file);
            permissions
                .and_then(|kept| open.file.set_permissions(kept))
                .map_err(|error| self.location.explain(error))?;
            if self.appends && old.len() > 0 {
                open.continue_from(self.location.open()?.0).map_err(|error| self.location.explain(error))?;
            }
        }
        Ok(open)
    }
}

impl OpenFile<'_> {
    /// Starts with a copy of the file that is there, in place of the header in `buffer`.
    fn continue_from(&mut self, mut old: File) -> std::io::Result<()> {
        let (work, mut line_break) = (self.staging.work, b"\n".to_vec());
        self.end.csv.iter().for_each(|csv| _ = csv.encode(&mut line_break, 0, false));
        let header = self.buffer.strip_suffix(&line_break[..]).unwrap_or_default();
        let mut start = Vec::new();
        (&old).take(header.len() as u64 + 2).read_to_end(&mut start)?;
        let ends_line = |rest: &[u8]| {
            rest.is_empty() || rest.iter().find(|byte| **byte != 0).is_some_and(|byte| b"\r\n".contains(byte))
        };
        if !header.is_empty() && !start.strip_prefix(header).is_some_and(ends_line) {
            return Err(std::io::Error::other("its header is not that of the rows to append"));
        }
        let mut last = vec![0; line_break.len()];
        old.seek(SeekFrom::End(-(last.len() as i64))).and_then(|_| old.read_exact(&mut last))?;
        self.buffer = if last == line_break { Vec::new() } else { line_break };
        old.rewind()?;
        work.pump(&mut old, &mut self.file, |bytes| work.count_written(bytes))
    }

    /// Writes what the encoding lacks as `&#NUMBER;`.
    pub fn push_readably<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<(), Failure> {
        self.push(cells.into_iter(), true).map(drop)
    }

    /// False if the encoding lacks a character of the row.
    fn push<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>, may_escape: bool) -> Result<bool, Failure> {
        // Shortens the cells' lifetime to that of the columns.
        #[allow(clippy::map_identity)]
        let (values, start) = (self.columns.iter().zip(cells).map(|(column, cell)| (column, cell)), self.buffer.len());
        match &self.end.csv {
            Some(csv) => {
                csv.row(values, &mut self.buffer);
                if !csv.encode(&mut self.buffer, start, may_escape) {
                    self.buffer.truncate(start);
                    return Ok(false);
                }
            }
            None => {
                json::write_object(values, &mut self.buffer);
                self.buffer.push(b'\n');
            }
        }
        if self.buffer.len() >= FULL_BATCH {
            self.flush()?;
        }
        Ok(true)
    }

    fn flush(&mut self) -> Result<(), Failure> {
        self.staging.work.count_written(self.buffer.len() as u64)?;
        self.file.write_all(&self.buffer).map_err(|error| self.end.location.explain(error))?;
        self.buffer.clear();
        Ok(())
    }

    /// So that a power cut after the rename cannot leave a file cut short.
    pub fn sync(&mut self) -> Result<(), Failure> {
        self.flush()?;
        Ok(self.file.sync_data().map_err(|error| self.end.location.explain(error))?)
    }

    pub fn commit(mut self) -> Result<(), Failure> {
        Ok(self.staging.commit()?)
    }
}
