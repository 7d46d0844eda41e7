//! Names for new campaigns. Google refuses one that is in use, and Editor would merge the two campaigns.

use dudufu_ads_model::trade::VOCABULARY;
use dudufu_evidence::TypedText;
use dudufu_text::Lang;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::language_name;
use super::plan::CampaignWords;
use crate::places::Area;

/// A launch in more places is named after its market.
const MAX_NAMED_PLACES: usize = 2;
/// One for each hexadecimal digit. Without vowels they spell no word.
const MARK_LETTERS: &str = "BCDFGHJKMNPRSTWZ";
const MARK_LENGTH: usize = 4;

/// As in "Search - Tokyo, Yokohama - Japanese - エアコン修理 - KTBW". The letters at the end come from the run's id, so two
/// launches differ though neither knows of the other. A name that the task asks for is kept as it is.
pub fn name(run: &Run, words: &CampaignWords, areas: &[Area]) -> String {
    let stem = match &words.name {
        Some(name) if run.task.contains(name) => return name.clone(),
        Some(name) => name.clone(),
        None => {
            let mut themes = words.ad_groups.iter().map(|group| group.name.as_str());
            let place = place(run, areas);
            let parts = [
                Some("Search"),
                place.as_deref(),
                Some(language_name(&words.language, Lang::En)),
                themes.find(|theme| is_plain(theme)),
            ];
            parts.into_iter().flatten().join(" - ")
        }
    };
    let digits = run
        .id
        .chars()
        .filter_map(|digit| digit.to_digit(16))
        .take(MARK_LENGTH);
    let mark: String = digits
        .filter_map(|digit| MARK_LETTERS.chars().nth(digit as usize))
        .collect();
    format!("{stem} - {mark}")
}

/// A launch that could not be placed is named after no place.
fn place(run: &Run, areas: &[Area]) -> Option<String> {
    if areas.is_empty() {
        return None;
    }
    let names: Option<Vec<&String>> = areas
        .iter()
        .map(|area| area.place()?.path.first())
        .collect();
    let named = names.filter(|names| (1..=MAX_NAMED_PLACES).contains(&names.len()));
    let named = named
        .map(|names| names.iter().join(", "))
        .filter(|names| is_plain(names));
    named.or_else(|| Some(run.market.as_ref()?.name.clone()))
}

/// Every item of a campaign repeats its name, and a number in it, even in words, would need a source in each.
pub fn is_plain(text: &str) -> bool {
    !text.contains(char::is_numeric) && TypedText::read(text, &VOCABULARY).numbers.is_empty()
}
