//! `zip`.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_access::AccessError;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::file::{Location, Selection, Shape, Staging, Work};

/// Deflate can grow what it cannot shrink, so 64-bit sizes start well short of 4GiB.
const LARGE_FILE: u64 = 3 << 30;

pub(super) fn pack(from: &Location, archive: &Location, staging: &mut Staging) -> Result<usize, AccessError> {
    let work = staging.work;
    let mut selection = Selection::of(from, work)?;
    selection.files.retain(|file| selection.base.join(file).host_path() != archive.host_path());
    if selection.files.is_empty() && selection.shape != Shape::Folder {
        return Err(from.failed("there is no file to pack"));
    }
    if archive.trailing_slash {
        return Err(archive.failed("`to` must name the archive, not a folder"));
    }
    staging.claim(archive)?;
    let failure = RefCell::new(None);
    let output = Output { file: staging.create(archive)?, work, failure: &failure, position: 0, length: 0 };
    let check = || failure.take().map_or(Ok(()), |error| Err(archive.explain(error)));
    let mut writer = ZipWriter::new(BufWriter::new(output)).set_auto_large_file();
    let zone = TimeZone::system();
    let dated = |time| SimpleFileOptions::default().last_modified_time(zip_time(time, &zone).unwrap_or_default());
    for folder in &selection.folders {
        work.proceed()?;
        let name = entry_name(&selection.base, folder)?;
        writer.add_directory(name, dated(Some(SystemTime::now()))).map_err(|error| archive.failed(error))?;
    }
    for (name, source) in selection.files.iter().zip(selection.locations()) {
        work.proceed()?;
        let (mut file, metadata) = source.open()?;
        let options = dated(metadata.modified().ok()).large_file(metadata.len() > LARGE_FILE);
        writer.start_file(entry_name(&selection.base, name)?, options).map_err(|error| archive.failed(error))?;
        work.pump(&mut file, &mut writer, |_| check()).map_err(|error| source.explain(error))?;
    }
    writer
        .finish()
        .map_err(io::Error::from)
        .and_then(|mut file| file.flush())
        .map_err(|error| archive.explain(error))?;
    check().map(|()| selection.files.len())
}

fn entry_name(base: &Location, name: &Path) -> Result<String, AccessError> {
    let text = name.to_str().ok_or_else(|| base.join(name).failed("the name is not UTF-8"))?;
    let text = text.replace(std::path::MAIN_SEPARATOR, "/");
    // Whoever unpacks `..\x` on Windows would be led out of their folder.
    if text.contains('\\') { Err(base.join(name).failed("a name in an archive cannot hold `\\`")) } else { Ok(text) }
}

fn zip_time(time: Option<SystemTime>, zone: &TimeZone) -> Option<DateTime> {
    let local = zone.to_datetime(Timestamp::try_from(time?).ok()?);
    let [month, day, hour, minute, second] =
        [local.month(), local.day(), local.hour(), local.minute(), local.second()].map(|part| part as u8);
    DateTime::from_date_and_time(local.year() as u16, month, day, hour, minute, second).ok()
}

/// The archive's file, within the disk quota. It sets a failure aside in place of returning it, because a
/// `ZipWriter` that cannot finish when dropped prints to the host's stderr.
struct Output<'a> {
    file: File,
    work: &'a Work,
    failure: &'a RefCell<Option<io::Error>>,
    position: u64,
    length: u64,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let start = self.position;
        self.position += bytes.len() as u64;
        let growth = self.position.saturating_sub(self.length);
        self.length += growth;
        let written = self.work.count_written(growth).map_err(io::Error::other).and_then(|()| {
            self.file.seek(SeekFrom::Start(start))?;
            self.file.write_all(bytes)
        });
        if let Err(error) = written {
            self.failure.borrow_mut().get_or_insert(error);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Output<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}
