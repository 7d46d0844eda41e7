//! What a part of a campaign may fairly be compared with.
//!
//! A search, keyword, ad group, product, place or device is compared with the rest of its own campaign, and the
//! results are then pooled, so that the mix of campaigns cannot pose as a finding. It is worse only if it also misses
//! the campaign's target. A campaign whose conversions cannot be trusted has no benchmark, and so gets no verdict.

use std::sync::Arc;

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Account, Group, Groups, Metrics, Report, Row, Terms, brand_keywords, group_by};
use crate::benchmark::{Benchmark, PRIOR_CONVERSIONS, Tally, Target};
use crate::profile::{Campaign, CampaignType, Measure};
use crate::stats::campaign_rate;
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::{Kind, col};

/// A file with fewer conversions has no average to hold others to.
const LEAST_FILE_CONVERSIONS: f64 = 10.0;

/// The benchmark of each campaign in one report.
#[derive(Clone, Default)]
pub struct Peers<'a> {
    yardsticks: Arc<HashMap<&'a str, Yardstick>>,
    /// The rows that are compared, by campaign. Without them, they are the searches that are not for the brand.
    pub rows: Option<Arc<Groups<'a, &'a str>>>,
}

/// What the parts of one campaign are held to.
#[derive(Clone, Copy)]
pub struct Yardstick {
    /// The easier of the campaign's average and its target.
    pub benchmark: Benchmark,
    pub average: Target,
    /// The totals of the campaign's rows that are compared.
    pub own: Metrics,
    /// The same of all the campaigns of its type and measure.
    pub family: Metrics,
    /// What a part must reach to deserve more: the target, or else the average.
    goal: Target,
    /// The usual conversion rate, if the report has clicks.
    rate: Option<f64>,
    serves: bool,
}

/// Rows that have a benchmark, with how they do against it.
#[derive(Clone)]
pub struct Judged<'a> {
    pub rows: Group<'a>,
    pub tally: Tally,
    /// Their campaigns' benchmarks as one, each weighted by the spend there.
    pub target: Target,
    /// Whose benchmarks those are. It is `None` for whole campaigns, which are held to their goals.
    pub peers: Option<Peers<'a>>,
}

impl Yardstick {
    #[inline]
    pub fn tally(&self, metrics: Metrics) -> Tally {
        let tally = self.benchmark.tally(metrics);
        Tally {
            due_by_clicks: self.rate.map_or(tally.due, |rate| rate * metrics.clicks),
            earned_at_average: self.average.earned(metrics),
            ..tally
        }
    }

    /// `family` has the totals of the campaigns of the same type and measure, this one included.
    fn new(campaign: &Campaign, by_value: bool, own: Metrics, family: Metrics) -> Option<Self> {
        let average_of = |it: Metrics| match by_value {
            true => it.roas().filter(|&roas| roas > 0.0).map(Target::Roas),
            false => (it.converts() && it.cost > 0.0).then(|| Target::Cpa(it.cpa())),
        };
        let target = campaign
            .results
            .goal
            .target()
            .filter(|it| it.is_return() == by_value);
        let (average, cautious) = match average_of(own) {
            Some(average) => {
                let prior =
                    family * (PRIOR_CONVERSIONS / family.conversions.max(PRIOR_CONVERSIONS));
                (
                    average,
                    average_of([own, prior].into_iter().sum())?.or_easier(average),
                )
            }
            // A campaign that has not converted has no average of its own.
            None if campaign.results.goal.measure == Measure::Reach => return None,
            None => average_of(family).or(target).map(|it| (it, it))?,
        };
        let easier = target.map_or(cautious, |target| cautious.or_easier(target));
        let rate = family.rate().filter(|&rate| rate > 0.0);
        Some(Self {
            benchmark: Benchmark::new(easier, own, family),
            average,
            own,
            family,
            goal: target.unwrap_or(average),
            rate: rate.map(|rate| campaign_rate(own.conversions, own.clicks, rate)),
            serves: campaign.present.serves(),
        })
    }
}

/// Files of one period that name no campaign were probably downloaded a campaign at a time. They have one benchmark
/// between them, so it is the easiest: that of the file whose conversions cost most.
fn dearest_file<'a>(
    report: &Report<'a>,
    rows: impl Iterator<Item = Row<'a>>,
) -> Option<Groups<'a, &'a str>> {
    let is_nameless = report.parts.iter().all(|part| !part.has(col::CAMPAIGN));
    let is_one_period = report.parts.iter().map(|part| part.period).all_equal();
    if report.parts.len() < 2 || !is_nameless || !is_one_period {
        return None;
    }
    let files = group_by(rows, |row| row.part.id).into_values();
    let dearest = files
        .filter(|rows| rows.metrics.conversions >= LEAST_FILE_CONVERSIONS)
        .max_by(|a, b| a.metrics.cpa().total_cmp(&b.metrics.cpa()))?;
    Some(Groups::from_iter([("", dearest)]))
}

impl<'a> Peers<'a> {
    pub fn of_report(account: &Account<'a>, report: &Report<'a>) -> Self {
        let file = dearest_file(report, report.settled().iter());
        let mut campaigns = file.map_or_else(|| Arc::clone(report.campaigns()), Arc::new);
        let has_brand_ad_group = report.parts.iter().any(|part| {
            let names = part.table.texts(col::AD_GROUP);
            names.is_some_and(|names| names.values().any(|it| VOCABULARY.is_brand_campaign(it)))
        });
        if has_brand_ad_group {
            campaigns = brand_keywords::leave_out_ad_groups(&campaigns).into();
        }
        if report.is_of(Kind::Keywords) {
            campaigns = brand_keywords::leave_out(&campaigns, &account.brief.brand).into();
        }
        Self::of_rows(account, report, campaigns)
    }

