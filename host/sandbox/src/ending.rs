//! Tells apart the ways in which a guest can end, and words them.

use std::fmt::Display;

use stepwell_model::units::Size;
use stepwell_model::{Completion, Failure, Reason, TaskResult};
use wasmtime::component::ResourceTableError;
use wasmtime::{Error, FrameInfo, Trap, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use crate::engines::WASM_STACK;
use crate::host::Host;

/// The failure of a task that passed the operator's limit `setting`.
pub fn over_limit(what_happened: impl Display, setting: &str) -> Failure {
    Failure::new(Reason::Limit, format!("the task {what_happened} (`limits.{setting}` in a proxy)"))
}

pub async fn conclude(host: &mut Host, fuel: Option<u64>, ended: wasmtime::Result<TaskResult>) -> TaskResult {
    host.output.finish(&*host.context).await;
    let panic = ended.as_ref().err().filter(|error| error.is::<Trap>()).and_then(|_| host.output.take_panic());
    host.output.release_panic(&*host.context).await;

    let error = match ended {
        Ok(Err(thrown)) if host.memory.refused => return Err(out_of_memory(host, Some(&thrown.fault.message))),
        Ok(result) => return result,
        Err(error) => error,
    };
    let exit = error.downcast_ref::<I32Exit>().map(|exit| exit.0);
    if exit == Some(0) {
        return Ok(Completion::default());
    }
    host.context.usage().stack.get_or_init(|| frames(&error).iter().map(describe).collect());
    if let Some(failure) = exhausted(host, fuel, &error) {
        return Err(failure);
    }
    if host.memory.refused {
        return Err(out_of_memory(host, panic.as_deref()));
    }
    let message = match (exit, panic) {
        (Some(code), _) => return Ok(exited(code, host.output.last_warning())),
        (None, Some(panic)) => format!("the task {panic}"),
        (None, None) => crash(&error),
    };
    Err(Failure::new(Reason::Exception, message))
}

fn exhausted(host: &Host, fuel: Option<u64>, error: &Error) -> Option<Failure> {
    if let Some(failure) = error.downcast_ref::<Failure>().cloned().or_else(|| crate::http::exhausted(host, error)) {
        return Some(failure);
    }
    if error.downcast_ref() == Some(&Trap::OutOfFuel) {
        let fuel = fuel.unwrap_or(u64::MAX);
        return Some(Failure::new(Reason::Fuel, format!("the task ran out of fuel: its `fuel` limit is {fuel}")));
    }
    // wasmtime has no public types for two of these.
    let (cause, limits) = (error.root_cause().to_string(), &host.limits);
    if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) || cause.contains("handle limit exceeded") {
        return Some(over_limit(format_args!("holds more than {} handles", limits.handles), "handles"));
    }
    cause
        .contains("fuel allocated for hostcalls")
        .then(|| over_limit(format_args!("passed more than {} in one call to the host", limits.call), "call"))
}

fn out_of_memory(host: &Host, last_words: Option<&str>) -> Failure {
    let mut message = format!("the task ran out of memory: its `memory` limit is {}", Size(host.memory.limit));
    message.extend(last_words.into_iter().flat_map(|words| ["\n", words]));
    Failure::new(Reason::Memory, message)
}

fn exited(code: i32, last_warning: Option<&str>) -> Completion {
    // Most toolchains can tell WASI only that the code was not 0, which arrives as 1.
    let mut message = match code {
        1 => "the task exited with a non-zero exit code".to_owned(),
        code => format!("the task exited with exit code {code}"),
    };
    message.extend(last_warning.into_iter().flat_map(|line| [": ", line]));
    Completion { reported_failure: Some(message), execution_value: None }
}

fn frames(error: &Error) -> &[FrameInfo] {
    error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames)
}

fn describe(frame: &FrameInfo) -> String {
    match frame.func_name() {
        Some(name) => format!("{:#}", rustc_demangle::demangle(name)),
        None => format!("function {}", frame.func_index()),
    }
}

fn crash(error: &Error) -> String {
    let frames = frames(error);
    let mut message = match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => {
            format!("stack overflow: the task's calls nest deeper than its {} stack allows", Size(WASM_STACK as u64))
        }
        // Compiled code keeps a second stack in linear memory, and overflowing that one is an ordinary fault.
        Some(Trap::MemoryOutOfBounds) if is_recursion(frames) => {
            "probably a stack overflow: the task left its memory's bounds, deep in recursion".to_owned()
        }
        _ => format!("the task crashed: {}", error.root_cause().to_string().trim_start_matches("wasm trap: ")),
    };
    if let Some(name) = frames.first().and_then(FrameInfo::func_name) {
        message += &format!(", in `{:#}`", rustc_demangle::demangle(name));
    }
    message
}

fn is_recursion(frames: &[FrameInfo]) -> bool {
    frames.iter().any(|frame| frames.iter().filter(|other| other.func_index() == frame.func_index()).count() > 3)
}
