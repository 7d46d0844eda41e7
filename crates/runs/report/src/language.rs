//! One language's words, and its way of writing numbers and dates.

use std::collections::BTreeSet;

use dudufu_evidence::{CheckedItem, Span};
use dudufu_text::{Hinted, Locale, closest};
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::civil::Date;

/// A language file: tables of texts.
pub(crate) type Tables = IndexMap<String, IndexMap<String, String>>;

/// The tables that take any key. The others have a fixed set.
const OPEN_TABLES: [&str; 4] = ["currencies", "columns", "glossary", "plain"];

/// Keeps a sign on the left of its digits in text that runs from the right.
const LEFT_TO_RIGHT_MARK: &str = "\u{200e}";

/// The built-in file of the words that every page has.
pub(crate) fn page_file(locale: Locale) -> &'static str {
    match locale {
        Locale::En => include_str!("../languages/en.toml"),
        Locale::Zh => include_str!("../languages/zh.toml"),
        Locale::De => include_str!("../languages/de.toml"),
        Locale::Es => include_str!("../languages/es.toml"),
        Locale::Ja => include_str!("../languages/ja.toml"),
        Locale::Ar => include_str!("../languages/ar.toml"),
    }
}

/// The words of one language.
pub(crate) struct Language {
    pub locale: Locale,
    tables: Tables,
}

impl Language {
    /// The words of the page, and those of a trade's built-in file.
    #[expect(
        clippy::expect_used,
        reason = "the files are embedded, and tests read each of them"
    )]
    pub fn built_in(locale: Locale, trade_file: &str) -> Self {
        let mut language = Self {
            locale,
            tables: Tables::new(),
        };
        for file in [page_file(locale), trade_file] {
            language.take(&toml::from_str(file).expect("a built-in language file"));
        }
        language
    }

    /// Takes these texts in place of its own.
    pub fn take(&mut self, tables: &Tables) {
        for (name, texts) in tables {
            let own = self.tables.entry(name.clone()).or_default();
            own.extend(texts.clone());
        }
    }

    /// Refuses a correction that names an unknown text, or that would lose or invent a figure.
    pub fn check(&self, corrections: &Tables) -> Result<(), Hinted> {
        for (table, texts) in corrections {
            if OPEN_TABLES.contains(&table.as_str()) {
                continue;
            }
            let known = self.tables.get(table);
            let known = known.ok_or_else(|| Hinted::new(format!("there is no table [{table}]")))?;
            for (key, text) in texts {
                let Some(original) = known.get(key) else {
                    let error = Hinted::new(format!("[{table}] has no text `{key}`"));
                    return Err(match closest(key, known.keys().map(String::as_str)) {
                        Some(meant) => error.hint(format!("did you mean `{meant}`?")),
                        None => error,
                    });
                };
                if !fits(table, key, text, original) {
                    let message = format!("`{key}` in [{table}] lacks a part, or has one too many");
                    return Err(Hinted::new(message).hint(format!("it replaces “{original}”")));
                }
            }
        }
        Ok(())
    }

    pub fn get(&self, table: &str, key: &str) -> Option<&str> {
        self.tables.get(table)?.get(key).map(String::as_str)
    }

    /// A table's keys with their texts.
    pub fn entries(&self, table: &str) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.tables.get(table).into_iter().flatten();
        texts.map(|(key, text)| (key.as_str(), text.as_str()))
    }

    /// A text of the page itself.
    pub fn page<'a>(&'a self, key: &'a str) -> &'a str {
        self.get("page", key).unwrap_or(key)
    }

    /// Its BCP 47 tag.
    pub fn tag(&self) -> &'static str {
        match self.locale {
            Locale::Zh => "zh-Hans",
            locale => locale.code(),
        }
    }

    /// The value of HTML's `dir`.
    pub fn direction(&self) -> &'static str {
        if self.locale.is_right_to_left() {
            "rtl"
        } else {
            "ltr"
        }
    }

    fn format(&self, key: &str) -> &str {
        self.get("format", key).unwrap_or_default()
    }

    fn fill(&self, key: &str, values: &[(&str, &str)]) -> String {
        let text = |span| match span {
            Span::Text(text) => text,
            Span::Figure(name) => {
                let value = values.iter().find(|(known, _)| *known == name);
                value.map_or("", |(_, value)| *value)
            }
        };
        let spans = CheckedItem::spans(self.format(key));
        spans.into_iter().map(text).collect()
    }

    /// Respells a number as the evidence check shows it, such as `-$1,234.50` or `+12.5%`. Other text stays as it is.
    pub fn number(&self, shown: &str, currency: Option<&str>) -> String {
        let unsigned = shown.trim_start_matches(['-', '+']);
        let sign = shown.strip_suffix(unsigned).unwrap_or_default();
        let bare = unsigned.trim_end_matches('%');
        let digits = bare.trim_start_matches(|first: char| !first.is_ascii_digit());
        let symbol = bare.strip_suffix(digits).unwrap_or_default();
        let is_money = ["$", "€", "£", "¥"].contains(&symbol) || symbol.ends_with('\u{a0}');
        let is_digits = |character: char| character.is_ascii_digit() || ",.".contains(character);
        if digits.is_empty() || !digits.chars().all(is_digits) || !(is_money || symbol.is_empty()) {
            return shown.to_owned();
        }
        let respelt = |character: char| match character {
            ',' => self.format("group").to_owned(),
            '.' => self.format("decimal").to_owned(),
            digit => digit.to_string(),
        };
        let number: String = digits.chars().map(respelt).collect();
        let mut written = match symbol {
            "" if bare != unsigned => self.fill("percent", &[("number", &number)]),
            "" => number,
            _ => {
                let code = currency.unwrap_or_else(|| code_of(symbol));
                let symbol = self.get("currencies", code).unwrap_or(symbol);
                let money = self.fill("money", &[("number", &number), ("currency", symbol)]);
                money.trim().to_owned()
            }
        };
        written.insert_str(0, sign);
        if !sign.is_empty() && self.locale.is_right_to_left() {
            written.insert_str(0, LEFT_TO_RIGHT_MARK);
        }
        written
    }

    /// Respells `2026-10-05` or `2026-10-01 – 2026-10-31`. Other text stays as it is.
    pub fn dates(&self, text: &str) -> String {
        let Some((from, to)) = days_of(text) else {
            return text.to_owned();
        };
        if from == to {
            self.date("day", to, from)
        } else if is_month(from, to) {
            self.date("month", to, from)
        } else if from.first_of_month() == to.first_of_month() {
            self.date("days", to, from)
        } else {
            let [first, last] = match from.year() == to.year() {
                true => ["first_day", "last_day"],
                false => ["day", "day"],
            };
            let [from, to] = [(first, from), (last, to)].map(|(key, day)| self.date(key, day, day));
            self.fill("range", &[("from", &from), ("to", &to)])
        }
    }

    /// The same, short enough for an axis.
    pub fn short_dates(&self, text: &str) -> String {
        match days_of(text) {
            Some((from, to)) if is_month(from, to) => self.date("short_month", from, from),
            Some((from, _)) => self.date("short_day", from, from),
            None => text.to_owned(),
        }
    }

    fn date(&self, key: &str, day: Date, first: Date) -> String {
        let mut months = self.format("months").split(',');
        let month = months.nth(usize::from(day.month().unsigned_abs()) - 1);
        let month = month.unwrap_or_default().trim();
        let values = [
            ("year", day.year().to_string()),
            ("month", month.to_owned()),
            ("mon", month.chars().take(3).collect()),
            ("m", day.month().to_string()),
            ("day", day.day().to_string()),
            ("first", first.day().to_string()),
        ];
        let values = values.iter().map(|(name, value)| (*name, value.as_str()));
        self.fill(key, &values.collect_vec())
    }
}

