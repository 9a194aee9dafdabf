//! A CSV file as rows of text.

use stepwell_access::sql::Cell;
use stepwell_expr::ValueType;
use stepwell_model::Failure;
use stepwell_model::plan::flow::CsvSource;

use super::fields::{Field, Quoting, Record, Splitter, USUAL_DELIMITERS};
use super::text::TextFile;
use crate::flow::column::{Column, check_names};
use crate::flow::notation::Notation;
use crate::flow::pipe::{self, Outlet, Pipe};
use crate::flow::rejects::Bad;
use crate::flow::{Assembly, failure};

const TITLE: &str = "if a title stands above the header, pass over its lines with `skip`";
/// How far down a file its real header may be.
const TOP_LINES: u64 = 20;

struct Settings {
    delimiter: Option<u8>,
    has_header: bool,
    skip: u32,
    notation: Notation,
    trims: Option<bool>,
    null_text: Option<String>,
    has_quotes: bool,
    has_empty_rows: bool,
    /// Without a header, the first columns get these names.
    names: Vec<String>,
}

impl Assembly<'_> {
    pub(in crate::flow) async fn csv(&self, csv: &CsvSource) -> Result<Pipe, Failure> {
        let attempt = self.attempt;
        let thousands = attempt.evaluate_optional(&csv.thousands)?.map(|mark| mark.0);
        let settings = Settings {
            delimiter: attempt.evaluate_optional(&csv.delimiter)?.map(|delimiter| delimiter.0),
            has_header: attempt.evaluate(&csv.header)?,
            skip: attempt.evaluate(&csv.skip)?,
            notation: Notation { decimal: attempt.evaluate(&csv.decimal)?.0, thousands, is_in_doubt: false },
            trims: attempt.evaluate_optional(&csv.trim)?,
            null_text: attempt.evaluate_optional(&csv.null_text)?,
            has_quotes: attempt.evaluate(&csv.quotes)?,
            has_empty_rows: attempt.evaluate(&csv.empty_rows)?,
            names: self.task.columns.iter().map(|column| column.name.clone()).collect(),
        };
        if thousands == Some(settings.notation.decimal) {
            return Err(failure("`decimal` and `thousands` must differ; `decimal` is a point unless it is given"));
        }
        let (location, encoding) =
            (self.location(&attempt.evaluate(&csv.path)?).await?, attempt.evaluate(&csv.encoding)?);
        pipe::spawn(&self.shared, true, move |outlet| {
            settings.read(TextFile::open(location, encoding.0, &outlet.shared)?, outlet)
        })
    }
}

impl Settings {
    fn read(mut self, mut file: TextFile, outlet: &mut Outlet) -> Result<(), Failure> {
        let given = self.start(&mut file)?;
        let delimiter = given.unwrap_or(b',');
        let splitter = Splitter::new(delimiter, self.has_quotes, self.has_empty_rows);
        let (mut record, mut room) = (Record::default(), String::new());
        let shared = outlet.shared.clone();
        if !splitter.next(&mut file, &mut record, &shared)? {
            let empty = || shared.failure(file.line, "the file ends before its header");
            return if self.has_header { Err(empty()) } else { Ok(()) };
        }
        let columns =
            self.columns(&file.text, &record, delimiter).map_err(|cause| shared.failure(record.line, cause))?;
        if given.is_none()
            && let Some(other) = splitter.rival(&file, record.start, TOP_LINES)
        {
            let other = char::from(other).escape_default();
            let cause = format!(
                "the first lines split at \"{other}\" as well as at \",\"; set `delimiter: \"{other}\"` or `delimiter: \",\"`"
            );
            return Err(shared.failure(record.line, cause));
        }
        check_names(&columns, &format!("{} {}: the header", shared.origin, record.line))?;
        outlet.begin(columns);
        let is_padded = |field: &Field| file.text[field.start..field.end].starts_with(' ');
        let has_padded_header = self.has_header && record.fields.len() > 1 && record.fields[1..].iter().all(is_padded);
        self.trims = self.trims.or(Some(has_padded_header));
        let (columns, header_width, mut is_first) = (outlet.columns.clone(), record.fields.len(), true);
        while is_first && !self.has_header || splitter.next(&mut file, &mut record, &shared)? {
            let text = &file.text;
            let underline = (is_first && self.has_header && is_underline(text, &record, &columns))
                .then(|| "the row only underlines the header; with sqlcmd, leave both out with `-h -1`".into());
            match underline.or_else(|| self.flaw(text, &record, &columns)) {
                None => {
                    record.fields[..columns.len()]
                        .iter()
                        .for_each(|field| outlet.batch.push(self.cell(text, *field, &mut room)));
                    outlet.end_row(record.line)?;
                }
                Some(mut flaw) => {
                    let is_wide = record.fields.len() > columns.len() && !record.has_stray_quote;
                    let lacks_name = is_wide && record.fields.len() <= header_width;
                    if lacks_name {
                        flaw =
                            format!("the row has a value after column {}, where the header's names end", columns.len());
                    }
                    let may_be_header = is_wide && record.line <= TOP_LINES && !has_number(text, &record);
                    // Every row would be rejected, or read under the title's names.
                    if is_first && (columns.len() == 1 || lacks_name && may_be_header) {
                        return Err(shared.failure(record.line, format_args!("{flaw}; {TITLE}")));
                    }
                    if may_be_header {
                        flaw = format!("{flaw}; {TITLE}");
                    }
                    outlet.reject(Bad::row(flaw).at(record.line, &text[record.start..record.end]))?;
                }
            }
            is_first = false;
        }
        Ok(())
    }

