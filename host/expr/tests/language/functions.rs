use crate::support::check;

#[test]
fn of_numbers() {
    check(
        r#"
        abs(-@price) => 19.90 DT_NUMERIC
        CEILING(@price) => 20.00 DT_NUMERIC
        FLOOR(-@price) => -20.00 DT_NUMERIC
        CEILING(-@ratio) => 0 DT_R8
        ROUND(-0.125, 2) => -0.130 DT_NUMERIC
        ROUND(2.675e0, 2) => 2.68 DT_R8
        ROUND(@n, @big) => 3 DT_I8
        SIGN(-@ratio) => -1 DT_I4
        SQRT(@ratio) + SQUARE(@n) + POWER(2, -1) + LOG(1000) + LN(EXP(0)) => 13 DT_R8
        ABS(-2147483647 - 1) => fails: overflow
        ROUND(1.5, -1) => fails: 0 or more
        SQRT(-1) => fails: negative
        LN(0) => fails: logarithm
        POWER(-8, 0.5) => fails: fractional power
        EXP(1000) => fails: overflow
        SIGN(1u) => rejected: a signed number
        "#,
    );
}

#[test]
fn of_strings() {
    check(
        r#"
        LEFT(@word, @n) + "|" + RIGHT(@word, @n) => "naï|ïve" DT_WSTR
        SUBSTRING(@word, @n, @big) + SUBSTRING(@word, 9, 1) => "ïve" DT_WSTR
        LEN("😀 ") => 3 DT_I4
        LEFT("a😀b", 2) + "|" + SUBSTRING("a😀b", 3, 9) => "a|😀b" DT_WSTR
        UPPER("straße é") + LOWER("ÀB") => "STRAßE Éàb" DT_WSTR
        REVERSE(@word) => "evïan" DT_WSTR
        TRIM("  x\t ") + LTRIM(" y ") + RTRIM(" z ") => "x\ty  z" DT_WSTR
        CODEPOINT("é") => 233 DT_UI2
        FINDSTRING("éaaa", "aa", 2) => 3 DT_I4
        FINDSTRING("aaa", "a", @big) + FINDSTRING("aaa", "", 1) => 0 DT_I4
        HEX((DT_I2)-2) + HEX(255UL) => "FFFEFF" DT_WSTR
        REPLACE("a.b.c", ".", "--") + REPLACE("d", "", "x") => "a--b--cd" DT_WSTR
        REPLICATE("ab", @n) + REPLICATE("", @big) => "ababab" DT_WSTR
        TOKEN(";;p;,q", ",;", 2) + TOKEN("p", ";", 2) => "q" DT_WSTR
        TOKENCOUNT(";;p;,q;", ",;") => 2 DT_I4
        TOKENCOUNT((DT_WSTR,1)@nothing, ",") => 0 DT_I4
        LEFT(@word, @nothing) => null DT_WSTR
        SUBSTRING(@word, 1, -1) => fails: -1 is not a valid length
        TOKEN(@word, ",", 0) => fails: 1 or more
        LEN(@n) => rejected: needs a string
        "#,
    );
}

#[test]
fn of_dates() {
    check(
        r#"
        YEAR(@when) * 10000 + MONTH(@when) * 100 + DAY(@when) => 20240229 DT_I4
        DATEPART("QQ", @when) * 1000 + DATEPART("dy", @when) => 1060 DT_I4
        DATEPART("dw", @when) * 1000 + DATEPART("ms", @when) => 5123 DT_I4
        DATEPART("wk", (DT_DBDATE)"2022-01-01") * 10 + DATEPART("wk", (DT_DBDATE)"2022-01-02") => 12 DT_I4
        DATEPART("hh", dt_opened) => 8 DT_I4
        DATEPART("hh", (DT_DBTIMESTAMPOFFSET,0)@when) => 18 DT_I4
        DATEADD("year", 1, @when) => 2025-02-28T23:30:00.123456789+05:30 DT_DBTIMESTAMP
        DATEADD("mi", -@n, (DT_DBDATE)"2024-01-01") => 2023-12-31T23:57:00 DT_DBTIMESTAMP
        DATEDIFF("d", @when, (DT_DBDATE)"2024-03-01") => 1 DT_I4
        DATEDIFF("q", @when, (DT_DBDATE)"2023-12-31") => -1 DT_I4
        DATEDIFF("ww", (DT_DBDATE)"1850-01-05", (DT_DBDATE)"1850-01-06") => 1 DT_I4
        DATEDIFF("ms", GETUTCDATE(), GETUTCDATE()) => 0 DT_I4
        ABS(DATEDIFF("hh", GETDATE(), GETUTCDATE())) <= 14 => true DT_BOOL
        DATEDIFF("ms", @when, (DT_DBDATE)"2000-01-01") => fails: overflow
        DATEADD("yy", 8000, @when) => fails: years 1 to 9999
        DATEADD("ms", @big, @when) => fails: years 1 to 9999
        DATEPART(@word, @when) => rejected: constant
        DATEPART("era", @when) => rejected: unknown date part
        YEAR("2024-01-01") => rejected: needs a date
        YEAR((DT_DBTIMESTAMP2,3)"2024-01-01") => rejected: literal
        "#,
    );
}

#[test]
fn of_nulls() {
    check(
        r#"
        ISNULL(@nothing) && !ISNULL(@n) => true DT_BOOL
        REPLACENULL(@nothing, "5") => 5 DT_I8
        REPLACENULL(@nothing, @nothing) => null DT_I8
        REPLACENULL(NULL(DT_DBDATE), "1999-01-02") => 1999-01-02T00:00:00 DT_DBDATE
        REPLACENULL(@nothing, @when) => rejected: cannot be cast
        REPLACENULL(NULL(DT_NTEXT), "") => rejected: does not take
        "#,
    );
}
