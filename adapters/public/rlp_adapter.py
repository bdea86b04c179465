import rlp

from loop import serve

serve({"rlp-encode": lambda given: rlp.encode(given).hex()})
