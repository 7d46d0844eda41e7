//! The tables of an account, whether they came from an export or the API.
