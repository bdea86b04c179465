//! Takes a file's cases through rounds of asking and writing, until nothing changes.
//!
//! Where no case depends on another, they go a batch at a time, and only the file itself stays in memory.
//! Otherwise each round makes and reads a whole new text.

use std::{collections::HashMap, ops::Range};

use super::{Content, Filler, Progress, Versions, splice, style::Style, unread_members};
use crate::{
    authoring::CaseError,
    base::parallel,
    cases::{self, Case, Hashing, Slot, VectorFile},
    json::Document,
};

/// The longest chain of expectations that are input to one another.
const MOST_ROUNDS: usize = 32;
/// Cases whose requests are in memory at once.
const BATCH: usize = 256;

type Faults = Vec<CaseError>;

impl Filler<'_> {
    /// Writes the filled file to `content`, unless no case gets new values. Returns how many do.
    pub(super) fn fill(
        &self,
        file: &VectorFile<'_>,
        cases: &[Case<'_>],
        content: &mut Content,
    ) -> Result<usize, Faults> {
        match file.document.as_ref().filter(|document| are_independent(document, cases)) {
            Some(document) => self.fill_in_batches(document, cases, content),
            None => self.fill_together(file, cases, content),
        }
    }

    fn fill_in_batches(
        &self,
        document: &Document,
        cases: &[Case<'_>],
        content: &mut Content,
    ) -> Result<usize, Faults> {
        let style = Style::of(document);
        let (mut filled, mut copied, mut faults) = (0, 0, Vec::new());
        let fill_batch = |batch: &[Case<'_>]| {
            let progress = self.rounds(batch, |progress, faults| {
                let revised: Vec<_> =
                    batch.iter().zip(&*progress).map(|(case, own)| revised(&style, *case, own)).collect();
                let versions = batch.iter().zip(&revised).map(|(original, slot)| {
                    let current = slot.as_ref().map_or(*original, |slot| Case { file: original.file, slot });
                    Versions { original: *original, current: Some(current) }
                });
                self.advance(&versions.collect::<Vec<_>>(), progress, faults);
                Ok(())
            })?;
            let [first, last] = [batch.first(), batch.last()].map(|case| range(*case?));
            let part = first.zip(last).map(|(first, last)| first.start..last.end).unwrap_or_default();
            let text = splice::apply(&style, part.clone(), progress.iter().flat_map(Progress::splices));
            Ok::<_, Faults>((count_filled(&progress), part, text))
        };
        parallel::in_order(cases.chunks(BATCH), parallel::cores(), fill_batch, |outcome| match outcome {
            Err(found) => faults.extend(found),
            Ok((count @ 1.., part, text)) if faults.is_empty() => {
                content.push(&document.text()[copied..part.start]);
                content.push(&text);
                (filled, copied) = (filled + count, part.end);
            }
            Ok(_) => {}
        });
        if filled > 0 {
            content.push(&document.text()[copied..]);
        }
        if faults.is_empty() { Ok(filled) } else { Err(faults) }
    }

    fn fill_together(
        &self,
        file: &VectorFile<'_>,
        cases: &[Case<'_>],
        content: &mut Content,
    ) -> Result<usize, Faults> {
        let mut latest = None;
        let progress = self.rounds(cases, |progress, faults| {
            if let (Some(document), Some(changed)) =
                (&file.document, progress.iter().position(|case| case.has_changed))
            {
                latest = None;
                let splices = progress.iter().flat_map(Progress::splices);
                let json = splice::apply(&Style::of(document), 0..document.text().len(), splices);
                let text = file
                    .text_for(json)
                    .map_err(|why| vec![CaseError::of_case(cases[changed], why.to_owned())])?;
                let (label, path) = (file.label.clone(), file.path.clone());
                latest = Some(VectorFile::from_bytes(
                    &self.project.layouts,
                    label,
                    path,
                    text.into(),
                    Hashing::Skip,
                ));
            }
            let by_name: HashMap<_, _> =
                latest.as_ref().unwrap_or(file).cases().map(|case| (case.name(), case)).collect();
            let advance = |(batch, progress): (&[Case<'_>], &mut [Progress])| {
                let pair = |original: &Case<'_>| by_name.get(original.name()).copied();
                let versions =
                    batch.iter().map(|original| Versions { original: *original, current: pair(original) });
                let mut faults = Vec::new();
                self.advance(&versions.collect::<Vec<_>>(), progress, &mut faults);
                faults
            };
            let batches = cases.chunks(BATCH).zip(progress.chunks_mut(BATCH));
            parallel::in_order(batches, parallel::cores(), advance, |found| faults.extend(found));
            Ok(())
        })?;
        let filled = count_filled(&progress);
        if let Some(document) = latest.and_then(|latest| latest.document).filter(|_| filled > 0) {
            content.push(document.written());
        }
        Ok(filled)
    }

    /// Calls `round` until it changes nothing. Only the faults of that last round count.
    fn rounds(
        &self,
        cases: &[Case<'_>],
        mut round: impl FnMut(&mut [Progress], &mut Faults) -> Result<(), Faults>,
    ) -> Result<Vec<Progress>, Faults> {
        let mut progress: Vec<_> = cases.iter().map(|_| Progress::default()).collect();
        for _ in 0..MOST_ROUNDS {
            let mut faults = Vec::new();
            round(&mut progress, &mut faults)?;
            if progress.iter().all(|case| !case.has_changed) {
                let filled = cases.iter().zip(&progress).filter(|(_, case)| !case.writes.is_empty());
                faults.extend(filled.flat_map(|(case, _)| unread_members(self.project, *case)));
                return if faults.is_empty() { Ok(progress) } else { Err(faults) };
            }
        }
        let message = format!(
            "this expectation is also input, and still changes after {MOST_ROUNDS} rounds; if the implementation \
             signs with random nonces, give `--random-signatures`"
        );
        let changed = progress.iter().position(|case| case.has_changed);
        Err(changed.map(|position| CaseError::of_case(cases[position], message)).into_iter().collect())
    }
}

/// Whether the file is plain JSON, in which each case has a part to itself and needs no other's.
fn are_independent(document: &Document, cases: &[Case<'_>]) -> bool {
    let mut end = 0;
    std::ptr::eq(document.written(), document.text())
        && cases.iter().all(|case| {
            case.place().is_some_and(|(place, _)| {
                let own = place.span.range();
                place.section.is_self_contained && std::mem::replace(&mut end, own.end) <= own.start
            })
        })
}

fn range(case: Case<'_>) -> Option<Range<usize>> {
    case.place().map(|(place, _)| place.span.range())
}

/// The case with its writes made, if it has any.
fn revised<'a>(style: &Style<'_>, case: Case<'a>, progress: &Progress) -> Option<Slot<'a>> {
    let (place, _) = case.place().filter(|_| !progress.writes.is_empty())?;
    let text = splice::apply(style, place.span.range(), progress.splices());
    Some(Slot::new(case.name().to_owned(), cases::Content::Revised(Box::new((place.clone(), text)))))
}

fn count_filled(progress: &[Progress]) -> usize {
    progress.iter().filter(|case| !case.writes.is_empty()).count()
}
