//! Delimited files, as a source and as a destination.

use std::collections::{BTreeSet, HashMap, HashSet};

use stepwell_expr::ValueType;

use super::components::Component;
use super::ends::with_externals;
use super::stream::{Stream, cast_to, data_type, is_cut, value_type, written};
use crate::import::connections::Manager;
use crate::import::expression::quoted;
use crate::import::locale;
use crate::import::translator::{Converted, Translator};
use crate::import::xml::{Element, is_true};
use crate::import::yaml::{Map, map};

/// The types that a flow would write as `true`, or with a `T` before the time.
const SPELT_OTHERWISE: [&str; 5] = ["bool", "date", "dbTimeStamp", "dbTimeStamp2", "dbTimeStampOffset"];

/// Reads the escapes of the form `_x002C_`.
fn unescaped(text: &str) -> String {
    let mut parts = text.split("_x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| {
        let escape = part.split_at_checked(4).and_then(|(hex, rest)| {
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, rest.strip_prefix('_')?))
        });
        escape.map_or_else(|| format!("{done}_x{part}"), |(c, rest)| format!("{done}{c}{rest}"))
    })
}

fn encoding(settings: Element<'_>) -> Converted<Option<String>> {
    Ok(Some(match settings.integer("CodePage").unwrap_or(1252) {
        page if settings.flag("Unicode") || page == 1200 => "utf-16".into(),
        65001 => return Ok(None),
        0 | 20127 => "windows-1252".into(),
        page @ (874 | 1250..=1258) => format!("windows-{page}"),
        page @ (28591..=28599 | 28603 | 28605) => format!("iso-8859-{}", page - 28590),
        866 => "ibm866".into(),
        932 => "shift_jis".into(),
        936 | 54936 => "gb18030".into(),
        949 => "euc-kr".into(),
        950 => "big5".into(),
        20866 => "koi8-r".into(),
        page => return Err(format!("a `flow` cannot use the code page {page}").into()),
    }))
}

impl<'a> Translator<'a> {
    fn flat_file(&self, component: &Component<'a>) -> Converted<&'a Manager<'a>> {
        let (reference, name) = component.connection();
        self.manager(reference).or_else(|obstacle| self.manager(name).map_err(|_| obstacle))
    }

    /// The keys that reading and writing share, and the file's columns.
    fn layout(
        &mut self,
        manager: &Manager<'a>,
        is_written: bool,
        has_fractions: bool,
    ) -> Converted<(Map, Vec<Element<'a>>)> {
        let (settings, columns) = (manager.settings(), manager.settings().items("FlatFileColumn"));
        let is_whole_line = settings.get("Format") == "RaggedRight" && columns.len() == 1;
        if !["", "Delimited"].contains(&settings.get("Format")) && !is_whole_line {
            return Err("its columns have fixed widths; cut the lines in a script source".into());
        }
        let mut delimiters: Vec<String> =
            columns.iter().map(|column| unescaped(column.get("ColumnDelimiter"))).collect();
        let ending = delimiters.pop().ok_or("its file has no columns")?;
        delimiters.dedup();
        // A file of one column has no delimiter, so it gets one that text does not hold.
        let delimiter = match &delimiters[..] {
            [] => "\u{1f}",
            [only] if only.len() == 1 && !only.contains(|c: char| c.is_alphanumeric() || "\"\r\n".contains(c)) => only,
            _ => return Err("a `flow` needs one delimiter of one character".into()),
        };
        let ending = if is_written { &ending } else { ending.trim_start_matches(delimiter) };
        if !["", "\r\n", "\n", "\r"].contains(&ending) {
            return Err("its rows do not end with line breaks".into());
        }
        // The designer writes `<none>` in its own language.
        let qualifier = unescaped(settings.get("TextQualifier"));
        let has_quotes = match Some(qualifier.trim()).filter(|own| !own.starts_with('<')).unwrap_or("") {
            "" => false,
            "\"" => true,
            other => return Err(format!("its text qualifier is {other}, and a `flow` has the double quote").into()),
        };
        if has_quotes && !is_written && !columns.iter().all(|column| column.flag("TextQualified")) {
            self.differs("Double quotes are taken off every field; SSIS kept them in some of the columns.");
        }
        let path = self.path_of_manager(manager)?;
        let mut keys = map! {"csv" => self.file(&path, is_written)?};
        keys.maybe("delimiter", (delimiter != ",").then_some(if delimiter == "\t" { "tab" } else { delimiter }));
        keys.comment(if delimiters.is_empty() {
            "Each line is one field, so no text holds this delimiter."
        } else {
            ""
        });
        keys.maybe("quotes", (!is_written && !has_quotes).then_some(false));
        keys.maybe("empty_rows", (!is_written && !delimiters.is_empty()).then_some(true));
        keys.maybe("encoding", encoding(settings)?);
        let has_comma = locale::of(settings).is_some_and(locale::has_decimal_comma);
        keys.maybe("decimal", (has_comma && has_fractions).then_some(","));
        Ok((keys, columns))
    }

