//! A column of text: one arena, and a code for each row when values repeat.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Strings stored end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Arena {
    pub text: String,
    pub ends: Vec<u32>,
}

impl Arena {
    #[inline]
    pub fn start(&self, index: usize) -> usize {
        index
            .checked_sub(1)
            .and_then(|previous| self.ends.get(previous))
            .map_or(0, |&end| end as usize)
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        self.ends
            .get(index)
            .and_then(|&end| self.text.get(self.start(index)..end as usize))
            .unwrap_or_default()
    }

    /// `Table::new` refuses an arena too long for these offsets.
    #[inline]
    pub fn push(&mut self, value: &str) {
        self.text.push_str(value);
        self.ends.push(self.text.len() as u32);
    }
}

/// An empty cell is the empty string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    pub(crate) arena: Arena,
    pub(crate) codes: Option<Vec<u32>>,
}

impl Texts {
    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.codes.as_ref().map_or(self.arena.ends.len(), Vec::len)
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The text in a row, which is empty past the last.
    #[inline]
    pub fn get(&self, row: usize) -> &str {
        self.value(self.code(row))
    }

    /// The text of each row, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Each row's place among `values`, if the column is coded.
    pub fn codes(&self) -> Option<&[u32]> {
        self.codes.as_deref()
    }

    /// The row's place among `values`: in a column that is not coded, the row itself.
    #[inline]
    pub fn code(&self, row: usize) -> u32 {
        self.codes.as_ref().map_or(row as u32, |codes| {
            codes.get(row).copied().unwrap_or(u32::MAX)
        })
    }

    /// The text that a code stands for.
    #[inline]
    pub fn value(&self, code: u32) -> &str {
        self.arena.get(code as usize)
    }

    /// The distinct values of a coded column in order of first appearance, or else every row's.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.arena.ends.len()).map(|index| self.arena.get(index))
    }

    /// A code for the value in each of these rows, equal where the values are, and a number that all codes are below.
    pub(crate) fn codes_of(&self, rows: &[u32]) -> (Vec<u32>, usize) {
        if self.codes.is_some() {
            let codes = rows.iter().map(|&row| self.code(row as usize));
            return (codes.collect(), self.values().len());
        }
        // The table holds codes and no text, which keeps it small enough for the processor's cache.
        let hasher = RandomState::default();
        let mut known = HashTable::<u32>::with_capacity(rows.len());
        let mut first_rows: Vec<u32> = Vec::new();
        let code = |&row: &u32| {
            let value = self.get(row as usize);
            let value_of = |code: &u32| {
                let row = first_rows.get(*code as usize);
                row.map_or("", |&row| self.get(row as usize))
            };
            let entry = known.entry(
                hasher.hash_one(value),
                |code| value_of(code) == value,
                |code| hasher.hash_one(value_of(code)),
            );
            let next = first_rows.len() as u32;
            let code = *entry.or_insert(next).get();
            first_rows.extend((code == next).then_some(row));
            code
        };
        let codes = rows.iter().map(code).collect();
        (codes, first_rows.len())
    }

    /// Rewrites each distinct value once. Values that become the same share a code.
    pub fn map_values(&self, mut rewrite: impl FnMut(&str) -> String) -> Self {
        let mut builder = TextBuilder::coded();
        let new: Vec<u32> = self
            .values()
            .map(|value| builder.intern(&rewrite(value)))
            .collect();
        let codes = (0..self.len()).map(|row| {
            new.get(self.code(row) as usize)
                .copied()
                .unwrap_or_default()
        });
        Self {
            arena: builder.texts.arena,
            codes: Some(codes.collect()),
        }
    }
}

/// Collects into a coded column.
impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(values: I) -> Self {
        let mut builder = TextBuilder::coded();
        values
            .into_iter()
            .for_each(|value| builder.push(value.as_ref()));
        builder.finish()
    }
}

/// Fill one builder for each chunk of a file, then `append` them in order: the result is the same.
#[derive(Clone, Debug)]
pub struct TextBuilder {
    texts: Texts,
    known: HashTable<u32>,
    hasher: RandomState,
}

impl TextBuilder {
    /// A builder for values that seldom repeat, such as free text.
    pub fn plain() -> Self {
        Self {
            texts: Texts::default(),
            known: HashTable::new(),
            hasher: RandomState::default(),
        }
    }

    /// A builder for values that repeat, such as the names of regions.
    pub fn coded() -> Self {
        Self {
            texts: Texts {
                arena: Arena::default(),
                codes: Some(Vec::new()),
            },
            ..Self::plain()
        }
    }

    #[inline]
    pub fn push(&mut self, value: &str) {
        if self.texts.codes.is_none() {
            return self.texts.arena.push(value);
        }
        let code = self.intern(value);
        self.texts.codes.get_or_insert_default().push(code);
    }

    /// Adds the rows of another builder.
    pub fn append(&mut self, other: Self) {
        let Texts { arena, codes } = &other.texts;
        match (self.texts.codes.is_some(), codes) {
            (true, Some(codes)) => {
                let ours: Vec<u32> = other
                    .texts
                    .values()
                    .map(|value| self.intern(value))
                    .collect();
                let recoded = codes
                    .iter()
                    .map(|&code| ours.get(code as usize).copied().unwrap_or_default());
                self.texts.codes.get_or_insert_default().extend(recoded);
            }
            (false, None) => {
                let base = self.texts.arena.text.len() as u32;
                self.texts.arena.text.push_str(&arena.text);
                self.texts
                    .arena
                    .ends
                    .extend(arena.ends.iter().map(|end| end.wrapping_add(base)));
            }
            _ => other.texts.iter().for_each(|value| self.push(value)),
        }
    }

    /// The finished column.
    pub fn finish(self) -> Texts {
        self.texts
    }

    fn intern(&mut self, value: &str) -> u32 {
        let Self {
            texts: Texts { arena, .. },
            known,
            hasher,
        } = self;
        let hash = hasher.hash_one(value);
        if let Some(&code) = known.find(hash, |&code| arena.get(code as usize) == value) {
            return code;
        }
        let code = arena.ends.len() as u32;
        arena.push(value);
        known.insert_unique(hash, code, |&code| {
            hasher.hash_one(arena.get(code as usize))
        });
        code
    }
}
