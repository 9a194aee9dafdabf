//! A named set of grants, as the operator writes it.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use stepwell_model::{Diagnostic, Limits, Source, Spanned, read_file};
use stepwell_signing::Signer;

use crate::mail::Recipients;
use crate::net::{CredentialSetting, NetPattern, TlsSetting};

#[derive(Clone, Debug, Default)]
pub struct Proxy {
    pub(crate) name: String,
    pub(crate) file: Option<PathBuf>,
    /// Where its relative paths start.
    pub(crate) base: PathBuf,
    pub(crate) read: Vec<PathBuf>,
    pub(crate) write: Vec<PathBuf>,
    pub(crate) net: Vec<NetPattern>,
    pub(crate) private: bool,
    pub(crate) recipients: Recipients,
    pub(crate) credentials: Vec<(NetPattern, CredentialSetting)>,
    pub(crate) tls: Vec<(NetPattern, TlsSetting)>,
    pub(crate) limits: Limits,
    pub(crate) signers: Vec<Signer>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    name: Option<String>,
    #[serde(rename = "description")]
    _description: String,
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    net: Vec<Spanned<String>>,
    private: bool,
    recipients: Option<Spanned<Vec<String>>>,
    credentials: IndexMap<Spanned<String>, CredentialSetting>,
    tls: IndexMap<Spanned<String>, TlsSetting>,
    limits: Limits,
    #[serde(deserialize_with = "present")]
    signers: Option<Spanned<Vec<Spanned<String>>>>,
}

/// A key with nothing after it is not the same as no key.
fn present<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}

impl Proxy {
    /// Reads a file. A proxy without a `name` takes the file's.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let unreadable = |error| Diagnostic::new(format!("cannot read the proxy {}: {error}", path.display()));
        let source = Source::from_bytes(path.display().to_string(), &read_file(path).map_err(unreadable)?);
        let source = source.map_err(Diagnostic::without_excerpt)?;
        let file = std::path::absolute(path).map_err(unreadable)?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let proxy = Self::parse(&source, &name, file.parent().unwrap_or(&file))?;
        Ok(Self { file: Some(file), ..proxy })
    }

    pub fn parse(source: &Source, default_name: &str, base: &Path) -> Result<Self, Diagnostic> {
        // A line that is quoted might hold a password.
        let has_secrets = source.text().contains("credentials");
        Self::read(source, default_name, base)
            .map_err(|error| if has_secrets { error.without_excerpt() } else { error })
    }

    fn read(source: &Source, default_name: &str, base: &Path) -> Result<Self, Diagnostic> {
        let document: Document = source.parse()?;
        let pattern = |text: &Spanned<String>| {
            NetPattern::parse(text).map_err(|refusal| source.error(text, refusal.cause).maybe_hint(refusal.cure))
        };
        let credentials = document.credentials.into_iter().map(|(prefix, credential)| {
            credential.check().map_err(|message| source.error(&prefix, message))?;
            Ok((pattern(&prefix)?, credential))
        });
        let tls = document.tls.into_iter().map(|(prefix, mut tls)| {
            tls.ca = tls.ca.map(|file| base.join(file));
            Ok((pattern(&prefix)?, tls))
        });
        let recipients = match &document.recipients {
            Some(patterns) => Recipients::only(patterns).map_err(|message| source.error(patterns, message))?,
            None => Recipients::default(),
        };
        if let Some(none) = document.signers.as_ref().filter(|keys| keys.is_empty()) {
            return Err(source.error(none, "`signers` needs a key; leave it out to allow unsigned packages"));
        }
        let keys = document.signers.iter().flat_map(|keys| &keys.value);
        let signers = keys.map(|key| Signer::parse(key).map_err(|cause| source.error(key, cause).without_excerpt()));
        Ok(Self {
            signers: signers.collect::<Result<_, _>>()?,
            name: document.name.unwrap_or_else(|| default_name.to_owned()),
            file: None,
            base: base.to_owned(),
            read: document.read.iter().map(|folder| base.join(folder)).collect(),
            write: document.write.iter().map(|folder| base.join(folder)).collect(),
            net: document.net.iter().map(pattern).collect::<Result<_, _>>()?,
            private: document.private,
            recipients,
            credentials: credentials.collect::<Result<_, Diagnostic>>()?,
            tls: tls.collect::<Result<_, Diagnostic>>()?,
            limits: document.limits,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_from_a_file(&self) -> bool {
        self.file.is_some()
    }

    /// If it has any, one of them must have signed the package.
    pub fn signers(&self) -> &[Signer] {
        &self.signers
    }
}
