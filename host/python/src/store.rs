//! Files in the cache. One appears whole, by a rename, and counts only if it is this user's and its seal holds.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use stepwell_sandbox::{create_private_folder, is_private};

/// Starts a WebAssembly custom section that holds a digest, so that a sealed component is still a component.
const SEAL_START: &[u8] = b"\0\x29\x08stepwell";

fn seal_of(key: &blake3::Hash, content: &[u8]) -> Vec<u8> {
    [SEAL_START, blake3::keyed_hash(key.as_bytes(), content).as_bytes()].concat()
}

pub fn sealed(key: &blake3::Hash, mut content: Vec<u8>) -> Vec<u8> {
    content.extend(seal_of(key, &content));
    content
}

/// None if the bytes are damaged, or were sealed with another key.
pub fn unsealed(key: &blake3::Hash, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let seal = bytes.split_off(bytes.len().checked_sub(SEAL_START.len() + blake3::OUT_LEN)?);
    (seal == seal_of(key, &bytes)).then_some(bytes)
}

pub fn read(path: &Path, key: &blake3::Hash) -> Option<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.metadata().ok().filter(is_private)?;
    file.read_to_end(&mut bytes).ok()?;
    unsealed(key, bytes)
}

pub fn write(path: &Path, key: &blake3::Hash, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.write_all(&seal_of(key, content))?;
    file.persist(path)?;
    Ok(())
}

/// Another process may be doing the same, so failures are passed over.
pub fn remove_older(folder: &Path, age: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
