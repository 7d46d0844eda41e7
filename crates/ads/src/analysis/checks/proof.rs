//! Which terms and themes are proven not to convert.

use hashbrown::HashSet;
use itertools::Itertools;

use super::top;
use crate::analysis::data::{Baseline, Metrics, Term, Terms, Theme};
use crate::analysis::stats::{self, MIN_EXPECTED};

/// The most themes, and the most terms, that one audit blocks.
const MAX_BLOCKED: usize = 40;

/// What has been shown not to convert.
pub struct Waste<'t> {
    pub themes: Vec<(&'t Theme, Vec<&'t Term>)>,
    pub terms: Vec<&'t Term>,
    pub covered: HashSet<u32>,
}

impl<'t> Waste<'t> {
    /// Blocking takes more than a high cost, for which a lower bid is the cure: having no conversion must be beyond
    /// chance for the money spent and for the clicks too. So the p-value is the larger of the two.
    pub fn new(terms: &'t Terms, baseline: &'t Baseline) -> Self {
        let has_clicks = baseline.usual.clicks > 0.0;
        let p_value = |metrics: Metrics, by_rate: f64| {
            let expected = baseline.comparison.expected(metrics).min(if has_clicks { by_rate } else { f64::MAX });
            (expected >= MIN_EXPECTED).then(|| if metrics.converts() { 1.0 } else { (-expected).exp() })
        };
        let of_term = |term: &Term| p_value(term.metrics, term.expected_by_rate);
        let of_theme = |theme: &Theme| p_value(theme.metrics, theme.expected_by_rate).filter(|_| !theme.is_family());
        let family = terms.generic().filter_map(of_term).chain(baseline.themes.all.iter().filter_map(of_theme));
        let cutoff = stats::discovery_cutoff(family);
        let passes = |p: Option<f64>| p.is_some_and(|p| stats::passes(p, cutoff));

        let mut waste = Self { themes: Vec::new(), terms: Vec::new(), covered: HashSet::new() };
        let proven = baseline.themes.all.iter().filter(|theme| passes(of_theme(theme)));
        // Of two with the same terms, the shorter is the cause: “jobs”, not “plumber jobs”.
        let proven = proven
            .sorted_by(|a, b| b.metrics.cost.total_cmp(&a.metrics.cost).then(a.words().len().cmp(&b.words().len())));
        for theme in proven.take(25 * MAX_BLOCKED) {
            // A word is not guilty for the company it keeps: what is left of it must fail the test too.
            let mut members = terms.generic_holding(theme.words());
            members.retain(|term| !waste.covered.contains(&term.id()));
            let left =
                p_value(members.iter().map(|it| it.metrics).sum(), members.iter().map(|it| it.expected_by_rate).sum());
            if passes(left) && waste.themes.len() < MAX_BLOCKED && baseline.themes.is_specific(theme) {
                waste.covered.extend(members.iter().map(|term| term.id()));
                waste.themes.push((theme, members));
            }
        }
        let proven = terms.generic().filter(|term| passes(of_term(term)) && !waste.covered.contains(&term.id()));
        waste.terms = top(proven, MAX_BLOCKED, |term| term.metrics.cost);
        waste.covered.extend(waste.terms.iter().map(|term| term.id()));
        waste
    }

    /// Whether much of `cost`, the spend of `members`, is this waste under another name.
    pub fn explains<'m>(&self, members: impl IntoIterator<Item = &'m Term>, cost: f64) -> bool {
        let covered = members.into_iter().filter(|term| self.covered.contains(&term.id()));
        covered.map(|term| term.metrics.cost).sum::<f64>() > cost / 4.0
    }
}
