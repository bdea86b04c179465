//! JSON numbers by exact value, whatever their size or spelling.

use std::cmp::Ordering;

/// Whether two JSON numbers are the same number: `3` is `3.0` and `30e-1`, but `-0.0` is not `0.0`.
pub(crate) fn same_number(left: &str, right: &str) -> bool {
    left == right || normal_form(left) == normal_form(right)
}

/// The order of two JSON numbers, in which the two zeros are equal. There is none for an exponent beyond
/// 64 bits.
#[cfg_attr(not(any(test, feature = "player")), expect(dead_code, reason = "only patterns order numbers"))]
pub(crate) fn order_numbers(left: &str, right: &str) -> Option<Ordering> {
    let (left, right) = (Decimal::of(left)?, Decimal::of(right)?);
    let sign = |number: &Decimal| match (number.digits.is_empty(), number.is_negative) {
        (true, _) => 0,
        (false, true) => -1,
        (false, false) => 1,
    };
    let size = |number: &Decimal| number.exponent + number.digits.len() as i128;
    let magnitude = size(&left).cmp(&size(&right)).then_with(|| left.digits.cmp(&right.digits));
    Some(sign(&left).cmp(&sign(&right)).then(if left.is_negative { magnitude.reverse() } else { magnitude }))
}

/// One spelling for each value. An exponent beyond 64 bits is left as written, and so equals only itself.
pub(super) fn normal_form(number: &str) -> String {
    let Some(Decimal { is_negative, digits, exponent }) = Decimal::of(number) else {
        return number.to_owned();
    };
    let sign = if is_negative { "-" } else { "" };
    if digits.is_empty() { format!("{sign}0") } else { format!("{sign}{digits}e{exponent}") }
}

/// A number as its significant digits, of which zero has none, and a power of ten.
struct Decimal {
    is_negative: bool,
    digits: String,
    exponent: i128,
}

impl Decimal {
    fn of(number: &str) -> Option<Self> {
        let magnitude = number.trim_start_matches('-');
        let (mantissa, exponent) = magnitude.split_once(['e', 'E']).unwrap_or((magnitude, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let digits = digits.trim_start_matches('0');
        let significant = digits.trim_end_matches('0');
        let exponent = if significant.is_empty() {
            0
        } else {
            i128::from(exponent.parse::<i64>().ok()?) + (digits.len() - significant.len()) as i128
                - fraction.len() as i128
        };
        Some(Self { is_negative: number.starts_with('-'), digits: significant.to_owned(), exponent })
    }
}

#[cfg(test)]
mod tests {
    use super::{order_numbers, same_number};

    #[test]
    fn numbers_are_ordered_by_exact_value() {
        let rising =
            ["-1e400", "-10", "-9.5", "-1e-400", "0", "0.1", "0.10000000000000001", "9", "10", "1.2e1"];
        for (i, left) in rising.iter().enumerate() {
            for (j, right) in rising.iter().enumerate() {
                assert_eq!(order_numbers(left, right), Some(i.cmp(&j)), "{left} {right}");
            }
        }
        assert!(order_numbers("-0.0", "0").unwrap().is_eq());
    }

    #[test]
    fn spelling_does_not_matter() {
        for (left, right) in [
            ("3", "3.0"),
            ("300", "3E+2"),
            ("0.030", "30e-3"),
            ("-0", "-0.0e7"),
            ("0", "0.0e7"),
            ("1e400", "10e399"),
        ] {
            assert!(same_number(left, right), "{left} {right}");
        }
    }

    #[test]
    fn nothing_is_rounded() {
        for (left, right) in [
            ("9007199254740993", "9007199254740992.0"),
            ("18446744073709551617", "18446744073709551616"),
            ("0.1", "0.10000000000000001"),
            ("1e-400", "0"),
            ("-1", "1"),
            ("-0.0", "0.0"),
            ("1e99999999999999999999", "1e99999999999999999998"),
        ] {
            assert!(!same_number(left, right), "{left} {right}");
        }
    }
}
