//! Why something outside the sandbox was not reached.

use std::path::PathBuf;

use stepwell_model::{Failure, Fault, Reason};

/// Something was not granted, or was asked for in a form that cannot be granted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}{}", cure.as_ref().map(|cure| format!("; {cure}")).unwrap_or_default())]
pub struct Refusal {
    pub cause: String,
    /// What the operator or the author can do about it. A flag comes last, quoted for a shell.
    pub cure: Option<String>,
}

impl Refusal {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: None }
    }

    pub(crate) fn cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }

    /// Names the connection that the cause is about.
    pub(crate) fn of(self, connection: &str) -> Self {
        Self { cause: format!("connection `{connection}`: {}", self.cause), ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AccessError {
    /// To be recorded as a `denied` event.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// One of the operator's limits, which the text names.
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    Failed(String),
}

impl AccessError {
    /// `setting` is the limit's key in a proxy.
    pub fn limit(what: impl std::fmt::Display, setting: &str) -> Self {
        Self::Limit(format!("{what}; a proxy raises that with `limits.{setting}`"))
    }
}

impl From<AccessError> for Fault {
    fn from(error: AccessError) -> Self {
        Fault::new(error.to_string())
    }
}

impl From<AccessError> for Failure {
    fn from(error: AccessError) -> Self {
        let reason = match error {
            AccessError::Refused(_) => Reason::Denied,
            AccessError::Limit(_) => Reason::Limit,
            AccessError::Failed(_) => Reason::Exception,
        };
        Failure::new(reason, error.to_string())
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        AccessError::from(refusal).into()
    }
}

/// The operator's own flags or proxies are wrong.
#[derive(Debug, thiserror::Error)]
pub enum GrantError {
    #[error("cannot grant {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error("--allow-net: {0}")]
    Net(Refusal),
    #[error("two proxies are named `{0}`")]
    SameName(String),
}
