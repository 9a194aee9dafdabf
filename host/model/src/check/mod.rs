//! From files to a plan: reads each package once and resolves every name in it.

mod child;
mod connections;
mod expressions;
mod flow;
mod graph;
mod kind;
mod loops;
mod port;
mod step;
mod tasks;
mod variables;
mod warnings;

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::document::{Extensible, Name, PackageFile, ProjectFile, schema_of};
use crate::plan::{Code, CodeId, Connection, Listed, Package, Place, Plan, Project, Variable};
use crate::{CodeTree, Diagnostic, Limits, Source, Span, Spanned, Supplied};
use variables::Frame;

type Checked<T> = Result<T, Diagnostic>;

/// Loads the package in `file` and all that it calls.
pub fn load(tree: &dyn CodeTree, file: &Path, limits: &Limits) -> Checked<Plan> {
    load_with(tree, file, limits, None)
}

/// Like [`load`], as if the project declared one more connection, unless it does.
pub fn load_with(tree: &dyn CodeTree, file: &Path, limits: &Limits, supplied: Option<&Supplied>) -> Checked<Plan> {
    let mut loader = Loader { tree, limits, found: Found::default() };
    loader.project()?;
    let shared = &mut loader.found.project.connections;
    if let Some(supplied) = supplied.filter(|supplied| shared.position(&supplied.name).is_none()) {
        *shared = shared.iter().cloned().chain([Arc::new(supplied.declare(tree.base(tree.root())))]).collect();
    }
    let package = loader.package(file, None)?;
    let Found { project, code, sources, persistent, .. } = loader.found;
    Ok(Plan { warnings: warnings::find(&package), project, package, code, sources, persistent })
}

struct Loader<'a> {
    tree: &'a dyn CodeTree,
    limits: &'a Limits,
    found: Found,
}

#[derive(Default)]
struct Found {
    project: Project,
    packages: HashMap<PathBuf, Arc<Package>>,
    /// The chain of packages that are being loaded.
    callers: Vec<PathBuf>,
    code: Vec<Code>,
    code_files: HashMap<PathBuf, CodeId>,
    sources: Vec<(PathBuf, Arc<Source>)>,
    persistent: Vec<Arc<Variable>>,
    /// Spent so far, of `limits.package`.
    bytes: usize,
    /// Of the step that is being checked, from the package that was started.
    depth: usize,
}

/// Checks one file.
struct Checker<'a, 'b> {
    loader: &'a mut Loader<'b>,
    source: Arc<Source>,
    file: PathBuf,
    folder: Arc<PathBuf>,
    frames: Vec<Frame>,
    connections: Listed<Connection>,
    /// Of the step that is being checked, within this package.
    path: String,
    in_handler: bool,
    deepest: usize,
}

impl<'b> Loader<'b> {
    fn project(&mut self) -> Checked<()> {
        let file = self.tree.root().join("project.yaml");
        let bytes = match self.tree.read(&file, self.limits.package.bytes()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|error| Diagnostic::new(self.unreadable(&file, &error)))?,
        };
        let (mut checker, project) =
            self.open::<Option<ProjectFile>>(&file, &bytes, || schema_of::<ProjectFile>("project"))?;
        let Some(project) = project else { return Ok(()) };
        let parameters = checker.parameters("$Project", project.parameters)?;
        let connections = checker.declare_connections(project.connections, true)?;
        self.found.project = Project { parameters, connections };
        Ok(())
    }

    fn package(&mut self, file: &Path, caller: Option<&Place>) -> Checked<Arc<Package>> {
        let blame = |message: String| match caller {
            Some(place) => place.error(message),
            None => Diagnostic::new(message),
        };
        if let Some(package) = self.found.packages.get(file) {
            return Ok(package.clone());
        }
        if let Some(first) = self.found.callers.iter().position(|caller| caller == file) {
            let chain = self.found.callers[first..].iter().map(|file| self.tree.name(file) + " -> ");
            return Err(blame(format!("a cycle of packages: {}{}", chain.collect::<String>(), self.tree.name(file))));
        }
        let read = self.tree.read(file, self.limits.package.bytes());
        let bytes = read.map_err(|error| blame(self.unreadable(file, &error)))?;
        self.found.callers.push(file.to_owned());
        let (checker, document) = self.open::<Option<Extensible<PackageFile>>>(file, &bytes, crate::schema)?;
        let Extensible(document) = document.ok_or_else(|| checker.error(0..0, "the package file is empty"))?;
        let package = Arc::new(checker.package(document)?);
        self.found.callers.pop();
        self.found.packages.insert(file.to_owned(), package.clone());
        Ok(package)
    }

    fn unreadable(&self, file: &Path, error: &std::io::Error) -> String {
        format!("cannot read {}: {error}", self.tree.name(file))
    }

    fn open<T: DeserializeOwned>(
        &mut self,
        file: &Path,
        bytes: &[u8],
        schema: fn() -> serde_json::Value,
    ) -> Checked<(Checker<'_, 'b>, T)> {
        let source = Arc::new(Source::from_bytes(self.tree.name(file), bytes)?);
        let room = self.limits.package.bytes().saturating_sub(self.found.bytes);
        let parsed = source.parse_within(room, self.limits.nesting);
        let (document, expanded) = parsed.map_err(|first| source.with_further_mistakes(first, schema))?;
        self.found.bytes += expanded;
        self.found.sources.push((file.to_owned(), source.clone()));
        let checker = Checker {
            source,
            file: file.to_owned(),
            folder: Arc::new(file.parent().unwrap_or(file).to_owned()),
            frames: Vec::new(),
            connections: Listed::default(),
            path: String::new(),
            in_handler: false,
            deepest: self.found.depth,
            loader: self,
        };
        Ok((checker, document))
    }
}

impl Checker<'_, '_> {
    fn package(mut self, mut document: PackageFile) -> Checked<Package> {
        if let Some(format) = document.format.as_ref().filter(|format| format.value != 1) {
            let message = format!("this version of Stepwell reads format 1, not {}", format.value);
            return Err(self.error(format, message));
        }
        let name = document.name.take().unwrap_or_else(|| Spanned {
            value: self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            span: Span::default(),
        });
        let settings = document.take_settings();
        if settings.steps.is_none() {
            return Err(self.error(&name, "a package needs `steps`"));
        }
        self.frames.push(Frame::of(&self.loader.found.project.parameters));
        let parameters = self.parameters("$Package", document.parameters)?;
        let step = self.package_step(name, settings, document.connections)?;
        Ok(Package {
            id: document.id,
            version_id: document.version_id,
            version: document.version.map_or(Ok([1, 0, 0]), |version| self.version(&version))?,
            height: self.deepest - self.loader.found.depth,
            file: self.file,
            parameters,
            connections: self.connections,
            step: Arc::new(step),
        })
    }

    fn version(&self, text: &Name) -> Checked<[i32; 3]> {
        let numbers: Option<Vec<i32>> = text.split('.').map(|part| part.parse().ok().filter(|n| *n >= 0)).collect();
        match numbers {
            Some(numbers) if numbers.len() <= 3 => Ok([0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(0))),
            _ => Err(self.error(text, "a version is up to three numbers, such as 1.2.3")),
        }
    }

    fn error(&self, place: impl Into<Span>, message: impl Into<String>) -> Diagnostic {
        self.source.error(place, message)
    }

    fn place(&self, span: impl Into<Span>) -> Place {
        Place { source: self.source.clone(), span: span.into() }
    }
}
