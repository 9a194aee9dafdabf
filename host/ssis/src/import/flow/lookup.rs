//! The Lookup component.

use super::components::{Component, IGNORE, REDIRECT};
use super::stream::{Stream, written};
use crate::import::tasks::sql_text;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::yaml::{Map, map};

impl<'a> Translator<'a> {
    pub(super) fn lookup(
        &mut self,
        component: &Component<'a>,
        stream: &mut Stream<'a>,
        overrides: &mut Overrides<'a>,
    ) -> Converted<()> {
        let (element, outputs) = (component.element, component.element.items("output"));
        if element.property("ConnectionType") == "1" {
            return Err("it looks in a cache file; give it the query that filled the cache".into());
        }
        let (reference, name) = component.connection();
        let mut lookup = map! {"connection" => self.database(reference, name)?};
        let formula = component.formula("SqlCommand", overrides);
        let sql = self.query(reference, formula, element.property("SqlCommand"))?;
        stream.footprint.add_query(&sql, element.property("SqlCommand"));
        lookup.set("sql", sql);
        let computed = component.formula("SqlCommandParam", overrides);
        if !["", "0"].contains(&element.property("CacheType")) {
            if computed.is_some() || !sql_text::matches_by_equality(element.property("SqlCommandParam")) {
                return Err("a query of its own matches each row, and a `lookup` only compares keys".into());
            }
            self.differs("A lookup reads all its rows before the flow starts, and letter case matters in its keys.");
        }

        let (mut matches, mut first_key, mut take) = (Map::default(), None, Map::default());
        for column in
            component.input_columns().into_iter().filter(|one| !one.property("JoinToReferenceColumn").is_empty())
        {
            matches.set(&stream.name(column.attribute("lineageId"))?, column.property("JoinToReferenceColumn"));
            first_key = first_key.or(Some(column));
        }
        let first_key = first_key.ok_or("it matches no column")?;
        let matched = outputs.iter().find(|output| !output.flag("isErrorOut")).ok_or("it has no output")?;
        let dispositions =
            [Some(*matched), component.input].map(|part| part.map_or("", |part| part.attribute("errorRowDisposition")));
        let diverts = element.property("NoMatchBehavior") == "1" || dispositions.contains(&REDIRECT);
        let mut witness = None;
        if component.output.is_some_and(|used| used.number() == matched.number()) {
            for column in
                component.input_columns().into_iter().filter(|one| !one.property("CopyFromReferenceColumn").is_empty())
            {
                take.set(&stream.name(column.attribute("lineageId"))?, column.property("CopyFromReferenceColumn"));
            }
            component
                .output_columns()
                .into_iter()
                .for_each(|one| take.set(&stream.add_output(one), one.property("CopyFromReferenceColumn")));
            self.differs("A key that a lookup has several different rows for is a bad row, and null matches nothing; SSIS took the first.");
        } else if diverts {
            // Only the rows without a match go on.
            let (_, declaration) = stream.at(stream.position(first_key.attribute("lineageId"))?);
            take.set(witness.insert(stream.add("Matched", declaration)), first_key.property("JoinToReferenceColumn"));
        } else {
            return Err("only its errors go on".into());
        }
        let missing = match (&witness, diverts) {
            (Some(_), _) => Some("keep"),
            (None, true) => stream.check_not_counted().map(|()| Some("drop"))?,
            (None, false) => dispositions.contains(&IGNORE).then_some("keep"),
        };
        lookup.set("match", matches);
        lookup.maybe("take", Some(take));
        lookup.maybe("missing", missing);
        stream.push(component.name(), "lookup", lookup);
        witness.map_or(Ok(()), |witness| stream.filter("", format!("ISNULL({})", written(&witness))))
    }
}