    /// The peers of the searches that are not for the brand.
    pub fn of_terms(account: &Account<'a>, report: &Report<'a>, terms: &Terms<'a>) -> Self {
        match dearest_file(report, terms.generic_rows(|_| true)) {
            Some(file) => Self::of_rows(account, report, file.into()),
            None => Self::new(
                account,
                report.has(col::CONVERSION_VALUE),
                terms.generic_totals(),
            ),
        }
    }

    fn of_rows(
        account: &Account<'a>,
        report: &Report<'a>,
        campaigns: Arc<Groups<'a, &'a str>>,
    ) -> Self {
        let totals = campaigns.iter().map(|(&name, rows)| (name, rows.metrics));
        let peers = Self::new(account, report.has(col::CONVERSION_VALUE), totals);
        Self {
            rows: Some(campaigns),
            ..peers
        }
    }

    /// `totals` has each campaign's totals over the things that are compared.
    pub fn new(
        account: &Account<'a>,
        has_values: bool,
        totals: impl IntoIterator<Item = (&'a str, Metrics)>,
    ) -> Self {
        let campaigns = account.campaigns();
        let trusted = totals.into_iter().filter_map(|(name, own)| {
            let campaign = campaigns.get(name)?;
            let by_value = has_values
                && campaign.sells
                && !matches!(campaign.results.goal.target(), Some(Target::Cpa(_)));
            let campaign_type = match campaign.setup.campaign_type {
                CampaignType::Unknown => CampaignType::Search,
                known => known,
            };
            let family = (campaign_type, campaign.results.goal.measure, by_value);
            campaign
                .results
                .trust
                .counts_hold()
                .then_some((campaign, family, own))
        });
        let trusted = trusted.collect_vec();
        let mut families = HashMap::<_, Metrics>::new();
        for (_, family, own) in &trusted {
            *families.entry(*family).or_default() += *own;
        }
        let yardsticks = trusted.into_iter().filter_map(|(campaign, family, own)| {
            let (.., by_value) = family;
            Some((
                campaign.name,
                Yardstick::new(campaign, by_value, own, *families.get(&family)?)?,
            ))
        });
        Self {
            yardsticks: Arc::new(yardsticks.collect()),
            rows: None,
        }
    }

    pub fn of(&self, campaign: &str) -> Option<&Yardstick> {
        self.yardsticks.get(campaign)
    }

    /// Each campaign that has a benchmark, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &Yardstick)> {
        self.yardsticks
            .iter()
            .map(|(&name, yardstick)| (name, yardstick))
    }

    /// Whether one is a clone of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.yardsticks, &other.yardsticks)
    }

    /// The tally of rows that are all of one campaign. It is empty if that campaign has no benchmark.
    pub fn tally(&self, rows: &Group) -> Tally {
        let yardstick = rows.rows.first().and_then(|row| self.of(row.campaign()));
        yardstick
            .map(|it| it.tally(rows.metrics))
            .unwrap_or_default()
    }

    /// Judges the rows that still run. What has stopped is evidence, but no change can save it.
    pub fn judge(
        &self,
        account: &Account<'a>,
        rows: impl IntoIterator<Item = Row<'a>>,
    ) -> Judged<'a> {
        let paused = account.paused();
        self.pool(rows, |row, yardstick| {
            yardstick.serves && (paused.is_empty() || !paused.holds(row.place()))
        })
    }

    /// Judges rows whether or not they still run.
    pub fn weigh(&self, rows: impl IntoIterator<Item = Row<'a>>) -> Judged<'a> {
        self.pool(rows, |_, _| true)
    }

    fn pool(
        &self,
        rows: impl IntoIterator<Item = Row<'a>>,
        counts: impl Fn(Row<'a>, &Yardstick) -> bool,
    ) -> Judged<'a> {
        let mut kept = Group::default();
        let mut tally = Tally::default();
        let mut for_value = Metrics::default();
        for row in rows {
            let Some(yardstick) = self.of(row.campaign()).filter(|it| counts(row, it)) else {
                continue;
            };
            let metrics = row.metrics();
            kept.rows.push(row);
            tally += yardstick.tally(metrics);
            if let Target::Roas(roas) = yardstick.benchmark.target {
                for_value.cost += metrics.cost;
                for_value.value += metrics.cost * roas;
            }
        }
        kept.metrics = tally.metrics;
        let target = match for_value.roas() {
            Some(roas) if 2.0 * for_value.cost > tally.metrics.cost => Target::Roas(roas),
            _ => Target::Cpa(tally.metrics.cost / tally.due),
        };
        Judged {
            rows: kept,
            tally,
            target,
            peers: Some(self.clone()),
        }
    }

    /// Whether these rows are within their campaigns' targets, or averages where there is no target.
    pub fn meet_goal(&self, rows: &Group) -> bool {
        let earned = |row: Row| {
            self.of(row.campaign())
                .map_or(0.0, |it| it.goal.earned(row.metrics()))
        };
        rows.metrics.converts()
            && rows.iter().map(earned).sum::<f64>() >= rows.metrics.cost * (1.0 - 1e-9)
    }

    /// The averages of these rows' campaigns as one, each weighted by the spend there.
    pub fn average(&self, rows: &Group) -> Target {
        let mut usual = Metrics::default();
        for row in rows.iter() {
            let cost = row.cost();
            usual.cost += cost;
            match self.of(row.campaign()).map(|it| it.average) {
                Some(Target::Cpa(cpa)) => usual.conversions += cost / cpa,
                Some(Target::Roas(roas)) => usual.value += cost * roas,
                None => {}
            }
        }
        match usual.roas() {
            Some(roas) if !usual.converts() => Target::Roas(roas),
            _ => Target::Cpa(usual.cpa()),
        }
    }
}
