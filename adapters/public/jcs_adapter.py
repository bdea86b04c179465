import json

import rfc8785

from loop import serve

# To RFC 8785, every number is a double.
serve({"canonicalise": lambda given: rfc8785.dumps(json.loads(given, parse_int=float)).decode()})
