//! Plans a launch in a new market or business line.
