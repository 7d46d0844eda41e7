//! The project registry, markets, skills and knowledge base, as data.
