//! Answers made elsewhere, read from a file of reply lines.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    path::Path,
};

use super::{Answer, Implementation, Offer, Outcome, Request, protocol};
use crate::{
    base::{SetupError, text::excerpt},
    json::{self, Raw},
};

pub(crate) struct Recorded {
    name: String,
    /// The file, as messages show it.
    pub path: String,
    /// By request id: the line, and what it says.
    answers: HashMap<String, (usize, Answer)>,
    unreadable: Vec<(usize, String)>,
}

impl Recorded {
    pub fn read(name: &str, path: &Path) -> Result<Self, SetupError> {
        let text =
            crate::base::files::read_text(path).map_err(|error| SetupError::unreadable(path, &error))?;
        let path = path.display().to_string();
        let mut recorded =
            Self { name: name.to_owned(), path, answers: HashMap::new(), unreadable: Vec::new() };
        for (number, line) in (1..).zip(text.lines()) {
            // Files that were joined with `cat` keep their byte order marks.
            let line = line.trim_start_matches('\u{feff}').trim_ascii();
            match protocol::parse_reply(line) {
                Ok((id, answer)) => recorded.add(id, number, answer),
                Err(_) if line.is_empty() => {}
                Err(what) => {
                    recorded.unreadable.push((number, format!("this line is {what}: {}", excerpt(line))))
                }
            }
        }
        Ok(recorded)
    }

    fn add(&mut self, id: String, line: usize, answer: Answer) {
        match self.answers.entry(id) {
            Entry::Vacant(entry) => drop(entry.insert((line, answer))),
            Entry::Occupied(mut entry) => {
                let (first, earlier) = entry.get_mut();
                if !agree(&earlier.outcome, &answer.outcome) || earlier.unobservable != answer.unobservable {
                    let path = &self.path;
                    earlier.outcome =
                        Outcome::NotAsked(format!("conflicting answers at {path}:{first} and {path}:{line}"));
                }
            }
        }
    }

    pub fn ids(&self) -> HashSet<&str> {
        self.answers.keys().map(String::as_str).collect()
    }

    /// The lines that are no reply, or that answer one of `stale`, each with what is wrong.
    pub fn bad_lines(&self, stale: &HashSet<&str>) -> Vec<(usize, String)> {
        let message = "stale answer: no vector asks this now; answer the output of `vecrun requests` again";
        let stale =
            stale.iter().filter_map(|id| self.answers.get(*id)).map(|(line, _)| (*line, message.to_owned()));
        let mut faults: Vec<_> = stale.chain(self.unreadable.iter().cloned()).collect();
        faults.sort();
        faults
    }
}

fn agree(left: &Outcome, right: &Outcome) -> bool {
    match (left, right) {
        (Outcome::Output(left), Outcome::Output(right)) => {
            let (left, right) = (Raw::trusted(left), Raw::trusted(right));
            left.check().is_ok() && right.check().is_ok() && json::equal(left, right)
        }
        _ => left == right,
    }
}

impl Implementation for Recorded {
    fn name(&self) -> &str {
        &self.name
    }

    fn offers(&self, _: &str) -> Offer {
        Offer::Unknown
    }

    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer> {
        let answer = |id: String| {
            match self.answers.get(&id) {
            Some((_, answer)) => answer.clone(),
            None => Outcome::NotAsked(format!(
                "missing answer: {} has none for request {id}; if the vector is new or has changed, answer the \
                 output of `vecrun requests` again",
                self.path
            )).into(),
        }
        };
        requests.iter().map(|request| answer(request.id())).collect()
    }
}
