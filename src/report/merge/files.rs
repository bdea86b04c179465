//! The vector files of several reports as one list.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use crate::{
    base::SetupError,
    report::{FileRecord, Report},
};

#[derive(Default)]
pub(super) struct Files<'a> {
    /// By label: the SHA-256, and the report that gave it.
    by_label: BTreeMap<String, (String, &'a Path)>,
    /// The first label of each SHA-256 and file name.
    by_content: HashMap<(String, String), String>,
}

impl<'a> Files<'a> {
    /// Adds the files of `report`, and refuses one that an earlier report had with other content.
    pub fn adopt(&mut self, report: &mut Report, path: &'a Path) -> Result<(), SetupError> {
        self.relabel_copies(report);
        for record in &report.files {
            let FileRecord { file, sha256 } = record;
            let (earlier, source) =
                self.by_label.entry(file.clone()).or_insert_with(|| (sha256.clone(), path));
            if earlier != sha256 {
                return Err(SetupError::new(format!(
                    "{file} differs between the runs: its SHA-256 is {earlier} in {} and {sha256} in {}; run \
                     both on the same vectors",
                    source.display(),
                    path.display()
                )));
            }
            self.by_content.entry(content_key(record)).or_insert_with(|| file.clone());
        }
        Ok(())
    }

    pub fn into_records(self) -> Vec<FileRecord> {
        self.by_label.into_iter().map(|(file, (sha256, _))| FileRecord { file, sha256 }).collect()
    }

    /// Each project keeps the vectors in a folder of its own. A copy of an earlier report's file takes
    /// that file's label, so that their cases share rows.
    fn relabel_copies(&self, report: &mut Report) {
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

fn content_key(record: &FileRecord) -> (String, String) {
    let name = record.file.rsplit('/').next().unwrap_or_default();
    (record.sha256.clone(), name.to_owned())
}
