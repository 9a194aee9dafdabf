//! A request's JSON body.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use serde::de::DeserializeOwned;

/// No body at all, or `null`, stands for `{}`.
pub(super) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = (StatusCode, String);

    async fn from_request(request: Request, state: &S) -> Result<Self, Self::Rejection> {
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.split(';').next());
        let is_json = kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json"));
        let bytes =
            Bytes::from_request(request, state).await.map_err(|unread| (unread.status(), unread.body_text()))?;
        // PowerShell and Notepad begin their files with a byte order mark.
        let object = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii() {
            [] | b"null" => b"{}",
            _ if !is_json => {
                return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, "send `Content-Type: application/json`".into()));
            }
            object @ [b'{', ..] => object,
            _ => return Err((StatusCode::BAD_REQUEST, "the body must be a JSON object".into())),
        };
        let Json(value) = Json::from_bytes(object).map_err(|wrong| (StatusCode::BAD_REQUEST, wrong.body_text()))?;
        Ok(Body(value))
    }
}
