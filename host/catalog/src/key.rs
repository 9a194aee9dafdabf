//! The key that encrypts stored files. It is a file of its own, so that no copy of the database holds it.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};

use crate::database::{Connection, Read};
use crate::{Catalog, CatalogError, Result};

const KEY_BYTES: usize = 32;

pub(crate) struct Key(RandomizedNonceKey);

impl Catalog {
    pub fn key_file(&self) -> PathBuf {
        self.location.key_file.clone()
    }

    /// Fails if the catalog has been written with a key that is now missing or wrong. Changes nothing.
    pub fn check_key(&self) -> Result<()> {
        self.database.with(stored_fingerprint)?.map_or(Ok(()), |_| self.key().map(drop))
    }

    /// `label` says what the bytes are, so that one stored file cannot stand in for another.
    pub(crate) fn seal(&self, label: &str, clear: &[u8]) -> Result<Vec<u8>> {
        let mut sealed = clear.to_vec();
        let nonce = self.key()?.0.seal_in_place_append_tag(Aad::from(label), &mut sealed);
        sealed.extend(nonce.map_err(|_| self.key_error(format!("it cannot encrypt {label}")))?.as_ref());
        Ok(sealed)
    }

    pub(crate) fn unseal(&self, label: &str, mut sealed: Vec<u8>) -> Result<Vec<u8>> {
        let damaged = |_| self.key_error(format!("it does not decrypt {label}, so the catalog is damaged"));
        let nonce = sealed.split_off(sealed.len().saturating_sub(NONCE_LEN));
        let nonce = Nonce::try_assume_unique_for_key(&nonce).map_err(damaged)?;
        let length = self.key()?.0.open_in_place(nonce, Aad::from(label), &mut sealed).map_err(damaged)?.len();
        sealed.truncate(length);
        Ok(sealed)
    }

    fn key(&self) -> Result<&Key> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let known = self.database.with(stored_fingerprint)?;
        let file = self.key_file();
        if known.is_none() && !file.exists() {
            create(&file, &crate::rows::random_bytes()?).map_err(CatalogError::file(&file))?;
        }
        let restore = if self.is_shared() {
            "copy the key here from a machine that has stored something in this catalog (there it is catalog.key in \
             STEPWELL_HOME), or name a copy of it in STEPWELL_KEY_FILE"
        } else {
            "put back the key that this catalog was written with"
        };
        let bytes = std::fs::read(&file).map_err(|error| self.key_error(format!("{error}; {restore}")))?;
        let wrong = || self.key_error(format!("it is not this catalog's key; {restore}"));
        let key = RandomizedNonceKey::new(&AES_256_GCM, &bytes).map_err(|_| wrong())?;
        let [a, b, c, d, e, f, g, h, ..] = blake3::derive_key("stepwell catalog key fingerprint", &bytes);
        let fingerprint = i64::from_le_bytes([a, b, c, d, e, f, g, h]);
        // Of two machines that each bring a key at once, the first wins.
        let settle = "INSERT INTO setting (name, value) VALUES ('key', ?1)
                      ON CONFLICT (name) DO UPDATE SET value = setting.value RETURNING value";
        let settle = || self.database.with(|connection| connection.one(settle, [fingerprint], |row| row.get(0)));
        if known.map_or_else(settle, Ok)? != fingerprint {
            return Err(wrong());
        }
        Ok(self.key.get_or_init(|| Key(key)))
    }

    fn key_error(&self, cause: String) -> CatalogError {
        CatalogError::Key { file: self.key_file(), cause }
    }
}

fn stored_fingerprint(connection: &Connection) -> Read<Option<i64>> {
    connection.first("SELECT value FROM setting WHERE name = 'key'", [], |row| row.get(0))
}

/// Of two processes that make a key at once, one wins, and both then read that.
fn create(file: &Path, bytes: &[u8; KEY_BYTES]) -> io::Result<()> {
    let mut draft = crate::private::draft(file)?;
    draft.write_all(bytes)?;
    match crate::private::publish(draft, file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        published => published,
    }
}
