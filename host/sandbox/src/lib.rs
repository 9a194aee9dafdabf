//! Compiles, caches and runs WebAssembly tasks within their limits.
