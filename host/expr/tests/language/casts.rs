use crate::support::check;

#[test]
fn numbers_round_but_never_overflow() {
    check(
        r#"
        (DT_I4)2.5 + (DT_I4)3.5 => 6 DT_I4
        (DT_I4)-2.5e0 => -2 DT_I4
        (DT_I2)TRUE => -1 DT_I2
        (DT_UI1)TRUE => 255 DT_UI1
        (DT_BOOL)0.01 => true DT_BOOL
        (DT_NUMERIC,5,2)1.005 => 1.01 DT_NUMERIC
        (DT_DECIMAL,3)@ratio => 0.250 DT_DECIMAL
        (DT_NUMERIC,5,2)1e-50 => 0.00 DT_NUMERIC
        (DT_CY)7 => 7.0000 DT_CY
        (DT_NUMERIC,4,2)99.995 => fails: out of range
        (DT_UI4)-1 => fails: out of range
        (DT_R4)1e39 => fails: out of range
        (DT_NUMERIC,2,3)1 => rejected: from 0 to 2
        "#,
    );
}

#[test]
fn text_is_read_whole_or_not_at_all() {
    check(
        r#"
        (DT_I4)" -17 " => -17 DT_I4
        (DT_I4)"17.00" => 17 DT_I4
        (DT_R8)"1.5e3" => 1500 DT_R8
        (DT_BOOL)"FALSE" => false DT_BOOL
        (DT_I4)"17.5" => fails: not a whole number
        (DT_I4)"" => fails: "" cannot be cast to DT_I4
        (DT_R8)"NaN" => fails: not a number
        (DT_NUMERIC,9,2)"1,5" => fails: not a number
        (DT_BOOL)"yes" => fails: true, false
        "#,
    );
}

#[test]
fn text_is_never_cut_or_mangled() {
    check(
        r#"
        (DT_WSTR,5)@price => "19.90" DT_WSTR
        (DT_WSTR,5)@yes => "True" DT_WSTR
        (DT_WSTR,9)0.1f => "0.1" DT_WSTR
        (DT_STR,5,1252)@word => "naïve" DT_STR
        (DT_STR,5,1252)@word + "" => "naïve" DT_WSTR
        (DT_WSTR,4)@word => fails: truncated to length 4
        (DT_STR,5,65001)@word => fails: truncated to length 5
        (DT_STR,5,1251)@word => fails: code page 1251
        NULL(DT_STR,5,1252) => null DT_STR
        @yes ? (DT_STR,5,1252)NULL(DT_STR,5,1252) : "a" => null DT_WSTR
        @yes ? NULL(DT_STR,5,1252) : "a" => rejected: whole expression
        "#,
    );
}

#[test]
fn dates_are_read_and_written() {
    check(
        r#"
        (DT_DBTIMESTAMP)"2/29/2024 12:05 AM" => 2024-02-29T00:05:00 DT_DBTIMESTAMP
        (DT_DBTIMESTAMP)"2024/2/9T13:00:01.23456Z" => 2024-02-09T13:00:01.234 DT_DBTIMESTAMP
        (DT_DBDATE)"2024-12-31 23:00:00-02:00" => 2025-01-01T00:00:00 DT_DBDATE
        (DT_DBTIME2,2)@when => "23:30:00.12" DT_DBTIME2
        (DT_WSTR,40)@when => "2024-02-29 23:30:00.123456789" DT_WSTR
        (DT_WSTR,40)(DT_DBTIMESTAMP2,0)@when => "2024-02-29 23:30:00" DT_WSTR
        (DT_WSTR,40)(DT_DBTIMESTAMPOFFSET,1)@when => "2024-02-29 23:30:00.1 +05:30" DT_WSTR
        (DT_WSTR,40)(DT_FILETIME)@when => "2024-02-29 23:30:00:123" DT_WSTR
        (DT_DATE)-1.25 => 1899-12-29T06:00:00 DT_DATE
        (DT_R8)(DT_DATE)"1900-01-01 18:00" => 2.75 DT_R8
        (DT_I8)(DT_FILETIME)"1970-01-01" => 116444736000000000 DT_I8
        (DT_FILETIME)116444736000000000L => 1970-01-01T00:00:00 DT_FILETIME
        YEAR((DT_DBTIMESTAMP)(DT_DBTIME)"01:00") > 2000 => true DT_BOOL
        (DT_DBDATE)"2023-02-29" => fails: not a valid date
        (DT_DBDATE)"2024-01-01 noon" => fails: not a valid date
        (DT_DBTIMESTAMPOFFSET,0)"2024-01-01 00:00 +14:01" => fails: not a valid date
        (DT_DATE)1e300 => fails: out of range
        (DT_I8)@when => rejected: DT_DBTIMESTAMP cannot be cast to DT_I8
        "#,
    );
}

#[test]
fn bytes_guids_and_long_types() {
    check(
        r#"
        (DT_WSTR,8)(DT_BYTES,4)258 => "02010000" DT_WSTR
        (DT_UI4)@blob => 513 DT_UI4
        (DT_I8)(DT_BYTES,8)-2L => -2 DT_I8
        (DT_GUID)(DT_BYTES,16)(DT_GUID)"00112233-4455-6677-8899-aabbccddeeff" => "{00112233-4455-6677-8899-AABBCCDDEEFF}" DT_GUID
        (DT_WSTR,5)(DT_NTEXT)(DT_IMAGE)@word => "naïve" DT_WSTR
        (DT_BYTES,1)@blob => fails: truncated
        (DT_GUID)"0011" => fails: cannot be cast to DT_GUID
        (DT_WSTR,5)(DT_IMAGE)@blob => rejected: cannot be cast
        "#,
    );
}
