use super::run;

#[test]
fn values_print_as_people_expect() {
    run(r#"
        console.log("a", 1, -0, 2n, null, undefined, true, Symbol("s"), [1, "x", [2]], { a: 1, "b-c": "it's" });
        console.log("%s has %d items (%i%%)%c", "cart", "3", 12.7, "color: red", "more");
        console.log("100%", "sure");
        class Point { x = 1 }
        const loop = { when: new Date(0) }; loop.self = loop;
        console.info(new Point(), new Map([["k", new Set([1])]]), Uint8Array.of(1), loop, /x/g, function f() {}, [], {});
        console.log(new RangeError("too far"), new dts.Decimal("1.50"));
        console.log();
    "#)
    .said(&[
        r#"a 1 -0 2n null undefined true Symbol(s) [ 1, 'x', [ 2 ] ] { a: 1, 'b-c': "it's" }"#,
        "cart has 3 items (12%) more",
        "100% sure",
        "Point { x: 1 } Map(1) { 'k' => Set(1) { 1 } } Uint8Array(1) [ 1 ] \
         { when: 1970-01-01T00:00:00.000Z, self: [Circular] } /x/g [Function: f] [] {}",
        "RangeError: too far (a.js:7) 1.50",
        "",
    ]);
}

#[test]
fn each_line_is_an_event_and_errors_only_warn() {
    let outcome = run(r#"
        console.group("two"); console.log("one\r\ntwo"); console.groupEnd();
        console.table([{ id: 1, name: "x" }, { id: 22 }]);
        console.warn("careful"); console.error("bad"); console.assert(false, "oh");
    "#);
    outcome.exits(0).said(&["two", "  one", "  two", "(index)  id  name", "0        1   'x'", "1        22"]);
    assert_eq!(outcome.texts("warning"), ["careful", "bad", "Assertion failed: oh"]);
}
