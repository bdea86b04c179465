//! Evaluators in this process: the built-in ones, or a user's closures.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
};

use serde::{Serialize, de::DeserializeOwned};

use super::{Answer, Implementation, Offer, Outcome, Request};
use crate::model::{Invalid, Operation};

/// An implementation made of Rust functions, one an operation.
pub struct Closures {
    name: String,
    operations: BTreeMap<String, Operation>,
    signs_randomly: bool,
}

impl Closures {
    /// An implementation that offers nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), operations: BTreeMap::new(), signs_randomly: false }
    }

    /// Offers an operation. `evaluate` may be called from several threads at once.
    #[must_use]
    pub fn operation<I: DeserializeOwned, O: Serialize>(
        mut self,
        name: &str,
        evaluate: impl Fn(I) -> Result<O, Invalid> + Send + Sync + 'static,
    ) -> Self {
        self.add(Operation::new(name, evaluate));
        self
    }

    /// Declares that signatures are made with random nonces: they are verified instead of compared.
    #[must_use]
    pub fn random_signatures(self) -> Self {
        Self { signs_randomly: true, ..self }
    }

    pub(crate) fn add(&mut self, operation: Operation) {
        self.operations.insert(operation.name().to_owned(), operation);
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Operation> {
        self.operations.get(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.operations.keys().map(String::as_str)
    }

    fn evaluate(&self, request: &Request<'_>) -> Outcome {
        let Some(operation) = self.get(&request.operation) else {
            return Outcome::Unsupported(format!("no evaluator for `{}`", request.operation));
        };
        match catch_unwind(AssertUnwindSafe(|| operation.evaluate(&request.input))) {
            Ok(Ok(output)) => Outcome::Output(output),
            Ok(Err(invalid)) if invalid.is_of_output => Outcome::Error(format!("bad output: {invalid}")),
            Ok(Err(invalid)) => Outcome::Error(format!("invalid input: {invalid}")),
            Err(panic) => {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Outcome::Crash(format!("the evaluator panicked: {}", message.unwrap_or("with no message")))
            }
        }
    }
}

impl Implementation for Closures {
    fn name(&self) -> &str {
        &self.name
    }

    fn offers(&self, operation: &str) -> Offer {
        if self.operations.contains_key(operation) { Offer::Declared } else { Offer::NotOffered }
    }

    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer> {
        requests.iter().map(|request| self.evaluate(request).into()).collect()
    }

    fn is_in_process(&self) -> bool {
        true
    }

    fn signs_randomly(&self) -> bool {
        self.signs_randomly
    }
}
