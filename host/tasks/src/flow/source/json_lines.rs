//! A file with one JSON object a line.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use stepwell_access::sql::Cell;
use stepwell_expr::{Value, ValueType};
use stepwell_model::Failure;
use stepwell_model::plan::Setting;
use stepwell_model::plan::flow::Encoding;

use super::text::TextFile;
use crate::flow::Assembly;
use crate::flow::coerce::{Scratch, is_canonical_decimal};
use crate::flow::column::{Column, MOST_COLUMNS, check_names, names, position};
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
        for (key, raw) in sample.iter().filter_map(|text| members(text).ok()).flatten() {
            let at = *positions.entry(key.to_string()).or_insert(columns.len());
            columns.extend((at == columns.len()).then(|| Column::new(key, None)));
            columns[at].admit(cell(raw, &mut scratch).unwrap_or(Cell::Null));
        }
        for name in declared {
            if position(names(&columns), name).is_none() {
                positions.insert(name.clone(), columns.len());
                columns.push(Column::new(name, None));
            }
        }
        check_names(&columns, "the file")?;
        let filled = vec![None; columns.len()];
        outlet.begin(columns);
        Ok(Self { positions, filled, line: 0, scratch })
    }

    fn line(&mut self, text: &str, outlet: &mut Outlet) -> Result<(), Failure> {
        self.line += 1;
        match text.trim() {
            "" => Ok(()),
            "[" if self.line == 1 => Err(outlet.shared.failure(1, "the file is a JSON array, not one object a line")),
            text => match self.row(text, outlet) {
                Ok(()) => outlet.end_row(self.line),
                Err(reason) => outlet.reject(Bad::row(reason).at(self.line, text)),
            },
        }
    }

    fn row(&mut self, text: &str, outlet: &mut Outlet) -> Result<(), String> {
        let members = members(text)
            .map_err(|error| format!("the line is not one JSON object (at character {})", error.column()))?;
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
            outlet
                .batch
                .push(cell(raw, &mut self.scratch).ok_or_else(|| format!("the value of `{key}` cannot be read"))?);
        }
        Ok(())
    }
}

/// A number with a fraction is a decimal, which keeps its digits.
fn cell<'a>(raw: &'a RawValue, scratch: &'a mut Scratch) -> Option<Cell<'a>> {
    let text = raw.get();
    Some(match text.as_bytes().first()? {
        b'n' => Cell::Null,
        b't' | b'f' => Cell::Bool(text == "true"),
        b'"' if !text.contains('\\') => Cell::Text(&text[1..text.len() - 1]),
        b'"' => scratch.hold(serde_json::from_str::<String>(text).ok()?.into()),
        b'[' | b'{' => scratch.hold(Value::parse(ValueType::Json, text).ok()?),
        _ if let Ok(number) = text.parse() => Cell::Int64(number),
        _ if is_canonical_decimal(text) => Cell::Decimal(text),
        _ => Cell::Double(text.parse().ok().filter(|number: &f64| number.is_finite())?),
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
            while members.len() <= MOST_COLUMNS
                && let Some((Key(key), raw)) = object.next_entry()?
            {
                members.push((key, raw));
            }
            Ok(members)
        }
    }

    let mut input = serde_json::Deserializer::from_str(text);
    let members = input.deserialize_map(Object)?;
    input.end().map(|()| members)
}
