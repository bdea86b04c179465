//! The folder that a project's paths and case names are relative to.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// Turns the paths of `runner.toml`, of the command line and of case names into one another.
#[derive(Debug, Clone)]
pub(crate) struct Root {
    /// Absolute.
    pub folder: PathBuf,
    current_folder: PathBuf,
}

impl Root {
    /// The root at `folder`, which may be relative to `current_folder`.
    pub fn new(folder: &Path, current_folder: PathBuf) -> Self {
        Self { folder: normalise(&current_folder.join(folder)), current_folder }
    }

    /// A path from the configuration, as it would be typed in the current folder.
    pub fn locate(&self, path: &Path) -> PathBuf {
        relative(&normalise(&self.folder.join(path)), &self.current_folder)
    }

    /// A path from the current folder, in full.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        normalise(&self.current_folder.join(path))
    }

    /// What a file is called in case names, however its path was spelt.
    pub fn label(&self, path: &Path) -> String {
        let path = relative(&self.absolute(path), &self.folder);
        // Bytes that are not UTF-8 are escaped, not replaced, so that two files never share a label.
        let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
        chunks
            .map(|chunk| {
                chunk.valid().replace(MAIN_SEPARATOR, "/") + &chunk.invalid().escape_ascii().to_string()
            })
            .collect()
    }
}

/// An absolute path without `.` and `..`. Links stay, as where they lead differs between machines.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// `path` as seen from `folder`, or absolute if they share nothing but the file system's root.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shares_a_folder =
        |(a, b): (Component<'_>, Component<'_>)| (a == b).then_some(matches!(a, Component::Normal(_)));
    let is_near = path.starts_with(folder)
        || path.components().zip(folder.components()).map_while(shares_a_folder).any(|shared| shared);
    match pathdiff::diff_paths(path, folder).filter(|_| is_near) {
        Some(relative) if relative.as_os_str().is_empty() => PathBuf::from("."),
        Some(relative) => relative,
        None => path.to_owned(),
    }
}
