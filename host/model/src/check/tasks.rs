//! The bodies of tasks.

use indexmap::IndexMap;
use stepwell_expr::ValueType;

use super::step::Effects;
use super::{Checked, Checker};
use crate::document::{Form, Many, Name, Node, StepEntry};
use crate::plan::{
    Body, Code, CodeId, CodeOrigin, ConnectionId, FileAction, FileTask, Language, MailTask, Reference, ScriptTask,
    Setting, SqlInto, SqlParameter, SqlTask, Task, bare_name,
};
use crate::units::Size;
use crate::{ConnectionKind, Span, Spanned, resolve};

const MEMORY: Size = Size::mib(512);

pub(super) fn items(list: Option<Many<Node>>) -> impl Iterator<Item = Spanned<Node>> {
    list.into_iter().flat_map(|list| list.0)
}

impl Checker<'_, '_> {
    pub(super) fn script(&mut self, mut entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let code = match (entry.script.take(), entry.js.take(), entry.python.take()) {
            (Some(file), ..) => self.code_file(&file)?,
            (_, Some(text), _) => self.inline_code(Language::JavaScript, *text)?,
            (.., text) => self.inline_code(Language::Python, *text.unwrap_or_default())?,
        };
        Ok(Body::Task(Task::Script(Box::new(self.script_task(code, entry, effects)?))))
    }

    pub(super) fn script_task(&self, code: CodeId, entry: StepEntry, effects: &mut Effects) -> Checked<ScriptTask> {
        let mut listed = IndexMap::new();
        for node in items(entry.read) {
            let name = self.constant(&node)?;
            listed.insert(bare_name(&name).to_owned(), (self.readable(&name)?, false));
        }
        for node in items(entry.write) {
            let name = self.constant(&node)?;
            let (id, _) = self.writable(&name)?;
            effects.writes.push(id);
            listed.insert(bare_name(&name).to_owned(), (Reference::Variable(id), true));
        }
        let mut env = Vec::new();
        for (name, value) in entry.env.into_iter().flat_map(|env| env.value) {
            if name.is_empty() || name.contains(['=', '\0']) {
                return Err(self.error(&name, "the name of an environment variable cannot be empty or hold `=`"));
            }
            env.push((name.value, self.setting(&value.node)?));
        }
        let args = entry.args.iter().flat_map(|args| &args.value).map(|arg| self.setting(&arg.node));
        let mut uses = effects.needs.clone();
        uses.sort_by_key(|id| id.0);
        uses.dedup();
        Ok(ScriptTask {
            code,
            args: args.collect::<Checked<_>>()?,
            env,
            listed,
            uses,
            fuel: self.optional(entry.fuel)?,
            memory: self.or(entry.memory, MEMORY)?,
            line_protocol: entry.line_protocol.is_some_and(|wanted| wanted.value),
        })
    }

