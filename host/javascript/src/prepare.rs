//! Checks a source file when its package is loaded, and makes it ready for the interpreter.

use std::ops::Range;
use std::{io, thread};

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{SourceType, Span};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::{child, cost, rewrite};

/// What any calling thread can spare, which saves a short script the start of a thread.
const SPARE_STACK: usize = 256 << 10;

pub type Parsed = Result<Prepared, SyntaxError>;

/// Source for the interpreter. Each line keeps its number.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prepared {
    pub source: String,
    /// In order of appearance. The caller resolves and prepares each in turn.
    pub imports: Vec<Import>,
}

/// A file that a script imports.
#[derive(Clone, Debug, Serialize, Deserialize, PartialEq, Eq)]
pub struct Import {
    /// As written: a path that starts with `./` or `../`, from the importing file's folder.
    pub specifier: String,
    /// Bytes of the original source.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// Bytes of the original source.
    pub span: Range<usize>,
    pub message: String,
}

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span: span.start as usize..span.end as usize, message: message.into() }
    }
}

/// Prepares a script or a module. Only the ending of `name` matters: `.json` is data, `.mjs` is always a module.
pub fn prepare(name: &str, source: &str) -> Result<Prepared, SyntaxError> {
    if name.ends_with(".json") {
        return json_module(source);
    }
    let is_module = name.ends_with(".mjs");
    let parsed = match cost::modest_stack(source) {
        Some(stack) => on_stack(stack, source, is_module),
        None => child::parse(source, is_module),
    };
    parsed.map_err(|cause| SyntaxError { span: 0..0, message: format!("the script cannot be parsed: {cause}") })?
}

pub fn on_stack(stack: usize, source: &str, is_module: bool) -> io::Result<Parsed> {
    if stack <= SPARE_STACK {
        return Ok(javascript(source, is_module));
    }
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(stack + SPARE_STACK);
        let parser = parser.spawn_scoped(scope, || javascript(source, is_module))?;
        parser.join().map_err(|_| io::Error::other("the parser failed"))
    })
}

fn javascript(source: &str, is_module: bool) -> Result<Prepared, SyntaxError> {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, source, SourceType::mjs()).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        let label = error.labels.iter().find(|label| label.primary()).or(error.labels.iter().next());
        let end = source.trim_end().len() as u32;
        let span = label.map(|label| label.span()).filter(|span| span.start < end).unwrap_or(Span::empty(end));
        return Err(SyntaxError::new(span, error.message.as_ref()));
    }
    rewrite::rewrite(&parsed.program, is_module)
}

fn json_module(source: &str) -> Result<Prepared, SyntaxError> {
    let json = source.trim_start_matches('\u{feff}');
    if let Err(error) = serde_json::from_str::<IgnoredAny>(json) {
        let line_start: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = source.floor_char_boundary(source.len() - json.len() + line_start + error.column().saturating_sub(1));
        return Err(SyntaxError { span: at..at, message: format!("invalid JSON: {error}") });
    }
    let source = format!("export default __stepwell.json({})", serde_json::Value::from(json));
    Ok(Prepared { source, imports: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::prepare;
    use crate::cost::modest_stack;

    fn refusal<'a>(name: &str, source: &'a str) -> (&'a str, String) {
        let error = prepare(name, source).unwrap_err();
        (&source[error.span.start..], error.message)
    }

    #[test]
    fn a_syntax_error_points_at_its_token() {
        assert_eq!(refusal("a.js", "let a = 1;\nlet b = ;").0, ";");
        assert_eq!(refusal("a.js", "if (a) {\n\n").0.trim(), "");
        assert_eq!(refusal("a.json", "\u{feff}{\"é\": 1,\n \"b\": ?}").0, "?}");
    }

    #[test]
    fn every_form_of_import_is_listed() {
        let source =
            "import a from './a.js'; export * from './b.js'; export {c} from '../c.js'; () => import(`./d.json`)";
        let imports = prepare("a.js", source).unwrap().imports;
        let found: Vec<_> = imports.iter().map(|import| import.specifier.as_str()).collect();
        assert_eq!(found, ["./a.js", "./b.js", "../c.js", "./d.json"]);
        assert_eq!(&source[imports[0].span.clone()], "'./a.js'");
    }

    #[test]
    fn only_files_named_in_the_source_can_be_imported() {
        assert!(refusal("a.js", "import fs from 'node:fs'").1.contains("./"));
        assert_eq!(refusal("a.js", "await import(name)").0, "name)");
    }

    #[test]
    fn a_module_cannot_return() {
        assert!(prepare("a.js", "return").is_ok());
        assert!(prepare("a.js", "export const f = () => { return 1 }").is_ok());
        assert_eq!(refusal("a.js", "export {}; return").0, "return");
    }

    #[test]
    fn lines_keep_their_numbers() {
        let source = "#!/bin/x\nasync\tfunction f(\na\n)\n{\nthrow a\n}\nconst g = async (\n) =>\nnew Promise(f)\nlast";
        let prepared = prepare("a.js", source).unwrap().source;
        assert_eq!(prepared.lines().position(|line| line == "last"), Some(10));
    }

    #[test]
    fn no_nesting_overflows_the_stack_that_it_is_given() {
        let openers = [
            "(",
            "[",
            "{",
            "(/*)*/",
            "[/*]*/",
            "({a:/*}})*/",
            "`${/*}*/",
            "f(/*)*/",
            "!",
            "- ",
            "a=",
            "a=>",
            "a?b:",
            "a**",
            "a+",
            "a.",
            "new ",
            "if(a)",
            "a:",
            "do ",
            "await ",
            "async a=>",
            "class extends ",
            "a``+",
            "function(){/*}*/(/*)*/",
            "class A{/*}*/static{/*}*/",
            "[/*]*/...",
        ];
        let unclosed = openers.map(|opener| (opener, ""));
        let closed = [("(/*)*/", ")"), ("[", "]"), ("x={a:", "}"), ("async()=>{", "}"), ("a(", ")"), ("`${", "}`")];
        for (open, close) in unclosed.into_iter().chain(closed) {
            let sources = (4..).map(|power| format!("{}a{}", open.repeat(1 << power), close.repeat(1 << power)));
            for source in sources.take_while(|source| modest_stack(source).is_some()) {
                match prepare("a.js", &source) {
                    Ok(prepared) => assert!(prepared.source.len() > source.len()),
                    Err(error) => assert!(close.is_empty() && error.span.start > 0, "{open}: {error}"),
                }
            }
        }
    }
}
