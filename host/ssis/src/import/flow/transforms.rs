//! The components between a source and a destination.

use std::collections::{HashMap, HashSet};

use stepwell_expr::{Type, ValueType};

use super::components::{Component, Kind, key};
use super::stream::{Stream, cast_to, data_type, is_cut, value_type, written};
use crate::import::expression::{Piece, cast, lineage, pieces};
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::{Element, is_true};
use crate::import::yaml::Map;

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

/// Its columns are those of the chain's own input, and null where that has none.
fn union<'a>(component: &Component<'a>, stream: &mut Stream<'a>) -> Converted<()> {
    let inputs = component.input_columns().into_iter();
    let inputs: HashMap<_, _> = inputs.map(|one| (lineage(one.property("OutputColumnLineageID")), one)).collect();
    let (mut added, mut used) = (Map::default(), HashSet::new());
    for column in component.output_columns() {
        let input = [column.attribute("lineageId"), key(column)].into_iter().find_map(|own| inputs.get(own));
        match input.map(|input| stream.name(input.attribute("lineageId"))).transpose()? {
            Some(name) if used.insert(name.clone()) => stream.link(column, &name),
            Some(name) => added.set(&stream.add_output(column), written(&name)),
            None => added.set(&stream.add_output(column), format!("NULL{}", cast_to(column))),
        }
    }
    stream.push(component.name(), "derive", added);
    Ok(())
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
            Kind::UnionAll => union(component, stream),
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
        let length = declaration
            .integer("length")
            .filter(|_| expr.value_type == ValueType::String && is_cut(column, declaration));
        let text = length.map_or_else(|| expr.text.clone(), |length| format!("LEFT({}, {length})", expr.text));
        let differs =
            expr.value_type != wanted || wanted == ValueType::Decimal || of == "dbDate" && expr.result != Type::DbDate;
        if !differs && !always_casts {
            return Ok(text);
        }
        Ok(self.translate(&cast(&cast_to(declaration), &text), wanted, Some(stream))?.text)
    }

    /// For each of its outputs, a Conditional Split is a filter.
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
}
