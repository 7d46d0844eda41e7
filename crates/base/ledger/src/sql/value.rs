//! Values on their way to and from the database.

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use crate::{Error, Result, time};

/// A value bound to a statement.
#[derive(Clone, Copy, Debug)]
pub enum Param<'a> {
    Null,
    Int(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// A value read from a row.
pub enum Cell {
    Null,
    Int(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl From<&Param<'_>> for Cell {
    fn from(param: &Param) -> Self {
        match *param {
            Param::Null => Self::Null,
            Param::Int(number) => Self::Int(number),
            Param::Text(text) => Self::Text(text.to_owned()),
            Param::Bytes(bytes) => Self::Bytes(bytes.to_owned()),
        }
    }
}

/// A row, read from left to right.
pub struct Row(std::vec::IntoIter<Cell>);

impl Row {
    pub fn new(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }

    pub fn cells(&self) -> &[Cell] {
        self.0.as_slice()
    }

    pub fn take<T: FromCell>(&mut self) -> Result<T> {
        self.0
            .next()
            .and_then(T::from_cell)
            .ok_or_else(|| Error::damaged("a column has the wrong type"))
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        Ok(self
            .take::<Option<String>>()?
            .map(|text| serde_json::from_str(&text))
            .transpose()?)
    }
}

/// A type that a column can be read as.
pub trait FromCell: Sized {
    fn from_cell(cell: Cell) -> Option<Self>;
}

macro_rules! from_cell {
    ($($type:ty: $pattern:pat => $value:expr,)*) => {$(
        impl FromCell for $type {
            fn from_cell(cell: Cell) -> Option<Self> {
                if let $pattern = cell { $value } else { None }
            }
        }
    )*};
}

from_cell! {
    i64: Cell::Int(number) => Some(number),
    u64: Cell::Int(number) => number.try_into().ok(),
    u16: Cell::Int(number) => number.try_into().ok(),
    bool: Cell::Int(number) => Some(number != 0),
    Timestamp: Cell::Int(number) => Some(time::stamp(number)),
    String: Cell::Text(text) => Some(text),
    Vec<u8>: Cell::Bytes(bytes) => Some(bytes),
    blake3::Hash: Cell::Bytes(bytes) => blake3::Hash::from_slice(&bytes).ok(),
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: Cell) -> Option<Self> {
        if let Cell::Null = cell {
            Some(None)
        } else {
            T::from_cell(cell).map(Some)
        }
    }
}

macro_rules! into_param {
    ($($value:ident: $type:ty => $param:expr,)*) => {$(
        impl<'a> From<$type> for Param<'a> {
            fn from($value: $type) -> Self {
                $param
            }
        }
    )*};
}

into_param! {
    number: i64 => Self::Int(number),
    number: u64 => Self::Int(number.try_into().unwrap_or(i64::MAX)),
    number: u16 => Self::Int(number.into()),
    flag: bool => Self::Int(flag.into()),
    time: Timestamp => Self::Int(time.as_millisecond()),
    text: &'a str => Self::Text(text),
    text: &'a String => Self::Text(text),
    bytes: &'a [u8] => Self::Bytes(bytes),
    hash: &'a blake3::Hash => Self::Bytes(hash.as_bytes()),
    cell: &'a Cell => match cell {
        Cell::Null => Self::Null,
        Cell::Int(number) => Self::Int(*number),
        Cell::Text(text) => Self::Text(text),
        Cell::Bytes(bytes) => Self::Bytes(bytes),
    },
}

impl<T: Into<Self>> From<Option<T>> for Param<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
