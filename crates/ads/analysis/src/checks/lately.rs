//! What changed lately, and what is enabled but cannot run.

use itertools::Itertools;
use jiff::ToSpan;

use super::{Check, Outcome, SHOWN, check, declines, listed, top, worded};
use crate::data::{Account, Entity, Group, Metrics, Period, Row};
use crate::finding::{Finding, Place};
use crate::incidents::{Incident, IncidentKind};
use crate::needs::{Needs, require};
use crate::profile::{Campaign, Doubt, Measure, Present, Recency, Trust};
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "C1",
        "measurement",
        stopped,
        "Campaigns that stopped serving",
        "停止投放的广告系列",
    ),
    check(
        "C2",
        "bidding",
        spend_shifts,
        "Spend that jumped or fell",
        "骤增或骤降的花费",
    ),
    check(
        "C3",
        "measurement",
        result_shifts,
        "Results that moved lately",
        "近期发生变化的效果",
    ),
    check(
        "C4",
        "structure",
        not_eligible,
        "Campaigns that are enabled and cannot serve",
        "已启用却无法投放的广告系列",
    ),
    check(
        "C5",
        "structure",
        auto_applied,
        "Recommendations that Google applies by itself",
        "由 Google 自动采纳的建议",
    ),
];

/// A campaign that has been silent for longer than this has probably been stopped on purpose.
const NEW_STOP_DAYS: i64 = 21;

/// A stop is urgent when it takes away this share of the spend.
const LARGE_STOP: f64 = 0.05;

/// A campaign that ran for no more days than this was a burst.
const BURST_DAYS: i64 = 21;

/// A campaign that begins within this many days of another's stop may have taken its place.
const HANDOVER_DAYS: i64 = 3;

/// A campaign's spend grows for about this many days after it begins.
const RAMP_DAYS: i64 = 42;

/// A finding for each incident of these kinds, with its days as the rows and the days before as `earlier_`.
fn incidents<'a>(
    account: &Account<'a>,
    kinds: &[IncidentKind],
    word: impl Fn(Finding<'a>, &Campaign<'a>, &Incident) -> Option<Finding<'a>>,
) -> Outcome<'a> {
    let daily = account.whole_daily()?;
    let campaigns = account
        .campaigns()
        .iter()
        .filter(|it| !matches!(it.present, Present::Paused | Present::Removed));
    let found = campaigns.flat_map(|campaign| {
        campaign
            .incidents
            .iter()
            .map(move |incident| (campaign, incident))
    });
    let finding = |(campaign, incident): (&Campaign<'a>, &Incident)| {
        let rows = |period: Period| -> Group<'a> {
            let own = daily
                .all
                .iter()
                .filter(|row| row.campaign() == campaign.name);
            own.filter(|row| row.date().is_some_and(|date| period.includes(date)))
                .collect()
        };
        let during = rows(incident.during);
        let before = rows(incident.before);
        let daily_before = before.metrics.cost / incident.before.days() as f64;
        let daily_after = during.metrics.cost / incident.during.days() as f64;
        let finding = Finding::new(Place::Proven)
            .name("campaign", account.name_of(campaign.name))
            .name("since", incident.during.start)
            .rows(&during)
            .rows_as("earlier_", &before)
            .money("daily_before", daily_before)
            .money("daily_after", daily_after)
            .formula(
                "daily_before",
                format!("earlier_cost / {}", incident.before.days()),
            )
            .formula("daily_after", format!("cost / {}", incident.during.days()))
            // What is going on now is ranked as if it went on for the whole period.
            .stake((daily_after - daily_before).abs() * daily.days().unwrap_or(1.0));
        word(finding, campaign, incident)
    };
    let findings = found
        .filter(|(_, incident)| kinds.contains(&incident.kind))
        .filter_map(finding);
    Ok(top(findings, SHOWN, |finding| finding.stake))
}

/// What the rest of the account says of a campaign's stop.
struct Stop<'a> {
    /// The campaigns that stopped on the same day.
    fellows: Vec<&'a str>,
    /// It has fellows while others ran on, which looks like one decision.
    looks_meant: bool,
    /// What they and it spent, as a multiple of its own spend.
    weight: f64,
    /// Whether that was a large part of the account's.
    is_large: bool,
    /// The campaigns of its type that began at that time.
    heirs: Vec<&'a str>,
    /// It sells, and returned less than it cost in its last weeks.
    lost_money: bool,
    /// Others run on, and it had brought nothing or was meant to end.
    is_no_loss: bool,
}

