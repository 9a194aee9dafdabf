//! How wide text will be. The viewer's font is not known, so this errs on the wide side, and boxes clip what is left.

fn advance(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'f' | 'r' | 't' | 'I' | ' ' | '.' | ',' | ':' | '·' | '\'' | '(' | ')' | '/' => 4.5,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 12.0,
        'A'..='Z' => 9.5,
        '\u{1100}'.. => 14.0,
        _ => 8.0,
    }
}

/// In pixels, at the size of a step's name.
pub fn width(text: &str) -> i32 {
    text.chars().take(200).map(advance).sum::<f64>().ceil() as i32
}

/// With an ellipsis in place of what does not fit.
pub fn fitted(text: &str, room: i32) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let mut left = f64::from(room) - 10.0;
    let fits = |&character: &char| {
        left -= advance(character);
        left >= 0.0
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
