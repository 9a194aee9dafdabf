//! Control flow: order, errors, variables, loops, handlers, retries and stops.
