//! One walk over a script that lists its imports and adds calls to the prelude's `__stepwell` hooks.
//!
//! QuickJS, as embedded, tells nobody of a rejection that goes unhandled, nor where a value other than an `Error`
//! was thrown. So each async function becomes a plain one that hands its promise to `track`, and each `throw`
//! passes through `thrown`. No edit adds or removes a line break.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Function, ModuleDeclaration, Program, PropertyKey};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use crate::{Import, Prepared, SyntaxError};

/// These start a source that is not a module, and tell the prelude which kind of function to make of it.
const PLAIN_BODY: &str = "/*plain*/";
const ASYNC_BODY: &str = "/*async*/";
const MODULE: &str = "/*module*/";

pub fn rewrite(program: &Program, is_module: bool) -> Result<Prepared, SyntaxError> {
    let source = program.source_text;
    let mut rewriter = Rewriter { source, is_module, ..Rewriter::default() };
    rewriter.visit_program(program);
    if let Some(error) = rewriter.error {
        return Err(error);
    }
    let form = match (rewriter.is_module, rewriter.top_level_return) {
        (true, Some(span)) => {
            return Err(SyntaxError::new(span, "a script with `import` or `export` cannot `return` at its top level"));
        }
        (true, None) => MODULE,
        (false, _) if source.contains("await") => ASYNC_BODY,
        (false, _) => PLAIN_BODY,
    };

    // The sort is stable, so edits at one place stay in the order of their nesting.
    rewriter.edits.sort_by_key(|(span, _)| span.start);
    let (mut rewritten, mut copied) = (form.to_owned(), 0);
    for (span, text) in rewriter.edits {
        rewritten.extend([&source[copied..span.start as usize], text]);
        copied = span.end as usize;
    }
    rewritten.push_str(&source[copied..]);
    Ok(Prepared { source: rewritten, imports: rewriter.imports })
}

#[derive(Default)]
struct Rewriter<'a> {
    source: &'a str,
    edits: Vec<(Span, &'static str)>,
    imports: Vec<Import>,
    is_module: bool,
    function_depth: usize,
    top_level_return: Option<Span>,
    error: Option<SyntaxError>,
}

impl<'a> Visit<'a> for Rewriter<'_> {
    fn visit_module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        self.is_module = true;
        if let Some(from) = declaration.source() {
            self.import(from.value.as_str(), from.span);
        }
        walk::walk_module_declaration(self, declaration);
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Hashbang(line) => self.edits.push((line.span, "")),
            AstKind::ImportMeta(_) => self.is_module = true,
            AstKind::ImportExpression(call) => self.dynamic_import(&call.source),
            AstKind::ReturnStatement(it) if self.function_depth == 0 => self.top_level_return = Some(it.span),
            // The semicolon keeps a computed name from continuing the field above it.
            AstKind::MethodDefinition(it) => {
                self.method(it.span, &it.key, &it.value, if it.r#static { "" } else { ";" })
            }
            AstKind::ObjectProperty(it) if it.method => {
                if let Expression::FunctionExpression(function) = &it.value {
                    self.method(it.span, &it.key, function, "");
                }
            }
            AstKind::Function(function) => {
                self.function_depth += 1;
                if returns_promise(function) {
                    self.replace_async(Span::new(function.span.start, function.params.span.start), "");
                    self.insert(function.params.span.start, "(){return __stepwell.track((async");
                    self.insert(function.params.span.end, "=>");
                }
            }
            AstKind::ArrowFunctionExpression(arrow) => {
                self.function_depth += 1;
                if arrow.r#async {
                    self.insert(arrow.span.start, "(...__arguments)=>{return __stepwell.track((");
                }
            }
            AstKind::NewExpression(it) if it.callee.is_specific_id("Promise") => {
                self.insert(it.span.start, " __stepwell.track(");
            }
            // QuickJS notes no line for a pattern, so an error in one would get the line of the statement before.
            AstKind::VariableDeclarator(it) if it.init.is_some() && it.id.is_destructuring_pattern() => {
                self.insert(it.span.start, "{}=__stepwell,");
            }
            AstKind::ThrowStatement(it) => self.insert(it.argument.span().start, " __stepwell.thrown(("),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Function(function) => {
                self.function_depth -= 1;
                if returns_promise(function) {
                    self.insert(function.span.end, ")(...arguments))}");
                }
            }
            AstKind::ArrowFunctionExpression(arrow) => {
                self.function_depth -= 1;
                if arrow.r#async {
                    self.insert(arrow.span.end, ")(...__arguments))}");
                }
            }
            AstKind::NewExpression(it) if it.callee.is_specific_id("Promise") => self.insert(it.span.end, ")"),
            AstKind::ThrowStatement(it) => self.insert(it.argument.span().end, "))"),
            _ => {}
        }
    }
}

impl Rewriter<'_> {
    fn insert(&mut self, at: u32, text: &'static str) {
        self.edits.push((Span::empty(at), text));
    }

    fn method(&mut self, method: Span, key: &PropertyKey, function: &Function, replacement: &'static str) {
        if returns_promise(function) {
            self.replace_async(Span::new(method.start, key.span().start), replacement);
        }
    }

    fn replace_async(&mut self, within: Span, replacement: &'static str) {
        if let Some(offset) = within.source_text(self.source).find("async") {
            self.edits.push((Span::sized(within.start + offset as u32, "async".len() as u32), replacement));
        }
    }

    fn dynamic_import(&mut self, argument: &Expression) {
        match argument {
            Expression::StringLiteral(text) => self.import(text.value.as_str(), text.span),
            Expression::TemplateLiteral(template) if let Some(text) = template.single_quasi() => {
                self.import(text.as_str(), template.span);
            }
            _ => self.refuse(argument.span(), "`import()` needs a plain string: all code is read before a run".into()),
        }
    }

    fn import(&mut self, specifier: &str, span: Span) {
        if specifier.starts_with("./") || specifier.starts_with("../") {
            self.imports.push(Import { specifier: specifier.into(), span: span.start as usize..span.end as usize });
        } else {
            let cure = "a script imports only files, by a path that starts with `./` or `../`";
            self.refuse(span, format!("cannot import {specifier:?}: {cure}"));
        }
    }

    fn refuse(&mut self, span: Span, message: String) {
        self.error.get_or_insert(SyntaxError::new(span, message));
    }
}

fn returns_promise(function: &Function) -> bool {
    function.r#async && !function.generator
}
