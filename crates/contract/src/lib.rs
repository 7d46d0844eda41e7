//! Compiles OpenAPI with ACC declarations into a catalog of tools.
