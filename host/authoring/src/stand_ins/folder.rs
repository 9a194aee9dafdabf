//! A temporary folder, with a case's files in it.

use std::error::Error;
use std::io;
use std::path::Path;

use cap_std::fs::{Dir, File};
use stepwell_access::{Access, FolderPermit, Permit};
use stepwell_model::{ConnectionKind, ConnectionRequest, Diagnostic, Limits};

use super::cannot_make;
use crate::Suite;
use crate::cases::document::StandIn;

pub fn fill(folder: &FolderPermit, written: &StandIn, suite: &Suite, data: &Access) -> Result<(), Diagnostic> {
    let dir = folder.dir().map_err(cannot_make)?;
    if let Some(from) = &written.copy {
        let request = ConnectionRequest {
            name: folder.connection().to_owned(),
            kind: ConnectionKind::Folder,
            address: from.value.clone(),
            write: false,
            base: suite.folder.clone(),
        };
        let permit = data.proxy(None).and_then(|proxy| proxy.permit(&request));
        let permit = permit.map_err(|refusal| suite.source.error(from, refusal.cause).maybe_hint(refusal.cure))?;
        if let Permit::Folder(origin) = permit {
            copy(&origin, dir).map_err(|error| suite.source.error(from, format!("cannot copy it: {error}")))?;
        }
    }
    for (name, text) in written.files.iter().flat_map(|files| &files.value) {
        let made = match name.ends_with('/') {
            true => dir.create_dir_all(&name.value),
            false => create(dir, name).and_then(|mut file| io::Write::write_all(&mut file, text.as_bytes())),
        };
        made.map_err(|error| suite.source.error(name, format!("cannot make it within the stand-in: {error}")))?;
    }
    Ok(())
}

fn copy(origin: &FolderPermit, to: &Dir) -> Result<(), Box<dyn Error>> {
    for name in origin.glob("**/*", Limits::default().listing)? {
        io::copy(&mut origin.dir()?.open(&name)?, &mut create(to, &name)?)?;
    }
    Ok(())
}

fn create(dir: &Dir, name: &str) -> io::Result<File> {
    Path::new(name).parent().map_or(Ok(()), |parent| dir.create_dir_all(parent))?;
    dir.create(name)
}