/// The currency that the evidence check writes with this sign or code.
fn code_of(symbol: &str) -> &str {
    match symbol {
        "$" => "USD",
        "€" => "EUR",
        "£" => "GBP",
        "¥" => "JPY",
        code => code.trim(),
    }
}

fn days_of(text: &str) -> Option<(Date, Date)> {
    let day = |text: &str| {
        Date::strptime("%Y-%m-%d", text)
            .ok()
            .filter(|_| text.len() == 10)
    };
    let (from, to) = text.split_once(" – ").unwrap_or((text, text));
    Some((day(from)?, day(to)?))
}

fn is_month(from: Date, to: Date) -> bool {
    from.day() == 1 && to == from.last_of_month()
}

/// Whether `text` can stand in for `original`. A date may be written with any of its parts.
fn fits(table: &str, key: &str, text: &str, original: &str) -> bool {
    let date_parts = BTreeSet::from(["year", "month", "mon", "m", "day", "first"]);
    match (table, key) {
        ("format", "months") => text.split(',').count() == 12,
        ("format", "decimal") => !text.is_empty(),
        (
            "format",
            "day" | "days" | "first_day" | "last_day" | "month" | "short_day" | "short_month",
        ) => !placeholders(text).is_empty() && placeholders(text).is_subset(&date_parts),
        ("format", _) => placeholders(text) == placeholders(original),
        _ => placeholders(text) == placeholders(original) && !text.trim().is_empty(),
    }
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    let name = |span| match span {
        Span::Figure(name) => Some(name),
        Span::Text(_) => None,
    };
    CheckedItem::spans(text)
        .into_iter()
        .filter_map(name)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_writes_numbers_and_dates_in_its_own_way() {
        let written = Locale::ALL.map(|locale| {
            let language = Language::built_in(locale, "");
            let parts = [
                language.number("€1,234.50", Some("EUR")),
                language.number("SAR\u{a0}80.00", Some("SAR")),
                language.number("-12.5%", None),
                language.dates("2026-10-01 – 2026-10-31"),
                language.dates("2026-10-05 – 2026-10-11"),
            ];
            parts.join(" | ").replace('\u{a0}', " ")
        });
        let expected = [
            "€1,234.50 | SAR 80.00 | -12.5% | October 2026 | 5–11 October 2026",
            "€1,234.50 | SAR 80.00 | -12.5% | 2026年10月 | 2026年10月5日至11日",
            "1.234,50 € | 80,00 SAR | -12,5 % | Oktober 2026 | 5.–11. Oktober 2026",
            "1.234,50 € | 80,00 SAR | -12,5 % | octubre de 2026 | 5–11 de octubre de 2026",
            "€1,234.50 | SAR 80.00 | -12.5% | 2026年10月 | 2026年10月5日～11日",
            "1,234.50 يورو | 80.00 ر.س | \u{200e}-12.5% | أكتوبر 2026 | 5 – 11 أكتوبر 2026",
        ];
        assert_eq!(written, expected);
    }

    #[test]
    fn a_name_is_not_taken_for_a_number_or_a_date() {
        let german = Language::built_in(Locale::De, "");
        for name in ["Store 1,2", "A4.5", "2026-10", "2026-10-01 sale", "-", ""] {
            assert_eq!(german.dates(&german.number(name, None)), name);
        }
    }

    #[test]
    fn every_language_has_every_text_of_the_page() {
        let english = Language::built_in(Locale::En, "");
        for locale in Locale::ALL {
            let language = Language::built_in(locale, "");
            english.check(&language.tables).unwrap();
            language.check(&english.tables).unwrap();
        }
    }
}
