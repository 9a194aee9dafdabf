use crate::support::check;

#[test]
fn a_literal_has_the_type_of_its_form() {
    check(
        r#"
        12 => 12 DT_I4
        12U => 12 DT_UI4
        12l => 12 DT_I8
        18446744073709551615LU => 18446744073709551615 DT_UI8
        0x1e => 30 DT_I4
        3.140 => 3.140 DT_NUMERIC
        .5 => 0.5 DT_NUMERIC
        2e3 => 2000 DT_R8
        0.1F => 0.1 DT_R4
        "\x00e9\xD83D\xDE00\\" => "é😀\\" DT_WSTR
        3000000000 => rejected: does not fit DT_I4
        1e999 => rejected: does not fit DT_R8
        12px => rejected: not a valid number
        "\x41" => rejected: invalid escape
        "\x0000" => rejected: character 0
        "#,
    );
}

#[test]
fn operators_group_by_precedence() {
    check(
        r#"
        2 + 3 * 4 - 1 => 13 DT_I4
        (@n + 1) * 2 - @n * 2 => 2 DT_I8
        @n - 1 - 1 => 1 DT_I8
        @n - (1 - 1) => 3 DT_I8
        8 | 6 ^ 3 & 2 => 12 DT_I4
        @n > 2 == @n < 9 => true DT_BOOL
        @yes || @yes && !@yes => true DT_BOOL
        @n == 1 ? "a" : @n == 3 ? @yes ? "b" : "c" : "d" => "b" DT_WSTR
        -(DT_I2)"4" => -4 DT_I2
        "#,
    );
}

#[test]
fn numbers_meet_in_the_wider_type_and_never_wrap() {
    check(
        r#"
        -7 / 2 => -3 DT_I4
        -7 % 2 => -1 DT_I4
        4u + -5 => -1 DT_I8
        (DT_UI2)4 * (DT_I1)2 => 8 DT_I4
        ~(DT_UI1)1 => 254 DT_UI1
        @price * @n => 59.70 DT_NUMERIC
        @price / 2 => 9.95 DT_NUMERIC
        @price * @ratio => 4.975 DT_R8
        (DT_CY)1 / (DT_CY)3 => 0.3333 DT_CY
        @yes ? 1 : 2e0 => 1 DT_R8
        9223372036854775807UL + 1U => 9223372036854775808 DT_UI8
        9223372036854775807L + @n => fails: does not fit DT_I8
        18446744073709551615UL * 18446744073709551615UL => fails: overflow
        1u - 2u => fails: overflow
        -(DT_I1)-128 => fails: overflow
        1e308 * 10 => fails: overflow
        1 / 0 => fails: division by zero
        1.5 / @zero => fails: division by zero
        @ratio / 0 => fails: division by zero
        1 % @zero => fails: division by zero
        5UL > @n => rejected: DT_UI8 and DT_I8
        @price % 2 => rejected: two integers
        @yes < @yes => rejected: two numbers, strings
        "#,
    );
}

#[test]
fn null_spreads_unless_the_other_side_decides() {
    check(
        r#"
        @nothing * 2 + 1 => null DT_I8
        @nothing == @nothing => null DT_BOOL
        !(@nothing > 0) => null DT_BOOL
        @nothing > 0 && FALSE => false DT_BOOL
        @nothing > 0 && TRUE => null DT_BOOL
        @nothing > 0 || TRUE => true DT_BOOL
        FALSE || @nothing > 0 => null DT_BOOL
        @nothing > 0 ? 1 : 2 => null DT_I4
        @word + (DT_WSTR,9)@nothing + "x" => null DT_WSTR
        "#,
    );
}

#[test]
fn a_side_that_is_not_needed_is_checked_but_not_evaluated() {
    check(
        r#"
        @zero != 0 && 1 / @zero > 0 => false DT_BOOL
        @yes || 1 / 0 > 0 => true DT_BOOL
        @yes ? 1 : 1 / 0 => 1 DT_I4
        REPLACENULL(@n, 1 / 0) => 3 DT_I8
        @yes ? 1 : "one" => rejected: of one kind
        "#,
    );
}

#[test]
fn strings_order_like_a_dictionary_and_dates_by_their_common_type() {
    check(
        r#"
        "apple" < "Banana" && "b" < "B" && "école" < "zoo" && "e" < "é" && "_" < "0" => true DT_BOOL
        "x" == "x " || "x" == "X" => false DT_BOOL
        (DT_DBDATE)"2024-05-01" < (DT_DBTIMESTAMP2,7)"2024-05-01 00:00:00.0000001" => true DT_BOOL
        (DT_DBTIMESTAMPOFFSET,0)"2024-05-01 02:00 +02:00" == (DT_DBDATE)"2024-05-01" => true DT_BOOL
        (DT_DBTIME)"09:00:00" < (DT_DBTIME2,1)"09:00:00.1" => true DT_BOOL
        (DT_DBTIME)"09:00:00" < @when => rejected: DT_DBTIME and DT_DBTIMESTAMP
        @blob == @blob => true DT_BOOL
        "#,
    );
}
