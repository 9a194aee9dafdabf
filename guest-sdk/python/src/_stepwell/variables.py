"""`dts.variables`"""

from typing import Any

from wit_world.imports import variables

from .arguments import text
from .host import call
from .values import from_host, to_host


class Variables:
    __slots__ = ()

    def get(self, name: str) -> Any:
        return from_host(call(variables.get, text(name, "a variable's name")))

    def set(self, name: str, value: object) -> None:
        call(variables.set, text(name, "a variable's name"), to_host(value, f"the variable {name}"))

    __getitem__ = get
    __setitem__ = set
