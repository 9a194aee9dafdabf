//! Windows's locales, by which SSIS read dates and numbers in text.

use super::xml::Element;

pub const UNITED_STATES: i64 = 1033;

pub const CASTS_DIFFER: &str = "SSIS cast text by this step's locale. A cast now reads 1/2/2027 month first, and 1.5 with a \
    point: check it against your data.";

/// The languages, as the low ten bits of a locale's number, that write a comma before a fraction.
const WITH_COMMA: [i64; 31] = [
    2, 3, 5, 6, 7, 8, 10, 11, 12, 14, 15, 16, 19, 20, 21, 22, 24, 25, 26, 27, 28, 29, 31, 33, 34, 35, 36, 37, 38, 39,
    42,
];
/// Their countries that write a point: Switzerland, Liechtenstein and Mexico.
const WITH_POINT: [i64; 5] = [2055, 2064, 4108, 5127, 2058];

/// None if it inherits its container's.
pub fn of(element: Element<'_>) -> Option<i64> {
    element.integer("LocaleID").or_else(|| element.integer("localeId")).filter(|locale| *locale > 0)
}

pub fn has_decimal_comma(locale: i64) -> bool {
    WITH_COMMA.contains(&(locale & 0x3FF)) && !WITH_POINT.contains(&locale)
}

/// Whether an expression has a cast to a date, or to a number with a fraction.
pub fn casts_by_locale(expression: &str) -> bool {
    let expression = expression.to_ascii_uppercase();
    ["DT_DATE", "DT_DBDATE", "DT_DBTIMESTAMP", "DT_R4", "DT_R8", "DT_CY", "DT_NUMERIC", "DT_DECIMAL"]
        .iter()
        .any(|name| expression.contains(name))
}
