//! A folder of packages into the catalog. A version holds what checking its packages reads, and nothing else.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use stepwell_catalog::check_name;
use stepwell_model::{CodeTree, Diagnostic, Inputs, Limits, Source, Supplied};
use stepwell_signing::{LARGEST_SIGNATURE, signature_file};
use stepwell_tasks::Library;

use crate::folder_tree::FolderTree;
use crate::prepare::check_grants;
use crate::{Rejection, Runner};

/// Folders that hold other people's files, or what a build made.
const PASSED_OVER: [&str; 3] = ["node_modules", "target", "__pycache__"];

pub struct Deployment<'a> {
    pub folder: &'a Path,
    /// `FOLDER/PROJECT`
    pub project: &'a str,
    /// Where the relative paths of connections start, in place of `folder`.
    pub base: Option<&'a Path>,
    /// Tells a job's file, which has `steps` too, from a broken package.
    pub is_job: fn(&Source) -> bool,
}

pub struct Deployed {
    pub version: u64,
    pub packages: Vec<String>,
    pub files: usize,
    pub base: PathBuf,
    /// The YAML files that were not stored, each with the reason.
    pub passed_over: Vec<(String, &'static str)>,
}

/// Keeps the very bytes that were checked.
struct Capture<'a> {
    tree: FolderTree,
    files: &'a Mutex<BTreeMap<PathBuf, Vec<u8>>>,
}

impl Runner {
    /// Stores nothing unless every package is valid.
    pub async fn deploy(&self, deployment: Deployment<'_>) -> Result<Deployed, Rejection> {
        let Deployment { folder, project, base, is_job } = deployment;
        let names = project.split_once('/').ok_or("write it as FOLDER/PROJECT");
        names.and_then(|(folder, name)| check_name(folder).and(check_name(name))).map_err(|cause| {
            Rejection::Usage(Diagnostic::new(format!("`{project}` cannot name a project: {cause}")))
        })?;
        let unreadable = |error| Diagnostic::new(format!("cannot read the folder {}: {error}", folder.display()));
        let root = folder.canonicalize().map_err(|error| Rejection::NotFound(unreadable(error)))?;
        let base = std::path::absolute(base.unwrap_or(&root)).map_err(unreadable)?;
        let (files, mut packages, mut mistakes) = (Mutex::default(), Vec::new(), Vec::new());
        let mut passed_over = Vec::new();
        for file in documents(&root).map_err(unreadable)? {
            if file.is_symlink() {
                passed_over.push((file, "it is a link"));
                continue;
            }
            let tree = Capture { tree: FolderTree::open(&file, Some(&root), None)?, files: &files };
            let checked = match with_steps(&tree.tree) {
                Ok(Some(source)) => match self.check_for_deployment(&tree).await {
                    Err(_) if is_job(&source) => {
                        files.lock().remove(&file);
                        passed_over.push((file.clone(), "it is a job, which `stepwell job apply` stores"));
                        continue;
                    }
                    checked => checked,
                },
                Ok(None) => {
                    passed_over.push((file.clone(), "it has no `steps`"));
                    continue;
                }
                Err(mistake) => Err(mistake.into()),
            };
            match checked {
                Ok(()) => packages.push(within(&root, &file)?),
                Err(rejection) => mistakes.extend(rejection.into_diagnostics()),
            }
        }
        if packages.is_empty() && mistakes.is_empty() {
            mistakes.push(Diagnostic::new(format!("{} holds no package", folder.display())));
        }
        if !mistakes.is_empty() {
            mistakes.dedup_by_key(|mistake| mistake.to_string());
            return Err(Rejection::Refused(mistakes));
        }
        passed_over.retain(|(file, _)| {
            !files.lock().contains_key(file) && file.extension().is_some_and(|end| !end.eq_ignore_ascii_case("json"))
        });
        let shown = |file: PathBuf| file.strip_prefix(&root).unwrap_or(&file).display().to_string();
        let passed_over = passed_over.into_iter().map(|(file, reason)| (shown(file), reason)).collect();
        let files = files.into_inner().into_iter().map(|(file, bytes)| Ok((within(&root, &file)?, bytes)));
        let files: BTreeMap<_, _> = files.collect::<Result<_, Diagnostic>>()?;
        let version = self.catalog()?.deploy(project, &base, &files)?;
        Ok(Deployed { version, packages, files: files.len(), base, passed_over })
    }

    async fn check_for_deployment(&self, tree: &Capture<'_>) -> Result<(), Rejection> {
        let limits = Limits::default();
        // A job may be the one to give it a `target`.
        let plan = stepwell_model::load_with(tree, &tree.tree.package, &limits, Some(&Supplied::target(true)))?;
        check_grants(&plan.needs(&Inputs::default()), None)?;
        Library::load(&plan, tree, &limits, &self.cache, || self.sandbox(&limits)).await?;
        let signature = signature_file(&tree.tree.package);
        match tree.read(&signature, LARGEST_SIGNATURE) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Diagnostic::new(format!("cannot read {}: {error}", tree.name(&signature))).into())
            }
            _ => Ok(()),
        }
    }
}

/// The file's text, if it has `steps`. A JSON file that cannot be a package is taken for data.
fn with_steps(tree: &FolderTree) -> Result<Option<Source>, Diagnostic> {
    #[derive(Deserialize)]
    struct Outline {
        steps: Option<IgnoredAny>,
    }
    let name = tree.name(&tree.package);
    let bytes = tree.read(&tree.package, Limits::default().package.bytes());
    let bytes = bytes.map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")));
    let source = bytes.and_then(|bytes| Source::from_bytes(name, &bytes));
    let outlined = source.and_then(|source| match source.parse::<Outline>() {
        Ok(outline) => Ok(outline.steps.map(|_| source)),
        Err(mistake) if source.text().lines().any(|line| line.starts_with("steps:")) => Err(mistake),
        Err(_) => Ok(None),
    });
    if tree.package.extension().is_some_and(|ending| ending == "json") { outlined.or(Ok(None)) } else { outlined }
}

/// The YAML and JSON files beneath a folder, and links of such names, sorted. Hidden files are passed over.
fn documents(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir()? {
            let entry = entry?;
            let (name, kind) = (entry.file_name().to_string_lossy().to_lowercase(), entry.file_type()?);
            if name.starts_with('.') || PASSED_OVER.contains(&name.as_str()) {
                continue;
            }
            if kind.is_dir() {
                pending.push(entry.path());
            } else if (kind.is_file() || kind.is_symlink())
                && [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
            {
                found.push(entry.path());
            }
        }
    }
    found.sort();
    Ok(found)
}

fn within(root: &Path, file: &Path) -> Result<String, Diagnostic> {
    let path = file.strip_prefix(root).ok().and_then(Path::to_str);
    let path = path.ok_or_else(|| Diagnostic::new(format!("the name of {} is not UTF-8", file.display())))?;
    Ok(path.replace(std::path::MAIN_SEPARATOR, "/"))
}

impl CodeTree for Capture<'_> {
    fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let bytes = self.tree.read(file, limit)?;
        Ok(self.files.lock().entry(file.to_owned()).or_insert(bytes).clone())
    }

    fn find(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        self.tree.find(folder, pattern)
    }

    fn root(&self) -> &Path {
        self.tree.root()
    }

    fn name(&self, file: &Path) -> String {
        self.tree.name(file)
    }
}
