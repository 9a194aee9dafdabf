use stepwell_expr::{ExprError, Value, evaluate_standalone};

use crate::support::{check, evaluate};

/// Compiles, evaluates and drops on a stack of 1 MiB.
fn on_a_small_stack(text: String) -> Result<Value, ExprError> {
    std::thread::Builder::new().stack_size(1 << 20).spawn(move || evaluate(&text)).unwrap().join().unwrap()
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_beyond() {
    for (open, core, close) in [
        ("(", "@n", " + 1)"),
        ("-", "@n", ""),
        ("(DT_I8)", "@n", ""),
        ("ABS(", "@n", ")"),
        ("REPLACE(", "@word", r#" + "a", "a", "b")"#),
        ("@yes ? ", "@n", " : 0"),
        ("LEN(", "@word", r#" + "") + 1 > 0 ? "a" : "b""#),
    ] {
        let nest = |depth: usize| on_a_small_stack(format!("{}{core}{}", open.repeat(depth), close.repeat(depth)));
        assert!(nest(126).is_ok(), "{open}: {:?}", nest(126));
        assert!(nest(5000).unwrap_err().message.contains("depth limit of 128"), "{open}");
    }
}

#[test]
fn a_long_run_of_operators_is_not_nesting() {
    assert_eq!(on_a_small_stack(format!("@n{}", " + 2 - 1".repeat(20_000))), Ok(Value::Int64(20_003)));
    assert_eq!(on_a_small_stack(format!("LEN(@word{})", r#" + "a""#.repeat(20_000))), Ok(Value::Int32(20_005)));
    assert_eq!(on_a_small_stack(format!("{}7", "@n == 0 ? 1 : ".repeat(10_000))), Ok(Value::Int32(7)));
}

#[test]
fn size_and_work_are_bounded() {
    check(
        r#"
        LEN(REPLICATE("a", 1048576)) => 1048576 DT_I4
        REPLICATE("ab", @big) => fails: size limit of 1MiB
        REPLICATE("a", 1048576) + "a" => fails: size limit
        REPLACE(REPLICATE("a", 999999), "a", REPLICATE("b", 999999)) => fails: size limit
        TOKENCOUNT(REPLICATE("a", 999999), REPLICATE("b", 999999)) => fails: work limit of 8MiB
        FINDSTRING(REPLICATE("a", 99999), REPLICATE("a", 9999), 50000) => fails: work limit
        TRIM(TRIM(TRIM(TRIM(TRIM(REPLICATE("a", 999999)))))) => fails: work limit
        "#,
    );
    let by_default = evaluate_standalone(r#"REPLICATE("a", 70000000)"#, &[("unused", "0")]).unwrap_err();
    assert!(by_default.to_string().contains("size limit of 64MiB"), "{by_default}");
    assert!(evaluate(&"1+".repeat(600_000)).unwrap_err().message.contains("length limit of 1MiB"));
}
