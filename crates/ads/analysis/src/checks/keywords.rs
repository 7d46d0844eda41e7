//! Keywords: their results, their quality and their bids.

use dudufu_evidence::Decimal;
use dudufu_text::{Bilingual, fold};

use indexmap::IndexMap;
use itertools::Itertools;

use super::blocking::Existing;
use super::settings::Targeting;
use super::{Check, MAX_CHANGES, MIN_CONVERSIONS, Outcome, SHOWN, check, is_material, listed, top};
use crate::benchmark::Tally;
use crate::budget::{MAX_STEP, step};
use crate::compare::Comparison;
use crate::data::{Account, Entity, Group, Judged, place_label};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::profile::{Lever, Strategy};
use crate::stats;
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::change::{Amount, Bid, Change, Match};
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "K1",
        "keywords",
        wasteful,
        "Keywords that cost and never convert",
        "只花钱、不转化的关键字",
    ),
    check(
        "K2",
        "structure",
        duplicates,
        "Duplicate keywords",
        "重复的关键字",
    ),
    check(
        "K3",
        "keywords",
        low_quality,
        "Keywords with a low Quality Score",
        "质量得分低的关键字",
    ),
    check(
        "K4",
        "bidding",
        unguided_broad,
        "Broad match without conversion bidding",
        "未按转化出价的广泛匹配",
    ),
    check(
        "K5",
        "keywords",
        idle,
        "Keywords that never show",
        "从不展示的关键字",
    ),
    check(
        "K6",
        "bidding",
        underbid,
        "Converting keywords bid below the first page",
        "有转化但出价不足以上首页的关键字",
    ),
];

const LOW_QUALITY: f64 = 4.0;
const IDLE_DAYS: f64 = 90.0;

/// Not in the rows that the tests leave out either. A keyword whose conversions are unknown may have.
fn never_converted(keyword: &Entity) -> bool {
    keyword
        .described
        .iter()
        .filter_map(|row| row.conversions())
        .reduce(f64::max)
        == Some(0.0)
}

fn wasteful<'a>(account: &Account<'a>) -> Outcome<'a> {
    let peers = account.peers(account.report(Kind::Keywords)?)?;
    let all = account
        .entities(Kind::Keywords)?
        .iter()
        .map(|keyword| peers.tally(&keyword.group));
    let comparison = Comparison::new(all.clone());
    let due_to_pause = stats::expected_to_block(all.map(Tally::surely_due));
    let enabled = account.enabled(Kind::Keywords)?.into_iter();
    let barren = enabled
        .filter(|keyword| peers.tally(&keyword.group).due >= 1.0 && never_converted(keyword));
    let barren = barren.map(|keyword| (keyword, peers.judge(account, keyword.group.iter())));
    // Where the whole campaign has no conversion, its tracking is the suspect.
    let is_at_fault = |keyword: &Entity, judged: &Judged| {
        let campaign = account.campaigns().get(keyword.campaign());
        judged.tally.surely_due() >= due_to_pause
            && campaign.is_some_and(|it| it.metrics.converts())
    };
    let (worse, weak): (Vec<_>, Vec<_>) = barren
        .filter(|(_, judged)| judged.tally.is_weak())
        .partition(|(keyword, judged)| is_at_fault(keyword, judged));
    let worse = top(worse, MAX_CHANGES, |(_, judged)| judged.tally.metrics.cost);
    let weak = top(weak, 3, |(_, judged)| judged.tally.metrics.cost);
    let rows: Group = worse
        .iter()
        .flat_map(|(_, judged)| judged.rows.iter())
        .collect();
    let summary = Finding::new(Place::Proven)
        .names("examples", worse.iter().map(|(keyword, _)| keyword.label()))
        .rows(&rows)
        .stake(rows.metrics.cost)
        .sums_up()
        .says(
            "Keywords that took {spent} and never converted: {examples}.",
            "花费 {spent} 却从未转化的关键字：{examples}。",
        )
        .action(
            "Pause {examples}: {spent} and no conversions.",
            "暂停 {examples}：花费 {spent}，没有转化。",
        );
    let summary = (!worse.is_empty()).then_some(summary);
    let pause = |(keyword, judged): (&Entity<'a>, Judged<'a>)| {
        Finding::new(Place::Proven)
            .name("subject", keyword.label())
            .name("place", place_label(keyword.campaign(), keyword.ad_group()))
            .compared(&judged, comparison)
            .under(
                "Proven: keywords that never convert",
                "已证实：从不转化的关键字",
            )
            .cell("Keyword to pause", "建议暂停的关键字", "{subject}")
            .cell("Where", "位置", "{place}")
            .cell("Cost", "费用", "{cost}")
            .cell("Clicks", "点击", "{clicks}")
            .changes(keyword.keyword().map(Change::PauseKeyword))
    };
    let watch = |(keyword, judged): (&Entity<'a>, Judged<'a>)| {
        Finding::watch(
            Bilingual::new("Keyword {subject}", "关键字 {subject}"),
            keyword.label(),
            &judged,
            comparison,
        )
    };
    Ok(worse
        .into_iter()
        .map(pause)
        .chain(summary)
        .chain(weak.into_iter().map(watch))
        .collect())
}

