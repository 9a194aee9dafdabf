use ethnum::I256;
use proptest::prelude::*;
use stepwell_expr::Decimal;

use crate::support::seeded;

fn decimal(text: &str) -> Decimal {
    text.parse().unwrap()
}

fn up_to(digits: u32, scale: u8) -> impl Strategy<Value = Decimal> {
    (any::<i128>(), 1..=digits, 0..=scale)
        .prop_map(|(bits, digits, scale)| Decimal::new(bits % 10_i128.pow(digits), scale).unwrap())
}

/// The number in units of `10^-scale`.
fn units(number: Decimal, scale: u8) -> I256 {
    I256::new(number.mantissa()) * I256::new(10).pow((scale - number.scale()).into())
}

#[test]
fn text_keeps_its_scale_and_is_never_rounded() {
    for (text, shown) in [("-0.50", "-0.50"), ("+007", "7"), ("1.5e3", "1500"), ("15E-3", "0.015"), ("-0", "0")] {
        assert_eq!(decimal(text).to_string(), shown);
    }
    for text in ["", ".", "-", "1e", "1.2.3", "--1", "1 2", "1e38", "1e-39", &"9".repeat(39)] {
        assert!(text.parse::<Decimal>().is_err(), "{text}");
    }
}

#[test]
fn the_fraction_gives_way_at_38_digits_but_the_whole_part_does_not() {
    let most = decimal(&"9".repeat(38));
    assert_eq!(most.checked_add(decimal("0.4")), Some(most));
    assert_eq!(most.checked_add(decimal("0.5")), None);
    assert_eq!(most.checked_mul(decimal("2")), None);
    assert_eq!(most.checked_div(decimal("0.1")), None);
    assert_eq!(most.checked_div(most), Some(decimal("1")));
    assert_eq!(decimal("2").checked_div(decimal("3")).unwrap().to_string(), "0.6666666666666666667");
    assert_eq!(decimal("10.00").checked_div(decimal("4")).unwrap().to_string(), "2.50");
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn text_round_trips(a in up_to(38, 38)) {
        let read = decimal(&a.to_string());
        prop_assert_eq!((read.mantissa(), read.scale()), (a.mantissa(), a.scale()));
        prop_assert_eq!(a.to_f64(), a.to_string().parse::<f64>().unwrap());
    }

    #[test]
    fn ordinary_arithmetic_is_exact(a in up_to(18, 9), b in up_to(18, 9)) {
        prop_assert_eq!(a.checked_add(b).unwrap().checked_sub(b), Some(a));
        prop_assert_eq!(a.cmp(&b), a.checked_sub(b).unwrap().mantissa().cmp(&0));
        prop_assert_eq!(a.checked_mul(b).unwrap().checked_div(b), (b.mantissa() != 0).then_some(a));
    }

    #[test]
    fn sums_and_products_are_within_half_a_last_digit(a in up_to(38, 38), b in up_to(38, 38)) {
        let sum_scale = a.scale().max(b.scale());
        let sum = (a.checked_add(b), units(a, sum_scale) + units(b, sum_scale), sum_scale);
        let product = (a.checked_mul(b), units(a, a.scale()) * units(b, b.scale()), a.scale() + b.scale());
        for (result, exact, scale) in [sum, product] {
            let ten_to = |exponent: u8| I256::new(10).pow(exponent.into());
            match result {
                Some(result) => prop_assert!((units(result, scale) - exact).abs() * 2 <= ten_to(scale - result.scale())),
                None => prop_assert!(exact.abs() / ten_to(scale) >= ten_to(38) - 1),
            }
        }
    }

    #[test]
    fn quotients_agree_with_doubles(a in up_to(38, 38), b in up_to(38, 38)) {
        let expected = a.to_f64() / b.to_f64();
        match a.checked_div(b) {
            Some(quotient) => prop_assert!((quotient.to_f64() - expected).abs() <= expected.abs() * 1e-15 + 1e-38),
            None => prop_assert!(b.mantissa() == 0 || expected.abs() > 0.99e38),
        }
    }
}
