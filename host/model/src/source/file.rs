//! Reading a file that someone named, which may be of any size, or have no end.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::units::Size;

/// Far more than any job, proxy, key or list of parameters needs.
pub const LARGEST_FILE: Size = Size::mib(16);

/// A whole file of settings. A pipe will do.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(LARGEST_FILE.0 + 1).read_to_end(&mut bytes)? > LARGEST_FILE.bytes() {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {LARGEST_FILE}")));
    }
    Ok(bytes)
}
