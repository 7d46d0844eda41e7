//! Which variety of Arabic a text is in, judged by marker words. Where they do not settle it, it says so.

use std::collections::HashMap;
use std::sync::LazyLock;

use dudufu_text::{Script, fold, words};
use itertools::Itertools;

const STANDARD: &str = "MSA";
const DIALECTS: [&str; 3] = ["Gulf", "Egyptian", "other"];
const UNDETERMINED: &str = "undetermined";
/// A marker's vote, which the varieties that use it share evenly. A hint has half.
const VOTE: usize = 12;
/// The points that make a text Standard Arabic. Each standard marker gives one, and formal prose gives them all.
const STANDARD_POINTS: usize = 2;
/// What a word of speech and a hint cost of those points. A long article may quote a few.
const SPOKEN_COST: usize = 5;
const HINT_COST: usize = 2;
/// Fewer words, as in a search, read the same in every variety.
const FEWEST_PLAIN_WORDS: usize = 8;
const ARTICLES: [&str; 5] = ["ال", "وال", "بال", "فال", "لل"];

struct Marker {
    /// The tags of the varieties that use it.
    varieties: Vec<&'static str>,
    /// Whether Standard Arabic has the same word or form in another sense.
    is_hint: bool,
}

#[derive(Default)]
struct Markers {
    words: HashMap<String, Marker>,
    /// What a word starts and ends with.
    patterns: Vec<(String, String, Marker)>,
}

static MARKERS: LazyLock<Markers> = LazyLock::new(|| {
    let mut markers = Markers::default();
    let lines = include_str!("dialect-markers.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    for (tags, list) in lines.filter_map(|line| line.split_once(':')) {
        for word in fold(list).split_whitespace() {
            let marker = Marker {
                varieties: tags.trim_start_matches('?').split(' ').collect(),
                is_hint: tags.starts_with('?'),
            };
            match word.split_once('*') {
                Some((start, end)) => {
                    markers
                        .patterns
                        .push((start.to_owned(), end.to_owned(), marker))
                }
                None => drop(markers.words.insert(word.to_owned(), marker)),
            }
        }
    }
    markers
});

impl Markers {
    fn find(&self, word: &str) -> Option<&Marker> {
        let fits = |(start, end, _): &&(String, String, Marker)| {
            let middle = word
                .strip_prefix(start.as_str())
                .and_then(|rest| rest.strip_suffix(end.as_str()));
            middle.is_some_and(|middle| middle.chars().count() >= 2)
        };
        let by_pattern = || self.patterns.iter().find(fits).map(|(.., marker)| marker);
        self.words.get(word).or_else(by_pattern)
    }
}

/// The variety of Arabic that a text's words point to.
pub fn tag(text: &str) -> &'static str {
    let folded = fold(text);
    let words = words(&folded);
    let marker = |word: &&str| {
        MARKERS
            .find(word)
            .or_else(|| MARKERS.find(word.strip_prefix('و')?))
    };
    let found = words.iter().unique().filter_map(marker).collect_vec();
    let standard = found
        .iter()
        .filter(|it| it.varieties.contains(&STANDARD))
        .count();
    let hints = found.iter().filter(|it| it.is_hint).count();
    let spoken = found.len() - standard - hints;
    let points = standard + usize::from(is_formal(&words)) * STANDARD_POINTS;
    let costs = spoken * SPOKEN_COST + hints * HINT_COST + usize::from(is_chat(text));
    if points >= costs + STANDARD_POINTS {
        return STANDARD;
    }
    if spoken == 0 && points > 0 {
        return UNDETERMINED;
    }
    let votes = |dialect: &'static str| {
        let own = found.iter().filter(|it| it.varieties.contains(&dialect));
        let vote = |it: &&Marker| VOTE / it.varieties.len() / if it.is_hint { 2 } else { 1 };
        own.map(vote).sum::<usize>()
    };
    let mut dialects = DIALECTS.map(|dialect| (votes(dialect), dialect));
    dialects.sort_unstable();
    let [_, (second, _), (first, dialect)] = dialects;
    if first > second {
        dialect
    } else {
        UNDETERMINED
    }
}

/// Whether it has the marks of a message: an emoji, a stretched letter, an exclamation or a question.
fn is_chat(text: &str) -> bool {
    let is_mark = |mark| matches!(mark, '!' | '?' | '؟' | '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}');
    let is_stretched =
        |(count, letter): (usize, char)| count > 2 && Script::of(letter) == Some(Script::Arabic);
    text.chars().any(is_mark) || text.chars().dedup_with_count().any(is_stretched)
}

/// Written prose, such as a shop's page, is mostly nouns, and a quarter of its words or more have the article.
fn is_formal(words: &[&str]) -> bool {
    let is_definite = |word: &&&str| ARTICLES.iter().any(|article| word.starts_with(article));
    words.len() >= FEWEST_PLAIN_WORDS && words.iter().filter(is_definite).count() * 4 >= words.len()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn markers_decide_and_their_absence_does_not() {
        for (text, expected) in [
            ("ابغى فني مكيفات الحين", "Gulf"),
            ("عايز أصلّح التكييف دلوقتى", "Egyptian"),
            ("بدي صلح المكيف", "other"),
            ("هذه هي الخدمة التي نقدمها في الرياض", "MSA"),
            (
                "شركة صيانة المكيفات في الرياض. غسيل الوحدات وتعبئة الفريون مع الضمان",
                "MSA",
            ),
            ("مبيشتغلش التكييف", "Egyptian"),
            ("تصليح مكيفات الرياض", "undetermined"),
            (
                "يتم تركيب المكيفات بتقنية حديثة مع الضمان، ونقدم أفضل الخدمات في الرياض",
                "MSA",
            ),
            ("عم نعمل شي حلو", "other"),
            ("ابغى ده", "undetermined"),
            ("هذه الخدمة التي مش موجودة", "undetermined"),
        ] {
            assert_eq!(tag(text), expected, "{text}");
        }
    }

    /// Prints the figures that the documentation gives. The rules were chosen without the even rows, counted from 1.
    #[test]
    fn precision_and_coverage_on_labelled_tweets() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../../../shared/data/dialect/test.jsonl");
        let Ok(lines) = std::fs::read_to_string(path) else {
            return println!("skipped: the dialect data is absent");
        };
        let labels = [
            ("msa", "MSA"),
            ("gulf", "Gulf"),
            ("egypt", "Egyptian"),
            ("levant", "other"),
        ];
        let tagged: Vec<(&str, bool)> = lines
            .lines()
            .skip(1)
            .step_by(2)
            .map(|line| {
                let row: serde_json::Value = serde_json::from_str(line).unwrap();
                let tag = tag(row["text"].as_str().unwrap());
                (
                    tag,
                    labels.contains(&(row["dialect"].as_str().unwrap(), tag)),
                )
            })
            .collect();
        for (_, label) in labels {
            let given: Vec<_> = tagged.iter().filter(|(tag, _)| *tag == label).collect();
            println!(
                "{label}: {} right of {}",
                given.iter().filter(|(_, right)| *right).count(),
                given.len()
            );
        }
        let answered = tagged
            .iter()
            .filter(|(tag, _)| *tag != UNDETERMINED)
            .count();
        let right = tagged.iter().filter(|(_, right)| *right).count();
        println!("all: {right} right of {answered}, in {} rows", tagged.len());
        assert!(right * 100 >= answered * 58 && answered * 100 >= tagged.len() * 40);
    }
}
