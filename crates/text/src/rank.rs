//! BM25 over documents that are already split into terms.
