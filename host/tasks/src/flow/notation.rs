//! How a file writes numbers.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Notation {
    pub decimal: char,
    pub thousands: Option<char>,
    /// The text came through an expression or a script, which may or may not have rewritten it with a point.
    pub is_in_doubt: bool,
}

impl Notation {
    pub const PLAIN: Self = Self { decimal: '.', thousands: None, is_in_doubt: false };

    /// The number with a point and without groups. None if a mark stands where this notation has none, or if
    /// the text could be either of two numbers.
    pub fn plain<'a>(self, text: &'a str, room: &'a mut String) -> Option<&'a str> {
        if self == Self::PLAIN {
            return Some(text);
        }
        if self.is_in_doubt && has_point(text) {
            return (!self.is_ambiguous(text)).then_some(text);
        }
        self.rewrite(text, room)
    }

    pub fn is_ambiguous(self, text: &str) -> bool {
        self.is_in_doubt && has_point(text) && self.rewrite(text, &mut String::new()).is_some_and(|own| own != text)
    }

    fn rewrite<'a>(self, text: &str, room: &'a mut String) -> Option<&'a str> {
        let (whole, fraction) = text.split_once(self.decimal).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
        let is_mark = |c: char| self.thousands.is_some_and(|mark| c == mark || mark == ' ' && c.is_whitespace());
        room.clear();
        for (index, group) in whole.split(is_mark).enumerate() {
            let first = room.trim_start_matches(['-', '+']);
            let starts_well = index != 1 || (1..=3).contains(&first.len()) && !first.starts_with('0');
            if group.contains('.') || !starts_well || index > 0 && group.len() != 3 {
                return None;
            }
            room.push_str(group);
        }
        room.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
        Some(room)
    }

    /// Why [`Notation::plain`] gave nothing, or nothing that reads as a number.
    pub fn refusal(self, text: &str) -> &'static str {
        if !self.is_ambiguous(text) {
            return "it is not a number";
        }
        "its point may mark thousands or decimals, since the text came through an expression or a script; \
         declare the column under the source's `columns`, or take the thousands marks out, or have the script give a number"
    }

    pub fn hint(self, text: &str) -> String {
        let is_mark = |c: char| ",.'".contains(c) || c.is_whitespace();
        let digits = text.trim().trim_start_matches(['-', '+']);
        let is_marked = digits.contains(is_mark) && digits.chars().all(|c| c.is_ascii_digit() || is_mark(c));
        let thousands = self.thousands.map_or("no `thousands`".into(), |mark| format!("`thousands: \"{mark}\"`"));
        let hint = format!("; the file is read with `decimal: \"{}\"` and {thousands}", self.decimal);
        if is_marked { hint } else { String::new() }
    }
}

/// Whether it is a number in the plain notation, with a decimal point.
fn has_point(text: &str) -> bool {
    text.contains('.') && text.parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::Notation;

    #[test]
    fn marks_must_stand_where_the_notation_has_them() {
        let german = Notation { decimal: ',', thousands: Some('.'), is_in_doubt: false };
        let doubted = Notation { is_in_doubt: true, ..german };
        let ungrouped = Notation { thousands: None, ..german };
        for (notation, text, plain) in [
            (german, "-1.234.567,89", Some("-1234567.89")),
            (german, "1234,5", Some("1234.5")),
            (german, "1.5", None),
            (german, "0.125", None),
            (german, "1234.567", None),
            (ungrouped, "1.234", None),
            (doubted, "1.234", None),
            (doubted, "1.5", Some("1.5")),
            (doubted, "1.234,5", Some("1234.5")),
            (doubted, "1.234.567", Some("1234567")),
            (Notation { thousands: Some(' '), ..german }, "1\u{202f}234,5", Some("1234.5")),
        ] {
            assert_eq!(notation.plain(text, &mut String::new()), plain, "{text}");
        }
    }
}
