//! The browser console, where people steer runs and approve calls.
