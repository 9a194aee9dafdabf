//! SQL, HTTP and mail.

use super::{passes, using};
use crate::access::servers::{Relay, Security, Site};
use crate::support::json;

#[test]
fn rows_have_names_and_positions_and_transactions_undo() {
    let source = r#"
        from checks import raises, same
        db = dts.connections.get("db")
        db.execute("create table t (id integer primary key, name text, data blob)")
        same(db.execute("insert into t values (?, ?, ?), (2, null, null)", (2**62, "é", b"\0")), 2)
        rows = db.query("select * from t order by id desc")
        same(rows.columns, ["id", "name", "data"])
        first, second = rows
        same((first["id"], first.name, first[-1], tuple(second)), (2**62, "é", b"\0", (2, None, None)))
        same(dict(first), {"id": 2**62, "name": "é", "data": b"\0"})
        raises(KeyError, "id, name, data", lambda: first["nam"])
        same(db.query("select 1 where 0").fetchone(), None)
        values = (2.0, 1e300, float("-inf"), -(2**63), "\\\"\n", "{}")
        same(list(map(repr, db.query("select ?, ?, ?, ?, ?, ?", values).fetchone())), list(map(repr, values)))

        def add(*ids):
            with db.transaction():
                for id in ids:
                    db.execute("insert into t (id) values (?)", [id])
        add(3)
        assert raises(dts.Error, "UNIQUE", add, 4, 2).code != 1
        same([id for (id,) in db.query("select id from t where id < 9")], [2, 3])

        many = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000) select i from n"
        same(sum(row.i for row in db.query(many)), 200_010_000)
        for _ in range(50):
            next(db.query(many))
        raises(TypeError, "list or tuple", db.query, "select ?", "abc")
        raises(AttributeError, "'database' has no 'fetch'", lambda: db.fetch)
        left_open = db.query(many)
        print("done")
    "#;
    passes(&using(json!({"db": {"database": "sqlite:data/a.db", "write": true}}), source).folder("data"));
}

#[test]
fn http_stays_within_its_connection() {
    let source = r#"
        import gc
        from urllib.error import HTTPError, URLError
        from urllib.request import Request, urlopen
        from checks import raises, same
        api = dts.connections.get("api")
        url = api.url.rstrip("/")
        response = api.fetch("a b", params={"page": 2})
        same((response.status, response.ok, response.headers["Content-Length"], response.text()), (200, True, "5", "hello"))
        same(api.fetch("length", json={"a": "é"}).bytes(), b"got 10")
        same(api.fetch("length", {"method": "put", "body": bytes(3_000_000)}).text(), "got 3000000")
        same(dts.fetch(url + "/go?whoami", headers={"Authorization": "me"}).text(), "me")
        same(api.fetch("keep-going?length", body="abc").text(), "got 3")
        same(api.fetch("go?length", body="abc").text(), "got 0")
        same(api.fetch("circle", redirect="manual").status, 302)
        same(raises(dts.Error, "404", api.fetch("missing").raise_for_status).code, 404)
        raises(dts.Error, "too many redirects", api.fetch, "circle")
        raises(dts.Error, "/private", api.fetch, "../private")
        raises(dts.Error, "/private", api.fetch, "go?/private")
        raises(dts.Error, "", lambda: api.fetch("short").text())
        raises(TimeoutError, "", api.fetch, "hang", timeout=0.05)
        raises(ValueError, "header", api.fetch, "a", headers={"x": "a\r\nb: c"})
        raises(ValueError, "http://", dts.fetch, "a")
        circle = [api.fetch("endless")]
        same(circle[0].stream.read(3), b"xxx")
        circle.append(circle)
        del circle
        gc.collect()

        with urlopen(Request(url + "/length", b"abcd")) as answer:
            same((answer.status, answer.read()), (200, b"got 4"))
        raises(HTTPError, "404", urlopen, url + "/missing").close()
        raises(URLError, "/private", urlopen, url + "/go?/private")
        left_open = api.fetch("stall")
        print("done")
    "#;
    let site = Site::plain();
    using(json!({"api": {"http": site.url("/v1")}}), source)
        .run(&["--allow-all"])
        .exits(0)
        .said(&["done"])
        .never_mentions("ignored");
    let requests = site.requests();
    assert_eq!(requests[..3], ["GET /v1/a%20b?page=2", "POST /v1/length", "PUT /v1/length"]);
    assert!(requests.iter().all(|request| request.contains(" /v1/")), "{requests:?}");
}

#[test]
fn mail_has_recipients_and_attachments() {
    let source = r#"
        from checks import raises
        relay = dts.connections.get("relay")
        attach = ["/in/a.csv", {"name": "b.txt", "content": b"b"}]
        relay.send(from_="etl@a.example", to="ops@a.example", cc=["j@a.example"], subject="Done", body="Well", attach=attach)
        relay.send({"from": "etl@a.example", "to": ["k@a.example"]})
        raises(TypeError, "no `bcc`", relay.send, from_="etl@a.example", bcc="ops@a.example")
        raises(TypeError, "`to`", relay.send, from_="etl@a.example", to=[7])
        raises(dts.Error, "address", relay.send, from_="etl@a.example", to="nobody")
        print("done")
    "#;
    let relay = Relay::start(Security::None);
    passes(&using(json!({"relay": {"smtp": relay.url()}, "in": {"folder": "in"}}), source).file("in/a.csv", "a\n"));
    assert_eq!(relay.commands("RCPT"), ["RCPT TO:<ops@a.example>", "RCPT TO:<j@a.example>", "RCPT TO:<k@a.example>"]);
    let message = &relay.messages()[0];
    assert!(["Subject: Done", "Well", "\"a.csv\"", "\"b.txt\""].iter().all(|part| message.contains(part)), "{message}");
}