impl<'a> Stop<'a> {
    /// It is `None` if the campaign goes on under another name, as it does in exports that were pasted together.
    fn new(account: &Account<'a>, campaign: &Campaign<'a>, stop: &Incident) -> Option<Self> {
        if campaign.successor.is_some() {
            return None;
        }
        let daily = account.whole_daily().ok()?;
        let days_of = |name| {
            daily
                .campaigns()
                .get(name)
                .into_iter()
                .flat_map(Group::iter)
        };
        let others = account
            .campaigns()
            .serving()
            .filter(|it| it.has_days && it.name != campaign.name);
        let running = others.filter(|it| !it.may_have_stopped);
        let stops_too = |other: &&Campaign<'a>| {
            let own = other.incident(IncidentKind::StoppedServing);
            other.name != campaign.name
                && own.is_some_and(|it| it.during.start == stop.during.start)
        };
        let fellows = account.campaigns().iter().filter(stops_too);
        let fellows = fellows.map(|it| it.name).collect_vec();
        let is_before = |row: &Row| row.date().is_some_and(|day| stop.before.includes(day));
        let cost_before = |row: Row| if is_before(&row) { row.cost() } else { 0.0 };
        let spend: f64 = daily.all.iter().map(cost_before).sum();
        let own: f64 = days_of(campaign.name).map(cost_before).sum();
        let theirs = fellows.iter().flat_map(|&name| days_of(name));
        let theirs: f64 = theirs.map(cost_before).sum();
        let looks_meant = !fellows.is_empty() && running.clone().next().is_some();
        let last_weeks = days_of(campaign.name).filter(|row| row.date() >= Some(stop.before.start));
        let last_weeks: Metrics = last_weeks.map(|row| row.metrics()).sum();
        let is_to_convert = campaign.results.goal.measure != Measure::Reach;
        let lost_money = is_to_convert && campaign.sells && last_weeks.value < last_weeks.cost;
        let was_poor = is_to_convert
            && !last_weeks.converts()
            && running.clone().any(|it| it.metrics.converts());
        let was_passing = VOCABULARY.is_passing(campaign.name)
            || campaign.began >= Some(stop.during.start.saturating_sub(BURST_DAYS.days()));
        let is_no_loss = was_poor || (was_passing && running.clone().next().is_some());
        let handover = Period {
            start: stop.during.start.saturating_sub(HANDOVER_DAYS.days()),
            end: stop.during.start.saturating_add(HANDOVER_DAYS.days()),
        };
        let heirs = running.filter(|it| {
            it.began.is_some_and(|day| handover.includes(day))
                && it.setup.campaign_type == campaign.setup.campaign_type
        });
        Some(Self {
            fellows,
            looks_meant,
            heirs: heirs.map(|it| it.name).collect(),
            lost_money,
            // The costliest of one day's stops ranks first, and speaks for them all.
            weight: 1.0 + 0.9 * theirs / own,
            is_large: own + theirs >= LARGE_STOP * spend,
            is_no_loss,
        })
    }
}

/// A client reads of one day's stops once, in the first finding that has an action.
fn stopped<'a>(account: &Account<'a>) -> Outcome<'a> {
    let mut findings = stops(account)?;
    findings.sort_by_key(|it| it.action.is_empty());
    let mut days = Vec::new();
    for finding in &mut findings {
        let day = finding.values.get("since").cloned();
        finding.is_for_operator = days.contains(&day);
        days.push(day);
    }
    Ok(findings)
}

