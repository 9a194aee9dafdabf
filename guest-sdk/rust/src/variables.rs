//! The package's variables and parameters: `Rows`, `$Package::Region`, `System::Attempt`.

use crate::dts::variables;
use crate::{Fault, FromValue, Value};

/// Reads a variable that the step lists in `read` or `write`. Ask for an `Option` if it may be null.
///
/// ```no_run
/// let region: String = stepwell_sdk::variables::get("$Package::Region")?;
/// # Ok::<(), stepwell_sdk::Fault>(())
/// ```
pub fn get<T: FromValue>(name: &str) -> Result<T, Fault> {
    variables::get(name)?.read(format_args!("variable `{name}`"))
}

/// Writes a variable that the step lists in `write`. Other steps see it at once.
pub fn set(name: &str, value: impl Into<Value>) -> Result<(), Fault> {
    Ok(variables::set(name, &value.into())?)
}
