//! Keywords that take most of a campaign's money, or that convert at too high a cost.

use dudufu_text::Bilingual;
use itertools::Itertools;

use super::{Check, Outcome, SHOWN, ad_groups, check, is_material, remedy, top};
use crate::compare::Comparison;
use crate::data::{Account, Group, Report, Row, group_by};
use crate::finding::{Finding, Place};
use crate::needs::Needs;
use crate::vocabulary::VOCABULARY;
use crate::workings::Behind;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "K7",
        "keywords",
        dominant_keywords,
        "A keyword that takes most of a campaign",
        "占据广告系列大部分花费的关键字",
    ),
    check(
        "K8",
        "keywords",
        expensive_keywords,
        "Keywords that convert at too high a cost",
        "转化成本过高的关键字",
    ),
];

/// A keyword is named when it takes this share of a campaign that has a few of them.
const DOMINANT: f64 = 0.5;
const LEAST_KEYWORDS: usize = 4;

/// A search terms report names the keyword that matched, so it serves where there is no keywords report.
fn keyword_report<'r, 'a>(account: &'r Account<'a>) -> Result<&'r Report<'a>, Needs> {
    let report = account
        .report(Kind::Keywords)
        .or_else(|_| account.report(Kind::SearchTerms));
    report
        .ok()
        .filter(|it| it.has(col::KEYWORD))
        .ok_or(Needs::report(Kind::Keywords))
}

fn expensive_keywords<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = keyword_report(account)?;
    let peers = account.peers(report)?;
    let named = report
        .settled()
        .iter()
        .filter(|row| !row.text(col::KEYWORD).is_empty());
    let keywords = group_by(named, |row| (row.campaign(), row.text(col::KEYWORD)));
    let comparison = Comparison::new(keywords.values().map(|rows| peers.tally(rows)));
    let worse_groups = ad_groups::proven_worse(account);
    // One that never converts is paused by another check, if the keywords report is there to show it.
    let is_candidate = |rows: &Group| {
        (rows.metrics.converts() || !report.is_of(Kind::Keywords)) && peers.tally(rows).is_weak()
    };
    let is_enabled = |row: &Row| !matches!(row.text(col::STATUS), "paused" | "removed");
    let weak = keywords.iter().filter(|(_, rows)| is_candidate(rows));
    let weak = top(weak, 4 * SHOWN, |(_, rows)| peers.tally(rows).waste()).into_iter();
    let findings = weak.filter_map(|(&(_, keyword), rows)| {
        let judged = peers.judge(account, rows.iter().filter(is_enabled));
        let is_its_group = judged
            .rows
            .iter()
            .all(|row| worse_groups.contains(&row.place()));
        if is_its_group || !judged.tally.is_weak() || !is_material(account, judged.tally.waste()) {
            return None;
        }
        if !comparison.is_costly(judged.tally) {
            let what = Bilingual::new("Keyword “{subject}”", "关键字“{subject}”");
            return Some(Finding::watch(what, keyword, &judged, comparison));
        }
        let finding = Finding::new(Place::Proven)
            .name("subject", keyword)
            .compared(&judged, comparison)
            .says(
                "The keyword “{subject}” took {spent} for {outcome}, against {yardstick}.",
                "关键字“{subject}”花费 {spent}，{outcome}，而{yardstick}。",
            )
            .action(
                "Look into the keyword “{subject}”: {cost} for {outcome}, against {yardstick}.",
                "请检查关键字“{subject}”：花费 {cost}，{outcome}，而{yardstick}。",
            );
        Some(finding.remedy(remedy::for_ad_group(account, &judged.rows)))
    });
    Ok(findings.take(3).collect_vec())
}

fn dominant_keywords<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = keyword_report(account)?;
    let peers = account.peers(report).unwrap_or_default();
    let campaigns = report.campaigns().iter().filter(|(name, rows)| {
        rows.metrics.cost >= report.settled().metrics.cost / 10.0
            && account.present(name).serves()
            && !VOCABULARY.is_brand_campaign(name)
    });
    let finding = |(&name, all): (&&'a str, &Group<'a>)| {
        let mut keywords = group_by(all.iter(), |row: Row<'a>| row.text(col::KEYWORD));
        keywords.retain(|keyword, rows| !keyword.is_empty() && rows.metrics.cost > 0.0);
        let (keyword, rows) = keywords.first()?;
        if keywords.len() < LEAST_KEYWORDS
            || rows.metrics.cost < DOMINANT * all.metrics.cost
            || account.running(rows.iter()).rows.is_empty()
        {
            return None;
        }
        let rest: Group = all
            .iter()
            .filter(|row| row.text(col::KEYWORD) != *keyword)
            .collect();
        let tally = peers.tally(rows);
        let result = |it: &Group| {
            let count = if account.campaigns().sell(all.iter()) {
                it.metrics.value
            } else {
                it.metrics.conversions
            };
            count / it.metrics.cost
        };
        let chance = crate::stats::p_differ(
            (rows.metrics.conversions, rows.metrics.cost),
            (rest.metrics.conversions, rest.metrics.cost),
        );
        let is_dear = tally.costs_over(1.1) && result(&rest) > 1.5 * result(rows) && chance < 0.05;
        let finding = Finding::new(Place::Glance)
            .name("subject", keyword)
            .name("campaign", account.name_of(name))
            .rows(rows)
            .rows_as("rest_", &rest)
            .of_total(Behind::new(all))
            .stake(tally.waste())
            .says_if(
                report.is_of(Kind::Keywords),
                "The keyword “{subject}” takes {share}% of the keyword spend in {campaign}.",
                "关键字“{subject}”占 {campaign} 关键字花费的 {share}%。",
            )
            .says_if(
                !report.is_of(Kind::Keywords),
                "The keyword “{subject}” takes {share}% of the listed spend in {campaign}.",
                "关键字“{subject}”占 {campaign} 已列出花费的 {share}%。",
            )
            .says_if(
                all.metrics.converts(),
                "It brought {outcome}, and the rest brought {rest_outcome}.",
                "它{outcome}，其余部分{rest_outcome}。",
            )
            .action_if(
                is_dear,
                "Look into the keyword “{subject}”: it takes {share}% of the spend in {campaign} for {outcome}, while the rest brought {rest_outcome}.",
                "请检查关键字“{subject}”：它占 {campaign} 花费的 {share}%，{outcome}，而其余部分{rest_outcome}。",
            );
        let remedy = remedy::for_ad_group(account, rows);
        Some(finding.advice(remedy.en, remedy.zh))
    };
    Ok(campaigns.filter_map(finding).take(2).collect())
}