fn stops<'a>(account: &Account<'a>) -> Outcome<'a> {
    incidents(
        account,
        &[IncidentKind::StoppedServing],
        |finding, campaign, incident| {
            let stop = Stop::new(account, campaign, incident)?;
            // A new stop comes before a jump elsewhere, which is often its own traffic moving. An old one was probably meant.
            let is_recent = incident.during.days() <= NEW_STOP_DAYS;
            let is_new =
                is_recent && !stop.looks_meant && !stop.lost_money && stop.heirs.is_empty();
            let urgency = match (is_new && stop.is_large, is_recent) {
                (true, _) => 10.0,
                (false, true) => 0.5,
                (false, false) => 0.1,
            };
            let stake = finding.stake * stop.weight * urgency;
            let finding = finding
            .stake(stake)
            .says(
                "{campaign} stopped serving on {since}. Until then it spent {daily_before} a day.",
                "{campaign} 自 {since} 起停止投放，此前日均花费 {daily_before}。",
            )
            .action(
                "Find out why {campaign} stopped serving on {since}: it had been spending {daily_before} a day, for {earlier_outcome} in its last weeks.",
                "查明 {campaign} 为何自 {since} 起停止投放：此前日均花费 {daily_before}，最后几周{earlier_outcome}。",
            )
            .action_if(
                !is_new,
                "Confirm that {campaign} was meant to stop on {since}: it had been spending {daily_before} a day, for {earlier_outcome} in its last weeks.",
                "请确认 {campaign} 自 {since} 起停投是否出于本意：此前日均花费 {daily_before}，最后几周{earlier_outcome}。",
            );
            let finding = match stop.lost_money || !stop.heirs.is_empty() {
                true => finding,
                false => finding.client_action(
                    "Restart {campaign}, unless it was meant to stop on {since}: it had been spending {daily_before} a day, for {earlier_outcome} in its last weeks.",
                    "除非 {campaign} 自 {since} 起停投是有意为之，否则应恢复投放：此前日均花费 {daily_before}，最后几周{earlier_outcome}。",
                ),
            };
            let mut finding = finding
                .names("others", &stop.heirs)
                .then_if(
                    !stop.heirs.is_empty(),
                    "{others} began at that time, and may have taken its place.",
                    "{others} 于同期开始投放，可能已取而代之。",
                )
                .names("campaigns", &stop.fellows)
                .then_if(
                    stop.looks_meant,
                    "Also stopped on that day, while other campaigns ran on: {campaigns}.",
                    "同一天停投的还有 {campaigns}，而其他广告系列照常投放。",
                )
                .then_if(
                    !stop.fellows.is_empty() && !stop.looks_meant,
                    "Also stopped on that day: {campaigns}.",
                    "同一天停投的还有 {campaigns}。",
                )
                .tells_client_if(
                    !stop.fellows.is_empty(),
                    "Also stopped on that day: {campaigns}.",
                    "同一天停投的还有 {campaigns}。",
                );
            if stop.is_no_loss {
                finding.action.clear();
            }
            Some(finding.remedy_aside(
                "Unless you stopped it, check its status, its ads and the billing in Google Ads.",
                "若并非你主动停投，请在 Google Ads 中检查其状态、广告和结算情况。",
            ))
        },
    )
}

fn spend_shifts<'a>(account: &Account<'a>) -> Outcome<'a> {
    incidents(
        account,
        &[IncidentKind::SpendJump, IncidentKind::SpendDrop],
        |finding, campaign, incident| {
            let is_jump = incident.kind == IncidentKind::SpendJump;
            let finding = finding
            .says(
                "Since {since}, {campaign} has spent {daily_after} a day, against its usual {daily_before}.",
                "自 {since} 起，{campaign} 日均花费 {daily_after}，而平时为 {daily_before}。",
            )
            .action(
                "Find out why the spend of {campaign} fell on {since}: {daily_after} a day, against its usual {daily_before}.",
                "查明 {campaign} 的花费为何自 {since} 起骤降：日均 {daily_after}，而平时为 {daily_before}。",
            )
            .action_if(
                is_jump,
                "Find out why the spend of {campaign} jumped on {since}: {daily_after} a day, against its usual {daily_before}.",
                "查明 {campaign} 的花费为何自 {since} 起骤增：日均 {daily_after}，而平时为 {daily_before}。",
            );
            let is_explained = !is_jump && campaign.results.doubt == Some(Doubt::Changed);
            let mut finding = finding.action_if(
                is_explained,
                "Confirm that the budget of {campaign} was meant to come down: since {since} it has spent {daily_after} a day, against its usual {daily_before}.",
                "请确认 {campaign} 的预算下调是否出于本意：自 {since} 起日均花费 {daily_after}，而平时为 {daily_before}。",
            );
            let is_ramping =
                campaign.began > Some(incident.during.start.saturating_sub(RAMP_DAYS.days()));
            if (is_jump && is_ramping) || VOCABULARY.is_passing(campaign.name) {
                finding.action.clear();
            }
            Some(finding.remedy_aside(
                "Unless you meant it, look in the change history for a new budget, bid, target or keyword.",
                "若并非有意为之，请在更改历史记录中查看预算、出价、目标或关键字是否有变。",
            ))
        },
    )
}

