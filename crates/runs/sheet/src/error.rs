//! Why a file cannot be read as a sheet.

use dudufu_text::Hinted;

use crate::MAX_COLUMNS;

/// What is wrong with a file. `Error::hint` says what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the file is empty")]
    Empty,
    #[error("it is larger than the limit of 2 GiB")]
    TooLarge,
    #[error("it has more than {MAX_COLUMNS} columns")]
    TooWide,
    #[error("row {row} is longer than the limit of 1 MiB")]
    RowTooLong { row: usize },
    #[error("line {line} is not UTF-8 text")]
    NotUtf8 { line: usize },
    #[error("line {line} has a damaged character")]
    Damaged { line: usize },
    #[error("it is {0}")]
    OtherFormat(crate::Format),
    #[error("it is not a readable .xlsx workbook or .zip file ({0})")]
    BrokenZip(String),
    #[error("it unpacks to more than the limit of 1 GiB")]
    UnpacksTooLarge,
    #[error("row {row}: a quotation mark opens a cell and is never closed")]
    OpenQuote { row: usize },
    #[error("row {row} has {found} cells, and the header has {expected}")]
    Uneven {
        row: usize,
        found: usize,
        expected: usize,
    },
    #[error(transparent)]
    Table(#[from] dudufu_evidence::TableError),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::Empty | Self::Damaged { .. } | Self::BrokenZip(_) => "download it again",
            Self::TooLarge => "export a shorter period, or a part of the data at a time",
            Self::RowTooLong { .. } => {
                "look for a quotation mark that is never closed, or download the file again"
            }
            Self::NotUtf8 { .. } => {
                "save the file again as UTF-8 (in Excel: \"CSV UTF-8\"), or name its code page, as in `--encoding windows-1252`"
            }
            Self::OtherFormat(format) => format.hint(),
            Self::UnpacksTooLarge => "download the report as CSV",
            Self::OpenQuote { .. } => "remove it, or download the file again",
            Self::Uneven { .. } => {
                "the file may be cut off, or a cell holds the separator without quotation marks around it"
            }
            Self::TooWide | Self::Table(_) => return None,
        })
    }

    pub(crate) fn broken_zip(cause: impl std::fmt::Display) -> Self {
        Self::BrokenZip(cause.to_string())
    }
}

impl From<Error> for Hinted {
    fn from(error: Error) -> Self {
        Self {
            hint: error.hint().map(str::to_owned),
            message: error.to_string(),
        }
    }
}
