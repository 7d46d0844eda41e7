//! What stands at the top of a report: its title, its client, and the settings in force.

use dudufu_ads_analysis::brief::{CAMPAIGN, CLIENT};
use dudufu_ads_analysis::client_report::{Cadence, client_language, language_file, text};
use dudufu_ads_analysis::{CLIENT_REPORT, brand_words};
use dudufu_ads_model::change::Amount;
use dudufu_ads_model::period::Period;
use dudufu_ads_model::trade::{Advertiser, Job, RunTargets};
use dudufu_evidence::show_money;
use dudufu_workflow::{Cover, Letterhead, Run};
use itertools::Itertools;

/// The letterhead of an agency that has set nothing.
pub const LETTERHEAD: Letterhead = Letterhead::new(language_file);

pub fn of(run: &Run) -> Cover {
    let mut abouts = run.sources.values().map(|source| &source.about);
    let written = abouts.rfind(|it| {
        it.analysis
            .as_ref()
            .is_some_and(|it| it.tool == CLIENT_REPORT)
    });
    let period = written.and_then(Period::of);
    Cover {
        title: Some(text(title(run, period), run.lang)),
        client: client(run),
        period: period.map(|days| days.to_string()),
        settings: settings(run),
        // A draft that a model wrote has no translation.
        client_language: written.map(|_| client_language(run)),
        missed_language: Advertiser::of(run)
            .report_language
            .filter(|language| written.is_none() && *language != run.lang.into()),
    }
}

/// The key of the title. A client's report is monthly or weekly only if its days are about a month or a week.
fn title(run: &Run, period: Option<Period>) -> &'static str {
    let cadence = Cadence::of(&run.task);
    match Job::of(run) {
        Job::ClientReport if period.is_some_and(|it| !cadence.suits(it)) => "title_other",
        Job::ClientReport if cadence == Cadence::Weekly => "title_weekly",
        Job::ClientReport => "title_monthly",
        Job::Audit | Job::StrategyReview => "title_audit",
        Job::ExplainChange => "title_change",
        Job::Pacing => "title_pacing",
        Job::Launch => "title_launch",
        _ => "title_other",
    }
}

/// The setting's name for the client, or the registry's, or else the project's own.
fn client(run: &Run) -> Option<String> {
    let named = run
        .settings
        .get(CLIENT)
        .or(Advertiser::of(run).client_name.as_ref());
    let of_project = || {
        let project = run.project.as_ref()?;
        let called = project
            .notes
            .iter()
            .find_map(|note| note.strip_prefix("called "));
        Some(called.unwrap_or(&project.name).to_owned())
    };
    named.cloned().or_else(of_project)
}

fn settings(run: &Run) -> Vec<(String, String)> {
    let targets = RunTargets::of(run);
    let currency = targets
        .currency
        .as_deref()
        .or_else(|| RunTargets::account_currency(run));
    let money = |amount| show_money(amount, currency);
    // The brand plays no part in a period's totals.
    let brand = match Job::of(run) {
        Job::ClientReport => String::new(),
        _ => brand_words(run).into_iter().unique().join(", "),
    };
    let settings = [
        (
            "setting_campaign",
            run.settings
                .get(CAMPAIGN)
                .filter(|name| *name != "*")
                .cloned(),
        ),
        ("setting_cpa", targets.cpa.map(money)),
        (
            "setting_roas",
            targets.roas.map(|ratio| Amount(ratio).as_percent()),
        ),
        ("setting_budget", targets.monthly_budget.map(money)),
        ("setting_brand", (!brand.is_empty()).then_some(brand)),
    ];
    let in_force = settings
        .into_iter()
        .filter_map(|(key, value)| Some((text(key, run.lang), value?)));
    in_force.collect()
}
