//! Why an operation was not done.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use stepwell_catalog::CatalogError;
use stepwell_history::HistoryError;
use stepwell_runner::Rejection;

/// Each holds the cause, worded for the caller. It may have several lines.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The request is malformed, or a value in it does not fit.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    /// Not in the state that the run, job or token is in.
    #[error("{0}")]
    Conflict(String),
    /// The package cannot start: it lacks a parameter or a grant, or is invalid.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Internal(String),
}

impl Failure {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl From<CatalogError> for Failure {
    fn from(error: CatalogError) -> Self {
        match error {
            CatalogError::NoSuchRun(_) | CatalogError::Missing { .. } => Self::NotFound(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        let kind = match rejection {
            Rejection::Catalog(error) => return error.into(),
            Rejection::NotFound(_) => Self::NotFound,
            Rejection::Refused(_) => Self::Refused,
            Rejection::Usage(_) => Self::Invalid,
        };
        // A caller has no command line, so hints about its flags would mislead.
        let cause = stepwell_agent::explain(rejection);
        let lines = cause.lines().filter_map(|line| match line.strip_prefix("hint:") {
            Some(hint) if hint.contains("--allow-") => Some("hint: give a `proxy` that grants it"),
            Some(hint) if hint.contains("again: --param") => Some("hint: give it again, or an environment that has it"),
            Some(hint) if hint.contains("again: --connection") => Some("hint: give the environment again"),
            Some(hint) if hint.contains("--") => None,
            _ => Some(line),
        });
        kind(lines.collect::<Vec<_>>().join("\n"))
    }
}

impl From<HistoryError> for Failure {
    fn from(error: HistoryError) -> Self {
        match error {
            HistoryError::Catalog(error) => error.into(),
            other => Self::Internal(other.to_string()),
        }
    }
}

/// As plain text, which the access layer turns into JSON or a page.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status(), self.to_string()).into_response()
    }
}

impl From<tokio::task::JoinError> for Failure {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::Internal("the request ended in a fault of the server; its output says more".into())
    }
}
