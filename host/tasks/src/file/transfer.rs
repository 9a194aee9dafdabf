//! `copy` and `move`.

use std::fs::File;

use stepwell_access::AccessError;

use crate::file::delete::remove_empty;
use crate::file::os::keep_private;
use crate::file::{Location, Selection, Shape, Staging};

pub(super) fn copy(from: &Location, to: &Location, staging: &mut Staging) -> Result<usize, AccessError> {
    let selection = Selection::of(from, staging.work)?;
    staging.work.check_files(selection.files.len() as u64)?;
    let destinations = prepare(&selection, &destination(&selection, to)?, staging)?;
    for (source, destination) in selection.locations().zip(&destinations) {
        stage_copy(&source, destination, staging)?;
    }
    Ok(destinations.len())
}

/// At every moment each file is whole in at least one of its two places.
pub(super) fn relocate(from: &Location, to: &Location, staging: &mut Staging) -> Result<usize, AccessError> {
    let selection = Selection::of(from, staging.work)?;
    let to = destination(&selection, to)?;
    if selection.shape == Shape::Folder && to.host_path().starts_with(from.host_path()) {
        return Err(from.failed("it cannot be moved into itself"));
    }
    let destinations = prepare(&selection, &to, staging)?;
    let sources: std::collections::HashSet<_> = selection.locations().map(|source| source.host_path()).collect();
    if let Some(both) = destinations.iter().find(|destination| sources.contains(&destination.host_path())) {
        return Err(both.failed("it is both a source and a destination of the move"));
    }
    for (source, destination) in selection.locations().zip(&destinations) {
        staging.work.proceed()?;
        staging.make_folder(&destination.parent())?;
        // A renamed link would point somewhere new, so its content moves instead.
        let is_link = source.entry()?.is_some_and(|entry| entry.is_symlink());
        if is_link || !staging.rename(&source, destination)? {
            stage_copy(&source, destination, staging)?.sync_all().map_err(|error| destination.explain(error))?;
            staging.commit()?;
            source.with(|root, path| root.remove_file(path))?;
        }
    }
    staging.commit()?;
    if selection.shape == Shape::Folder {
        remove_empty(&selection, staging.work)?;
    }
    Ok(destinations.len())
}

/// The new name of the one file or folder, or the folder for a pattern's matches.
fn destination(selection: &Selection, to: &Location) -> Result<Location, AccessError> {
    Ok(match selection.shape {
        Shape::File if to.trailing_slash || to.target()?.is_some_and(|found| found.is_dir()) => {
            to.join(&selection.files[0])
        }
        Shape::Folder if to.trailing_slash && !selection.base.trailing_slash => to.join(selection.base.name()),
        _ => to.clone(),
    })
}

/// Checks every file's destination, and then makes the folders.
fn prepare(selection: &Selection, to: &Location, staging: &mut Staging) -> Result<Vec<Location>, AccessError> {
    let destinations = match selection.shape {
        Shape::File => vec![to.clone()],
        _ => selection.files.iter().map(|file| to.join(file)).collect(),
    };
    destinations.iter().try_for_each(|destination| staging.claim(destination))?;
    if selection.shape == Shape::Folder {
        staging.make_folder(to)?;
        selection.folders.iter().try_for_each(|folder| staging.make_folder(&to.join(folder)))?;
    }
    Ok(destinations)
}

fn stage_copy(source: &Location, destination: &Location, staging: &mut Staging) -> Result<File, AccessError> {
    let work = staging.work;
    let (mut original, metadata) = source.open()?;
    work.check_disk(metadata.len())?;
    let mut copy = staging.create(destination)?;
    keep_private(&copy, &metadata);
    work.pump(&mut original, &mut copy, |bytes| work.count_written(bytes))
        .map_err(|error| destination.explain(error))?;
    // Some shares keep no times, and the copy is good without.
    _ = metadata.modified().and_then(|time| copy.set_modified(time));
    Ok(copy)
}
