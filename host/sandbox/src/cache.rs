//! Compiled code on disk. It is native code, so only this user's files count, and only with a valid checksum.
//!
//! A file appears whole, by a rename, and is copied into memory rather than mapped. Whatever goes wrong here costs
//! a compilation and nothing else.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::code::Code;
use crate::compiled::Compiled;
use crate::os;

/// A file's time says when it was last used, to within this.
const USE_PRECISION: Duration = Duration::from_secs(3600);
/// Small enough to stay in the processor's cache from the read to the copy.
const PIECE: usize = 64 << 10;

pub struct Cache {
    folder: PathBuf,
    capacity: u64,
    engine: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Cache {
    pub fn new(root: PathBuf, capacity: u64, engine_settings: impl Hash) -> Self {
        let mut engine = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), engine_settings).hash(&mut engine);
        Self { folder: root.join("compiled"), capacity, engine: engine.finish() }
    }

    pub fn key(&self, code: &Code) -> Key {
        Key(blake3::keyed_hash(&code.digest, format!("{} {}", self.engine, code.is_interpreter).as_bytes()))
    }

    pub fn get(&self, key: &Key) -> Option<Compiled> {
        self.read(key).inspect_err(|error| tracing::debug!("{} is not in the cache: {error}", key.0)).ok()
    }

    pub fn put(&self, key: &Key, compiled: Vec<u8>) -> Compiled {
        if let Err(error) = self.write(key, &compiled).and_then(|()| self.trim()) {
            tracing::warn!("cannot keep compiled code in {}: {error}", self.folder.display());
        }
        Compiled::Bytes(compiled)
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(key.0.to_string())
    }

    fn read(&self, key: &Key) -> io::Result<Compiled> {
        let mut file = File::open(self.path(key))?;
        let metadata = file.metadata()?;
        if !os::is_private(&metadata) || metadata.len() > self.capacity {
            return Err(io::Error::other("the file is too large, or others can write it"));
        }
        let (mut compiled, mut checksum, mut stored) = (Compiled::empty(), checksum(key), [0; 4]);
        file.read_exact(&mut stored)?;
        let mut piece = vec![0; PIECE];
        while let length @ 1.. = file.read(&mut piece)? {
            checksum.update(&piece[..length]);
            compiled.append(&piece[..length])?;
        }
        if checksum.finalize().to_le_bytes() != stored {
            return Err(io::Error::other("the file is damaged"));
        }
        if metadata.modified()?.elapsed().is_ok_and(|age| age > USE_PRECISION) {
            // A read-only cache is still of use.
            file.set_modified(SystemTime::now()).ok();
        }
        Ok(compiled)
    }

    fn write(&self, key: &Key, compiled: &[u8]) -> io::Result<()> {
        os::create_private_folder(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        let mut checksum = checksum(key);
        checksum.update(compiled);
        file.write_all(&checksum.finalize().to_le_bytes())?;
        file.write_all(compiled)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Removes the files that were used longest ago, and with them in time what a crash left half written.
    fn trim(&self) -> io::Result<()> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))).ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut files: Vec<_> = fs::read_dir(&self.folder)?.filter_map(describe).collect();
        files.sort_unstable();
        let mut kept = 0;
        for (_, size, path) in files.into_iter().rev() {
            if kept + size <= self.capacity {
                kept += size;
            } else {
                // Another process may be trimming too.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

/// Finds damage, and a valid file under another's name. Against forgery there is only the file's ownership, since
/// no hash without a secret would help, and a cryptographic one would slow every start.
fn checksum(key: &Key) -> crc32fast::Hasher {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(key.0.as_bytes());
    checksum
}
