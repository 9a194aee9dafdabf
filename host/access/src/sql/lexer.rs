//! Just enough of SQL's lexical rules to tell code from strings, quoted names and comments.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
    SqlServer,
}

/// A word, a quoted string or name, or one symbol. Quotes are part of `text`, so only code can equal a keyword.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
}

impl Token<'_> {
    pub(super) fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub(super) fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    pub(super) fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

/// The tokens of a text. What is left open runs to the end, for the database to complain about.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, at: 0, dialect }
    }

    /// The length of the white space or comment that `rest` starts with.
    fn trivia(&self, rest: &[u8]) -> Option<usize> {
        let ends_line = |byte: &u8| *byte == b'\n' || *byte == b'\r' && self.dialect == Dialect::Postgres;
        match rest {
            [b' ' | b'\t'..=b'\r', ..] => Some(1),
            [0xEF, 0xBB, 0xBF, ..] => Some(3),
            [b'-', b'-', ..] => Some(rest.iter().position(ends_line).unwrap_or(rest.len())),
            [b'/', b'*', ..] => Some(block_comment(rest, self.dialect != Dialect::Sqlite)),
            _ => None,
        }
    }

    fn token(&self, rest: &str) -> usize {
        let bytes = rest.as_bytes();
        match (bytes, self.dialect) {
            ([quote @ (b'\'' | b'"'), ..], _) | ([quote @ b'`', ..], Dialect::Sqlite) => quoted(bytes, *quote, false),
            ([b'[', ..], Dialect::Sqlite | Dialect::SqlServer) => quoted(bytes, b']', false),
            ([b'e' | b'E', b'\'', ..], Dialect::Postgres) => 1 + quoted(&bytes[1..], b'\'', true),
            ([b'$', ..], Dialect::Postgres) => dollar_quoted(rest).unwrap_or(1),
            ([b'?', b'?', ..], Dialect::Postgres) => 2,
            // A number ends where a word starts: SQL Server reads `1COMMIT` as two tokens.
            ([b'0'..=b'9', ..], _) => bytes.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            _ => {
                let sigil = |byte: u8| matches!(byte, b'@' | b'#') && self.dialect == Dialect::SqlServer;
                bytes.iter().take_while(|&&byte| in_word(byte) || byte == b'$' || sigil(byte)).count().max(1)
            }
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        while let Some(length) = self.trivia(&self.text.as_bytes()[self.at..]) {
            self.at += length;
        }
        let rest = Some(&self.text[self.at..]).filter(|rest| !rest.is_empty())?;
        let token = Token { text: &rest[..self.token(rest)], at: self.at };
        self.at = token.end();
        Some(token)
    }
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn block_comment(text: &[u8], nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text[at..] {
            [] => break,
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] if nests => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    at
}

/// A doubled `close` stands for itself.
fn quoted(text: &[u8], close: u8, backslashes: bool) -> usize {
    let mut at = 1;
    loop {
        match text[at..] {
            [] => return at,
            [b'\\', _, ..] if backslashes => at += 2,
            [first, second, ..] if first == close && second == close => at += 2,
            [first, ..] if first == close => return at + 1,
            _ => at += 1,
        }
    }
}

fn dollar_quoted(text: &str) -> Option<usize> {
    let name = text.bytes().skip(1).take_while(|&byte| in_word(byte)).count();
    let tag = text.get(..name + 2).filter(|tag| tag.ends_with('$') && !tag.as_bytes()[1].is_ascii_digit())?;
    Some(text[tag.len()..].find(tag).map_or(text.len(), |body| body + 2 * tag.len()))
}
