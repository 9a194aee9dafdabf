//! Property paths, such as `\Package\Load.Variables[User::Rows].Properties[Value]`.

use stepwell_model::Property as Setting;

use crate::parse::strip_prefix;

/// Steps are named as in [`stepwell_model::Override`].
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    Variable(Vec<String>, String),
    Parameter(String),
    Connection(String, Part),
    Setting(Vec<String>, Setting),
    /// It changes nothing that a package does.
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Whole,
    Server,
    Database,
    Login,
}

const SETTINGS: [(&str, Setting); 7] = [
    ("Disable", Setting::Disabled),
    ("MaximumErrorCount", Setting::MaxErrors),
    ("MaxConcurrentExecutables", Setting::MaxConcurrent),
    ("FailParentOnFailure", Setting::FailParent),
    ("FailPackageOnFailure", Setting::FailPackage),
    ("ForceExecutionResult", Setting::ForceResult),
    ("TimeOut", Setting::Timeout),
];

const HANDLERS: [(&str, &str); 8] = [
    ("OnError", "@error"),
    ("OnWarning", "@warning"),
    ("OnInformation", "@information"),
    ("OnProgress", "@progress"),
    ("OnPreExecute", "@pre_execute"),
    ("OnPostExecute", "@post_execute"),
    ("OnTaskFailed", "@task_failed"),
    ("OnVariableValueChanged", "@variable_changed"),
];

const PARTS: [(&str, Part); 5] = [
    ("ConnectionString", Part::Whole),
    ("ServerName", Part::Server),
    ("InitialCatalog", Part::Database),
    ("UserName", Part::Login),
    ("Password", Part::Login),
];

fn look_up<T: Copy>(table: &[(&str, T)], what: &str, name: &str) -> Result<T, String> {
    let found = table.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    found.map(|(_, meaning)| *meaning).ok_or_else(|| {
        let names: Vec<_> = table.iter().map(|(own, _)| *own).collect();
        format!("`{name}` is not {what} here; there are: {}", names.join(", "))
    })
}

/// SSIS writes true as `True`, 1 or -1.
pub fn flag(text: &str) -> Result<bool, String> {
    match &*text.trim().to_lowercase() {
        "true" | "1" | "-1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err("the value is neither True nor False".into()),
    }
}

impl Property {
    pub fn parse(path: &str) -> Result<Self, String> {
        let rest = strip_prefix(path.trim(), r"\Package").filter(|rest| rest.starts_with(['\\', '.']));
        let mut segments = segments(rest.ok_or(r"a path starts with \Package, and ends in a property")?)?;
        let property = match segments.last() {
            Some(&(name, Some(property))) if name.eq_ignore_ascii_case("Properties") => Some(property),
            Some(&(property, None)) => Some(property),
            _ => None,
        };
        segments.truncate(segments.len() - usize::from(property.is_some()));
        let is_value = property.is_none_or(|name| name.eq_ignore_ascii_case("Value"));
        let (mut step, count) = (Vec::new(), segments.len());
        for (position, (name, member)) in (1..).zip(segments) {
            match (&*name.to_lowercase(), member) {
                (_, None) => step.push(name.to_owned()),
                ("eventhandlers", Some(event)) => step.push(look_up(&HANDLERS, "an event", event)?.to_owned()),
                _ if position < count => return Err(format!("nothing lies beneath {name}[...]")),
                ("variables" | "parameters", _) if !is_value => return Err("only its Value can be set".into()),
                ("variables", Some(name)) if !name.starts_with('$') => return Ok(Self::Variable(step, name.into())),
                ("variables" | "parameters", Some(name)) => return Self::parameter(name),
                ("connections", Some(name)) => return Self::connection(name, property.unwrap_or("ConnectionString")),
                _ => return Err(format!("`{name}` is none of Variables, Parameters, Connections and EventHandlers")),
            }
        }
        match property.ok_or("the path ends in no property")? {
            idle if ["Description", "DelayValidation"].iter().any(|own| own.eq_ignore_ascii_case(idle)) => {
                Ok(Self::Idle)
            }
            name => Ok(Self::Setting(step, look_up(&SETTINGS, "a property that can be set", name)?)),
        }
    }

    /// `Name`, `$Project::Name`, or `CM.Connection.Property`.
    pub fn parameter(name: &str) -> Result<Self, String> {
        let scoped =
            ["$Package::", "$Project::"].into_iter().find_map(|scope| Some((scope, strip_prefix(name, scope)?)));
        let (scope, bare) = scoped.unwrap_or(("", name));
        match strip_prefix(bare, "CM.").and_then(|rest| rest.rsplit_once('.')) {
            Some((connection, property)) => Self::connection(connection, property),
            None => Ok(Self::Parameter(format!("{scope}{bare}"))),
        }
    }

    fn connection(name: &str, property: &str) -> Result<Self, String> {
        Ok(Self::Connection(name.to_owned(), look_up(&PARTS, "a property of a connection", property)?))
    }
}

/// Each name after a `\` or a `.`, with what stands in its brackets.
fn segments(mut rest: &str) -> Result<Vec<(&str, Option<&str>)>, &'static str> {
    let mut segments = Vec::new();
    while !rest.is_empty() {
        rest = rest.strip_prefix(['\\', '.']).ok_or(r"a `]` is followed by neither `.` nor `\`")?;
        let name;
        (name, rest) = rest.split_at(rest.find(['\\', '.', '[']).unwrap_or(rest.len()));
        let mut member = None;
        if rest.starts_with('[') {
            let mut depth = 0;
            let closing = rest.bytes().position(|byte| {
                depth += i32::from(byte == b'[') - i32::from(byte == b']');
                depth == 0
            });
            let closing = closing.ok_or("a `[` is not closed")?;
            (member, rest) = (Some(&rest[1..closing]), &rest[closing + 1..]);
        }
        segments.push((name, member));
    }
    Ok(segments)
}

#[cfg(test)]
mod tests {
    use super::{Part, Property, Setting};

    #[test]
    fn long_and_short_paths_mean_the_same() {
        let steps = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
        let cases = [
            (r"\Package.Variables[User::X].Properties[Value]", Property::Variable(vec![], "User::X".into())),
            (r"\package\My Task.variables[X].value", Property::Variable(steps(&["My Task"]), "X".into())),
            (r"\Package.Variables[$project::P]", Property::Parameter("$Project::P".into())),
            (r"\Package.Parameters[P].Value", Property::Parameter("P".into())),
            (r"\Package.Connections[a.b[1]].ServerName", Property::Connection("a.b[1]".into(), Part::Server)),
            (r"\Package.A\B.Disable", Property::Setting(steps(&["A", "B"]), Setting::Disabled)),
            (
                r"\Package.EventHandlers[OnError]\A.TimeOut",
                Property::Setting(steps(&["@error", "A"]), Setting::Timeout),
            ),
        ];
        for (path, meaning) in cases {
            assert_eq!(Property::parse(path), Ok(meaning), "{path}");
            // No part of a path may panic.
            (0..path.len()).for_each(|end| drop(Property::parse(&path[..end])));
        }
        for path in [r"Package.Disable", r"\Packages.Disable", r"\Package.Variables[X", r"\Package.Variables[X].Name"] {
            assert!(Property::parse(path).is_err(), "{path}");
        }
    }
}
