//! Folders: granted as open handles, and reached only through them.

mod glob;
mod grant;
mod permit;
mod protected;

pub(crate) use grant::{FolderGrant, resolve};
pub use permit::FolderPermit;
pub(crate) use protected::Protected;
