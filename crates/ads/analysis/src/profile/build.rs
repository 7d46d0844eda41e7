//! Builds the profile of every campaign from the account's tables.

use hashbrown::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::bid_targets::{self, BidTarget};
use super::doubt::Grounds;
use super::goal::{self, Facts, has_values};
use super::standing::Sales;
use super::trend::Trend;
use super::trust::{self, Context};
use super::{
    CampaignType, Goal, Measure, Present, Profile, Recency, Results, Setup, Standing, Trust,
    Verdict, present,
};
use crate::benchmark::ORDER_DISPERSION;
use crate::data::{Account, Entity, Group, Metrics, Report, Row};
use crate::incidents::{self, Incident, IncidentKind, Series};
use crate::pacing::Pace;
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::{Kind, col};

/// The reports that can describe a campaign which the most complete one leaves out.
const FALLBACKS: [Kind; 9] = [
    Kind::Campaigns,
    Kind::AdGroups,
    Kind::AssetGroups,
    Kind::Keywords,
    Kind::Products,
    Kind::SearchTerms,
    Kind::Ads,
    Kind::Segments,
    Kind::Demographics,
];

/// Store visits and imported sales are reported up to this many days late.
const OFFLINE_LAG_DAYS: i64 = 14;

/// Rows by week or month show what a campaign spends now if they end within this many days of the last.
const LATEST_DAYS: i64 = 28;

/// One campaign, with all that is worked out about it.
pub struct Campaign<'a> {
    /// It is empty for the rows of a report without a Campaign column.
    pub name: &'a str,
    pub setup: Setup,
    pub present: Present,
    pub results: Results,
    /// Its totals in the report that describes it.
    pub metrics: Metrics,
    /// The rows that its verdict rests on. A report of part of its spend gives them only to show them inflated.
    pub rows: Group<'a>,
    /// What it has lately spent a day.
    pub daily_spend: Option<f64>,
    /// Whether that comes from its latest days. An average over the period may include days on which it did not run.
    pub has_days: bool,
    /// Whether its latest days hint that it, or its tag, has stopped.
    pub may_have_stopped: bool,
    /// Whether its conversions carry values that look like sales, or that someone has said to judge by.
    pub sells: bool,
    pub incidents: Vec<Incident>,
    pub trend: Option<Trend<'a>>,
    /// The day on which it began to spend, if rows by day show that.
    pub began: Option<Date>,
    /// A row that states the target of its bidding.
    pub bid_target_row: Option<Row<'a>>,
    /// The name under which it goes on.
    pub successor: Option<&'a str>,
}

/// All the campaigns of an account, the costliest first.
pub struct Campaigns<'a>(IndexMap<&'a str, Campaign<'a>, foldhash::fast::RandomState>);

impl<'a> Campaign<'a> {
    pub fn profile(&self) -> Profile {
        Profile {
            setup: self.setup,
            present: self.present,
            results: Some(self.results.clone()),
        }
    }

    pub fn standing(&self) -> Option<Standing> {
        self.results.verdict.map(|verdict| verdict.standing)
    }

    pub fn incident(&self, kind: IncidentKind) -> Option<&Incident> {
        self.incidents.iter().find(|incident| incident.kind == kind)
    }

    /// Whether its latest results are far better than its earlier ones, so that its average is too harsh.
    pub fn has_improved(&self) -> bool {
        self.incident(IncidentKind::ResultsBetter).is_some()
            || self.trend.as_ref().is_some_and(|it| !it.is_worse)
    }

    /// The day since which it has spent nothing, unless it goes on under another name.
    pub fn stopped(&self) -> Option<Date> {
        let stop = self.incident(IncidentKind::StoppedServing)?;
        self.successor.is_none().then_some(stop.during.start)
    }

    /// Whether its conversions are beside the point. A brand campaign is held to no target either, but is there to convert.
    pub fn is_to_be_seen(&self) -> bool {
        self.results.goal.measure == Measure::Reach && !self.setup.campaign_type.meets_demand()
    }

    /// An average over the period does not speak for a campaign that has since moved the other way.
    fn judge(&mut self, all: Metrics, series: Option<&Series>) {
        if !self.results.is_whole || self.results.trust != Trust::Trusted {
            return;
        }
        // With no target, no sale at all is a question of tracking, and so is a poor return where ads answer no search.
        let is_to_convert =
            self.setup.campaign_type.meets_demand() || self.setup.strategy.is_smart();
        if self.results.goal.target.is_none() && !(is_to_convert && self.rows.metrics.converts()) {
            return;
        }
        let dispersion = series.map_or(ORDER_DISPERSION, Series::order_dispersion);
        let sales = Sales { all, dispersion };
        let verdict = Verdict::new(&self.results.goal, self.rows.metrics, sales, self.sells);
        let has = |kind| self.incident(kind).is_some();
        self.results.verdict = verdict.map(|verdict| {
            let is_outdated = if verdict.standing > Standing::Unclear {
                has(IncidentKind::ResultsWorse)
                    || has(IncidentKind::SpendJump)
                    || has(IncidentKind::SpendDrop)
            } else {
                // What did well enough until it fell silent may only have lost its tag.
                let earlier = series.and_then(Series::before_silence);
                has(IncidentKind::ResultsBetter)
                    || self.results.recency == Recency::Fresh
                    || earlier.is_some_and(|it| verdict.is_near(it))
            };
            if is_outdated || self.may_have_stopped {
                verdict.overruled()
            } else {
                verdict
            }
        });
    }
}

