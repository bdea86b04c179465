//! What the user sees while a run goes on: the text report, and a progress bar beside it.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{Failure, output};
use crate::report::{CaseResult, Report, render::TextReport};

/// A run shorter than this shows no progress bar.
const DELAY: Duration = Duration::from_millis(300);

pub(super) struct Terminal {
    /// On standard output, unless another report goes there.
    text: Option<TextReport>,
    /// The first failure to write it.
    written: io::Result<()>,
    /// On standard error, if that is a terminal and the work takes long.
    bar: ProgressBar,
    /// Until the bar is shown: when the work began.
    hidden_since: Option<Instant>,
    /// The bar shows how many, as the text may not until the end.
    failures: usize,
}

impl Terminal {
    /// Only the progress bar, for about `expected` results.
    pub fn new(expected: usize) -> Self {
        let bar = ProgressBar::with_draw_target(Some(expected as u64), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed} {msg}") {
            bar.set_style(style);
        }
        Self { text: None, written: Ok(()), bar, hidden_since: Some(Instant::now()), failures: 0 }
    }

    pub fn with_text(self, report: &Report, is_verbose: bool) -> Self {
        let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self { text: Some(TextReport::new(report, colour, is_verbose)), ..self }
    }

    pub fn add(&mut self, result: &CaseResult) {
        if self.hidden_since.take_if(|started| started.elapsed() > DELAY).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
        if result.status.fails_run() {
            self.failures += 1;
            self.bar.set_message(format!("{} failed", self.failures));
        }
        if let Some(block) = self.text.as_mut().and_then(|text| text.add(result))
            && self.written.is_ok()
        {
            self.written = self.bar.suspend(|| output::Stdout.write_all(block.as_bytes()));
        }
    }

    /// Takes the bar away, so that others can write.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    pub fn finish(self, report: &Report) -> Result<(), Failure> {
        self.clear();
        let Some(text) = self.text else { return Ok(()) };
        output::write(None, |out| self.written.and_then(|()| text.finish(out, report)))
    }
}
