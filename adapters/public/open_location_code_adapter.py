from typing import Any

from openlocationcode import openlocationcode as olc

from loop import serve


def decode(given: Any) -> Any:
    area = olc.decode(given["code"])
    corners = {"latLo": area.latitudeLo, "lngLo": area.longitudeLo}
    return {"length": area.codeLength, **corners, "latHi": area.latitudeHi, "lngHi": area.longitudeHi}


def classify(given: Any) -> Any:
    code = given["code"]
    return {"isValid": olc.isValid(code), "isShort": olc.isShort(code), "isFull": olc.isFull(code)}


serve(
    {
        "olc-decode": decode,
        "olc-classify": classify,
        "olc-encode": lambda given: {"code": olc.encode(given["lat"], given["lng"], given["length"])},
        "olc-shorten": lambda given: {"code": olc.shorten(given["code"], given["lat"], given["lng"])},
        "olc-recover": lambda given: {"code": olc.recoverNearest(given["code"], given["lat"], given["lng"])},
    }
)
