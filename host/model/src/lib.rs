//! Packages, plans and events: parsed and checked, never run.
