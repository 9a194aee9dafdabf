"""Runs a DBOS workflow with as many empty steps as the argument says, recorded in SQLite."""

import sys

from dbos import DBOS, DBOSConfig

CONFIG: DBOSConfig = {
    "name": "chain",
    "system_database_url": "sqlite:///chain.sqlite",
    "enable_otlp": False,
    "log_level": "ERROR",
}


@DBOS.step()
def nothing() -> None:
    return None


@DBOS.workflow()
def workflow(steps: int) -> None:
    for _ in range(steps):
        nothing()


DBOS(config=CONFIG)
DBOS.launch()
workflow(int(sys.argv[1]))
DBOS.destroy()
