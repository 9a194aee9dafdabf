//! Quotes, fields and command files. No message quotes a word, since any may hold a password.

use std::io::Read;
use std::path::Path;

use stepwell_model::{Diagnostic, Source};

const LARGEST_FILE: u64 = 16 << 20;

/// A command file or a configuration.
pub fn read(file: &Path) -> Result<Source, Diagnostic> {
    let (name, mut bytes) = (file.display().to_string(), Vec::new());
    let read = std::fs::File::open(file).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))? as u64 > LARGEST_FILE {
        return Err(Diagnostic::new(format!("{name} is larger than 16MiB")));
    }
    let source = Source::from_bytes(&name, &bytes).map_err(Diagnostic::without_excerpt)?;
    if source.text().contains('\0') {
        return Err(Diagnostic::new(format!("{name} is neither UTF-8 nor UTF-16 with a byte order mark")));
    }
    Ok(source)
}

/// What stands in the quotes that `text` starts with, and what follows them. None if they are not closed.
fn quoted(text: &str) -> Option<(String, &str)> {
    // SQL Server Agent's form, in which the inner quotes are those meant to outlive the shell.
    if let Some(inner) = text.strip_prefix(r#""\""#)
        && let Some((content, rest)) = inner.split_once('"')
        && let (Some(content), Some(rest)) = (content.strip_suffix('\\'), rest.strip_prefix('"'))
    {
        return Some((content.to_owned(), rest));
    }
    let (mut content, mut rest) = (String::new(), text.strip_prefix('"')?);
    loop {
        let (part, after) = rest.split_once('"')?;
        content += part;
        let Some(more) = after.strip_prefix('"') else { return Some((content, after)) };
        content.push('"');
        rest = more;
    }
}

/// Splits at `;` outside quotes. Quotes count only around a whole field, so JSON keeps its own.
pub fn fields(mut word: &str) -> Vec<String> {
    let mut fields = Vec::new();
    loop {
        let whole = quoted(word).filter(|(_, rest)| rest.is_empty() || rest.starts_with(';'));
        let (field, rest) = whole.unwrap_or_else(|| {
            let (field, rest) = word.split_at(word.find(';').unwrap_or(word.len()));
            (field.to_owned(), rest)
        });
        fields.push(field);
        let Some(rest) = rest.strip_prefix(';') else { return fields };
        word = rest;
    }
}

/// A value of one field, which may hold `;`.
pub fn single(word: &str) -> String {
    quoted(word).filter(|(_, rest)| rest.is_empty()).map_or_else(|| word.to_owned(), |(content, _)| content)
}

/// The fields of a word that has several, which may be quoted together.
pub fn several(word: &str) -> Vec<String> {
    match &fields(word)[..] {
        [together] => fields(together),
        apart => apart.to_vec(),
    }
}

/// A command file's words with their quotes, each after its line number.
pub fn split(source: &Source) -> Result<Vec<(usize, String)>, Diagnostic> {
    let mut words = Vec::new();
    for (number, line) in (1..).zip(source.text().lines()) {
        let open = || Diagnostic::new(format!("{}:{number}: a quote is not closed", source.name()));
        let mut start = line.trim_start();
        while !start.is_empty() {
            let mut rest = start;
            while let Some(c) = rest.chars().next().filter(|c| !c.is_whitespace()) {
                rest = if c == '"' { quoted(rest).ok_or_else(open)?.1 } else { &rest[c.len_utf8()..] };
            }
            words.push((number, start[..start.len() - rest.len()].to_owned()));
            start = rest.trim_start();
        }
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;
    use stepwell_model::Source;

    use super::{fields, several, split};

    #[test]
    fn fields_are_quoted_in_each_way_that_scripts_use() {
        for word in [r#"a b;"c;d""#, r#""a b";"c;d""#, r#""\"a b\"";"\"c;d\"""#, r#""a b;""c;d""""#] {
            assert_eq!(several(word), ["a b", "c;d"], "{word}");
        }
        assert_eq!(fields(r#"x;{"a":1};"";"C:\in\""#), ["x", r#"{"a":1}"#, "", r"C:\in\"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn quoted_fields_come_back_from_a_command_file(given in proptest::collection::vec(r#"[a ;é"=][a ;é"=\\]{0,6}"#, 1..4)) {
            let quoted: Vec<_> = given.iter().map(|field| format!("\"{}\"", field.replace('"', "\"\""))).collect();
            let words = split(&Source::new("f", format!("/Set\r\n {}\r\n", quoted.join(";")))).unwrap();
            prop_assert_eq!((words.len(), words[1].0), (2, 2));
            prop_assert_eq!(fields(&words[1].1), given);
        }
    }
}
