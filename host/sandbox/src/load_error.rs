//! Why code cannot run. The caller names the file.

use stepwell_model::units::{Period, Size};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is not WebAssembly: {0}")]
    NotWebAssembly(&'static str),
    #[error("{0}")]
    Invalid(String),
    #[error("compiling it took longer than {0} (`limits.compile_time` in a proxy)")]
    CompileTime(Period),
    #[error("compiling it needs more than {0} of memory (`limits.compile_memory` in a proxy)")]
    CompileMemory(Size),
    #[error("the compiler ended with {0}")]
    CompilerCrashed(String),
    #[error("cannot run the compiler: {0}")]
    CompilerMissing(#[from] std::io::Error),
    #[error("it is larger than the sandbox allows: {0}")]
    TooLarge(String),
    #[error("it has an import that the sandbox does not offer: {0}. Tasks get WASI 0.2 and stepwell:dts@1.0.0")]
    UnknownImport(String),
    #[error("it has nothing to run: it exports neither the `run` of a stepwell:dts task nor `wasi:cli/run`")]
    NoRun,
    #[error("its `run` export has the wrong type: {0}")]
    WrongRun(String),
}
