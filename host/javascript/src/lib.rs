//! The built-in JavaScript interpreter, and the preparation of scripts for it.
