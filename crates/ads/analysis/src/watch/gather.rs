//! What strikes several campaigns at one time has one cause, and gets one alert of the account.

use dudufu_text::{Lang, say};
use itertools::Itertools;
use jiff::civil::Date;

use super::{Alert, AlertKind, Occasion};

/// Each kind that is gathered, with the fewest campaigns that it takes and the days by which their starts may differ.
/// A stop has an exact first day, and a shift in spend has not.
const GATHERED: [(AlertKind, usize, i64); 3] = [
    (AlertKind::StoppedServing, 2, 0),
    (AlertKind::SpendJump, 3, 3),
    (AlertKind::SpendDrop, 3, 3),
];

/// An alert that is open stays as it is, or it would seem to have cleared.
pub fn gather(mut alerts: Vec<Alert>, occasion: &Occasion) -> Vec<Alert> {
    for (kind, least, slack) in GATHERED {
        let is_free =
            |it: &Alert| it.kind == kind && it.campaign.is_some() && !occasion.is_open(it);
        let is_near =
            |day: Date, since: Date| (day.duration_since(since).as_hours() / 24).abs() <= slack;
        let starts = alerts.iter().filter(|it| is_free(it)).map(|it| it.since);
        let starts = starts.collect_vec();
        let count = |since: Date| starts.iter().filter(|day| is_near(**day, since)).count();
        let mut open = occasion.open.iter();
        let open = open.find(|it| it.kind == kind && it.campaign.is_none());
        let lasting = open.map(|it| it.since).filter(|day| count(*day) > 0);
        let shared = starts.iter().copied().filter(|day| count(*day) >= least);
        let Some(since) = lasting.or(shared.max()) else {
            continue;
        };
        let struck = alerts.extract_if(.., |it| is_free(it) && is_near(it.since, since));
        let gathered = of_account(kind, since, struck.collect());
        alerts.push(gathered);
    }
    alerts
}

fn of_account(kind: AlertKind, since: Date, struck: Vec<Alert>) -> Alert {
    let items = struck.iter().filter_map(|it| it.campaign.clone());
    let items = items.collect_vec();
    let text = |lang: Lang| {
        let names = items.join(lang.pick(", ", "、"));
        match kind {
            AlertKind::StoppedServing => say!(
                lang,
                "These campaigns have spent nothing since {since}, while others ran on: {names}. Unless they were paused, check a shared budget or page.",
                "以下广告系列自 {since} 起没有任何花费，而其他广告系列照常投放：{names}。若非有意暂停，请检查其共用的预算或落地页。"
            ),
            AlertKind::SpendJump => say!(
                lang,
                "These campaigns have spent at least twice the usual since about {since}: {names}. Look for one change to all their budgets or targets.",
                "以下广告系列自 {since} 前后起花费达到平时的两倍以上：{names}。请查看其预算或目标是否被统一更改。"
            ),
            _ => say!(
                lang,
                "These campaigns have spent about a third of the usual or less since about {since}: {names}. Look for one change to all their budgets or targets.",
                "以下广告系列自 {since} 前后起花费降至平时的约三分之一或更少：{names}。请查看其预算或目标是否被统一更改。"
            ),
        }
    };
    let alert = Alert::new(kind, "", since, text);
    let latest = struck.iter().max_by_key(|it| it.since);
    Alert {
        items,
        days: latest.and_then(|it| it.days),
        days_before: latest.and_then(|it| it.days_before),
        ..alert
    }
}
