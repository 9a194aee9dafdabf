//! A JavaScript task's source, with every module that it imports.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stepwell_javascript::{INTERPRETER, INTERPRETER_DIGEST, prepare};
use stepwell_model::plan::{Code, CodeOrigin};
use stepwell_model::{Diagnostic, Source, resolve};
use stepwell_sandbox::{Module, Script};

use super::Reader;

pub(super) fn interpreter() -> stepwell_sandbox::Code {
    stepwell_sandbox::Code::interpreter(INTERPRETER, INTERPRETER_DIGEST)
}

/// The files read so far: each is read once, however many scripts import it.
#[derive(Default)]
pub(super) struct Modules(HashMap<PathBuf, Arc<Parsed>>);

struct Parsed {
    module: Module,
    /// Each file that it imports, with the error to give if that cannot be read.
    imports: Vec<(PathBuf, Diagnostic)>,
}

impl Modules {
    pub fn script(&mut self, reader: &mut Reader<'_>, code: &Code) -> Result<Script, Diagnostic> {
        let (entry, parsed) = match &code.origin {
            CodeOrigin::File(file) => {
                (reader.tree.name(file), self.file(reader, file, |cause| code.place.error(cause))?)
            }
            CodeOrigin::Inline { text, first_line } => {
                let name = code.place.source.name();
                let mut parsed = parse(reader, name, text, &code.folder, |part, message| {
                    code.place.error_within(text, part, message)
                })?;
                parsed.module.first_line = *first_line;
                (name.to_owned(), Arc::new(parsed))
            }
        };
        let mut modules = HashMap::from([(entry.clone(), parsed.module.clone())]);
        let mut unread = vec![parsed];
        while let Some(importer) = unread.pop() {
            for (file, place) in &importer.imports {
                if let std::collections::hash_map::Entry::Vacant(slot) = modules.entry(reader.tree.name(file)) {
                    let parsed = self.file(reader, file, |cause| place.clone().saying(cause))?;
                    slot.insert(parsed.module.clone());
                    unread.push(parsed);
                }
            }
        }
        Ok(Script { entry: entry.into(), modules: Arc::new(modules) })
    }

    fn file(
        &mut self,
        reader: &mut Reader<'_>,
        file: &Path,
        blame: impl FnOnce(String) -> Diagnostic,
    ) -> Result<Arc<Parsed>, Diagnostic> {
        if let Some(parsed) = self.0.get(file) {
            return Ok(parsed.clone());
        }
        let bytes = reader.read(file).map_err(blame)?;
        reader.pin(file, blake3::hash(&bytes));
        let source = Source::from_bytes(reader.tree.name(file), &bytes)?;
        let folder = file.parent().unwrap_or(file);
        let parsed = parse(reader, source.name(), source.text(), folder, |part, message| source.error(part, message))?;
        Ok(self.0.entry(file.to_owned()).or_insert(Arc::new(parsed)).clone())
    }
}

fn parse(
    reader: &Reader<'_>,
    name: &str,
    text: &str,
    folder: &Path,
    blame: impl Fn(Range<usize>, String) -> Diagnostic,
) -> Result<Parsed, Diagnostic> {
    let prepared = prepare(name, text).map_err(|error| blame(error.span, error.message))?;
    let (mut names, mut imports) = (HashMap::new(), Vec::new());
    for import in prepared.imports {
        let file = resolve(folder, &import.specifier);
        if file
            .extension()
            .is_none_or(|ending| !["js", "mjs", "json"].map(Into::into).contains(&ending.to_ascii_lowercase()))
        {
            return Err(blame(import.span, "an import names a .js, .mjs or .json file, with its ending".into()));
        }
        if names.insert(import.specifier, reader.tree.name(&file)).is_none() {
            imports.push((file, blame(import.span, String::new())));
        }
    }
    Ok(Parsed { module: Module { source: prepared.source.into(), first_line: 1, imports: names }, imports })
}