/// Those on which it showed, where the report says. Many accounts keep one copy of a keyword for each device.
fn devices<'a>(keyword: &Entity<'a>) -> Vec<&'a str> {
    let shown = keyword
        .described
        .iter()
        .filter(|row| row.is_active() || row.number(col::IMPRESSIONS) > Some(0.0));
    shown
        .map(|row| row.text(col::DEVICE))
        .filter(|device| !device.is_empty())
        .sorted()
        .dedup()
        .collect()
}

/// Whether the tables say that it had no impression.
fn never_showed(keyword: &Entity) -> bool {
    keyword
        .described
        .iter()
        .filter_map(|row| row.number(col::IMPRESSIONS))
        .reduce(f64::max)
        == Some(0.0)
}

/// Whether Google limits it, as for a bid below the first page.
fn is_limited(keyword: &Entity) -> bool {
    keyword.text(col::SERVING) == "eligible_limited"
}

/// Orders the copies of a keyword. A fraction of a conversion counts for nothing.
fn strength(keyword: &Entity) -> impl PartialOrd + use<> {
    (
        keyword.metrics().conversions.floor(),
        !is_limited(keyword),
        keyword.number(col::QUALITY_SCORE),
        keyword.metrics().clicks,
    )
}

/// Whether `kept` converts and `copy` never has, and neither status nor Quality Score favours `copy`.
fn replaces(kept: &Entity, copy: &Entity) -> bool {
    let scores = kept
        .number(col::QUALITY_SCORE)
        .zip(copy.number(col::QUALITY_SCORE));
    kept.metrics().conversions >= 1.0
        && never_converted(copy)
        && (is_limited(copy) || !is_limited(kept))
        && scores.is_none_or(|(kept, copy)| kept >= copy)
}

