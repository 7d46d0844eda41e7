//! Decides a call from its governance, its caller and its arguments.
