//! Text for messages: shortened, escaped, quoted, or with a suggestion.

/// "; did you mean `x`?" for the candidate that `word` is most likely a slip for, or nothing.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word)
        .filter_map(|candidate| Some((slips(word, candidate)?, candidate)))
        .min_by_key(|(slips, _)| *slips)
        .map(|(_, candidate)| format!("; did you mean `{candidate}`?"))
        .unwrap_or_default()
}

/// How many letters apart two names are, whatever their case and separators, if few enough for a slip.
fn slips(left: &str, right: &str) -> Option<usize> {
    let letters =
        |name: &str| excerpt(name).to_lowercase().replace(['_', '-', ' '], "").chars().collect::<Vec<_>>();
    let (left, right) = (letters(left), letters(right));
    // Short words that differ in a letter, and names that differ in a number, are mostly different things.
    let length = left.len().max(right.len());
    let changed = || left.iter().zip(&right).filter(|(a, b)| a != b);
    let is_another = left.len() == right.len()
        && changed().count() == 1
        && changed().all(|(a, b)| length < 5 || (a.is_ascii_digit() && b.is_ascii_digit()));
    let most = if length < 3 || is_another { 0 } else { (1 + length / 12).min(3) };
    Some(strsim::generic_damerau_levenshtein(&left, &right)).filter(|slips| *slips <= most)
}

/// The start of a text that may be long, for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A text with its control and direction-changing characters written as escapes, so that it stays on
/// one line and cannot steer a terminal.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let is_unsafe = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unsafe(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// A text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).quote(text);
    quoted.map_or_else(|_| text.to_owned(), std::borrow::Cow::into_owned)
}

/// "1 case", "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn a_name_is_suggested_only_for_a_likely_slip() {
        for (word, name) in [
            ("wnat", "want"),
            ("tag", "tags"),
            ("velid", "valid"),
            ("TC_ID", "tcId"),
            ("desciptions", "descriptions"),
        ] {
            assert_eq!(did_you_mean(word, ["other", name]), format!("; did you mean `{name}`?"));
        }
        for (word, name) in [
            ("result_paths", "result"),
            ("hash", "host"),
            ("port", "post"),
            ("dk", "ek"),
            ("d", "id"),
            ("nonce1", "nonce2"),
            ("latitudeHi", "latitudeLo"),
            ("username", "pathname"),
        ] {
            assert_eq!(did_you_mean(word, [name]), "");
        }
    }
}
