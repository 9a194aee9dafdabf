"""What connections of all kinds share."""

from typing import NoReturn


class Connection:
    kind: str

    def __init__(self, name: str, address: str = "") -> None:
        self._name = name
        self._address = address

    @property
    def name(self) -> str:
        return self._name

    def __getattr__(self, member: str) -> NoReturn:
        raise AttributeError(f"a connection of the kind {self.kind!r} has no {member!r}")

    def __repr__(self) -> str:
        return f"<{self.kind} connection {self._name}>"
