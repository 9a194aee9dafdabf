//! The private interfaces of `interpreter.wit`. A script controls all that its interpreter passes here, so they
//! trust their caller no more than the public ones do.

mod exact;
mod rows;
mod script;
mod text;
mod urls;

use std::time::Duration;

use stepwell_model::{Failure, Reason};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

pub use script::{Module, Script};

use crate::host::Host;

mod bindings {
    wasmtime::component::bindgen!({
        path: "src/interpreter/interpreter.wit",
        interfaces: "
            import stepwell:interpreter/script;
            import stepwell:interpreter/exact;
            import stepwell:interpreter/text;
            import stepwell:interpreter/urls;
        ",
        imports: {
            "stepwell:interpreter/exact.query": async | trappable,
            "stepwell:interpreter/exact.execute": async | trappable,
            "stepwell:interpreter/exact.transact": async | trappable,
            "stepwell:interpreter/exact.[method]cursor.next": async | trappable,
            "stepwell:interpreter/exact.read-rows": async | trappable,
            "stepwell:interpreter/exact.write-rows": async | trappable,
            "stepwell:interpreter/exact.reject-row": async | trappable,
            default: trappable,
        },
        with: {
            "stepwell:interpreter/exact.cursor": stepwell_access::sql::Cursor,
            "stepwell:interpreter/text.decoder": super::text::Decoder,
        },
    });

    pub use stepwell::interpreter::{exact, script, text, urls};
}

/// The most input for a call that makes the host allocate a multiple of it.
const MOST_INPUT: usize = 4 << 20;

pub fn link(linker: &mut Linker<Host>) -> Result<()> {
    bindings::script::add_to_linker::<_, HasSelf<_>>(linker, |host| host)?;
    bindings::exact::add_to_linker::<_, HasSelf<_>>(linker, |host| host)?;
    bindings::text::add_to_linker::<_, HasSelf<_>>(linker, |host| host)?;
    bindings::urls::add_to_linker::<_, HasSelf<_>>(linker, |host| host)?;
    script::link_module_loader(linker)?;
    linker.instance("wasi:clocks/monotonic-clock@0.3.0")?.func_wrap_concurrent("wait-for", |_, (nanoseconds,)| {
        Box::pin(async move {
            // JavaScript's event loop relies on this never being ready at once: the guest then runs all of its
            // promise jobs before it takes the result.
            match nanoseconds {
                0 => tokio::task::yield_now().await,
                _ => tokio::time::sleep(Duration::from_nanos(nanoseconds)).await,
            }
            Ok(())
        })
    })
}

fn check_size(what: &str, bytes: usize) -> Result<(), Failure> {
    if bytes > MOST_INPUT {
        return Err(Failure::new(Reason::Limit, format!("{what} is longer than {} MiB", MOST_INPUT >> 20)));
    }
    Ok(())
}
