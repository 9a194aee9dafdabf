//! Tasks. Each kind is known by its payload, whose name is the same in every format.

mod child;
mod file;
mod mail;
mod sql;
pub mod sql_text;

pub use self::child::called_file;

use stepwell_expr::ValueType;

use super::expression::sides;
use super::translator::{Converted, Overrides, Translator};
use super::xml::Element;
use super::yaml::{Map, map};

/// With the payloads of those that need porting, and advice.
const OTHERS: [(&str, &str, &str); 8] = [
    ("ActiveXScriptTaskData", "ActiveX Script Task", "rewrite it in JavaScript or Python"),
    ("BulkInsertTaskData", "Bulk Insert Task", "load the file with a `flow`, or with BULK INSERT in a `sql` step"),
    (
        "ExecuteProcessData",
        "Execute Process Task",
        "no step can start a program; use a script, or a `file` step for archives",
    ),
    ("FtpData", "FTP Task", "Stepwell has no FTP; move the files to or from a folder outside the package"),
    ("WebServiceTaskData", "Web Service Task", "call the service from a script, through an `http` connection"),
    ("XMLTaskData", "XML Task", "do its work in a script; Python has `xml.etree`"),
    ("ASProcessingData", "Analysis Services Processing Task", "Stepwell has no connection to Analysis Services"),
    ("MessageQueueTaskData", "Message Queue Task", "Stepwell has no connection to MSMQ"),
];

impl<'a> Translator<'a> {
    /// What the designer calls its kind, and its keys.
    pub fn convert(&mut self, task: Element<'a>, overrides: &mut Overrides<'a>) -> (String, Converted<Map>) {
        let class =
            Some(task.get("CreationName")).filter(|name| !name.is_empty()).unwrap_or(task.get("ExecutableType"));
        let class = class
            .split(',')
            .next()
            .and_then(|name| name.rsplit('.').find(|part| part.parse::<u8>().is_err()))
            .unwrap_or_default();
        let other = if class.is_empty() || class.starts_with('{') { "task" } else { class };
        if self.around.is_disabled && is_blank(task) {
            self.differs("It is disabled and was never set up, so it is an empty step.");
            return (other.into(), Ok(empty_step()));
        }
        let Some(payload) = task.payload() else { return (other.into(), Err("it has no settings".into())) };
        let (kind, converted) = match payload.tag() {
            "SqlTaskData" if !class.contains("DbMaintenance") => {
                ("Execute SQL Task", self.sql(task, payload, overrides))
            }
            "ExpressionTask" => ("Expression Task", self.expression_task(payload.get("Expression"))),
            "FileSystemData" => ("File System Task", self.file_system(payload, overrides)),
            "SendMailTaskData" => ("Send Mail Task", self.mail(payload, overrides)),
            "ExecutePackageTask" => ("Execute Package Task", self.child(payload, overrides)),
            "pipeline" => ("Data Flow Task", self.data_flow(payload, overrides)),
            "ScriptProject" => {
                let language = if payload.get("Language") == "CSharp" { "C#" } else { "Visual Basic" };
                ("Script Task", Err(format!("rewrite its {language} in JavaScript or Python").into()))
            }
            tag => match OTHERS.iter().find(|(own, ..)| *own == tag) {
                Some((_, kind, advice)) => (*kind, Err((*advice).into())),
                None => (other, Err("Stepwell has no step of this kind".into())),
            },
        };
        let gives_value =
            !execution_variable(task).is_empty() && (payload.tag() != "SqlTaskData" || task.flag("ForceExecValue"));
        let refusal = || Err("a variable receives its execution value, which would not be the same".into());
        (kind.into(), converted.and_then(|keys| if gives_value { refusal() } else { Ok(keys) }))
    }

    /// One that assigns nothing only serves as a point for constraints.
    fn expression_task(&mut self, text: &str) -> Converted<Map> {
        match sides(text) {
            Some((target, _)) if self.ignores_writes(target) => Ok(empty_step()),
            Some(_) => Ok(map! {"set" => self.assignment(text)?}),
            None => {
                self.translate(text, ValueType::String, None)?;
                self.differs(format!("Its expression `{}` assigns nothing, so it is an empty step.", text.trim()));
                Ok(empty_step())
            }
        }
    }
}

fn empty_step() -> Map {
    map! {"steps" => Vec::<Map>::new()}
}

/// Whether it is as the designer's toolbox made it, or lacks its SQL.
fn is_blank(task: Element<'_>) -> bool {
    let is_blank = |data: Element| match data.tag() {
        "SqlTaskData" => data.get("SqlStatementSource").trim().is_empty(),
        _ => data.children().next().is_none() && data.attributes().all(|(_, value)| value.is_empty()),
    };
    task.items("PropertyExpression").is_empty() && task.payload().is_some_and(is_blank)
}

/// A name or a GUID; empty if there is none.
fn execution_variable(task: Element<'_>) -> &str {
    Some(task.get("ExecValueVariable").trim())
        .filter(|name| !name.starts_with("{00000000") && *name != "<none>")
        .unwrap_or_default()
}
