//! Packages, and the code and connections that they name.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Listed, Setting, Step, Variable};
use crate::{ConnectionKind, ConnectionRequest, Diagnostic, Source, Span};

/// The package that was started, with all that it needs.
#[derive(Debug)]
pub struct Plan {
    pub project: Project,
    pub package: Arc<Package>,
    /// Every script of every package, by [`CodeId`].
    pub code: Vec<Code>,
    /// The project file and each package file.
    pub sources: Vec<(PathBuf, Arc<Source>)>,
    /// The variables with `persist`, of every package.
    pub persistent: Vec<Arc<Variable>>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, Default)]
pub struct Project {
    pub parameters: Listed<Variable>,
    pub connections: Listed<Connection>,
}

#[derive(Debug)]
pub struct Package {
    pub file: PathBuf,
    pub id: Option<String>,
    pub version: [i32; 3],
    pub version_id: Option<String>,
    pub parameters: Listed<Variable>,
    /// Its own, then those of the project that it does not hide, by [`ConnectionId`].
    pub connections: Listed<Connection>,
    /// The package as a container, under the package's name.
    pub step: Arc<Step>,
    /// How deep its steps nest, child packages included.
    pub height: usize,
}

impl Package {
    pub fn connection(&self, id: ConnectionId) -> &Arc<Connection> {
        &self.connections[id.0]
    }

    pub fn connection_named(&self, name: &str) -> Option<ConnectionId> {
        self.connections.position(name).map(ConnectionId)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConnectionId(pub usize);

#[derive(Debug)]
pub struct Connection {
    pub name: String,
    pub description: Option<String>,
    pub kind: ConnectionKind,
    pub address: Setting<String>,
    pub write: bool,
    /// The folder of the file that declares it.
    pub base: PathBuf,
    pub of_project: bool,
    pub place: Place,
}

impl Connection {
    pub fn request(&self, address: String) -> ConnectionRequest {
        ConnectionRequest {
            name: self.name.clone(),
            kind: self.kind,
            address,
            write: self.write,
            base: self.base.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeId(pub usize);

#[derive(Debug)]
pub struct Code {
    pub language: Language,
    pub origin: CodeOrigin,
    /// The folder beneath which its modules are looked for.
    pub folder: Arc<PathBuf>,
    /// Where the package names or holds it.
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    WebAssembly,
    JavaScript,
    Python,
}

#[derive(Debug)]
pub enum CodeOrigin {
    File(PathBuf),
    /// `first_line`, from 1, is where the text starts in the package file.
    Inline {
        text: String,
        first_line: usize,
    },
}

/// Where something is written, for messages made after loading.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span, message)
    }

    /// Points at a part of `text`, which is the value of the scalar that stands here.
    pub fn error_within(&self, text: &str, part: std::ops::Range<usize>, message: impl Into<String>) -> Diagnostic {
        let span = self.source.locate(&crate::Spanned { value: text.to_owned(), span: self.span }, part);
        let end = self.span.range().end;
        let is_cut = self.source.raw(self.span) == text && self.source.raw((end..end + 2).into()) == " #";
        let hint = "YAML ends the text at ` #`, as a comment; put it in single quotes, or on its own lines after `|`";
        self.source.error(span, message).maybe_hint(is_cut.then(|| hint.into()))
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.source.name(), self.source.line(self.span))
    }
}
