//! The Google Ads API as governed tools: read an account, apply changes, undo them.