    pub(super) fn flat_file_source(&mut self, source: &Component<'a>, stream: &mut Stream<'a>) -> Converted<Map> {
        let manager = self.flat_file(source)?;
        let used = with_externals(source.output, source.output_columns());
        if used.iter().any(|(column, _)| is_true(column.property("UseBinaryFormat"))) {
            return Err("a column is binary or packed; read the file in a script source".into());
        }
        let has_fractions = stream.converts_to_fractions || used.iter().any(|(column, _)| has_fraction(*column));
        let (mut from, columns) = self.layout(manager, false, has_fractions)?;
        self.differs("A blank line is passed over, and one with too few or too many fields is a bad row.");
        let settings = manager.settings();
        let skipped =
            ["HeaderRowsToSkip", "DataRowsToSkip"].map(|name| settings.integer(name).unwrap_or(0).clamp(0, 1 << 30));
        let title_ending = unescaped(settings.get("HeaderRowDelimiter"));
        if skipped[0] > 0 && !title_ending.is_empty() && !title_ending.ends_with(['\r', '\n']) {
            return Err("the rows that it skips do not end with line breaks".into());
        }
        let has_header = settings.flag("ColumnNamesInFirstDataRow");
        from.set("header", false);
        from.comment(if has_header {
            "As in SSIS, the columns go by position, and the file's own header is skipped."
        } else {
            ""
        });
        from.maybe("skip", Some(skipped.iter().sum::<i64>() + i64::from(has_header)).filter(|lines| *lines > 0));
        let keeps_nulls = is_true(source.element.property("RetainNulls"));
        from.maybe("null_text", keeps_nulls.then_some(""));

        let mut outputs: HashMap<&str, Element> =
            used.iter().map(|(column, external)| (external.unwrap_or(*column).attribute("name"), *column)).collect();
        let [mut types, mut zeros, mut cuts, mut named] = <[Map; 4]>::default();
        for column in columns {
            let Some(output) = outputs.remove(column.get("ObjectName")) else {
                types.set(&stream.add(column.get("ObjectName"), column), "string");
                continue;
            };
            let (name, of) = (stream.add_output(output), value_type(data_type(output)));
            types.set(&name, if data_type(output) == "dbDate" { "date".into() } else { of.to_string() });
            if of.is_number() && !keeps_nulls {
                zeros.set(&name, format!("REPLACENULL({}, 0)", written(&name)));
            } else if let Some(length) = output.integer("length").filter(|_| is_cut(output, output)) {
                cuts.set(&name, format!("LEFT({}, {length})", written(&name)));
            } else if of == ValueType::DateTime {
                self.differs("A date in a file is read as 2027-01-31 unless its column has a `format`, and an empty one is null.");
            }
        }
        if let Some(output) = outputs.remove(source.element.property("FileNameColumnName")) {
            let path = self.path_of_manager(manager)?;
            named.set(&stream.add_output(output), path.expr.map_or_else(|| quoted(&path.stored), |expr| expr.text));
            self.differs("The column for the file's name may have the path in another form than SSIS gave.");
        }
        if let Some(name) = outputs.keys().min() {
            return Err(format!("its column {name} is not one of the file's").into());
        }
        stream.push("As in SSIS, an empty number is 0.", "derive", zeros);
        stream.push("As in SSIS, text that is too long is cut.", "derive", cuts);
        stream.push("The file that the rows come from.", "derive", named);
        Ok(from.with("columns", types))
    }

