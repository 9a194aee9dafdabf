//! `line_protocol: true`: lines of stdout that start with `::` are instructions, so that any command can take part.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use stepwell_engine::Attempt;
use stepwell_expr::{Value, ValueType};
use stepwell_model::plan::{Reference, ScriptTask, VariableId, bare_name};
use stepwell_model::units::Size;
use stepwell_model::{
    BoxFuture, Completion, Fault, Message, Progress, Remark, Secrets, TaskContext, TaskResult, Usage, suggest,
};

/// Each instruction, with the options that it takes.
const INSTRUCTIONS: &[(&str, &[&str])] = &[
    ("information", &["code", "sub"]),
    ("warning", &["code", "sub"]),
    ("error", &["code", "sub"]),
    ("progress", &["count", "sub"]),
    ("custom", &["sub"]),
    ("log", &[]),
    ("set", &["json"]),
    ("value", &[]),
];

/// An attempt's context, which obeys the instructions among its task's output.
pub(crate) struct LineProtocol {
    attempt: Arc<Attempt>,
    writable: HashMap<String, VariableId>,
    execution_value: Mutex<Option<Value>>,
}

impl LineProtocol {
    /// Runs `work` with the attempt's context, wrapped if the step asks for the protocol.
    pub async fn around<Work: Future<Output = TaskResult>>(
        task: &ScriptTask,
        attempt: &Arc<Attempt>,
        work: impl FnOnce(Arc<dyn TaskContext>) -> Work,
    ) -> TaskResult {
        let protocol = task.line_protocol.then(|| Arc::new(Self::new(task, attempt)));
        let context = protocol.clone().map_or(attempt.clone() as Arc<dyn TaskContext>, |protocol| protocol);
        let completion = work(context).await?;
        let printed = protocol.and_then(|protocol| protocol.execution_value.lock().take());
        Ok(Completion { execution_value: completion.execution_value.or(printed), ..completion })
    }

    fn new(task: &ScriptTask, attempt: &Arc<Attempt>) -> Self {
        let writable = task.listed.iter().filter_map(|(name, listing)| match listing {
            (Reference::Variable(id), true) => Some((name.clone(), *id)),
            _ => None,
        });
        Self { attempt: attempt.clone(), writable: writable.collect(), execution_value: Mutex::default() }
    }

    /// Gives the event to fire, if the line asks for one.
    async fn obey(&self, text: &str) -> Result<Option<Message>, Fault> {
        // The sandbox cuts a longer line into pieces, and a value must never be set from the first alone.
        let longest = self.attempt.limits().message.0 / 4;
        if (text.len() + "::".len()) as u64 >= longest {
            return Err(Fault::new(format!("it is not shorter than {}, a quarter of `limits.message`", Size(longest))));
        }
        let line = Line::parse(text)?;
        let sub_component = line.option("sub").unwrap_or_default().to_owned();
        let (first, others) = line.rest.split_once(' ').unwrap_or((line.rest, ""));
        let remark = || -> Result<Remark, Fault> {
            let code = line.option("code").map_or(Ok(0), |code| number(code, "`code`"))?;
            Ok(Remark { code, sub_component: sub_component.clone(), text: line.rest.to_owned() })
        };
        Ok(Some(match line.word {
            "information" => Message::Information(remark()?),
            "warning" => Message::Warning(remark()?),
            "error" => Message::Error(remark()?),
            "log" => Message::Log(line.rest.to_owned()),
            "progress" => Message::Progress(Progress {
                percent: number(first, "the percentage after `progress`")?,
                count: line.option("count").map(|count| number(count, "`count`")).transpose()?,
                text: others.to_owned(),
                sub_component,
            }),
            "custom" if first.is_empty() => return Err(Fault::new("write `::custom NAME TEXT`")),
            "custom" => {
                Message::Custom { name: first.into(), text: others.into(), sub_component, arguments: Vec::new() }
            }
            "set" => return self.set(&line).await.map(|()| None),
            _ => {
                let value = self.attempt.step().value_into.map(|id| self.parse_for(id, None, line.rest));
                *self.execution_value.lock() = value.transpose()?;
                return Ok(None);
            }
        }))
    }

