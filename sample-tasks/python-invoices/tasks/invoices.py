"""Invoices as a spreadsheet with German settings saves them."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal


@dataclass
class Invoice:
    customer: str
    due: datetime
    amount: Decimal


def parse(row: dict[str, str]) -> Invoice:
    amount = Decimal(row["amount"].replace(".", "").replace(",", "."))
    return Invoice(row["customer"], datetime.strptime(row["due"], "%d.%m.%Y"), amount)
