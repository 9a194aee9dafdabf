//! SQL Server's protocol, against Microsoft's mock. It runs no SQL: it answers each text as it is told to.

use std::net::SocketAddr;
use std::time::Duration;

use mssql_mock_tds::{
    ColumnDefinition, ColumnValue, MockTdsServer, QueryResponse, Row, TerminalError, create_test_identity,
};
use serde_json::Value;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;

use super::database::{Database, Kind, says_parts, script};
use crate::support::json;

const ADDRESS: &str = "127.0.0.1:0";
const NAMES: &str = "SELECT id, name FROM people";

fn one_row(columns: &[(&str, ColumnValue)]) -> QueryResponse {
    let define = |(name, value): &(&str, ColumnValue)| ColumnDefinition::new(*name, value.data_type());
    let row = Row::new(columns.iter().map(|(_, value)| value.clone()).collect());
    QueryResponse::new(columns.iter().map(define).collect(), vec![row])
}

/// Serves until the runtime is dropped.
fn serve(runtime: &Runtime, server: MockTdsServer, open_transactions: i32, tls: Option<Value>) -> Database {
    let answers = [
        (
            "SELECT ROWCOUNT_BIG(), @@TRANCOUNT",
            one_row(&[("", ColumnValue::BigInt(3)), ("", ColumnValue::Int(open_transactions))]),
        ),
        (NAMES, one_row(&[("id", ColumnValue::BigInt(i64::MAX)), ("name", ColumnValue::NVarChar("Zoë".into()))])),
        ("SELECT  @P1  + 1", one_row(&[("n", ColumnValue::TinyInt(8))])),
        ("@STEPWELL_OUTPUT2 AS STEPWELL_OUTPUT", one_row(&[("STEPWELL_OUTPUT", ColumnValue::Int(42))])),
        ("SELECT * FROM missing", QueryResponse::error_only(TerminalError::new(208, 16, "Invalid object name."))),
        ("WAITFOR DELAY '00:10'", QueryResponse::select_one().with_delay(Duration::from_secs(600))),
    ];
    for (text, answer) in answers {
        server.query_registry().blocking_lock().register(text, answer);
    }
    let mut address = server.local_addr();
    if tls.is_some() {
        let listener = runtime.block_on(TcpListener::bind(ADDRESS)).unwrap();
        let mock = std::mem::replace(&mut address, listener.local_addr().unwrap());
        runtime.spawn(relabel_handshake(listener, mock));
    }
    let url = format!("mssql://localhost:{}/sales", address.port());
    let mut proxy = json!({"net": [&url], "credentials": {&url: {"user": "etl", "password": "pw-of-the-mock"}}});
    if let Some(tls) = tls {
        proxy["tls"] = json!({&url: tls});
    }
    runtime.spawn(server.run());
    Database::new(Kind::SqlServer, url, proxy)
}

/// The mock sends its half of the TLS handshake in packets of the type "result", and tiberius takes only
/// "pre-login". This relays one connection, and changes that byte alone.
async fn relabel_handshake(listener: TcpListener, mock: SocketAddr) -> io::Result<()> {
    const RESULT: u8 = 0x04;
    const PRE_LOGIN: u8 = 0x12;
    let (mut from_client, mut to_client) = listener.accept().await?.0.into_split();
    let (mut from_mock, mut to_mock) = TcpStream::connect(mock).await?.into_split();
    tokio::spawn(async move { io::copy(&mut from_client, &mut to_mock).await });
    // The first packet answers the pre-login, and is a result indeed.
    let (mut label, mut first) = (RESULT, [0]);
    while from_mock.peek(&mut first).await? > 0 && first == [RESULT] {
        let mut packet = from_mock.read_u32().await?.to_be_bytes().to_vec();
        packet.resize(u16::from_be_bytes([packet[2], packet[3]]).into(), 0);
        from_mock.read_exact(&mut packet[4..]).await?;
        packet[0] = std::mem::replace(&mut label, PRE_LOGIN);
        to_client.write_all(&packet).await?;
    }
    io::copy(&mut from_mock, &mut to_client).await.map(drop)
}

