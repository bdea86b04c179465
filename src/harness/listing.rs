//! What one nextest run's listing leaves for its tests.
//!
//! nextest starts a process for each case. If each read its whole file, a run would take time in the
//! square of the file's size. So the listing saves the cases that can be judged beside the test program,
//! and each process reads only its own. Whatever is not found there is loaded from its file as usual.
//!
//! The file holds the records, then a [`Row`] for each, sorted by key, then the number of rows.

use std::{
    env,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    base::limits,
    cases::{Content, Hashing, Plan, SavedCase, Slot, VectorFile},
    run::Project,
};

/// The same for a run's listing and its tests, and for no other run.
const RUN_VARIABLE: &str = "NEXTEST_RUN_ID";

pub(super) struct Listing {
    path: PathBuf,
    /// The start of every key. It covers the run and its settings, so that nothing stale can be found.
    context: Sha256,
}

/// A record's key in two halves, its offset and its length.
type Row = [[u8; 8]; 4];

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    name: String,
    label: String,
    path: PathBuf,
    /// A set-up script may replace, add or remove any file of the case after the listing.
    stamps: Stamps,
    #[serde(borrow)]
    case: SavedCase<'a>,
}

/// Each file of a case, with its stamp if it is there.
type Stamps = Vec<(PathBuf, Option<Stamp>)>;

/// A file's length, when its content was last changed, and when anything about it was.
type Stamp = (u64, SystemTime, Option<(i64, i64)>);

impl Listing {
    /// None unless nextest runs this program.
    pub fn of_this_run(project: &Project, paths: &[PathBuf]) -> Option<Self> {
        let run = env::var_os(RUN_VARIABLE)?;
        let config = project.config_path.as_deref().map(|path| (path, stamp(path)));
        Some(Self {
            path: env::current_exe().ok()?.with_extension("listing"),
            context: Sha256::new_with_prefix(format!(
                "{:?}",
                (run, &project.finder.root.folder, config, paths)
            )),
        })
    }

    /// Loads every case, and saves them. Failing to save costs only time, so it is no error.
    pub fn load_and_save<'p>(&self, project: &'p Project, paths: &[PathBuf]) -> Plan<'p> {
        let sources = project.find(paths);
        // Before reading, or a file that is changed meanwhile would vouch for its old cases.
        let stamped = |path: &Path| (path.to_owned(), stamp(path));
        let stamps = sources.iter().map(|source| source.paths().map(stamped).collect()).collect();
        let plan = Plan::load(&project.layouts, &sources, Hashing::Skip);
        // Not truncated: another run's tests may be reading it.
        fs::remove_file(&self.path).ok();
        if File::create_new(&self.path)
            .is_ok_and(|file| self.write(&plan, stamps, BufWriter::new(file)).is_err())
        {
            fs::remove_file(&self.path).ok();
        }
        plan
    }

    /// What was saved of the case with this name, for [`plan`].
    pub fn record(&self, name: &str) -> Option<Vec<u8>> {
        let mut file = File::open(&self.path).ok()?;
        let [.., offset, length] = find_row(&mut file, self.key(name)).ok()??;
        let mut record = vec![0; usize::try_from(u64::from_be_bytes(length)).ok()?];
        read_at(&mut file, SeekFrom::Start(u64::from_be_bytes(offset)), &mut record).ok()?;
        Some(record)
    }

    fn write(&self, plan: &Plan<'_>, stamps: Vec<Stamps>, mut out: impl Write) -> io::Result<()> {
        let (mut rows, mut offset) = (Vec::<Row>::new(), 0);
        let records = plan.files.iter().zip(stamps).filter(|(_, stamps)| stamps[0].1.is_some());
        let records = records.flat_map(|(file, stamps)| {
            file.cases().filter_map(move |case| {
                let (name, label, path) = (case.name().to_owned(), file.label.clone(), file.path.clone());
                let record = Record { name, label, path, stamps: stamps.clone(), case: SavedCase::of(case)? };
                Some((self.key(case.name()), serde_json::to_vec(&record).ok()?))
            })
        });
        for ([high, low], record) in records {
            // References can make the cases far larger than their files.
            if offset + record.len() > limits::FILE_BYTES {
                break;
            }
            out.write_all(&record)?;
            rows.push([high, low, (offset as u64).to_be_bytes(), (record.len() as u64).to_be_bytes()]);
            offset += record.len();
        }
        rows.sort_unstable();
        out.write_all(rows.as_flattened().as_flattened())?;
        out.write_all(&(rows.len() as u32).to_be_bytes())?;
        out.flush()
    }

    fn key(&self, name: &str) -> [[u8; 8]; 2] {
        let digest = self.context.clone().chain_update(name).finalize();
        let (words, _) = digest.as_chunks();
        [words[0], words[1]]
    }
}

/// A plan of the one case in `record`, unless one of its files has changed since.
pub(super) fn plan(record: &[u8]) -> Option<Plan<'_>> {
    let Record { name, label, path, stamps, case } = serde_json::from_slice(record).ok()?;
    let slots = vec![Slot::new(name, Content::Saved(Box::new(case)))];
    stamps
        .iter()
        .all(|(path, listed)| stamp(path) == *listed)
        .then(|| Plan { files: vec![VectorFile { slots, ..VectorFile::empty(label, path) }] })
}

fn find_row(file: &mut File, key: [[u8; 8]; 2]) -> io::Result<Option<Row>> {
    let mut count = [0; 4];
    read_at(file, SeekFrom::End(-4), &mut count)?;
    let count = i64::from(u32::from_be_bytes(count));
    let (mut low, mut high) = (0, count);
    while low < high {
        let (middle, mut row) = (low.midpoint(high), Row::default());
        let from_end = 4 + (count - middle) * size_of::<Row>() as i64;
        read_at(file, SeekFrom::End(-from_end), row.as_flattened_mut())?;
        match row[..2].cmp(&key) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Equal => return Ok(Some(row)),
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    Ok(None)
}

fn read_at(file: &mut File, position: SeekFrom, buffer: &mut [u8]) -> io::Result<()> {
    file.seek(position)?;
    file.read_exact(buffer)
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    // `cp -p` and `tar` set the time of the content as they please, but cannot set the other.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        Some((metadata.ctime(), metadata.ctime_nsec()))
    };
    #[cfg(not(unix))]
    let changed = None;
    Some((metadata.len(), metadata.modified().ok()?, changed))
}
