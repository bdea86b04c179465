//! JSON numbers by exact value, whatever their size or spelling.

/// Whether two JSON numbers are the same number: `3` is `3.0` and `30e-1`, but `-0.0` is not `0.0`.
pub(crate) fn same_number(left: &str, right: &str) -> bool {
    left == right || normal_form(left) == normal_form(right)
}

/// One spelling for each value: the significant digits and a power of ten.
pub(super) fn normal_form(number: &str) -> String {
    let (sign, magnitude) = number.strip_prefix('-').map_or(("", number), |magnitude| ("-", magnitude));
    let (mantissa, exponent) = magnitude.split_once(['e', 'E']).unwrap_or((magnitude, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches('0');
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return format!("{sign}0");
    }
    // An exponent beyond 64 bits is left as written, and so equals only itself.
    let Ok(exponent) = exponent.parse::<i64>() else { return number.to_owned() };
    let exponent = i128::from(exponent) + (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    format!("{sign}{significant}e{exponent}")
}

#[cfg(test)]
mod tests {
    use super::same_number;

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