fn duplicates<'a>(account: &Account<'a>) -> Outcome<'a> {
    let keywords =
        account.enabled_with(Kind::Keywords, col::AD_GROUP, Needs::report(Kind::Keywords))?;
    let targeting = Targeting::new(account);

    let mut alike = IndexMap::<_, Vec<&Entity<'a>>>::new();
    for keyword in keywords {
        let campaign = keyword.campaign();
        let audience = (
            account.setups().of(campaign).campaign_type.is_search(),
            targeting.audience(campaign),
            devices(keyword),
        );
        let key = (
            fold(keyword.text(col::KEYWORD)),
            keyword.match_type(),
            audience,
        );
        alike.entry(key).or_default().push(keyword);
    }
    let existing = Existing::new(account);
    // A copy that does not show takes no data from the others.
    let shows = |keyword: &&Entity<'a>| {
        keyword.can_serve()
            && !never_showed(keyword)
            && existing
                .blocking(keyword.text(col::KEYWORD), keyword.place())
                .is_empty()
    };
    let mut weaker = Vec::new();
    let mut replaced = Vec::new();
    for mut copies in alike.into_values().filter(|copies| copies.len() > 1) {
        copies.retain(shows);
        copies.sort_by(|a, b| {
            strength(b)
                .partial_cmp(&strength(a))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        if let Some((kept, rest)) = copies.split_first() {
            weaker.extend_from_slice(rest);
            let idle = rest.iter().filter(|copy| replaces(kept, copy));
            replaced.extend(idle.filter_map(|copy| copy.keyword()));
        }
    }
    Ok(listed(account, &weaker, 0.05, |finding| {
        finding
            .says(
                "Keywords that repeat a stronger copy for the same audience: {examples}.{stake} Copies split the data that bidding learns from.",
                "与面向相同受众的更强关键字重复的关键字：{examples}。{stake}重复会分散出价所依据的数据。",
            )
            .changes(replaced.into_iter().map(Change::PauseKeyword).filter(|it| account.admits(it).is_ok()).take(2 * SHOWN))
    }))
}

fn low_quality<'a>(account: &Account<'a>) -> Outcome<'a> {
    account.report(Kind::Keywords)?;
    let mut low =
        account.enabled_with(Kind::Keywords, col::QUALITY_SCORE, Needs::KEYWORD_COLUMNS)?;
    low.retain(|it| {
        // No ad can match a rival's name closely.
        let is_for_rivals = [it.campaign(), it.ad_group()]
            .iter()
            .any(|name| VOCABULARY.is_about_rivals(name));
        it.metrics().cost > 0.0
            && !is_for_rivals
            && it
                .number(col::QUALITY_SCORE)
                .is_some_and(|score| (1.0..=LOW_QUALITY).contains(&score))
    });
    let parts = [
        (
            col::LANDING_PAGE_EXPERIENCE,
            "the landing page",
            "落地页体验",
        ),
        (col::AD_RELEVANCE, "the ad's relevance", "广告相关性"),
        (col::EXPECTED_CTR, "the expected click rate", "预计点击率"),
    ];
    let cost = |column| {
        low.iter()
            .filter(|it| it.text(column) == "below_average")
            .map(|it| it.metrics().cost)
            .sum::<f64>()
    };
    // A component is only blamed if it is below average for most of the spend.
    let total: f64 = low.iter().map(|it| it.metrics().cost).sum();
    let weakest = top(parts, 1, |part| cost(part.0))
        .pop()
        .filter(|part| cost(part.0) >= total / 2.0);
    Ok(listed(account, &low, 0.04, |finding| {
        finding
            .name("limit", LOW_QUALITY)
            .name("weakest", weakest.map_or("", |(_, en, zh)| account.brief.lang.pick(en, zh)))
            .says(
                "Keywords with a Quality Score of {limit} or less: {examples}.{stake} They pay more for each click.",
                "质量得分不高于 {limit} 的关键字：{examples}。{stake}它们的每次点击都更贵。",
            )
            .says_if(weakest.is_some(), "Start with {weakest}.", "请先改进{weakest}。")
            .action(
                "Raise the Quality Score of {examples}: {cost} is spent at {limit} or less.",
                "提高 {examples} 的质量得分：有 {cost} 花在得分不高于 {limit} 的关键字上。",
            )
            .advice(
                "That takes ads and pages which match them more closely.",
                "这需要更贴合这些关键字的广告和落地页。",
            )
    }))
}

