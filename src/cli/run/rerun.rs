//! The command that runs one case again: `vecrun run FILE::CASE`.

use std::path::{self, Path};

use crate::{
    base::text::shell_word,
    cases::Case,
    cli::{
        Context, Failure,
        arguments::{Chosen, Selection, from_here, option},
    },
    run::{ImplementationUnderTest, Project},
};

/// Turns each PATH that is a case's name into the case's file and an exact filter.
pub(super) fn select_named_cases(selection: &mut Selection, project: &Project) -> Result<(), Failure> {
    let named: Vec<_> = selection.paths.iter().filter_map(|path| named_case(path, project)).collect();
    if named.is_empty() {
        return Ok(());
    }
    if named.len() < selection.paths.len() || !selection.filters.is_empty() {
        return Err(Failure::Usage("give either the names of cases, or paths and filters".into()));
    }
    (selection.paths, selection.filters) = named.into_iter().unzip();
    selection.exact = true;
    Ok(())
}

/// A name starts with its file as seen from the project's folder, but one may be typed from elsewhere too.
fn named_case(argument: &Path, project: &Project) -> Option<(path::PathBuf, String)> {
    let (file, case) = argument.to_str().filter(|_| !argument.exists())?.split_once("::")?;
    let file =
        Some(project.locate(file.as_ref())).filter(|path| path.exists()).unwrap_or_else(|| file.into());
    let name = format!("{}::{case}", project.finder.root.label(&file));
    Some((file, name))
}

/// Writes commands that hold nothing of where the project is checked out.
pub(super) struct Rerun<'a> {
    program: &'a str,
    project: &'a Project,
    selection: &'a Selection,
    config: Option<String>,
    /// The option that goes without saying.
    default_choice: Option<String>,
}

impl<'a> Rerun<'a> {
    pub fn new(context: &'a Context, project: &'a Project, selection: &'a Selection) -> Self {
        let config =
            selection.project.config.as_ref().map(|path| option("config", &from_here(path, project)));
        let default_choice = match &ImplementationUnderTest::default_names(project)[..] {
            [only] => Some(option("impl", only)),
            _ => None,
        };
        Self { program: context.program, project, selection, config, default_choice }
    }

    /// None for a fault outside the vectors, which no one case shows.
    pub fn command(&self, chosen: &Chosen, case: Case<'_>) -> Option<String> {
        if case.file.document.is_none() && !case.is_broken_file() {
            return None;
        }
        let mut words = vec![format!("{} run", self.program)];
        match named_case(case.name().as_ref(), self.project) {
            Some((file, name)) if name == case.name() && file.exists() => words.push(argument(&name)),
            None if case.is_broken_file() => words.push(argument(&from_here(&case.file.path, self.project))),
            // The file is embedded in a suite, or its name cannot be told from the case's.
            _ => {
                let paths = self.selection.paths.iter().map(|path| argument(&from_here(path, self.project)));
                words.extend(paths.chain(["--exact".to_owned(), option("filter", case.name())]));
            }
        }
        let choice = chosen.arguments.iter().filter(|word| Some(*word) != self.default_choice.as_ref());
        words.extend(self.config.iter().chain(choice).cloned());
        Some(words.join(" "))
    }
}

fn argument(text: &str) -> String {
    shell_word(&if text.starts_with('-') { format!("./{text}") } else { text.to_owned() })
}
