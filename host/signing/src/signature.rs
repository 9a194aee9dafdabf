//! A signature's file: minisign's lines, an empty line, and the manifest that they sign.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use minisign::SignatureBox;
use stepwell_model::{Diagnostic, Source};

use crate::{Key, Manifest, Signer};

pub const LARGEST_SIGNATURE: usize = 16 << 20;

/// `p.yaml.sig`, for `p.yaml`.
pub fn signature_file(package: &Path) -> PathBuf {
    package.with_added_extension("sig")
}

impl Key {
    /// The text of the signature's file.
    pub fn sign(&self, manifest: &Manifest) -> Result<String, Diagnostic> {
        let text = manifest.text();
        let signed = minisign::sign(None, &self.0, text.as_bytes(), None, Some("signature of a Stepwell package"));
        let signed = signed.map_err(|error| Diagnostic::new(format!("cannot sign: {error}")))?;
        Ok(format!("{}\n\n{text}", signed.into_string().trim_end()))
    }
}

/// That one of these keys has signed the package.
#[derive(Clone, Debug)]
pub struct Demand {
    /// Who demands it, as a message would say.
    pub holder: String,
    pub signers: Vec<Signer>,
}

impl Demand {
    /// On failure, the cause.
    pub fn verify(&self, signature: &Source, manifest: &Manifest) -> Result<(), String> {
        let (name, text) = (signature.name(), signature.text().replace("\r\n", "\n"));
        let (lines, signed) = text.split_once("\n\n").ok_or_else(|| format!("{name} is not a signature"))?;
        let boxed = SignatureBox::from_string(lines).map_err(|error| format!("{name} is not a signature: {error}"))?;
        let mut named = self.signers.iter().filter(|signer| signer.0.keynum() == boxed.keynum()).peekable();
        named.peek().ok_or("it is signed with a key that is not among those")?;
        if !named.any(|signer| minisign::verify(&signer.0, &boxed, Cursor::new(signed), true, false, false).is_ok()) {
            return Err(format!("{name} has been altered"));
        }
        manifest.difference(signed).map_or(Ok(()), Err)
    }
}
