//! An incident as an alert in words.

use dudufu_text::{Lang, say};

use super::position::Outcome;
use super::{Alert, AlertKind, money};
use crate::benchmark::Target;
use crate::data::{Account, Metrics};
use crate::incidents::{Incident, IncidentKind};
use crate::profile::{Campaign, Trust, is_implausible};

/// An incident with the totals that show it.
pub struct Seen {
    pub incident: Incident,
    pub before: Metrics,
    pub during: Metrics,
    /// What the incident's weekdays usually cost in all, if the figures are by day.
    pub usual_on_weekdays: Option<f64>,
}

impl Seen {
    /// The alert for a campaign's incident, unless that is harmless.
    pub fn alert_of(&self, account: &Account, campaign: &Campaign) -> Option<Alert> {
        let alert = self.alert(account, campaign.name, campaign.sells);
        alert.filter(|_| !self.is_harmless(campaign))
    }

    /// A renaming is no stop, and a campaign that is there to be seen is not judged by its conversions. Worse results are no
    /// alert where conversions cannot be trusted, or where they still meet the target.
    fn is_harmless(&self, campaign: &Campaign) -> bool {
        let Self {
            incident, during, ..
        } = *self;
        let meets = |target: Target| target.earned(during) >= during.cost;
        match incident.kind {
            IncidentKind::StoppedServing => campaign.successor.is_some(),
            IncidentKind::ConversionsStopped => campaign.is_to_be_seen(),
            IncidentKind::ResultsWorse => {
                campaign.is_to_be_seen()
                    || campaign.results.trust == Trust::Inflated
                    || campaign.results.goal.target().is_some_and(meets)
            }
            _ => false,
        }
    }

    /// An empty name stands for the account.
    pub fn alert(&self, account: &Account, campaign: &str, by_value: bool) -> Option<Alert> {
        let Self {
            incident,
            before,
            during,
            ..
        } = *self;
        let kind = match incident.kind {
            IncidentKind::StoppedServing => AlertKind::StoppedServing,
            IncidentKind::SpendJump => AlertKind::SpendJump,
            IncidentKind::SpendDrop => AlertKind::SpendDrop,
            IncidentKind::ConversionsStopped => AlertKind::ConversionsStopped,
            IncidentKind::ResultsWorse => AlertKind::ResultsWorse,
            IncidentKind::ResultsBetter => return None,
        };
        let amount = |amount| money(amount, account.currency);
        // Conversions without a value, such as store visits, have no return to compare.
        let by_value = by_value && before.value > before.conversions;
        let since = incident.during.start;
        let daily_before = amount(before.cost / incident.before.days() as f64);
        let daily = amount(during.cost / incident.during.days() as f64);
        let usual = self
            .usual_on_weekdays
            .map(|cost| amount(cost / incident.during.days() as f64));
        let text = |lang: Lang| {
            let name = subject(campaign, lang);
            match kind {
                AlertKind::StoppedServing => say!(
                    lang,
                    "{name} has spent nothing since {since}. Until then it spent {daily_before} a day. Check its status, its ads and the billing.",
                    "{name} 自 {since} 起没有任何花费，此前日均花费 {daily_before}。请检查其状态、广告和结算情况。"
                ),
                AlertKind::ConversionsStopped => {
                    let clicks = dudufu_evidence::group_digits(&format!("{:.0}", during.clicks));
                    let cost = amount(during.cost);
                    let daily = before.conversions / incident.before.days() as f64;
                    let advice = match is_implausible(before) {
                    true => lang.pick(
                        "That was too many to be customers, so see whether a minor action has stopped being counted.",
                        "此前的转化多得不像真实客户，请查看是否有次要操作不再计入。",
                    ),
                    false => lang.pick("Check the landing pages and the tag.", "请检查落地页和跟踪代码。"),
                };
                    say!(
                        lang,
                        "{name} has had no conversion since {since}, from {clicks} clicks that cost {cost}. Until then it had {daily:.1} a day. {advice}",
                        "{name} 自 {since} 起没有任何转化，其间 {clicks} 次点击花费 {cost}；此前日均 {daily:.1} 次。{advice}"
                    )
                }
                AlertKind::ResultsWorse => {
                    let now = outcome(during, by_value, account, lang);
                    let then = outcome(before, by_value, account, lang);
                    let days = incident.during;
                    say!(
                        lang,
                        "{name} had {now} in {days}, after {then} in the weeks before. That is more than chance.",
                        "{name} 在 {days} {now}，而此前几周{then}，差距超出偶然波动。"
                    )
                }
                // A file that states no period does not show whether its last week or month was over.
                AlertKind::SpendDrop if usual.is_none() => {
                    let days = incident.during;
                    say!(
                        lang,
                        "{name} spent {daily} a day in {days}, against {daily_before} in the weeks before. If the export holds all those days, look for a new budget, bid or target.",
                        "{name} 在 {days} 日均花费 {daily}，而此前几周为 {daily_before}。若导出时该时段已结束，请查看预算、出价或目标是否有变。"
                    )
                }
                _ => {
                    let usual = match &usual {
                        Some(usual) => say!(
                            lang,
                            "its usual {usual} on those weekdays",
                            "平时同样的星期几为 {usual}"
                        ),
                        None => say!(
                            lang,
                            "{daily_before} in the weeks before",
                            "此前几周为 {daily_before}"
                        ),
                    };
                    say!(
                        lang,
                        "{name} has spent {daily} a day since {since}, against {usual}. Look for a new budget, bid, target or keyword.",
                        "{name} 自 {since} 起日均花费 {daily}，而{usual}。请查看预算、出价、目标或关键字是否有变。"
                    )
                }
            }
        };
        Some(Alert {
            days: Some(incident.during),
            days_before: Some(incident.before),
            ..Alert::new(kind, campaign, since, text)
        })
    }
}

pub fn subject(campaign: &str, lang: Lang) -> &str {
    match campaign {
        "" => lang.pick("The account", "本账户"),
        name => name,
    }
}

/// A result in words, such as "a return of 250%".
pub fn outcome(metrics: Metrics, by_value: bool, account: &Account, lang: Lang) -> String {
    let Some(outcome) = Outcome::of(metrics, by_value) else {
        return lang.pick("no conversion", "没有转化").to_owned();
    };
    let shown = outcome.show(account.currency);
    if by_value {
        say!(lang, "a return of {shown}", "回报率为 {shown}")
    } else {
        say!(
            lang,
            "a cost of {shown} a conversion",
            "每次转化费用为 {shown}"
        )
    }
}
