//! The vector files of several reports as one list.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use super::part::Opened;
use crate::{base::SetupError, report::FileRecord};

#[derive(Default)]
pub(super) struct Files<'a> {
    /// By label: the first record, and the report that gave it.
    by_label: BTreeMap<String, (FileRecord, &'a Path)>,
    /// The first label of each SHA-256 and file name.
    by_content: HashMap<(String, String), String>,
}

impl<'a> Files<'a> {
    /// Adds the files of `report`, and refuses one that an earlier report had with other content.
    pub fn adopt(&mut self, report: &mut Opened<'_>, path: &'a Path) -> Result<(), SetupError> {
        self.relabel_copies(report);
        for record in &report.files {
            let FileRecord { file, sha256, .. } = record;
            let (earlier, source) =
                self.by_label.entry(file.clone()).or_insert_with(|| (record.clone(), path));
            if earlier.sha256 != *sha256 && content(earlier) != content(record) {
                return Err(SetupError::new(format!(
                    "{file} differs between the runs: its SHA-256 is {} in {} and {sha256} in {}; run \
                     both on the same vectors",
                    earlier.sha256,
                    source.display(),
                    path.display()
                )));
            }
            self.by_content.entry(content_key(record)).or_insert_with(|| file.clone());
        }
        Ok(())
    }

    pub fn into_records(self) -> Vec<FileRecord> {
        self.by_label.into_values().map(|(record, _)| record).collect()
    }

    /// Each project keeps the vectors in a folder of its own. A copy of an earlier report's file takes
    /// that file's label, so that their cases share rows.
    fn relabel_copies(&self, report: &mut Opened<'_>) {
        let mut taken: HashSet<_> = report.files.iter().map(|record| record.file.clone()).collect();
        let mut new_labels = HashMap::new();
        for record in report.files.iter_mut().filter(|record| !self.by_label.contains_key(&record.file)) {
            if let Some(label) = self.by_content.get(&content_key(record))
                && taken.insert(label.clone())
            {
                new_labels.insert(std::mem::replace(&mut record.file, label.clone()), label);
            }
        }
        for result in &mut report.cases {
            if let Some(&label) = new_labels.get(&result.file)
                && let Some(rest) = result.name.strip_prefix(&result.file)
            {
                result.name = format!("{label}{rest}");
                result.file.clone_from(label);
            }
        }
    }
}

/// Git may check one file out with either kind of line end.
fn content(record: &FileRecord) -> &str {
    record.lf_sha256.as_ref().unwrap_or(&record.sha256)
}

fn content_key(record: &FileRecord) -> (String, String) {
    let name = record.file.rsplit('/').next().unwrap_or_default();
    (content(record).to_owned(), name.to_owned())
}
