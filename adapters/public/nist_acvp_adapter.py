from typing import Any

from kyber_py import ml_kem

from loop import serve


def generate(given: Any) -> Any:
    scheme = getattr(ml_kem, given["parameterSet"].replace("-", "_"))
    ek, dk = scheme.key_derive(bytes.fromhex(given["d"] + given["z"]))
    return {"ek": ek.hex(), "dk": dk.hex()}


serve({"ml-kem-keygen": generate})
