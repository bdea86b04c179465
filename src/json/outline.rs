//! What one pass over a file's JSON learns, so that its cases need not be gone through again.

use super::syntax::{Container, Scanner};
use crate::base::limits;

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// The larger arrays and objects near the root, in file order.
    containers: Vec<Container>,
    /// Whether the text surely has no duplicate key and no deep nesting. If not, each case is checked itself.
    pub is_sound: bool,
}

impl Outline {
    /// None unless the text is one JSON value, with space around it or not.
    pub fn of(text: &str) -> Option<Self> {
        let mut scanner = Scanner::new(text, limits::NESTING).outlining();
        scanner.is_whole().then(|| Self { is_sound: scanner.flaw.is_none(), containers: scanner.containers })
    }

    /// The container that opens at `start`, if that is known.
    pub fn at(&self, start: usize) -> Option<Container> {
        let (containers, mut low, mut high) = (&self.containers[..], 0, self.containers.len());
        while low < high {
            let middle = (low + high) / 2;
            match containers[middle] {
                found if found.start as usize == start => return Some(found),
                found if (found.start as usize) < start => low = middle + 1,
                _ => high = middle,
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::value::RawValue;

    use super::{Container, Outline};
    use crate::json::{Raw, scan::end_of_value, syntax::mix};

    /// Its strings look like JSON, and some of its names come twice.
    fn value(depth: usize, rng: &mut Rng) -> String {
        let children = |rng: &mut Rng, name: &dyn Fn(&mut Rng) -> String| {
            let child = |_| name(rng) + &value(depth - 1, rng);
            Vec::from_iter((0..4).map(child)).join(", ")
        };
        match rng.u8(..if depth == 0 { 2 } else { 8 }) {
            0 => rng.u32(..).to_string(),
            1 => format!(
                r#""é{}{}""#,
                ["{", "}", "{}", r#"{\"a\":"#][rng.usize(..4)],
                " ".repeat(rng.usize(..40))
            ),
            2..5 => format!("[{}]", children(rng, &|_| String::new())),
            _ => format!("{{{}}}", children(rng, &|rng| format!(r#""{{{}":"#, rng.u8(..)))),
        }
    }

    #[test]
    fn the_outline_agrees_with_scanning_each_value() {
        let rng = &mut Rng::with_seed(1);
        let (mut broken, mut flawed, mut ends) = (0, 0, 0);
        for _ in 0..400 {
            let mut text = value(4, rng);
            if rng.u8(..3) == 0 {
                text.remove(text.floor_char_boundary(rng.usize(..text.len())));
            }
            let outline = Outline::of(&text);
            assert_eq!(outline.is_some(), serde_json::from_str::<&RawValue>(&text).is_ok(), "{text}");
            broken += usize::from(outline.is_none());
            let Some(outline) = outline else { continue };
            assert_eq!(outline.is_sound, Raw::trusted(text.trim_ascii()).check().is_ok(), "{text}");
            flawed += usize::from(!outline.is_sound);
            for Container { start, end, shape } in &outline.containers {
                assert_eq!(
                    outline.at(*start as usize).unwrap().end as usize,
                    end_of_value(text.as_bytes(), *start as usize)
                );
                assert_eq!(mix(0, *shape), Raw::trusted(&text[*start as usize..*end as usize]).shape());
                ends += 1;
            }
        }
        assert!(broken > 10 && flawed > 10 && ends > 1000, "{broken} {flawed} {ends}");
    }

    #[test]
    fn nesting_past_the_limit_is_noticed() {
        let nested = |depth| format!("{}0{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
        assert_eq!([100, 101].map(|depth| Outline::of(&nested(depth)).unwrap().is_sound), [true, false]);
    }
}
