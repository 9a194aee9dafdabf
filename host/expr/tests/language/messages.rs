use stepwell_expr::Expression;

use crate::support::{World, evaluate};

#[test]
fn a_habit_from_elsewhere_is_pointed_at_and_corrected() {
    for (text, place, hint) in [
        ("@yes && @n = 1", "=", "`==`"),
        ("@n > 1 and @yes", "and", "`&&`"),
        ("@n <> 1", "<>", "`!=`"),
        ("@word == 'é'", "'", "double quotes"),
        ("NOT @yes", "NOT", "`!`"),
        ("@word == NULL", "NULL", "ISNULL"),
        ("SUBSTIRNG(@word, 1, 1)", "SUBSTIRNG", "`SUBSTRING`"),
        ("COALESCE(@n, 0)", "COALESCE", "REPLACENULL"),
        ("ISNULL(@n, 0)", "ISNULL(@n, 0)", "REPLACENULL"),
        ("(DT_WSRT,5)@n", "DT_WSRT", "`DT_WSTR`"),
        ("(DT_WSTR)@n", ")", "(DT_WSTR,50)"),
        ("Rows + 1", "Rows", "@[Rows]"),
        ("@User::n", "@User", "@[User::Name]"),
        (r#""é\data""#, r"\d", r"`\\`"),
        ("\"n: \" +\r\n@n", "+", "(DT_WSTR,40)"),
        ("@when + 1", "+", "DATEADD"),
        ("5000000000", "5000000000", "`L`"),
    ] {
        let error = Expression::compile(text, &mut World).unwrap_err();
        assert_eq!(&text[error.span.clone()], place, "{text}");
        assert!(error.hint.as_ref().is_some_and(|given| given.contains(hint)), "{text}: {error:?}");
    }
}

#[test]
fn a_failure_names_the_part_that_failed_and_the_slots_that_it_reads() {
    let text = "@small + (@n / @zero * @big)";
    let error = evaluate(text).unwrap_err();
    assert_eq!(&text[error.span.clone()], "@n / @zero");
    assert_eq!(error.slots, [0, 1]);
    assert_eq!(Expression::compile(text, &mut World).unwrap().slots(), [0, 1, 2, 3]);
}

#[test]
fn a_value_in_a_message_is_short_escaped_and_can_be_masked() {
    let error = evaluate(r#"(DT_I4)("\n" + REPLICATE(@word, 1000))"#).unwrap_err();
    assert!(error.message.starts_with(r#""\nnaïvenaïve"#) && error.message.len() < 150, "{error}");
    assert_eq!(error.masked().message, "*** cannot be cast to DT_I4: it is not a number");
    assert_eq!(evaluate("1 / @zero").unwrap_err().masked().message, "division by zero");
}
