"""Calls an empty Extism plug-in as often as the argument says: compiled once, with a new instance each time."""

import sys

from extism import Plugin
from extism.extism import CompiledPlugin

EMPTY: bytes = b"""
(module
  (memory (export "memory") 1)
  (func (export "step") (result i32) (i32.const 0)))
"""


def main(steps: int) -> None:
    code = CompiledPlugin({"wasm": [{"data": EMPTY}]}, wasi=True)
    for _ in range(steps):
        with Plugin(code) as instance:
            instance.call("step", b"")


main(int(sys.argv[1]))
