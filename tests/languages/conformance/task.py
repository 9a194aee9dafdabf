import sys
from datetime import UTC, datetime
from decimal import Decimal

import dts
from dts import events, variables

NAMES = ["Bool", "Int32", "Int64", "Double", "Decimal", "String", "Empty", "DateTime", "Bytes", "Json", "Null"]
BIG = 9007199254740993


def refused(part, call):
    try:
        call()
    except dts.Error as error:
        events.fire_warning(error.code, part, error.message)


def everything():
    for name in NAMES:
        variables.set(f"{name}Copy", variables.get(name))

    events.fire_information(1, "part", "é𝄞")
    events.fire_warning(-2, "", "careful")
    events.fire_error(3, "part", "wrong")
    events.fire_progress("half", 50, 5000000000, "part")
    events.fire_progress("all", 100)
    print(f"{variables.get('System::TaskName')} in {dts.env['REGION']}")
    print("on stderr", file=sys.stderr)
    dts.log("stopping" if events.fire_query_cancel() else "going on")
    time = datetime(2027, 1, 31, 18, tzinfo=UTC)
    literals = [None, True, 7, BIG, 0.5, Decimal("12.50"), "text", time, b"\0\xff", {"a": [1]}]
    events.fire_custom_event("Literals", "one of each", literals, "part")

    db = dts.connections.get("db")
    refused("unlisted", lambda: variables.get("Hidden"))
    refused("mistyped", lambda: variables.set("Int32Copy", "text"))
    refused("unused", lambda: dts.connections.get("other"))
    refused("sql", lambda: db.execute("DELETE FROM missing"))

    db.begin()
    changed = db.execute("INSERT INTO t VALUES (?, ?, ?, ?, ?)", [BIG, 0.5, "é", b"\0\xff", None])
    dts.log(f"{changed} changed")
    db.commit()
    db.begin()
    db.execute("DELETE FROM t")
    db.rollback()
    rows = db.query("SELECT * FROM t WHERE x = ?", [0.5])
    for row in rows:
        events.fire_custom_event("Row", ",".join(rows.columns), row.values())

    dts.files.write_text("/data/out.txt", dts.files.read_text(f"{dts.connections.get('data').path}/in.txt"))
    dts.connections.get("relay").send(
        from_="etl@example.com",
        to=["a@example.com", "b@example.com"],
        cc="c@example.com",
        subject="Café",
        body="Done.",
        attach={"name": "a.txt", "content": "hello"},
    )
    dts.execution_value = 42


if dts.args[0] == "failure":
    dts.task_result = "failure"
elif dts.args[0] == "exception":
    variables.get("Hidden")
else:
    everything()
