//! The one gate: validate, decide, record, dispatch.
