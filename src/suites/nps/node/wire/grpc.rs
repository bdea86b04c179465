//! The `Invoke` call of the published `nwp_ingress.proto`, written out so that building needs no `protoc`.

/// The method's HTTP/2 path.
pub(crate) const INVOKE_PATH: &str = "/labacacia.grpc_ingress.v1.NwpIngress/Invoke";

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct UpstreamContext {
    #[prost(string, tag = "1")]
    pub(crate) upstream: String,
}

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct InvokeRequest {
    #[prost(message, optional, tag = "1")]
    pub(crate) context: Option<UpstreamContext>,
    #[prost(string, tag = "2")]
    pub(crate) action_id: String,
    #[prost(bytes = "vec", tag = "3")]
    pub(crate) params_json: Vec<u8>,
}

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct InvokeResponse {
    #[prost(int32, tag = "1")]
    pub(crate) http_status: i32,
    #[prost(bytes = "vec", tag = "2")]
    pub(crate) body_json: Vec<u8>,
    #[prost(string, tag = "3")]
    pub(crate) task_id: String,
}