fn unguided_broad<'a>(account: &Account<'a>) -> Outcome<'a> {
    let mut broad = account.enabled_with(
        Kind::Keywords,
        col::MATCH_TYPE,
        Needs::report(Kind::Keywords),
    )?;
    require(
        [Kind::Campaigns, Kind::Keywords]
            .iter()
            .any(|&kind| account.knows(kind, col::BID_STRATEGY)),
        Needs::CAMPAIGN_COLUMNS,
    )?;
    broad.retain(|keyword| {
        let setup = account.setups().of(keyword.campaign());
        let is_unguided = matches!(
            setup.strategy,
            Strategy::Manual | Strategy::Clicks | Strategy::Reach
        );
        // Google matches the old `+modified +broad` keywords as phrases.
        let is_broad =
            keyword.match_type() == Some(Match::Broad) && !keyword.text(col::KEYWORD).contains('+');
        is_broad && is_unguided && setup.campaign_type.is_search()
    });
    Ok(listed(account, &broad, 0.04, |finding| {
        finding
            .says(
                "Broad keywords in campaigns that do not bid for conversions: {examples}.{stake} Nothing steers them toward buyers; use phrase match.",
                "未按转化出价的广告系列中的广泛匹配关键字：{examples}。{stake}没有任何机制把它们引向买家，请改用词组匹配。",
            )
            .action(
                "Consider phrase match for {examples}, or bid for conversions: nothing steers these broad keywords toward buyers.{stake}",
                "可考虑将 {examples} 改为词组匹配，或改为按转化出价：目前没有机制把这些广泛匹配关键字引向买家。{stake}",
            )
            .by_hand("Either way changes your traffic, so the choice is yours.", "无论哪种都会改变流量，须由你选择。")
    }))
}

fn idle<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.report(Kind::Keywords)?;
    let days = report
        .days()
        .filter(|&days| days >= IDLE_DAYS && report.has(col::IMPRESSIONS))
        .ok_or(Needs::KEYWORD_COLUMNS)?;
    let mut idle = account.enabled(Kind::Keywords)?;
    idle.retain(|it| never_showed(it));
    Ok(listed(account, &idle, 0.005, |finding| {
        finding.name("days", days).says(
            "Keywords with no impression in {days} days: {examples}. They cost nothing; check whether they are blocked, outbid or never searched.",
            "{days} 天内没有任何展示的关键字：{examples}。它们不产生费用；请确认是被屏蔽、出价过低，还是无人搜索。",
        )
    }))
}

fn underbid<'a>(account: &Account<'a>) -> Outcome<'a> {
    let keywords =
        account.enabled_with(Kind::Keywords, col::FIRST_PAGE_BID, Needs::KEYWORD_COLUMNS)?;
    require(
        account.knows(Kind::Keywords, col::MAX_CPC),
        Needs::KEYWORD_COLUMNS,
    )?;
    let peers = account.peers(account.report(Kind::Keywords)?)?;
    let raise = |keyword: &Entity| {
        let bid = keyword.decimal(col::MAX_CPC)?;
        let needed = keyword.decimal(col::FIRST_PAGE_BID)?;
        let is_worth_it = keyword.can_serve()
            && keyword.metrics().conversions >= MIN_CONVERSIONS
            && peers.meet_goal(&keyword.group)
            && account
                .setups()
                .of(keyword.campaign())
                .has(Lever::ManualBids);
        (is_worth_it && bid > Decimal::ZERO && bid < needed)
            .then(|| (bid, step(account, bid, MAX_STEP).min(needed)))
    };
    let low = keywords
        .into_iter()
        .filter(|keyword| raise(keyword).is_some())
        .collect_vec();
    let change = |entity: &&Entity| {
        let keyword = entity.keyword()?;
        let (before, amount) = raise(entity).filter(|(before, after)| after > before)?;
        Some(Change::SetBid(Bid {
            campaign: keyword.campaign,
            ad_group: keyword.ad_group,
            text: Some(keyword.text),
            match_type: Some(keyword.match_type),
            amount: Amount(amount),
            before: Some(Amount(before)),
            currency: account.currency_code(),
        }))
    };
    let is_worth_listing = is_material(
        account,
        low.iter().map(|it| peers.tally(&it.group).earned).sum(),
    );
    Ok(listed(
        account,
        &low,
        if is_worth_listing { 0.2 } else { 0.02 },
        |finding| {
            finding
            .says(
                "Keywords that convert at a fair cost but bid under Google's first-page estimate: {examples}. They brought {outcome}.",
                "转化成本合理、但出价低于首页估算值的关键字：{examples}。它们{outcome}。",
            )
            .action("Raise the bids of {examples}: {outcome}, from below the first page.", "提高 {examples} 的出价：未上首页仍{outcome}。")
            .changes(low.iter().filter_map(change).take(MAX_CHANGES))
        },
    ))
}
