const { events, variables } = dts;

function refused(part, call) {
  try {
    call();
  } catch (error) {
    events.fireWarning(error.code, part, error.message);
  }
}

function everything() {
  for (const name of "Bool Int32 Int64 Double Decimal String Empty DateTime Bytes Json Null".split(" ")) {
    variables.set(`${name}Copy`, variables.get(name));
  }

  events.fireInformation(1, "part", "é𝄞");
  events.fireWarning(-2, "", "careful");
  events.fireError(3, "part", "wrong");
  events.fireProgress("half", 50, 5000000000, "part");
  events.fireProgress("all", 100);
  console.log(`${variables.get("System::TaskName")} in ${dts.env.REGION}`);
  console.error("on stderr");
  dts.log(events.fireQueryCancel() ? "stopping" : "going on");
  const [big, bytes] = [9007199254740993n, new Uint8Array([0, 255])];
  const [decimal, time] = [new dts.Decimal("12.50"), new Date("2027-01-31T18:00:00Z")];
  const literals = [null, true, 7, big, 0.5, decimal, "text", time, bytes, { a: [1] }];
  events.fireCustomEvent("Literals", "one of each", literals, "part");

  const db = dts.connections.get("db");
  refused("unlisted", () => variables.get("Hidden"));
  refused("mistyped", () => variables.set("Int32Copy", "text"));
  refused("unused", () => dts.connections.get("other"));
  refused("sql", () => db.execute("DELETE FROM missing"));

  db.begin();
  dts.log(`${db.execute("INSERT INTO t VALUES (?, ?, ?, ?, ?)", [big, 0.5, "é", bytes, null])} changed`);
  db.commit();
  db.begin();
  db.execute("DELETE FROM t");
  db.rollback();
  const rows = db.query("SELECT * FROM t WHERE x = ?", [0.5]);
  for (const row of rows) events.fireCustomEvent("Row", rows.columns.join(), Object.values(row));

  dts.files.writeText("/data/out.txt", dts.files.readText(`${dts.connections.get("data").path}/in.txt`));
  dts.connections.get("relay").send({
    from: "etl@example.com",
    to: ["a@example.com", "b@example.com"],
    cc: "c@example.com",
    subject: "Café",
    body: "Done.",
    attach: { name: "a.txt", content: "hello" },
  });
  dts.executionValue = 42;
}

if (dts.args[0] === "failure") dts.taskResult = "failure";
else if (dts.args[0] === "exception") variables.get("Hidden");
else everything();
