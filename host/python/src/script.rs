//! What the interpreter is handed for one script. `guest-sdk/python/src/_stepwell/modules.py` reads it.

use std::collections::HashMap;
use std::sync::Arc;

use stepwell_model::plan::{Code, CodeOrigin};
use stepwell_model::{CodeTree, Diagnostic, Limits};
use stepwell_sandbox::{Module, Program, Sandbox, Script};

use crate::compiler::Compiler;
use crate::files::{Files, ReadFile};
use crate::modules::Search;
use crate::{Installation, SetupError};

/// No file has this in its name. It names the manifest, separates its fields, and ends the name of a file's bytecode.
const SEPARATOR: &str = "\0";

/// Prepares the Python scripts of one plan.
pub struct Scripts<'a> {
    files: Files<'a>,
}

impl<'a> Scripts<'a> {
    pub async fn new(
        installation: &Installation,
        sandbox: &'a Sandbox,
        tree: &'a dyn CodeTree,
        limits: &Limits,
    ) -> Result<Self, SetupError> {
        let compiler = Compiler::new(installation, sandbox, installation.program(sandbox).await?, limits);
        Ok(Self { files: Files::new(tree, compiler) })
    }

    pub fn interpreter(&self) -> Program {
        self.files.compiler.program.clone()
    }

    pub async fn prepare(&mut self, code: &Code, read: ReadFile<'_>) -> Result<Script, Diagnostic> {
        let place = &code.place;
        let (main, first_line, folder) = match &code.origin {
            CodeOrigin::File(path) => (self.files.get(path, read).await, 1, path.parent().unwrap_or(path)),
            CodeOrigin::Inline { text, first_line } => {
                let blame = |part, message| place.error_within(text, part, message);
                let main = self.files.compile(place.source.name().to_owned(), text, blame).await;
                (main.map(Arc::new), *first_line, code.folder.as_path())
            }
        };
        let main = main.map_err(|message| place.error(message))?;
        let compiled = main.code.clone()?;
        let index = Search::new(&mut self.files, read, place).run(folder, &compiled.imports).await?;

        let first_line = first_line.to_string();
        let mut manifest = vec![&*main.name, &first_line, &compiled.bytecode];
        manifest.extend(index.iter().flat_map(|(name, file)| [&**name, file.as_ref().map_or("", |file| &file.name)]));
        let mut texts = vec![(SEPARATOR.to_owned(), manifest.join(SEPARATOR).into())];
        for file in index.values().flatten().chain([&main]) {
            texts.extend(file.source.clone().map(|source| (file.name.clone(), source)));
            texts.extend(file.code.iter().map(|code| (format!("{}{SEPARATOR}", file.name), code.bytecode.clone())));
        }
        let module = |source| Module { source, first_line: 1, imports: HashMap::new() };
        let modules = texts.into_iter().map(|(name, text)| (name, module(text))).collect();
        Ok(Script { entry: SEPARATOR.into(), modules: Arc::new(modules) })
    }
}
