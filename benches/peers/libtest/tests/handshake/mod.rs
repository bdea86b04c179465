//! The handshake, as an SDK would have it: the code under test.

use serde_json::{Value, json};

fn version(value: &Value) -> Option<(u32, u32)> {
    let (major, minor) = value.as_str()?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn common(client: &Value, server: &Value) -> Vec<Value> {
    let served = server.as_array().unwrap();
    client.as_array().unwrap().iter().filter(|token| served.contains(token)).cloned().collect()
}

fn refuse(status: &str, error: &str) -> Value {
    json!({"action": "error_close", "emit_error": true, "status": status, "error": error})
}

pub fn handshake(input: &Value) -> Value {
    let (server, transport, hello) = (&input["server"], &input["transport"], &input["hello"]);
    let number = |value: &Value| value.as_u64().unwrap();
    let silent = json!({"action": "silent_close", "emit_error": false});
    if number(&transport["preamble_elapsed_ms"]) >= number(&server["preamble_timeout_ms"]) {
        return silent;
    }
    if transport["preamble_hex"] != "4e50532f312e300a" {
        return json!({"action": "silent_close", "emit_error": false, "diagnostic_error": "NCP-PREAMBLE-INVALID"});
    }
    if transport["first_frame_type"] != "0x06"
        || transport["first_frame_tier"] != "json"
        || transport["first_frame_encrypted"] == true
        || transport["first_frame_extended"] == true
        || number(&transport["hello_payload_length"]) > number(&server["max_hello_payload"])
        || number(&transport["hello_elapsed_ms"]) >= number(&server["hello_timeout_ms"])
    {
        return silent;
    }
    let highest = version(&hello["nps_version"]).min(version(&server["nps_version"])).unwrap();
    if Some(highest) < version(&hello["min_version"]).max(version(&server["min_version"])) {
        return refuse("NPS-PROTO-VERSION-INCOMPATIBLE", "NCP-VERSION-INCOMPATIBLE");
    }
    let (extensions, stable): (Vec<_>, Vec<_>) =
        common(&hello["supported_encodings"], &server["supported_encodings"])
            .into_iter()
            .partition(|encoding| encoding == "binary_vector.v1");
    let Some(encoding) = stable.first() else {
        return refuse("NPS-SERVER-ENCODING-UNSUPPORTED", "NCP-ENCODING-UNSUPPORTED");
    };
    let lower = |limit: &str| number(&hello[limit]).min(number(&server[limit]));
    json!({
        "action": "accept",
        "emit_error": false,
        "session_version": format!("{}.{}", highest.0, highest.1),
        "negotiated_encoding": encoding,
        "enabled_encodings": std::iter::once(encoding).chain(&extensions).collect::<Vec<_>>(),
        "supported_protocols": common(&hello["supported_protocols"], &server["supported_protocols"]),
        "max_frame_payload": lower("max_frame_payload"),
        "ext_support": hello["ext_support"] == true && server["ext_support"] == true,
        "max_concurrent_streams": lower("max_concurrent_streams"),
    })
}
