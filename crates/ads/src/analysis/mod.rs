//! Statistics over account tables, as tools that any agent can call.
