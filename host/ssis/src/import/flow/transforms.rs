//! The components between a source and a destination.

use std::collections::HashSet;

use stepwell_expr::{Type, ValueType};

use super::components::{Component, Kind};
use super::stream::{Stream, cast_to, data_type, value_type, written};
use crate::import::expression::{Piece, cast, lineage, pieces};
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::{Element, is_true};
use crate::import::yaml::{Map, map};

/// By the Audit component's numbers.
const AUDITED: [&str; 9] = [
    "ExecutionInstanceGUID",
    "PackageID",
    "PackageName",
    "VersionGUID",
    "StartTime",
    "MachineName",
    "UserName",
    "TaskName",
    "TaskID",
];

fn formula(part: Element<'_>) -> &str {
    Some(part.property("Expression")).filter(|text| !text.is_empty()).unwrap_or(part.property("FriendlyExpression"))
}

impl<'a> Translator<'a> {
    pub(super) fn transform(
        &mut self,
        component: &Component<'a>,
        stream: &mut Stream<'a>,
        overrides: &mut Overrides<'a>,
    ) -> Converted<()> {
        match component.kind {
            Kind::Multicast => Ok(()),
            Kind::RowCount => {
                self.writable(component.element.property("VariableName")).map(|index| stream.counters.push(index))
            }
            Kind::ConditionalSplit => self.split(component, stream),
            Kind::Lookup => self.lookup(component, stream, overrides),
            Kind::DerivedColumn | Kind::DataConversion | Kind::CopyColumn | Kind::Audit => {
                self.derive(component, stream)
            }
            _ => Err("it is not a transformation".into()),
        }
    }

    fn derive(&mut self, component: &Component<'a>, stream: &mut Stream<'a>) -> Converted<()> {
        let mut added = Vec::new();
        for column in component.output_columns() {
            let from = |property| format!("#{{{}}}", lineage(column.property(property)));
            let text = match component.kind {
                Kind::DataConversion => from("SourceInputColumnLineageID"),
                Kind::CopyColumn => from("copyColumnId"),
                Kind::Audit => {
                    let item = column
                        .property("LineageItemSelected")
                        .parse()
                        .ok()
                        .and_then(|number: usize| AUDITED.get(number));
                    format!("@[System::{}]", item.ok_or("it audits something unknown")?)
                }
                _ => formula(column).to_owned(),
            };
            added.push((column, self.fitted(&text, column, column, component.kind == Kind::DataConversion, stream)?));
        }
        let mut replaced = Vec::new();
        for column in component.input_columns().into_iter().filter(|column| !formula(*column).is_empty()) {
            let (name, declaration) = stream.at(stream.position(column.attribute("lineageId"))?);
            replaced.push((
                column,
                name,
                declaration,
                self.fitted(formula(column), declaration, column, false, stream)?,
            ));
        }

        // Each of SSIS's expressions sees the row as it came; each of a `derive` sees the results before it.
        let (mut read_later, mut is_still_read) = (HashSet::new(), Vec::new());
        for (column, ..) in replaced.iter().rev() {
            is_still_read.push(read_later.contains(column.attribute("lineageId")));
            read_later.extend(
                pieces(formula(*column))
                    .into_iter()
                    .filter_map(|piece| if let Piece::Column(own) = piece { Some(own) } else { None }),
            );
        }
        let mut derived = Map::default();
        added.into_iter().for_each(|(column, text)| derived.set(&stream.add_output(column), text));
        for ((column, name, declaration, text), is_still_read) in
            replaced.into_iter().zip(is_still_read.into_iter().rev())
        {
            let name = if is_still_read { stream.add(&name, declaration) } else { name };
            stream.link(column, &name);
            derived.set(&name, text);
        }
        stream.push(component.name(), "derive", derived);
        Ok(())
    }

    /// An expression with the type of `declaration`. `column` says whether text that is too long is cut.
    fn fitted(
        &mut self,
        text: &str,
        declaration: Element<'a>,
        column: Element<'a>,
        always_casts: bool,
        stream: &Stream<'a>,
    ) -> Converted<String> {
        let (of, wanted) = (data_type(declaration), value_type(data_type(declaration)));
        let expr = self.translate(text, wanted, Some(stream))?;
        let is_cut = column.attribute("truncationRowDisposition") == "IgnoreFailure"
            && expr.value_type == ValueType::String
            && ["str", "wstr"].contains(&of);
        let length = declaration.integer("length").filter(|_| is_cut);
        let text = length.map_or_else(|| expr.text.clone(), |length| format!("LEFT({}, {length})", expr.text));
        let differs =
            expr.value_type != wanted || wanted == ValueType::Decimal || of == "dbDate" && expr.result != Type::DbDate;
        if !differs && !always_casts {
            return Ok(text);
        }
        Ok(self.translate(&cast(&cast_to(declaration), &text), wanted, Some(stream))?.text)
    }

    /// With one output in use, a Conditional Split is a filter.
    fn split(&mut self, component: &Component<'a>, stream: &mut Stream<'a>) -> Converted<()> {
        let mut cases = component.element.items("output");
        cases.retain(|output| !formula(*output).is_empty() && !is_true(output.property("IsDefaultOut")));
        cases.sort_by_key(|output| output.property("EvaluationOrder").parse::<i64>().ok());
        let mut conditions = Vec::new();
        for case in cases {
            let condition = self.translate(formula(case), ValueType::Bool, Some(stream))?;
            if component.output.is_some_and(|used| used.number() == case.number()) {
                conditions.push(if conditions.is_empty() { condition.text } else { condition.operand() });
                break;
            }
            conditions.push(format!("!{}", condition.operand()));
        }
        if conditions.is_empty() { Ok(()) } else { stream.filter(component.name(), conditions.join(" && ")) }
    }

    fn lookup(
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
        lookup.set("sql", self.query(reference, formula, element.property("SqlCommand"))?);
        _ = component.formula("SqlCommandParam", overrides);
        if !["", "0"].contains(&element.property("CacheType")) {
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
        let dispositions = [Some(*matched), component.input()]
            .map(|part| part.map_or("", |part| part.attribute("errorRowDisposition")));
        let diverts = element.property("NoMatchBehavior") == "1" || dispositions.contains(&"RedirectRow");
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
            self.differs("A key that a lookup has several different rows for is a bad row; SSIS took the first.");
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
            (None, false) => dispositions.contains(&"IgnoreFailure").then_some("keep"),
        };
        lookup.set("match", matches);
        lookup.maybe("take", Some(take));
        lookup.maybe("missing", missing);
        stream.push(component.name(), "lookup", lookup);
        witness.map_or(Ok(()), |witness| stream.filter("", format!("ISNULL({})", written(&witness))))
    }
}
