//! The worst that parsing a source could cost. The parser has no limits of its own: it recurses as deeply as the
//! source nests, and may read all that follows a `(` twice, to tell whether an arrow function starts there.

/// The most stack that one bracket, or one other token, can cost the parser or the walk over its tree.
const STACK_PER_BRACKET: usize = 4096;
const STACK_PER_TOKEN: usize = 768;
/// A script of about 200 lines stays within both.
const MODEST_STACK: usize = 8 << 20;
const MODEST_READING: usize = 2 << 20;

/// The stack that is certain to be enough, or none if the cost may be more than the host's own process should risk.
pub fn modest_stack(source: &str) -> Option<usize> {
    let (mut stack, mut reading, mut in_word) = (0, source.len(), false);
    // Strings and comments count too, and closing brackets do not, since only a parser can tell which is which.
    for (at, byte) in source.bytes().enumerate() {
        let is_letter = byte.is_ascii_alphabetic();
        match byte {
            b'(' => (stack, reading) = (stack + STACK_PER_BRACKET, reading + source.len() - at),
            b'[' | b'{' => stack += STACK_PER_BRACKET,
            b')' | b']' | b'}' | b',' | b';' | b'"' | b'\'' | b'_' | b'$' => {}
            _ if byte.is_ascii_punctuation() || (is_letter && !in_word) => stack += STACK_PER_TOKEN,
            _ => {}
        }
        in_word = is_letter;
        if stack > MODEST_STACK || reading > MODEST_READING {
            return None;
        }
    }
    Some(stack)
}
