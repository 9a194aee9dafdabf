//! The code of the package that a request names: in folders on this machine, or in the catalog.

use std::io;
use std::path::{Path, PathBuf};

use stepwell_model::CodeTree;

use crate::folder_tree::FolderTree;
use crate::stored_tree::{StoredTree, is_stored};
use crate::{Rejection, Request, Runner};

pub(crate) enum Tree {
    Folder(FolderTree),
    Stored(StoredTree),
}

impl Runner {
    pub(crate) fn tree(&self, request: &Request) -> Result<Tree, Rejection> {
        if is_stored(&request.package) {
            return StoredTree::open(self, &request.package, request.version).map(Tree::Stored);
        }
        let mut tree = FolderTree::open(&request.package, request.root.as_deref(), request.translation.as_ref())?;
        tree.reads = request.reads.clone();
        Ok(Tree::Folder(tree))
    }
}

impl Tree {
    pub fn package(&self) -> &Path {
        match self {
            Self::Folder(tree) => &tree.package,
            Self::Stored(tree) => &tree.package,
        }
    }

    pub fn given_root(&self) -> Option<&Path> {
        if let Self::Folder(tree) = self { tree.given_root() } else { None }
    }

    pub fn stored(&self) -> Option<&stepwell_catalog::ProjectVersion> {
        if let Self::Stored(tree) = self { Some(&tree.version) } else { None }
    }

    pub fn import_warning(&self) -> Vec<stepwell_model::Diagnostic> {
        if let Self::Folder(tree) = self { tree.imported.warnings.clone() } else { Vec::new() }
    }

    pub fn import_notes(&self) -> Vec<String> {
        if let Self::Folder(tree) = self { tree.imported.notes.clone() } else { Vec::new() }
    }

    fn code(&self) -> &dyn CodeTree {
        match self {
            Self::Folder(tree) => tree,
            Self::Stored(tree) => tree,
        }
    }
}

impl CodeTree for Tree {
    fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.code().read(file, limit)
    }

    fn find(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        self.code().find(folder, pattern)
    }

    fn root(&self) -> &Path {
        self.code().root()
    }

    fn name(&self, file: &Path) -> String {
        self.code().name(file)
    }

    fn base(&self, folder: &Path) -> PathBuf {
        self.code().base(folder)
    }
}
