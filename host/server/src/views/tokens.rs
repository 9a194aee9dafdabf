//! Tokens: listing them, and making one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_catalog::{Catalog, Kind, Role, Token, check_name};
use utoipa::ToSchema;

use crate::operations::{Answer, Failure};

/// Each includes those before it.
#[derive(ToSchema)]
#[schema(as = Role, rename_all = "lowercase")]
pub enum RoleName {
    Reader,
    Operator,
    Administrator,
}

#[derive(Serialize, ToSchema)]
pub struct TokenView {
    pub name: String,
    #[schema(value_type = RoleName)]
    pub role: Role,
    pub proxies: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires: Option<Timestamp>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    #[schema(min_length = 1, max_length = 128)]
    pub name: String,
    #[schema(value_type = RoleName)]
    pub role: Role,
    /// The stored proxies that its holder may use.
    #[serde(default)]
    pub proxies: Vec<String>,
    /// A duration such as `90d`, or an instant such as `2030-03-01T00:00:00Z`. Without it, never.
    pub expires: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedToken {
    /// Shown this once: the catalog keeps only its hash.
    pub token: String,
    #[serde(flatten)]
    pub about: TokenView,
}

pub fn tokens(catalog: &Catalog) -> stepwell_catalog::Result<Vec<TokenView>> {
    Ok(catalog.tokens()?.into_iter().map(Into::into).collect())
}

pub fn create_token(
    catalog: &Catalog,
    NewToken { name, role, mut proxies, expires }: NewToken,
) -> Answer<CreatedToken> {
    check_name(&name).map_err(|cause| Failure::Invalid(format!("a token cannot have that name: {cause}")))?;
    if role == Role::Reader && !proxies.is_empty() {
        return Err(Failure::Invalid("a reader starts nothing, so it cannot be granted a proxy".into()));
    }
    let stored = catalog.definitions(Kind::Proxy)?;
    if let Some(unknown) = proxies.iter().find(|proxy| stored.iter().all(|one| one.name != **proxy)) {
        return Err(Failure::Invalid(format!("the catalog has no proxy `{unknown}`")));
    }
    proxies.sort();
    proxies.dedup();
    let created = Timestamp::now();
    let expires = expires.map(|written| expiry(&written, created)).transpose()?;
    let token = Token { name, role, proxies, created, expires };
    let taken = || Failure::Conflict(format!("there is already a token `{}`; revoke it first", token.name));
    Ok(CreatedToken { token: catalog.create_token(&token)?.ok_or_else(taken)?, about: token.into() })
}

fn expiry(written: &str, now: Timestamp) -> Answer<Timestamp> {
    let from_now = || now.checked_add(written.parse::<stepwell_model::units::Period>().ok()?.0).ok();
    match from_now().or_else(|| stepwell_history::parse_time(written).ok()) {
        Some(moment) if moment > now => Ok(moment),
        Some(_) => Err(Failure::Invalid(format!("the token would have expired already: `{written}`"))),
        None => Err(Failure::Invalid(format!(
            "`{written}` is neither a duration, such as 90d, nor a time, such as 2030-03-01 or 2030-03-01T08:00Z"
        ))),
    }
}

impl From<Token> for TokenView {
    fn from(Token { name, role, proxies, created, expires }: Token) -> Self {
        Self { name, role, proxies, created, expires }
    }
}
