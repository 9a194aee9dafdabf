//! Parts of packages in format 8. A step's `refId` is its name.

pub const TEXT: u8 = 8;
pub const INTEGER: u8 = 3;

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

pub fn package(attributes: &str, parts: &[&str]) -> String {
    let start = r#"<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:ObjectName="P""#;
    format!("{start} {attributes}>{}</DTS:Executable>", parts.concat())
}

pub fn executable(name: &str, attributes: &str, parts: &[&str]) -> String {
    let name = escaped(name);
    format!(
        r#"<DTS:Executable DTS:refId="{name}" DTS:ObjectName="{name}" {attributes}>{}</DTS:Executable>"#,
        parts.concat()
    )
}

pub fn sequence(name: &str, attributes: &str, parts: &[&str]) -> String {
    executable(name, &format!(r#"DTS:ExecutableType="STOCK:SEQUENCE" {attributes}"#), parts)
}

pub fn data(payload: &str) -> String {
    format!("<DTS:ObjectData>{payload}</DTS:ObjectData>")
}

pub fn task(name: &str, payload: &str) -> String {
    executable(name, "", &[&data(payload)])
}

pub fn assignment(expression: &str) -> String {
    data(&format!(r#"<ExpressionTask Expression="{}"/>"#, escaped(expression)))
}

pub fn set(name: &str, expression: &str) -> String {
    executable(name, "", &[&assignment(expression)])
}

/// On the connection manager `db`.
pub fn sql(name: &str, attributes: &str, text: &str) -> String {
    executable(
        name,
        attributes,
        &[&data(&format!(r#"<SqlTaskData Connection="db" SqlStatementSource="{}"/>"#, escaped(text)))],
    )
}

pub fn script(name: &str, attributes: &str, lists: &str, code: &str) -> String {
    let item = format!(r#"<ProjectItem Name="..\..\ScriptMain.cs"><![CDATA[{code}]]></ProjectItem>"#);
    let binary = "<BinaryItem Name=\"a.dll\">TVqQAAMAAAAEAAAA</BinaryItem>";
    executable(
        name,
        attributes,
        &[&data(&format!(r#"<ScriptProject Language="CSharp" {lists}>{item}{binary}</ScriptProject>"#))],
    )
}

pub fn variable(name: &str, code: u8, value: &str) -> String {
    let value = format!(r#"<DTS:VariableValue DTS:DataType="{code}">{}</DTS:VariableValue>"#, escaped(value));
    format!(r#"<DTS:Variable DTS:Namespace="User" DTS:ObjectName="{name}">{value}</DTS:Variable>"#)
}

pub fn formula(property: &str, expression: &str) -> String {
    format!(r#"<DTS:PropertyExpression DTS:Name="{property}">{}</DTS:PropertyExpression>"#, escaped(expression))
}

pub fn manager(name: &str, kind: &str, text: &str, parts: &[&str]) -> String {
    let inner = data(&format!(r#"<DTS:ConnectionManager DTS:ConnectionString="{}"/>"#, escaped(text)));
    let start = r#"<DTS:ConnectionManager xmlns:DTS="www.microsoft.com/SqlServer/Dts""#;
    format!(
        r#"{start} DTS:ObjectName="{name}" DTS:CreationName="{kind}">{}{inner}</DTS:ConnectionManager>"#,
        parts.concat()
    )
}

/// The connection manager `db`.
pub fn sqlite() -> String {
    manager("db", "ODBC", "Driver={SQLite3 ODBC Driver};Database=data/a.db", &[])
}

pub fn constraint(from: &str, to: &str, attributes: &str) -> String {
    format!(r#"<DTS:PrecedenceConstraint DTS:From="{from}" DTS:To="{to}" {attributes}/>"#)
}

pub fn chain(names: &[&str]) -> String {
    names.windows(2).map(|pair| constraint(pair[0], pair[1], "")).collect()
}
