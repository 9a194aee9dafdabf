//! The functions: what each takes and gives.

mod date;
mod math;
mod signature;
mod text;

use std::cell::OnceCell;

use crate::budget::Budget;
use crate::error::{ExprError, Outcome};
use crate::types::Type;
use crate::value::Value;

pub(crate) use date::DatePart;
pub(crate) use signature::{call, find};

pub(crate) const MAX_ARGUMENTS: usize = 3;

#[derive(Debug)]
pub(crate) struct Function {
    name: &'static str,
    parameters: &'static [Parameter],
    /// `None` for the type of the first argument.
    result: Option<Type>,
    body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Parameter {
    Any,
    Number,
    Signed,
    Integer,
    Text,
    Moment,
    /// Resolved when compiling, and so not among the arguments of a `Call`.
    Part,
}

type Run = fn(&mut Call<'_>) -> Outcome<Value>;

#[derive(Debug)]
enum Body {
    /// Any null argument makes the result null.
    Strict(Run),
    SeesNull(Run),
    /// Has a node of its own, as its second argument is evaluated only when needed.
    ReplaceNull,
}

/// One application of a function.
pub(crate) struct Call<'a> {
    pub arguments: &'a [Value; MAX_ARGUMENTS],
    /// The type of the first argument.
    pub ty: Type,
    pub part: DatePart,
    pub budget: &'a mut Budget,
    pub now: &'a OnceCell<jiff::Timestamp>,
}

impl Function {
    /// `count` is the number of arguments in use.
    pub fn apply(&self, call: &mut Call<'_>, count: usize) -> Outcome<Value> {
        let arguments = &call.arguments[..count];
        match self.body {
            Body::SeesNull(run) => run(call),
            Body::Strict(run) if !arguments.iter().any(Value::is_null) => {
                call.budget.spend(arguments.iter().map(Value::bulk).sum())?;
                let result = run(call)?;
                call.budget.built(result.bulk()).map(|()| result)
            }
            _ => Ok(Value::Null),
        }
    }
}

impl<'a> Call<'a> {
    fn text(&self, index: usize) -> &'a str {
        self.arguments[index].text()
    }

    /// An integer argument that must be at least `least`; `role` names it in the error.
    fn count(&self, index: usize, least: i128, role: &str) -> Outcome<usize> {
        let argument = &self.arguments[index];
        if argument.integer() < least {
            return Err(ExprError::about(argument, format_args!("is not a valid {role}: it must be {least} or more")));
        }
        Ok(argument.integer().try_into().unwrap_or(usize::MAX))
    }
}

const fn strict(name: &'static str, parameters: &'static [Parameter], result: Option<Type>, run: Run) -> Function {
    Function { name, parameters, result, body: Body::Strict(run) }
}

static FUNCTIONS: &[Function] = {
    use Parameter::{Any, Integer, Moment, Number, Part, Signed, Text};
    const SAME: Option<Type> = None;
    const I4: Option<Type> = Some(Type::I4);
    const R8: Option<Type> = Some(Type::R8);
    const WSTR: Option<Type> = Some(Type::WStr);
    const TIMESTAMP: Option<Type> = Some(Type::DbTimestamp);
    &[
        strict("ABS", &[Number], SAME, math::abs),
        strict("CEILING", &[Number], SAME, math::ceiling),
        strict("FLOOR", &[Number], SAME, math::floor),
        strict("ROUND", &[Number, Integer], SAME, math::round),
        strict("SIGN", &[Signed], I4, math::sign),
        strict("SQUARE", &[Number], R8, math::square),
        strict("SQRT", &[Number], R8, math::sqrt),
        strict("EXP", &[Number], R8, math::exp),
        strict("LN", &[Number], R8, |call| math::logarithm(call, f64::ln)),
        strict("LOG", &[Number], R8, |call| math::logarithm(call, f64::log10)),
        strict("POWER", &[Number, Number], R8, math::power),
        strict("CODEPOINT", &[Text], Some(Type::Ui2), text::codepoint),
        strict("FINDSTRING", &[Text, Text, Integer], I4, text::find),
        strict("HEX", &[Integer], WSTR, text::hex),
        strict("LEN", &[Text], I4, text::len),
        strict("LEFT", &[Text, Integer], WSTR, text::left),
        strict("RIGHT", &[Text, Integer], WSTR, text::right),
        strict("SUBSTRING", &[Text, Integer, Integer], WSTR, text::substring),
        strict("LOWER", &[Text], WSTR, text::lower),
        strict("UPPER", &[Text], WSTR, text::upper),
        strict("REVERSE", &[Text], WSTR, |call| Ok(call.text(0).chars().rev().collect::<String>().into())),
        strict("LTRIM", &[Text], WSTR, |call| Ok(text::part_of(call, call.text(0).trim_start_matches(' ')))),
        strict("RTRIM", &[Text], WSTR, |call| Ok(text::part_of(call, call.text(0).trim_end_matches(' ')))),
        strict("TRIM", &[Text], WSTR, |call| Ok(text::part_of(call, call.text(0).trim_matches(' ')))),
        strict("REPLACE", &[Text, Text, Text], WSTR, text::replace),
        strict("REPLICATE", &[Text, Integer], WSTR, text::replicate),
        strict("TOKEN", &[Text, Text, Integer], WSTR, text::token),
        Function { name: "TOKENCOUNT", parameters: &[Text, Text], result: I4, body: Body::SeesNull(text::token_count) },
        strict("GETDATE", &[], TIMESTAMP, |call| Ok(date::now(call, &jiff::tz::TimeZone::system()))),
        strict("GETUTCDATE", &[], TIMESTAMP, |call| Ok(date::now(call, &jiff::tz::TimeZone::UTC))),
        strict("DATEADD", &[Part, Integer, Moment], TIMESTAMP, date::add),
        strict("DATEDIFF", &[Part, Moment, Moment], I4, date::difference),
        strict("DATEPART", &[Part, Moment], I4, |call| Ok(call.part.of(&call.arguments[0]))),
        strict("DAY", &[Moment], I4, |call| Ok(DatePart::Day.of(&call.arguments[0]))),
        strict("MONTH", &[Moment], I4, |call| Ok(DatePart::Month.of(&call.arguments[0]))),
        strict("YEAR", &[Moment], I4, |call| Ok(DatePart::Year.of(&call.arguments[0]))),
        Function {
            name: "ISNULL",
            parameters: &[Any],
            result: Some(Type::Bool),
            body: Body::SeesNull(|call| Ok(Value::Bool(call.arguments[0].is_null()))),
        },
        Function { name: "REPLACENULL", parameters: &[Any, Any], result: SAME, body: Body::ReplaceNull },
    ]
};
