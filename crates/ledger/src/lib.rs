//! Durable records: calls, approvals, keys, runs, sources and the audit chain.
