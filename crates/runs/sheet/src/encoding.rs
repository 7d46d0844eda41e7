//! Text in a legacy code page that the user has named.

use std::str::FromStr;

use crate::Format;

/// A code page, by one of the names that the web gives it, such as `windows-1252` or `shift_jis`.
#[derive(Clone, Copy, Debug)]
pub struct Encoding(&'static encoding_rs::Encoding);

/// A name that is no code page's.
#[derive(Debug, thiserror::Error)]
#[error("no code page has this name; try windows-1252, windows-1251, shift_jis, gbk or euc-kr")]
pub struct UnknownEncoding;

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())
            .map(Self)
            .ok_or(UnknownEncoding)
    }
}

impl Encoding {
    /// A text file as UTF-8. A byte order mark overrides the code page, and any other kind of file stays as it is.
    /// So does text that the code page cannot read, which `open` then refuses unless it is UTF-8.
    pub fn to_utf8(self, bytes: Vec<u8>) -> Vec<u8> {
        if crate::is_zip(&bytes) || Format::of(&bytes).is_some() {
            return bytes;
        }
        match self.0.decode(&bytes) {
            (text, _, false) => text.into_owned().into_bytes(),
            (_, _, true) => bytes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_code_page_is_decoded() {
        let western: Encoding = "windows-1252".parse().unwrap();
        assert_eq!(western.to_utf8(b"K\xF6ln".to_vec()), "Köln".as_bytes());
        let japanese: Encoding = "shift_jis".parse().unwrap();
        assert!(crate::open(&japanese.to_utf8(b"a,b\n\x93\xFF,1".to_vec())).is_err());
        assert!("klingon".parse::<Encoding>().is_err());
    }
}
