//! The changes that a deliverable can propose.
