//! The handshake vectors in `$VECTORS`, on libtest-mimic and `serde_json::Value`.

mod handshake;

use std::{env, fs};

use handshake::handshake;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

fn main() {
    let text = fs::read_to_string(env::var("VECTORS").unwrap()).unwrap();
    let mut file: Value = serde_json::from_str(&text).unwrap();
    let Value::Array(vectors) = file["vectors"].take() else { panic!("no vectors") };
    let trials = vectors.into_iter().map(|vector| {
        Trial::test(vector["id"].as_str().unwrap().to_owned(), move || {
            let output = handshake(&vector["input"]);
            match vector["expected"].as_object().unwrap().iter().find(|(name, value)| output[name] != **value)
            {
                Some((name, _)) => Err(format!("{name} differs in {output}").into()),
                None => Ok(()),
            }
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
