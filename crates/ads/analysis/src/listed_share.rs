//! How much of the spend the listed search terms hold, and where the rest went.

use hashbrown::HashSet;
use itertools::Itertools;

use super::data::{Account, Group, Part, Report};
use super::finding::{Finding, Place};
use super::needs::Needs;
use super::workings::Behind;
use dudufu_ads_model::table::{Kind, col};

/// With less than this share listed, the search terms say little about the account.
const SMALL: f64 = 0.6;

/// Totals differ from the sums of their rows by rounding, but not by this share.
const ROUNDING: f64 = 0.01;

pub struct ListedShare<'r, 'a> {
    terms: &'r Report<'a>,
    /// The totals of the searches that Google does not list.
    hidden: Option<Group<'a>>,
    /// The rows that hold all the spend, listed or not.
    spend: Behind<'a>,
}

impl<'r, 'a> ListedShare<'r, 'a> {
    pub fn new(account: &'r Account<'a>) -> Result<Self, Needs> {
        let terms = account.report(Kind::SearchTerms)?;
        let hidden = total(account, terms, "other");
        // A Campaigns report may leave out campaigns whose hidden searches the totals count.
        let least = terms.all.metrics.cost + hidden.as_ref().map_or(0.0, |it| it.metrics.cost);
        let spend = campaigns_spend(account, terms)
            .filter(|it| it.metrics.cost >= (1.0 - ROUNDING) * least)
            .or_else(|| Some(Behind::new(&stated(account, terms)?)))
            .or_else(|| Some(terms.all.iter().chain(hidden.as_ref()?.iter()).collect()));
        Ok(Self {
            terms,
            hidden,
            spend: spend.ok_or(Needs::TERM_COLUMNS)?,
        })
    }

    pub fn is_small(&self) -> bool {
        self.terms.all.metrics.cost < SMALL * self.spend.metrics.cost
    }

    pub fn is_all(&self) -> bool {
        self.terms.all.metrics.cost >= (1.0 - ROUNDING) * self.spend.metrics.cost
    }

    pub fn finding(&self) -> Finding<'a> {
        let finding = Finding::new(Place::Glance)
            .behind("", Behind::of_report(self.terms))
            .of_total(self.spend.clone())
            .aside(
                "The listed search terms hold {share}% of the {total_cost} spent.",
                "已列出的搜索字词占总花费 {total_cost} 的 {share}%。",
            )
            .tells_client(
                "The searches that we could see account for {share}% of the {total_cost} spent.",
                "在总花费 {total_cost} 中，我们能看到其中 {share}% 对应的搜索。",
            );
        let Some(hidden) = &self.hidden else {
            return finding.aside(
                "The rest is in rarer searches, which Google hides, or in whatever a filter left out of the file.",
                "其余花费来自被 Google 隐藏的较少见搜索，或被筛选条件排除在文件之外的部分。",
            );
        };
        let remainder = self.spend.metrics.cost - self.terms.all.metrics.cost - hidden.metrics.cost;
        finding
            .rows_as("hidden_", hidden)
            .money("remainder", remainder)
.formula("remainder", "total_cost - cost - hidden_cost")
            .says_if(
                hidden.metrics.converts(),
                "The rarer searches, which Google hides, took {hidden_cost} for {hidden_outcome}, and the listed terms brought {outcome}.",
                "被 Google 隐藏的较少见搜索花费 {hidden_cost}，{hidden_outcome}；已列出的字词{outcome}。",
            )
            .says_if(
                !hidden.metrics.converts() && hidden.metrics.cost > 0.0,
                "The rarer searches, which Google hides, took {hidden_cost}.",
                "被 Google 隐藏的较少见搜索花费 {hidden_cost}。",
            )
            .aside_if(
                remainder > ROUNDING * self.spend.metrics.cost,
                "The remaining {remainder} belongs to no search term, or to rows that a filter left out.",
                "其余 {remainder} 不属于任何搜索字词，或属于被筛选条件排除的数据行。",
            )
    }
}

/// The totals that a search terms report states for all the spend of its campaigns, listed or not.
pub fn stated<'a>(account: &Account<'a>, terms: &Report<'a>) -> Option<Group<'a>> {
    ["search", "campaign", "account"]
        .into_iter()
        .find_map(|name| total(account, terms, name))
}

/// The totals that a report's files state for the account, or else for their campaigns, where its rows hold clearly less.
pub fn beyond<'a>(account: &Account<'a>, report: &Report<'a>) -> Option<Group<'a>> {
    // A Campaigns report that lists fewer campaigns than the account has was cut down on purpose.
    if report.is_of(Kind::Campaigns) {
        return None;
    }
    let periods = report.parts.iter().map(|part| part.period);
    let of_account = total(account, report, "account").filter(|_| periods.clone().all_unique());
    let stated = of_account.or_else(|| total(account, report, "campaign"))?;
    (report.all.metrics.cost < (1.0 - ROUNDING) * stated.metrics.cost).then_some(stated)
}

/// The totals row of this name under each file of the report.
fn total<'a>(account: &Account<'a>, terms: &Report<'a>, name: &str) -> Option<Group<'a>> {
    // Totals rows are of a whole file, so they say nothing of a part of it.
    if account.brief.campaign.is_some() || !terms.overlapping.is_empty() {
        return None;
    }
    let of_file = |file: &&Part| {
        let totals = account
            .parts_of(Kind::Totals)
            .find(|it| it.name == file.name && it.period == file.period)?;
        let rows = totals
            .rows()
            .filter(|&row| row.text(col::TOTAL) == name && account.holds(row))
            .collect_vec();
        let unsplit = rows.iter().find(|row| {
            col::SEGMENTS
                .iter()
                .all(|column| row.text(column).is_empty())
        });
        Some(unsplit.map_or_else(|| rows.clone(), |&row| vec![row])).filter(|rows| !rows.is_empty())
    };
    Some(
        terms
            .parts
            .iter()
            .map(of_file)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect(),
    )
}

/// The rows of the listed terms' campaigns, in the same period.
fn campaigns_spend<'a>(account: &Account<'a>, terms: &Report) -> Option<Behind<'a>> {
    let campaigns = account.report(Kind::Campaigns).ok()?;
    let is_comparable = terms.has(col::CAMPAIGN)
        && terms.period()? == campaigns.period()?
        && terms.days() == campaigns.days();
    let searched: HashSet<&str> = terms.all.iter().map(|row| row.campaign()).collect();
    let rows = campaigns
        .all
        .iter()
        .filter(|row| searched.contains(row.campaign()));
    is_comparable.then(|| rows.collect())
}
