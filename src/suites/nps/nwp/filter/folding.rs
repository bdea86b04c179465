//! What `(?i)` costs to compile: a class is folded a character at a time, and may have a million.

use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, ClassSetItem, Flag, Visitor};

/// A range of up to this many characters costs next to nothing.
const NARROW: u32 = 1000;

/// What a pattern has, in any part of it.
#[derive(Default)]
pub(super) struct Census {
    pub ignores_case: bool,
    pub dot_matches_new_line: bool,
    /// Each counts once for every alternation around it, as each of those is examined by itself.
    wide: usize,
    alternations: usize,
}

impl Census {
    pub fn of(syntax: &Ast) -> Self {
        let Ok(census) = ast::visit(syntax, Self::default());
        census
    }

    /// How often a class that may be wide has to be folded.
    pub fn folds(&self) -> usize {
        if self.ignores_case { self.wide } else { 0 }
    }

    fn count(&mut self, is_wide: bool) {
        self.wide += usize::from(is_wide) * self.alternations.max(1);
    }
}

impl Visitor for Census {
    type Output = Self;
    type Err = Infallible;

    fn visit_pre(&mut self, syntax: &Ast) -> Result<(), Infallible> {
        let flags = match syntax {
            Ast::Flags(set) => Some(&set.flags),
            Ast::Group(group) => group.flags(),
            _ => None,
        };
        let sets = |flag| flags.and_then(|flags| flags.flag_state(flag)) == Some(true);
        self.ignores_case |= sets(Flag::CaseInsensitive);
        self.dot_matches_new_line |= sets(Flag::DotMatchesNewLine);
        self.alternations += usize::from(matches!(syntax, Ast::Alternation(_)));
        self.count(matches!(syntax, Ast::ClassUnicode(_)));
        Ok(())
    }

    fn visit_post(&mut self, syntax: &Ast) -> Result<(), Infallible> {
        self.alternations -= usize::from(matches!(syntax, Ast::Alternation(_)));
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        self.count(match item {
            ClassSetItem::Unicode(_) | ClassSetItem::Perl(_) | ClassSetItem::Bracketed(_) => true,
            ClassSetItem::Ascii(class) => class.negated,
            ClassSetItem::Range(range) => u32::from(range.end.c).abs_diff(range.start.c.into()) >= NARROW,
            ClassSetItem::Empty(_) | ClassSetItem::Literal(_) | ClassSetItem::Union(_) => false,
        });
        Ok(())
    }

    fn finish(self) -> Result<Self, Infallible> {
        Ok(self)
    }
}
