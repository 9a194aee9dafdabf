//! The record of runs.
