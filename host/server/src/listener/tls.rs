//! The server's certificate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum_server::tls_rustls::RustlsConfig;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::ListenError;

/// Both in PEM.
pub struct TlsFiles {
    /// The server's own first, then its chain.
    pub certificates: PathBuf,
    pub key: PathBuf,
}

impl TlsFiles {
    pub(super) fn load(&self) -> Result<RustlsConfig, ListenError> {
        let wrong =
            |file: &Path, cause: &dyn ToString| ListenError::Tls { file: file.into(), cause: cause.to_string() };
        let chain = CertificateDer::pem_file_iter(&self.certificates).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let chain = chain.map_err(|error| wrong(&self.certificates, &error))?;
        if chain.is_empty() {
            return Err(wrong(&self.certificates, &"it holds no certificate in PEM"));
        }
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(|error| match error {
            rustls::pki_types::pem::Error::Io(error) => wrong(&self.key, &error),
            // The parser's own message may quote the file.
            _ => wrong(&self.key, &"it holds no unencrypted private key in PEM"),
        })?;
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .and_then(|config| config.with_no_client_auth().with_single_cert(chain, key));
        let unsuited = |error| format!("it does not go with {}: {error}", self.certificates.display());
        Ok(RustlsConfig::from_config(Arc::new(config.map_err(|error| wrong(&self.key, &unsuited(error)))?)))
    }
}