fn result_shifts<'a>(account: &Account<'a>) -> Outcome<'a> {
    let is_dated = account.overall().is_ok_and(|it| {
        (it.is_dated() || !it.parts.iter().map(|part| part.period).all_equal())
            && it.has(col::CONVERSIONS)
    });
    let mut findings = match sudden_shifts(account) {
        Err(_) if is_dated => Vec::new(),
        found => found?,
    };
    findings.extend(declines::findings(account));
    Ok(findings)
}

fn sudden_shifts<'a>(account: &Account<'a>) -> Outcome<'a> {
    require(
        account.whole_daily()?.has(col::CONVERSIONS),
        Needs::CONVERSIONS,
    )?;
    let kinds = [
        IncidentKind::ConversionsStopped,
        IncidentKind::ResultsWorse,
        IncidentKind::ResultsBetter,
    ];
    incidents(account, &kinds, |finding, campaign, incident| {
        // An outage of the whole account has a check of its own.
        if account.outage().is_some()
            || campaign.results.trust == Trust::Inflated
            || campaign.is_to_be_seen()
        {
            return None;
        }
        let cost = finding.metrics().cost;
        let finding = finding.says(
            "Since {since}, {campaign} has spent {cost} for {outcome}. In the weeks before, it spent {earlier_cost} for {earlier_outcome}.",
            "自 {since} 起，{campaign} 花费 {cost}，{outcome}；此前几周花费 {earlier_cost}，{earlier_outcome}。",
        );
        Some(match incident.kind {
            IncidentKind::ConversionsStopped => finding
                .stake(4.0 * campaign.metrics.cost)
                .action(
                    "Check the landing page and the tag of {campaign}: nothing has converted since {since}, despite {spent}.",
                    "检查 {campaign} 的落地页和跟踪代码：自 {since} 起花费 {spent}，却没有转化。",
                ),
            IncidentKind::ResultsWorse => declines::from_onset(finding, account).stake(4.0 * cost)
                .action(
                    "Find out why {campaign} has done worse since {since}: {outcome}, after {earlier_outcome} in the weeks before.",
                    "查明 {campaign} 为何自 {since} 起效果变差：{outcome}，而此前几周{earlier_outcome}。",
                )
                .remedy(declines::WHY_WORSE),
            _ => finding.placed(Place::Win).stake(cost / 10.0),
        })
    })
}

fn not_eligible<'a>(account: &Account<'a>) -> Outcome<'a> {
    let mut campaigns =
        account.enabled_with(Kind::Campaigns, col::SERVING, Needs::CAMPAIGN_COLUMNS)?;
    let unpaid = short_of_funds(account, &campaigns);
    let unseen = never_shown(account, &campaigns);
    campaigns.retain(|it| {
        let serving = it.text(col::SERVING);
        (!it.can_serve() && serving != "pending") || serving.starts_with("misconfigured")
    });
    let reasons = campaigns.iter().map(|it| {
        let given = it.text(col::SERVING_REASONS).split(';').map(str::trim);
        match given.filter(|&reason| reason != "unknown").join("; ") {
            reasons if reasons.is_empty() => worded(account, it.text(col::SERVING)),
            reasons => worded(account, &reasons),
        }
    });
    let reasons = reasons.collect_vec();
    // What it spent at some time in its life does not say that it is missed now.
    let has_spent = campaigns.iter().any(|it| {
        let campaign = account.campaigns().get(it.campaign());
        it.metrics().cost > 0.0 && campaign.is_none_or(|it| it.results.recency != Recency::Lifetime)
    });
    // One that spent nothing beside others that do is only dormant, unless Google refuses it.
    let is_refused = |it: &&Entity| {
        let said = [col::SERVING, col::SERVING_REASONS].map(|column| it.text(column));
        let said = said.concat().to_lowercase();
        said.contains("disapproved") || said.contains("misconfigured")
    };
    let others_spend = account
        .campaigns()
        .serving()
        .any(|it| it.metrics.cost > 0.0);
    let is_missed = has_spent || !others_spend || campaigns.iter().any(is_refused);
    let stalled = listed(
        account,
        &campaigns,
        if has_spent { 2.0 } else { 0.1 },
        |finding| {
            finding
            .names("reasons", reasons)
            .says(
                "Campaigns that are enabled but cannot serve: {examples}. Google says: {reasons}.{stake}",
                "已启用却无法投放的广告系列：{examples}。Google 给出的原因：{reasons}。{stake}",
            )
            .action_if(
                is_missed,
                "Get {examples} running again, or pause what you no longer need: Google says “{reasons}”.",
                "让 {examples} 恢复投放，或暂停不再需要的部分：Google 给出的原因是“{reasons}”。",
            )
            .by_hand("The Status column in Google Ads shows what to mend.", "Google Ads 的“状态”列会说明需要修正之处。")
        },
    );
    Ok(unpaid.into_iter().chain(stalled).chain(unseen).collect())
}

