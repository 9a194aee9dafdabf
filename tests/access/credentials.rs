//! Credentials and TLS, which belong to the proxy.

use super::http::at_api;
use super::servers::{Identity, Site};
use super::{acting, answered, run_under};
use crate::support::json;

const TOKEN: &str = "token-4f1c9a";

fn authorizations(site: &Site) -> Vec<String> {
    let lines = |head: &String| {
        head.lines().filter_map(|line| line.strip_prefix("authorization: ")).collect::<Vec<_>>().join(",")
    };
    site.heads().iter().map(lines).collect()
}

#[test]
fn a_credential_stays_with_its_prefix_and_cannot_be_displaced() {
    let (site, other) = (Site::plain(), Site::plain());
    let connections = json!({"api": {"http": site.url("/")}, "other": {"http": other.url("/")}});
    let away = format!("api v1/go?{}", other.url("/v1/x"));
    let test = acting(connections, &["header authorization mine v1/x", "api v1/admin/x", "api v10", &away]);
    let proxy = format!(
        "credentials:
           {}: {{headers: {{Authorization: {{env: API_TOKEN, prefix: 'Bearer '}}}}}}
           {}: {{user: admin, password: {{file: password.txt}}}}",
        site.url("/v1/"),
        site.url("/v1/admin")
    );
    run_under(&test.env("API_TOKEN", TOKEN).file("operator/password.txt", "\u{feff}open sesame\r\n"), &proxy).exits(0);
    let bearer = format!("Bearer {TOKEN}");
    assert_eq!(authorizations(&site), [&bearer, "Basic YWRtaW46b3BlbiBzZXNhbWU=", "", &bearer]);
    assert_eq!(authorizations(&other), [""]);
}

#[test]
fn an_echoed_credential_is_masked() {
    let site = Site::plain();
    let test = at_api(&site, &["api whoami"]).env("API_TOKEN", format!("Bearer {TOKEN}"));
    let proxy = format!("credentials: {{'{}': {{headers: {{Authorization: {{env: API_TOKEN}}}}}}}}", site.address);
    run_under(&test, &proxy).said(&["***"]).never_mentions(TOKEN);
    assert!(!test.catalog_holds(TOKEN));
}

#[test]
fn a_missing_credential_rejects_only_a_package_that_needs_it() {
    let site = Site::plain();
    let proxy = |path| format!("credentials: {{'{}': {{user: u, password: {{env: NOT_SET_HERE}}}}}}", site.url(path));
    run_under(&at_api(&site, &["api x"]), &proxy("/api")).exits(5).mentions("NOT_SET_HERE is not set");
    run_under(&at_api(&site, &["api x"]), &proxy("/billing")).said(&["hello"]);
}

#[test]
fn a_server_is_verified_against_the_proxys_ca_or_the_systems() {
    let identity = Identity::new("127.0.0.1");
    let site = Site::secure(&identity);
    let test = at_api(&site, &["api x"]).file("operator/ca.pem", &identity.authority_pem);
    test.write("operator/stranger.pem", Identity::new("127.0.0.1").authority_pem);
    for (setting, answer) in [
        ("{}", "invalid peer certificate"),
        ("{ca: stranger.pem}", "invalid peer certificate"),
        ("{ca: proxy.yaml}", "holds no PEM certificate"),
        ("{ca: ca.pem}", "hello"),
        ("{mode: unverified}", "hello"),
    ] {
        answered(&run_under(&test, &format!("tls: {{'{}': {setting}}}", site.address)), &[answer]);
    }
    assert_eq!(site.requests().len(), 2);
    let roots = test.path("operator/ca.pem");
    test.env("SSL_CERT_FILE", roots).run(&["--allow-all"]).said(&["hello"]);
}

#[test]
fn a_certificate_for_another_name_gets_no_credential() {
    let identity = Identity::new("other.example");
    let site = Site::secure(&identity);
    let test = at_api(&site, &["api x"]).file("operator/ca.pem", &identity.authority_pem);
    let proxy = "{tls: {127.0.0.1: {ca: ca.pem}}, credentials: {127.0.0.1: {user: u, password: open-sesame}}}";
    answered(&run_under(&test, proxy), &["not valid for name"]);
    assert!(site.heads().is_empty());
}