impl<'a> Campaigns<'a> {
    pub fn new(account: &Account<'a>) -> Self {
        let described = account.entities(Kind::Campaigns).unwrap_or_default();
        let reports = describing_reports(account);
        let usual = reports
            .iter()
            .filter(|(name, (_, metrics))| is_usual(account, name, *metrics));
        let series = incidents::by_campaign(account);
        let is_app = |name: &str| account.setups().of(name).campaign_type == CampaignType::App;
        let spending = reports
            .iter()
            .filter(|(name, (_, metrics))| !name.is_empty() && metrics.cost > 0.0);
        let implausible = spending.clone().filter(|(name, (_, metrics))| {
            trust::is_implausible(*metrics) && !is_app(name) && !VOCABULARY.is_brand_campaign(name)
        });
        let builder = Builder {
            account,
            described: described.iter().map(|it| (it.campaign(), it)).collect(),
            bid_targets: bid_targets::all(account),
            successors: incidents::successors(&series),
            series,
            usual: usual.map(|(_, (_, metrics))| *metrics).sum(),
            implausible_rate: implausible
                .filter_map(|(_, (_, metrics))| metrics.rate())
                .reduce(f64::min),
            is_all_apps: spending.clone().all(|(name, _)| is_app(name)),
            has_sales: goal::has_sales(account),
            has_scores: goal::has_scores(account),
            counts_page_views: counts_page_views(account),
            is_over_plan: Pace::new(account).is_ok_and(|pace| pace.is_over_plan()),
        };
        let measured = reports
            .iter()
            .map(|(&name, &(report, metrics))| (name, Some(report), metrics));
        let idle = described
            .iter()
            .map(|it| (it.campaign(), None, Metrics::default()));
        let mut all = measured
            .chain(idle)
            .unique_by(|(name, ..)| *name)
            .map(|(name, report, metrics)| builder.campaign(name, report, metrics))
            .collect_vec();
        settle_unnamed(&mut all);
        let is_judged_by_sales = |it: &&Campaign| {
            it.sells
                && it.results.trust == Trust::Trusted
                && it.results.goal.measure != Measure::Reach
        };
        let sales = all
            .iter()
            .filter(is_judged_by_sales)
            .map(|it| it.metrics)
            .sum();
        for campaign in &mut all {
            campaign.judge(sales, builder.series.get(campaign.name));
        }
        builder.withhold_verdicts(&mut all);
        Self(
            all.into_iter()
                .map(|campaign| (campaign.name, campaign))
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&Campaign<'a>> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Campaign<'a>> + Clone {
        self.0.values()
    }

    /// The campaigns that show ads now.
    pub fn serving(&self) -> impl Iterator<Item = &Campaign<'a>> + Clone {
        self.iter().filter(|campaign| campaign.present.serves())
    }

    /// The campaigns that show ads now, and whose figures can be taken at face value.
    pub fn undoubted(&self) -> impl Iterator<Item = &Campaign<'a>> + Clone {
        self.serving().filter(|it| it.results.doubt.is_none())
    }

    /// Whether most of the spend of these rows is in campaigns that sell.
    pub fn sell(&self, rows: impl IntoIterator<Item = Row<'a>>) -> bool {
        let signed = |row: Row| match self.get(row.campaign()) {
            Some(campaign) if campaign.sells => row.cost(),
            None if self.mostly_sell() => row.cost(),
            _ => -row.cost(),
        };
        rows.into_iter().map(signed).sum::<f64>() > 0.0
    }

    /// Whether most of the account's spend is in campaigns that sell.
    pub fn mostly_sell(&self) -> bool {
        let signed = |it: &Campaign| {
            if it.sells {
                it.metrics.cost
            } else {
                -it.metrics.cost
            }
        };
        self.iter().map(signed).sum::<f64>() > 0.0
    }
}

