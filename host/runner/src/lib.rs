//! A request in, a recorded run out.
