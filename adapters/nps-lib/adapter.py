"""Answers vecrun's requests with nps-lib. It only translates: every decision is the SDK's."""

import json
import sys
import traceback

import ncp
import ndp
import nip
import nop
import nwp
from translation import UNOBSERVABLE, Json, Operations, Unsupported

OPERATIONS: Operations = ncp.OPERATIONS | ndp.OPERATIONS | nip.OPERATIONS | nwp.OPERATIONS | nop.OPERATIONS


def answer(request: Json) -> Json:
    operation = OPERATIONS.get(request["operation"])
    if operation is None:
        return {"unsupported": "nps-lib has no function for this operation"}
    try:
        output = operation(request["input"])
    except Unsupported as why:
        return {"unsupported": str(why)}
    except Exception as error:  # noqa: BLE001 - one case's crash must not cost the others
        traceback.print_exc()
        return {"error": repr(error)}
    seen = {name: value for name, value in output.items() if value is not UNOBSERVABLE}
    return {"output": seen, "unobservable": [f"/{name}" for name in output if name not in seen]}


def main() -> None:
    # Bytes, because Python would decode standard input by the locale and requests are UTF-8.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(request)}), flush=True)


if __name__ == "__main__":
    main()
