//! Random edits of the values of one field, other than inside strings.

use std::rc::Rc;

use fastrand::Rng;
use indexmap::IndexSet;

use super::{
    change::{Change, list},
    form::Field,
    numbers,
};
use crate::json::{Kind, Raw, Tree, below, quote};

/// What is worth trying wherever any JSON will do.
const PLAIN: [&str; 22] = [
    "null",
    "true",
    "false",
    "0",
    "1",
    "-1",
    "2",
    "1.0",
    "0.5",
    "-0.5",
    r#""""#,
    r#""a""#,
    r#""0""#,
    r#""1""#,
    r#""é""#,
    r#""😀""#,
    "[]",
    "{}",
    "[[]]",
    "[0]",
    "[null]",
    r#"{"a":null}"#,
];
const NAMES: [&str; 10] = ["", "a", "A", "0", "1", "-", "/", "~", " ", "é"];
/// Values that are remembered, and the size of one.
const MOST_VALUES: usize = 2048;
const LONGEST_VALUE: usize = 512;

pub(super) struct Values {
    pub field: Field,
    /// The places of the field, as parent and pointer.
    pub sites: Vec<(usize, Rc<str>)>,
    values: IndexSet<Rc<str>>,
    names: IndexSet<String>,
    items: IndexSet<Rc<str>>,
    /// Whether the seeds have such numbers. If not, the format may not define them.
    pub has_negatives: bool,
    has_fractions: bool,
    /// The greatest magnitude among them.
    extreme: f64,
}

impl Values {
    pub fn new(field: Field) -> Self {
        Self {
            has_negatives: field.is_free,
            has_fractions: field.is_free,
            field,
            extreme: 0.0,
            sites: Vec::new(),
            values: IndexSet::new(),
            names: NAMES.map(String::from).into(),
            items: IndexSet::new(),
        }
    }

    /// Remembers a value of a seed.
    pub fn lend(&mut self, value: Raw<'_>) {
        if value.kind() == Kind::Number {
            self.has_negatives |= value.text().starts_with('-');
            self.has_fractions |= value.text().contains('.');
            self.extreme = self.extreme.max(value.text().parse::<f64>().unwrap_or_default().abs().min(1e18));
        }
        if value.text().len() <= LONGEST_VALUE && self.values.len() < MOST_VALUES {
            self.values.insert(value.text().into());
            self.items.extend(value.children().map(|child| child.value.text().into()));
            let members = value.children().filter(|_| value.kind() == Kind::Object);
            self.names.extend(members.map(|member| member.key.token().into_owned()));
        }
    }

    pub fn has(&self, value: Raw<'_>) -> bool {
        self.values.contains(value.text())
    }

    /// How much there is to explore.
    pub fn size(&self) -> usize {
        self.values.len().min(if self.field.is_free { 400 } else { 100 })
    }

    /// A change at one place of `input`.
    pub fn edit(&self, input: Raw<'_>, pointer: &Rc<str>, rng: &mut Rng) -> Option<Change> {
        let own = input.at(pointer)?;
        let value = match (own.kind(), rng.u8(..10)) {
            (Kind::Number, 0..5) => self.number(own, rng)?,
            (Kind::Array, 0..6) => self.list(own, rng)?,
            (Kind::Object, 0..6) if self.field.is_free => return self.object(own, pointer, rng),
            (_, 6) if self.field.is_free => {
                let name = quote(self.names.get_index(rng.usize(..self.names.len()))?);
                if rng.bool() { list([own.text()]) } else { format!("{{{name}:{}}}", own.text()) }
            }
            _ if self.field.is_free => self.any(rng)?.to_owned(),
            (Kind::Number, 5..8) => self.number(own, rng)?,
            _ => pick(&self.values, rng)?.to_owned(),
        };
        Some(Change::new(Rc::clone(pointer), Some(&value)))
    }

    fn any(&self, rng: &mut Rng) -> Option<&str> {
        if rng.bool() { rng.choice(PLAIN) } else { pick(&self.values, rng) }
    }

    fn number(&self, own: Raw<'_>, rng: &mut Rng) -> Option<String> {
        let own: f64 = own.text().parse().ok().filter(|own: &f64| own.abs() < 1e30)?;
        let most = if self.field.is_free {
            1 << 64
        } else if rng.bool() {
            self.extreme as i128
        } else {
            (own.abs() as i128 * 4).max(1 << 16)
        };
        let is_negative = (own < 0.0) != (self.has_negatives && rng.u8(..4) == 0);
        let whole = numbers::other(own.abs() as i128, most, rng) * if is_negative { -1 } else { 1 };
        if !self.has_fractions || rng.u8(..3) == 0 {
            return Some(whole.to_string());
        }
        if rng.u8(..4) == 0 {
            let grid = [1.0, 2.0, 4.0, 8.0, 10.0, 20.0, 40.0, 100.0, 400.0, 1000.0][rng.usize(..10)];
            return Some(format!("{:?}", (own * grid).round() / grid));
        }
        let scale = 10_f64.powi(rng.i32(-9..=2));
        let step = if rng.bool() { scale } else { (rng.f64() * 1000.0).round() * scale / 1000.0 };
        let value = if rng.u8(..4) == 0 { whole as f64 } else { own } + if rng.bool() { step } else { -step };
        (value >= 0.0 || self.has_negatives).then(|| format!("{:?}", (value * 1e12).round() / 1e12))
    }

    fn list(&self, own: Raw<'_>, rng: &mut Rng) -> Option<String> {
        let mut items: Vec<_> = own.children().map(|item| item.value.text()).collect();
        let at = rng.usize(..=items.len());
        match rng.u8(..8) {
            0 if at < items.len() => drop(items.remove(at)),
            1 => rng.shuffle(&mut items),
            2 => items.insert(at, rng.choice(&items).copied()?),
            3 if own.text().len() < LONGEST_VALUE => {
                items = items.iter().cycle().take(numbers::other(0, 64, rng) as usize).copied().collect();
            }
            4 => items.truncate(at),
            _ => items.insert(at, if self.field.is_free { self.any(rng) } else { pick(&self.items, rng) }?),
        }
        Some(list(items))
    }

    fn object(&self, own: Raw<'_>, pointer: &Rc<str>, rng: &mut Rng) -> Option<Change> {
        let name = self.names.get_index(rng.usize(..self.names.len()))?;
        let Some(member) = rng.choice(own.children().collect::<Vec<_>>()).filter(|_| rng.u8(..3) > 0) else {
            return Some(Change::new(below(pointer, name), self.any(rng)));
        };
        let mut object = Tree::Text(own);
        if rng.u8(..4) > 0 {
            object.remove(&member.key.token());
        }
        if rng.bool() {
            *object.child_or_new(name.into())? = Tree::Text(member.value);
        }
        Some(Change::new(Rc::clone(pointer), Some(&object.compact())))
    }
}

fn pick<'a>(values: &'a IndexSet<Rc<str>>, rng: &mut Rng) -> Option<&'a str> {
    values.get_index(rng.choice(0..values.len())?).map(AsRef::as_ref)
}