/// Rows without a campaign are the named campaigns over again, and are only as sound as those are.
fn settle_unnamed(all: &mut [Campaign]) {
    let named = all.iter().filter(|it| !it.name.is_empty());
    let conversions: f64 = named.clone().map(|it| it.metrics.conversions).sum();
    let doubted: f64 = named
        .filter(|it| !it.results.trust.counts_hold())
        .map(|it| it.metrics.conversions)
        .sum();
    if let Some(unnamed) = all.iter_mut().find(|it| it.name.is_empty())
        && conversions > 0.0
        && (doubted > conversions / 10.0 || unnamed.results.trust == Trust::Inflated)
    {
        unnamed.results.trust = Trust::Unmeasured;
    }
}

/// For each campaign, the best report that has it, and its totals there.
fn describing_reports<'r, 'a>(
    account: &'r Account<'a>,
) -> IndexMap<&'a str, (&'r Report<'a>, Metrics)> {
    let mut found = IndexMap::new();
    let whole = [Kind::Campaigns, Kind::AdGroups]
        .into_iter()
        .filter_map(|kind| account.report(kind).ok());
    let first = whole
        .filter(|report| report.has(col::CONVERSIONS))
        .chain(account.overall().ok());
    for report in first.chain(
        FALLBACKS
            .into_iter()
            .filter_map(|kind| account.report(kind).ok()),
    ) {
        let mut names = report
            .parts
            .iter()
            .map(|part| part.table.texts(col::CAMPAIGN));
        let adds_any = names.any(|names| match names {
            Some(names) => names
                .values()
                .any(|name| !name.is_empty() && !found.contains_key(name)),
            None => !found.contains_key(""),
        });
        if adds_any || found.is_empty() {
            for (&name, rows) in report.campaigns().iter() {
                found
                    .entry(name)
                    .or_insert((report, with_interactions(rows)));
            }
        }
    }
    found
}

/// A conversion rate is taken of interactions where a report has no clicks, and of video views where it has both.
fn with_interactions(rows: &Group) -> Metrics {
    let has_them = rows
        .rows
        .first()
        .is_some_and(|row| row.part.has(col::INTERACTIONS));
    if !has_them || rows.metrics.clicks > rows.metrics.conversions {
        return rows.metrics;
    }
    let clicks: f64 = rows
        .iter()
        .filter_map(|row| row.number(col::INTERACTIONS))
        .sum();
    Metrics {
        clicks: clicks.max(rows.metrics.clicks),
        ..rows.metrics
    }
}

/// Whether a campaign shows what an ordinary conversion rate is in this account.
fn is_usual(account: &Account, name: &str, metrics: Metrics) -> bool {
    !name.is_empty()
        && account.setups().of(name).campaign_type.is_search()
        && !VOCABULARY.is_brand_campaign(name)
        && !trust::is_implausible(metrics)
}

fn counts_page_views(account: &Account) -> bool {
    let actions = account
        .entities(Kind::ConversionActions)
        .unwrap_or_default();
    actions.iter().any(|action| {
        action.is_enabled()
            && action.text(col::PRIMARY) == "yes"
            && action.text(col::CATEGORY) == "page_view"
    })
}

/// What is known of the whole account while its campaigns are profiled.
struct Builder<'e, 'a> {
    account: &'e Account<'a>,
    described: HashMap<&'a str, &'e Entity<'a>>,
    bid_targets: HashMap<&'a str, BidTarget<'a>>,
    series: HashMap<&'a str, Series>,
    successors: HashMap<&'a str, &'a str>,
    usual: Metrics,
    implausible_rate: Option<f64>,
    is_all_apps: bool,
    has_sales: bool,
    has_scores: bool,
    counts_page_views: bool,
    is_over_plan: bool,
}

