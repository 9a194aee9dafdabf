//! The File System Task.

use crate::import::connections::Located;
use crate::import::expression::Setting;
use crate::import::names;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, map};

impl<'a> Translator<'a> {
    pub(super) fn file_system(&mut self, data: Element<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let mut source = self.end(data, "Source", overrides)?;
        let operation = Some(data.get("TaskOperationType")).filter(|name| !name.is_empty()).unwrap_or("CopyFile");
        let action = match operation {
            "DeleteFile" => map! {"delete" => self.file(&source, true)?},
            "CreateDirectory" => {
                source.may_be_folder = true;
                map! {"mkdir" => self.file(&source, true)?}
            }
            "DeleteDirectoryContent" => {
                self.differs("It deletes the files at every depth, but leaves the folders that held them.");
                map! {"delete" => self.folder(&source, true)?.1.followed_by("/**")}
            }
            "DeleteDirectory" => {
                source.may_be_folder = true;
                let folder = self.file(&source, true)?;
                let delete = |name: &str, path: Setting| map! {"name" => name, "file" => map! {"delete" => path}};
                return Ok(
                    map! {"steps" => vec![delete("Its files", folder.followed_by("/**")), delete("The folder", folder)]},
                );
            }
            "CopyFile" | "MoveFile" | "RenameFile" | "CopyDirectory" | "MoveDirectory" => {
                self.transfer(data, operation, source, overrides)?
            }
            other => return Err(format!("the `file` step has no operation like {other}").into()),
        };
        ["Destination", "OverwriteDestinationFile"].into_iter().for_each(|unused| _ = overrides.take(unused));
        Ok(map! {"file" => action})
    }

    fn transfer(
        &mut self,
        data: Element<'a>,
        operation: &str,
        mut source: Located,
        overrides: &mut Overrides<'a>,
    ) -> Converted<Map> {
        let mut destination = self.end(data, "Destination", overrides)?;
        source.may_be_folder = operation.ends_with("Directory");
        let from = match operation {
            "CopyDirectory" => self.folder(&source, false)?.1,
            _ => self.file(&source, operation != "CopyFile")?,
        };
        // A copy goes into a folder if there is one by that name, and else gets the name.
        let looks_like_folder = !destination.stored.is_empty() && !names::leaf(&destination.stored).contains('.');
        let to = match operation {
            "CopyDirectory" | "MoveDirectory" => self.folder(&destination, true)?.1,
            "MoveFile" => self.folder(&destination, true)?.1.followed_by("/"),
            "CopyFile" if destination.owns_name && (destination.may_be_folder || looks_like_folder) => {
                self.folder(&destination, true)?.1.followed_by("/")
            }
            _ => {
                destination.may_be_folder = operation == "CopyFile";
                self.file(&destination, true)?
            }
        };
        let mut action = map! {if operation.starts_with("Copy") { "copy" } else { "move" } => from, "to" => to};
        match overrides.take("OverwriteDestinationFile") {
            Some(formula) => action
                .set("overwrite", Setting::Computed(self.expression(formula, stepwell_expr::ValueType::Bool)?.text)),
            None => action.maybe("overwrite", data.flag("TaskOverwriteDestFile").then_some(true)),
        }
        Ok(action)
    }

    /// `which` is `Source` or `Destination`.
    fn end(&mut self, data: Element<'a>, which: &str, overrides: &mut Overrides<'a>) -> Converted<Located> {
        if let Some(formula) = overrides.take(which) {
            return Err(format!("`{formula}` picks its {which} among variables or connection managers by name").into());
        }
        let named = data.get(&format!("Task{which}Path"));
        match data.flag(&format!("TaskIs{which}Variable")) {
            true => self.path_in_variable(named),
            false => self.path_of_manager(self.manager(named)?),
        }
    }
}
