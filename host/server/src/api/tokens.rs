//! `/api/tokens` and `/api/me`

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::json::Body;
use super::{Routes, Server, Who};
use crate::operations::{Answer, Caller};
use crate::views::{CreatedToken, NewToken, TokenView};

#[derive(Serialize, ToSchema)]
struct Tokens {
    tokens: Vec<TokenView>,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(show_caller)).routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

/// The caller's own token
#[utoipa::path(get, path = "/api/me", tag = "tokens", responses((status = OK, body = Caller)))]
async fn show_caller(who: Who) -> Json<Caller> {
    Json(who.0)
}

/// All tokens, by name (administrator)
#[utoipa::path(get, path = "/api/tokens", tag = "tokens", responses((status = OK, body = Tokens)))]
async fn list_tokens(app: Server, who: Who) -> Answer<Json<Tokens>> {
    Ok(Json(Tokens { tokens: app.tokens(&who).await? }))
}

/// Make a token (administrator)
#[utoipa::path(post, path = "/api/tokens", tag = "tokens", request_body = NewToken,
    responses((status = CREATED, body = CreatedToken)))]
async fn create_token(app: Server, who: Who, Body(new): Body<NewToken>) -> Answer<(StatusCode, Json<CreatedToken>)> {
    Ok((StatusCode::CREATED, Json(app.create_token(&who, new).await?)))
}

/// Revoke a token, at once (administrator)
#[utoipa::path(post, path = "/api/tokens/{name}/revoke", tag = "tokens", params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "It is revoked")))]
async fn revoke_token(app: Server, who: Who, Path(name): Path<String>) -> Answer<StatusCode> {
    app.revoke_token(&who, &name).await.map(|()| StatusCode::NO_CONTENT)
}
