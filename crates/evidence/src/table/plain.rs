//! Any grid of text as a table.

use super::{Column, Table, TableError, TextBuilder};

impl Table {
    /// A table of cells as they were typed. A figure reads `$ 1,452.4`, `(207)` or `21.0%` as a number when it
    /// needs one. Short rows are padded; a blank or repeated heading gets its position, as in `column 3`.
    pub fn plain<Row>(header: &[impl AsRef<str>], rows: impl IntoIterator<Item = Row>) -> Result<Self, TableError>
    where
        Row: IntoIterator<Item: AsRef<str>>,
    {
        let mut builders = vec![TextBuilder::coded(); header.len()];
        for row in rows {
            let mut cells = row.into_iter();
            for builder in &mut builders {
                builder.push(cells.next().as_ref().map_or("", |cell| cell.as_ref().trim()));
            }
        }
        let columns = header.iter().zip(builders).map(|(name, cells)| Column::text(name.as_ref(), cells.finish()));
        Self::new(columns.collect())
    }
}
