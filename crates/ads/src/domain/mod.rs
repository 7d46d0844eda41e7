//! What the protocol needs to know about Google Ads.
