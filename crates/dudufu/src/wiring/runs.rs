//! The engine of runs, with its agents and tools.
