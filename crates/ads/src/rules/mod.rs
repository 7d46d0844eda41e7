//! The rules that ad text, keywords and changes must follow.
