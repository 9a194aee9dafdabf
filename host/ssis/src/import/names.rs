//! Names from a package, made safe for where they go.

use std::collections::HashMap;

/// Gives each name once, whatever its letter case.
#[derive(Clone, Default)]
pub struct Unique(HashMap<String, usize>);

impl Unique {
    pub fn take(&mut self, wanted: &str) -> String {
        let (mut name, key) = (wanted.to_owned(), wanted.to_lowercase());
        let mut number = self.0.get(&key).copied().unwrap_or(1);
        while self.0.contains_key(&name.to_lowercase()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.0.insert(name.to_lowercase(), 1);
        self.0.insert(key, number);
        name
    }
}

fn tidy(name: &str, longest: usize, is_refused: impl Fn(char) -> bool) -> String {
    let name = name[..name.floor_char_boundary(longest)].replace(|c: char| c.is_control() || is_refused(c), "_");
    match name.trim_matches(|c: char| c.is_whitespace() || c == '.') {
        "" => "unnamed".to_owned(),
        name => name.to_owned(),
    }
}

pub fn step(name: &str) -> String {
    tidy(name.trim_start_matches(['@', ' ', '.']), 240, |c| c == '/')
}

/// A connection's name is also the first part of a pattern.
pub fn connection(name: &str) -> String {
    tidy(name, 120, |c| "/\\=*?[]{}\"".contains(c))
}

pub fn column(name: &str) -> String {
    tidy(name, 240, |c| "[]".contains(c))
}

/// One part of a path, on any system.
pub fn file(name: &str) -> String {
    tidy(name, 200, |c| "/\\:*?\"<>|".contains(c))
}

/// Like [`file`], but an ending follows it, so it may end in a space or a dot.
pub fn stem(name: &str) -> String {
    let (tidied, kept) = (file(name), name.trim_end_matches([' ', '.']));
    if tidied == kept { name[..name.floor_char_boundary(200)].to_owned() } else { tidied }
}

/// One that an expression can write after a bare `@`.
pub fn identifier(name: &str) -> String {
    let name = tidy(name, 120, |c| !c.is_alphanumeric());
    if name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
}

/// The last part of a path with either kind of slash.
pub fn leaf(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The name without this ending, in any letter case.
pub fn without<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    own.eq_ignore_ascii_case(ending).then_some(stem)
}

pub fn is_windows_path(text: &str) -> bool {
    matches!(text.as_bytes(), [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..])
}
