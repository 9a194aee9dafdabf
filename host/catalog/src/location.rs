//! Where the catalog and its key are.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use url::Url;

/// It has no `Debug`, since the URL may hold a password.
#[derive(Clone)]
pub struct Location {
    /// This machine's own folder.
    pub home: PathBuf,
    /// A PostgreSQL database. Without one, the catalog is a file in `home`.
    pub url: Option<String>,
    pub key_file: PathBuf,
}

impl Location {
    /// All in `home`, whatever the environment says.
    pub fn local(home: &Path) -> Location {
        Location { home: home.to_owned(), url: None, key_file: home.join("catalog.key") }
    }

    /// As `STEPWELL_CATALOG` and `STEPWELL_KEY_FILE` say.
    pub fn from_environment(home: &Path) -> Location {
        let mut location = Location::local(home);
        location.url = variable("STEPWELL_CATALOG").map(|url| url.to_string_lossy().into_owned());
        if let Some(file) = variable("STEPWELL_KEY_FILE") {
            location.key_file = std::path::absolute(&file).unwrap_or_else(|_| file.into());
        }
        location
    }

    /// The files outside `home` that open the catalog, and so must stay out of every package's reach.
    pub fn secret_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.key_file.clone()];
        if self.url.is_some() {
            files.extend(variable("PGPASSFILE").map(PathBuf::from));
            files.extend(std::env::home_dir().map(|user| user.join(".pgpass")).filter(|file| file.exists()));
            files.extend(variable("PGSSLKEY").map(PathBuf::from));
        }
        files.extend(self.url.iter().filter_map(|url| Url::parse(url).ok()).find_map(client_key));
        files.retain(|file| !file.starts_with(&self.home));
        files
    }
}

fn client_key(url: Url) -> Option<PathBuf> {
    url.query_pairs().find(|(name, _)| name == "sslkey").map(|(_, file)| PathBuf::from(&*file))
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
