//! A package's signature: a minisign signature over the digests of the package and of all its code.

mod keys;
mod manifest;
mod signature;

pub use keys::{Key, Signer, generate};
pub use manifest::Manifest;
pub use signature::{Demand, LARGEST_SIGNATURE, signature_file};
