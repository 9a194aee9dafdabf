//! The compiler's process: WebAssembly on stdin, native code on stdout.

use std::io::{self, Read, Write};
use std::process::exit;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wasmtime::Engine;

use crate::compiler::INVALID_CODE;
use crate::engines::Layout;
use crate::{os, preview1};

/// The header of a core module. A component's has another version.
const CORE_MODULE: &[u8] = b"\0asm\x01\0\0\0";

/// Call this before anything else when the first argument is [`crate::COMPILE_COMMAND`].
pub fn compile_child_main() -> ! {
    if let Err(error) = serve() {
        eprintln!("{error:#}");
        exit(INVALID_CODE);
    }
    exit(0)
}

fn serve() -> Result<()> {
    let numbers: Vec<u64> = std::env::args().skip(2).map(|number| number.parse()).collect::<Result<_, _>>()?;
    let [memory, seconds, is_interpreter] = numbers[..] else { bail!("this command is for Stepwell's own use") };
    // The parent kills this process on time, unless it is killed first itself.
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(seconds.saturating_add(2)));
        exit(1)
    });
    os::limit_own_memory(memory).context("cannot limit the compiler's memory")?;

    let mut code = Vec::new();
    io::stdin().read_to_end(&mut code)?;
    if code.starts_with(CORE_MODULE) {
        code = preview1::adapt(&code).context("it is a core module, but not a valid WASI preview-1 command")?;
    }
    let engine = Engine::new(Layout::of_this_process().config().wasm_component_model_async(is_interpreter != 0))?;
    let compiled = engine.precompile_component(&code).map_err(|error| error.context("it is not valid WebAssembly"))?;
    let mut stdout = io::stdout().lock();
    stdout.write_all(&compiled)?;
    Ok(stdout.flush()?)
}
