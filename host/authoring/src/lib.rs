//! For those who write packages: new projects, the task interface, and test cases.

mod bundle;
mod cases;
mod expect;
mod scaffold;
mod stand_ins;

pub use bundle::{Bundle, Existing, interface_text};
pub use cases::{Case, Suite, Tester, Verdict};
pub use expect::Mismatch;
pub use scaffold::{LANGUAGES, Language};
