//! Reads CSV files and workbooks as people save them.
//!
//! `open` gives a file's sheets, and a `Sheet` gives its rows. `sources` and `source_as_typed` turn any file into what a
//! draft can cite, and `unpack` opens a zip file of such files.

mod encoding;
mod error;
mod format;
mod number;
mod package;
mod plain;
mod rows;
mod separator;
mod source;
mod workbook;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};

pub use encoding::{Encoding, UnknownEncoding};
pub use error::Error;
pub use format::Format;
pub use number::{Notation, Number};
use package::is_zip;
pub use package::{Member, unpack};
pub use rows::{Row, Rows};
pub use source::{has_extension, open_named, source_as_typed, sources};

/// The largest file that is read. Ten million rows of a report take about 1.2 GB.
pub const MAX_BYTES: u64 = 2 << 30;
/// The most columns that a sheet may have. The widest real exports have a few hundred.
pub const MAX_COLUMNS: usize = 2_000;

/// A CSV file, or one sheet of a workbook.
pub struct Sheet<'a> {
    /// The sheet's name in its workbook.
    pub name: Option<String>,
    text: Cow<'a, str>,
    separator: u8,
}

impl Sheet<'_> {
    /// Whether it is of a workbook, which stores numbers and not their spelling.
    pub fn is_of_workbook(&self) -> bool {
        self.name.is_some()
    }

    /// Whether semicolons separate its cells, as spreadsheets write them where the decimal mark is a comma.
    pub fn has_semicolons(&self) -> bool {
        self.separator == b';'
    }
}

/// The sheets that hold anything. The content decides the format, not the file's name.
pub fn open(bytes: &[u8]) -> Result<Vec<Sheet<'_>>, Error> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let mut sheets = if is_zip(bytes) {
        workbook::sheets(bytes)?
    } else {
        vec![separator::sheet(decode(bytes)?)]
    };
    sheets.retain(|sheet| !sheet.text.trim().is_empty());
    if sheets.is_empty() {
        Err(Error::Empty)
    } else {
        Ok(sheets)
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    if let Some(format) = Format::of(bytes) {
        return Err(Error::OtherFormat(format));
    }
    let is_marked = encoding_rs::Encoding::for_bom(bytes).is_some();
    dudufu_text::decode(bytes).map_err(|error| match is_marked {
        true => Error::Damaged { line: error.line },
        false => Error::NotUtf8 { line: error.line },
    })
}

/// A file's bytes, unless it is past the limit.
///
/// Of a file in a format that is not read, such as an image, it gives only the start, from which `open` names the format.
/// A file with a byte order mark is given as UTF-8 with that mark, so that a UTF-16 export is never in memory twice.
pub fn read_file(path: &std::path::Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    (&mut file)
        .take(format::HEAD_BYTES as u64)
        .read_to_end(&mut bytes)?;
    if Format::of(&bytes).is_some() {
        return Ok(bytes);
    }
    let size = file.metadata()?.len();
    if size > MAX_BYTES {
        return Err(io::Error::other(dudufu_text::Hinted::from(Error::TooLarge)));
    }
    if encoding_rs::Encoding::for_bom(&bytes).is_none() {
        file.read_to_end(&mut bytes)?;
        return Ok(bytes);
    }
    let mut text = Vec::with_capacity(size as usize);
    text.extend("\u{FEFF}".as_bytes());
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes.as_slice().chain(&mut file))
        .read_to_end(&mut text)?;
    // The decoder writes this for a damaged character, so `open` gets the file's own bytes to judge.
    if memchr::memmem::find(&text, "\u{FFFD}".as_bytes()).is_some() {
        text.clear();
        file.rewind()?;
        file.read_to_end(&mut text)?;
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_marked_file_is_read_as_marked_utf_8() {
        let text = format!("\u{FEFF}{}", "東京\t😀\n".repeat(5000));
        let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, text.clone().into_bytes()] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(file.path(), bytes).unwrap();
            assert_eq!(super::read_file(file.path()).unwrap(), text.as_bytes());
        }
    }

    #[test]
    fn damaged_utf_16_is_refused_from_disk_as_it_is_from_memory() {
        let start = "\u{FEFF}Term\tCost\ntent\t5\n".encode_utf16();
        let start: Vec<u8> = start.flat_map(u16::to_le_bytes).collect();
        let (half_a_pair, half_a_unit, replacement) = (b"\x3D\xD8a\0", b"a", b"\xFD\xFF");
        for (end, is_damaged) in [
            (&half_a_pair[..], true),
            (&half_a_unit[..], true),
            (&replacement[..], false),
        ] {
            let bytes = [&start, end].concat();
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(file.path(), &bytes).unwrap();
            let with_code_page = "gbk".parse::<super::Encoding>().unwrap();
            let from_disk = super::read_file(file.path()).unwrap();
            for bytes in [from_disk, with_code_page.to_utf8(bytes.clone()), bytes] {
                let error = super::open(&bytes).err().map(|error| error.to_string());
                let expected = is_damaged.then_some("line 3 has a damaged character");
                assert_eq!(error.as_deref(), expected);
            }
        }
    }
}
