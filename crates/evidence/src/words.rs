//! Messages in both of the languages that dudufu speaks.

use serde::{Deserialize, Serialize};

/// A check's result does not depend on who reads it, so it carries both languages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    pub en: String,
    pub zh: String,
}

macro_rules! words {
    ($en:literal, $zh:literal $(, $($argument:tt)*)?) => {
        $crate::Words { en: format!($en $(, $($argument)*)?), zh: format!($zh $(, $($argument)*)?) }
    };
}
pub(crate) use words;
