//! Sources and destinations in databases.

use std::collections::{HashMap, HashSet};

use super::components::{Component, Kind, key};
use super::stream::Stream;
use crate::import::expression::{Setting, quoted};
use crate::import::tasks::sql_text;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, map};

const TABLE_PROPERTIES: [&str; 4] = ["OpenRowset", "TableOrViewName", "TableName", "BulkInsertTableName"];

/// Each of a part's own columns, with the column of the table or file that it stands for.
pub fn with_externals<'a>(
    part: Option<Element<'a>>,
    columns: Vec<Element<'a>>,
) -> Vec<(Element<'a>, Option<Element<'a>>)> {
    let externals: HashMap<_, _> = externals(part).into_iter().map(|external| (key(external), external)).collect();
    columns
        .into_iter()
        .map(|column| (column, externals.get(column.attribute("externalMetadataColumnId")).copied()))
        .collect()
}

fn externals(part: Option<Element<'_>>) -> Vec<Element<'_>> {
    part.map(|part| part.items("externalMetadataColumn")).unwrap_or_default()
}

impl<'a> Translator<'a> {
    pub(super) fn source(
        &mut self,
        source: &Component<'a>,
        stream: &mut Stream<'a>,
        overrides: &mut Overrides<'a>,
    ) -> Converted<Map> {
        if source.kind == Kind::FlatFileSource {
            return self.flat_file_source(source, stream);
        }
        let (element, (reference, name)) = (source.element, source.connection());
        let mut from = map! {"connection" => self.database(reference, name)?};
        let used = with_externals(source.output, source.output_columns());
        let has_query = !element.property("SqlCommand").is_empty();
        let table = match (source.kind, element.property("AccessMode")) {
            (Kind::OleDbSource, "1") => Some(Setting::Computed(self.read(element.property("OpenRowsetVariable"))?)),
            (Kind::AdoSource, "0") if element.property("TableOrViewName").is_empty() && has_query => None,
            (_, "0") => Some(self.table(source, overrides)?),
            _ => None,
        };
        // A query gives all its columns, whichever of them the source passed on.
        let own: HashMap<u32, Element> =
            used.iter().filter_map(|(column, external)| Some(((*external)?.number(), *column))).collect();
        let mut given = externals(source.output);
        given.retain(|external| table.is_none() || own.contains_key(&external.number()));
        for external in given {
            stream.add_given(external.attribute("name"), own.get(&external.number()).copied().unwrap_or(external))?;
        }
        for (column, external) in used {
            stream.link(column, external.unwrap_or(column).attribute("name"));
        }
        let formula = source.formula("SqlCommand", overrides);
        // The access mode says which of them counts.
        TABLE_PROPERTIES.into_iter().for_each(|name| _ = source.formula(name, overrides));
        let is_table = table.is_some();
        let sql = match table {
            Some(table) => select(stream, &table, source.kind == Kind::OleDbSource),
            None if source.kind == Kind::OleDbSource && element.property("AccessMode") == "3" => {
                Setting::Computed(self.read(element.property("SqlCommandVariable"))?)
            }
            None => self.query(reference, formula, element.property("SqlCommand"))?,
        };
        let mut names: Vec<&str> =
            element.property("ParameterMapping").split(';').filter_map(|pair| Some(pair.rsplit_once(',')?.1)).collect();
        let saved = match element.property("AccessMode") {
            _ if is_table => "",
            "3" => self.scope.find(element.property("SqlCommandVariable")).map_or("", |own| self.scope.all[own].saved),
            _ => element.property("SqlCommand"),
        };
        if let Setting::Fixed(text) = &sql {
            self.fit_parameters(text, &mut names)?;
        } else if element.property("AccessMode") != "2" {
            // The designer keeps the mapping of an earlier query.
            names.truncate(sql_text::markers(saved));
        }
        stream.footprint.add_query(&sql, saved);
        from.set("sql", sql);
        from.maybe(
            "params",
            Some(names.into_iter().map(|name| self.read(name).map(Setting::Computed)).collect::<Converted<Vec<_>>>()?),
        );
        self.note_timeout(source, overrides);
        Ok(from)
    }

    fn table(&mut self, component: &Component<'a>, overrides: &mut Overrides<'a>) -> Converted<Setting> {
        for name in TABLE_PROPERTIES {
            match self.property(component, name, overrides)? {
                Setting::Fixed(table) if table.is_empty() => {}
                Setting::Fixed(table) if table.trim_start_matches(['[', '"']).starts_with('#') => {
                    return Err("its table is temporary, and each task has a session of its own".into());
                }
                table => return Ok(table),
            }
        }
        Err("it names no table".into())
    }

    fn note_timeout(&mut self, component: &Component<'a>, overrides: &mut Overrides<'a>) {
        let is_set =
            component.kind == Kind::OleDbSource && !["", "0"].contains(&component.element.property("CommandTimeout"));
        if component.formula("CommandTimeout", overrides).is_some() || is_set {
            self.differs("A query's own timeout is left out. The step can have a `timeout`.");
        }
    }

    pub(super) fn destination(
        &mut self,
        destination: &Component<'a>,
        stream: &mut Stream<'a>,
        overrides: &mut Overrides<'a>,
    ) -> Converted<Map> {
        let mut pairs = Vec::new();
        for (column, external) in with_externals(destination.input, destination.input_columns()) {
            if let Some(external) = external {
                pairs.push((external.attribute("name").to_owned(), stream.position(column.attribute("lineageId"))?));
            }
        }
        if pairs.is_empty() {
            return Err("no column is mapped".into());
        }
        let mut to = match destination.kind {
            Kind::FlatFileDestination => self.flat_file_destination(destination, &mut pairs, stream)?,
            _ => self.table_destination(destination, stream, overrides)?,
        };
        let (mut renamed, mut seen) = (Map::default(), HashSet::new());
        let twice: HashSet<usize> =
            pairs.iter().map(|(_, position)| *position).filter(|position| !seen.insert(*position)).collect();
        for (name, position) in &pairs {
            let (own, _) = stream.at(*position);
            if own != *name || twice.contains(position) {
                renamed.set(name, own);
            }
        }
        to.maybe("map", Some(renamed));
        let unused = stream.names().enumerate().filter(|(position, _)| !seen.contains(position));
        to.maybe("drop", Some(unused.map(|(_, name)| name.as_str()).collect::<Vec<_>>()));
        Ok(to)
    }

    fn table_destination(
        &mut self,
        destination: &Component<'a>,
        stream: &mut Stream<'a>,
        overrides: &mut Overrides<'a>,
    ) -> Converted<Map> {
        let (element, (reference, name)) = (destination.element, destination.connection());
        let connection = self.database(reference, name)?;
        let table = match element.property("AccessMode") {
            "1" | "4" => Setting::Computed(self.read(element.property("OpenRowsetVariable"))?),
            "2" => match sql_text::whole_table(element.property("SqlCommand")) {
                Some(table) => Setting::Fixed(table.into()),
                None => return Err("it writes through a query; name the table".into()),
            },
            _ => self.table(destination, overrides)?,
        };
        stream.footprint.table = Some(table.clone());
        let is_set = |name| element.property(name).parse::<i64>().is_ok_and(|number| number > 0);
        if is_set("BulkInsertFirstRow") || is_set("BulkInsertLastRow") {
            return Err("it inserts only some of the rows, by their numbers".into());
        }
        let is_bulk = !element.property("BulkInsertTableName").is_empty();
        if is_bulk || ["3", "4"].contains(&element.property("AccessMode")) {
            self.differs(
                "Unlike a fast load, a flow keeps nulls where a column has a default, keeps mapped identities, \
                 checks constraints, and may fire triggers.",
            );
        }
        let commits = |name| {
            destination.formula(name, overrides).is_some() || is_set(name) && element.property(name) != "2147483647"
        };
        if ["FastLoadMaxInsertCommitSize", "MaxInsertCommitSize", "TransactionSize"].map(commits).contains(&true) {
            self.differs("It commits once, at the end. `commit_every` would commit in batches as SSIS did.");
        }
        _ = destination.formula("BatchSize", overrides);
        self.note_timeout(destination, overrides);
        Ok(map! {"connection" => connection, "table" => table})
    }
}

fn select(stream: &Stream<'_>, table: &Setting, has_brackets: bool) -> Setting {
    let quote = |name: &String| {
        if has_brackets {
            format!("[{}]", name.replace(']', "]]"))
        } else {
            format!("\"{}\"", name.replace('"', "\"\""))
        }
    };
    let columns: Vec<String> = stream.names().map(quote).collect();
    let is_long = columns.iter().map(String::len).sum::<usize>() > 60;
    match table {
        Setting::Fixed(table) if is_long => {
            Setting::Fixed(format!("SELECT\n  {}\nFROM {table}", columns.join(",\n  ")))
        }
        Setting::Fixed(table) => Setting::Fixed(format!("SELECT {} FROM {table}", columns.join(", "))),
        Setting::Computed(table) => {
            Setting::Computed(format!("{} + ({table})", quoted(&format!("SELECT {} FROM ", columns.join(", ")))))
        }
    }
}