    async fn set(&self, line: &Line<'_>) -> Result<(), Fault> {
        let (name, text) = line.rest.split_once('=').ok_or_else(|| Fault::new("write `::set NAME=VALUE`"))?;
        let Some(&id) = self.writable.get(bare_name(name)) else {
            // The engine refuses it, in the words that every language gets.
            return self.attempt.set_variable(name, Value::Null).await;
        };
        self.attempt.write(id, self.parse_for(id, line.option("json").map(|_| ValueType::Json), text)?).await
    }

    fn parse_for(&self, id: VariableId, written_as: Option<ValueType>, text: &str) -> Result<Value, Fault> {
        let variable = self.attempt.declaration(id);
        let value_type = written_as.unwrap_or(variable.value_type);
        Value::parse(value_type, text).map_err(|error| {
            // The error quotes only the start of the text, which the mask would not know for a secret.
            let hidden = variable.sensitive || self.secrets().is_in(text);
            let cause = if hidden { format!("it is not a valid {value_type}") } else { error.to_string() };
            Fault::new(format!("`{}` cannot take the value: {cause}", variable.name))
        })
    }
}

/// `WORD[OPTION=VALUE,...] REST`. No error quotes the rest, which may be a secret that nothing masks yet.
struct Line<'a> {
    word: &'a str,
    options: Vec<(&'a str, &'a str)>,
    rest: &'a str,
}

impl<'a> Line<'a> {
    fn parse(text: &'a str) -> Result<Self, Fault> {
        let (word, rest) = text.split_at(text.find([' ', '[', '=']).unwrap_or(text.len()));
        let Some((_, allowed)) = INSTRUCTIONS.iter().find(|(name, _)| *name == word) else {
            let names = || INSTRUCTIONS.iter().map(|(name, _)| *name);
            let all = || format!("there are {}", names().collect::<Vec<_>>().join(", "));
            let hint = suggest(word, names()).unwrap_or_else(all);
            return Err(Fault::new(format!("there is no instruction `{word}`; {hint}")));
        };
        let (options, rest) = match rest.strip_prefix('[') {
            Some(open) => open.split_once(']').ok_or_else(|| Fault::new("a `[` has no `]`"))?,
            None => ("", rest),
        };
        let options = options.split_terminator(',').map(|option| option.split_once('=').unwrap_or((option, "")));
        let options: Vec<_> = options.map(|(name, value)| (name.trim(), value)).collect();
        if let Some((name, _)) = options.iter().find(|(name, _)| !allowed.contains(name)) {
            let known = if allowed.is_empty() { "none".to_owned() } else { allowed.join(" and ") };
            return Err(Fault::new(format!("`{word}` has no option `{name}`; it has {known}")));
        }
        let rest = rest.strip_prefix(' ').or(rest.is_empty().then_some(""));
        Ok(Self { word, options, rest: rest.ok_or_else(|| Fault::new(format!("a space must follow `{word}`")))? })
    }

    fn option(&self, name: &str) -> Option<&'a str> {
        self.options.iter().find(|(own, _)| *own == name).map(|(_, value)| *value)
    }
}

fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<T, Fault> {
    text.trim().parse().map_err(|_| Fault::new(format!("{what} must be a whole number")))
}

impl TaskContext for LineProtocol {
    fn fire(&self, message: Message) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let line = match &message {
                Message::Information(Remark { code: 0, sub_component, text }) if sub_component.is_empty() => text,
                _ => "",
            };
            let message = match line.strip_prefix("::") {
                None => Some(message),
                Some(instruction) => self.obey(instruction).await.unwrap_or_else(|Fault { code, message }| {
                    let text = format!("a `::` line on stdout was refused: {message}");
                    Some(Message::Error(Remark { code, sub_component: String::new(), text }))
                }),
            };
            if let Some(message) = message {
                self.attempt.fire(message).await;
            }
        })
    }

    fn query_cancel(&self) -> bool {
        self.attempt.query_cancel()
    }

    fn variable(&self, name: &str) -> Result<Value, Fault> {
        self.attempt.variable(name)
    }

    fn set_variable<'a>(&'a self, name: &'a str, value: Value) -> BoxFuture<'a, Result<(), Fault>> {
        self.attempt.set_variable(name, value)
    }

    fn secrets(&self) -> &Secrets {
        self.attempt.secrets()
    }

    fn usage(&self) -> &Usage {
        self.attempt.usage()
    }

    fn release_slot(&self) {
        self.attempt.release_slot();
    }

    fn regain_slot(&self) -> BoxFuture<'_, ()> {
        self.attempt.regain_slot()
    }
}
