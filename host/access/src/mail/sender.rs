//! Hands a message to the connection's server.

use std::time::Duration;

use lettre::Message;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, Certificate, CertificateStore, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use stepwell_model::Limits;

use crate::{AccessError, Encryption, Mail, Route, Scheme, Server, SmtpPermit};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The longest wait that RFC 5321 asks of a client, here for the whole conversation.
const SEND_TIMEOUT: Duration = Duration::from_secs(600);
const QUIT_TIMEOUT: Duration = Duration::from_secs(1);

/// One attempt's mail, counted against its limits. Dropping a `send` closes its connection.
#[derive(Debug, Default)]
pub struct Mailer {
    sent: u64,
}

impl Mailer {
    pub async fn send(&mut self, permit: &SmtpPermit, mail: Mail, limits: &Limits) -> Result<(), AccessError> {
        if self.sent >= limits.mail_messages {
            return Err(AccessError::limit(format_args!("the task has sent {} messages", self.sent), "mail_messages"));
        }
        Self::check_size(mail.size() as u64, limits)?;
        let server = &permit.server;
        let encoded = tokio::task::spawn_blocking(|| mail.encode()).await;
        let message = encoded.map_err(|error| server.failed(error))??;
        for recipient in message.envelope().to() {
            permit.recipients.check(recipient)?;
        }
        self.sent += 1;
        let delivered = tokio::time::timeout(SEND_TIMEOUT, deliver(server, &message)).await;
        delivered.map_err(|_| server.failed(format_args!("no answer within {SEND_TIMEOUT:?}")))?
    }

    pub fn check_size(bytes: u64, limits: &Limits) -> Result<(), AccessError> {
        if bytes <= limits.mail_size.0 {
            return Ok(());
        }
        Err(AccessError::limit(format_args!("the message is larger than {}", limits.mail_size), "mail_size"))
    }
}

async fn deliver(server: &Server, message: &Message) -> Result<(), AccessError> {
    let route = server.route().await?;
    let failed = |error| server.failed(error);
    let hello = ClientId::default();
    let implicit = (server.endpoint().scheme == Scheme::Smtps).then(|| tls(server, &route)).transpose()?;
    let mut smtp = AsyncSmtpConnection::connect_tokio1(route.addresses, Some(CONNECT_TIMEOUT), &hello, implicit, None)
        .await
        .map_err(failed)?;
    if route.encryption != Encryption::Off && smtp.can_starttls() {
        smtp.starttls(tls(server, &route)?, &hello).await.map_err(failed)?;
    }
    if route.encryption == Encryption::Required && !smtp.is_encrypted() {
        return Err(server.failed("the server offers no STARTTLS, which the proxy's credential or `tls` requires"));
    }
    if let Some(login) = route.login() {
        let credentials = Credentials::new(login.user.clone(), login.password().to_owned());
        smtp.auth(DEFAULT_MECHANISMS, &credentials).await.map_err(failed)?;
    }
    smtp.send(message.envelope(), &message.formatted()).await.map_err(failed)?;
    // The message is accepted; failing now would have a retry send it twice.
    _ = tokio::time::timeout(QUIT_TIMEOUT, smtp.quit()).await;
    Ok(())
}

fn tls(server: &Server, route: &Route) -> Result<TlsParameters, AccessError> {
    let mut builder =
        TlsParameters::builder(server.endpoint().host()).dangerous_accept_invalid_certs(!route.tls.verifies());
    if route.tls.ca_file().is_some() {
        builder = builder.certificate_store(CertificateStore::None);
        for root in route.tls.roots()? {
            let root = Certificate::from_der(root.to_vec()).map_err(|error| server.failed(error))?;
            builder = builder.add_root_certificate(root);
        }
    }
    builder.build_rustls().map_err(|error| server.failed(error))
}
