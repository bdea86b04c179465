//! Strings that stand for bytes. Those are edited as a text with one character, up to U+00FF, for each.

use base64::{Engine, engine::general_purpose as alphabets};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Plain,
    Hex { prefix: &'static str, is_upper: bool },
    Base64 { is_url: bool, is_padded: bool },
}

impl Encoding {
    /// The encoding of most of `texts`.
    pub(super) fn of(texts: &[&str]) -> Self {
        let hex = ["", "0x"].map(|prefix| [false, true].map(|is_upper| Self::Hex { prefix, is_upper }));
        let base64 =
            [false, true].map(|is_url| [true, false].map(|is_padded| Self::Base64 { is_url, is_padded }));
        // Short numbers and plain words would decode too, so some text must look like nothing else.
        let is_telling = |encoding: Self, text: &str| {
            let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
            match encoding {
                Self::Hex { .. } => has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic),
                _ => text.len() >= 16 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase),
            }
        };
        let fits = |encoding: &Self| {
            let decodable: Vec<_> = texts.iter().filter(|text| encoding.decode(text).is_some()).collect();
            let is_own = |text: &str| encoding.decode(text).is_some_and(|own| encoding.encode(&own) == text);
            decodable.len() * 5 >= texts.len() * 4
                && decodable.iter().any(|text| is_telling(*encoding, text) && is_own(text))
        };
        hex.into_iter().chain(base64).flatten().find(fits).unwrap_or(Self::Plain)
    }

    pub fn decode(self, text: &str) -> Option<String> {
        let bytes = match self {
            Self::Plain => return Some(text.to_owned()),
            Self::Hex { prefix, .. } => hex::decode(text.strip_prefix(prefix)?).ok()?,
            Self::Base64 { is_url, is_padded } => engine(is_url, is_padded).decode(text).ok()?,
        };
        Some(bytes.into_iter().map(char::from).collect())
    }

    pub fn encode(self, text: &str) -> String {
        let bytes = || text.chars().map(|character| character as u8).collect::<Vec<_>>();
        match self {
            Self::Plain => text.to_owned(),
            Self::Hex { prefix, is_upper: false } => prefix.to_owned() + &hex::encode(bytes()),
            Self::Hex { prefix, is_upper: true } => prefix.to_owned() + &hex::encode_upper(bytes()),
            Self::Base64 { is_url, is_padded } => engine(is_url, is_padded).encode(bytes()),
        }
    }
}

fn engine(is_url: bool, is_padded: bool) -> impl Engine {
    match (is_url, is_padded) {
        (false, true) => alphabets::STANDARD,
        (false, false) => alphabets::STANDARD_NO_PAD,
        (true, true) => alphabets::URL_SAFE,
        (true, false) => alphabets::URL_SAFE_NO_PAD,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_told_from_words_and_numbers() {
        assert_eq!(Encoding::of(&["0x06", ""]), Encoding::Plain);
        assert_eq!(Encoding::of(&["C0", "80", ""]), Encoding::Hex { prefix: "", is_upper: true });
        assert_eq!(Encoding::of(&["2024", "10"]), Encoding::Plain);
        assert_eq!(Encoding::of(&["json", "face"]), Encoding::Plain);
        let encoding = Encoding::of(&["_-8AAQIDBAUGBwgJCg"]);
        assert_eq!(encoding, Encoding::Base64 { is_url: true, is_padded: false });
        assert_eq!(encoding.decode("_-8").as_deref(), Some("\u{ff}\u{ef}"));
    }
}
