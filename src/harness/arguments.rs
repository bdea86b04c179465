//! The test target's arguments: all that stable libtest takes, which is more than libtest-mimic does.

use std::{env, ffi::OsString};

/// libtest's options whose value may be the next argument.
const WITH_VALUE: [&str; 6] = ["--test-threads", "--logfile", "--skip", "--color", "--format", "-Z"];

pub(super) struct Arguments {
    /// With no filter, as those are kept here.
    pub libtest: libtest_mimic::Arguments,
    pub filters: Vec<String>,
}

impl Arguments {
    pub fn from_process() -> Self {
        let mut words = env::args_os();
        let (mut options, mut filters) = (Vec::from_iter(words.next()), Vec::new());
        let text = |word: OsString| word.to_string_lossy().into_owned();
        while let Some(word) = words.next() {
            match word.to_str().unwrap_or_default() {
                // Nothing is ever captured, and no case is meant to panic.
                "--no-capture" | "--nocapture" | "--exclude-should-panic" => {}
                "--" => filters.extend(words.by_ref().map(text)),
                option if WITH_VALUE.contains(&option) => {
                    options.push(format!("{option}={}", words.next().map(text).unwrap_or_default()).into());
                }
                option if option.starts_with('-') => options.push(word),
                _ => filters.push(text(word)),
            }
        }
        let mut libtest = libtest_mimic::Arguments::from_iter(options);
        libtest.test_threads =
            libtest.test_threads.or_else(|| env::var("RUST_TEST_THREADS").ok()?.parse().ok());
        Self { libtest, filters }
    }

    /// Whether no filter leaves anything out.
    pub fn selects_all(&self) -> bool {
        self.filters.is_empty() && self.libtest.skip.is_empty()
    }

    pub fn selects(&self, test: &str) -> bool {
        let matches = |text: &String| if self.libtest.exact { test == text } else { test.contains(text) };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.libtest.skip.iter().any(matches)
    }

    /// The one test that is asked for by its whole name, as nextest asks.
    pub fn exact_name(&self) -> Option<&str> {
        match &self.filters[..] {
            [name] if self.libtest.exact => Some(name),
            _ => None,
        }
    }
}
