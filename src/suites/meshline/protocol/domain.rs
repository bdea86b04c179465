//! What IDNA2008 asks of a domain name beyond UTS #46, which also admits symbols such as emoji.

use icu_properties::{CodePointMapData, props::GeneralCategory as Category};

/// Whether a name in ASCII that has passed UTS #46 may be looked up (RFC 5891 §5.4). UTS #46 has seen to
/// normalisation, leading marks, joiners and the Bidi rule.
pub fn follows_idna2008(name: &str) -> bool {
    let mut encoded = name.split('.').filter_map(|label| label.strip_prefix("xn--"));
    encoded.all(|punycode| {
        idna::punycode::decode(punycode)
            .is_some_and(|label| label.get(2..4) != Some(&['-', '-']) && label.into_iter().all(is_permitted))
    })
}

/// RFC 5892 §3, less the unstable and ignorable code points, which UTS #46 has mapped away. A lookup need
/// not test the context of a CONTEXTO code point.
fn is_permitted(character: char) -> bool {
    match u32::from(character) {
        // §2.6, Exceptions: PVALID, CONTEXTO and DISALLOWED, where the category says otherwise.
        0x06FD | 0x06FE | 0x0F0B | 0x3007 => true,
        0x00B7 | 0x0375 | 0x05F3 | 0x05F4 | 0x30FB => true,
        0x0640 | 0x07FA | 0x302E | 0x302F | 0x3031..=0x3035 | 0x303B => false,
        // §2.5, LDH, and §2.8, JoinControl.
        0x002D | 0x200C | 0x200D => true,
        // §2.4, IgnorableBlocks.
        0x20D0..=0x20FF | 0x1D100..=0x1D24F => false,
        // §2.9, OldHangulJamo.
        0x1100..=0x11FF | 0xA960..=0xA97F | 0xD7B0..=0xD7FF => false,
        // §2.1, LetterDigits.
        _ => matches!(
            CodePointMapData::<Category>::new().get(character),
            Category::LowercaseLetter
                | Category::UppercaseLetter
                | Category::OtherLetter
                | Category::DecimalNumber
                | Category::ModifierLetter
                | Category::NonspacingMark
                | Category::SpacingMark
        ),
    }
}
