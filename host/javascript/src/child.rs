//! Parses a large source in a child process, which can be capped: the source on stdin, the result on stdout.

use std::io::{self, Write};
use std::process::{Command, Stdio, exit};

use crate::prepare::{Parsed, on_stack};

/// The first argument with which the binary must call [`parse_child_main`].
pub const PARSE_COMMAND: &str = "__parse";
const MODULE_FLAG: &str = "module";

const STACK: usize = 32 << 20;
const MEMORY: u64 = 512 << 20;
const SECONDS: u64 = 10;

pub fn parse(source: &str, is_module: bool) -> io::Result<Parsed> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg(PARSE_COMMAND)
        .args(is_module.then_some(MODULE_FLAG))
        .env_remove("RUST_BACKTRACE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // If the child stops reading, it has failed, which shows below.
        stdin.write_all(source.as_bytes()).ok();
    }
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let limits = format!("the parser has {} MiB and {SECONDS} seconds", MEMORY >> 20);
        return Err(io::Error::other(format!("it is nested too deeply or is too large: {limits}")));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Call this before anything else when the first argument is [`PARSE_COMMAND`].
pub fn parse_child_main() -> ! {
    exit(serve().is_err().into())
}

fn serve() -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        for (resource, most) in [(Resource::Core, 0), (Resource::Data, MEMORY), (Resource::Cpu, SECONDS)] {
            let most = Some(getrlimit(resource).current.unwrap_or(most).min(most));
            setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
    }
    let is_module = std::env::args().nth(2).is_some_and(|flag| flag == MODULE_FLAG);
    let parsed = on_stack(STACK, &io::read_to_string(io::stdin())?, is_module)?;
    let mut stdout = io::stdout().lock();
    stdout.write_all(&serde_json::to_vec(&parsed)?)?;
    stdout.flush()
}