    /// Passes over what precedes the header, and gives the delimiter, which Excel's line `sep=;` may name.
    fn start(&self, file: &mut TextFile) -> Result<Option<u8>, Failure> {
        file.read_more()?;
        let first = file.text.split(['\r', '\n']).next().unwrap_or_default();
        let named = match first.trim_matches('"').as_bytes().split_last() {
            Some((named, key)) if key.eq_ignore_ascii_case(b"sep=") => Some(*named),
            _ => None,
        };
        // Windows PowerShell's Export-Csv starts with the rows' type.
        let has_preamble = named.is_some() || first.starts_with("#TYPE ");
        for _ in 0..self.skip.max(has_preamble.into()) {
            if file.next_line()?.is_none() {
                break;
            }
        }
        Ok(self.delimiter.or(named))
    }

    fn columns(&self, text: &str, first: &Record, delimiter: u8) -> Result<Vec<Column>, String> {
        let is_lone = matches!(first.fields[..], [Field { quoting: Quoting::None, .. }]);
        if first.has_stray_quote || is_lone && (self.has_header || self.delimiter.is_none()) {
            let line = &text.as_bytes()[first.start..first.end];
            if let Some(other) = USUAL_DELIMITERS.iter().find(|other| **other != delimiter && line.contains(other)) {
                let [used, other] = [delimiter, *other].map(|byte| char::from(byte).escape_default());
                return Err(format!(
                    "the line does not split at \"{used}\"; set `delimiter: \"{other}\"`, or, {TITLE}"
                ));
            }
        }
        if first.has_stray_quote {
            return Err(format!("text follows a closing quote; {TITLE}"));
        }
        let mut room = String::new();
        let mut names: Vec<String> = match self.has_header {
            true => first.fields.iter().map(|field| unquoted(text, *field, &mut room).trim().to_owned()).collect(),
            false => self.names.clone(),
        };
        while names.pop_if(|name| name.is_empty()).is_some() {}
        if !self.has_header {
            names.resize(names.len().max(first.fields.len()), String::new());
        }
        if names.is_empty() {
            return Err(format!("the header names no column; {TITLE}"));
        }
        let column = |(name, number): (String, usize)| Column {
            notation: Some(self.notation),
            ..Column::new(if name.is_empty() { format!("column{number}") } else { name }, Some(ValueType::String))
        };
        Ok(names.into_iter().zip(1..).map(column).collect())
    }

    #[inline]
    fn flaw(&self, text: &str, record: &Record, columns: &[Column]) -> Option<String> {
        let (fields, wanted) = (&record.fields, columns.len());
        if record.has_stray_quote {
            return Some("text follows a closing quote; a quote within a field is written twice".into());
        }
        if fields
            .get(wanted..)
            .is_none_or(|extra| extra.iter().any(|field| !text[field.start..field.end].trim().is_empty()))
        {
            let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            let (fields, columns) = (counted(fields.len(), "field"), counted(wanted, "column"));
            return Some(format!("the row has {fields} where the file has {columns}"));
        }
        let is_name = |(field, column): (&Field, &Column)| {
            text.as_bytes()[field.start..field.end].trim_ascii() == column.name.as_bytes()
        };
        (self.has_header && (wanted > 1 || record.follows_mark) && fields.iter().zip(columns).all(is_name))
            .then(|| "the row repeats the header".into())
    }

    #[inline]
    fn cell<'a>(&self, text: &'a str, field: Field, room: &'a mut String) -> Cell<'a> {
        if field.quoting != Quoting::None {
            return Cell::Text(unquoted(text, field, room));
        }
        let text = &text[field.start..field.end];
        let text = if self.trims == Some(true) { text.trim() } else { text };
        if self.null_text.as_deref() == Some(text) { Cell::Null } else { Cell::Text(text) }
    }
}

/// Dashes beneath each name, at least as long as it.
fn is_underline(text: &str, record: &Record, columns: &[Column]) -> bool {
    let underlines = |(field, column): (&Field, &Column)| {
        let own = text[field.start..field.end].trim();
        own.len() >= column.name.chars().count() && own.bytes().all(|byte| byte == b'-')
    };
    record.end - record.start > 2 * columns.len() && record.fields.iter().zip(columns).all(underlines)
}

fn has_number(text: &str, record: &Record) -> bool {
    record.fields.iter().any(|field| text[field.start..field.end].trim().parse().is_ok_and(f64::is_finite))
}

fn unquoted<'a>(text: &'a str, field: Field, room: &'a mut String) -> &'a str {
    let text = &text[field.start..field.end];
    if field.quoting != Quoting::Escaped {
        return text;
    }
    room.clear();
    text.split("\"\"").for_each(|piece| room.extend([piece, "\""]));
    &room[..room.len() - 1]
}
