//! The formats of report files.
//!
//! Results arrive one at a time and each format keeps only what it shows, so a large run is never in
//! memory twice.

mod cause;
pub(crate) mod changes;
mod html;
mod json;
mod junit;
mod markdown;
mod recognise;
mod text;
mod totals;

use std::io::{self, Write};

pub(crate) use self::{
    html::Html,
    json::Json,
    junit::Junit,
    markdown::Markdown,
    recognise::is_report,
    text::{BAD, TextReport},
};
use super::{CaseResult, Report};

/// One format. The `report` that it is given holds no cases, and no summary until the end.
pub(crate) trait Renderer {
    fn begin(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()>;

    fn case(&mut self, result: &CaseResult, out: &mut dyn Write) -> io::Result<()>;

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()>;
}
