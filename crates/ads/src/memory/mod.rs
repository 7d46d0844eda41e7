//! What a project remembers from week to week.
