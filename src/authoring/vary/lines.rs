//! Each different line of the long texts, to be tried alone.

use std::{collections::HashSet, ops::Range, rc::Rc};

use super::{
    edits::Edit,
    hash,
    text::Text,
    tokens::{DIGITS, WORD, class},
};

const MOST_TOKENS: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Lines {
    /// The shapes of the lines that have been queued.
    shapes: HashSet<u64>,
    waiting: Vec<(Rc<Text>, Range<usize>)>,
}

impl Lines {
    /// Queues the lines of a long text. Those that are accepted alone make cheap texts to edit.
    pub fn offer(&mut self, text: &Rc<Text>) {
        let (mut start, mut shape) = (0, 0);
        for token in text.tokens.iter().take(MOST_TOKENS) {
            // What is quoted or a plain word is mostly prose.
            if token.class != ' ' && (token.within != '"' || token.class == '\\') {
                let letter = text.content.as_bytes()[token.range.start];
                let follows_syntax =
                    text.content[..token.range.start].ends_with(|last| matches!(class(last), DIGITS | '\\'));
                if token.class != WORD || follows_syntax {
                    shape = hash(shape, [if token.class == WORD { letter } else { token.class as u8 }]);
                }
            }
            if token.class == '\n' {
                if token.range.end - start < text.content.len() && self.shapes.insert(shape) {
                    self.waiting.push((Rc::clone(text), start..token.range.end));
                }
                (start, shape) = (token.range.end, 0);
            }
        }
    }

    pub fn next(&mut self) -> Option<(Rc<Text>, Edit)> {
        let (text, line) = self.waiting.pop()?;
        let edit = Edit::new(0..text.content.len(), &text.content[line]);
        Some((text, edit))
    }
}
