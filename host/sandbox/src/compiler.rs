//! Compiles in a child process. A few kilobytes of WebAssembly can cost the compiler any amount of time and
//! memory, and only a process can be capped and killed.

use std::process::{Output, Stdio};

use stepwell_model::Limits;
use stepwell_model::units::{Period, Size};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use crate::code::Code;
use crate::load_error::LoadError;
use crate::os;

/// The first argument with which the binary must call [`crate::compile_child_main`].
pub const COMPILE_COMMAND: &str = "__compile";
/// The child's exit code when the code is at fault, and stderr says how.
pub const INVALID_CODE: i32 = 2;
/// Each child already uses every core.
const CHILDREN: usize = 2;

pub struct Compiler {
    time: Period,
    memory: Size,
    children: Semaphore,
}

impl Compiler {
    pub fn new(limits: &Limits) -> Self {
        Self { time: limits.compile_time, memory: limits.compile_memory, children: Semaphore::new(CHILDREN) }
    }

    pub async fn compile(&self, code: &Code) -> Result<Vec<u8>, LoadError> {
        check_magic(&code.bytes)?;
        let _turn = self.children.acquire().await;
        let output = tokio::time::timeout(self.time.0, self.run_child(code)).await;
        let Output { status, stdout, stderr } = output.map_err(|_| LoadError::CompileTime(self.time))??;
        let said = String::from_utf8_lossy(&stderr);
        let out_of_memory = ["memory allocation of", "out of memory", "Cannot allocate memory", "ThreadPoolBuildError"];
        match status.code() {
            Some(0) => Ok(stdout),
            _ if out_of_memory.iter().any(|sign| said.contains(sign)) => Err(LoadError::CompileMemory(self.memory)),
            Some(INVALID_CODE) => Err(LoadError::Invalid(said.trim().to_owned())),
            _ => Err(LoadError::CompilerCrashed(format!("{status} {}", said.trim()).trim().to_owned())),
        }
    }

    async fn run_child(&self, code: &Code) -> std::io::Result<Output> {
        let mut child = Command::new(os::own_executable()?)
            .arg(COMPILE_COMMAND)
            .args([self.memory.0, self.time.0.as_secs(), code.is_interpreter.into()].map(|number| number.to_string()))
            .env_remove("RUST_BACKTRACE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // If the child stops reading, its status says why.
            stdin.write_all(&code.bytes).await.ok();
        }
        child.wait_with_output().await
    }
}

fn check_magic(bytes: &[u8]) -> Result<(), LoadError> {
    Err(LoadError::NotWebAssembly(match bytes {
        [0, b'a', b's', b'm', ..] => return Ok(()),
        [] => "the file is empty",
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => {
            "it is a native program; build it for the target wasm32-wasip2"
        }
        [b'(' | b';', ..] => "it looks like the text format; assemble it first",
        _ if bytes.starts_with(b"version https://git-lfs") => "it is a Git LFS pointer; run `git lfs pull`",
        _ => "it does not start with `\\0asm`",
    }))
}
