//! `delete`.

use stepwell_access::AccessError;

use crate::file::location::if_found;
use crate::file::{Location, Selection, Shape, Work};

/// Finding nothing is success, so that a clean-up step can run twice.
pub(super) fn delete(target: &Location, work: &Work) -> Result<usize, AccessError> {
    if let Ok(Some(entry)) = target.entry()
        && !entry.is_dir()
    {
        return remove_file(target).map(|()| 1);
    }
    let Some(selection) = Selection::if_any(target, work)? else { return Ok(0) };
    if selection.shape == Shape::Folder {
        // `"/out/archive/" + @Name` with an empty name must not take the whole archive.
        if !selection.files.is_empty() {
            return Err(target.failed(format_args!("the folder holds files; delete `{}` first", target.join("**"))));
        }
        remove_empty(&selection, work)?;
    }
    for file in selection.locations() {
        work.proceed()?;
        remove_file(&file)?;
    }
    Ok(selection.files.len())
}

fn remove_file(file: &Location) -> Result<(), AccessError> {
    file.with(|root, path| if_found(root.remove_file(path))).map(drop)
}

/// Removes a selected folder whose files are gone, but never a connection's own folder.
pub(super) fn remove_empty(selection: &Selection, work: &Work) -> Result<(), AccessError> {
    let beneath = selection.folders.iter().rev().map(|folder| selection.base.join(folder));
    for folder in beneath.chain([selection.base.clone()]).filter(|folder| !folder.path.as_os_str().is_empty()) {
        work.proceed()?;
        folder.with(|root, path| root.remove_dir(path))?;
    }
    Ok(())
}
