//! Tools that collect: web search, pages, knowledge base, skills and input files.
