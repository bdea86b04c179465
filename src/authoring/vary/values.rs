//! Random edits of the values of one field, other than inside strings.

use std::{borrow::Cow, rc::Rc};

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};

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
/// Where the ways to write a double change, and where doubles end.
const DOUBLES: [&str; 12] = [
    "-0.0",
    "1e-4",
    "1e-5",
    "1e-6",
    "1e-7",
    "1.5e-7",
    "1e15",
    "1e16",
    "1e20",
    "1e21",
    "5e-324",
    "1.7976931348623157e308",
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
    /// The names of members, each with the values that it has had.
    members: IndexMap<String, IndexSet<Rc<str>>>,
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
            members: NAMES.map(|name| (name.to_owned(), IndexSet::new())).into(),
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
            for member in value.children().filter(|_| value.kind() == Kind::Object) {
                self.members
                    .entry(member.key.token().into_owned())
                    .or_default()
                    .insert(member.value.text().into());
            }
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
            (Kind::Number, 0..5) => self.number(own, input, rng)?,
            (Kind::Array, 0..6) => self.list(own, input, rng)?,
            (Kind::Object, 0..6) if self.field.is_free => return self.object(own, pointer, input, rng),
            (_, 6) if self.field.is_free => {
                let name = quote(&self.name(input, rng)?);
                if rng.bool() { list([own.text()]) } else { format!("{{{name}:{}}}", own.text()) }
            }
            _ if self.field.is_free => {
                let name =
                    jsonptr::Pointer::parse(&**pointer).ok()?.back().map(|name| name.decoded().into_owned());
                self.any(name.as_deref(), input, rng)?.to_owned()
            }
            (Kind::Number, 5..8) => self.number(own, input, rng)?,
            _ => pick(&self.values, rng)?.to_owned(),
        };
        Some(Change::new(Rc::clone(pointer), Some(&value)))
    }

    /// A value for a free-form place. A member's name may give it a meaning, and rules compare parts of one input.
    fn any<'a>(&'a self, name: Option<&str>, input: Raw<'a>, rng: &mut Rng) -> Option<&'a str> {
        let usual = name.and_then(|name| self.members.get(name)).filter(|values| !values.is_empty());
        match (usual.filter(|_| rng.bool()), rng.u8(..5)) {
            (Some(values), _) => pick(values, rng),
            (_, 0..2) => rng.choice(PLAIN),
            (_, 2) => Some(somewhere(input, rng).1.text()).filter(|value| value.len() <= LONGEST_VALUE),
            _ => pick(&self.values, rng),
        }
    }

    /// The name of a member of some seed, or a name or string of this input.
    fn name(&self, input: Raw<'_>, rng: &mut Rng) -> Option<String> {
        if rng.u8(..4) > 0 {
            return Some(self.members.get_index(rng.usize(..self.members.len()))?.0.clone());
        }
        let (name, value) = somewhere(input, rng);
        let name = value.string().filter(|_| rng.bool()).map_or(name, Cow::into_owned);
        Some(name + if rng.bool() { "" } else { rng.choice(NAMES)? })
    }

    fn number(&self, own: Raw<'_>, input: Raw<'_>, rng: &mut Rng) -> Option<String> {
        if self.field.is_free && rng.u8(..12) == 0 {
            return rng.choice(DOUBLES).map(String::from);
        }
        let peer = (self.field.is_free && rng.u8(..3) == 0).then(|| some_number(input, rng)).flatten();
        if let Some(peer) = peer.filter(|_| rng.bool()) {
            return Some(peer.to_string());
        }
        let own: f64 = peer.or(own.text().parse().ok()).filter(|own| own.abs() < 1e30)?;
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

    fn list(&self, own: Raw<'_>, input: Raw<'_>, rng: &mut Rng) -> Option<String> {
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
            _ => items.insert(
                at,
                if self.field.is_free { self.any(None, input, rng) } else { pick(&self.items, rng) }?,
            ),
        }
        Some(list(items))
    }

    fn object(&self, own: Raw<'_>, pointer: &Rc<str>, input: Raw<'_>, rng: &mut Rng) -> Option<Change> {
        let name = self.name(input, rng)?;
        let Some(member) = rng.choice(own.children().collect::<Vec<_>>()).filter(|_| rng.bool()) else {
            return Some(Change::new(below(pointer, &name), self.any(Some(&name), input, rng)));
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

/// A value at any depth of `input`, with its name or position.
fn somewhere<'a>(input: Raw<'a>, rng: &mut Rng) -> (String, Raw<'a>) {
    let mut found = (String::new(), input);
    while let Some(child) = rng.choice(found.1.children().collect::<Vec<_>>()) {
        found = (child.key.token().into_owned(), child.value);
        if rng.u8(..4) == 0 {
            break;
        }
    }
    found
}

/// A number of the input, or the length of a list or string in it.
fn some_number(input: Raw<'_>, rng: &mut Rng) -> Option<f64> {
    let (_, value) = somewhere(input, rng);
    match value.kind() {
        Kind::Number => value.text().parse().ok().filter(|number: &f64| number.abs() < 1e15),
        Kind::Array | Kind::Object => Some(value.children().count() as f64),
        _ => value.string().map(|text| text.chars().count() as f64),
    }
}
