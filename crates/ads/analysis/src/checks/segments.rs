//! Networks, devices, hours and regions that do worse than the rest of their own campaigns.

use dudufu_text::{Bilingual, say};
use hashbrown::HashSet;
use itertools::Itertools;

use super::settings::switch;
use super::{Check, Outcome, check, is_material, is_worth_watching, networks, remedy, top};
use crate::compare::Comparison;
use crate::data::{Account, Entity, Judged, Peers, Report, Row, group_by};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::output::of_choice;
use crate::profile::Lever;
use dudufu_ads_model::change::Setting;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "S2",
        "audiences",
        partners,
        "Search partners doing worse",
        "搜索网络合作伙伴效果较差",
    ),
    check(
        "S4",
        "audiences",
        segments,
        "Devices, hours or regions doing worse",
        "效果较差的设备、时段或地区",
    ),
];

const SPLITS: [(&str, Bilingual); 4] = [
    (col::DEVICE, Bilingual::new("Device", "设备")),
    (col::HOUR, Bilingual::new("Hour", "时段")),
    (col::DAY_OF_WEEK, Bilingual::new("Weekday", "星期")),
    (col::LOCATION, Bilingual::new("Region", "地区")),
];

/// A segment is reported when it costs this many times what it earned.
const WORSE: f64 = 1.25;

fn split<'a>(account: &Account<'a>, column: &str) -> Result<(Report<'a>, Peers<'a>), Needs> {
    let report = account.segmented(column);
    require(!report.parts.is_empty(), Needs::SEGMENTS)?;
    let peers = account.peers(&report)?;
    Ok((report, peers))
}

fn partners<'a>(account: &Account<'a>) -> Outcome<'a> {
    let (report, peers) = match split(account, col::NETWORK) {
        Ok(split) => split,
        Err(needs) => return networks::partners(account).map(|it| vec![it]).ok_or(needs),
    };
    let described = account.entities(Kind::Campaigns).unwrap_or_default().iter();
    let off = described.filter(|it| it.text(col::ON_SEARCH_PARTNERS) == "no");
    let off: HashSet<&str> = off.map(Entity::campaign).collect();
    let is_partner = |row: &Row<'a>| {
        row.text(col::NETWORK) == "search_partners"
            && !off.contains(row.campaign())
            && account.setups().of_row(*row).has(Lever::SearchPartners)
    };
    let judged = peers.judge(account, report.settled().iter().filter(is_partner));
    let comparison = Comparison::new([judged.tally]);
    let subject = Setting::SearchPartners.name(account.brief.lang);
    if !judged.tally.is_weak() || judged.tally.p_worse() > 0.01 {
        let watch = || {
            Finding::watch(
                Bilingual::new("{subject}", "{subject}"),
                subject,
                &judged,
                comparison,
            )
        };
        return Ok(Vec::from_iter(
            is_worth_watching(account, judged.tally).then(watch),
        ));
    }
    let mut campaigns = group_by(judged.rows.iter(), Row::campaign);
    campaigns.retain(|_, rows| peers.tally(rows).is_weak() && peers.tally(rows).p_worse() < 0.2);
    let finding = Finding::new(Place::Proven)
        .name("subject", subject)
        .compared(&judged, comparison)
        .says(
            "{subject} took {spent} for {outcome}, against {yardstick}.",
            "{subject}花费 {spent}，{outcome}，而{yardstick}。",
        )
        .action(
            "Turn search partners off: {cost} for {outcome}, against {yardstick}.",
            "关闭搜索网络合作伙伴：花费 {cost}，{outcome}，而{yardstick}。",
        );
    Ok(vec![finding.changes(switch(
        campaigns.keys().copied(),
        Setting::SearchPartners,
        false,
    ))])
}

fn segments<'a>(account: &Account<'a>) -> Outcome<'a> {
    let of_split = |(column, name)| weakest(account, column, name);
    let (found, lacking): (Vec<_>, Vec<_>) = SPLITS.into_iter().map(of_split).partition_result();
    if found.is_empty() {
        return Err(lacking
            .into_iter()
            .find(|&needs| needs != Needs::SEGMENTS)
            .unwrap_or(Needs::SEGMENTS));
    }
    Ok(found.into_iter().flatten().collect())
}

fn weakest<'a>(account: &Account<'a>, column: &str, name: Bilingual) -> Outcome<'a> {
    let (report, peers) = split(account, column)?;
    // Without a Campaign column, a segment could take the blame for a campaign that favours it.
    let is_mixed = !report.has(col::CAMPAIGN)
        && account
            .campaigns()
            .iter()
            .filter(|it| !it.name.is_empty())
            .count()
            > 1;
    // Nobody can adjust a bid for a device or place that Google could not tell.
    let rows = report
        .settled()
        .iter()
        .filter(|row| !matches!(row.text(column), "" | "other" | "unknown"));
    let groups = group_by(rows, |row| row.text(column)).into_iter();
    let groups = groups
        .map(|(value, rows)| (value, peers.judge(account, rows.rows)))
        .collect_vec();
    let comparison = Comparison::new(groups.iter().map(|(_, judged)| judged.tally));
    let weak = groups
        .into_iter()
        .filter(|(_, it)| it.tally.costs_over(WORSE) && is_material(account, it.tally.waste()));
    let finding = |(value, judged): (&str, Judged<'a>)| {
        let lang = account.brief.lang;
        let subject = say!(
            lang,
            "{}: {}",
            "{}：{}",
            name.get(lang),
            of_choice(value, lang)
        );
        if is_mixed || !comparison.is_worse(judged.tally) {
            let watch = || {
                Finding::watch(
                    Bilingual::new("{subject}", "{subject}"),
                    subject,
                    &judged,
                    comparison,
                )
            };
            return judged.tally.is_weak().then(watch);
        }
        let finding = Finding::new(Place::Proven)
            .name("subject", subject)
            .compared(&judged, comparison)
            .says(
                "“{subject}” took {spent} for {outcome}, against {yardstick}.",
                "“{subject}”花费 {spent}，{outcome}，而{yardstick}。",
            )
            .action(
                "Look into “{subject}”: {cost} for {outcome}, against {yardstick}.",
                "请检查“{subject}”：花费 {cost}，{outcome}，而{yardstick}。",
            );
        Some(finding.remedy(remedy::for_segment(account, &judged.rows)))
    };
    Ok(top(weak, 2, |(_, judged)| judged.tally.waste())
        .into_iter()
        .filter_map(finding)
        .collect())
}
