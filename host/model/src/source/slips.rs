//! What editors, the clipboard and YAML's own rules do to a file unnoticed.

use super::{Source, Span};
use crate::Diagnostic;

/// Each costs a search of the code, and the first of a folded text is nearly always at fault.
const MOST_COMMENTS: usize = 100;

impl Source {
    /// Without `|`, YAML joins lines, so a comment that starts with `marker` would switch off the code below it.
    pub fn check_comments(&self, span: Span, code: &str, marker: &str) -> Result<(), Diagnostic> {
        let raw = self.raw(span);
        let filled = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
        if filled(raw) <= filled(code) + usize::from(raw.starts_with(['|', '>'])) {
            return Ok(());
        }
        let inner = raw.strip_prefix(['"', '\'']).filter(|_| raw.get(..1) != code.get(..1)).unwrap_or(raw);
        let pairs = inner.lines().map(str::trim).zip(inner.lines().skip(1).map(str::trim));
        let mut commented = pairs
            .filter(|(line, next)| has_comment(line, marker) && !next.is_empty() && !next.starts_with(marker))
            .take(MOST_COMMENTS);
        let is_joined = |(line, next): &(&str, &str)| {
            code.contains(&format!("{line} {}", next.split(['"', '\'', '\\']).next().unwrap_or_default()))
        };
        let Some((line, _)) = commented.find(is_joined) else { return Ok(()) };
        let start = span.range().start + raw.find(line).unwrap_or(0);
        let error =
            self.error(start..start + line.len(), "YAML joins the next line to this one, and so to its comment");
        Err(error.hint("put the code on its own lines after `|`, which keeps line breaks; `>` does not"))
    }

    /// In double quotes, `"C:\new\table"` holds a line break and a tab.
    pub fn check_backslashes(&self, span: Span) -> Result<(), Diagnostic> {
        match is_quoted_windows_path(self.raw(span)) {
            true => Err(self.error(span, format!("this path would lose its backslashes: {BACKSLASHES}"))),
            false => Ok(()),
        }
    }
}

const BACKSLASHES: &str = "in double quotes a backslash starts an escape, so use single quotes or write it twice";

fn is_quoted_windows_path(raw: &str) -> bool {
    matches!(raw.as_bytes(), [b'"', b'C'..=b'Z' | b'c'..=b'e', b':', b'\\', first, second, ..]
        if first.is_ascii_alphabetic() && second.is_ascii_alphanumeric())
}

fn has_comment(line: &str, marker: &str) -> bool {
    let mut quote = None;
    let mut before = ' ';
    line.char_indices().any(|(at, c)| {
        let starts = quote.is_none() && matches!(before, ' ' | '\t' | ';') && line[at..].starts_with(marker);
        match quote {
            None if matches!(c, '"' | '\'' | '`') => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        before = c;
        starts
    })
}

/// For a file that does not parse: what its first bytes show it to be.
pub(super) fn file_hint(text: &str) -> Option<String> {
    let hint = match text.as_bytes() {
        [b'`', b'`', b'`', ..] => "remove the lines of ``` around the YAML",
        [0, _, 0, ..] | [_, 0, _, 0, ..] => "this looks like UTF-16 or UTF-32; save it as UTF-8",
        [b'{', b'\\', b'r', b't', b'f', ..] => "this is rich text; save it as plain text",
        _ if text.lines().any(|line| line.starts_with("<<<<<<< ")) => "the file holds the marks of an unfinished merge",
        _ => return None,
    };
    Some(hint.into())
}

/// For the line at fault: what text copied from a page or a chat brings with it, and is hard to see.
pub(super) fn line_hint(line: &str) -> Option<String> {
    let hint = match line.trim_start_matches(' ') {
        _ if line.starts_with("```") => "remove the lines of ``` around the YAML",
        _ if line.contains('\u{a0}') => "this line has a no-break space; type a plain space in its place",
        _ if line.contains(['\u{200b}', '\u{feff}']) => "this line has an invisible character; type it anew",
        text if text.starts_with('\t') => "indent with spaces, not tabs",
        text if text.starts_with(['–', '—', '•']) => "an item of a list starts with a plain hyphen and a space",
        text if text.starts_with("//") || text.starts_with("/*") => "a comment starts with `#`",
        text if text.starts_with(['“', '”', '‘', '’']) => "this line has curly quotes; type straight ones",
        _ => return None,
    };
    Some(hint.into())
}

/// For a line that has one value, or a list, where keys belong.
pub(super) fn keys_hint(line: &str) -> &'static str {
    match line.trim_start_matches([' ', '-']) {
        text if text.starts_with("retry: ") => "write `retry: {times: 3}`",
        text if text.contains(':') && !text.contains(": ") => "write `key: value`, with a space after the colon",
        _ => "write `{key: value}`, or one `key: value` a line",
    }
}

/// For a syntax error, by the text from its place on.
pub(super) fn syntax_hint(rest: &str) -> Option<String> {
    let hint = match rest.chars().next()? {
        '@' => "put an expression that starts with `@` in single quotes",
        ':' => "put text that has `: ` in quotes, or on its own lines after `|`",
        '*' => "put text that starts with `*`, such as a pattern or a cron expression, in quotes",
        '"' if rest.lines().next()?.contains('\\') => BACKSLASHES,
        _ => return None,
    };
    Some(hint.into())
}
