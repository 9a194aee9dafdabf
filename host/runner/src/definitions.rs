//! Operators' files, read from disk or from the catalog.

use std::io;
use std::path::Path;

use stepwell_access::Proxy;
use stepwell_catalog::{CatalogError, Definition, Kind};
use stepwell_model::{Diagnostic, Source, read_file};

use crate::{Rejection, Runner};

pub fn read_definition(kind: Kind, file: &Path) -> Result<Definition, Rejection> {
    let read = || -> io::Result<_> {
        Ok((read_file(file)?, std::path::absolute(file)?.parent().unwrap_or(file).canonicalize()?))
    };
    let (bytes, base) = read().map_err(|error| {
        Rejection::NotFound(Diagnostic::new(format!("cannot read the {} {}: {error}", kind.name(), file.display())))
    })?;
    let source = Source::from_bytes(file.display().to_string(), &bytes).map_err(Diagnostic::without_excerpt)?;
    Ok(Definition { source, base })
}

/// Whether a word that may be either is meant as a file, and not as a name in the catalog.
pub fn is_file_name(word: &Path) -> bool {
    let ending = word.extension().unwrap_or_default().to_ascii_lowercase();
    word.is_absolute() || word.is_file() || ["yaml", "yml", "json"].iter().any(|known| ending == *known)
}

impl Runner {
    pub fn stored_proxy(&self, name: &str) -> Result<Proxy, Rejection> {
        let Definition { source, base } = self.stored(Kind::Proxy, name)?;
        Ok(Proxy::parse(&source, name, &base).map_err(Diagnostic::without_excerpt)?)
    }

    /// One that is missing refuses the request.
    pub fn stored(&self, kind: Kind, name: &str) -> Result<Definition, Rejection> {
        match self.catalog()?.definition(kind, name, None) {
            Ok((_, definition)) => Ok(definition),
            Err(missing @ CatalogError::Missing { .. }) => Err(Diagnostic::new(missing.to_string()).into()),
            Err(error) => Err(error.into()),
        }
    }
}
