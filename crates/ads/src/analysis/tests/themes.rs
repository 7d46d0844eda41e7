use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::analysis::data::{Group, Part, Terms, Themes};

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pruning_loses_no_theme_that_reaches_the_floor(
        rows in proptest::collection::btree_map("[a-e]( [a-e]){0,5}", 1..50_u32, 1..60),
        floor in 1..150_u32,
    ) {
        let mut plain = BTreeMap::<String, Vec<u32>>::new();
        for (term, &cost) in &rows {
            let words = term.split(' ').collect_vec();
            for run in (1..=3).flat_map(|length| words.windows(length)).unique() {
                plain.entry(run.join(" ")).or_default().push(cost);
            }
        }
        let plain = plain.into_iter().filter(|(_, costs)| costs.len() > 1).map(|(run, costs)| (run, costs.iter().sum()));
        let expected: BTreeMap<String, u32> = plain.filter(|&(_, cost)| cost >= floor).collect();

        let csv = rows.iter().map(|(term, cost)| format!("{term},{cost}\n")).join("");
        let run = run([source("search_terms", "", &format!("search_term,cost\n{csv}"))]);
        let parts = Part::all(&run.sources);
        let terms = Terms::new(&parts[0].rows().collect::<Group>(), &[]);
        let themes = Themes::new(&terms, floor.into());
        let found = themes.all.iter().map(|it| (terms.phrase(it.words()).words.join(" "), it.metrics.cost as u32));
        prop_assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
    }
}
