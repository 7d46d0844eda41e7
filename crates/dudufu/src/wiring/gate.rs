//! The ledger and the gate.
