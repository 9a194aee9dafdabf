//! Checks a source file when its package is loaded, and makes it ready for the interpreter.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{SourceType, Span};
use serde::de::IgnoredAny;

use crate::{nesting, rewrite};

/// Source for the interpreter. Each line keeps its number.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub source: String,
    /// In order of appearance. The caller resolves and prepares each in turn.
    pub imports: Vec<Import>,
}

/// A file that a script imports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// As written: a path that starts with `./` or `../`, from the importing file's folder.
    pub specifier: String,
    /// Bytes of the original source.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    nesting::with_enough_stack(source, || javascript(source, name.ends_with(".mjs")))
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
    fn no_nesting_overflows_the_stack() {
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
        for opener in openers {
            for depth in [30, 100, 400, 20_000] {
                let source = format!("{}a", opener.repeat(depth));
                let error = prepare("a.js", &source).err();
                assert!(error.is_none_or(|error| error.span.end <= source.len()), "{opener}");
            }
        }
        for (open, close) in [("(/*)*/", ")"), ("x={a:/*}*/", "}"), ("async()=>{/*}*/", "}"), ("a(/*)*/", ")")] {
            assert!(prepare("a.js", &format!("{}a{}", open.repeat(5000), close.repeat(5000))).is_ok());
        }
        assert!(refusal("a.js", &"[".repeat(100_000)).1.contains("nested"));
        assert!(refusal("a.js", &"!".repeat(10_000_000)).1.contains("too large"));
    }
}
