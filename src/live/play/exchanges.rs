//! The steps that use the network.

use std::{
    collections::BTreeSet, convert::Infallible, future, io, net::SocketAddr, sync::Mutex, thread,
    time::Duration,
};

use hyper::{Method, Request};
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncWrite, AsyncWriteExt},
    net::TcpListener,
    sync::mpsc,
    task::AbortHandle,
    time,
};

use super::Play;
use crate::live::{
    Inbox, Mock, Stop, Try, bytes, evidence, http,
    inbox::clock_ms,
    loopback,
    pattern::{self, Mismatch},
    scenario::{Call, Listen, SendMessage, Stream},
};

/// Long enough for the peer to read one piece of a message before the next comes.
const PAUSE: Duration = Duration::from_millis(60);

/// The bytes of one `send`, in pieces.
type Pieces = Vec<Vec<u8>>;

/// The bytes of a message, in the step's `encoding` if it has one.
pub type Encode = fn(Value, Option<&str>) -> Try<Vec<u8>>;

/// What `send` steps put on a channel.
pub struct Outgoing(mpsc::UnboundedReceiver<Pieces>);

impl Outgoing {
    /// Writes `opening`, and then each message when it is sent. This never ends: why a write failed is for
    /// the reader of the connection to find.
    pub async fn write_to(mut self, opening: &[u8], mut writer: impl AsyncWrite + Unpin) -> Infallible {
        let write = async {
            let mut next = Some(vec![opening.to_vec()]);
            while let Some(pieces) = next {
                for (position, piece) in pieces.iter().enumerate() {
                    if position > 0 {
                        time::sleep(PAUSE).await;
                    }
                    writer.write_all(piece).await?;
                    writer.flush().await?;
                }
                next = self.0.recv().await;
            }
            io::Result::Ok(())
        };
        write.await.ok();
        future::pending().await
    }
}

/// A connection or a mock, as steps know it.
pub(super) struct Channel {
    pub inbox: Inbox,
    /// The position of the first message that no step has received.
    pub next: usize,
    outgoing: Option<(Encode, mpsc::UnboundedSender<Pieces>)>,
    task: AbortHandle,
}

impl Channel {
    pub fn close(&self) {
        self.task.abort();
    }
}

