use super::{check, run, task};

#[test]
fn text_is_encoded_and_decoded() {
    let source = r#"
        const bytes = new TextEncoder().encode("é😀\ud800");
        same([...bytes], [195, 169, 240, 159, 152, 128, 239, 191, 189]);
        const decoder = new TextDecoder();
        same(decoder.decode(bytes.subarray(0, 4), { stream: true }) + decoder.decode(bytes.subarray(4)), "é😀\ufffd");
        same(new TextDecoder("latin1").decode(Uint8Array.of(0x80)), "€");
        same(new TextEncoder().encodeInto("aé😀", new Uint8Array(5)), { read: 2, written: 3 });
        refuses(() => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255)), "not valid");
        const long = "a" + "😀".repeat(600000);
        same(decoder.decode(new TextEncoder().encode(long)) === long, true);
        same([btoa("é!"), atob("6SE=")], ["6SE=", "é!"]);
    "#;
    check(task("", "", source));
}

#[test]
fn urls_and_their_queries_stay_in_step() {
    let source = r#"
        const url = new URL("../b c?x=1&x=2#top", "https://Bücher.example:443/a/z/");
        same([url.origin, url.pathname, url.hash], ["https://xn--bcher-kva.example", "/a/b%20c", "\x23top"]);
        url.searchParams.set("x", "a&b"); url.searchParams.append("é", 1); url.port = 8080; url.port = "none";
        same(url, "https://xn--bcher-kva.example:8080/a/b%20c?x=a%26b&%C3%A9=1#top");
        url.search = "q=a+b";
        same([...url.searchParams], [["q", "a b"]]);
        same(`${new URLSearchParams({ page: 2, q: "a b" })}`, "page=2&q=a+b");
        same([URL.canParse("nope"), URL.parse("nope")], [false, null]);
    "#;
    check(task("", "", source));
}

#[test]
fn a_clone_is_deep() {
    let source = r#"
        const first = { list: [new Date(5)], map: new Map([[1, Uint8Array.of(2)]]) };
        first.self = first;
        const copy = structuredClone(first);
        first.map.get(1)[0] = 9;
        same([copy.self === copy, copy.list !== first.list, +copy.list[0], copy.map.get(1)[0]], [true, true, 5, 2]);
        refuses(() => structuredClone({ f() {} }), "cannot be cloned");
    "#;
    check(task("", "", source));
}

#[test]
fn each_run_has_its_own_randomness() {
    let source = r#"
        const numbers = Array.from({ length: 2000 }, Math.random);
        same([new Set(numbers).size, numbers.every((n) => n >= 0 && n < 1)], [2000, true]);
        same(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), true);
        console.log(numbers[0]); console.log(crypto.randomUUID()); console.log(...crypto.getRandomValues(new Uint32Array(4)));
    "#;
    let (first, second) = (run(source), run(source));
    let pairs = first.exits(0).texts("information").into_iter().zip(second.texts("information"));
    assert_eq!(pairs.filter(|(first, second)| first != second).count(), 3);
}

#[test]
fn a_locale_or_its_options_are_refused() {
    let source = r#"
        refuses(() => (1.5).toLocaleString("de-DE"), "no Intl");
        refuses(() => (1.5).toLocaleString(undefined, { minimumFractionDigits: 2 }), "toFixed");
        refuses(() => 1n.toLocaleString("de-DE"), "no Intl");
        for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
            refuses(() => new Date(0)[name]("en-US", { timeZone: "Asia/Tokyo" }), name);
        }
        refuses(() => "10".localeCompare("9", undefined, { numeric: true }), "no Intl");
        same([(1.5).toLocaleString(), [1, 2].toLocaleString(), "a".localeCompare("b") < 0], ["1.5", "1,2", true]);
    "#;
    check(task("", "", source));
}
