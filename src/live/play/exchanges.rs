//! The steps that use the network.

use std::{convert::Infallible, future, io, sync::Mutex};

use hyper::Request;
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncWrite, AsyncWriteExt},
    sync::mpsc,
    task::AbortHandle,
    time,
};

use super::Play;
use crate::live::{
    Inbox, Mock, Stop, Try, http, loopback, pattern,
    scenario::{Call, Listen, SendMessage, Stream},
};

/// The bytes of a message, in the step's `encoding` if it has one.
pub type Encode = fn(Value, Option<&str>) -> Try<Vec<u8>>;

/// What `send` steps put on a channel.
pub struct Outgoing(mpsc::UnboundedReceiver<Vec<u8>>);

impl Outgoing {
    /// Writes `opening`, and then each message when it is sent. This never ends: why a write failed is for
    /// the reader of the connection to find.
    pub async fn write_to(mut self, opening: &[u8], mut writer: impl AsyncWrite + Unpin) -> Infallible {
        let mut next = Some(opening.to_vec());
        while let Some(bytes) = next {
            if writer.write_all(&bytes).await.is_err() || writer.flush().await.is_err() {
                break;
            }
            next = self.0.recv().await;
        }
        future::pending().await
    }
}

/// A connection or a mock, as steps know it.
pub(super) struct Channel {
    pub inbox: Inbox,
    /// The position of the first message that no step has received.
    pub next: usize,
    outgoing: Option<(Encode, mpsc::UnboundedSender<Vec<u8>>)>,
    task: AbortHandle,
}

impl Channel {
    pub fn close(&self) {
        self.task.abort();
    }
}

impl Play<'_> {
    /// Awaits the `response` to a request, and keeps it as the variable `name`. Failures show `request`.
    pub fn exchange(
        &mut self,
        request: String,
        response: impl Future<Output = io::Result<Value>>,
        name: Option<&str>,
    ) -> Try {
        let timeout = self.player.timeout();
        let mut response = match self.runtime.block_on(async { time::timeout(timeout, response).await }) {
            Ok(Ok(response)) => self.received.push(response),
            Ok(Err(error)) => return Err(Stop::Unmet(format!("no response ({error}) to {request}"))),
            Err(_) => return Err(Stop::Unmet(format!("no response in {timeout:?} to {request}"))),
        };
        response["request"] = request.into();
        self.keep(name, response);
        Ok(())
    }

    /// Opens the channel `name`, on which steps can `send` and `receive`.
    ///
    /// `converse` delivers messages until the peer closes. An error of the kind `InvalidData` says that the
    /// peer's bytes could not be read; any other is a close.
    pub fn connect<F: Future<Output = io::Result<()>> + Send + 'static>(
        &mut self,
        name: Option<&str>,
        encode: Encode,
        converse: impl FnOnce(Inbox, Outgoing) -> F,
    ) -> Try {
        let (sender, outgoing) = mpsc::unbounded_channel();
        self.open(name, Some((encode, sender)), |inbox| converse(inbox, Outgoing(outgoing)))
    }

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
        let protocol = listen.protocol.as_ref().and_then(|protocol| self.player.binding.find_mock(protocol));
        let task = self.runtime.spawn(mock.serve(listener, protocol)).abort_handle();
        self.channels.insert(listen.listen.clone(), Channel { inbox, next: 0, outgoing: None, task });
        self.scope.set(&listen.listen, json!({"address": address, "url": format!("http://{address}")}));
        Ok(())
    }

    pub(super) fn call(&mut self, call: &Call, name: Option<&str>) -> Try {
        let (request, summary) = self.request(&call.call, &call.headers, &call.body, &call.encoding)?;
        self.exchange(summary, http::call(request, &*self.player.binding.bodies), name)
    }

    pub(super) fn stream(&mut self, stream: &Stream, name: Option<&str>) -> Try {
        let (request, _) = self.request(&stream.stream, &stream.headers, &stream.body, &stream.encoding)?;
        let (scope, ignore) = (self.scope.clone(), stream.ignore.clone());
        self.open(name, None, |inbox| async move {
            let deliver = |event| {
                if ignore.as_ref().is_none_or(|ignore| pattern::matches(&scope, ignore, &event) != Ok(true)) {
                    inbox.push(event);
                }
            };
            http::stream(request, &*scope.binding.bodies, deliver).await
        })
    }

    pub(super) fn send(&mut self, send: &SendMessage) -> Try {
        let encoding = send.encoding.as_ref().map(|encoding| self.scope.text(encoding)).transpose()?;
        let message = self.scope.expand(&send.send)?;
        let outgoing = self.channel(&send.on)?.outgoing.as_ref();
        let (encode, outgoing) =
            outgoing.ok_or_else(|| Stop::error(format_args!("nothing can be sent on `{}`", send.on)))?;
        // A closed connection shows as a message, which is for a later step to judge.
        outgoing.send(encode(message, encoding.as_deref())?).ok();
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
        let encode = |body: &Value| match encoding {
            Some(encoding) => self.player.binding.bodies.encode(body, &self.scope.text(encoding)?),
            None => Ok((vec![("content-type", "application/json".into())], body.to_string().into())),
        };
        let request = http::request(&url, &headers, body.as_ref().map(encode).transpose()?)?;
        let target = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
        let summary = body.map_or_else(|| format!("GET {target}"), |body| format!("POST {target} {body}"));
        Ok((request, summary))
    }

    /// Opens a channel that `converse` feeds. An earlier one of that name stays connected, unread.
    fn open<F: Future<Output = io::Result<()>> + Send + 'static>(
        &mut self,
        name: Option<&str>,
        outgoing: Option<(Encode, mpsc::UnboundedSender<Vec<u8>>)>,
        converse: impl FnOnce(Inbox) -> F,
    ) -> Try {
        let name = name.ok_or_else(|| Stop::error("a step that opens a channel needs `as`"))?;
        let inbox = self.received.branch();
        let (conversation, ending) = (converse(inbox.clone()), inbox.clone());
        let task = self.runtime.spawn(async move {
            match conversation.await {
                // The peer has not closed, so this must not pass for a close.
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    ending.push(json!({"malformed": error.to_string()}));
                }
                ended => ending.end(json!({"reason": ended.err().map(|error| error.to_string())})),
            }
        });
        self.channels
            .insert(name.to_owned(), Channel { inbox, next: 0, outgoing, task: task.abort_handle() });
        self.scope.set(name, json!({}));
        Ok(())
    }
}
