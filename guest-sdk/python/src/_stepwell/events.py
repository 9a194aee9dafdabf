"""`dts.events`. What SSIS passes beyond these arguments, such as `fire_again`, is ignored."""

from decimal import Decimal
from numbers import Real
from typing import Any

from wit_world.imports import events

from . import arguments
from .arguments import integer, sequence, shown, wrong
from .values import to_host


def _remark(code: object, sub_component: object, description: object) -> tuple[int, str, str]:
    number = integer(0 if code is None else code, "the event's code, which comes first,", 32)
    return number, shown(sub_component), shown(description)


def _number(value: Any, what: str) -> Any:
    if not isinstance(value, int | float | Decimal | Real):
        raise wrong(what, "a number", value)
    return value


class Events:
    __slots__ = ()

    def fire_information(self, code: int, sub_component: object, description: object, *ssis: object) -> None:
        events.fire_information(*_remark(code, sub_component, description))

    def fire_warning(self, code: int, sub_component: object, description: object, *ssis: object) -> None:
        events.fire_warning(*_remark(code, sub_component, description))

    def fire_error(self, code: int, sub_component: object, description: object, *ssis: object) -> None:
        events.fire_error(*_remark(code, sub_component, description))

    def fire_progress(
        self, description: object, percent: float, count: int | None = None, sub_component: object = "", *ssis: object
    ) -> None:
        units = None if count is None else int(_number(count, "the count"))
        # SSIS passes the count as two halves of 32 bits.
        if isinstance(sub_component, int):
            if sub_component:
                units = (integer(sub_component, "the count's high half", 32) << 32) + (units or 0) % 2**32
            sub_component = ssis[0] if ssis else ""
        whole = int(min(max(_number(percent, "the percentage"), 0), 100))
        units = None if units is None else integer(units, "the count", 64)
        events.fire_progress(shown(description), whole, units, shown(sub_component))

    def fire_custom_event(
        self, name: str, text: object = "", args: object = None, sub_component: object = "", *ssis: object
    ) -> None:
        values = [to_host(value, "an event's argument") for value in sequence(args, "the event's arguments")]
        events.fire_custom_event(arguments.text(name, "the event's name"), shown(text), values, shown(sub_component))

    def fire_query_cancel(self) -> bool:
        return events.fire_query_cancel()
