//! The Python files of a plan. Each is looked for, read and compiled once, however many scripts import it.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stepwell_model::{CodeTree, Diagnostic, Source};

use crate::compiler::{Bytecode, Compiled, Compiler};

/// Reads and pins a file, or says in a whole message why it cannot.
pub type ReadFile<'a> = &'a mut (dyn FnMut(&Path) -> Result<Vec<u8>, String> + Send);

pub struct File {
    /// As messages show it.
    pub name: String,
    /// None if the file is not text.
    pub source: Option<Arc<str>>,
    pub code: Result<Bytecode, Diagnostic>,
}

pub struct Files<'a> {
    tree: &'a dyn CodeTree,
    pub compiler: Compiler<'a>,
    read: HashMap<PathBuf, Arc<File>>,
    present: HashMap<PathBuf, bool>,
    members: HashMap<PathBuf, Vec<String>>,
}

impl<'a> Files<'a> {
    pub fn new(tree: &'a dyn CodeTree, compiler: Compiler<'a>) -> Self {
        Self { tree, compiler, read: HashMap::new(), present: HashMap::new(), members: HashMap::new() }
    }

    /// True also for what is there and cannot be read, so that reading it says why.
    pub fn has(&mut self, file: &Path) -> bool {
        let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::InvalidFilename];
        let look = || !self.tree.read(file, 0).is_err_and(|error| absent.contains(&error.kind()));
        *self.present.entry(file.to_owned()).or_insert_with(look)
    }

    /// The names of the modules and packages in a package's folder. No other folder in it is entered.
    pub fn members(&mut self, package: &Path) -> Result<&[String], String> {
        if !self.members.contains_key(package) {
            let unlisted = |error| format!("cannot list {}: {error}", self.tree.name(package));
            let find = |pattern| self.tree.find(package, pattern).map_err(unlisted);
            let (modules, packages) = (find("*.py")?, find("*/__init__.py")?);
            let modules = modules.iter().map(|file| file.file_stem());
            let names = modules.chain(packages.iter().map(|file| file.parent()?.file_name()));
            let names = names.filter_map(|name| name?.to_str()).filter(|name| *name != "__init__");
            self.members.insert(package.to_owned(), names.map(str::to_owned).collect());
        }
        Ok(&self.members[package])
    }

    pub async fn get(&mut self, path: &Path, read: ReadFile<'_>) -> Result<Arc<File>, String> {
        if let Some(file) = self.read.get(path) {
            return Ok(file.clone());
        }
        let name = self.tree.name(path);
        let file = match Source::from_bytes(name.clone(), &read(path)?) {
            Ok(source) => self.compile(name, source.text(), |part, message| source.error(part, message)).await?,
            Err(mistake) => File { name, source: None, code: Err(mistake) },
        };
        Ok(self.read.entry(path.to_owned()).or_insert(Arc::new(file)).clone())
    }

    pub async fn compile(
        &mut self,
        name: String,
        text: &str,
        blame: impl FnOnce(Range<usize>, String) -> Diagnostic,
    ) -> Result<File, String> {
        let source = text.into();
        let compiled = self.compiler.compile(&source).await;
        let code = match compiled.map_err(|cause| format!("cannot compile {name}: {cause}"))? {
            Compiled::Code(code) => Ok(code),
            Compiled::Mistake { message, line, column } => Err(blame(character(text, line, column), message)),
        };
        Ok(File { name, source: Some(source), code })
    }
}

/// The bytes of the character at that place, or of the last visible one before it.
fn character(text: &str, line: usize, column: usize) -> Range<usize> {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let within = text[start..].chars().take_while(|c| *c != '\n').take(column);
    let mut end = start + within.map(char::len_utf8).sum::<usize>();
    if text[start..end].trim().is_empty() {
        // A mistake of indentation lies before the line's first word.
        end = text.ceil_char_boundary(text.len() - text[start..].trim_start().len() + 1);
    }
    let before = text[..end].trim_end();
    before.floor_char_boundary(before.len().saturating_sub(1))..before.len()
}