    /// The value of `rejects`, for the destination of an error output.
    pub(super) fn rejects(&mut self, destination: &Component<'a>) -> Converted<Map> {
        let path = self.path_of_manager(self.flat_file(destination)?)?;
        let mut rejects = map! {"csv" => self.file(&path, true)?};
        rejects.maybe("mode", (!is_true(destination.element.property("Overwrite"))).then_some("append"));
        self.differs(format!(
            "{} now gets the bad rows of all the flow, in the columns of `rejects`. A broken constraint fails the step.",
            destination.name()
        ));
        Ok(rejects)
    }

    /// `pairs` has each mapped column of the file with a position in the stream, and is left in the file's order.
    pub(super) fn flat_file_destination(
        &mut self,
        destination: &Component<'a>,
        pairs: &mut Vec<(String, usize)>,
        stream: &mut Stream<'a>,
    ) -> Converted<Map> {
        let manager = self.flat_file(destination)?;
        if !destination.element.property("Header").is_empty() {
            return Err("it writes a text above the rows".into());
        }
        let has_fractions = pairs.iter().any(|(_, position)| has_fraction(stream.at(*position).1));
        let (mut to, columns) = self.layout(manager, true, has_fractions)?;
        to.maybe("header", (!manager.settings().flag("ColumnNamesInFirstDataRow")).then_some(false));
        to.maybe(
            "mode",
            (stream.follows_others || !is_true(destination.element.property("Overwrite"))).then_some("append"),
        );
        to.set("raw", true);
        self.differs("The file's lines end with LF, and a field is quoted just where it needs to be.");

        let (used, mut texts) = (pairs.iter().map(|(_, own)| *own).collect::<BTreeSet<_>>(), Map::default());
        for (name, declaration) in used.into_iter().map(|position| stream.at(position)) {
            if SPELT_OTHERWISE.contains(&data_type(declaration)) {
                texts.set(&name, format!("(DT_WSTR,40){}{}", cast_to(declaration), written(&name)));
            }
        }
        stream.push("As SSIS writes them: True, and 2027-01-31 18:00:00.", "derive", texts);

        // A file has its columns in the flow's order, so one that is out of turn is copied to the end.
        let (mapped, mut copies) = (std::mem::take(pairs).into_iter().collect::<HashMap<_, _>>(), Map::default());
        let in_file: HashSet<&str> = columns.iter().map(|column| column.get("ObjectName")).collect();
        if let Some(name) = mapped.keys().filter(|name| !in_file.contains(name.as_str())).min() {
            return Err(format!("its column {name} is not one of the file's").into());
        }
        for name in columns.iter().map(|column| column.get("ObjectName")) {
            let position = mapped.get(name).copied();
            let in_turn = position.filter(|own| pairs.last().is_none_or(|(_, before)| before < own));
            if in_turn.is_none() {
                let (text, declaration) = position
                    .map(|own| stream.at(own))
                    .map_or(("\"\"".into(), destination.element), |(own, declaration)| (written(&own), declaration));
                copies.set(&stream.add(name, declaration), text);
            }
            pairs.push((name.to_owned(), in_turn.unwrap_or(stream.names().len() - 1)));
        }
        stream.push("The columns in the file's order.", "derive", copies);
        Ok(to)
    }
}

pub fn has_fraction(column: Element<'_>) -> bool {
    matches!(value_type(data_type(column)), ValueType::Decimal | ValueType::Double)
}
