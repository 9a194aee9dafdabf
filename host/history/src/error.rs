//! Why a run cannot be shown.

use stepwell_catalog::CatalogError;

pub type Result<T> = std::result::Result<T, HistoryError>;

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    /// [`CatalogError::NoSuchRun`] among them.
    #[error(transparent)]
    Catalog(#[from] CatalogError),
    #[error("a recorded event cannot be read: {0}")]
    Damaged(#[from] serde_json::Error),
}
