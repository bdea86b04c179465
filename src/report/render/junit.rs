//! JUnit XML: one test suite for each implementation and file.
//!
//! XML 1.0 cannot hold most control characters, even as references, so all text goes through
//! [`printable`]. Jenkins' schema, junit-10.xsd, decides which attributes there are.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesStart, BytesText, Event},
};

use super::{Renderer, totals::Totals};
use crate::{
    base::text::{excerpt, printable},
    model::Status,
    report::{CaseResult, Report, Summary, text},
};

#[derive(Default)]
pub(crate) struct Junit {
    totals: Totals,
    /// By implementation and file.
    suites: BTreeMap<(usize, usize), Suite>,
}

#[derive(Default)]
struct Suite {
    /// The `testcase` elements, which wait for the suite's counts.
    cases: Vec<u8>,
    seconds: f64,
    /// The file as seen from where vecrun ran, which is how CI systems look for it.
    path: Option<String>,
}

impl Renderer for Junit {
    fn begin(&mut self, report: &Report, _: &mut dyn Write) -> io::Result<()> {
        self.totals = Totals::new(report);
        Ok(())
    }

    fn case(&mut self, result: &CaseResult, _: &mut dyn Write) -> io::Result<()> {
        let (file, implementation) = self.totals.add(result);
        let suite = self.suites.entry((implementation, file)).or_default();
        suite.seconds += result.seconds.unwrap_or_default();
        suite.path = suite.path.take().or_else(|| Some(result.location.as_ref()?.path.clone()));
        write_case(result, &mut Writer::new(&mut suite.cases))
    }

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        // CI systems read only the elements, and would show a run of nothing but skips as green.
        let total = Summary { error: report.summary.error + report.unchecked().count(), ..report.summary };
        let seconds = self.suites.values().map(|suite| suite.seconds).sum();

        let mut xml = Writer::new(out);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        enclose(&mut xml, 0, counted("testsuites", "vecrun", total, seconds), |xml| {
            self.write_suites(report, xml)?;
            report.unchecked().try_for_each(|implementation| write_nothing_checked(implementation, xml))
        })?;
        writeln!(xml.get_mut())
    }
}

impl Junit {
    fn write_suites(&self, report: &Report, xml: &mut Writer<impl Write>) -> io::Result<()> {
        let shard = report.shard.as_ref().map(ToString::to_string);
        for (implementation, name) in self.totals.implementations.keys().enumerate() {
            for (file, (label, totals)) in self.totals.files.iter().enumerate() {
                let Some(Suite { cases, seconds, path }) = self.suites.get(&(implementation, file)) else {
                    continue;
                };
                let properties = [
                    ("implementation", Some(name)),
                    ("file", Some(label)),
                    ("sha256", totals.sha256.as_ref()),
                    ("shard", shard.as_ref()),
                ];
                let summary = totals.of(implementation);
                let skipped = (summary.skip + summary.known_failure).to_string();
                let suite = counted("testsuite", &format!("{name}: {label}"), summary, *seconds)
                    .with_attributes([
                        ("skipped", skipped.into()),
                        ("file", printable(path.as_ref().unwrap_or(label))),
                    ]);
                enclose(xml, 1, suite, |xml| {
                    enclose(xml, 2, BytesStart::new("properties"), |xml| {
                        let given = properties.into_iter().filter_map(|(name, value)| Some((name, value?)));
                        for (name, value) in given {
                            write_empty(xml, 3, element("property", &[("name", name), ("value", value)]))?;
                        }
                        Ok(())
                    })?;
                    xml.get_mut().write_all(cases)
                })?;
            }
        }
        Ok(())
    }
}

fn write_case(result: &CaseResult, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let CaseResult { name, implementation, status, .. } = result;
    let time = format!("{:.6}", result.seconds.unwrap_or_default());
    let case = element("testcase", &[("name", name), ("classname", implementation), ("time", &time)]);
    let reason = result.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or_default();
    let kind = status.to_string();
    let message = format!("{kind}: {}", excerpt(reason));
    let verdict = match status {
        Status::Pass if result.notes.is_empty() => return write_empty(xml, 2, case),
        Status::Pass | Status::Partial => BytesStart::new("system-out"),
        Status::KnownFailure | Status::Skip => element("skipped", &[("message", &message)]),
        Status::Fail => element("failure", &[("message", &message), ("type", &kind)]),
        Status::Error => element("error", &[("message", &message), ("type", &kind)]),
    };
    let mut lines = text::explain(result);
    // The schema has no attribute for the line, so annotators look for `file:line` in the text.
    match &result.location {
        Some(location) => lines[0] = printable(&format!("{location}: {kind}")).into_owned(),
        None => lines.insert(0, kind),
    }
    enclose(xml, 2, case, |xml| {
        indent(xml, 3)?;
        xml.write_event(Event::Start(verdict.borrow()))?;
        xml.write_event(Event::Text(BytesText::new(&lines.join("\n"))))?;
        xml.write_event(Event::End(verdict.to_end()))
    })
}

fn write_nothing_checked(implementation: &str, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let suite = counted("testsuite", implementation, Summary { error: 1, ..Summary::default() }, 0.0);
    enclose(xml, 1, suite, |xml| {
        let case = element(
            "testcase",
            &[("name", "something is checked"), ("classname", implementation), ("time", "0")],
        );
        let error = element("error", &[("message", "nothing was checked"), ("type", "error")]);
        enclose(xml, 2, case, |xml| write_empty(xml, 3, error))
    })
}

fn counted(tag: &'static str, name: &str, summary: Summary, seconds: f64) -> BytesStart<'static> {
    let [tests, failures, errors] =
        [summary.total(), summary.fail, summary.error].map(|count| count.to_string());
    // The sum of no times is -0.
    let time = format!("{:.3}", seconds.abs());
    element(
        tag,
        &[("name", name), ("tests", &tests), ("failures", &failures), ("errors", &errors), ("time", &time)],
    )
}

fn element(tag: &'static str, attributes: &[(&str, &str)]) -> BytesStart<'static> {
    BytesStart::new(tag).with_attributes(attributes.iter().map(|(name, value)| (*name, printable(value))))
}

fn enclose<W: Write>(
    xml: &mut Writer<W>,
    depth: usize,
    start: BytesStart<'_>,
    content: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    indent(xml, depth)?;
    xml.write_event(Event::Start(start.borrow()))?;
    content(xml)?;
    indent(xml, depth)?;
    xml.write_event(Event::End(start.to_end()))
}

fn write_empty(xml: &mut Writer<impl Write>, depth: usize, element: BytesStart<'_>) -> io::Result<()> {
    indent(xml, depth)?;
    xml.write_event(Event::Empty(element))
}

/// The writer's own indenting cannot start at a depth, which cases written ahead of their suite need.
fn indent(xml: &mut Writer<impl Write>, depth: usize) -> io::Result<()> {
    write!(xml.get_mut(), "\n{:1$}", "", depth * 2)
}
