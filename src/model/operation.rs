//! An operation's evaluator: a function from typed input to typed output.

mod finite;

use std::{fmt, sync::Arc};

use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_path_to_error::Segment;

/// The input makes no sense for the operation, so there is no answer.
///
/// A protocol's own rejection is not this: it is an ordinary output, which a negative vector expects.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invalid {
    cause: String,
    /// The member names and positions that lead to the wrong value, as far as they are known.
    pub(crate) path: Vec<String>,
    /// Whether it is the output that is wrong, as it cannot be written as JSON.
    pub(crate) is_of_output: bool,
}

impl Invalid {
    /// An invalid input, with what is wrong about it.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), path: Vec::new(), is_of_output: false }
    }

    fn of_output(cause: serde_json::Error) -> Self {
        Self { is_of_output: true, ..Self::new(cause) }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl<E: std::error::Error> From<E> for Invalid {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

type Evaluator = Arc<dyn Fn(&str) -> Result<String, Invalid> + Send + Sync>;
type Verifier = Arc<dyn Fn(&str, &str) -> bool + Send + Sync>;

/// A named evaluator.
#[derive(Clone)]
pub struct Operation {
    name: String,
    evaluator: Evaluator,
    check_input: fn(&str) -> Result<(), Invalid>,
    schemas: Option<fn() -> Schemas>,
    signatures: Vec<(&'static str, Verifier)>,
    stipulated: &'static [&'static str],
}

/// The JSON Schemas of an operation's input and output.
pub struct Schemas {
    /// What a request's `input` holds. Its description is the operation's.
    pub input: Schema,
    /// What a reply's `output` holds.
    pub output: Schema,
}

impl Operation {
    /// An operation answered by `evaluate`.
    pub fn new<I, O>(
        name: impl Into<String>,
        evaluate: impl Fn(I) -> Result<O, Invalid> + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned,
        O: Serialize,
    {
        Self {
            name: name.into(),
            evaluator: Arc::new(move |input| write(&evaluate(parse(input)?)?)),
            check_input: |input| parse::<I>(input).map(drop),
            schemas: None,
            signatures: Vec::new(),
            stipulated: &[],
        }
    }

    /// Like [`Operation::new`], with reference documentation taken from the two types.
    pub fn documented<I, O>(name: &str, evaluate: fn(I) -> Result<O, Invalid>) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        let schemas = || Schemas {
            input: SchemaSettings::default().into_generator().into_root_schema_for::<I>(),
            output: SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<O>(),
        };
        Self { schemas: Some(schemas), ..Self::new(name, evaluate) }
    }

    /// Marks the output string at `pointer` as a signature whose nonce the signer may choose.
    ///
    /// For an implementation that declares random signatures, `verify` is given the input and the
    /// signature, and takes the place of the comparison.
    #[must_use]
    pub fn with_signature<I: DeserializeOwned + 'static>(
        mut self,
        pointer: &'static str,
        verify: fn(I, &str) -> bool,
    ) -> Self {
        let verifier =
            move |input: &str, signature: &str| parse(input).is_ok_and(|input| verify(input, signature));
        self.signatures.push((pointer, Arc::new(verifier)));
        self
    }

    /// Marks the output values at `pointers` as copied from the specification and not worked out, such as
    /// "nothing was changed" from a pure function.
    ///
    /// A case that expects one is at best `partial` for the reference. Other implementations are checked on it.
    #[must_use]
    pub fn with_stipulated(self, pointers: &'static [&'static str]) -> Self {
        Self { stipulated: pointers, ..self }
    }

    pub(crate) fn stipulated(&self) -> &'static [&'static str] {
        self.stipulated
    }

    /// The name by which requests ask for this operation.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Evaluates an input given as JSON text, to an output as JSON text.
    pub fn evaluate(&self, input: &str) -> Result<String, Invalid> {
        (self.evaluator)(input)
    }

    /// Checks that an input has the operation's type, without evaluating it.
    pub fn check_input(&self, input: &str) -> Result<(), Invalid> {
        (self.check_input)(input)
    }

    /// The schemas of a [documented](Operation::documented) operation.
    pub fn schemas(&self) -> Option<Schemas> {
        self.schemas.map(|schemas| schemas())
    }

    /// Whether `signature` is valid for `input`, if `pointer` is a signature of this operation.
    pub fn verifies(&self, pointer: &str, input: &str, signature: &str) -> Option<bool> {
        self.signatures.iter().find(|(at, _)| *at == pointer).map(|(_, verify)| verify(input, signature))
    }
}

fn write(output: &impl Serialize) -> Result<String, Invalid> {
    let text = serde_json::to_string(output).map_err(Invalid::of_output)?;
    if text.contains("null") {
        finite::check(output).map_err(Invalid::of_output)?;
    }
    Ok(text)
}

fn token(segment: &Segment) -> String {
    match segment {
        Segment::Seq { index } => index.to_string(),
        other => other.to_string(),
    }
}

/// Reads a request's input. An error names the member that is wrong.
pub fn parse<I: DeserializeOwned>(input: &str) -> Result<I, Invalid> {
    serde_json::from_str(input).or_else(|_| {
        // Tracking the path is slow, so only a failure pays for it.
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(input)).map_err(|error| {
            // The position would be one in the request, which the user never sees.
            let cause = crate::json::without_position(error.inner());
            match error.path().iter().len() {
                0 => Invalid::new(cause),
                _ => Invalid {
                    cause: format!("{}: {cause}", error.path()),
                    path: error.path().iter().map(token).collect(),
                    is_of_output: false,
                },
            }
        })
    })
}
