//! A text as tokens, in a way that suits most formats and knows none.

use std::ops::Range;

use super::encoding::Encoding;

/// A word, a run of digits, or any other character by itself.
#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub range: Range<usize>,
    /// One character that stands for all tokens like this one.
    pub class: char,
    /// The innermost bracket or quote that is open before it, or a space.
    pub within: char,
}

pub(crate) const WORD: char = 'a';
pub(crate) const DIGITS: char = '0';

pub(crate) fn class(character: char) -> char {
    match character {
        'a'..='z' | 'A'..='Z' => WORD,
        '0'..='9' => DIGITS,
        '\t' | '\n' | '\r' | ' '..='\x7f' => character,
        '\0'..='\x1f' => '\x01',
        '\u{80}'..='\u{ffff}' => 'é',
        _ => '😀',
    }
}

/// The bracket that closes this one.
pub(crate) fn closer(open: char) -> Option<char> {
    "([{".find(open).and_then(|at| ")]}".chars().nth(at))
}

pub(crate) fn tokens(text: &str, encoding: Encoding) -> Vec<Token> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
    for (at, character) in text.char_indices() {
        let range = at..at + character.len_utf8();
        if encoding != Encoding::Plain {
            // The high bits of a byte are the likeliest to be a tag.
            tokens.push(Token { range, class: char::from(0xe0 | (character as u8) >> 3), within: ' ' });
            continue;
        }
        let (class, within) = (class(character), open.last().copied().unwrap_or(' '));
        match tokens.last_mut() {
            Some(last) if last.class == class && matches!(class, WORD | DIGITS) => last.range.end = range.end,
            _ => tokens.push(Token { range, class, within }),
        }
        if matches!(within, '"' | '\'') {
            if character == '\n' || (character == within && !text[..at].ends_with('\\')) {
                open.pop();
            }
        } else if closer(within) == Some(character) {
            open.pop();
        } else if matches!(character, '"' | '\'') || closer(character).is_some() {
            open.push(character);
        }
    }
    tokens
}

/// The position of the token that closes the bracket at `open`.
pub(crate) fn matching(tokens: &[Token], open: usize) -> Option<usize> {
    let (opener, mut depth) = (tokens.get(open)?.class, 0);
    let closer = closer(opener)?;
    (open..tokens.len()).find(|at| {
        depth += i32::from(tokens[*at].class == opener) - i32::from(tokens[*at].class == closer);
        depth == 0
    })
}
