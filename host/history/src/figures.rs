//! Numbers and durations in few characters.

use jiff::Timestamp;

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 error`, `2 errors`
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `950`, `12.3k`, `1.2G`
pub fn compact(mut number: f64) -> String {
    for unit in ["", "k", "M", "G", "T"] {
        if number < 999.5 {
            let decimals = usize::from(number < 99.95 && (!unit.is_empty() || number.fract() != 0.0));
            return format!("{number:.decimals$}{unit}");
        }
        number /= 1000.0;
    }
    format!("{number:.0}P")
}

/// `0.3ms`, `85ms`, `4.2s`, `3m 05s`, `2h 10m`
pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.00995 => format!("{:.1}ms", seconds * 1e3),
        ..0.9995 => format!("{:.0}ms", seconds * 1e3),
        ..59.95 => format!("{seconds:.1}s"),
        ..3599.5 => format!("{}m {:02}s", whole / 60, whole % 60),
        _ => format!("{}h {:02}m", whole / 3600, whole / 60 % 60),
    }
}

/// Never negative, though the clock may be set back.
pub fn seconds_between(start: Timestamp, end: Timestamp) -> f64 {
    end.duration_since(start).as_secs_f64().max(0.0)
}

#[cfg(test)]
mod tests {
    use super::{compact, duration, grouped};

    #[test]
    fn rounding_moves_up_to_the_next_unit() {
        assert_eq!(
            [0.00034, 0.9996, 59.96, 3599.6, 7800.0].map(duration),
            ["0.3ms", "1.0s", "1m 00s", "1h 00m", "2h 10m"]
        );
        assert_eq!([0.5, 7.0, 999.6, 12_340.0, 250e9].map(compact), ["0.5", "7", "1.0k", "12.3k", "250G"]);
        assert_eq!([999, 1_002_030].map(grouped), ["999", "1,002,030"]);
    }
}
