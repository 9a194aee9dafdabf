//! Finds a script's modules by following its imports, so that nothing else beside it is read.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stepwell_model::Diagnostic;
use stepwell_model::plan::Place;

use crate::files::{File, Files, ReadFile};

/// Where `pip install --target` puts packages, beside the script.
const VENDOR: &str = "vendor";
const MOST_MODULES: usize = 10_000;
const MOST_NAME_PARTS: usize = 32;

/// By dotted name. A package without an `__init__.py` has no file.
pub type Index = BTreeMap<String, Option<Arc<File>>>;

pub struct Search<'s, 'a> {
    files: &'s mut Files<'a>,
    read: ReadFile<'s>,
    place: &'s Place,
    index: Index,
    /// Names that a chain of imports leads to come first. A mistake in one of those rejects the package.
    pending: VecDeque<(String, Reach)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Imported,
    /// It only lies in an imported package, which may load it by a computed name.
    Nearby,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(files: &'s mut Files<'a>, read: ReadFile<'s>, place: &'s Place) -> Self {
        Self { files, read, place, index: Index::new(), pending: VecDeque::new() }
    }

    pub async fn run(mut self, folder: &Path, imports: &[String]) -> Result<Index, Diagnostic> {
        self.want(imports, "", Reach::Imported);
        let (roots, mut seen) = ([folder.to_owned(), folder.join(VENDOR)], HashSet::new());
        while let Some((name, reach)) = self.pending.pop_front() {
            if seen.insert(name.clone()) {
                for root in &roots {
                    self.look(root.clone(), &name, reach).await?;
                }
            }
        }
        Ok(self.index)
    }

    fn want(&mut self, imports: &[String], package: &str, reach: Reach) {
        for name in imports.iter().filter_map(|import| absolute(import, package)) {
            match reach {
                Reach::Imported => self.pending.push_front((name, reach)),
                Reach::Nearby => self.pending.push_back((name, reach)),
            }
        }
    }

    /// Adds each package on the way to `wanted`, and the module at which the way ends.
    async fn look(&mut self, mut path: PathBuf, wanted: &str, reach: Reach) -> Result<(), Diagnostic> {
        let is_name = |part: &&str| !part.is_empty() && !part.contains(['/', '\\', '*', '\0']);
        let mut name = String::new();
        for part in wanted.split('.').take_while(is_name).take(MOST_NAME_PARTS) {
            let parent = name.clone();
            name = if parent.is_empty() { part.to_owned() } else { format!("{parent}.{part}") };
            path.push(part);
            let (package, module) = (path.join("__init__.py"), path.with_extension("py"));
            if self.files.has(&package) {
                if self.add(&name, &package, &name, reach).await? {
                    let members = self.files.members(&path).map_err(|message| self.place.error(message))?;
                    self.pending.extend(members.iter().map(|member| (format!("{name}.{member}"), Reach::Nearby)));
                }
            } else if self.files.has(&module) {
                return self.add(&name, &module, &parent, reach).await.map(drop);
            }
        }
        Ok(())
    }

    /// False if the name has its file already.
    async fn add(&mut self, name: &str, path: &Path, package: &str, reach: Reach) -> Result<bool, Diagnostic> {
        if self.index.get(name).is_some_and(Option::is_some) {
            return Ok(false);
        }
        if self.index.len() >= MOST_MODULES {
            return Err(self.place.error(format!("with {name}, the script has more than {MOST_MODULES} modules")));
        }
        let file = self.files.get(path, self.read).await.map_err(|message| self.place.error(message))?;
        match &file.code {
            Ok(code) => self.want(&code.imports, package, reach),
            Err(mistake) if reach == Reach::Imported => return Err(mistake.clone()),
            Err(_) if file.source.is_none() => return Ok(false),
            Err(_) => {}
        }
        for (end, _) in name.match_indices('.') {
            self.index.entry(name[..end].to_owned()).or_default();
        }
        self.index.insert(name.to_owned(), Some(file));
        Ok(true)
    }
}

/// None if a relative import leads out of all packages.
fn absolute(import: &str, package: &str) -> Option<String> {
    let rest = import.trim_start_matches('.');
    let Some(up) = (import.len() - rest.len()).checked_sub(1) else { return Some(import.to_owned()) };
    let base = (0..up).try_fold(package, |package, _| Some(package.rsplit_once('.')?.0))?;
    (!base.is_empty()).then(|| format!("{base}.{rest}"))
}
