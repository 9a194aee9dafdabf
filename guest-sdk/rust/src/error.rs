use std::fmt;
use std::panic::Location;

use crate::dts::types;

/// What a task's functions return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

const GENERAL_CODE: i32 = 1;

/// The host's refusal of a call, or a failure with an error code of your own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// A database's own number where it has one, else the number that SSIS uses for the same fault, else 1.
    pub code: i32,
    /// The cause and, where there is one, the cure.
    pub message: String,
}

impl Fault {
    /// A fault with the code 1.
    pub fn new(message: impl Into<String>) -> Self {
        Self { code: GENERAL_CODE, message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl From<types::Error> for Fault {
    fn from(types::Error { code, message }: types::Error) -> Self {
        Self { code, message }
    }
}

/// Any error, with the place where `?` or `.into()` made it one. Text converts too: `Err("no rows")?`.
///
/// Returned from the task, it fails the step with one error that holds the message, its causes and the place.
pub struct Error {
    cause: Box<dyn std::error::Error>,
    place: &'static Location<'static>,
}

impl Error {
    /// The code of the [`Fault`] behind this error, or 1.
    pub fn code(&self) -> i32 {
        self.causes().find_map(|cause| cause.downcast_ref::<Fault>()).map_or(GENERAL_CODE, |fault| fault.code)
    }

    /// The original error, if it has this type.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.cause.downcast_ref()
    }

    fn causes(&self) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
        std::iter::successors(Some(&*self.cause), |cause| cause.source())
    }
}

impl<E: Into<Box<dyn std::error::Error>>> From<E> for Error {
    #[track_caller]
    fn from(cause: E) -> Self {
        Self { cause: cause.into(), place: Location::caller() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        self.causes().skip(1).try_for_each(|cause| write!(f, ": {cause}"))
    }
}

/// The message and the place, which is also what a `main` that returns this error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} (at {}:{})", self.place.file(), self.place.line())
    }
}
