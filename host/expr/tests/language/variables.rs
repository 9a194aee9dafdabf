use stepwell_expr::{Assignment, Expression, StandaloneError, Value, ValueType, evaluate_standalone};

use crate::support::{World, assign, check, evaluate};

#[test]
fn variables_and_columns_are_read_by_their_types() {
    check(
        r#"
        @[User::n] + @[n] + @small => 13 DT_I8
        @when => 2024-02-29T23:30:00.123456789+05:30 DT_DBTIMESTAMP
        (DT_I4)qty * [unit price] => 18.00 DT_NUMERIC
        (dt_opened) > (DT_DBTIME)"08:00" => true DT_BOOL
        order.[id] + 1 => fails: "x9" cannot be cast to DT_I4
        @doc => rejected: is json
        @[Other::n] => rejected: no variable n
        "#,
    );
}

#[test]
fn a_result_is_a_value_of_the_promised_type() {
    assert_eq!(evaluate("(DT_UI1)1"), Ok(Value::Int32(1)));
    assert_eq!(evaluate("1u"), Ok(Value::Int64(1)));
    assert_eq!(evaluate("~0UL"), Ok(Value::Decimal(u64::MAX.to_string().parse().unwrap())));
}

#[test]
fn an_assignment_yields_the_type_of_its_target() {
    assert_eq!(Assignment::compile("@small = 1", &mut World).unwrap().target, 3);
    assert_eq!(assign("@n = @n + 1"), Ok(Value::Int64(4)));
    assert_eq!(assign("@small=@n"), Ok(Value::Int32(3)));
    assert_eq!(assign("@n = 2.0"), Ok(Value::Int64(2)));
    assert_eq!(assign("@ratio = @price"), Ok(Value::Double(19.9)));
    assert_eq!(assign("@ratio = 1.0 / @n"), Ok(Value::Double(1.0 / 3.0)));
    assert_eq!(assign("@yes = @n == 4"), Ok(Value::Bool(false)));
    assert_eq!(assign("@small = @nothing"), Ok(Value::Null));
    assert_eq!(assign("@word = NULL(DT_I4)"), Ok(Value::Null));
    assert_eq!(assign("@doc = @word"), Ok(Value::Json(r#""naïve""#.parse().unwrap())));
}

#[test]
fn an_assignment_loses_nothing() {
    for text in ["@small = @big", "@ratio = @big", "@n = @price"] {
        let error = Assignment::compile(text, &mut World).unwrap().value.evaluate(&World).unwrap_err();
        assert!(error.message.contains("exactly"), "{text}: {error}");
    }
    for text in ["@n = @word", "@word = 1", "@when = \"2024-01-01\"", "@n == 1", "1 = @n", "@n =", "@n = @n = 1"] {
        assert!(Assignment::compile(text, &mut World).is_err(), "{text}");
    }
    let error = Expression::compile_as("@n", &mut World, ValueType::Bool).unwrap_err();
    assert_eq!(error.message, "expected bool, but this is int64 (DT_I8)");
}

#[test]
fn a_standalone_expression_takes_its_variables_as_json() {
    let given = [("User::a", "1"), ("a", "2"), ("wide", "4000000000"), ("X::s", r#""x""#), ("Y::s", "null")];
    let json = |text| serde_json::to_string(&evaluate_standalone(text, &given).unwrap()).unwrap();
    assert_eq!(json("@a * 2"), r#"{"type":"DT_I4","value":4}"#);
    assert_eq!(json("@[User::wide] * 0.5"), r#"{"type":"DT_NUMERIC","value":"2000000000.0"}"#);
    assert_eq!(evaluate_standalone(r#"@[X::s] + "\n""#, &given).unwrap().to_string(), r#""x\n" (DT_WSTR)"#);
    assert!(evaluate_standalone("@s", &given).unwrap_err().to_string().contains("more than one namespace"));
    assert!(matches!(evaluate_standalone("1", &[("a", "north")]), Err(StandaloneError::Variable { .. })));
}
