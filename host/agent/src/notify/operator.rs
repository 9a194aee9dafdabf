//! An operator, and the ways to reach one.

use std::time::Duration;

use http_body_util::{BodyExt, Full};
use serde::Deserialize;
use stepwell_access::http::{HttpClient, Timeouts};
use stepwell_access::{Connections, Grantor, Grants, Mail, Mailer, Permit, check_address};
use stepwell_catalog::Notification;
use stepwell_model::{ConnectionKind, ConnectionRequest, Diagnostic, Many, Node, Secrets, Source};
use stepwell_runner::Runner;

use super::Notice;
use crate::agent::explain;
use crate::job::{Checked, Retry, RetryEntry, Text, text};

const MAIL: &str = "mail";
const WEBHOOK: &str = "webhook";
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);

/// No message quotes a line of its file, since a webhook's URL is often a secret.
pub(crate) struct Operator {
    pub name: Option<String>,
    pub run_as: Option<String>,
    pub retry: Retry,
    enabled: bool,
    mail: Option<(ConnectionRequest, Mail)>,
    /// The request is for the URL without its query.
    webhook: Option<(ConnectionRequest, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    enabled: Option<bool>,
    mail: Option<Many<Node>>,
    from: Option<String>,
    smtp: Option<Text>,
    webhook: Option<Text>,
    run_as: Option<String>,
    retry: Option<RetryEntry>,
}

impl Operator {
    pub fn parse(source: &Source) -> Checked<Self> {
        Self::check(source).map_err(Diagnostic::without_excerpt)
    }

    fn check(source: &Source) -> Checked<Self> {
        let document: Document = source.parse()?;
        let request = |name: &str, kind, written: &Text, address: &str| {
            let (name, address) = (name.to_owned(), address.to_owned());
            let request = ConnectionRequest { name, kind, address, write: false, base: Default::default() };
            check_address(&request).map_err(|refusal| source.error(written, refusal.to_string())).map(|()| request)
        };
        let to = document.mail.iter().flat_map(|list| &list.0).map(|node| Ok(text(node, source)?.value));
        let to: Vec<String> = to.collect::<Checked<_>>()?;
        let mail = match (to.first(), &document.smtp) {
            (None, None) => None,
            (Some(first), Some(smtp)) => {
                let mail =
                    Mail { from: document.from.unwrap_or_else(|| first.clone()), to: to.clone(), ..Mail::default() };
                Some((request(MAIL, ConnectionKind::Smtp, smtp, smtp)?, mail))
            }
            _ => {
                return Err(
                    source.error(0..0, "`mail` and `smtp` go together: the addresses, and the server to send by")
                );
            }
        };
        let webhook = document.webhook.map(|url| {
            let address = url.split('?').next().unwrap_or_default();
            request(WEBHOOK, ConnectionKind::Http, &url, address).map(|request| (request, url.value.clone()))
        });
        if mail.is_none() && webhook.is_none() {
            return Err(source.error(0..0, "an operator needs `mail` with `smtp`, or a `webhook`"));
        }
        let (name, run_as, enabled) = (document.name, document.run_as, document.enabled != Some(false));
        Ok(Self {
            name,
            run_as,
            enabled,
            retry: Retry::check(document.retry, source)?,
            mail,
            webhook: webhook.transpose()?,
        })
    }

    pub(super) fn channels(&self) -> Vec<&'static str> {
        let given = [self.mail.as_ref().map(|_| MAIL), self.webhook.as_ref().map(|_| WEBHOOK)];
        given.into_iter().flatten().filter(|_| self.enabled).collect()
    }

    /// Its proxy decides what may be reached. Without one, an operator is granted its own addresses and no more.
    pub(super) async fn send(&self, runner: &Runner, notification: &Notification) -> Result<(), String> {
        let own = self.mail.iter().map(|(request, _)| request).chain(self.webhook.iter().map(|(request, _)| request));
        let own = own.map(|request| request.address.clone()).collect();
        let grants = match &self.run_as {
            Some(proxy) => Grants { proxies: vec![runner.stored_proxy(proxy).map_err(explain)?], ..Grants::default() },
            None => Grants { net: own, private: true, ..Grants::default() },
        };
        let access = crate::grants::open(runner, grants).map_err(|error| explain(error.into()))?;
        let secrets = Secrets::default();
        let path =
            self.webhook.iter().filter_map(|(_, url)| url.splitn(4, '/').nth(3)).flat_map(|rest| rest.split('?'));
        path.filter(|part| part.len() > 3)
            .chain(access.secrets().iter().map(String::as_str))
            .for_each(|text| secrets.add(text));
        let timeout = self.retry.attempt_timeout.unwrap_or(USUAL_TIMEOUT);
        let grantor = access.proxy(None).map_err(|refusal| refusal.to_string())?;
        match tokio::time::timeout(timeout, self.send_by(grantor, notification)).await {
            Ok(sent) => sent.map_err(|cause| secrets.mask(&cause.to_string()).into_owned()),
            Err(_) => Err(format!("no answer within {timeout:?}")),
        }
    }

    async fn send_by(
        &self,
        grantor: &Grantor,
        notification: &Notification,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let Notification { id, channel, content, .. } = notification;
        match (channel.as_str(), &self.mail, &self.webhook) {
            (MAIL, Some((request, envelope)), _) => {
                let Permit::Smtp(permit) = grantor.permit(request)? else {
                    return Err("`smtp` is no mail server".into());
                };
                let notice: Notice = serde_json::from_str(content)?;
                let mail = Mail { subject: notice.text.clone(), body: notice.body(), ..envelope.clone() };
                Ok(Mailer::default().send(&permit, mail, grantor.limits()).await?)
            }
            (WEBHOOK, _, Some((request, url))) => {
                let mut connections = Connections::default();
                connections.insert(WEBHOOK, grantor.permit(request)?);
                let client = HttpClient::new(&connections, grantor.limits().clone());
                let body =
                    Full::new(bytes::Bytes::from(content.clone())).map_err(|never| match never {}).boxed_unsync();
                let post = http::Request::post(url).header("content-type", "application/json");
                let post =
                    post.header("content-length", content.len()).header("stepwell-notification", *id).body(body)?;
                let admitted = client.admit(post)?;
                let status = client.send(admitted, Timeouts::default()).await?.status();
                if status.is_success() { Ok(()) } else { Err(format!("the webhook answered {status}").into()) }
            }
            _ => Err(format!("the operator no longer has a {channel}").into()),
        }
    }
}
