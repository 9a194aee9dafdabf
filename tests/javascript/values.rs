use serde_json::json;

use super::{check, task};

const VARIABLES: &str = r#"variables: {
    flag: true, small: {type: int32, value: -7}, wide: -9223372036854775808, ratio: 0.5, text: "é😀",
    price: {type: decimal, value: "12345678901234567890.10"},
    local: {type: datetime, value: "2027-01-31T18:00:00.123456789"},
    zoned: {type: datetime, value: "2027-01-31T18:00:00+01:00"},
    blob: {type: bytes, value: "AP8="}, doc: {type: json, value: {id: 9007199254740993, tags: [a]}}, nothing: {type: string, value: null}},"#;
const WRITE: &str = "write: [flag, small, wide, ratio, text, price, local, zoned, blob, doc, nothing],";

#[test]
fn each_type_arrives_as_a_natural_value_and_goes_back_unchanged() {
    let source = r#"
        const { get, set } = dts.variables;
        same(["flag", "small", "wide", "ratio", "text", "nothing"].map(get), [true, -7, -(2n ** 63n), 0.5, "é😀", null]);
        same([`${get("price")}`, get("price") > 1e19], ["12345678901234567890.10", true]);
        same([get("local").toISOString(), get("zoned").getUTCHours()], ["2027-01-31T18:00:00.123Z", 17]);
        same([get("blob") instanceof Uint8Array, ...get("blob")], [true, 0, 255]);
        same(get("doc"), { id: 9007199254740993n, tags: ["a"] });
        for (const name of ["flag", "small", "wide", "ratio", "text", "price", "local", "zoned", "blob", "doc", "nothing"])
            set(name, get(name));
    "#;
    check(task(VARIABLES, WRITE, source))
        .variable("small", -7)
        .variable("wide", i64::MIN)
        .variable("price", "12345678901234567890.10")
        .variable("local", "2027-01-31T18:00:00.123456789")
        .variable("zoned", "2027-01-31T18:00:00+01:00")
        .variable("blob", "AP8=")
        .variable("doc", json!({"id": 9007199254740993_i64, "tags": ["a"]}));
}

#[test]
fn a_write_converts_only_where_nothing_is_lost() {
    let source = r#"
        const { get, set } = dts.variables;
        set("small", 5n); set("ratio", 3); set("wide", 2 ** 53); set("price", new dts.Decimal("1.50"));
        set("zoned", new Date(0)); set("doc", new Map([["ids", new Set([1n])]]));
        for (const [name, value] of [["small", 2 ** 31], ["wide", 2n ** 63n], ["wide", 0.5], ["ratio", 2n ** 53n + 1n], ["text", 1]])
            refuses(() => set(name, value), name);
        refuses(() => set("text", undefined), "use null");
        refuses(() => set("doc", Promise.resolve()), "await");
        same(typeof refuses(() => get("unlisted"), "unlisted").code, "number");
    "#;
    check(task(VARIABLES, WRITE, source))
        .variable("small", 5)
        .variable("ratio", 3.0)
        .variable("wide", 1_i64 << 53)
        .variable("price", "1.50")
        .variable("zoned", "1970-01-01T00:00:00Z")
        .variable("doc", json!({"ids": [1]}));
}