/// The campaigns that can serve, if nothing in the account showed in the whole period.
fn never_shown<'a>(account: &Account<'a>, campaigns: &[&Entity<'a>]) -> Vec<Finding<'a>> {
    let is_unseen = |row: Row| row.number(col::IMPRESSIONS) == Some(0.0);
    let overall = account.overall();
    if !overall.is_ok_and(|it| it.period().is_some() && it.all.iter().all(is_unseen)) {
        return Vec::new();
    }
    let able = campaigns.iter().copied().filter(|it| it.can_serve());
    listed(account, &able.collect_vec(), 1.0, |finding| {
        finding
            .says(
                "Campaigns that are enabled, and had no impression in the whole period: {examples}.",
                "已启用、但整个时段内没有任何展示的广告系列：{examples}。",
            )
            .action(
                "Find out why no ad showed in the whole period, though these campaigns are enabled: {examples}.",
                "查明整个时段内为何没有任何广告展示，尽管这些广告系列已启用：{examples}。",
            )
            .advice(
                "Unless they began since, check the billing, the budgets and the review of the ads.",
                "除非它们是此后才开始投放的，否则请检查结算、预算和广告审核情况。",
            )
    })
}

/// Every ad stops when the money runs out, whatever else is done.
fn short_of_funds<'a>(account: &Account<'a>, campaigns: &[&Entity<'a>]) -> Vec<Finding<'a>> {
    let is_about_payment = |reason: &&str| {
        let reason = reason.to_lowercase();
        ["funds", "payment", "billing"]
            .iter()
            .any(|word| reason.contains(word))
    };
    let reasons = |it: &Entity<'a>| {
        it.text(col::SERVING_REASONS)
            .split(';')
            .map(str::trim)
            .filter(is_about_payment)
    };
    let unpaid = campaigns
        .iter()
        .copied()
        .filter(|it| reasons(it).next().is_some())
        .collect_vec();
    listed(account, &unpaid, 5.0, |finding| {
        finding
            .names(
                "reasons",
                unpaid
                    .iter()
                    .flat_map(|it| reasons(it))
                    .map(|it| worded(account, it)),
            )
            .says(
                "Google warns of the account's payment for {examples}: {reasons}.",
                "Google 就 {examples} 发出付款警告：{reasons}。",
            )
            .action(
                "See to the account's payment before the ads stop: Google says “{reasons}”.",
                "请在广告停投前处理账户付款：Google 提示“{reasons}”。",
            )
            .by_hand("That is done under Billing.", "请在“结算”中处理。")
    })
}

fn auto_applied<'a>(account: &Account<'a>) -> Outcome<'a> {
    let parts = account
        .parts
        .iter()
        .filter(|part| part.has(col::AUTO_APPLIED))
        .collect_vec();
    require(!parts.is_empty(), Needs::API)?;
    let types = parts
        .into_iter()
        .flat_map(|part| part.rows())
        .map(|row| row.text(col::AUTO_APPLIED));
    let types = types
        .filter(|word| !word.is_empty())
        .map(|word| worded(account, word))
        .collect_vec();
    let finding = Finding::new(Place::Question).stake(account.spend() / 100.0).names("reasons", &types).says(
        "Do you want Google to change the account by itself? It applies these recommendations without asking: {reasons}. Those for keywords, budgets and targets can raise your spend and undo your own changes. They are switched off under Recommendations, Auto-apply.",
        "你希望 Google 自行更改账户吗？它会不经询问采纳这些建议：{reasons}。涉及关键字、预算和目标的建议可能增加花费，并覆盖你自己的更改。可在“建议”的“自动采纳”中关闭。",
    );
    Ok(Vec::from_iter((!types.is_empty()).then_some(finding)))
}
