//! Serves the gate over MCP and REST, and turns credentials into a caller.
