//! Sources, tables and figures, and the check of a draft against them.
