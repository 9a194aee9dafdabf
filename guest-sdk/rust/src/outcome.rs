use crate::dts::types::{self, TaskResult};
use crate::{Result, Value};

/// How a task ends when it does not return an error. `()` and any value convert to a success.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The task's own verdict. Set it after firing errors of your own, and the step fails without a further one.
    pub failed: bool,
    /// Goes to the variable that the step names in `value_into`.
    pub execution_value: Option<Value>,
}

impl Outcome {
    /// A success without an execution value.
    pub const SUCCESS: Self = Self { failed: false, execution_value: None };
    /// A failure without an execution value.
    pub const FAILURE: Self = Self { failed: true, execution_value: None };

    #[doc(hidden)]
    pub fn hand_over(result: Result<impl Into<Self>>) -> Result<types::Outcome, types::Error> {
        let Self { failed, execution_value } =
            result.map_err(|error| types::Error { code: error.code(), message: format!("{error:?}") })?.into();
        let task_result = if failed { TaskResult::Failure } else { TaskResult::Success };
        Ok(types::Outcome { task_result, execution_value })
    }
}

impl From<()> for Outcome {
    fn from((): ()) -> Self {
        Self::SUCCESS
    }
}

impl<T: Into<Value>> From<T> for Outcome {
    fn from(value: T) -> Self {
        Self { failed: false, execution_value: Some(value.into()) }
    }
}
