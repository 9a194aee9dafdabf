//! The parser recurses as deeply as the source nests and has no limit of its own, so it gets a stack that is
//! enough for the worst that the source could hold. Only the part that it uses takes memory.

use std::thread;

use oxc_span::Span;

use crate::SyntaxError;

/// The most stack that one bracket, or one other token, can cost the parser or the walk over its tree.
const STACK_PER_BRACKET: usize = 4096;
const STACK_PER_TOKEN: usize = 768;
/// What any calling thread can spare, which saves a short script the start of a thread.
const SPARE_STACK: usize = 256 << 10;
const MAX_STACK: usize = 1 << 30;
const MAX_BRACKET_DEPTH: usize = 1000;

pub fn with_enough_stack<T: Send>(
    source: &str,
    parse: impl FnOnce() -> Result<T, SyntaxError> + Send,
) -> Result<T, SyntaxError> {
    let stack = worst_stack(source)?;
    if stack <= SPARE_STACK {
        return parse();
    }
    let failed = |cause: &str| SyntaxError::new(Span::empty(0), format!("the script cannot be parsed: {cause}"));
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(stack + SPARE_STACK).spawn_scoped(scope, parse);
        parser.map_err(|error| failed(&error.to_string()))?.join().map_err(|_| failed("the parser failed"))?
    })
}

/// Counts all that might open a level. Strings and comments count too, since only a parser can tell where they end.
fn worst_stack(source: &str) -> Result<usize, SyntaxError> {
    let (mut stack, mut depth, mut in_word) = (0, 0usize, false);
    for (at, byte) in source.bytes().enumerate() {
        let is_letter = byte.is_ascii_alphabetic();
        match byte {
            b'(' | b'[' | b'{' => (stack, depth) = (stack + STACK_PER_BRACKET, depth + 1),
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b',' | b';' | b'"' | b'\'' | b'_' | b'$' => {}
            _ if byte.is_ascii_punctuation() || (is_letter && !in_word) => stack += STACK_PER_TOKEN,
            _ => {}
        }
        in_word = is_letter;
        let refuse = |message| Err(SyntaxError { span: at..at + 1, message });
        if depth > MAX_BRACKET_DEPTH {
            return refuse(format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep"));
        }
        if stack > MAX_STACK {
            return refuse("the script is too large: split it into modules, and keep data in a .json file".into());
        }
    }
    Ok(stack)
}
