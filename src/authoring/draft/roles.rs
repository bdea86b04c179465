//! The names whose meaning is plain.

/// What a layout can say of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    Description,
    Commentary,
    Skip,
    Input,
    Expected,
}

/// The lower-case ASCII words of a name in any style.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for character in name.chars() {
        if character.is_ascii_uppercase() && follows_lower {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        follows_lower = character.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_one_of(name: &str, list: &str) -> bool {
    lists(list, &words(name).concat())
}

fn starts_or_ends_with(name: &str, first: &str, last: &str) -> bool {
    let words = words(name);
    words.first().is_some_and(|word| lists(first, word)) || words.last().is_some_and(|word| lists(last, word))
}

pub(super) fn is_input(name: &str) -> bool {
    let judges = |word: &String| lists("valid invalid error ok normalized normalised canonical parsed", word);
    is_only_input(name)
        || (starts_or_ends_with(name, "input inputs", "input inputs")
            && !is_expected(name)
            && !words(name).iter().any(judges))
}

/// Beside a field with such a name, `input_length` may as well be expected.
pub(super) fn is_only_input(name: &str) -> bool {
    is_one_of(name, "in input inputs given args arguments")
}

/// Few suites ask for the very words of an error.
pub(super) fn is_wording(name: &str) -> bool {
    words(name).last().is_some_and(|word| lists("message msg reason", word))
}

/// `output_length` may well be an input, so only `expected` counts at the start of a longer name.
pub(super) fn is_expected(name: &str) -> bool {
    is_one_of(name, "out output outputs result want wanted golden")
        || starts_or_ends_with(name, "expected expect expects expectation", "expected")
}

/// A name that, if its value is a boolean, says whether the input is accepted.
pub(super) fn is_verdict(name: &str) -> bool {
    is_one_of(
        name,
        "valid isvalid invalid error fail fails failure throws mustfail shouldfail expectfailure success",
    )
}

pub(super) fn is_prose(name: &str) -> bool {
    name == "//"
        || is_one_of(
            name,
            "description desc comment comments note notes doc remark rationale testdescription",
        )
}

/// Prose about a whole file.
pub(super) fn is_about_file(name: &str) -> bool {
    is_prose(name)
        || is_one_of(name, "name title overview summary license licence copyright author authors attn")
}

pub(super) fn is_label(name: &str) -> bool {
    is_one_of(name, "id name title label")
}

/// A label that cannot be data.
pub(super) fn is_test_label(name: &str) -> bool {
    is_one_of(name, "tcid tgid testid testname caseid casename")
}

/// A name that, if its values count up, numbers the cases.
pub(super) fn is_counter(name: &str) -> bool {
    is_one_of(name, "id count index example")
}

pub(super) fn is_skip(name: &str) -> bool {
    is_one_of(name, "skip disabled")
}

/// A name that says only that there are tests inside.
pub(super) fn is_generic(name: &str) -> bool {
    let generic = "test tests case cases testcase testcases vector vectors testvectors example examples group groups \
                   testgroups data testdata fixtures spec specs suite suites conformance json src v1";
    words(name).iter().all(|word| lists(generic, word))
}

/// A list of cases, whatever is in it.
pub(super) fn holds_tests(name: &str) -> bool {
    words(name).last().is_some_and(|word| lists("tests cases testcases vectors testvectors testgroups", word))
        || is_one_of(name, "testgroups testdata")
}

/// Whether a list or folder of this name holds valid inputs or invalid ones, if it says so.
pub(super) fn validity(name: &str) -> Option<bool> {
    let mut words = words(name);
    words.retain(|word| !is_generic(word));
    let word = words.concat();
    let is_valid = lists("valid good pass accept accepted", &word);
    (is_valid || lists("invalid bad fail reject rejected malformed", &word)).then_some(is_valid)
}
