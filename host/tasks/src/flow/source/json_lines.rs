//! A file with one JSON object a line.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;
use stepwell_access::sql::Cell;
use stepwell_expr::Value;
use stepwell_model::Failure;
use stepwell_model::plan::Setting;
use stepwell_model::plan::flow::Encoding;

use super::text::TextFile;
use crate::flow::Assembly;
use crate::flow::coerce::{Scratch, is_canonical_decimal};
use crate::flow::column::{Column, MOST_COLUMNS, add_declared, check_names, names};
use crate::flow::pipe::{self, Outlet, Pipe};
use crate::flow::rejects::Bad;

/// The keys in this much of the file are its columns.
const SAMPLE: usize = 1 << 20;

type Members<'a> = Vec<(Cow<'a, str>, &'a RawValue)>;

impl Assembly<'_> {
    pub(in crate::flow) async fn json_lines(
        &self,
        path: &Setting<String>,
        encoding: &Setting<Encoding>,
    ) -> Result<Pipe, Failure> {
        let (location, encoding) =
            (self.location(&self.attempt.evaluate(path)?).await?, self.attempt.evaluate(encoding)?);
        let declared: Vec<_> = self.task.columns.iter().map(|column| column.name.clone()).collect();
        pipe::spawn(&self.shared, true, move |outlet| {
            let mut file = TextFile::open(location, encoding.0, &outlet.shared)?;
            let (mut sample, mut size) = (Vec::new(), 0);
            while size < SAMPLE
                && let Some(text) = file.next_line()?
            {
                size += text.len() + 1;
                sample.push(text.to_owned());
            }
            let mut reader = Reader::new(&sample, &declared, outlet)?;
            sample.iter().try_for_each(|text| reader.line(text, outlet))?;
            drop(sample);
            while let Some(text) = file.next_line()? {
                reader.line(text, outlet)?;
            }
            Ok(())
        })
    }
}

struct Reader {
    positions: HashMap<String, usize>,
    /// For each column, the member of the present line that fills it.
    filled: Vec<Option<usize>>,
    line: u64,
    scratch: Scratch,
}

impl Reader {
    fn new(sample: &[String], declared: &[String], outlet: &mut Outlet) -> Result<Self, Failure> {
        let (mut columns, mut positions, mut scratch) = (Vec::<Column>::new(), HashMap::new(), Scratch::default());
        if let Some((line, first)) = (1..).zip(sample).find(|(_, text)| !content(text).is_empty())
            && let Some(cause) = other_layout(content(first))
        {
            return Err(outlet.shared.failure(line, cause));
        }
        for (key, raw) in sample.iter().filter_map(|text| members(content(text)).ok()).flatten() {
            let at = *positions.entry(key.to_string()).or_insert(columns.len());
            columns.extend((at == columns.len()).then(|| Column::new(key, None)));
            columns[at].admit(cell(raw, &mut scratch).unwrap_or(Cell::Null));
        }
        let sampled = columns.len();
        add_declared(&mut columns, declared);
        positions.extend(names(&columns).map(str::to_owned).zip(0..).skip(sampled));
        check_names(&columns, "the file")?;
        let filled = vec![None; columns.len()];
        outlet.begin(columns);
        Ok(Self { positions, filled, line: 0, scratch })
    }

    fn line(&mut self, text: &str, outlet: &mut Outlet) -> Result<(), Failure> {
        self.line += 1;
        match content(text) {
            "" => Ok(()),
            text => match self.row(text, outlet) {
                Ok(()) => outlet.end_row(self.line),
                Err(reason) => outlet.reject(Bad::row(reason).at(self.line, text)),
            },
        }
    }

