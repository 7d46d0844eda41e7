//! Markdown, with the workings of every figure at its end.

use dudufu_evidence::CheckedItem;
use dudufu_text::Lang;
use itertools::Itertools;

use crate::Report;
use crate::outline::{self, Block, Shape};
use crate::wording::{self, Headings, line};

struct Document {
    paragraphs: Vec<String>,
    /// For each item so far that has figures or quotes, where they come from.
    workings: Vec<String>,
    lang: Lang,
    headings: Headings,
}

impl Report<'_> {
    /// The report as Markdown.
    pub fn markdown(&self) -> String {
        let lang = self.lang;
        let paragraphs = vec![format!("# {}", escape(self.task)), escape(&self.byline())];
        let mut document = Document {
            paragraphs,
            workings: Vec::new(),
            lang,
            headings: Headings::new(lang),
        };
        document
            .paragraphs
            .extend(self.settings_line().as_deref().map(escape));
        if self.approved
            && let Some(verdict) = self.verdict
        {
            document.paragraphs.push(format!("`{}`", line(verdict)));
        }
        document.paragraphs.extend(
            self.warnings()
                .iter()
                .map(|warning| format!("> {}", escape(warning))),
        );
        // First, so that a reader who is shown only the start of a long report still sees it.
        let cautions = self.cautions.iter().map(|caution| escape(caution));
        document.list(Headings::new(lang).cautions, cautions);
        for section in outline::sections(self.items) {
            document
                .paragraphs
                .extend(section.title.map(|title| format!("## {}", escape(title))));
            section
                .blocks
                .iter()
                .for_each(|block| document.block(block));
        }
        let gaps = outline::gaps(self.not_checked)
            .into_iter()
            .map(|(needs, gaps)| {
                format!(
                    "**{}**: {}",
                    escape(needs),
                    gaps.into_iter()
                        .map(|gap| escape(&wording::gap(gap)))
                        .join("; ")
                )
            });
        let cited = self.cited().into_iter();
        let cited = cited.map(|source| {
            format!(
                "**{}**: {}",
                escape(source.id),
                escape(&self.describe(source))
            )
        });
        let Headings {
            not_checked,
            skipped,
            sources,
            workings,
            ..
        } = Headings::new(lang);
        document.list(not_checked, gaps);
        document.list(skipped, self.skipped.iter().map(|skipped| escape(skipped)));
        document.list(sources, cited);
        let notes = std::mem::take(&mut document.workings);
        document.list(workings, notes.into_iter());
        document.paragraphs.join("\n\n") + "\n"
    }
}

impl Document {
    fn list(&mut self, title: &str, entries: impl Iterator<Item = String>) {
        let list = entries.map(|entry| format!("- {entry}")).join("\n");
        if !list.is_empty() {
            self.paragraphs.extend([format!("## {title}"), list]);
        }
    }

    /// The item's source tag, and the number of its workings.
    fn cite(&mut self, item: &CheckedItem) -> String {
        let tag = wording::tag(item, self.lang);
        let workings = wording::workings(item, self.lang);
        if workings.is_empty() {
            return tag;
        }
        let number = self.workings.len() + 1;
        self.workings.push(format!(
            "**†{number}**{}",
            workings
                .iter()
                .map(|working| format!("\n  - {}", escape(working)))
                .join("")
        ));
        format!("{tag} †{number}")
    }

    fn block(&mut self, block: &Block) {
        self.paragraphs
            .extend(block.title.map(|title| format!("### {}", escape(title))));
        let text = match block.shape {
            Shape::Table(_) => self.table(block),
            _ => block
                .items
                .iter()
                .zip(1..)
                .map(|(item, number)| {
                    self.entry(item, (block.shape == Shape::Actions).then_some(number))
                })
                .join("\n"),
        };
        self.paragraphs.push(text);
    }

    fn entry(&mut self, item: &CheckedItem, number: Option<usize>) -> String {
        let marker = number.map_or_else(|| "-".to_owned(), |number| format!("{number}."));
        let marks = Some(wording::marks(item, self.lang))
            .filter(|marks| !marks.is_empty())
            .map(|marks| format!("*({marks})*"));
        let cells = item
            .cells
            .keys()
            .zip(wording::cells(item, self.lang))
            .map(|(heading, cell)| format!("{}: **{}**", escape(heading), escape(&cell)));
        let text = cells
            .chain(
                item.written_text
                    .as_ref()
                    .map(|_| escape(&wording::note(item, self.lang))),
            )
            .join(" · ");
        [Some(marker), marks, Some(text), Some(self.cite(item))]
            .into_iter()
            .flatten()
            .join(" ")
    }

    fn table(&mut self, block: &Block) -> String {
        let lang = self.lang;
        let has_notes = block.has_notes();
        let has_marks = block
            .items
            .iter()
            .any(|item| !wording::marks(item, lang).is_empty());
        let mut columns = block.columns();
        let extra = [
            has_notes.then_some(self.headings.note),
            has_marks.then_some(self.headings.standing),
            Some(self.headings.source),
        ];
        columns.extend(extra.into_iter().flatten().map(|heading| (heading, false)));
        let mut rows = vec![
            columns
                .iter()
                .map(|(heading, _)| escape(heading))
                .join(" | "),
            columns
                .iter()
                .map(|&(_, is_number)| if is_number { "--:" } else { "---" })
                .join(" | "),
        ];
        for item in &block.items {
            let extra = [
                has_notes.then(|| wording::note(item, lang)),
                has_marks.then(|| wording::marks(item, lang)),
            ];
            let cells = wording::cells(item, lang)
                .chain(extra.into_iter().flatten())
                .map(|cell| escape(&cell));
            rows.push(cells.chain([self.cite(item)]).join(" | "));
        }
        rows.iter().map(|row| format!("| {row} |")).join("\n")
    }
}

/// Keeps text from becoming markup, and leaves alone what could not: `unit_price`, `[REWORK: format]`.
fn escape(text: &str) -> String {
    let characters = line(text).chars().collect_vec();
    let mut escaped = String::new();
    for (position, &character) in characters.iter().enumerate() {
        let previous = position.checked_sub(1).and_then(|at| characters.get(at));
        let next = characters.get(position + 1);
        let both = |is: fn(&char) -> bool| previous.is_some_and(is) && next.is_some_and(is);
        let is_markup = match character {
            '\\' | '`' | '|' | '~' | '<' => true,
            '*' => !both(|beside| *beside == ' '),
            '_' => !both(|beside| beside.is_alphanumeric()),
            '(' | '[' | ':' => previous == Some(&']'),
            '&' => next.is_some_and(|next| next.is_alphabetic() || *next == '#'),
            '#' | '>' => previous.is_none(),
            '-' | '+' => {
                previous.is_none()
                    && !next.is_some_and(|next| next.is_alphanumeric() || *next == '$')
            }
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(character);
    }
    escaped
}
