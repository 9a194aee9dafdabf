//! Users' text made safe for a terminal: it can neither send commands nor pass for one of our lines.

use std::borrow::Cow;

/// Control characters, line separators, and the marks that reorder the text around them.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether it is all printable ASCII, which needs no more care.
pub fn is_plain(text: &str) -> bool {
    // Without a branch for each byte, many are checked at once.
    text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte))
}

/// For a name, or anything else that must stay on one line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe)
}

/// For a message: it keeps its tabs and its lines, and all lines but the first are indented.
pub fn indented(text: &str, indent: usize) -> String {
    let lines: Vec<_> = text.lines().map(|line| escape(line, |c| c != '\t' && is_unsafe(c))).collect();
    lines.join(&format!("\n{:indent$}", ""))
}

fn escape(text: &str, needs_it: impl Fn(char) -> bool) -> Cow<'_, str> {
    if is_plain(text) || !text.contains(&needs_it) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_it(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

#[cfg(test)]
mod tests {
    use super::{indented, one_line};

    #[test]
    fn commands_and_reordering_marks_become_visible() {
        assert_eq!(one_line("é\x1b[2J\u{9b}\u{202e}\n\t"), r"é\u{1b}[2J\u{9b}\u{202e}\n\t");
        assert_eq!(indented("a\tb\r\nc\rd\n", 2), "a\tb\n  c\\rd");
    }
}
