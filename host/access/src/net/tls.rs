//! A proxy's TLS settings. Nothing is read or built until a connection needs it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use serde::Deserialize;

use crate::AccessError;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct TlsSetting {
    /// A PEM file of certificates to trust in place of the system's.
    pub ca: Option<PathBuf>,
    mode: TlsMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TlsMode {
    #[default]
    Verified,
    Unverified,
    Off,
}

#[derive(Debug)]
pub struct Tls {
    setting: TlsSetting,
    config: OnceLock<Result<Arc<ClientConfig>, AccessError>>,
}

impl Tls {
    pub(crate) const fn new(setting: TlsSetting) -> Self {
        Self { setting, config: OnceLock::new() }
    }

    pub(crate) fn system() -> &'static Tls {
        static SYSTEM: Tls = Tls::new(TlsSetting { ca: None, mode: TlsMode::Verified });
        &SYSTEM
    }

    pub(crate) fn is_off(&self) -> bool {
        self.setting.mode == TlsMode::Off
    }

    pub fn verifies(&self) -> bool {
        self.setting.mode != TlsMode::Unverified
    }

    /// For a driver that builds its own TLS configuration.
    pub fn ca_file(&self) -> Option<&Path> {
        self.setting.ca.as_deref()
    }

    pub fn client_config(&self) -> Result<Arc<ClientConfig>, AccessError> {
        self.config.get_or_init(|| self.build().map(Arc::new)).clone()
    }

    /// The CA file's certificates, or else the system's.
    pub(crate) fn roots(&self) -> Result<Vec<CertificateDer<'static>>, AccessError> {
        let Some(file) = self.ca_file() else { return Ok(rustls_native_certs::load_native_certs().certs) };
        let failed = |cause| AccessError::Failed(format!("cannot read the CA file {}: {cause}", file.display()));
        let pem = stepwell_model::read_file(file).map_err(|error| failed(error.to_string()))?;
        match CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>() {
            Ok(roots) if roots.is_empty() => Err(failed("it holds no PEM certificate".to_owned())),
            read => read.map_err(|error| failed(error.to_string())),
        }
    }

    fn build(&self) -> Result<ClientConfig, AccessError> {
        let provider = crypto::aws_lc_rs::default_provider();
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| AccessError::Failed(format!("cannot set up TLS: {error}")))?;
        let builder = if self.verifies() {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(self.roots()?);
            builder.with_root_certificates(roots)
        } else {
            builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms)))
        };
        Ok(builder.with_no_client_auth())
    }
}

/// `mode: unverified`: the server must hold its certificate's key, and nobody need vouch for it.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
