//! `unzip`. An archive is a stranger's: its names, sizes and counts are all checked.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::tz::TimeZone;
use stepwell_access::{AccessError, Refusal};
use zip::result::ZipError;
use zip::{DateTime, ZipArchive};

use crate::file::{Location, Selection, Shape, Staging, Work};

pub(super) fn unpack(from: &Location, to: &Location, staging: &mut Staging) -> Result<usize, AccessError> {
    let selection = Selection::of(from, staging.work)?;
    if selection.shape == Shape::Folder {
        return Err(from.failed("it is a folder, not an archive"));
    }
    staging.make_folder(to)?;
    let mut unzipped = 0;
    selection.locations().map(|archive| unpack_one(&archive, to, staging, &mut unzipped)).sum()
}

fn unpack_one(from: &Location, to: &Location, staging: &mut Staging, unzipped: &mut u64) -> Result<usize, AccessError> {
    let work = staging.work;
    let broken = |error| match error {
        ZipError::Io(error) => from.explain(error),
        other => from.failed(other),
    };
    let within = |bytes: u64| match bytes <= work.limits.unzipped.0 {
        true => Ok(()),
        false => Err(AccessError::limit(format_args!("{from} unpacks to over {}", work.limits.unzipped), "unzipped")),
    };

    let (file, metadata) = from.open()?;
    let opening = Opening { length: metadata.len(), read: Cell::new(Some(0)), refusal: Cell::new(None) };
    let opened = ZipArchive::new(Input { file: BufReader::new(file), work, opening: &opening, recent: Vec::new() });
    opening.read.set(None);
    let mut archive = opening.refusal.take().map_or_else(|| opened.map_err(broken), Err)?;
    if archive.has_duplicate_names() {
        return Err(from.failed("it holds two entries with the same name"));
    }
    work.check_files(archive.len() as u64)?;

    let (mut files, mut folders, mut declared) = (Vec::new(), Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(broken)?;
        let name = entry.name().map_err(broken)?;
        let refuse = |what| Refusal { cause: format!("{from} holds {name:?}, which {what}"), cure: None };
        let destination = to.join(enclosed(&name).ok_or_else(|| refuse("would land outside the folder"))?);
        if entry.is_symlink() {
            return Err(refuse("is a link").into());
        } else if entry.encrypted() {
            return Err(from.failed("it is encrypted, which `unzip` does not support"));
        } else if entry.is_dir() {
            folders.push(destination);
        } else {
            staging.claim(&destination)?;
            declared = declared.saturating_add(entry.size());
            files.push((index, destination));
        }
    }
    within(unzipped.saturating_add(declared))?;
    work.check_disk(declared)?;

    folders.iter().try_for_each(|folder| staging.make_folder(folder))?;
    let zone = TimeZone::system();
    for (index, destination) in &files {
        let mut entry = archive.by_index(*index).map_err(broken)?;
        let mut output = staging.create(destination)?;
        let pumped = work.pump(&mut entry, &mut output, |bytes| {
            *unzipped += bytes;
            within(*unzipped).and_then(|()| work.count_written(bytes))
        });
        pumped.map_err(|error| match destination.explain(error) {
            AccessError::Failed(cause) => from.failed(format_args!("cannot unpack {cause}")),
            other => other,
        })?;
        if let Some(time) = entry.last_modified().and_then(|time| system_time(time, &zone)) {
            // Some shares keep no times, and the file is good without.
            _ = output.set_modified(time);
        }
    }
    Ok(files.len())
}

/// The entry's path if it stays beneath the folder. Archives made on Windows may separate with `\`.
fn enclosed(name: &str) -> Option<PathBuf> {
    let parts = || name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let drive = matches!(name.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let absolute = drive || name.starts_with(['/', '\\']);
    // Some tools write `/` as the entry for the archive's top.
    (name == "/" || !(absolute || parts().any(|part| part == ".."))).then(|| parts().collect())
}

fn system_time(time: DateTime, zone: &TimeZone) -> Option<SystemTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as i8);
    let local = jiff::civil::DateTime::new(time.year() as i16, month, day, hour, minute, second, 0).ok()?;
    zone.to_timestamp(local).ok()?.try_into().ok()
}

/// `ZipArchive::new` reserves memory for as many entries as an archive claims, and holds all its directory. So
/// what it reads is watched.
struct Opening {
    length: u64,
    /// Bytes so far; `None` once the archive is open.
    read: Cell<Option<u64>>,
    refusal: Cell<Option<AccessError>>,
}

struct Input<'a> {
    file: BufReader<File>,
    work: &'a Work,
    opening: &'a Opening,
    recent: Vec<u8>,
}

impl Input<'_> {
    const DIRECTORY_BYTES_PER_FILE: u64 = 512;
    /// The start of the ZIP64 end record, up to its two counts of entries.
    const END_RECORD: usize = 40;

    fn watch(&mut self, bytes: &[u8]) -> Result<(), AccessError> {
        self.work.proceed()?;
        let Some(read) = self.opening.read.get() else { return Ok(()) };
        self.opening.read.set(Some(read + bytes.len() as u64));
        if read > self.work.limits.files.saturating_mul(Self::DIRECTORY_BYTES_PER_FILE).saturating_add(1 << 20) {
            return Err(AccessError::limit("the file is no zip archive, or lists too many files", "files"));
        }
        self.recent.drain(..self.recent.len().saturating_sub(Self::END_RECORD - 1));
        self.recent.extend_from_slice(bytes);
        let records = self.recent.windows(Self::END_RECORD).filter(|record| record.starts_with(b"PK\x06\x06"));
        let counts = records.flat_map(|record| record[24..].as_chunks().0).map(|count| u64::from_le_bytes(*count));
        // A count beyond the file's length is chance bytes, and is not believed by `ZipArchive` either.
        counts.filter(|count| *count <= self.opening.length).try_for_each(|count| self.work.check_files(count))
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.watch(&buffer[..count]).map(|()| count).map_err(|refusal| {
            self.opening.refusal.set(Some(refusal.clone()));
            io::Error::other(refusal)
        })
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }
}
