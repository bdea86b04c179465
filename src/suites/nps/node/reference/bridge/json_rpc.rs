//! JSON-RPC 2.0 over HTTP, on which both MCP and A2A stand.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::suites::nps::common::Status;
use crate::suites::nps::node::reference::fault::distort;
use crate::suites::nps::node::reference::nwp::Refusal;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;

#[derive(Deserialize)]
pub(super) struct Call {
    id: Option<Value>,
    pub method: String,
    #[serde(default)]
    pub params: Value,
}

impl Call {
    /// The string at `pointer` in the parameters.
    pub fn text(&self, pointer: &str) -> Result<&str, Error> {
        let text = self.params.pointer(pointer).and_then(Value::as_str);
        text.ok_or_else(|| Error::new(INVALID_PARAMS, format!("params{pointer} must be a string")))
    }

    pub fn unknown_method(&self) -> Error {
        Error::new(METHOD_NOT_FOUND, format!("no method is named {:?}", self.method))
    }
}

#[derive(Serialize)]
pub(super) struct Error {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<Refusal>>,
}

impl Error {
    fn new(code: i32, message: String) -> Self {
        Self { code, message, data: None }
    }
}

/// The table of NPS-2 §16.3.
impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let code = match refusal.status {
            Status::ClientBadFrame => INVALID_REQUEST,
            Status::ClientBadParam | Status::ClientUnprocessable | Status::ClientGone => INVALID_PARAMS,
            Status::ClientNotFound | Status::ServerUnsupported => METHOD_NOT_FOUND,
            Status::AuthUnauthenticated => -32001,
            Status::AuthForbidden => -32003,
            Status::ClientConflict => -32004,
            Status::LimitRate | Status::LimitBudget | Status::LimitPayload | Status::LimitResource => -32005,
            _ => INTERNAL_ERROR,
        };
        Self { code, message: refusal.message.clone(), data: Some(refusal.into()) }
    }
}

/// Answers the call in `body` with what `method` makes of it. A notification has no answer.
pub(super) async fn answer<F>(body: &[u8], method: impl FnOnce(Call) -> F) -> Response
where
    F: Future<Output = Result<Value, Error>>,
{
    let (id, outcome) = match serde_json::from_slice::<Call>(body) {
        Ok(Call { id: None, .. }) => return StatusCode::ACCEPTED.into_response(),
        Ok(call) => (call.id.clone(), method(call).await),
        Err(error) => {
            let code = if error.is_data() { INVALID_REQUEST } else { PARSE_ERROR };
            (None, Err(Error::new(code, error.to_string())))
        }
    };
    Json(distort(match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    }))
    .into_response()
}
