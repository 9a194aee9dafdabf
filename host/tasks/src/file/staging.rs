//! Output is written under hidden names and renamed once all of it is whole. A step that fails leaves none behind.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use cap_std::fs::OpenOptions;
use stepwell_access::AccessError;

use crate::file::os::rename_new;
use crate::file::{Location, Work};

pub(crate) struct Staging<'a> {
    pub work: &'a Work,
    overwrite: bool,
    claimed: HashSet<PathBuf>,
    /// Each hidden file, and the name that it is to get.
    files: Vec<(Location, Location)>,
    made: Vec<Location>,
}

impl<'a> Staging<'a> {
    pub fn new(work: &'a Work, overwrite: bool) -> Self {
        Self { work, overwrite, claimed: HashSet::new(), files: Vec::new(), made: Vec::new() }
    }

    /// Checks, before any work is spent, that a file may be put there.
    pub fn claim(&mut self, destination: &Location) -> Result<(), AccessError> {
        self.work.proceed()?;
        if !self.claimed.insert(destination.path.clone()) {
            return Err(destination.failed("the step would write it twice"));
        }
        match destination.entry()? {
            Some(found) if found.is_dir() => Err(destination.failed("it is a folder")),
            Some(_) if !self.overwrite => Err(in_the_way(destination)),
            _ => Ok(()),
        }
    }

    pub fn make_folder(&mut self, folder: &Location) -> Result<(), AccessError> {
        let mut missing = Vec::new();
        for ancestor in folder.path.ancestors().map(|path| folder.at(path)) {
            match ancestor.target()? {
                Some(found) if found.is_dir() => break,
                Some(_) => return Err(ancestor.failed("it is a file, where a folder is needed")),
                None => missing.push(ancestor),
            }
        }
        for folder in missing.into_iter().rev() {
            self.work.proceed()?;
            self.work.count_created()?;
            if self.claimed.contains(&folder.path) {
                return Err(folder.failed("the step would write it as both a file and a folder"));
            }
            // Unlike `create_dir`, this does not mind a parallel step having just made it.
            folder.with(|root, path| root.create_dir_all(path))?;
            self.made.push(folder);
        }
        Ok(())
    }

    pub fn create(&mut self, destination: &Location) -> Result<File, AccessError> {
        self.work.proceed()?;
        self.work.count_created()?;
        self.make_folder(&destination.parent())?;
        let hidden = destination.parent().join(format!(".stepwell-{}.part", uuid::Uuid::new_v4().simple()));
        let file = destination
            .with(|root, _| root.open_with(&hidden.path, OpenOptions::new().write(true).create_new(true)))?;
        self.files.push((hidden, destination.clone()));
        Ok(file.into_std())
    }

    /// Gives every staged file its name.
    pub fn commit(&mut self) -> Result<(), AccessError> {
        self.files.reverse();
        while let Some((hidden, destination)) = self.files.last() {
            self.work.proceed()?;
            if !self.rename(hidden, destination)? {
                return Err(destination.failed("it lies on another file system than its folder"));
            }
            self.files.pop();
        }
        self.made.clear();
        Ok(())
    }

    /// False, with nothing done, if the two are on different file systems.
    pub fn rename(&self, from: &Location, to: &Location) -> Result<bool, AccessError> {
        let [source, target] = [from, to].map(|location| location.parent().with(|root, path| root.open_dir(path)));
        let (source, target) = (source?, target?);
        let renamed = match self.overwrite {
            true => source.rename(from.name(), &target, to.name()),
            false => rename_new(&source, from.name(), &target, to.name()),
        };
        match renamed {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => Ok(false),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(in_the_way(to)),
            Err(error) => Err(to.explain(error)),
        }
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // The step is already failing with a better error than these could give.
        for (hidden, _) in &self.files {
            _ = hidden.with(|root, path| root.remove_file(path));
        }
        for folder in self.made.iter().rev() {
            _ = folder.with(|root, path| root.remove_dir(path));
        }
    }
}

fn in_the_way(destination: &Location) -> AccessError {
    destination.failed("it already exists; set `overwrite: true` to replace it")
}
