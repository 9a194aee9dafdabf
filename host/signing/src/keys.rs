//! Key pairs, in minisign's files.

use std::fs::OpenOptions;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use minisign::{KeyAlgorithm, KeyPair, PublicKey, SecretKey, SecretKeyBox};
use stepwell_model::{Diagnostic, Source};

const PASSWORD_VARIABLE: &str = "STEPWELL_KEY_PASSWORD";

/// A public key.
#[derive(Clone, Debug)]
pub struct Signer(pub(crate) PublicKey);

/// A secret key.
pub struct Key(pub(crate) SecretKey);

impl Signer {
    /// Takes the key's line from its file. The error never repeats the text, which might be the secret key's.
    pub fn parse(line: &str) -> Result<Self, &'static str> {
        PublicKey::from_base64(line).map(Self).map_err(|_| "this is not a public key: the last line of a .pub file")
    }

    /// Takes a key, or the name of its file.
    pub fn load(word: &str) -> Result<Self, Diagnostic> {
        Self::parse(word).or_else(|_| {
            let source = read(Path::new(word))?;
            Self::parse(source.text().trim_end().lines().last().unwrap_or_default())
                .map_err(|_| Diagnostic::new(format!("{word} does not hold a public key")))
        })
    }
}

impl std::fmt::Display for Signer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.to_base64())
    }
}

impl Key {
    pub fn load(file: &Path) -> Result<Self, Diagnostic> {
        let source = read(file)?;
        let boxed = || SecretKeyBox::from(source.text().to_owned());
        let key = match boxed().into_unencrypted_secret_key() {
            Err(_) if source.text().lines().last().is_some_and(|line| Signer::parse(line).is_ok()) => {
                return Err(Diagnostic::new(format!("{} is a public key; give the secret one", file.display())));
            }
            Err(_) => boxed().into_secret_key(password()?),
            key => key,
        };
        key.map(Self).map_err(|error| Diagnostic::new(format!("cannot use the key {}: {error}", file.display())))
    }
}

/// Writes the secret key to `file` and the public key beside it, and replaces neither.
pub fn generate(file: &Path, with_password: bool) -> Result<(Signer, PathBuf), Diagnostic> {
    let public = file.with_extension("pub");
    if public == file {
        return Err(Diagnostic::new("name the secret key's file, such as release.key; the .pub file goes beside it"));
    }
    if let Some(taken) = [file, &public].into_iter().find(|file| file.exists()) {
        return Err(Diagnostic::new(format!("{} exists, and a key is never replaced", taken.display())));
    }
    let pair = match with_password {
        true => KeyPair::generate_encrypted_keypair(KeyAlgorithm::Ed25519, password()?),
        false => KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519),
    };
    let failed = |error| Diagnostic::new(format!("cannot make a key: {error}"));
    let KeyPair { pk, sk } = pair.map_err(failed)?;
    create(file, &sk.to_box(None).map_err(failed)?.into_string(), 0o600)?;
    create(&public, &pk.to_box().map_err(failed)?.into_string(), 0o644)?;
    Ok((Signer(pk), public))
}

/// None has the library ask at the terminal.
fn password() -> Result<Option<String>, Diagnostic> {
    match std::env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty()) {
        None if !io::stdin().is_terminal() => {
            Err(Diagnostic::new("the key needs a password, and there is no terminal to ask at")
                .hint(format!("set {PASSWORD_VARIABLE}")))
        }
        password => Ok(password),
    }
}

fn read(file: &Path) -> Result<Source, Diagnostic> {
    let name = file.display().to_string();
    let bytes = stepwell_model::read_file(file)
        .map_err(|error| Diagnostic::new(format!("cannot read the key {name}: {error}")))?;
    Source::from_bytes(name, &bytes).map_err(Diagnostic::without_excerpt)
}

fn create(file: &Path, text: &str, mode: u32) -> Result<(), Diagnostic> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let written = options.write(true).create_new(true).open(file).and_then(|mut new| new.write_all(text.as_bytes()));
    written.map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", file.display())))
}
