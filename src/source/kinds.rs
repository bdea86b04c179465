//! Which of the files in a folder of vectors are plainly something else.
//!
//! Whatever is not listed here counts as data, so that an unknown kind of file is never passed over.

use std::{fs::File, io::Read, path::Path};

use super::Format;

/// Prose, by the first word of its name.
const NOTICES: &str = "authors changelog changes codeowners contributing contributors copying copyright licence \
                       license notice patents readme unlicense";
/// Prose and scripts, by extension.
const EXTENSIONS: &str = "adoc bash bat c cc cjs cmd cpp cs go h hs java js kt lua markdown md mjs mk php pl ps1 \
                          py pyc rb rs rst sage sh swift ts zsh";
/// The files of tools.
const TOOL_FILES: &str = "cargo.lock cargo.toml cmakelists.txt desktop.ini dockerfile gemfile go.mod go.sum \
                          justfile makefile pyproject.toml rakefile requirements.txt runner.toml thumbs.db";
/// Words in the names of scripts and prose that serve a suite.
const SERVING: &str =
    "build check convert gen generate generator index init main make notes run runner todo update";
const TOOL_FOLDERS: &str = ".git .github .hg .idea .mypy_cache .pytest_cache .ruff_cache .svn .venv .vscode \
                            __macosx __pycache__ node_modules";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// What systems, editors and version control leave behind, often under a real file's name.
pub(super) fn is_debris(path: &Path) -> bool {
    let name = name_of(path);
    ["._", ".#", "~$"].iter().any(|start| name.starts_with(start))
        || name.ends_with('~')
        || lists(TOOL_FOLDERS, &name)
}

/// Whether a file's name starts with a dot, and does not end as a vector file's would.
pub(super) fn is_hidden(path: &Path) -> bool {
    name_of(path).starts_with('.') && Format::of(path).is_none()
}

/// Whether a file may hold vectors: it is no README, licence, script or file of a tool.
pub(super) fn is_data(path: &Path) -> bool {
    if Format::of(path).is_some() {
        return !is_tool_file(path);
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    !(is_notice(path)
        || is_hidden(path)
        || lists(EXTENSIONS, &extension)
        || is_tool_file(path)
        || is_script(path))
}

/// Whether only its extension says that a file is no data. The inputs of a parser are often source code or Markdown.
pub(super) fn may_be_case(path: &Path) -> bool {
    let serves = name_of(path).split(['.', '-', '_']).any(|word| lists(SERVING, word));
    !(serves || is_notice(path) || is_hidden(path) || is_tool_file(path) || is_script(path))
}

/// `LICENSE-MIT` and `readme.txt`, but not `license_cases.txt`.
pub(super) fn is_notice(path: &Path) -> bool {
    let name = name_of(path);
    let word = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_prose = |end: &std::ffi::OsStr| {
        let end = end.to_string_lossy();
        lists("html md pdf txt", &end) || !end.contains(char::is_lowercase)
    };
    let is_whole_name = path.file_stem().is_some_and(|stem| stem == word);
    lists(NOTICES, word)
        && (is_whole_name || !word.contains(char::is_lowercase))
        && path.extension().is_none_or(is_prose)
}

pub(super) fn is_tool_file(path: &Path) -> bool {
    lists(TOOL_FILES, &name_of(path))
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 3];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && &start == b"#!/"
}
