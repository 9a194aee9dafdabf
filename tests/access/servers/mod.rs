//! Small blocking servers that record what reaches them. Their threads end with the test process.

mod relay;
mod site;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
pub use relay::{Relay, Security};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
pub use site::Site;

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

/// A new certificate authority, and a server's certificate from it.
#[derive(Clone)]
pub struct Identity {
    pub authority_pem: String,
    config: Arc<ServerConfig>,
}

impl Identity {
    pub fn new(name: &str) -> Identity {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "test authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap())
            .unwrap();
        Identity { authority_pem: authority.pem(), config: Arc::new(config) }
    }

    fn secure(&self, stream: Box<dyn Stream>) -> Box<dyn Stream> {
        Box::new(StreamOwned::new(ServerConnection::new(self.config.clone()).unwrap(), stream))
    }
}

/// Serves each connection on a thread of its own, and returns `127.0.0.1:PORT`.
pub fn listen(serve: impl Fn(TcpStream) + Clone + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            stream.set_nodelay(true).unwrap();
            let serve = serve.clone();
            thread::spawn(move || serve(stream));
        }
    });
    address
}
