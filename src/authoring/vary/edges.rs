//! Finds the two neighbouring values between which an answer changes, by bisection.

use std::rc::Rc;

use super::{answers::Reading, change::Change, encoding::Encoding, numbers};
use crate::json::quote;

/// A way to write a number into an input.
#[derive(Debug, Clone)]
pub(crate) enum Scale {
    Decimal {
        width: usize,
    },
    Hex {
        width: usize,
        is_upper: bool,
    },
    Character,
    /// So many of `open` and of `close`, around `middle`.
    Times {
        open: String,
        middle: String,
        close: String,
    },
}

impl Scale {
    pub(super) fn write(&self, value: i128) -> Option<String> {
        Some(match *self {
            Self::Decimal { width } => format!("{value:0width$}"),
            Self::Hex { width, is_upper: true } => format!("{value:0width$X}"),
            Self::Hex { width, is_upper: false } => format!("{value:0width$x}"),
            Self::Character => char::from_u32(value.try_into().ok()?)?.into(),
            Self::Times { ref open, ref middle, ref close } => {
                let count = value.try_into().ok()?;
                open.repeat(count) + middle + &close.repeat(count)
            }
        })
    }
}

/// The rest of the string that a value is written into.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    pub before: String,
    pub after: String,
    pub encoding: Encoding,
}

/// One value at one place, and its answer once that is known.
#[derive(Debug, Clone)]
pub(crate) struct End {
    pub value: i128,
    pub answer: Option<(Reading, Rc<str>)>,
}

/// A search between two values. When it is done, they are neighbours with different answers.
#[derive(Debug, Clone)]
pub(crate) struct Edge {
    pub parent: usize,
    pub pointer: Rc<str>,
    /// A member that is dropped meanwhile, to find its default.
    pub without: Option<Rc<str>>,
    pub scale: Scale,
    /// None for a JSON number.
    pub slot: Option<Slot>,
    /// The end that is nearer to the parent's own value, and the other.
    pub ends: [End; 2],
    /// The far end as it was at first.
    pub furthest: Option<End>,
}

impl Edge {
    /// The value to ask about next. None if the search is over.
    pub(super) fn probe(&self) -> Option<i128> {
        let [near, far] = &self.ends;
        match self.ends.iter().find(|end| end.answer.is_none()) {
            Some(end) => Some(end.value),
            None if self.separates(near, far) => numbers::between(near.value, far.value),
            None => None,
        }
    }

    /// Whether the search has found an edge.
    pub(super) fn is_found(&self) -> bool {
        self.probe().is_none() && self.separates(&self.ends[0], &self.ends[1])
    }

    /// In a text, only the kind of answer counts. A JSON number also has an edge where it stops mattering.
    fn separates(&self, one: &End, other: &End) -> bool {
        one.answer.as_ref().zip(other.answer.as_ref()).is_some_and(|((one, _), (other, _))| {
            one.kind != other.kind || (self.slot.is_none() && one.hash != other.hash)
        })
    }

    pub fn changes(&self, value: i128) -> Option<Vec<Change>> {
        let written = self.scale.write(value)?;
        let written = match &self.slot {
            Some(Slot { before, after, encoding }) => {
                quote(&encoding.encode(&format!("{before}{written}{after}")))
            }
            None => written,
        };
        let dropped = self.without.iter().map(|pointer| Change::new(Rc::clone(pointer), None));
        Some(dropped.chain([Change::new(Rc::clone(&self.pointer), Some(&written))]).collect())
    }

    /// Takes the answer to the latest probe.
    pub(super) fn narrow(&mut self, value: i128, reading: Reading, output: &str) {
        let reading_at = |side: usize| self.ends[side].answer.as_ref().map(|(reading, _)| *reading);
        let side = match (reading_at(0), reading_at(1)) {
            (None, _) => 0,
            (_, None) => 1,
            (Some(near), Some(far)) if near.kind != far.kind => usize::from(reading.kind != near.kind),
            (Some(near), Some(far)) => usize::from(reading.hash == far.hash || reading.kind != near.kind),
        };
        self.ends[side] = End { value, answer: Some((reading, output.into())) };
        if side == 1 && self.furthest.is_none() {
            self.furthest = Some(self.ends[1].clone());
        }
    }

    /// The search for a further edge, if the answer is to change its kind again.
    pub(super) fn beyond(&self) -> Option<Self> {
        let (near, far) = (self.ends[1].clone(), self.furthest.clone()?);
        let kind = |end: &End| end.answer.as_ref().map(|(reading, _)| reading.kind);
        (kind(&near) != kind(&far)).then(|| Self { ends: [near, far], ..self.clone() })
    }
}
