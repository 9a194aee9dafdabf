//! Loading each translated package as a run would, so that none is written that `check` rejects.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use stepwell_model::{CodeTree, Diagnostic, Limits};

use super::package::Translated;
use super::translator::{Context, Translator};

/// Each round gives up one step or declaration. When the rounds have made this many bytes of YAML, the whole package
/// is left to port.
const MOST_WORK: usize = 16 << 20;

pub fn translate(mut context: Context<'_>, earlier: &IndexMap<String, String>) -> Result<Translated, Diagnostic> {
    let (whole, mut work) = (context.root.number(), 0);
    loop {
        let translated = Translator::new(&context).package();
        let tree = Memory([&translated.files, earlier]);
        let file = tree.root().join(&translated.child.file);
        let Err(error) = stepwell_model::load(&tree, &file, &Limits::default()) else { return Ok(translated) };
        let cause = context.secrets.hide(error.message()).into_owned();
        if context.rejected.contains_key(&whole) {
            return Err(Diagnostic::new(format!("{} cannot be made: {cause}", translated.child.file)));
        }
        let line = error.position().filter(|(file, _)| *file == translated.child.file).map_or(0, |(_, line)| line);
        let mut around = translated.origins.iter().filter(|(lines, _)| lines.contains(&line)).map(|(_, step)| *step);
        let step = around.find(|step| !context.rejected.contains_key(step));
        work += translated.files[&translated.child.file].len();
        let step = step.filter(|_| work < MOST_WORK).unwrap_or(whole);
        context.rejected.insert(step, cause);
    }
}

/// Loads the text of a project.yaml, with a package that does nothing.
pub fn project(text: &str) -> Result<(), Diagnostic> {
    let files = [(super::PROJECT_FILE, text), ("empty.yaml", "steps: []")];
    let files = files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    stepwell_model::load(&Memory([&files; 2]), Path::new("/empty.yaml"), &Limits::default()).map(drop)
}

struct Memory<'a>([&'a IndexMap<String, String>; 2]);

impl CodeTree for Memory<'_> {
    fn read(&self, file: &Path, _: usize) -> io::Result<Vec<u8>> {
        let text = self.0.iter().find_map(|files| files.get(&self.name(file)));
        text.map(|text| text.clone().into_bytes()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn find(&self, _: &Path, _: &str) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    fn root(&self) -> &Path {
        Path::new("/")
    }

    fn name(&self, file: &Path) -> String {
        file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
