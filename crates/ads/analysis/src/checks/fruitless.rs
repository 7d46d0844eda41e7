//! Spend that shows little or nothing for itself, where no target is known. Each is a question, and never a cut.

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::is_material;
use crate::benchmark::{Benchmark, Target};
use crate::data::{Account, Group, Report, Row, group_by};
use crate::finding::{Finding, Place};
use crate::output::of_choice;
use crate::profile::{Campaign, CampaignType, Measure, Recency, Strategy, Trust};
use crate::vocabulary::VOCABULARY;
use crate::workings::Behind;
use dudufu_ads_model::table::col;

/// A campaign with its rows.
pub type Spender<'r, 'a> = (&'r Campaign<'a>, &'r Group<'a>);

/// Where chance could explain a result, it is still named on this share of the spend. Spend without a conversion also
/// needs this many clicks.
pub const LARGE_SHARE: f64 = 0.1;
pub const MANY_CLICKS: f64 = 300.0;

/// The day of the account's last conversion is named once this many days have followed it.
const SILENT_DAYS: i64 = 10;

/// One question for the campaigns that have not converted: `singled_out`, or all of them if they have most of the
/// spend of those that are `counted`.
pub fn barren<'a>(
    account: &Account<'a>,
    counted: &[Spender<'_, 'a>],
    singled_out: &[Spender<'_, 'a>],
) -> Option<Finding<'a>> {
    let rows_of = |campaigns: &[Spender<'_, 'a>]| -> Group<'a> {
        campaigns.iter().flat_map(|(_, rows)| rows.iter()).collect()
    };
    let is_barren = |(campaign, rows): &&Spender| {
        rows.metrics.cost > 0.0
            && !campaign.metrics.converts()
            && campaign.results.goal.target.is_none()
    };
    let all = counted.iter().filter(is_barren).copied().collect_vec();
    let metrics = rows_of(&all).metrics;
    let is_widespread =
        all.len() > 2 && 2.0 * metrics.cost > account.spend() && metrics.clicks >= MANY_CLICKS;
    let campaigns = if is_widespread { &all } else { singled_out };
    let stake = |(campaign, rows): &Spender| {
        let is_to_convert = campaign.setup.campaign_type.meets_demand();
        rows.metrics.cost * if is_to_convert { 1.0 } else { 0.25 }
    };
    let rows = rows_of(campaigns);
    let last = last_conversion(account).filter(|_| is_widespread);
    let finding = Finding::new(Place::Question)
        .names("campaign", campaigns.iter().map(|(it, _)| it.name))
        .name("last_conversion", last.map(|day| day.to_string()).unwrap_or_default())
        .rows(&rows)
        .stake(campaigns.iter().map(stake).sum())
        .says(
            "Should {campaign} bring conversions? {spent} recorded none. If so, check that conversions are tracked there, and cut back if they are.",
            "{campaign} 是否以转化为目标？花费 {spent}，却没有任何转化记录。若是，请先确认其转化已被跟踪；跟踪无误则应削减。",
        )
        .action(
            "Check the purpose and the conversion tracking of {campaign}: {spent} recorded no conversion.",
            "核实 {campaign} 的投放目的及其转化是否被跟踪：花费 {spent}，却没有转化记录。",
        )
        .action_if(
            is_widespread,
            "Check the account's conversion tracking: most of the spend is in campaigns with no conversion. {campaign} took {spent}.",
            "检查整个账户的转化跟踪：大部分花费都在没有转化的广告系列中。{campaign} 花费 {spent}。",
        )
        .then_if(
            last.is_some(),
            "No campaign has had one since {last_conversion}.",
            "{last_conversion} 之后，所有广告系列都没有转化。",
        )
        .then_if(
            has_secondary_conversions(&rows),
            "All conv. shows some, so an action that matters may be set as secondary.",
            "“所有转化次数”中有记录，可能是重要的操作被设成了次要操作。",
        )
        .by_hand(
            "If conversions are the aim and the tracking works, cut back there.",
            "若以转化为目标且跟踪无误，则应削减其花费。",
        );
    (!campaigns.is_empty()).then_some(finding)
}