impl<'a> Builder<'_, 'a> {
    fn campaign(
        &self,
        name: &'a str,
        report: Option<&Report<'a>>,
        metrics: Metrics,
    ) -> Campaign<'a> {
        let facts = Facts {
            name,
            bid_target: self.bid_targets.get(name).copied(),
            setup: self.account.setups().of(name),
            metrics,
            account_has_sales: self.has_sales,
            account_has_scores: self.has_scores,
            account_is_all_apps: self.is_all_apps,
        };
        let goal = Goal::new(self.account, &facts);
        let has_value_column =
            report.is_some_and(|it| it.has(col::CONVERSION_VALUE) && it.all.metrics.value > 0.0);
        let sells = has_value_column
            && (self.has_sales || goal.measure == Measure::Value)
            && (!self.has_scores || goal.target.is_some())
            && (has_values(metrics) || !metrics.converts());
        let series = self.series.get(name);
        let mut incidents = series
            .map(|series| series.incidents(sells))
            .unwrap_or_default();
        let mut trend =
            report.and_then(|report| Trend::of(report, report.campaigns().get(name)?, sells));
        if VOCABULARY.is_about_offline_results(name) {
            trend = None;
            incidents.retain(|it| {
                it.kind != IncidentKind::ConversionsStopped || it.during.days() > OFFLINE_LAG_DAYS
            });
        }
        let has = |kind| incidents.iter().any(|incident| incident.kind == kind);
        let trust = if has(IncidentKind::ConversionsStopped) || self.account.outage().is_some() {
            Trust::Broken
        } else if report.is_none_or(|report| self.account.trust(report).is_err()) {
            Trust::Unmeasured
        } else {
            trust::judge(&facts, &goal, &self.context(&facts, has_value_column))
        };
        let whole = report.filter(|it| it.is_of(Kind::Campaigns) || it.is_of(Kind::AdGroups));
        let (rows, days) = match (whole, report) {
            (Some(report), _) => latest_rows(report, name),
            (None, Some(report)) if trust == Trust::Inflated => (latest_rows(report, name).0, None),
            _ => (Group::default(), None),
        };
        let present = match self.account.present(name) {
            present if present.serves() && has(IncidentKind::StoppedServing) => Present::Stalled,
            present => present,
        };
        Campaign {
            name,
            setup: facts.setup,
            present,
            results: Results {
                goal,
                trust,
                recency: report.map_or(Recency::Undated, Recency::of),
                doubt: None,
                verdict: None,
                is_whole: whole.is_some(),
                budget: self
                    .described
                    .get(name)
                    .and_then(|it| it.number(col::BUDGET)),
                is_over_plan: self.is_over_plan,
            },
            metrics,
            daily_spend: series
                .and_then(Series::daily_spend)
                .or_else(|| latest_daily_spend(&rows))
                .or(days.map(|days| rows.metrics.cost / days)),
            has_days: series.is_some(),
            may_have_stopped: series.is_some_and(Series::may_have_stopped),
            rows,
            sells,
            incidents,
            trend,
            began: series.and_then(Series::began),
            bid_target_row: facts.bid_target.map(|it| it.row),
            successor: self.successors.get(name).copied(),
        }
    }

    fn withhold_verdicts(&self, all: &mut [Campaign<'a>]) {
        let counted = |it: &Campaign| match it.results.trust {
            Trust::Trusted if !it.name.is_empty() => it.rows.metrics,
            _ => Metrics::default(),
        };
        let mut totals = HashMap::<Measure, Metrics>::new();
        for campaign in all.iter() {
            *totals.entry(campaign.results.goal.measure).or_default() += counted(campaign);
        }
        for campaign in all {
            let total = totals.get(&campaign.results.goal.measure);
            let grounds = Grounds {
                account: self.account,
                campaign,
                settings: self.described.get(campaign.name).copied(),
                series: self.series.get(campaign.name),
                rest: total.copied().unwrap_or_default() - counted(campaign),
            };
            if let Some(doubt) = grounds.doubt() {
                campaign.results.doubt = Some(doubt);
                campaign.results.verdict = None;
            }
        }
    }

    fn context(&self, facts: &Facts, has_value_column: bool) -> Context {
        let is_among_them = is_usual(self.account, facts.name, facts.metrics);
        Context {
            others: if is_among_them {
                self.usual - facts.metrics
            } else {
                self.usual
            },
            implausible_rate: self.implausible_rate,
            counts_page_views: self.counts_page_views,
            has_value_column,
        }
    }
}

/// What rows of several weeks or months spent a day in the latest of them.
fn latest_daily_spend(rows: &Group) -> Option<f64> {
    let periods = rows.iter().filter_map(Row::period).sorted().dedup();
    let mut periods = periods.collect_vec();
    if periods.len() < 2 {
        return None;
    }
    let since = periods.last()?.end.saturating_sub(LATEST_DAYS.days());
    periods.retain(|period| period.end > since);
    let is_latest = |row: &Row| row.period().is_some_and(|period| period.end > since);
    let cost: f64 = rows.iter().filter(is_latest).map(Row::cost).sum();
    Some(
        cost / periods
            .iter()
            .map(|period| period.days() as f64)
            .sum::<f64>(),
    )
}

/// A campaign's rows in the latest half year of a report, and the number of days that they cover.
fn latest_rows<'a>(report: &Report<'a>, name: &str) -> (Group<'a>, Option<f64>) {
    let rows = report
        .campaigns()
        .get(name)
        .into_iter()
        .flat_map(Group::iter);
    let Some(window) = present::window(report) else {
        return (rows.collect(), report.days());
    };
    let is_within = |row: &Row| {
        row.span()
            .or(row.part.period)
            .is_none_or(|span| span.end >= window.start)
    };
    let rows: Group = rows.filter(is_within).collect();
    let spans = rows
        .iter()
        .filter_map(|row| row.span().or(row.part.period))
        .sorted()
        .dedup();
    let days = spans.map(|span| span.days() as f64).sum::<f64>();
    (rows, (days > 0.0).then_some(days))
}
