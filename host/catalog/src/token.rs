//! The tokens that let callers into the server. Only their hashes are kept.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::database::{Connection, Read, params};
use crate::rows::{optional, text, time};
use crate::{Catalog, CatalogError, Result};

/// Lets people and secret scanners tell what it is.
const PREFIX: &str = "stepwell_";
const FIRST_NAME: &str = "first-start";

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    Operator,
    Administrator,
}

impl Role {
    pub const ALL: [Role; 3] = [Self::Reader, Self::Operator, Self::Administrator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reader => "reader",
            Self::Operator => "operator",
            Self::Administrator => "administrator",
        }
    }

    pub fn from_name(name: &str) -> Option<Role> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub name: String,
    pub role: Role,
    /// The stored proxies that its holder may use.
    pub proxies: Vec<String>,
    pub created: Timestamp,
    pub expires: Option<Timestamp>,
}

/// A secret is 256 random bits, so a fast hash is enough, and the time that a look-up takes gives nothing away.
#[derive(Clone, Debug)]
pub struct TokenDigest(String);

impl TokenDigest {
    pub fn of(secret: &str) -> TokenDigest {
        TokenDigest(blake3::hash(secret.as_bytes()).to_string())
    }
}

impl Catalog {
    /// Gives its secret, or None if the name is taken.
    pub fn create_token(&self, token: &Token) -> Result<Option<String>> {
        let secret = new_secret();
        Ok(self.durably(|connection| insert(connection, token, &secret))?.then_some(secret))
    }

    /// An administrator's token, for only the first that ever asks this catalog, even if it is revoked later.
    pub fn create_first_token(&self) -> Result<Option<String>> {
        let (name, role, secret) = (FIRST_NAME.into(), Role::Administrator, new_secret());
        let token = Token { name, role, proxies: Vec::new(), created: Timestamp::now(), expires: None };
        let claim = "INSERT INTO setting (name, value) VALUES ('first token', 1) ON CONFLICT (name) DO NOTHING";
        let created = self.durably(|c| Ok(c.change(claim, [])? && insert(c, &token, &secret)?))?;
        Ok(created.then_some(secret))
    }

    /// By name, expired ones too.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.database.with(|connection| select(connection, None))
    }

    pub fn valid_token(&self, digest: &TokenDigest) -> Result<Option<Token>> {
        let found = self.database.with(|connection| select(connection, Some(digest)))?.pop();
        Ok(found.filter(|token| token.expires.is_none_or(|expires| expires > Timestamp::now())))
    }

    pub fn revoke_token(&self, name: &str) -> Result<()> {
        let removed = self.durably(|connection| {
            connection.change("DELETE FROM token_proxy WHERE token = ?1", params![name])?;
            connection.change("DELETE FROM token WHERE name = ?1", params![name])
        })?;
        if removed { Ok(()) } else { Err(CatalogError::Missing { kind: "token", name: name.into() }) }
    }
}

fn new_secret() -> String {
    let mut bytes = [0; 32];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system gives random numbers");
    format!("{PREFIX}{}", blake3::Hash::from_bytes(bytes).to_hex())
}

fn insert(connection: &Connection, token: &Token, secret: &str) -> Read<bool> {
    let Token { name, role, proxies, created, expires } = token;
    let (created, expires) = (created.as_millisecond(), expires.map(|expires| expires.as_millisecond()));
    let insert = "INSERT INTO token (name, digest, role, created_ms, expires_ms) VALUES (?1, ?2, ?3, ?4, ?5)
                  ON CONFLICT (name) DO NOTHING";
    let is_new = connection.change(insert, params![name, TokenDigest::of(secret).0, role.name(), created, expires])?;
    for proxy in proxies.iter().filter(|_| is_new) {
        connection.change("INSERT INTO token_proxy (token, proxy) VALUES (?1, ?2)", params![name, proxy])?;
    }
    Ok(is_new)
}

/// One statement, so that a token never gets the proxies of a later one of its name.
fn select(connection: &Connection, digest: Option<&TokenDigest>) -> Read<Vec<Token>> {
    let query = format!(
        "SELECT name, role, created_ms, expires_ms, proxy FROM token LEFT JOIN token_proxy ON token_proxy.token = name
         WHERE digest {} ?1 ORDER BY name, proxy",
        if digest.is_some() { "=" } else { "<>" }
    );
    let mut tokens = connection.all(&query, params![digest.map_or("", |digest| &digest.0)], |row| {
        Ok(Token {
            name: text(row)?,
            role: Role::from_name(&row.get::<String>(1)?).unwrap_or(Role::Reader),
            created: time(row, 2)?,
            expires: optional(time, row, 3)?,
            proxies: row.get::<Option<String>>(4)?.into_iter().collect(),
        })
    })?;
    tokens.dedup_by(|later, first| {
        later.name == first.name && {
            first.proxies.append(&mut later.proxies);
            true
        }
    });
    Ok(tokens)
}