fn plain(runtime: &Runtime) -> MockTdsServer {
    runtime.block_on(MockTdsServer::new(ADDRESS)).unwrap()
}

#[test]
fn it_logs_in_and_reads_rows_counts_and_errors() {
    let runtime = Runtime::new().unwrap();
    let server = plain(&runtime);
    let seen = server.connection_store();
    let outcome = serve(&runtime, server, 0, None).script(&[
        &format!("rows {NAMES}"),
        "rows SELECT * FROM missing",
        "with int32:7",
        "rows SELECT ? + 1",
        "count DELETE FROM people",
    ]);
    says_parts(
        &outcome,
        &["int64:9223372036854775807 | string:Zoë", "error 208: Invalid object", "int32:8", "changed 3"],
    );
    let seen = seen.blocking_lock();
    assert_eq!(
        seen.all().values().map(|login| login.received_database.as_deref()).collect::<Vec<_>>(),
        [Some("sales")]
    );
}

#[test]
fn an_output_parameter_is_selected_after_the_call() {
    let runtime = Runtime::new().unwrap();
    let step = "{name: A, connection: db, sql: 'EXEC twice ?, ? OUTPUT', params: [21, {out: n}]}";
    serve(&runtime, plain(&runtime), 0, None).run(&format!("variables: {{n: 0}}\nsteps: [{step}]")).variable("n", 42);
}

#[test]
fn a_timeout_sends_an_attention_and_the_connection_goes_on() {
    let runtime = Runtime::new().unwrap();
    let db = serve(&runtime, plain(&runtime), 1, None);
    let slow = json!({"name": "A", "connection": "db", "sql": db.endless(), "timeout": "200ms"});
    let mut next = script("B", &[&format!("rows {NAMES}"), "do SELECT 1 COMMIT"]);
    next["after"] = json!([{"step": "A", "result": "failure"}]);
    let outcome = db.run(&format!("transaction: db\nmax_errors: 2\nsteps: [{slow}, {next}]"));
    says_parts(outcome.exits(0).fails("/A", "timeout"), &["Zoë", "in a container's `transaction`"]);
}

#[test]
fn tls_is_verified_and_never_given_up() {
    let runtime = Runtime::new().unwrap();
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let (certificate, key) = (made.cert.pem(), made.signing_key.serialize_pem());
    let secure = || {
        let identity = create_test_identity(certificate.as_bytes(), key.as_bytes()).unwrap();
        runtime.block_on(MockTdsServer::new_with_tls(ADDRESS, Some(identity))).unwrap()
    };
    for (server, tls, expected) in [
        (secure(), json!({"ca": "ca.pem"}), "Zoë"),
        (secure(), json!({"mode": "unverified"}), "Zoë"),
        (secure(), json!({"mode": "verified"}), "UnknownIssuer; a proxy names the certificate"),
        (plain(&runtime), json!({"ca": "ca.pem"}), "does not allow the requested encryption"),
    ] {
        let db = serve(&runtime, server, 0, Some(tls));
        db.test.write("ca.pem", &certificate);
        says_parts(&db.script(&[&format!("rows {NAMES}")]), &[expected]);
    }
}

#[test]
fn a_redirect_is_not_followed_and_a_login_is_needed() {
    let runtime = Runtime::new().unwrap();
    let elsewhere = plain(&runtime);
    let port = elsewhere.local_addr().port();
    let server = runtime.block_on(MockTdsServer::new_with_redirection(ADDRESS, "127.0.0.1", port)).unwrap();
    let mut db = serve(&runtime, server, 0, None);
    says_parts(&db.script(&["do SELECT 1"]), &[&format!("the server redirects to 127.0.0.1:{port}")]);
    db.proxy["credentials"] = json!({});
    says_parts(&db.script(&["do SELECT 1"]), &["SQL Server needs a login"]);
}
