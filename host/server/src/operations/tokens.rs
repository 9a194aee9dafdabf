//! Recognising callers, and managing their tokens.

use std::sync::Arc;

use stepwell_catalog::TokenDigest;

use super::{Answer, App, Caller, Failure, Role};
use crate::views::{self, CreatedToken, NewToken, TokenView};

impl App {
    pub async fn authenticate(&self, secret: &str) -> Answer<Caller> {
        self.holder(TokenDigest::of(secret)).await
    }

    /// Fails once the caller's token is revoked or has expired.
    pub async fn confirm(&self, caller: &Caller) -> Answer<()> {
        self.holder(caller.digest.clone()).await.map(drop)
    }

    async fn holder(&self, digest: TokenDigest) -> Answer<Caller> {
        let found = self
            .readers
            .with(|runner| Ok(runner.catalog()?.valid_token(&digest)?.map(|token| Caller::new(token, digest))));
        found
            .await
            .map_err(for_anyone)?
            .ok_or_else(|| Failure::Unauthenticated("the token is unknown, revoked or expired".into()))
    }

    /// Whether the catalog answers.
    pub async fn check_health(&self) -> Answer<()> {
        self.readers.with(|runner| Ok(runner.catalog()?.revision().map(drop)?)).await.map_err(for_anyone)
    }

    pub async fn tokens(&self, caller: &Caller) -> Answer<Vec<TokenView>> {
        caller.require(Role::Administrator)?;
        self.read(caller, |runner| Ok(views::tokens(runner.catalog()?)?)).await
    }

    pub async fn create_token(self: &Arc<Self>, caller: &Caller, new: NewToken) -> Answer<CreatedToken> {
        self.change(caller, Role::Administrator, move |app, caller| {
            let created = views::create_token(app.runner.catalog()?, new)?;
            let TokenView { name, role, .. } = &created.about;
            app.tell(caller, format_args!("created the token {name}, with the role {}", role.name()));
            Ok(created)
        })
        .await
    }

    pub async fn revoke_token(self: &Arc<Self>, caller: &Caller, name: &str) -> Answer<()> {
        let name = name.to_owned();
        self.change(caller, Role::Administrator, move |app, caller| {
            app.runner.catalog()?.revoke_token(&name)?;
            app.tell(caller, format_args!("revoked the token {name}"));
            Ok(())
        })
        .await
    }
}

/// The cause would tell a stranger where the catalog is. The server's own loop prints it.
fn for_anyone(_: Failure) -> Failure {
    Failure::Unavailable("the catalog does not answer".into())
}
