//! The Send Mail Task.

use crate::import::expression::Setting;
use crate::import::report::Topic;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, Yaml, map};

impl<'a> Translator<'a> {
    pub(super) fn mail(&mut self, data: Element<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let connection = self.mail_server(data.get("SMTPServer"))?;
        if !data.get("BCC").trim().is_empty() {
            return Err("it has BCC recipients; send to them in a step of their own".into());
        }
        let mut mail = Map::default();
        for (key, stored, property) in [("from", "From", "FromLine"), ("to", "To", "ToLine"), ("cc", "CC", "CCLine")] {
            let addresses = self.addresses(overrides.take(property), data.get(stored))?;
            if addresses.is_empty() && key != "cc" {
                return Err(format!("it has no {stored} address").into());
            }
            mail.maybe(key, Some(Yaml::one_or_many(addresses)));
        }
        mail.set("subject", self.setting(overrides.take("Subject"), data.get("Subject"))?);
        let (formula, stored) = (overrides.take("MessageSource"), data.get("MessageSource"));
        let body = match data.get("MessageSourceType") {
            "FileConnection" => return Err("its text is in a file; read that in a script".into()),
            "Variable" if formula.is_none() => Setting::Computed(self.read(stored)?),
            _ => self.setting(formula, &stored.replace("\r\n", "\n"))?,
        };
        mail.set("body", body);
        mail.maybe("attach", Some(Yaml::one_or_many(self.attachments(data, overrides.take("FileAttachments"))?)));
        if overrides.take("Priority").is_some() || !["", "Normal"].contains(&data.get("Priority")) {
            self.differs("The message has no priority.");
        }
        Ok(map! {"connection" => connection, "mail" => mail})
    }

    fn addresses(&mut self, formula: Option<&str>, stored: &str) -> Converted<Vec<Yaml>> {
        if formula.is_none() {
            return Ok(stored.split([';', ',']).map(str::trim).filter(|one| !one.is_empty()).map(Yaml::from).collect());
        }
        self.note(Topic::Setting, "An expression for an address must give just one. List more under `to` or `cc`.");
        Ok(vec![self.setting(formula, "")?.into()])
    }

    fn attachments(&mut self, data: Element<'a>, formula: Option<&str>) -> Converted<Vec<Yaml>> {
        let mut stored: Vec<&str> =
            data.items("Attachments").iter().flat_map(|one| one.get("FileName").split('|')).collect();
        stored.retain(|path| !path.trim().is_empty());
        if formula.is_some() {
            self.note(
                Topic::Setting,
                "An expression for an attachment must give just one file. List more under `attach`.",
            );
            stored = vec![""];
        }
        let attach = |path: &str| {
            let path = self.path_of_formula("attachments", formula, path.trim())?;
            Ok(self.file(&path, false)?.into())
        };
        stored.into_iter().map(attach).collect()
    }
}
