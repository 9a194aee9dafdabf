"""One row of a query."""

from collections.abc import Iterator
from typing import Any


class Row:
    """Like `sqlite3.Row`: it unpacks into its values, and `dict(row)` gives them by name."""

    __slots__ = ("_positions", "_values")

    def __init__(self, positions: dict[str, int], values: tuple[Any, ...]) -> None:
        self._positions = positions
        self._values = values

    def __getitem__(self, key: str | int | slice) -> Any:
        if not isinstance(key, str):
            return self._values[key]
        if key not in self._positions:
            raise KeyError(self._lacks(key))
        return self._values[self._positions[key]]

    def __getattr__(self, name: str) -> Any:
        # Copying asks for the slots before they are filled.
        if name in Row.__slots__ or name.startswith("__"):
            raise AttributeError(name)
        if name not in self._positions:
            raise AttributeError(self._lacks(name))
        return self[name]

    def _lacks(self, name: str) -> str:
        return f"there is no column {name}; the row has {', '.join(self._positions)}"

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __eq__(self, other: object) -> bool:
        return dict(self) == other if isinstance(other, dict) else other == self._values

    def __hash__(self) -> int:
        return hash(self._values)

    def __repr__(self) -> str:
        return f"Row({dict(self)})"

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._positions else default

    def keys(self) -> list[str]:
        return list(self._positions)

    def values(self) -> list[Any]:
        return [self._values[at] for at in self._positions.values()]

    def items(self) -> list[tuple[str, Any]]:
        return list(zip(self._positions, self.values(), strict=True))
