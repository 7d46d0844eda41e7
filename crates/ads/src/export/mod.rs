//! Reads the files that Google Ads and Google Ads Editor export.
