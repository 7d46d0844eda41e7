//! The Google Ads client and its tools.
