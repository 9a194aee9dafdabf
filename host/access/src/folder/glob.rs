//! File patterns: `*`, `?`, `[a-z]` and `{a,b}` within a name, and `**` for any depth of folders.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, FileType};
use globset::{GlobBuilder, GlobMatcher};

use crate::{AccessError, FolderPermit};

enum Part<'a> {
    Name(&'a str),
    Wild(&'a str, GlobMatcher),
    AnyDepth,
    /// A final `**`.
    Everything,
}

impl FolderPermit {
    /// Whether the text can match more than one name.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(['*', '?', '[', '{'])
    }

    /// The regular files that match, sorted, relative to the folder. A wildcard, but for a final `**`, passes over
    /// names that start with a dot, and `**` enters no link. Blocks while it looks at up to `listing` entries.
    pub fn glob(&self, pattern: &str, listing: u64) -> Result<Vec<String>, AccessError> {
        let shown = format!("/{}/{pattern}", self.connection());
        let parts = parse(pattern).map_err(|cause| AccessError::Failed(format!("`{shown}` {cause}")))?;
        let root = self.dir()?;
        let (mut found, mut seen) = (Vec::new(), 0);
        // Each folder is read once, with the positions in the pattern at which it was reached.
        let mut pending = vec![(PathBuf::new(), BTreeSet::from([0]))];
        while let Some((folder, positions)) = pending.pop() {
            let failed = |path: &Path, cause: &dyn std::fmt::Display| {
                AccessError::Failed(format!("/{}/{}: {cause}", self.connection(), path.display()))
            };
            let deeper = positions.iter().filter(|at| matches!(parts[**at], Part::AnyDepth)).map(|at| at + 1);
            let positions: Vec<usize> = positions.iter().copied().chain(deeper).collect();
            for entry in candidates(root, &folder, &parts, &positions).map_err(|error| failed(&folder, &error))? {
                let (name, kind) = entry.map_err(|error| failed(&folder, &error))?;
                seen += 1;
                if seen > listing {
                    return Err(AccessError::limit(
                        format_args!("`{shown}` looks at over {listing} entries"),
                        "listing",
                    ));
                }
                let mut next: BTreeSet<_> =
                    positions.iter().filter_map(|at| parts[*at].step(*at, &name, kind)).collect();
                let path = folder.join(name);
                let target = match kind.is_symlink() && !next.is_empty() {
                    true => root.metadata(&path).map_or(kind, |target| target.file_type()),
                    false => kind,
                };
                if next.remove(&parts.len()) && target.is_file() {
                    let text = path.to_str().ok_or_else(|| failed(&path, &"the name is not UTF-8"))?;
                    found.push(text.replace(std::path::MAIN_SEPARATOR, "/"));
                } else if target.is_dir() && !next.is_empty() {
                    pending.push((path, next));
                }
            }
        }
        found.sort_unstable();
        Ok(found)
    }
}

impl Part<'_> {
    /// The position in the pattern after an entry, if this part takes it.
    fn step(&self, at: usize, name: &OsStr, kind: FileType) -> Option<usize> {
        let hidden = name.as_encoded_bytes().starts_with(b".");
        match self {
            Self::Name(text) => (name == *text).then_some(at + 1),
            Self::Wild(text, glob) => {
                (name == *text || ((!hidden || text.starts_with('.')) && glob.is_match(name))).then_some(at + 1)
            }
            Self::AnyDepth => (kind.is_dir() && !hidden).then_some(at),
            Self::Everything => Some(if kind.is_dir() { at } else { at + 1 }),
        }
    }
}

fn parse(pattern: &str) -> Result<Vec<Part<'_>>, String> {
    // globset panics on a pattern too large for its regular expression.
    if pattern.len() > 1024 {
        return Err("is longer than 1024 bytes".into());
    }
    let mut names: Vec<_> = pattern.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    names.dedup_by(|a, b| *a == "**" && *b == "**");
    let last = names.len().checked_sub(1).ok_or("names a folder; end it with a pattern such as `*`")?;
    let parts = names.into_iter().enumerate().map(|(at, name)| match name {
        "**" if at == last => Ok(Part::Everything),
        "**" => Ok(Part::AnyDepth),
        _ if !FolderPermit::is_pattern(name) => Ok(Part::Name(name)),
        _ if name.matches('{').count() > 16 => Err("has too many braces".to_owned()),
        _ => match GlobBuilder::new(name).empty_alternates(true).build() {
            Ok(glob) => Ok(Part::Wild(name, glob.compile_matcher())),
            Err(error) => Err(format!("is not a valid pattern: {}", error.kind())),
        },
    });
    parts.collect()
}

type Entries = Box<dyn Iterator<Item = io::Result<(OsString, FileType)>>>;

/// The folder's entries, or just the one that the pattern names.
fn candidates(root: &Dir, folder: &Path, parts: &[Part], positions: &[usize]) -> io::Result<Entries> {
    if let [at] = positions
        && let Part::Name(name) = parts[*at]
    {
        return match root.symlink_metadata(folder.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Box::new(std::iter::empty())),
            found => Ok(Box::new(std::iter::once(Ok((name.into(), found?.file_type()))))),
        };
    }
    let entries = root.read_dir(Path::new(".").join(folder))?;
    Ok(Box::new(entries.map(|entry| {
        let entry = entry?;
        // Some network file systems leave the type out of a listing.
        let kind = entry.file_type()?;
        Ok((entry.file_name(), if kind == FileType::unknown() { entry.metadata()?.file_type() } else { kind }))
    })))
}
