//! URLs, and databases that cannot hold a catalog.

use crate::Catalog;
use crate::testing::postgres_server::{PASSWORD, PostgresServer, USER};
use crate::testing::{Site, begin};

fn refusal(url: &str) -> String {
    let site = Site::at(Some(url.into()));
    let error = Catalog::open_at(site.location.clone()).err().unwrap();
    assert!(!site.location.home.join("catalog.db").exists());
    format!("{error} {error:?}")
}

#[test]
fn a_wrong_url_is_explained_without_its_password() {
    let port = PostgresServer::shared().port;
    let at = format!("127.0.0.1:{port}");
    for (url, cause) in [
        (format!("mysql://u:hunter2@{at}/db"), "does not start with postgres://"),
        (format!("u:hunter2@{at}"), "does not start with postgres://"),
        (format!("postgres://u:hunter2/x@{at}/db"), "%2F"),
        (format!("postgres://u:12/hunter2@{at}/db"), "%2F"),
        (format!("postgres://u:12#hunter2@{at}/db"), "%23"),
        (format!("postgres://u:12?hunter2@{at}/db"), "its parameters can only be"),
        (format!("postgres://u@{at}/db?pasword=hunter2"), "its parameters can only be"),
        (format!("postgres://u:hunter2@{at}/db?sslmode=maybe"), "maybe"),
        (format!("postgresql://u:hunter2@{at}/db"), "password authentication failed"),
        (format!("postgres://u@{at}/db?password=hunter2"), &format!("postgres://u@{at}/db: password authentication")),
        (format!("postgres://u:hunter2@/db?host=127.0.0.1&port={port}"), &format!("u@{at}/db: password")),
        (format!("postgres://{USER}:{PASSWORD}@{at}/absent"), "database \"absent\" does not exist"),
    ] {
        let said = refusal(&url);
        assert!(said.contains(cause) && !said.contains("hunter2") && !said.contains(PASSWORD), "{url}: {said}");
    }
}

#[test]
fn an_encoding_that_would_lose_text_is_refused() {
    let server = PostgresServer::shared();
    server.psql("postgres", "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
    assert!(refusal(&server.url_with_password("latin")).contains("ENCODING 'UTF8'"));
}

#[test]
fn a_plain_user_needs_only_the_schema_and_leaves_other_tables_alone() {
    let server = PostgresServer::shared();
    let database = server.create_database();
    let set_up =
        "CREATE USER plain PASSWORD 'a/b'; CREATE SCHEMA stepwell AUTHORIZATION plain; CREATE TABLE public.run ()";
    server.psql(&database, set_up);
    let site = Site::at(Some(format!("postgres://plain:a%2Fb@127.0.0.1:{}/{database}", server.port)));
    assert_eq!(begin(&site.open()).id(), 1);
    assert_eq!(server.psql(&database, "SELECT count(*) FROM public.run"), "0");
}
