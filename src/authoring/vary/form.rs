//! What the seeds tell of the shape of an input or output: where it is a record, and where any JSON.

use indexmap::IndexMap;

use crate::json::{Kind, Raw, push_token};

/// Names of one object that are told apart, and children of one value that are looked at.
const MOST_NAMES: usize = 256;
/// Levels that are looked into.
const MOST_DEPTH: usize = 8;

/// The values that were seen at one place, with all items of a list as one place.
#[derive(Default)]
pub(crate) struct Form {
    /// How many were booleans, numbers, strings, arrays and objects.
    kinds: [usize; 5],
    member_count: usize,
    members: IndexMap<String, Form>,
    items: Option<Box<Form>>,
}

/// Places that play one part: a member of a record, or all within a free-form value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    /// A pointer with `*` for each position.
    pub name: String,
    pub is_free: bool,
}

impl Form {
    pub fn add(&mut self, value: Raw<'_>) {
        self.add_at(value, 0);
    }

    fn add_at(&mut self, value: Raw<'_>, depth: usize) {
        let kinds = [Kind::Boolean, Kind::Number, Kind::String, Kind::Array, Kind::Object];
        let Some(kind) = kinds.iter().position(|kind| *kind == value.kind()) else { return };
        self.kinds[kind] += 1;
        for child in value.children().take(if depth < MOST_DEPTH { MOST_NAMES } else { 0 }) {
            if value.kind() == Kind::Array {
                self.items.get_or_insert_default().add_at(child.value, depth + 1);
                continue;
            }
            self.member_count += 1;
            let name = child.key.token();
            if self.members.len() < MOST_NAMES || self.members.contains_key(&*name) {
                self.members.entry(name.into_owned()).or_default().add_at(child.value, depth + 1);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.kinds.iter().sum()
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        self.members.get(name)
    }

    /// One wrong type among many seeds is more likely a negative vector than a choice.
    fn has_several_types(&self) -> bool {
        let others = self.count() - self.kinds.iter().max().unwrap_or(&0);
        others >= 2 && others * 10 >= self.count()
    }

    /// Whether the names are data: there are many, and each object has few of them.
    pub fn has_free_names(&self) -> bool {
        self.members.len() >= 8 && self.members.len() * self.kinds[4] > 3 * self.member_count
    }

    pub fn is_free(&self) -> bool {
        self.has_several_types() || self.has_free_names()
    }

    /// The field that a place belongs to. A whole input with many names is one of several records.
    pub fn field(&self, pointer: &str) -> Field {
        let (mut form, mut name) = (Some(self), String::new());
        let mut is_free = self.has_several_types();
        for token in jsonptr::Pointer::parse(pointer).into_iter().flat_map(jsonptr::Pointer::tokens) {
            if is_free {
                break;
            }
            let token = token.decoded();
            let member = form.and_then(|form| form.member(&token));
            let is_item = member.is_none() && token.parse::<usize>().is_ok();
            push_token(&mut name, if is_item { "*" } else { &token });
            form = if is_item { form.and_then(|form| form.items.as_deref()) } else { member };
            is_free = form.is_some_and(Self::is_free);
        }
        Field { name, is_free }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_of_several_types_is_one_free_field() {
        let mut form = Form::default();
        for data in ["[1]", "[2]", r#"{"x":1}"#, "3"] {
            form.add(Raw::trusted(&format!(r#"{{"steps":[{{"n":1}}],"data":{data}}}"#)));
        }
        assert_eq!(form.field("/data/x"), Field { name: "/data".into(), is_free: true });
        assert_eq!(form.field("/steps/0/n"), Field { name: "/steps/*/n".into(), is_free: false });
    }
}
