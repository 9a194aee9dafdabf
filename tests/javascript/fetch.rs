use super::{check, error_of, task};
use crate::access::servers::Site;
use crate::support::Test;

fn with_api(site: &Site, source: &str) -> Test {
    let connections = format!("connections: {{api: {{http: '{}'}}}},", site.url("/api"));
    task(&connections, "uses: [api],", &format!("const api = dts.connections.get('api'); {source}"))
}

#[test]
fn a_request_carries_its_method_headers_and_body() {
    let site = Site::plain();
    let source = r#"
        const hello = await api.fetch("hello?page=2");
        same([hello.ok, hello.status, hello.headers.get("Content-Length"), await hello.clone().text()], [true, 200, "5", "hello"]);
        same([...await hello.bytes()].length, 5);
        await rejects(hello.text(), "read already");
        const missing = await fetch(new URL("missing", hello.url));
        same([missing.ok, missing.statusText], [false, "Not Found"]);
        same(await (await api.fetch("whoami", { headers: { Authorization: "me" } })).text(), "me");
        same(await (await api.fetch("length", { method: "put", body: new Uint8Array(3e6) })).text(), "got 3000000");
        await api.fetch("form", { method: "POST", body: new URLSearchParams({ a: "é" }) });
        same(await Response.json({ a: 1 }).json(), { a: 1 });
        await rejects(api.fetch("x", { method: "POST", body: { a: 1 } }), "stringify");
        await rejects(api.fetch("x", { headers: { a: "1\r\nb: 2" } }), "line break");
        await rejects(api.fetch("x", { headers: { host: "other" } }), "header host");
        await rejects(api.fetch("x", { method: "a b" }), "method");
    "#;
    check(with_api(&site, source));
    assert_eq!(
        site.requests(),
        ["GET /api/hello?page=2", "GET /api/missing", "GET /api/whoami", "PUT /api/length", "POST /api/form"]
    );
    assert!(site.heads()[4].contains("content-type: application/x-www-form-urlencoded"));
}

#[test]
fn each_redirect_is_checked_again() {
    let site = Site::plain();
    let source = r#"
        const post = { method: "POST", body: "abc" };
        const moved = await api.fetch("go?length", post);
        same([moved.redirected, moved.url.endsWith("/api/length"), await moved.text()], [true, true, "got 0"]);
        same(await (await api.fetch("keep-going?length", post)).text(), "got 3");
        same((await api.fetch("go?/admin", { redirect: "manual" })).status, 302);
        await rejects(api.fetch("go?/admin"), "refused");
        await rejects(api.fetch("../admin"), "refused");
        await rejects(api.fetch("circle"), "too many redirects");
    "#;
    check(with_api(&site, source));
    assert!(!site.requests().contains(&"GET /admin".to_owned()));
}

#[test]
fn a_redirect_to_another_origin_drops_the_scripts_credentials() {
    let (first, second) = (Site::plain(), Site::plain());
    let connections =
        format!("connections: {{a: {{http: '{}'}}, b: {{http: '{}'}}}},", first.url("/"), second.url("/"));
    let source = format!(
        "const who = async (to) => (await dts.connections.get('a').fetch('go?' + to, {{headers: {{authorization: 'me'}}}})).text();
        same([await who('whoami'), await who('{}')], ['me', 'anonymous'])",
        second.url("/whoami")
    );
    check(task(&connections, "uses: [a, b],", &source));
}

#[test]
fn requests_overlap_stream_and_can_be_aborted() {
    let source = r#"
        const controller = new AbortController();
        const hanging = api.fetch("hang", { signal: controller.signal });
        let size = 0;
        for await (const chunk of (await api.fetch("endless")).body) if ((size += chunk.length) > 1e6) break;
        controller.abort();
        await rejects(hanging, "AbortError");
        await rejects(api.fetch("stall", { signal: AbortSignal.timeout(100) }).then((r) => r.text()), "TimeoutError");
        await rejects((await api.fetch("short")).text(), "TypeError");
        await api.fetch("hello", { signal: AbortSignal.timeout(600000) });
    "#;
    check(with_api(&Site::plain(), source));
}

#[test]
fn responses_that_are_never_read_are_freed() {
    let source = "for (let n = 0; n < 10; n++) await Promise.all(Array.from({ length: 5 }, () => api.fetch('hello')))";
    let site = Site::plain();
    let proxy = format!("{{name: tight, net: ['{}'], limits: {{handles: 30}}}}", site.address);
    with_api(&site, source).file("tight.yaml", proxy).run(&["--proxy", "tight.yaml"]).exits(0);
    assert_eq!(site.requests().len(), 50);
}

#[test]
fn a_failed_request_names_the_line_that_made_it() {
    let outcome = with_api(&Site::plain(), "\n\napi.fetch('/admin')").run(&["--allow-all"]);
    assert!(error_of(&outcome).starts_with("a.js:3: TypeError: GET http://"), "{outcome}");
}