impl Play<'_> {
    /// Awaits the `response` to a request, and keeps it as the variable `name`.
    ///
    /// Failures show `request`: its `line`, and any `headers` and `body`.
    pub fn exchange(
        &mut self,
        request: Value,
        response: impl Future<Output = io::Result<Value>>,
        name: Option<&str>,
    ) -> Try {
        let (timeout, sent_ms) = (self.player.timeout(), clock_ms());
        let got = match self.runtime.block_on(async { time::timeout(timeout, response).await }) {
            Ok(Ok(response)) => {
                let mut response = self.received.push(timed(response, sent_ms));
                response["request"] = request;
                self.keep(name, response);
                return Ok(());
            }
            Ok(Err(error)) => format!("none ({error})"),
            Err(_) => format!("none in {timeout:?}"),
        };
        let exchange = evidence::sent(&json!({"request": request}));
        Err(self.unmet(
            request["line"].as_str().unwrap_or_default(),
            Mismatch::new("a response".into(), got),
            exchange,
        ))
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
        self.open(name, Value::Null, Some((encode, sender)), |inbox| converse(inbox, Outgoing(outgoing)))
    }

    pub(super) fn channel(&mut self, name: &str) -> Try<&mut Channel> {
        self.channels.get_mut(name).ok_or_else(|| Stop::Unreached(format!("no earlier step opened `{name}`")))
    }

    pub(super) fn listen(&mut self, listen: &Listen) -> Try {
        let (listener, address) = self.bind(&listen.listen)?;
        let inbox = Inbox::default();
        let mock = Mock {
            routes: Mutex::new(listen.routes.clone()),
            scope: self.scope.clone(),
            released: self.released.subscribe(),
            inbox: inbox.clone(),
            keeps_bytes: listen.raw,
            first_error: self.mock_error.clone(),
        };
        let protocol = listen.protocol.as_ref().and_then(|protocol| self.player.binding.find_mock(protocol));
        let task = self.runtime.spawn(mock.serve(listener, protocol)).abort_handle();
        self.channels.insert(listen.listen.clone(), Channel { inbox, next: 0, outgoing: None, task });
        self.scope.set(
            &listen.listen,
            json!({"address": address, "port": address.port(), "url": format!("http://{address}")}),
        );
        Ok(())
    }

    /// A free port for a mock, or the one that a running node is configured with.
    fn bind(&self, mock: &str) -> Try<(TcpListener, SocketAddr)> {
        let Some(&address) = self.player.running.as_ref().and_then(|node| node.mocks.get(mock)) else {
            return self.runtime.block_on(loopback::listen()).map_err(Stop::error);
        };
        if let Some(earlier) = self.channels.get(mock) {
            earlier.close();
            while !earlier.task.is_finished() {
                thread::yield_now();
            }
        }
        let failed =
            |error| Stop::error(format_args!("the mock `{mock}` cannot listen on {address}: {error}"));
        Ok((self.runtime.block_on(TcpListener::bind(address)).map_err(failed)?, address))
    }

    pub(super) fn call(&mut self, call: &Call, name: Option<&str>) -> Try {
        let (mut request, mut summary) =
            self.request(&call.call, &call.headers, &call.body, &call.encoding)?;
        if let Some(raw) = &call.raw {
            *request.body_mut() = bytes(&self.scope.text(raw)?.into())?;
            summary["body"] = http::text(request.body());
        }
        if let Some(method) = call.method.as_deref().or(call.raw.as_ref().map(|_| "POST")) {
            *request.method_mut() = Method::try_from(method).map_err(Stop::error)?;
            summary["line"] = format!("{method} {}", request.uri().path()).into();
        }
        let bodies = self.player.binding.bodies.clone();
        let response = async move { http::call(request, &*bodies).await };
        if !call.background {
            return self.exchange(summary, response, name);
        }
        let sent_ms = clock_ms();
        self.open(name, summary, None, |inbox| async move {
            inbox.push(timed(response.await?, sent_ms));
            Ok(())
        })
    }

    pub(super) fn stream(&mut self, stream: &Stream, name: Option<&str>) -> Try {
        let (request, summary) =
            self.request(&stream.stream, &stream.headers, &stream.body, &stream.encoding)?;
        let (scope, ignore) = (self.scope.clone(), stream.ignore.clone());
        self.open(name, summary, None, |inbox| async move {
            let deliver = |event| {
                if ignore.as_ref().is_none_or(|ignore| pattern::matches(&scope, ignore, &event) != Ok(true)) {
                    inbox.push(event);
                }
            };
            http::stream(request, &*scope.binding.bodies, deliver).await
        })
    }

    pub(super) fn send(&mut self, send: &SendMessage, name: Option<&str>) -> Try {
        let encoding = send.encoding.as_ref().map(|encoding| self.scope.text(encoding)).transpose()?;
        let more = send.then.as_ref().map(|then| self.scope.typed(then)).transpose()?;
        let messages = [vec![self.scope.expand(&send.send)?], more.unwrap_or_default()].concat();
        let pauses: BTreeSet<usize> =
            send.pause_at.as_ref().map(|at| self.scope.typed(at)).transpose()?.unwrap_or_default();
        let on = self.scope.text(&send.on)?;
        let outgoing = self.channel(&on)?.outgoing.clone();
        let (encode, outgoing) =
            outgoing.ok_or_else(|| Stop::error(format_args!("nothing can be sent on `{on}`")))?;
        let encoded = messages.iter().map(|message| encode(message.clone(), encoding.as_deref()));
        let mut pieces = vec![encoded.collect::<Try<Vec<_>>>()?.concat()];
        for pause in pauses.into_iter().rev() {
            let rest = pieces[0].split_at_checked(pause).map(|(_, rest)| rest.to_vec());
            let rest =
                rest.ok_or_else(|| Stop::error(format_args!("the message has no byte {pause} to pause at")))?;
            pieces[0].truncate(pause);
            pieces.insert(1, rest);
        }
        let sent =
            json!({"sent_ms": clock_ms(), "request": {"line": format!("on {on}"), "body": messages[0]}});
        // A closed connection shows as a message, which is for a later step to judge.
        outgoing.send(pieces).ok();
        // A failure on the channel shows what was sent last.
        self.scope.set(&on, sent.clone());
        self.keep(name, sent);
        Ok(())
    }

    /// The request, and what failures show of it.
    fn request(
        &self,
        url: &str,
        headers: &Map<String, Value>,
        body: &Option<Value>,
        encoding: &Option<String>,
    ) -> Try<(Request<Vec<u8>>, Value)> {
        let url = self.scope.text(url)?;
        let headers = self.scope.typed(&headers.clone().into())?;
        let body = body.as_ref().map(|body| self.scope.expand(body)).transpose()?;
        let encoding = encoding.as_ref().map(|encoding| self.scope.text(encoding)).transpose()?;
        let encode = |body: &Value| match &encoding {
            Some(encoding) => self.player.binding.bodies.encode(body, encoding),
            None => Ok((vec![("content-type", "application/json".into())], body.to_string().into())),
        };
        let request = http::request(&url, &headers, body.as_ref().map(encode).transpose()?)?;
        let target = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
        let form =
            encoding.filter(|form| form != "json").map(|form| format!(" (in {form})")).unwrap_or_default();
        let summary =
            json!({"line": format!("{} {target}{form}", request.method()), "headers": headers, "body": body});
        Ok((request, summary))
    }

    /// Opens a channel that `converse` feeds. An earlier one of that name stays connected, unread.
    pub(super) fn open<F: Future<Output = io::Result<()>> + Send + 'static>(
        &mut self,
        name: Option<&str>,
        request: Value,
        outgoing: Option<(Encode, mpsc::UnboundedSender<Pieces>)>,
        converse: impl FnOnce(Inbox) -> F,
    ) -> Try {
        let name = name.ok_or_else(|| Stop::error("a step that opens a channel needs `as`"))?;
        let (inbox, sent_ms) = (self.received.branch(), clock_ms());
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
        self.scope.set(name, json!({"request": request, "sent_ms": sent_ms}));
        Ok(())
    }
}

/// A response that has just come, with the times of its request.
pub(super) fn timed(mut response: Value, sent_ms: u64) -> Value {
    response["sent_ms"] = sent_ms.into();
    response["elapsed_ms"] = clock_ms().saturating_sub(sent_ms).into();
    response
}
