//! What the rules make of numbers and strings.
//!
//! A value that a rule cannot read equals only itself, so no rule lets two malformed values pass as one.

use toml::value::{Datetime, Offset};
use unicode_normalization::UnicodeNormalization;

use crate::{
    json::{Kind, Raw},
    model::{Rule, RuleKind},
};

/// A scalar as its rules see it.
pub(super) enum Reading<'r> {
    /// Two values are alike if this text is the same.
    Normal(String),
    /// A finite number under a tolerance.
    Near(f64, &'r Rule),
}

/// Whether `rules`, which are those of one place, make two scalars the same.
pub(super) fn are_alike(rules: &[&Rule], expected: Raw<'_>, actual: Raw<'_>) -> bool {
    expected.kind() == actual.kind()
        && match (read(rules, expected), read(rules, actual)) {
            (Some(Reading::Normal(expected)), Some(Reading::Normal(actual))) => expected == actual,
            (Some(Reading::Near(expected, rule)), Some(Reading::Near(actual, _))) => {
                let relative = rule.relative.unwrap_or_default() * expected.abs();
                (expected - actual).abs() <= relative.max(rule.absolute.unwrap_or_default())
                    && !(rule.only_below && actual > expected)
            }
            _ => false,
        }
}

/// What the last of `rules` that can read `value` makes of it. So a later rule overrides an earlier one.
pub(super) fn read<'r>(rules: &[&'r Rule], value: Raw<'_>) -> Option<Reading<'r>> {
    if value.kind() == Kind::Number {
        return inexact(rules, value.text());
    }
    let text = value.string()?;
    rules.iter().rev().find_map(|rule| {
        let normal = match rule.kind {
            RuleKind::Hex => hex(&text)?,
            RuleKind::NumberText => match inexact(rules, decimal(&text).unwrap_or_default()) {
                Some(Reading::Normal(normal)) => normal,
                Some(near) => return Some(near),
                None => number(&text)?,
            },
            RuleKind::DateTime => date_time(&text)?,
            RuleKind::Nfc => text.nfc().collect(),
            RuleKind::Nfkc => text.nfkc().collect(),
            RuleKind::Double | RuleKind::Tolerance | RuleKind::AnyOrder | RuleKind::JsonText => return None,
        };
        // One rule's form must not pass for another's.
        Some(Reading::Normal(format!("{:?} {normal}", rule.kind)))
    })
}

/// The value that a string holds as JSON, if it is safe to compare.
pub(super) fn json_in(text: &str) -> Option<Raw<'_>> {
    Raw::checked(text).ok()
}

/// A number under `double` or `tolerance`. One too large for a double is left to be compared exactly.
fn inexact<'r>(rules: &[&'r Rule], number: &str) -> Option<Reading<'r>> {
    let rule = rules.iter().rfind(|rule| matches!(rule.kind, RuleKind::Double | RuleKind::Tolerance))?;
    let double = number.parse::<f64>().ok().filter(|double| double.is_finite())?;
    Some(match rule.kind {
        RuleKind::Tolerance => Reading::Near(double, rule),
        _ => Reading::Normal(format!("double {double:e}")),
    })
}

/// Hex digits in lower case. A prefix, separators and leading zeros stay, and so must match.
fn hex(text: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    let digits = lower.strip_prefix("0x").unwrap_or(&lower);
    digits.bytes().all(|byte| byte.is_ascii_hexdigit() || b" :-".contains(&byte)).then_some(lower)
}

/// `text` without a `+`, if it is digits with an optional sign, point and exponent.
fn decimal(text: &str) -> Option<&str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    (is_plain && text.parse::<f64>().is_ok()).then(|| text.strip_prefix('+').unwrap_or(text))
}

/// One spelling for each exact value, for each infinity, and for all NaNs.
fn number(text: &str) -> Option<String> {
    match decimal(text) {
        Some(number) => Some(Raw::trusted(number).canonical()),
        None => text.parse::<f64>().ok().map(|special| special.to_string()),
    }
}

/// One spelling for each instant, and for each local date, time or both.
fn date_time(text: &str) -> Option<String> {
    // TOML's date-times are those of RFC 3339, with or without the offset, the date or the time.
    let Datetime { date, time, offset } = text.parse().ok()?;
    let Some(time) = time else { return date.map(|date| date.to_string()) };
    // The parser keeps only nine digits.
    let fraction = text.split_once('.').map_or("", |(_, rest)| rest);
    let fraction = fraction.split(|digit: char| !digit.is_ascii_digit()).next()?.trim_end_matches('0');
    let day = date.map_or(0, |date| day_number(date.year.into(), date.month.into(), date.day.into()));
    let ahead = if let Some(Offset::Custom { minutes }) = offset { minutes.into() } else { 0_i64 };
    // Seconds stand apart, so that a leap second is not the second after it.
    let minute = (day * 24 + i64::from(time.hour)) * 60 + i64::from(time.minute) - ahead;
    let second = time.second.unwrap_or_default();
    Some(format!("{} {} {minute}:{second}.{fraction}", date.is_some(), offset.is_some()))
}

/// Consecutive numbers for the days of the Gregorian calendar.
fn day_number(year: i64, month: i64, day: i64) -> i64 {
    // A year that starts in March has its leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day
}
