use super::{check, task};
use crate::access::servers::{Relay, Security};

#[test]
fn mail_goes_out_with_its_attachments() {
    let relay = Relay::start(Security::None);
    let connections = format!("connections: {{relay: {{smtp: '{}'}}, d: {{folder: d}}}},", relay.url());
    let source = r#"
        const { send } = dts.connections.get("relay");
        const mail = { from: "etl@a.example", to: "ops@a.example", cc: ["cc@a.example"], subject: "Done", body: "All well." };
        send({ ...mail, attach: ["/d/rows.csv", { name: "note.txt", content: "noted" }] });
        refuses(() => send({ ...mail, bcc: "x@a.example" }), "bcc");
        refuses(() => send({ ...mail, to: [1] }), "`to`");
        refuses(() => send({ ...mail, to: "nobody@a.example" }), "no such user");
    "#;
    check(task(&connections, "uses: [relay, d],", source).file("d/rows.csv", "a,b"));
    let [message] = &relay.messages()[..] else { panic!("{:?}", relay.messages()) };
    for part in ["Subject: Done", "Cc: cc@a.example", "All well.", "\"rows.csv\"", "\"note.txt\""] {
        assert!(message.contains(part), "no {part} in {message}");
    }
}
