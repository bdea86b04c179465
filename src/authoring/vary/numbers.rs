//! Numbers at which formats and machines tend to have a limit.

use std::sync::LazyLock;

use fastrand::Rng;

/// The ends of the calendar, the clock, the compass and Unicode.
const LIMITS: [i128; 20] = [
    12, 23, 28, 29, 30, 59, 60, 90, 180, 360, 400, 1900, 1970, 2000, 0x7e, 0xd7ff, 0xdbff, 0xdfff, 0xfffd,
    0x10_ffff,
];

/// Limits with the number after each, in order.
pub(super) static NOTABLE: LazyLock<Vec<i128>> = LazyLock::new(|| {
    let twos = [1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 15, 16, 24, 31, 32, 53, 63, 64].map(|power| (1 << power) - 1);
    let tens = (0..=20).map(|power| 10_i128.pow(power) - 1);
    let mut numbers: Vec<_> =
        twos.into_iter().chain(tens).chain(LIMITS).flat_map(|last| [last, last + 1]).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
});

/// Another number that is not negative: next to this one, small, or notable and at most `most`.
pub(super) fn other(own: i128, most: i128, rng: &mut Rng) -> i128 {
    match rng.u8(..10) {
        0 => own.saturating_add(1),
        1 => (own - 1).max(0),
        2 => 0,
        3 | 4 => rng.i128(0..=most.min(20)),
        5 => most,
        _ => NOTABLE[rng.usize(..NOTABLE.partition_point(|number| *number <= most).max(1))],
    }
}

/// A number strictly between two, if there is one. A limit is most often notable, so those come first.
pub(super) fn between(one: i128, other: i128) -> Option<i128> {
    let (low, high) = (one.min(other), one.max(other));
    if high <= 0 && low < 0 {
        return between(-low, -high).map(|number| -number);
    }
    let inside = &NOTABLE[NOTABLE.partition_point(|number| *number <= low)..];
    let inside = &inside[..inside.partition_point(|number| *number < high)];
    (high - low > 1).then(|| inside.get(inside.len() / 2).copied().unwrap_or(low + (high - low) / 2))
}
