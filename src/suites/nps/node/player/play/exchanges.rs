//! The steps that use the network.

use std::{io, sync::Mutex};

use hyper::Request;
use serde_json::{Map, Value, json};
use tokio::{sync::mpsc, task::AbortHandle, time::timeout};

use super::Play;
use crate::suites::nps::node::{
    player::{
        inbox::Inbox,
        pattern,
        scenario::{Call, Connect, Grpc, Listen, SendFrame, Stream},
        stop::{Stop, Try},
        transport::{grpc, http, mock::Mock, native},
    },
    wire::{
        frame::{Frame, Tier},
        loopback,
    },
};

/// A connection or a mock, as steps know it.
pub(super) struct Channel {
    pub inbox: Inbox,
    /// The position of the first message that no step has received.
    pub next: usize,
    outgoing: Option<mpsc::UnboundedSender<Vec<u8>>>,
    task: AbortHandle,
}

impl Channel {
    pub fn close(&self) {
        self.task.abort();
    }
}

impl Play<'_> {
    pub(super) fn channel(&mut self, name: &str) -> Try<&mut Channel> {
        self.channels.get_mut(name).ok_or_else(|| Stop::Unreached(format!("no earlier step opened `{name}`")))
    }

    pub(super) fn listen(&mut self, listen: &Listen) -> Try {
        let (listener, address) = self.runtime.block_on(loopback::listen()).map_err(Stop::error)?;
        let inbox = Inbox::default();
        let mock = Mock {
            routes: Mutex::new(listen.routes.clone()),
            scope: self.scope.clone(),
            released: self.released.subscribe(),
            inbox: inbox.clone(),
        };
        let task = self.runtime.spawn(mock.serve(listener, listen.protocol)).abort_handle();
        self.channels.insert(listen.listen.clone(), Channel { inbox, next: 0, outgoing: None, task });
        self.scope.set(&listen.listen, json!({"address": address, "url": format!("http://{address}")}));
        Ok(())
    }

    pub(super) fn call(&mut self, call: &Call, name: Option<&str>) -> Try {
        let (request, summary) = self.request(&call.call, &call.headers, &call.body, &call.encoding)?;
        self.exchange(summary, http::call(request), name)
    }

    pub(super) fn grpc(&mut self, call: &Grpc, name: Option<&str>) -> Try {
        let address = loopback::address(&self.scope.text(&call.grpc)?).map_err(Stop::error)?;
        let (action_id, params) = (self.scope.text(&call.action_id)?, self.scope.expand(&call.params)?);
        self.exchange(
            format!("gRPC Invoke {action_id} {params}"),
            grpc::invoke(address, action_id, &params),
            name,
        )
    }

    pub(super) fn stream(&mut self, stream: &Stream, name: Option<&str>) -> Try {
        let (request, _) = self.request(&stream.stream, &stream.headers, &stream.body, &stream.encoding)?;
        let (scope, ignore, notes) = (self.scope.clone(), stream.ignore.clone(), self.notes.clone());
        self.open(name, None, |inbox| async move {
            let deliver = |event| {
                if ignore.as_ref().is_none_or(|ignore| pattern::matches(&scope, ignore, &event) != Ok(true)) {
                    inbox.push(event);
                }
            };
            http::stream(request, deliver, |note| drop(notes.send(format!("warning: {note}")))).await
        })
    }

    pub(super) fn connect(&mut self, connect: &Connect, name: Option<&str>) -> Try {
        let endpoint = self.scope.text(&connect.connect)?;
        loopback::address(&endpoint).map_err(Stop::error)?;
        let tls = connect.tls.as_ref().map(|tls| self.scope.typed::<native::Tls>(tls)).transpose()?;
        let tls = tls.map(|tls| tls.connector(self.scope.identities)).transpose()?;
        let (sender, outgoing) = mpsc::unbounded_channel();
        self.open(name, Some(sender), |inbox| async move {
            native::connect(&endpoint, tls, outgoing, &inbox).await
        })
    }

    pub(super) fn send(&mut self, send: &SendFrame) -> Try {
        let tier = self.tier(&send.encoding)?.unwrap_or_default();
        let bytes = Frame::new(tier, self.scope.expand(&send.send)?).and_then(|frame| frame.to_bytes());
        let outgoing = self.channel(&send.on)?.outgoing.as_ref();
        let outgoing =
            outgoing.ok_or_else(|| Stop::error(format_args!("`connect` did not open `{}`", send.on)))?;
        // A closed connection shows as a message, which is for a later step to judge.
        outgoing.send(bytes.map_err(Stop::error)?).ok();
        Ok(())
    }

    /// The request, and a line about it for failures to show.
    fn request(
        &self,
        url: &str,
        headers: &Map<String, Value>,
        body: &Option<Value>,
        encoding: &Option<String>,
    ) -> Try<(Request<Vec<u8>>, String)> {
        let url = self.scope.text(url)?;
        let headers = self.scope.typed(&headers.clone().into())?;
        let body = body.as_ref().map(|body| self.scope.expand(body)).transpose()?;
        let request = http::request(&url, &headers, body.as_ref(), self.tier(encoding)?)?;
        let target = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
        let summary = body.map_or_else(|| format!("GET {target}"), |body| format!("POST {target} {body}"));
        Ok((request, summary))
    }

    fn tier(&self, encoding: &Option<String>) -> Try<Option<Tier>> {
        let Some(encoding) = encoding else { return Ok(None) };
        // The name may be one that the implementation negotiated.
        let tier = serde_json::from_value(self.scope.text(encoding)?.into());
        tier.map(Some).map_err(|error| Stop::Unmet(format!("the encoding: {error}")))
    }

    fn exchange(
        &mut self,
        request: String,
        response: impl Future<Output = io::Result<Value>>,
        name: Option<&str>,
    ) -> Try {
        let patience = self.player.patience();
        let mut response = match self.runtime.block_on(async { timeout(patience, response).await }) {
            Ok(Ok(response)) => self.received.push(response),
            Ok(Err(error)) => return Err(Stop::Unmet(format!("no response ({error}) to {request}"))),
            Err(_) => return Err(Stop::Unmet(format!("no response in {patience:?} to {request}"))),
        };
        response["request"] = request.into();
        self.keep(name, response);
        Ok(())
    }

    /// Opens a channel that `converse` feeds. An earlier one of that name stays connected, unread.
    fn open<F: Future<Output = io::Result<()>> + Send + 'static>(
        &mut self,
        name: Option<&str>,
        outgoing: Option<mpsc::UnboundedSender<Vec<u8>>>,
        converse: impl FnOnce(Inbox) -> F,
    ) -> Try {
        let name = name.ok_or_else(|| Stop::error("a step that opens a channel needs `as`"))?;
        let inbox = self.received.branch();
        let (conversation, ending) = (converse(inbox.clone()), inbox.clone());
        let task = self.runtime.spawn(async move {
            match conversation.await {
                Ok(()) => ending.end(None, None),
                // The peer has not closed, so this must not pass for a close.
                Err(error)
                    if error.kind() == io::ErrorKind::InvalidData && native::alert(&error).is_none() =>
                {
                    ending.push(json!({"malformed": error.to_string()}));
                }
                Err(error) => ending.end(Some(error.to_string()), native::alert(&error)),
            }
        });
        self.channels
            .insert(name.to_owned(), Channel { inbox, next: 0, outgoing, task: task.abort_handle() });
        self.scope.set(name, json!({}));
        Ok(())
    }
}
