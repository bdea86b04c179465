//! Servers that the implementation calls: fronted nodes, workers, peers and backends.

use std::{
    collections::BTreeSet,
    future, io,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    Request, Response, body::Incoming, header::CONTENT_TYPE, server::conn::http1, service::service_fn,
};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::{
    io::AsyncReadExt,
    net::{TcpListener, TcpStream},
    sync::watch,
};

use super::{decode, headers, native::frame_message};
use crate::suites::nps::node::{
    player::{
        inbox::Inbox,
        pattern,
        scenario::{Protocol, Reply, Route},
        scope::Scope,
        stop::Try,
    },
    wire::{
        frame::{Frame, PREAMBLE, Tier},
        http::read_body,
    },
};

pub struct Mock {
    /// Their `times` count down.
    pub routes: Mutex<Vec<Route>>,
    /// The variables as they were when the mock was opened.
    pub scope: Scope,
    pub released: watch::Receiver<BTreeSet<String>>,
    pub inbox: Inbox,
}

impl Mock {
    pub async fn serve(self, listener: TcpListener, protocol: Protocol) {
        let mock = Arc::new(self);
        while let Ok((stream, _)) = listener.accept().await {
            let mock = mock.clone();
            stream.set_nodelay(true).ok();
            tokio::spawn(async move {
                match protocol {
                    Protocol::Http => {
                        let service = service_fn(|request| mock.answer_http(request));
                        http1::Builder::new().serve_connection(TokioIo::new(stream), service).await.ok();
                    }
                    Protocol::Ncp => {
                        let reason = mock.answer_frames(stream).await.err().map(|error| error.to_string());
                        mock.inbox.push(json!({"closed": true, "reason": reason}));
                    }
                }
            });
        }
    }

    async fn answer_http(&self, request: Request<Incoming>) -> io::Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let body = decode(&read_body(body).await?);
        let request = json!({"method": head.method.as_str(), "path": head.uri.path(), "headers": headers(&head.headers), "body": body});
        let (status, body, lines) = match self.reply(request).await {
            Ok(Some(Reply { status, body, lines })) => (status.unwrap_or(200), body, lines),
            Ok(None) => (404, Some(json!({"message": "the scenario has no route for this"})), Vec::new()),
            Err(stop) => (400, Some(json!({"message": stop.to_string()})), Vec::new()),
        };
        let media_type = if lines.is_empty() { "application/json" } else { "application/x-ndjson" };
        let text: String = body.iter().chain(&lines).map(|value| format!("{value}\n")).collect();
        Response::builder()
            .status(status)
            .header(CONTENT_TYPE, media_type)
            .body(text.into())
            .map_err(io::Error::other)
    }

    async fn answer_frames(&self, mut stream: TcpStream) -> io::Result<()> {
        let mut preamble = [0; PREAMBLE.len()];
        stream.read_exact(&mut preamble).await?;
        self.inbox.push(json!({"preamble": String::from_utf8_lossy(&preamble)}));
        while let Some(frame) = Frame::read(&mut stream).await? {
            let reply =
                self.reply(frame_message(frame)).await.map_err(|stop| io::Error::other(stop.to_string()))?;
            for payload in reply.into_iter().flat_map(|reply| reply.body.into_iter().chain(reply.lines)) {
                Frame::new(Tier::Json, payload)?.write(&mut stream).await?;
            }
        }
        Ok(())
    }

    /// Records the request, and gives its route's reply once that is due.
    async fn reply(&self, request: Value) -> Try<Option<Reply>> {
        let request = self.inbox.push(request);
        let Some(route) = self.route(&request)? else { return Ok(None) };
        let Some(reply) = route.reply else { return future::pending().await };
        tokio::time::sleep(Duration::from_millis(route.delay_ms.into())).await;
        if let Some(name) = &route.until {
            self.released.clone().wait_for(|released| released.contains(name)).await.ok();
        }
        let mut scope = self.scope.clone();
        scope.set("request", request);
        let body = reply.body.map(|body| scope.expand(&body)).transpose()?;
        let lines = reply.lines.iter().map(|line| scope.expand(line)).collect::<Try<_>>()?;
        Ok(Some(Reply { status: reply.status, body, lines }))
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
