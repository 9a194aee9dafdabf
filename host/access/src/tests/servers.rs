use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use stepwell_model::{BoxFuture, ConnectionKind, Source};

use crate::tests::request;
use crate::{Access, DatabasePermit, Encryption, Endpoint, Grants, Permit, Proxy, Refusal, Resolver, Server};

/// Reserved for documentation, and so public as far as the rules go.
const PUBLIC: &str = "203.0.113.7";

/// Gives each answer once, whatever the name.
#[derive(Debug)]
struct Answers(Mutex<Vec<Vec<IpAddr>>>);

impl Resolver for Answers {
    fn resolve<'a>(&'a self, _: &'a str) -> BoxFuture<'a, std::io::Result<Vec<IpAddr>>> {
        Box::pin(async { Ok(self.0.lock().remove(0)) })
    }
}

fn server(proxy: &str, url: &str, answers: &[&str]) -> Result<Server, Refusal> {
    let proxies = vec![Proxy::parse(&Source::new("p.yaml", proxy), "p", Path::new("")).unwrap()];
    let answers = answers.iter().map(|answer| answer.split(' ').map(|address| address.parse().unwrap()).collect());
    let resolver = Arc::new(Answers(Mutex::new(answers.collect())));
    let access = Access::with_resolver(Grants { proxies, ..Grants::default() }, vec![], resolver).unwrap();
    let kind = match &url[..4] {
        "http" => ConnectionKind::Http,
        "smtp" => ConnectionKind::Smtp,
        _ => ConnectionKind::Database,
    };
    Ok(match access.proxy(None)?.permit(&request(kind, url, false, Path::new("")))? {
        Permit::Http(permit) => permit.server,
        Permit::Smtp(permit) => permit.server,
        Permit::Database(DatabasePermit::Server(server)) => server,
        other => panic!("{other:?}"),
    })
}

async fn addresses(server: &Server) -> String {
    match server.route().await {
        Ok(route) => route.addresses.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_grant_is_a_host_a_port_or_a_prefix() {
    for (grant, url, granted) in [
        ("A.example", "https://a.example:8443/x", true),
        ("a.example:443", "https://a.example/", true),
        ("a.example:443", "http://a.example/", false),
        ("a.example", "https://b.a.example/", false),
        ("::1", "http://[::1]:81/", true),
        ("[::1]:80", "http://[::1]:81/", false),
        ("https://a.example/v1/", "https://a.example/v1/orders", true),
        ("https://a.example/v1/", "https://a.example/", false),
        ("postgres://db.example/sales", "postgresql://db.example:5432/sales", true),
        ("postgres://db.example/sales", "postgres://db.example/sales2", false),
        ("postgres://db.example/sales", "postgres://db.example/sales/x", false),
        ("postgres://db.example/sales", "postgres://db.example", false),
    ] {
        assert_eq!(server(&format!("net: ['{grant}']"), url, &[]).is_ok(), granted, "{grant} for {url}");
    }
}

#[tokio::test]
async fn a_web_name_that_leads_inwards_needs_more() {
    for (proxy, answer, wanted) in [
        ("net: [a.example]", "127.0.0.1", "--allow-private"),
        ("net: [a.example]", "::ffff:127.0.0.1", "--allow-private"),
        ("net: [a.example]", "10.0.0.5", "--allow-private"),
        ("net: [a.example, '127.0.0.1:81']", "127.0.0.1", "--allow-private"),
        ("net: [a.example, localhost]", "10.0.0.5", "--allow-private"),
        ("net: [a.example]", "127.0.0.1 203.0.113.7", "203.0.113.7:80"),
        ("net: [a.example, '127.0.0.1:80']", "::ffff:127.0.0.1", "127.0.0.1:80"),
        ("net: [a.example, localhost]", "::1", "[::1]:80"),
        ("{net: [a.example], private: true}", "10.0.0.5", "10.0.0.5:80"),
    ] {
        let found = addresses(&server(proxy, "http://a.example", &[answer]).unwrap()).await;
        assert_eq!(found.rsplit("grant it with ").next(), Some(wanted), "{proxy} with {answer}");
    }
    let database = server("net: [db.example]", "postgres://db.example/x", &["10.0.0.5"]).unwrap();
    assert_eq!(addresses(&database).await, "10.0.0.5:5432");
}

#[tokio::test]
async fn a_name_is_resolved_once() {
    let server = server("net: [a.example]", "https://a.example", &[PUBLIC, "127.0.0.1"]).unwrap();
    assert_eq!([addresses(&server).await, addresses(&server.clone()).await], ["203.0.113.7:443"; 2]);
}

#[tokio::test]
async fn a_credential_needs_verified_tls_loopback_or_plaintext() {
    use Encryption::{Off, Preferred, Required};
    for (scheme, answer, plaintext, tls, wanted) in [
        ("https", PUBLIC, false, "", Some(Required)),
        ("https", PUBLIC, false, "a.example: {mode: unverified}", None),
        ("https", PUBLIC, true, "a.example: {mode: unverified}", Some(Required)),
        ("http", PUBLIC, false, "", None),
        ("http", "127.0.0.1 203.0.113.7", false, "", None),
        ("http", PUBLIC, true, "", Some(Off)),
        ("http", "127.0.0.1", false, "", Some(Off)),
        ("postgres", PUBLIC, false, "", Some(Required)),
        ("postgres", PUBLIC, false, "a.example: {mode: off}", None),
        ("postgres", PUBLIC, true, "", Some(Preferred)),
        ("smtp", PUBLIC, false, "", Some(Required)),
        ("smtp", "127.0.0.1", false, "", Some(Off)),
        ("smtp", "127.0.0.1", false, "a.example: {}", Some(Required)),
    ] {
        let proxy = format!(
            "net: [a.example]\nprivate: true\ntls: {{{tls}}}\n\
             credentials: {{a.example: {{user: u, password: p, plaintext: {plaintext}}}}}"
        );
        let server = server(&proxy, &format!("{scheme}://a.example"), &[answer]).unwrap();
        assert_eq!(server.route().await.ok().map(|route| route.encryption), wanted, "{scheme} {answer} {proxy}");
    }
}

#[tokio::test]
async fn the_longest_prefix_gives_the_credential() {
    let proxy = "
        net: [a.example]
        credentials:
          https://a.example/v1/admin: {user: admin}
          a.example: {user: anyone}
          https://a.example/v1/: {user: reader}";
    let server = server(proxy, "https://a.example", &[PUBLIC]).unwrap();
    for (path, user) in [("/", "anyone"), ("/v1/x", "reader"), ("/v1/admin/x", "admin"), ("/v1/administer", "reader")] {
        let target = Endpoint::parse(&format!("https://a.example{path}")).unwrap();
        assert_eq!(server.route_to(&target).await.unwrap().login().unwrap().user, user);
    }
}
