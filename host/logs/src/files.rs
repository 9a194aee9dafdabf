//! Text, XML and JSON Lines files. Runs add to them, even several at once.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use stepwell_model::Event;
use stepwell_model::text::{is_unsafe, one_line};

use crate::entry::COLUMNS;
use crate::logs::Sink;
use crate::{Entry, Origin};

const XML_START: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<dtslog>\n";
const XML_END: &str = "</dtslog>\n";

pub(crate) struct TextFile(File);
pub(crate) struct XmlFile(File);
pub(crate) struct JsonFile(File);

fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    options.create(true).open(path)
}

fn locked(file: &mut File, work: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    file.lock()?;
    let done = work(file);
    file.unlock().and(done)
}

impl TextFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = open(path, OpenOptions::new().append(true))?;
        locked(&mut file, |file| match file.metadata()?.len() {
            0 => file.write_all(format!("#Fields: {}\n", COLUMNS.join(",")).as_bytes()),
            _ => Ok(()),
        })?;
        Ok(Self(file))
    }
}

impl Sink for TextFile {
    fn write(&mut self, events: &[Event], origin: &Origin) -> io::Result<()> {
        let mut lines = csv::Writer::from_writer(Vec::new());
        for event in events {
            lines.write_record(Entry::new(event, origin).fields().map(|field| cell(&field)))?;
        }
        self.0.write_all(&lines.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}

/// One line, which a spreadsheet does not take for a formula.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err();
    format!("{}{}", if is_formula { "'" } else { "" }, one_line(text))
}

impl XmlFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = Self(open(path, OpenOptions::new().read(true).write(true).truncate(false))?);
        file.insert("")?;
        Ok(file)
    }

    /// Writes over the closing tag, so that the file is a whole document after each write.
    fn insert(&mut self, records: &str) -> io::Result<()> {
        locked(&mut self.0, |file| {
            let length = file.metadata()?.len();
            let (last, mut end) = (length.saturating_sub(XML_END.len() as u64), Vec::new());
            file.seek(SeekFrom::Start(last))?;
            Read::take(&*file, length - last).read_to_end(&mut end)?;
            if length > 0 && end != XML_END.as_bytes() {
                return Err(io::Error::other("it does not end like an XML log of Stepwell's; name a new file"));
            }
            file.seek(SeekFrom::Start(last))?;
            file.write_all([if length == 0 { XML_START } else { "" }, records, XML_END].concat().as_bytes())
        })
    }
}

impl Sink for XmlFile {
    fn write(&mut self, events: &[Event], origin: &Origin) -> io::Result<()> {
        let mut records = String::new();
        for event in events {
            records += "  <record>";
            for (column, field) in COLUMNS.iter().zip(Entry::new(event, origin).fields()) {
                records += &format!("<{column}>{}</{column}>", xml_text(&field));
            }
            records += "</record>\n";
        }
        self.insert(&records)
    }
}

/// XML cannot hold most control characters in any form, so those are spelt out.
fn xml_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(c)),
            _ if is_unsafe(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => escaped.extend(c.escape_default()),
            _ => escaped.push(c),
        }
    }
    escaped
}

impl JsonFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        open(path, OpenOptions::new().append(true)).map(Self)
    }
}

impl Sink for JsonFile {
    fn write(&mut self, events: &[Event], origin: &Origin) -> io::Result<()> {
        let mut lines = Vec::new();
        for event in events {
            event.write_json(origin.run, &mut lines);
            lines.push(b'\n');
        }
        self.0.write_all(&lines)
    }
}
