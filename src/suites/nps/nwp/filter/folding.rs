//! What `(?i)` costs to compile: a class is folded a character at a time, and may have a million.

use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, ClassSetItem, Flag, Visitor};

/// A range of up to this many characters costs next to nothing.
const NARROW: u32 = 1000;

/// How many classes that may be wide the pattern has, if it ignores case anywhere. Otherwise 0.
pub(super) fn wide_classes(syntax: &Ast) -> usize {
    let Ok(count) = ast::visit(syntax, Census::default());
    count
}

#[derive(Default)]
struct Census {
    ignores_case: bool,
    wide: usize,
}

impl Visitor for Census {
    type Output = usize;
    type Err = Infallible;

    fn visit_pre(&mut self, syntax: &Ast) -> Result<(), Infallible> {
        let flags = match syntax {
            Ast::Flags(set) => Some(&set.flags),
            Ast::Group(group) => group.flags(),
            _ => None,
        };
        self.ignores_case |= flags.and_then(|flags| flags.flag_state(Flag::CaseInsensitive)) == Some(true);
        self.wide += usize::from(matches!(syntax, Ast::ClassUnicode(_)));
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        self.wide += usize::from(match item {
            ClassSetItem::Unicode(_) | ClassSetItem::Perl(_) | ClassSetItem::Bracketed(_) => true,
            ClassSetItem::Ascii(class) => class.negated,
            ClassSetItem::Range(range) => u32::from(range.end.c).abs_diff(range.start.c.into()) >= NARROW,
            ClassSetItem::Empty(_) | ClassSetItem::Literal(_) | ClassSetItem::Union(_) => false,
        });
        Ok(())
    }

    fn finish(self) -> Result<usize, Infallible> {
        Ok(if self.ignores_case { self.wide } else { 0 })
    }
}