/// Whether "All conv.", which counts secondary actions too, has a whole conversion in these rows.
pub fn has_secondary_conversions(rows: &Group) -> bool {
    let counts = rows
        .iter()
        .filter_map(|row| row.number(col::ALL_CONVERSIONS));
    counts.sum::<f64>() >= 1.0
}

/// The day of the account's last conversion, if a long silence has followed.
fn last_conversion(account: &Account) -> Option<Date> {
    let daily = account.whole_daily().ok()?;
    let converting = daily.all.iter().filter(|row| row.metrics().converts());
    let last = converting.filter_map(Row::date).max()?;
    (daily.period()?.end >= last.saturating_add(SILENT_DAYS.days())).then_some(last)
}

/// Ads that answer no search, or that bid to be seen, may bring sales that are credited elsewhere. A loss there is the
/// owner's to weigh.
pub fn unproven_losses<'a>(account: &Account<'a>, report: &Report<'a>) -> Vec<Finding<'a>> {
    let is_unjudged = |it: &&Campaign| {
        let is_unsought =
            it.results.goal.measure == Measure::Value && !it.setup.campaign_type.meets_demand();
        let bids_for_share = it.setup.strategy == Strategy::Reach
            && it.setup.campaign_type == CampaignType::Search
            && !VOCABULARY.is_brand_campaign(it.name);
        (is_unsought || bids_for_share)
            && it.sells
            && it.results.trust == Trust::Trusted
            && it.results.goal.target.is_none()
            && it.results.verdict.is_none()
            && it.results.recency != Recency::Lifetime
            && it.metrics.converts()
            && !it.has_improved()
    };
    let unjudged = account.campaigns().undoubted().filter(is_unjudged);
    unjudged
        .filter_map(|it| loss(account, report, it.name, report.campaigns().get(it.name)?))
        .collect()
}

/// The types of campaign that lose money, in a report that has a row for each type and names no campaign.
pub fn losing_types<'a>(account: &Account<'a>, report: &Report<'a>) -> Vec<Finding<'a>> {
    let is_counted = |it: &Campaign| it.sells && it.results.trust.counts_hold();
    if !account.campaigns().get("").is_some_and(is_counted) {
        return Vec::new();
    }
    let types = group_by(report.settled().iter(), |row| row.text(col::CAMPAIGN_TYPE));
    let lang = account.brief.lang;
    let named = types.iter().filter(|(name, _)| !name.is_empty());
    named
        .filter_map(|(name, rows)| loss(account, report, &of_choice(name, lang), rows))
        .collect()
}

/// A question about rows that return less than they cost, while the rest of the report returns more.
fn loss<'a>(
    account: &Account<'a>,
    report: &Report<'a>,
    subject: &str,
    rows: &Group<'a>,
) -> Option<Finding<'a>> {
    let all = report.settled();
    let rest = all.metrics - rows.metrics;
    let tally = Benchmark::new(Target::Roas(1.0), rows.metrics, all.metrics).tally(rows.metrics);
    let is_large = rows.metrics.cost >= LARGE_SHARE * all.metrics.cost && tally.is_tested();
    let loses = tally.costs_over(1.25) && (is_large || tally.p_worse() < 0.01);
    if !loses || rest.value <= rest.cost || !is_material(account, rows.metrics.cost) {
        return None;
    }
    let own = Behind::new(rows);
    let finding = Finding::new(Place::Question)
        .name("subject", subject)
        .behind("rest_", Behind::of_settled(report).without(&own))
        .behind("", own)
        .stake(rows.metrics.cost - rows.metrics.value)
        .says(
            "What is “{subject}” for? It took {cost} and brought {outcome}, while the rest returned {rest_roas}%.",
            "“{subject}”的投放目的是什么？它花费 {cost}，{outcome}，而其余部分的回报率为 {rest_roas}%。",
        )
        .action(
            "Decide whether “{subject}” earns its place: {cost} brought {outcome}, while the rest returned {rest_roas}%.",
            "请判断“{subject}”是否值得继续投放：花费 {cost}，{outcome}，而其余部分的回报率为 {rest_roas}%。",
        )
        .advice(
            "Unless it is there to be seen, or brings sales that are credited elsewhere, spend less on it.",
            "除非它的目的是曝光，或带来了计入其他渠道的销售，否则应减少其花费。",
        );
    Some(finding)
}
