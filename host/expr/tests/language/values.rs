use stepwell_expr::ValueType::{Bool, Bytes, DateTime, Decimal, Double, Int32, Int64, Json, String};
use stepwell_expr::{Value, ValueType};

fn value(ty: ValueType, text: &str) -> Value {
    Value::parse(ty, text).unwrap()
}

#[test]
fn text_is_read_forgivingly_and_written_canonically() {
    for (ty, text, canonical) in [
        (Bool, "TRUE", "true"),
        (Int64, " -5 ", "-5"),
        (Double, "1E300", "1e300"),
        (DateTime, "2027-01-31", "2027-01-31T00:00:00"),
        (DateTime, "2027-01-31 18:00:00.50z", "2027-01-31T18:00:00.5Z"),
        (DateTime, "2027-01-31T18:00-03:00", "2027-01-31T18:00:00-03:00"),
        (Bytes, "AQI=", "AQI="),
        (Json, r#" { "a b" : [1.10, "\\", "\" "] } "#, r#"{"a b":[1.10,"\\","\" "]}"#),
    ] {
        assert_eq!(value(ty, text).to_string(), canonical);
        assert_eq!(value(ty, canonical), value(ty, text));
    }
    for (ty, text) in [(Bool, "1"), (Int32, "2147483648"), (Double, "1e999"), (DateTime, "2027-02-30"), (Json, "{")] {
        assert!(Value::parse(ty, text).is_err(), "{ty} {text}");
    }
}

#[test]
fn a_conversion_is_exact_or_refused() {
    for (from, text, to, expected) in [
        (Double, "3", Int32, Some("3")),
        (Double, "0.1", Decimal, Some("0.1")),
        (Decimal, "0.10", Double, Some("0.1")),
        (Int64, "1152921504606846976", Double, Some("1152921504606847000")),
        (Json, "0.12345678901234567890", Decimal, Some("0.12345678901234567890")),
        (Json, r#""a""#, String, Some("a")),
        (String, "a", Json, Some(r#""a""#)),
        (Double, "3.5", Int64, None),
        (Double, "NaN", Json, None),
        (Int64, "9223372036854775807", Double, None),
        (Int64, "2147483648", Int32, None),
        (String, "1", Decimal, None),
        (Json, "[1]", Int64, None),
    ] {
        let converted = value(from, text).convert(to).ok();
        assert_eq!(converted, expected.map(|text| value(to, text)), "{from} {text} to {to}");
    }
}

#[test]
fn json_is_taken_apart_without_changing_its_numbers() {
    let json: stepwell_expr::Json = r#"[{"id": 12345678901234567890}, 2, null]"#.parse().unwrap();
    assert_eq!(Value::from_json(&json.at(0).unwrap().get("id").unwrap()), value(Decimal, "12345678901234567890"));
    let items: Vec<_> = json.items().unwrap().iter().map(Value::from_json).collect();
    assert_eq!(items[1..], [Value::Int64(2), Value::Null]);
    assert_eq!(serde_json::to_string(&items).unwrap(), json.as_str());
    assert_eq!((json.at(3), json.get("id")), (None, None));
}
