"""Mail through an `smtp` connection."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wit_world.imports import mail

from .arguments import content, sequence, text, wrong
from .connection import Connection
from .host import call

_KEYS = ("from", "to", "cc", "subject", "body", "attach")


class Smtp(Connection):
    kind = "smtp"

    def send(self, fields: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        if not isinstance(fields, Mapping | None):
            raise wrong("a mail", "a dict or keyword arguments", fields)
        given = {"from" if key == "from_" else key: value for key, value in {**(fields or {}), **more}.items()}
        if unknown := [key for key in given if key not in _KEYS]:
            raise TypeError(f"a mail has no `{unknown[0]}`: it has from_, {', '.join(_KEYS[1:])}")
        message = mail.Message(
            text(given.get("from"), "`from_`"),
            [text(address, "an address in `to`") for address in _several(given, "to")],
            [text(address, "an address in `cc`") for address in _several(given, "cc")],
            text(given.get("subject", ""), "`subject`"),
            text(given.get("body", ""), "`body`"),
            [_attachment(item) for item in _several(given, "attach")],
        )
        call(mail.send, self._name, message)


def _several(given: Mapping[str, Any], key: str) -> list[Any]:
    value = given.get(key)
    return [value] if isinstance(value, str | os.PathLike | Mapping) else sequence(value, f"`{key}`")


def _attachment(item: object) -> mail.Attachment:
    if isinstance(item, str | os.PathLike):
        item = {"name": Path(item).name, "content": Path(item).read_bytes()}
    if not isinstance(item, Mapping):
        raise wrong("an attachment", "a path, or a dict with name and content", item)
    name = text(item.get("name"), "an attachment's name")
    return mail.Attachment(name, content(item.get("content"), "an attachment's content"))
