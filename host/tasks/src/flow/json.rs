//! Rows as JSON objects.

use stepwell_access::sql::Cell;

use super::coerce::day_or_moment;
use super::column::Column;

/// A decimal is a number with all its digits.
pub(super) fn write_object<'a>(values: impl Iterator<Item = (&'a Column, Cell<'a>)>, out: &mut Vec<u8>) {
    // Neither can fail: the values are plain, and a Vec takes every write.
    let string = |text: &str, out: &mut Vec<u8>| _ = serde_json::to_writer(out, text);
    out.push(b'{');
    for (index, (column, cell)) in values.enumerate() {
        out.extend((index > 0).then_some(b','));
        string(&column.name, out);
        out.push(b':');
        match cell {
            Cell::Text(text) => string(text, out),
            Cell::DateTime(text) => string(day_or_moment(text, column), out),
            Cell::Decimal(text) | Cell::Json(text) => out.extend_from_slice(text.as_bytes()),
            other => _ = serde_json::to_writer(&mut *out, &other.to_value()),
        }
    }
    out.push(b'}');
}
