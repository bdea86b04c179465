//! An inbox for each agent (Node-Profile §3.4), kept as a journal of deposits and acknowledgements.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Host, Shared};
use crate::live::http;
use crate::suites::nps::node::reference::fault::{Fault, distort};
use crate::suites::nps::node::reference::lock;

const ACTION: u8 = 0x11;

/// An agent's NID, a message's id, and its payload in base64 or, once it is acknowledged, none.
type Record = (String, u64, Option<String>);

pub(super) struct Inboxes {
    journal: File,
    waiting: BTreeMap<String, BTreeMap<u64, String>>,
    last_id: u64,
}

impl Inboxes {
    pub fn open(folder: &std::path::Path) -> io::Result<Self> {
        let journal =
            File::options().read(true).append(true).create(true).open(folder.join("inboxes.jsonl"))?;
        let lines = BufReader::new(journal.try_clone()?).lines();
        let mut inboxes = Self { journal, waiting: BTreeMap::new(), last_id: 0 };
        for line in lines {
            let record: Record = serde_json::from_str(&line?)?;
            let forgetting =
                if record.2.is_some() { Fault::DepositsForgotten } else { Fault::AcknowledgementsForgotten };
            if !forgetting.is_on() {
                inboxes.apply(record);
            }
        }
        if Fault::MessageIdsReused.is_on() {
            inboxes.last_id = 0;
        }
        Ok(inboxes)
    }

    fn record(&mut self, record: Record) -> Result<(), StatusCode> {
        let line = format!("{}\n", json!(record));
        self.journal.write_all(line.as_bytes()).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        self.apply(record);
        Ok(())
    }

    fn apply(&mut self, (nid, id, payload): Record) {
        self.last_id = self.last_id.max(id);
        match payload {
            Some(payload) => self.of(&nid).insert(id, payload),
            None => self.of(&nid).remove(&id),
        };
    }

    fn of(&mut self, nid: &str) -> &mut BTreeMap<u64, String> {
        self.waiting.entry(if Fault::InboxShared.is_on() { "" } else { nid }.into()).or_default()
    }
}

/// The name of the agent that has this NID.
fn agent<'a>(host: &'a Host, nid: &str) -> Result<&'a String, StatusCode> {
    host.agents.iter().find(|(_, agent)| agent.nid == nid).map(|(name, _)| name).ok_or(StatusCode::NOT_FOUND)
}

pub(super) async fn deposit(
    State(host): Shared,
    Path(nid): Path<String>,
    mut body: Bytes,
) -> Result<StatusCode, StatusCode> {
    let name = agent(&host, &nid)?;
    host.log.received(ACTION, "unknown", &nid, body.len());
    if Fault::PayloadsTrimmed.is_on() {
        body = body.trim_ascii().to_vec().into();
    }
    if let Some(endpoint) = host.config.resident.get(name) {
        let push = Request::post(format!("http://{}:{}/", endpoint.host, endpoint.port)).body(body.to_vec());
        if let Ok(push) = push
            && http::send(push).await.is_ok_and(|response| response.status().is_success())
        {
            host.log.sent(ACTION, &host.root.nid, &nid, body.len());
            return Ok(StatusCode::ACCEPTED);
        }
    }
    let mut inboxes = lock(&host.inboxes);
    let id = inboxes.last_id + 1;
    inboxes.record((nid, id, Some(BASE64_STANDARD.encode(body))))?;
    Ok(if Fault::DepositsLookRefused.is_on() { StatusCode::SEE_OTHER } else { StatusCode::CREATED })
}

pub(super) async fn pull(State(host): Shared, Path(nid): Path<String>) -> Result<Json<Value>, StatusCode> {
    agent(&host, &nid)?;
    let waits = Fault::EmptyPullWaits.is_on() && lock(&host.inboxes).of(&nid).is_empty();
    super::stall_if(waits || Fault::HostSlow.is_on()).await;
    let mut inboxes = lock(&host.inboxes);
    let mut waiting = inboxes.of(&nid).iter();
    let next = if Fault::InboxSortedAsText.is_on() {
        waiting.min_by_key(|(id, _)| id.to_string())
    } else {
        waiting.next()
    };
    let message = next.map(|(id, payload)| {
        let size = payload.trim_end_matches('=').len() * 3 / 4;
        host.log.sent(ACTION, &host.root.nid, &nid, size);
        json!({"message_id": id.to_string(), "payload_b64": payload})
    });
    Ok(Json(distort(json!({"nid": nid, "messages": Vec::from_iter(message)}))))
}

pub(super) async fn acknowledge(
    State(host): Shared,
    Path((nid, id)): Path<(String, u64)>,
) -> Result<StatusCode, StatusCode> {
    agent(&host, &nid)?;
    let mut inboxes = lock(&host.inboxes);
    if !inboxes.of(&nid).contains_key(&id) {
        return Err(StatusCode::NOT_FOUND);
    }
    inboxes.record((nid, id, None)).map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn depth(State(host): Shared, Path(nid): Path<String>) -> Result<Json<Value>, StatusCode> {
    agent(&host, &nid)?;
    Ok(Json(distort(json!({"nid": nid, "depth": lock(&host.inboxes).of(&nid).len()}))))
}
