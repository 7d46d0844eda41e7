//! Light tasks that code can answer without a model.
