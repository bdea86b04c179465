//! Servers that the implementation calls.

use std::{
    collections::BTreeSet,
    future, io,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    Request, Response, body::Incoming, header::CONTENT_TYPE, server::conn::http1, service::service_fn,
};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch};

use super::{
    Inbox, Scope, Serve, Try,
    http::{headers, read_body},
    pattern,
    scenario::{Reply, Route},
};

/// A server that answers as a `listen` step's routes say.
pub struct Mock {
    /// Each route's `times` counts down as it takes requests.
    pub(super) routes: Mutex<Vec<Route>>,
    /// The variables as they were when the mock was opened.
    pub(super) scope: Scope,
    pub(super) released: watch::Receiver<BTreeSet<String>>,
    pub(super) inbox: Inbox,
    pub(super) keeps_bytes: bool,
    /// The first error that any mock of this play met in answering.
    pub(super) first_error: Arc<OnceLock<String>>,
}

impl Mock {
    /// Records a message that needs no reply.
    pub fn record(&self, message: Value) {
        self.inbox.push(message);
    }

    /// Records a message, and gives the messages of its route's reply once they are due.
    pub async fn answer(&self, message: Value) -> io::Result<Vec<Value>> {
        let reply = self.reply(message).await.map_err(|stop| io::Error::other(stop.to_string()))?;
        Ok(reply.into_iter().flat_map(|reply| reply.body.into_iter().chain(reply.lines)).collect())
    }

    /// Serves each connection with `protocol`, or else as HTTP.
    pub(super) async fn serve(self, listener: TcpListener, protocol: Option<Serve>) {
        let mock = Arc::new(self);
        while let Ok((stream, _)) = listener.accept().await {
            let mock = mock.clone();
            stream.set_nodelay(true).ok();
            tokio::spawn(async move {
                if let Some(serve) = protocol {
                    let reason = serve(stream, mock.clone()).await.err().map(|error| error.to_string());
                    mock.record(json!({"closed": true, "reason": reason}));
                } else {
                    let service = service_fn(|request| mock.answer_http(request));
                    http1::Builder::new().serve_connection(TokioIo::new(stream), service).await.ok();
                }
            });
        }
    }

    async fn answer_http(&self, request: Request<Incoming>) -> io::Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let body = read_body(body).await?;
        let mut request = self.scope.binding.bodies.decode(&body);
        if self.keeps_bytes {
            request["raw"] = BASE64_STANDARD.encode(body).into();
        }
        request["method"] = head.method.as_str().into();
        request["path"] = head.uri.path().into();
        request["headers"] = headers(&head.headers);
        let (status, body, lines) = match self.reply(request).await {
            Ok(Some(Reply { status, body, lines })) => {
                (status.as_ref().map_or(Some(200), Value::as_u64).unwrap_or_default(), body, lines)
            }
            Ok(None) => (404, Some(json!({"message": "the scenario has no route for this"})), Vec::new()),
            Err(stop) => (500, Some(json!({"message": stop.to_string()})), Vec::new()),
        };
        let media_type = if lines.is_empty() { "application/json" } else { "application/x-ndjson" };
        let text: String = body.iter().chain(&lines).map(|value| format!("{value}\n")).collect();
        Response::builder()
            .status(u16::try_from(status).map_err(io::Error::other)?)
            .header(CONTENT_TYPE, media_type)
            .body(text.into())
            .map_err(io::Error::other)
    }

    /// Records the request, and gives its route's reply once that is due.
    async fn reply(&self, request: Value) -> Try<Option<Reply>> {
        let request = self.inbox.push(request);
        self.follow_route(request).await.inspect_err(|stop| drop(self.first_error.set(stop.to_string())))
    }

    async fn follow_route(&self, request: Value) -> Try<Option<Reply>> {
        let Some(route) = self.route(&request)? else { return Ok(None) };
        let Some(reply) = route.reply else { return future::pending().await };
        if let Some(delay) = &route.delay_ms {
            let delay: u32 = self.scope.typed(delay)?;
            tokio::time::sleep(Duration::from_millis(delay.into())).await;
        }
        if let Some(name) = &route.until {
            self.released.clone().wait_for(|released| released.contains(name)).await.ok();
        }
        let mut scope = self.scope.clone();
        scope.set("request", request);
        let body = reply.body.map(|body| scope.expand(&body)).transpose()?;
        let status = reply.status.map(|status| scope.typed::<u16>(&status).map(Value::from)).transpose()?;
        let lines = reply.lines.iter().map(|line| scope.expand(line)).collect::<Try<_>>()?;
        Ok(Some(Reply { status, body, lines }))
    }

    fn route(&self, request: &Value) -> Try<Option<Route>> {
        for route in self.routes.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            if route.times != Some(0) && pattern::matches(&self.scope, &route.when, request)? {
                route.times = route.times.map(|times| times - 1);
                return Ok(Some(route.clone()));
            }
        }
        Ok(None)
    }
}