    pub(super) fn code_file(&mut self, written: &Name) -> Checked<CodeId> {
        let file = resolve(&self.folder, written);
        if let Some(id) = self.loader.found.code_files.get(&file) {
            return Ok(*id);
        }
        let language = match file.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("wasm") => Language::WebAssembly,
            Some("js" | "mjs") => Language::JavaScript,
            Some("py") => Language::Python,
            _ => {
                let error = self.error(written, format!("`{}` is not a .wasm, .js or .py file", written.value));
                return Err(error.hint("`script` names a file; code in the package goes under `js` or `python`"));
            }
        };
        let id = self.add_code(language, CodeOrigin::File(file.clone()), written.span);
        self.loader.found.code_files.insert(file, id);
        Ok(id)
    }

    fn inline_code(&mut self, language: Language, text: Name) -> Checked<CodeId> {
        self.source.check_comments(text.span, &text, if language == Language::Python { "#" } else { "//" })?;
        let blank = text.len() - text.trim_start().len();
        let first_word = self.source.locate(&text, blank..blank + 1);
        let first_line = self.source.line(first_word).saturating_sub(text[..blank].matches('\n').count()).max(1);
        Ok(self.add_code(language, CodeOrigin::Inline { text: text.value, first_line }, text.span))
    }

    fn add_code(&mut self, language: Language, origin: CodeOrigin, span: Span) -> CodeId {
        let code = Code { language, origin, folder: self.folder.clone(), place: self.place(span) };
        self.loader.found.code.push(code);
        CodeId(self.loader.found.code.len() - 1)
    }

    pub(super) fn set(&self, entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let assignments = self.assignments(entry.set)?;
        effects.writes.extend(assignments.iter().map(|assign| assign.target));
        Ok(Body::Set(assignments))
    }

    fn own_connection(
        &self,
        name: Option<Box<Name>>,
        kind: ConnectionKind,
        body: Span,
        effects: &mut Effects,
    ) -> Checked<ConnectionId> {
        let missing = || self.error(body, format!("this step needs a `connection` that has `{}`", kind.name()));
        let id = self.connection(&*name.ok_or_else(missing)?, Some(kind))?;
        effects.needs.push(id);
        Ok(id)
    }

    pub(super) fn sql_text(&self, node: &Spanned<Node>) -> Checked<Setting<String>> {
        if let Node::Text(sql) = &node.value {
            self.source.check_comments(node.span, sql, "--")?;
        }
        self.setting(node)
    }

    pub(super) fn sql(&self, entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let text = entry.sql.map(|sql| *sql.node).unwrap_or_default();
        let connection = self.own_connection(entry.connection, ConnectionKind::Database, text.span, effects)?;
        let mut params = Vec::new();
        for node in entry.params.iter().flat_map(|params| &params.value) {
            params.push(match node.only("out") {
                Some(name) => {
                    let (id, _) = self.writable(&self.constant(name)?)?;
                    effects.writes.push(id);
                    SqlParameter::Out(id)
                }
                None => SqlParameter::In(self.setting(node)?),
            });
        }
        let into = match entry.into.map(|into| *into) {
            None => None,
            Some(Spanned { value: Form::Long(columns), .. }) => Some(SqlInto::Row(self.mapping(*columns, effects)?)),
            Some(Spanned { value: Form::Short(value), span }) => {
                let name = self.constant(&Spanned { value, span })?;
                let (id, value_type) = self.writable(&name)?;
                if value_type != ValueType::Json {
                    let error =
                        self.error(span, format!("all rows go into a json variable, not one of type {value_type}"));
                    return Err(error.hint(format!("for one column of the first row, write {{{}: 0}}", name.value)));
                }
                effects.writes.push(id);
                Some(SqlInto::Rows(id))
            }
        };
        Ok(Body::Task(Task::Sql(Box::new(SqlTask { connection, sql: self.sql_text(&text)?, params, into }))))
    }

    pub(super) fn file(&self, entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let Some(Spanned { value: file, span }) = entry.file.map(|file| *file) else { unreachable!("checked by kind") };
        let actions = [
            (FileAction::Copy, file.copy),
            (FileAction::Move, file.r#move),
            (FileAction::Zip, file.zip),
            (FileAction::Unzip, file.unzip),
            (FileAction::Delete, file.delete),
            (FileAction::Mkdir, file.mkdir),
        ];
        let mut given = actions.into_iter().filter_map(|(action, path)| Some((action, path?)));
        let (Some((action, path)), None) = (given.next(), given.next()) else {
            return Err(
                self.error(span, "`file` has exactly one of `copy`, `move`, `zip`, `unzip`, `delete` and `mkdir`")
            );
        };
        let in_place = matches!(action, FileAction::Delete | FileAction::Mkdir);
        if in_place == file.to.is_some() {
            return Err(self.error(span, "`copy`, `move`, `zip` and `unzip` need `to`; `delete` and `mkdir` take none"));
        }
        Ok(Body::Task(Task::File(Box::new(FileTask {
            action,
            path: self.folder_path(&path.node, in_place || action == FileAction::Move, &mut effects.needs)?,
            to: file.to.map(|to| self.folder_path(&to.node, true, &mut effects.needs)).transpose()?,
            overwrite: self.or(file.overwrite, false)?,
        }))))
    }

    pub(super) fn mail(&self, entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let Some(Spanned { value: mail, span }) = entry.mail.map(|mail| *mail) else { unreachable!("checked by kind") };
        let addresses = |list| items(list).map(|node| self.setting(&node)).collect::<Checked<_>>();
        Ok(Body::Task(Task::Mail(Box::new(MailTask {
            connection: self.own_connection(entry.connection, ConnectionKind::Smtp, span, effects)?,
            from: self.setting(&mail.from.node)?,
            to: addresses(Some(mail.to))?,
            cc: addresses(mail.cc)?,
            subject: self.or(mail.subject, String::new())?,
            body: self.or(mail.body, String::new())?,
            attach: items(mail.attach)
                .map(|node| self.folder_path(&node, false, &mut effects.needs))
                .collect::<Checked<_>>()?,
        }))))
    }
}
