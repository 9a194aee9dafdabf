//! Whatever the text, the outcome is a value of the promised type or an error that points into the text.

use proptest::prelude::*;
use proptest::sample::select;
use stepwell_expr::{Assignment, ExprError, Expression, Type};

use crate::support::{World, seeded};

const VALUES: &str = r#"0 1 -1 2147483647 9223372036854775807L 18446744073709551615UL 7u 0xFF 1.5 .00000000000000000001
    99999999999999999999999999999999999999. 1e308 -1e-320 3e38f TRUE "" "é😀" "12" "9999-12-31T23:59:59.999999999-14:00"
    "0001-01-01" "23:59:59" "00112233-4455-6677-8899-aabbccddeeff" @n @zero @big @ratio @price @word @yes @when @blob
    @nothing qty dt_opened NULL(DT_WSTR,1) GETDATE()"#;
const PREFIXES: &str = "- ! ~ (DT_BOOL) (DT_I1) (DT_I4) (DT_I8) (DT_UI2) (DT_UI4) (DT_UI8) (DT_R4) (DT_R8) (DT_CY)
    (DT_DECIMAL,28) (DT_NUMERIC,38,38) (DT_NUMERIC,9,0) (DT_WSTR,50) (DT_STR,9,932) (DT_GUID) (DT_BYTES,16) (DT_IMAGE)
    (DT_NTEXT) (DT_TEXT,1252) (DT_DATE) (DT_DBDATE) (DT_DBTIME) (DT_DBTIME2,7) (DT_DBTIMESTAMP) (DT_DBTIMESTAMP2,0)
    (DT_DBTIMESTAMPOFFSET,7) (DT_FILETIME)";
const OPERATORS: &str = "+ - * / % & | ^ && || == != < >=";
/// Each `_` takes an operand.
const CALLS: &str = r#"ABS(_) CEILING(_) FLOOR(_) ROUND(_,_) SIGN(_) SQUARE(_) SQRT(_) EXP(_) LN(_) LOG(_) POWER(_,_)
    CODEPOINT(_) FINDSTRING(_,_,_) HEX(_) LEN(_) LEFT(_,_) RIGHT(_,_) SUBSTRING(_,_,_) LOWER(_) UPPER(_) REVERSE(_)
    TRIM(_) REPLACE(_,_,_) REPLICATE(_,_) TOKEN(_,_,_) TOKENCOUNT(_,_) DATEADD("m",_,_) DATEADD("ms",_,_)
    DATEDIFF("wk",_,_) DATEPART("wk",_) YEAR(_) ISNULL(_) REPLACENULL(_,_) (_?_:_)"#;
const SCRAPS: &str = r#"( ) ( ) , ? : = . [ ] @ @[ :: " \ \x \xD800 ' 0x e 1e L é 😀 NULL DT_I4 DT_ AND LEN @n="#;

fn word(lists: &[&'static str]) -> impl Strategy<Value = &'static str> + use<> {
    select(lists.iter().flat_map(|list| list.split_whitespace()).collect::<Vec<_>>())
}

fn assert_points_into(text: &str, error: &ExprError) {
    assert!(text.get(error.span.clone()).is_some(), "{text:?}: {error:?}");
}

/// Whether the text compiles.
fn exercise(text: &str) -> bool {
    if let Err(error) = Assignment::compile(text, &mut World) {
        assert_points_into(text, &error);
    }
    let expression = match Expression::compile(text, &mut World) {
        Ok(expression) => expression,
        Err(error) => {
            assert_points_into(text, &error);
            return false;
        }
    };
    match expression.evaluate(&World) {
        Ok(value) if expression.result_type() != Type::Ui8 => {
            assert!(value.value_type().is_none_or(|ty| ty == expression.value_type()), "{text}: {value:?}");
        }
        Ok(value) => assert!(value.value_type().is_none_or(|ty| ty.is_number()), "{text}: {value:?}"),
        Err(error) => assert_points_into(text, &error),
    }
    true
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn arbitrary_text(text in "(?s).{0,40}|[ -~]{0,20}") {
        exercise(&text);
    }

    #[test]
    fn token_soup(tokens in prop::collection::vec(word(&[VALUES, PREFIXES, OPERATORS, SCRAPS, SCRAPS]), 0..10)) {
        exercise(&tokens.concat());
        exercise(&tokens.join(" "));
    }

    #[test]
    fn text_cast_to_a_date(text in "[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4}[ T][0-9:.]{0,14}[ APMZé+:0-9-]{0,7}") {
        let cast = format!("(DT_DBTIMESTAMPOFFSET,7)\"{text}\"");
        prop_assert!(exercise(&cast));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Each step wraps what has compiled so far, so that random text reaches the evaluator and not only the checker.
    #[test]
    fn grown_expressions(steps in prop::collection::vec(
        (0..3, word(&[PREFIXES]), word(&[OPERATORS]), word(&[CALLS]), [word(&[VALUES]), word(&[VALUES]), word(&[VALUES])]),
        100,
    )) {
        let (mut text, mut compiled) = ("1".to_owned(), 0);
        for (shape, prefix, operator, call, values) in steps {
            let grown = match shape {
                0 => format!("{prefix}{text}"),
                1 => format!("({text} {operator} {})", values[0]),
                _ => call.split('_').zip([&text, values[0], values[1], ""]).take(call.matches('_').count())
                    .flat_map(|(before, operand)| [before, operand]).chain([")"]).collect(),
            };
            if exercise(&grown) {
                compiled += 1;
                let has_value = crate::support::evaluate(&grown).is_ok_and(|value| value.value_type().is_some());
                text = if has_value && compiled % 4 != 0 { grown } else { values[2].into() };
            }
        }
        prop_assert!(compiled > 0);
    }
}

#[test]
fn every_cast_of_every_value() {
    let prefixes = || PREFIXES.split_whitespace();
    let casts = prefixes().flat_map(|outer| prefixes().map(move |inner| format!("{outer}{inner}")));
    let texts = casts.flat_map(|casts| VALUES.split_whitespace().map(move |value| format!("{casts}{value}")));
    assert!(texts.filter(|text| exercise(text)).count() > 10_000);
}
