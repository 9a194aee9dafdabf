//! What the host adds to a connection, and no task sees.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error, MapAccess, Unexpected, Visitor};

/// A header written out in the proxy is masked from this length, so that `X-Version: 2` hides no other 2.
const SHORTEST_MASKED_HEADER: usize = 8;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CredentialSetting {
    user: Option<Secret>,
    password: Option<Secret>,
    #[serde(default)]
    headers: BTreeMap<String, Secret>,
    #[serde(default)]
    plaintext: bool,
}

#[derive(Clone, Debug)]
enum Secret {
    Text(SecretString),
    Env { name: String, prefix: String },
    File { path: PathBuf, prefix: String },
}

#[derive(Debug)]
pub(crate) struct Credential {
    pub login: Option<Login>,
    /// For HTTP, where a login is basic authentication.
    pub headers: HeaderMap,
    pub plaintext: bool,
}

#[derive(Debug)]
pub struct Login {
    pub user: String,
    password: SecretString,
}

impl Login {
    /// Empty if the proxy gives none.
    pub fn password(&self) -> &str {
        self.password.expose_secret()
    }
}

impl CredentialSetting {
    pub fn check(&self) -> Result<(), String> {
        if self.user.is_none() && (self.password.is_some() || self.headers.is_empty()) {
            return Err("a credential needs a `user` (with a `password`), or `headers`".into());
        }
        match self.headers.keys().find(|name| HeaderName::try_from(*name).is_err()) {
            Some(name) => Err(format!("`{name}` is not a header's name")),
            None => Ok(()),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.user.iter().chain(&self.password).chain(self.headers.values()).filter_map(|secret| match secret {
            Secret::File { path, .. } => Some(path.as_path()),
            _ => None,
        })
    }

    /// Reads the variables and files, which start at `base`, and adds what must be masked to `masked`.
    pub fn read(&self, base: &Path, masked: &mut Vec<String>) -> Result<Credential, String> {
        let mut headers = HeaderMap::new();
        let mut add_header = |name: HeaderName, text: &str| {
            let mut value = HeaderValue::from_str(text)
                .map_err(|_| format!("the value of `{name}` holds a line break or a control character"))?;
            value.set_sensitive(true);
            headers.insert(name, value);
            Ok::<_, String>(())
        };
        let mut login = None;
        if let Some(user) = &self.user {
            let user = user.read(base, &mut Vec::new())?;
            let password = self.password.as_ref().map(|password| password.read(base, masked)).transpose()?;
            let password = password.unwrap_or_default();
            let basic = BASE64_STANDARD.encode(format!("{user}:{password}"));
            add_header(AUTHORIZATION, &format!("Basic {basic}"))?;
            masked.extend([basic, password.clone()]);
            login = Some(Login { user, password: password.into() });
        }
        for (name, value) in &self.headers {
            let text = value.read(base, masked)?;
            // The token of `Bearer TOKEN` is a secret by itself.
            let token = text.rsplit(' ').next().filter(|token| token.len() >= SHORTEST_MASKED_HEADER);
            masked.extend(token.map(str::to_owned));
            add_header(name.try_into().map_err(|error| format!("`{name}`: {error}"))?, &text)?;
        }
        Ok(Credential { login, headers, plaintext: self.plaintext })
    }
}

impl Secret {
    fn read(&self, base: &Path, masked: &mut Vec<String>) -> Result<String, String> {
        let (prefix, text) = match self {
            Self::Text(text) => return Ok(text.expose_secret().to_owned()),
            // The error for a value that is not text would show the value.
            Self::Env { name, prefix } => {
                (prefix, std::env::var(name).map_err(|_| format!("the environment variable {name} is not set"))?)
            }
            Self::File { path, prefix } => {
                let path = base.join(path);
                let bytes = stepwell_model::read_file(&path).map_err(|error| format!("{}: {error}", path.display()))?;
                (prefix, encoding_rs::UTF_8.decode(&bytes).0.into_owned())
            }
        };
        let text = text.trim_end_matches(['\r', '\n']);
        masked.push(text.to_owned());
        Ok(format!("{prefix}{text}"))
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(SecretVisitor)
    }
}

struct SecretVisitor;

impl<'de> Visitor<'de> for SecretVisitor {
    type Value = Secret;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text in quotes, {env: NAME} or {file: PATH}")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Secret, E> {
        Ok(Secret::Text(text.into()))
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Secret, M::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Reference {
            env: Option<String>,
            file: Option<PathBuf>,
            #[serde(default)]
            prefix: String,
        }
        match Reference::deserialize(MapAccessDeserializer::new(map))? {
            Reference { env: Some(name), file: None, prefix } => Ok(Secret::Env { name, prefix }),
            Reference { env: None, file: Some(path), prefix } => Ok(Secret::File { path, prefix }),
            _ => Err(Error::invalid_value(Unexpected::Map, &"one of `env` and `file`")),
        }
    }
}
