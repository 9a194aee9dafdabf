//! Which events `/Reporting` and `/ConsoleLog` ask for.

use stepwell_logs::Entry;

use crate::verify::same_guid;

const COLUMNS: &str = "NCOSGXMT";

#[derive(Clone)]
pub struct Reporting {
    levels: String,
    left_out: Vec<String>,
    /// Empty without `/ConsoleLog`.
    columns: String,
    included: Vec<String>,
    excluded: Vec<String>,
}

impl Default for Reporting {
    fn default() -> Self {
        Self { levels: "EWP".into(), left_out: vec![], columns: String::new(), included: vec![], excluded: vec![] }
    }
}

impl Reporting {
    pub(crate) fn set_levels(&mut self, fields: &[String]) -> Result<(), &'static str> {
        let levels = fields[0].to_uppercase();
        if !matches!(&*levels, "N" | "V") && (levels.is_empty() || !levels.chars().all(|c| "EWICDP".contains(c))) {
            return Err("it takes letters out of EWICDP, or N or V alone");
        }
        (self.levels, self.left_out) = (levels, fields[1..].to_vec());
        Ok(())
    }

    pub(crate) fn add_console_log(&mut self, fields: &[String]) -> Result<(), &'static str> {
        let first = fields[0].to_uppercase();
        let (columns, filter) = if matches!(&*first, "I" | "E") { ("", fields) } else { (&*first, &fields[1..]) };
        if !columns.chars().all(|c| COLUMNS.contains(c)) {
            return Err("its columns are letters out of NCOSGXMT");
        }
        match filter.split_first() {
            None => {}
            Some((kind, names)) if kind.eq_ignore_ascii_case("I") => self.included.extend_from_slice(names),
            Some((kind, names)) if kind.eq_ignore_ascii_case("E") => self.excluded.extend_from_slice(names),
            Some(_) => return Err("after its columns come I or E, and names to include or exclude"),
        }
        if !columns.is_empty() || self.columns.is_empty() {
            self.columns = if columns.is_empty() { COLUMNS } else { columns }.to_owned();
        }
        Ok(())
    }

    /// `level` is one of `/Reporting`'s letters.
    pub fn has_level(&self, level: char) -> bool {
        self.levels.contains([level, 'V'])
    }

    pub fn leaves_out(&self, entry: &Entry<'_>) -> bool {
        is_named(entry, &self.left_out)
    }

    /// The letters of the columns to print as a log entry, if any.
    pub fn columns(&self, entry: &Entry<'_>) -> &str {
        let is_wanted =
            (self.included.is_empty() || is_named(entry, &self.included)) && !is_named(entry, &self.excluded);
        if is_wanted { &self.columns } else { "" }
    }
}

fn is_named(entry: &Entry<'_>, names: &[String]) -> bool {
    names.iter().any(|name| {
        name.eq_ignore_ascii_case(&entry.event)
            || name.eq_ignore_ascii_case(entry.source)
            || same_guid(name, &entry.source_id())
    })
}
