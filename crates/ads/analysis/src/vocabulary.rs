//! Words with a meaning for search-term checks, from `vocabulary.toml`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::phrase::Phrase;
use super::profile::CampaignType;

#[expect(
    clippy::expect_used,
    reason = "the file is embedded, and every test of the audit reads it"
)]
pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("vocabulary.toml")).expect("vocabulary.toml"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub stop_words: Vec<Phrase>,
    brand_names: Vec<Phrase>,
    generic_names: Vec<Phrase>,
    rival_names: Vec<Phrase>,
    reach_names: Vec<Phrase>,
    offline_names: Vec<Phrase>,
    passing_names: Vec<Phrase>,
    learning_stems: Vec<String>,
    budget_stems: Vec<String>,
    limit_stems: Vec<String>,
    firm_words: Vec<Phrase>,
    question_words: Vec<Phrase>,
    type_names: IndexMap<String, Vec<Phrase>>,
    buying_words: Vec<Phrase>,
    filler_words: Vec<Phrase>,
    pub company_suffixes: Vec<Phrase>,
    pub intents: Vec<Intent>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Intent {
    pub en: String,
    pub zh: String,
    pub words: Vec<Phrase>,
    #[serde(default)]
    pub unless: Vec<Phrase>,
    /// Those of `words` that may also name a kind of the product.
    #[serde(default)]
    pub ambiguous: Vec<Phrase>,
}

impl Vocabulary {
    /// Whether it has only words such as “services”, which any trade uses and which name nothing.
    pub fn is_filler(&self, phrase: &Phrase) -> bool {
        let is_listed = |word: &String| {
            self.filler_words
                .iter()
                .any(|filler| filler.words.contains(word))
        };
        phrase.words.iter().all(is_listed)
    }

    /// Whether a campaign or ad group is named for bidding on rivals' names.
    pub fn is_about_rivals(&self, name: &str) -> bool {
        let name = Phrase::new(name);
        self.rival_names.iter().any(|word| name.contains(word))
    }

    /// Whether a campaign is named for being seen, as in “Demand Gen - Awareness”.
    pub fn is_about_reach(&self, name: &str) -> bool {
        let name = Phrase::new(name);
        self.reach_names.iter().any(|word| name.contains(word))
    }

    /// Whether a campaign is named for results that no tag records, as in “PMax_StoreVisit”.
    pub fn is_about_offline_results(&self, name: &str) -> bool {
        let name = Phrase::new(&with_spaces(name));
        self.offline_names.iter().any(|word| name.contains(word))
    }

    /// Whether a campaign is named for an occasion or a trial, and so is meant to end, as in “PMax_BlackFriday”.
    pub fn is_passing(&self, name: &str) -> bool {
        let name = Phrase::new(&with_spaces(name));
        self.passing_names.iter().any(|word| name.contains(word))
    }

    /// Whether a status, or a reason for one, says that bidding is learning.
    pub fn says_learning(&self, status: &str) -> bool {
        let status = status.to_lowercase();
        self.learning_stems.iter().any(|stem| status.contains(stem))
    }

    /// Whether a status, or one reason for it, says that the budget limits the campaign.
    pub fn says_budget_limits(&self, status: &str) -> bool {
        let status = status.to_lowercase();
        let has = |stems: &[String]| stems.iter().any(|stem| status.contains(stem));
        has(&self.budget_stems) && has(&self.limit_stems)
    }

    /// Whether a search has a word that is common in firms' names, such as “clinic”.
    pub fn hints_at_firm(&self, search: &Phrase) -> bool {
        let mut words = self.firm_words.iter().chain(&self.company_suffixes);
        words.any(|word| search.contains(word))
    }

    /// Whether a search asks a question or asks to buy, and so is for a need and not for a firm.
    pub fn states_need(&self, search: &Phrase) -> bool {
        let mut words = self.question_words.iter().chain(&self.buying_words);
        words.any(|word| search.contains(word))
    }

    /// The campaign type that a name such as “PMax - Shoes” gives away.
    pub fn type_in_name(&self, name: &str) -> CampaignType {
        let name = Phrase::new(&name.replace('_', " "));
        let found = self
            .type_names
            .iter()
            .find(|(_, words)| words.iter().any(|word| name.contains(word)));
        found.map_or(CampaignType::Unknown, |(word, _)| CampaignType::parse(word))
    }

    pub fn could_be_name(&self, phrase: &Phrase) -> bool {
        !self
            .filler_words
            .iter()
            .any(|filler| phrase.contains(filler))
            && !self
                .buying_words
                .iter()
                .any(|common| phrase.contains(common) || common.contains(phrase))
    }

    pub fn is_brand_campaign(&self, name: &str) -> bool {
        let name = Phrase::new(&with_spaces(name));
        let holds = |words: &[Phrase]| words.iter().any(|word| name.contains(word));
        holds(&self.brand_names) && !holds(&self.generic_names)
    }
}

/// `BrandSearch_US` as `Brand Search US`.
fn with_spaces(name: &str) -> String {
    let mut spaced = String::new();
    // A product's ™ would otherwise fold to the “TM” of a brand campaign.
    for character in name
        .chars()
        .map(|it| if "_™".contains(it) { ' ' } else { it })
    {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_campaign_name_tells_brand_from_generic() {
        let brand = [
            "US_Brand_Exact",
            "Search_TM_01",
            "Trademark terms",
            "BrandSearch",
            "SEM | Brand | EX",
            "[Pesquisa] Institucional",
            "Поиск | Бренд",
        ];
        for name in brand {
            assert!(VOCABULARY.is_brand_campaign(name), "{name}");
        }
        let generic = [
            "Non-Brand | Repairs",
            "NonBrand",
            "Brandy glasses",
            "Search_NTM_01",
            "Non-TM",
            "PMax (brand excluded)",
            "Search sin marca",
            "Comfy™ pillows",
            "Trademark registration",
        ];
        for name in generic {
            assert!(!VOCABULARY.is_brand_campaign(name), "{name}");
        }
    }
}