    fn row(&mut self, text: &str, outlet: &mut Outlet) -> Result<(), String> {
        let members = members(text).map_err(|error| explain(text, &error))?;
        self.filled.fill(None);
        for (index, (key, _)) in members.iter().enumerate() {
            let in_place = outlet.columns.get(index).is_some_and(|column| column.name == *key).then_some(index);
            let at = in_place.or_else(|| self.positions.get(&**key).copied());
            let at = at.ok_or_else(|| {
                format!("the key `{key}` is not in the file's first lines; declare it under `columns`")
            })?;
            if self.filled[at].replace(index).is_some() {
                return Err(format!("the key `{key}` is given twice"));
            }
        }
        if self.filled.is_empty() {
            return Err("the object is empty".into());
        }
        for member in &self.filled {
            let Some((key, raw)) = member.map(|index| &members[index]) else {
                outlet.batch.push(Cell::Null);
                continue;
            };
            outlet.batch.push(
                cell(raw, &mut self.scratch)
                    .map_err(|cause| format!("the value of `{key}` cannot be read: {cause}"))?,
            );
        }
        Ok(())
    }
}

/// Files that were joined keep their byte order marks, and some programs start each record with RS.
#[inline]
fn content(line: &str) -> &str {
    line.trim_start_matches(['\u{feff}', '\u{1e}']).trim()
}

/// Of a JSON document that is spread over lines, a few may be whole objects, and would pass for all its rows.
fn other_layout(first: &str) -> Option<&'static str> {
    let is_open = || serde_json::from_str::<IgnoredAny>(first).is_err_and(|error| error.is_eof());
    if first.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{') || is_open()) {
        return Some("the file is a JSON array, not one object a line");
    }
    (first.ends_with(['{', '[']) && is_open()).then_some("the file spreads its JSON over lines, not one object a line")
}

fn explain(text: &str, error: &serde_json::Error) -> String {
    let rest = text.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let cause = match error.classify() {
        _ if !text.starts_with('{') => "it does not start with `{`".into(),
        Category::Eof => "it is cut short".into(),
        _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => "JSON has no NaN or Infinity".into(),
        _ if rest.starts_with('\'') => "JSON takes only double quotes".into(),
        _ => error.to_string().split(" at line").next().unwrap_or_default().to_owned(),
    };
    let at = text[..text.floor_char_boundary(error.column())].chars().count().max(1);
    format!("the line is not one JSON object (at character {at}): {cause}")
}

/// A number with a fraction is a decimal, which keeps its digits.
fn cell<'a>(raw: &'a RawValue, scratch: &'a mut Scratch) -> Result<Cell<'a>, String> {
    let text = raw.get();
    Ok(match text.as_bytes()[0] {
        b'n' => Cell::Null,
        b't' | b'f' => Cell::Bool(text == "true"),
        b'"' if !text.contains('\\') => Cell::Text(&text[1..text.len() - 1]),
        b'"' => scratch.hold(serde_json::from_str::<String>(text).map_err(|_| "it holds half of a character")?.into()),
        b'[' | b'{' => scratch.hold(text.parse().map(Value::Json).map_err(|_| "it nests too deep")?),
        _ if let Ok(number) = text.parse() => Cell::Int64(number),
        _ if is_canonical_decimal(text) => Cell::Decimal(text),
        _ => {
            Cell::Double(text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("it is too large a number")?)
        }
    })
}

fn members(text: &str) -> serde_json::Result<Members<'_>> {
    #[derive(serde::Deserialize)]
    struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

    struct Object;

    impl<'a> Visitor<'a> for Object {
        type Value = Members<'a>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Members<'a>, A::Error> {
            let mut members = Vec::with_capacity(16);
            while let Some((Key(key), raw)) = object.next_entry()? {
                if members.len() == MOST_COLUMNS {
                    return Err(A::Error::custom(format_args!("it has more than {MOST_COLUMNS} keys")));
                }
                members.push((key, raw));
            }
            Ok(members)
        }
    }

    let mut input = serde_json::Deserializer::from_str(text);
    let members = input.deserialize_map(Object)?;
    input.end().map(|()| members)
}
