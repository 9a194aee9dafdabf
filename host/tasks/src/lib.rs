//! The kinds of task: joins the engine, the sandbox and access.
