//! One line of JSON for each frame (Node-Profile §3.6).

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use crate::suites::nps::node::reference::fault::distort;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Destination {
    File,
    /// The launcher is this same process, so it hands the node a file as its standard output.
    Stdout,
}

pub(super) struct Log {
    pub path: PathBuf,
    file: Option<File>,
}

impl Log {
    pub fn open(destination: Option<Destination>, folder: &Path) -> io::Result<Self> {
        let path = folder.join(if matches!(destination, Some(Destination::Stdout)) {
            "stdout.log"
        } else {
            "frames.log"
        });
        let file = destination.map(|_| File::options().append(true).create(true).open(&path)).transpose()?;
        Ok(Self { path, file })
    }

    pub fn received(&self, kind: u8, source: &str, destination: &str, size: usize) {
        self.write("in", kind, source, destination, size);
    }

    pub fn sent(&self, kind: u8, source: &str, destination: &str, size: usize) {
        self.write("out", kind, source, destination, size);
    }

    fn write(&self, direction: &str, kind: u8, source: &str, destination: &str, size: usize) {
        let Some(mut file) = self.file.as_ref() else { return };
        let entry = distort(json!({
            "timestamp": format!("{:.3}", jiff::Timestamp::now()), "direction": direction,
            "frame_type": format!("0x{kind:02X}"), "source_nid": source, "destination_nid": destination, "size": size,
        }));
        if let Err(error) = file.write_all(format!("{entry}\n").as_bytes()) {
            eprintln!("{}: {error}", self.path.display());
        }
    }
}
