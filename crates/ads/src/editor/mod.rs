//! A change plan as a file for Google Ads Editor.
