//! Finding the passwords that authors leave in clear, and keeping them out of all that is written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex_lite::Regex;
use stepwell_model::MASK;

use super::expression::lone_variable;
use super::references::bare;
use super::xml::{Element, is_true};

/// Each has a word without which it cannot match, since looking for that is much quicker. A group is the secret.
const PLACES: [(&[&str], &str); 6] = [
    // In a connection string or a query string.
    (
        &["password", "pwd", "key", "sig"],
        r#"(?i)(?:\A|[;"'?&:]) *(?:database )?(?:password|pwd|accountkey|sharedaccesskey|sig) *= *(?:\{([^}]{3,})\}|"([^"+&\s;),][^"]*)"|'([^'"+\s;][^']*)'|([^;"'\s{?<][^;"\r\n]*))"#,
    ),
    // Assigned in a script, in SQL or in JSON.
    (
        &["pass", "pwd", "secret", "key", "token"],
        r#"(?i)(?:password|passwd|pwd|passphrase|secret|api_?key|(?:access|auth|api)_?token)["'\]]?(?: +as +string| +n?varchar *\(\w+\))? *[:=]\s*[N@]?(?:"([^"+&\s;'),][^"\r\n]*)"|'([^'"+\s][^'\r\n]*)')"#,
    ),
    (&["://"], r#"://[^/\s:@"]+:([^/\s@"]+)@"#),
    (&["credential"], r#"(?i)Credentials?\s*\([^,()]*,\s*@?"([^"]+)""#),
    // On a command line.
    (&[" -p", " /p", " --p"], r#" (?:-U[^\n]{1,200}? -P ?|-P |(?i:[-/]pw|--?password|/password)[ :=])"?([^\s"]+)"#),
    // On that of an archiver, which has a letter for its command.
    (&[" -p"], r#"(?:\A|(?:7za?|rar)(?:\.exe)?"? +)[aextu](?: [^\n]{0,300}?)? -p"?([^\s"]+)"#),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| PLACES.iter().map(|(_, text)| pattern(text)).collect());

/// The variable that an expression puts after `Password=`.
static APPENDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(?:password|pwd) *= *(?:\\"|N?'|\{)?"\s*\+\s*(?:\(DT_[^)]*\)\s*)?@(?:\[([^\]]+)\]|(\w+))"#)
});

/// Compiles one of this crate's own patterns.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

fn in_places(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let likely = PLACES.iter().enumerate().filter(|(_, (words, _))| words.iter().any(|word| lower.contains(word)));
    let found = likely.flat_map(|(index, _)| PATTERNS[index].captures_iter(text));
    found.filter_map(|groups| groups.iter().skip(1).flatten().next().map(|secret| secret.range())).collect()
}

/// Whether a setting or a variable of this name would hold a secret.
pub fn is_secret(name: &str, value: &str) -> bool {
    const ENDINGS: [&str; 17] = [
        "password",
        "passwd",
        "pwd",
        "_pw",
        "_pass",
        "dbpass",
        "ftppass",
        "sqlpass",
        "smtppass",
        "userpass",
        "passphrase",
        "secret",
        "apikey",
        "api_key",
        "accountkey",
        "accesskey",
        "token",
    ];
    let name = name.trim_end_matches(char::is_numeric).to_ascii_lowercase();
    let is_named = ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.contains("password") || name.contains("pwd")) && !value.contains([' ', '\\', '/']);
    is_named && !["", "0", "-1", "true", "false"].iter().any(|switch| value.trim().eq_ignore_ascii_case(switch))
}

/// The child of a variable or a parameter that has its value.
pub fn value_holder(declaration: Element<'_>) -> Option<Element<'_>> {
    let held = || declaration.holder("ParameterValue").or_else(|| declaration.holder("Value"));
    declaration.child("VariableValue").or_else(held)
}

/// Whether the element's text is a secret, by what the element says of itself.
pub fn holds_secret(element: Element<'_>) -> bool {
    let names = [element.tag(), element.attribute("Name"), element.attribute("name")];
    is_true(element.attribute("Sensitive"))
        || element.tag() != "PropertyExpression" && names.iter().any(|name| is_secret(name, element.text()))
}

/// The variables and parameters that expressions use as passwords, as they are named there.
pub fn used_as_passwords(root: Element<'_>) -> Vec<&str> {
    let mut names = Vec::new();
    for element in root.descendants() {
        if element.tag() == "PropertyExpression" && element.attribute("Name").ends_with("Password") {
            names.extend(lone_variable(element.text()));
        }
        let texts = [element.text(), element.attribute("Expression")];
        for text in texts.into_iter().filter(|text| text.contains('@') && speaks_of_passwords(text)) {
            let found = APPENDED.captures_iter(text).filter_map(|groups| groups.get(1).or(groups.get(2)));
            names.extend(found.map(|name| name.as_str()));
        }
    }
    names
}

pub fn speaks_of_passwords(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    lower.contains("password") || lower.contains("pwd")
}

#[derive(Default)]
pub struct Secrets {
    known: Option<AhoCorasick>,
    /// Of the variables and parameters that are used as passwords, without their namespaces.
    names: HashSet<String>,
}

impl Secrets {
    /// `used_elsewhere` names what other files use as passwords.
    pub fn found_in<'a>(roots: impl Iterator<Item = Element<'a>> + Clone, used_elsewhere: &[String]) -> Self {
        let mut names: HashSet<String> = used_elsewhere.iter().map(|name| bare(name).to_owned()).collect();
        names.extend(roots.clone().flat_map(used_as_passwords).map(|name| bare(name).to_owned()));
        let secrets = Self { known: None, names };
        let mut values: Vec<&str> = Vec::new();
        for element in roots.flat_map(Element::descendants) {
            let holder = secrets.value_of(element).or(holds_secret(element).then_some(element));
            values.extend(holder.filter(|holder| !holder.is_encrypted()).map(Element::text));
            for (name, text) in element.attributes().chain([("", element.text())]) {
                values.extend(is_secret(name, text).then_some(text));
                values.extend(in_places(text).into_iter().map(|range| &text[range]));
            }
        }
        let values =
            values.into_iter().map(str::trim).filter(|value| (3..=1000).contains(&value.len()) && *value != MASK);
        // A short word or number is often a table's name or a constant as well, so it counts only in quotes.
        let sought = values.map(|value| {
            let is_mixed = value.contains(char::is_alphabetic) && !value.chars().all(char::is_alphabetic);
            if is_mixed && value.len() >= 5 || value.len() >= 12 { value.to_owned() } else { format!("\"{value}\"") }
        });
        Self { known: AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(sought).ok(), ..secrets }
    }

    /// The holder of the value of a variable or a parameter that is a secret.
    pub fn value_of<'a>(&self, declaration: Element<'a>) -> Option<Element<'a>> {
        let is_declaration = ["Variable", "PackageParameter", "Parameter"].contains(&declaration.tag());
        let holder = is_declaration.then(|| value_holder(declaration))??;
        let tells =
            |name: &str| is_secret(name, holder.text()) || self.names.contains(name) && !holder.text().is_empty();
        let names = [declaration.get("ObjectName"), declaration.attribute("Name")];
        (declaration.flag("Sensitive") || names.into_iter().any(tells)).then_some(holder)
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.hide(text) != text
    }

    pub fn hide<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut ranges = in_places(text);
        ranges.extend(self.known.iter().flat_map(|known| known.find_iter(text)).map(|found| {
            let quotes = usize::from(text[found.range()].starts_with('"') && text[found.range()].ends_with('"'));
            found.start() + quotes..found.end() - quotes
        }));
        if ranges.is_empty() {
            return Cow::Borrowed(text);
        }
        ranges.sort_by_key(|range| range.start);
        let (mut hidden, mut done) = (String::new(), 0);
        for range in ranges {
            if range.start >= done {
                hidden.extend([&text[done..range.start], MASK]);
            }
            done = done.max(range.end);
        }
        Cow::Owned(hidden + &text[done..])
    }
}
