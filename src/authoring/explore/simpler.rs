//! Simpler forms of a text or a free-form value. Each is shorter or plainer, so shrinking ends.

use std::{collections::HashSet, ops::Range};

use super::cause::Content;
use crate::{
    authoring::vary::{
        Encoding,
        tokens::{DIGITS, WORD, matching, tokens},
    },
    json::{Kind, Tree, quote},
};

/// Children of one value, and tokens of one text, that are tried one by one.
const MOST_PARTS: usize = 64;

/// Values to try in place of `content`, as JSON text, the boldest first.
pub(super) fn of(content: &Content<'_>, is_free: bool) -> Vec<String> {
    let Content { value, encoding, .. } = *content;
    let mut forms = Vec::new();
    if is_free && value.text() != "0" {
        forms.push("0".to_owned());
        forms.extend(value.children().take(MOST_PARTS).map(|child| child.value.text().to_owned()));
        forms.extend((value.kind() == Kind::Number && value.text() != "1").then(|| "1".to_owned()));
    }
    let children: Vec<_> = value.children().map(|child| child.key.token()).collect();
    for part in halvings(children.len()) {
        let mut tree = Tree::Text(value);
        for token in children[part].iter().rev() {
            tree.remove(token);
        }
        forms.push(tree.compact());
    }
    if let Some(text) = value.string().and_then(|text| encoding.decode(&text)) {
        forms.extend(texts(&text, encoding).iter().map(|text| quote(&encoding.encode(text))));
    }
    forms
}

/// All of so many parts, each half, each quarter and so on.
fn halvings(count: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(count), |size| (*size > 1).then(|| size.div_ceil(2)));
    let sizes = sizes.take_while(move |size| *size > 0 && count / size <= MOST_PARTS);
    sizes.flat_map(move |size| (0..count).step_by(size).map(move |start| start..count.min(start + size)))
}

fn texts(text: &str, encoding: Encoding) -> Vec<String> {
    let with = |range: Range<usize>, new: &str| [&text[..range.start], new, &text[range.end..]].concat();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let without = |part: Range<usize>| [&lines[..part.start], &lines[part.end..]].concat().concat();
    let mut forms: Vec<_> = halvings(lines.len()).map(without).collect();
    let tokens = tokens(text, encoding);
    let span = |part: Range<usize>| tokens[part.start].range.start..tokens[part.end - 1].range.end;
    forms.extend(halvings(tokens.len()).map(|part| with(span(part), "")));
    for (at, token) in tokens.iter().enumerate().filter(|_| tokens.len() <= MOST_PARTS) {
        let parts = (2..=4).filter(|count| at + count <= tokens.len()).map(|count| at..at + count);
        forms.extend(parts.map(|part| with(span(part), "")));
        if let Some(end) = matching(&tokens, at) {
            let (whole, inside) = (span(at..end + 1), token.range.end..tokens[end].range.start);
            forms.extend([
                with(whole.clone(), ""),
                with(whole.clone(), &text[inside.clone()]),
                with(whole, "0"),
            ]);
            forms.extend((!inside.is_empty()).then(|| with(inside, "")));
        }
        let own = &text[token.range.clone()];
        let plainest = match (encoding, token.class) {
            (Encoding::Plain, DIGITS) => &["0", "1"][..],
            (Encoding::Plain, WORD | 'é') => &["a", "é"],
            (Encoding::Plain, '😀') => &["a", "é", "😀"],
            (Encoding::Plain, _) => &["a"],
            _ => &["\0"],
        };
        let plainer = plainest
            .iter()
            .take_while(|plain| **plain != own)
            .filter(|plain| token.class != WORD || plain.is_ascii());
        forms.extend(plainer.map(|plain| with(token.range.clone(), plain)));
        if matches!(token.class, WORD | DIGITS) && own.len() > 1 {
            let start = token.range.start;
            forms.extend(
                halvings(own.len()).skip(1).map(|part| with(start + part.start..start + part.end, "")),
            );
        }
    }
    // The empty text is so often a bug of its own that any other would slide into it.
    let mut seen = HashSet::from([text.to_owned(), String::new()]);
    forms.retain(|form| seen.insert(form.clone()));
    forms
}
