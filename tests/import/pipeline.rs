//! Parts of data flows in format 8. A column's lineage is `Component.Column`; an output is `Component.Out`.

use super::xml::{data, escaped, manager, task};

pub fn properties(pairs: &[(&str, &str)]) -> String {
    let property = |(name, value): &(&str, &str)| format!(r#"<property name="{name}">{}</property>"#, escaped(value));
    format!("<properties>{}</properties>", pairs.iter().map(property).collect::<String>())
}

pub fn component(name: &str, class: &str, settings: &[(&str, &str)], parts: &[&str]) -> String {
    let start = format!(r#"<component refId="{name}" name="{name}" componentClassID="{class}">"#);
    format!("{start}{}{}</component>", properties(settings), parts.concat())
}

pub fn connection(manager: &str) -> String {
    format!(r#"<connection connectionManagerID="{manager}"/>"#)
}

pub fn input(id: &str, columns: &str) -> String {
    format!(r#"<input refId="{id}">{columns}</input>"#)
}

pub fn output(id: &str, attributes: &str, parts: &str) -> String {
    format!(r#"<output refId="{id}" {attributes}>{parts}</output>"#)
}

pub fn input_column(lineage: &str, settings: &[(&str, &str)]) -> String {
    format!(r#"<inputColumn lineageId="{lineage}">{}</inputColumn>"#, properties(settings))
}

pub fn output_column(lineage: &str, of: &str, settings: &[(&str, &str)]) -> String {
    let name = lineage.split_once('.').unwrap().1;
    format!(
        r#"<outputColumn lineageId="{lineage}" name="{name}" dataType="{of}">{}</outputColumn>"#,
        properties(settings)
    )
}

/// With the columns `id`, an integer, and `name`. `parts` has its connection.
pub fn source(name: &str, class: &str, settings: &[(&str, &str)], parts: &[&str]) -> String {
    let column = |(own, of)| {
        format!(
            r#"<outputColumn lineageId="{name}.{own}" name="{own}" dataType="{of}" externalMetadataColumnId="{own}"/>
               <externalMetadataColumn refId="{own}" name="{own}" dataType="{of}"/>"#
        )
    };
    let output = output(&format!("{name}.Out"), "", &[("id", "i4"), ("name", "wstr")].map(column).concat());
    component(name, class, settings, &[&output, &parts.concat()])
}

pub fn query(name: &str, sql: &str) -> String {
    source(name, "Microsoft.OLEDBSource", &[("AccessMode", "2"), ("SqlCommand", sql)], &[&connection("db")])
}

/// Maps these lineages to the columns `id` and `name`.
pub fn destination(name: &str, class: &str, settings: &[(&str, &str)], manager: &str, from: [&str; 2]) -> String {
    let column = |(lineage, own)| {
        format!(
            r#"<inputColumn lineageId="{lineage}" externalMetadataColumnId="{own}"/>
               <externalMetadataColumn refId="{own}" name="{own}"/>"#
        )
    };
    let columns: String = from.into_iter().zip(["id", "name"]).map(column).collect();
    component(name, class, settings, &[&connection(manager), &input(name, &columns)])
}

/// It has the table's name.
pub fn table(name: &str, from: [&str; 2]) -> String {
    destination(name, "Microsoft.OLEDBDestination", &[("AccessMode", "0"), ("OpenRowset", name)], "db", from)
}

/// A manager for a file with the columns `id` and `name`, and no header.
pub fn flat_file(name: &str, path: &str, attributes: &str) -> String {
    let columns = r#"<DTS:FlatFileColumn DTS:ObjectName="id" DTS:ColumnDelimiter=";"/>
                     <DTS:FlatFileColumn DTS:ObjectName="name" DTS:ColumnDelimiter="_x000A_"/>"#;
    let inner = format!(
        r#"<DTS:ConnectionManager DTS:ConnectionString="{path}" {attributes}>{columns}</DTS:ConnectionManager>"#
    );
    manager(name, "FLATFILE", "", &[&data(&inner)])
}

/// The task `Flow`. Each path leads from an output to an input.
pub fn flow(components: &[&str], paths: &[(&str, &str)]) -> String {
    let paths: String = paths.iter().map(|(from, to)| format!(r#"<path startId="{from}" endId="{to}"/>"#)).collect();
    task("Flow", &format!("<pipeline>{}{paths}</pipeline>", components.concat()))
}
