//! Everything known about an account in one currency. Each part is computed when a check first asks for it.

use std::cmp::Reverse;
use std::sync::OnceLock;

use dudufu_evidence::Sources;
use dudufu_text::fold;
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::paused::Paused;
use super::strangers;
use super::{Entity, Group, Groups, Part, Peers, Report, Row, Terms, Themes, group_by};
use crate::benchmark::Tally;
use crate::brief::Brief;
use crate::compare::Comparison;
use crate::incidents::is_long_silence;
use crate::needs::{Needs, require};
use crate::profile::{Campaigns, Present, Setups};
use crate::stats::{self, MIN_EXPECTED};
use dudufu_ads_model::table::{Kind, col};

/// The reports that can stand for the account, the most complete first.
const OVERALL: [Kind; 8] = [
    Kind::Campaigns,
    Kind::AdGroups,
    Kind::Keywords,
    Kind::SearchTerms,
    Kind::Ads,
    Kind::Segments,
    Kind::AssetGroups,
    Kind::Products,
];

/// An outage of the tag is called when chance would give so long a silence this seldom.
const OUTAGE_LEVEL: f64 = 0.001;

/// One currency's view of the tables. A check reads the account through it alone.
pub struct Account<'a> {
    pub brief: &'a Brief,
    pub sources: &'a Sources,
    /// Empty if the tables do not say.
    pub currency: &'a str,
    /// The newest first.
    pub parts: Vec<&'a Part<'a>>,
    /// The tables that were left out as another account's.
    pub strangers: Vec<&'a Part<'a>>,
    is_main: bool,
    is_alone: bool,
    kinds: HashMap<Kind, (OnceLock<Report<'a>>, OnceLock<Vec<Entity<'a>>>)>,
    empty: Report<'a>,
    advertisers: OnceLock<Vec<&'a str>>,
    daily: OnceLock<Report<'a>>,
    outage: OnceLock<Option<Date>>,
    paused: OnceLock<Paused<'a>>,
    setups: OnceLock<Setups<'a>>,
    campaigns: OnceLock<Campaigns<'a>>,
    terms: OnceLock<Terms<'a>>,
    ad_groups: OnceLock<Groups<'a, (&'a str, &'a str)>>,
    match_types: OnceLock<Groups<'a, &'a str>>,
    baseline: OnceLock<Result<Baseline, Needs>>,
}

/// What search terms are compared with.
pub struct Baseline {
    /// All the terms that are tested, together.
    pub usual: Tally,
    pub themes: Themes,
    /// Terms and themes are one family.
    pub comparison: Comparison,
    /// How many conversions must have been due for none at all to be proof.
    pub due_to_block: f64,
}

impl<'a> Account<'a> {
    /// One for each currency, since amounts in two are never added or compared.
    pub fn each(brief: &'a Brief, sources: &'a Sources, parts: &'a [Part<'a>]) -> Vec<Self> {
        let strangers = strangers::find(parts, brief.campaign.as_deref());
        let left_out: HashSet<&str> = strangers.iter().map(|part| part.id).collect();
        let parts = parts
            .iter()
            .filter(|part| !left_out.contains(part.id))
            .collect_vec();
        let spending = parts
            .iter()
            .copied()
            .filter(|part| OVERALL.contains(&part.kind) && part.has(col::COST));
        let mut currencies: Vec<&str> = spending.flat_map(Part::currencies).unique().collect();
        if currencies.iter().filter(|code| !code.is_empty()).count() == 1 {
            currencies.retain(|code| !code.is_empty());
        }
        if currencies.is_empty() {
            currencies.push(
                parts
                    .iter()
                    .copied()
                    .flat_map(Part::currencies)
                    .find(|code| !code.is_empty())
                    .unwrap_or_default(),
            );
        }
        currencies.sort_by_key(|&code| Some(code) != brief.project.currency.as_deref());
        let newest_first = parts
            .into_iter()
            .rev()
            .sorted_by_key(|part| Reverse(part.period.map_or(Date::MAX, |it| it.end)));
        let account = |(position, &currency): (usize, &&'a str)| Self {
            brief,
            sources,
            currency,
            parts: newest_first.clone().collect(),
            strangers: if position == 0 {
                strangers.clone()
            } else {
                Vec::new()
            },
            is_main: position == 0,
            is_alone: currencies.len() == 1,
            kinds: Kind::ALL
                .into_iter()
                .map(|kind| (kind, Default::default()))
                .collect(),
            empty: Report::default(),
            advertisers: OnceLock::new(),
            daily: OnceLock::new(),
            outage: OnceLock::new(),
            paused: OnceLock::new(),
            setups: OnceLock::new(),
            campaigns: OnceLock::new(),
            terms: OnceLock::new(),
            ad_groups: OnceLock::new(),
            match_types: OnceLock::new(),
            baseline: OnceLock::new(),
        };
        currencies.iter().enumerate().map(account).collect()
    }

    /// Settings have no currency, and go with the first.
    pub fn holds(&self, row: Row) -> bool {
        let currency = row.currency();
        let campaign = row.campaign();
        let is_setting = || !row.part.has(col::COST);
        let in_currency = currency == self.currency
            || (currency.is_empty() && self.is_main && (self.is_alone || is_setting()));
        let named = |asked: &String| {
            if campaign.is_empty() {
                is_setting()
            } else {
                fold(asked) == fold(campaign)
            }
        };
        in_currency && self.brief.campaign.as_ref().is_none_or(named)
    }

    /// The accounts that spend in a manager account's export, the costliest first. It is empty for any other export.
    pub fn advertisers(&self) -> &[&'a str] {
        self.advertisers.get_or_init(|| {
            let spenders = |(part, column): (&&'a Part<'a>, &str)| {
                part.table
                    .texts(column)
                    .filter(|it| it.values().len() > 1)?;
                let rows = part
                    .rows()
                    .filter(|&row| row.cost() > 0.0 && self.holds(row));
                let names = group_by(rows, |row| row.text(column)).into_keys();
                let names = names.filter(|name| !name.is_empty()).collect_vec();
                (names.len() > 1).then_some(names)
            };
            let parts = self.parts.iter().filter(|it| OVERALL.contains(&it.kind));
            parts
                .cartesian_product([col::ACCOUNT, col::CUSTOMER_ID])
                .find_map(spenders)
                .unwrap_or_default()
        })
    }

    /// Whether its rows are of several advertisers.
    pub fn is_several(&self) -> bool {
        !self.advertisers().is_empty()
    }

    /// The owner's amounts are in the project's currency, or else the first.
    pub fn owners(&self, amount: Option<f64>) -> Option<f64> {
        let is_theirs = match self.brief.project.currency.as_deref() {
            Some(code) if !self.currency.is_empty() => code == self.currency,
            _ => self.is_main,
        };
        if is_theirs { amount } else { None }
    }

    pub fn parts_of(&self, kind: Kind) -> impl Iterator<Item = &'a Part<'a>> + Clone + use<'a, '_> {
        self.parts
            .iter()
            .copied()
            .filter(move |part| part.kind == kind)
    }

    pub fn knows(&self, kind: Kind, column: &str) -> bool {
        self.parts_of(kind).any(|part| part.has(column))
    }

    /// Empty if no table of the kind has costs.
    pub fn combined(&self, kind: Kind) -> &Report<'a> {
        let combine = || Report::combine(self.parts_of(kind).collect(), |row| self.holds(row));
        self.kinds
            .get(&kind)
            .map_or(&self.empty, |(report, _)| report.get_or_init(combine))
    }

    pub fn report(&self, kind: Kind) -> Result<&Report<'a>, Needs> {
        Some(self.combined(kind))
            .filter(|report| !report.parts.is_empty())
            .ok_or(Needs::report(kind))
    }

    /// A report whose conversions can be trusted.
    pub fn measured(&self, kind: Kind) -> Result<&Report<'a>, Needs> {
        self.report(kind)
            .and_then(|report| self.trust(report).map(|()| report))
    }

    pub fn trust(&self, report: &Report) -> Result<(), Needs> {
        require(report.has(col::CONVERSIONS), Needs::CONVERSIONS)?;
        require(
            report.settled().metrics.converts() && self.outage().is_none(),
            Needs::TRACKING,
        )?;
        require(report.settled().metrics.cost > 0.0, Needs::CONVERSIONS)
    }

    /// The most complete report.
    pub fn overall(&self) -> Result<&Report<'a>, Needs> {
        self.fullest(|_| true).ok_or(Needs::report(Kind::Campaigns))
    }

    /// One with conversions if there is one, and not one that was filtered down to a corner of the account.
    fn fullest(&self, suits: impl Fn(&Report) -> bool) -> Option<&Report<'a>> {
        let reports = OVERALL
            .into_iter()
            .filter_map(|kind| self.report(kind).ok())
            .filter(|report| suits(report));
        // One that was downloaded before anything was spent says nothing of what the others show.
        let reports = reports
            .max_set_by_key(|report| (report.all.metrics.cost > 0.0, report.has(col::CONVERSIONS)));
        let most = reports
            .iter()
            .map(|report| report.all.metrics.cost)
            .reduce(f64::max)?;
        reports
            .into_iter()
            .find(|report| report.all.metrics.cost >= most.min(most / 2.0))
    }

    /// The most complete report that is split by `column`.
    pub fn segmented(&self, column: &str) -> Report<'a> {
        let split = |kind| {
            self.parts_of(kind)
                .filter(|part| part.has(column) && part.has(col::COST))
                .collect_vec()
        };
        let kinds = [
            Kind::Campaigns,
            Kind::Segments,
            Kind::AdGroups,
            Kind::Keywords,
            Kind::Ads,
            Kind::SearchTerms,
        ];
        let parts = kinds.into_iter().map(split).find(|parts| !parts.is_empty());
        Report::combine(parts.unwrap_or_default(), |row| self.holds(row))
    }

    pub fn daily(&self) -> Result<&Report<'a>, Needs> {
        Some(self.daily.get_or_init(|| self.segmented(col::DATE)))
            .filter(|it| !it.parts.is_empty())
            .ok_or(Needs::DAYS)
    }

    /// The report by day, unless it is one that leaves out part of the spend.
    pub fn whole_daily(&self) -> Result<&Report<'a>, Needs> {
        let is_whole = |kind| {
            self.parts_of(kind)
                .any(|part| part.has(col::DATE) && part.has(col::COST))
        };
        require(
            [Kind::Campaigns, Kind::Segments, Kind::AdGroups]
                .into_iter()
                .any(is_whole),
            Needs::DAYS,
        )?;
        self.daily()
    }

    /// The day of the last conversion, if clicks went on after it for longer than chance explains.
    pub fn outage(&self) -> Option<Date> {
        *self.outage.get_or_init(|| {
            let rows = &self
                .daily()
                .ok()
                .filter(|report| report.has(col::CONVERSIONS))?
                .all;
            let last = rows
                .iter()
                .filter(|row| row.metrics().converts())
                .filter_map(Row::date)
                .max()?;
            let (before, after): (Vec<Row>, Vec<Row>) =
                rows.iter().partition(|row| row.date() <= Some(last));
            // The latest clicks have had no time to convert. An old file may have been downloaded just after its end.
            let ripe = |row: &&Row| {
                row.part.collected.is_none_or(|today| {
                    let end = row.part.period.map_or(today, |it| it.end);
                    let downloaded = today.min(end.saturating_add(2.days()));
                    row.date() < Some(downloaded.saturating_sub(3.days()))
                })
            };
            // Each campaign is held to its own earlier rate, as the one that converted may be the one that stopped.
            let lately = last.saturating_sub(28.days());
            let earlier = group_by(
                before.into_iter().filter(|row| row.date() > Some(lately)),
                Row::campaign,
            );
            let due = |row: &Row| {
                Some(row.metrics().clicks * earlier.get(row.campaign())?.metrics.rate()?)
            };
            let due: f64 = after.iter().filter(ripe).filter_map(due).sum();
            let days = after
                .iter()
                .filter(ripe)
                .filter_map(|row| row.date())
                .unique()
                .count();
            (stats::p_fewer(0.0, due) < OUTAGE_LEVEL && is_long_silence(days, due)).then_some(last)
        })
    }

    /// All of a kind, paused ones too.
    pub fn entities(&self, kind: Kind) -> Result<&[Entity<'a>], Needs> {
        require(self.parts_of(kind).next().is_some(), Needs::report(kind))?;
        let (_, entities) = self.kinds.get(&kind).ok_or(Needs::report(kind))?;
        let described = || {
            let report = self.combined(kind);
            let copies: HashSet<&str> = report.copies.iter().map(|part| part.id).collect();
            // The names that an owner gave in a copy are not the account's.
            let is_alias = move |row: Row| {
                copies.contains(row.part.id)
                    && row.cost() > 0.0
                    && !report.campaigns().contains_key(row.campaign())
            };
            self.parts_of(kind)
                .flat_map(Part::rows)
                .filter(move |&row| self.holds(row) && !is_alias(row))
        };
        Ok(entities.get_or_init(|| Entity::all(kind, described(), self.combined(kind).settled())))
    }

    /// Those that can serve: neither they nor their campaign or ad group are known to be paused.
    pub fn enabled(&self, kind: Kind) -> Result<Vec<&Entity<'a>>, Needs> {
        let paused = self.paused();
        Ok(self
            .entities(kind)?
            .iter()
            .filter(|it| it.is_enabled() && !paused.holds(it.place()))
            .collect())
    }

    pub fn paused(&self) -> &Paused<'a> {
        self.paused.get_or_init(|| Paused::new(self))
    }

    /// Whether a campaign shows ads now, by its status and its last spend.
    pub fn present(&self, campaign: &str) -> Present {
        self.paused().present(campaign)
    }

    /// Each campaign's type and bid strategy.
    pub fn setups(&self) -> &Setups<'a> {
        self.setups.get_or_init(|| Setups::new(&self.parts))
    }

    /// Each campaign's goal, levers, trust and present.
    pub fn campaigns(&self) -> &Campaigns<'a> {
        self.campaigns.get_or_init(|| Campaigns::new(self))
    }

    /// What the rows of a report may be compared with.
    pub fn peers(&self, report: &Report<'a>) -> Result<Peers<'a>, Needs> {
        self.trust(report).map(|()| Peers::of_report(self, report))
    }

    /// Whether neither the row's campaign nor its ad group is known to be paused.
    pub fn runs(&self, row: Row<'a>) -> bool {
        !self.paused().holds(row.place())
    }

    /// The rows that still run. What a paused campaign once spent is evidence, but no change can save it.
    pub fn running(&self, rows: impl IntoIterator<Item = Row<'a>>) -> Group<'a> {
        let paused = self.paused();
        rows.into_iter()
            .filter(|row| paused.is_empty() || !paused.holds(row.place()))
            .collect()
    }

    /// The enabled ones, if some table of the kind has `column`.
    pub fn enabled_with(
        &self,
        kind: Kind,
        column: &str,
        needs: Needs,
    ) -> Result<Vec<&Entity<'a>>, Needs> {
        require(self.knows(kind, column), needs).and_then(|()| self.enabled(kind))
    }

    pub fn terms(&self) -> Result<&Terms<'a>, Needs> {
        let report = self.report(Kind::SearchTerms)?;
        Ok(self.terms.get_or_init(|| {
            let terms = Terms::new(report.settled(), &self.brief.brand);
            let peers = Peers::of_terms(self, report, &terms);
            terms.judged_by(peers)
        }))
    }

    pub fn baseline(&self) -> Result<(&Terms<'a>, &Baseline), Needs> {
        self.measured(Kind::SearchTerms)?;
        let terms = self.terms()?;
        let baseline = self.baseline.get_or_init(|| {
            let usual: Tally = terms.tested().map(|term| term.tally).sum();
            require(
                usual.metrics.converts() && usual.metrics.cost > 0.0,
                Needs::TRACKING,
            )?;
            let conversion_cost = usual.metrics.cpa().min(usual.metrics.cost / usual.due);
            // A small account has nothing to test, but it still has themes to watch.
            let floor = (usual.metrics.cost / 200.0).min(MIN_EXPECTED * conversion_cost);
            let themes = Themes::new(terms, floor);
            let of_terms = terms.tested().map(|term| term.tally);
            let blockable = themes.all.iter().filter(|theme| themes.can_block(theme));
            let blockable = of_terms.clone().chain(blockable.map(|theme| theme.tally));
            Ok(Baseline {
                usual,
                comparison: Comparison::new(
                    of_terms.chain(themes.all.iter().map(|theme| theme.tally)),
                ),
                due_to_block: stats::expected_to_block(blockable.map(Tally::surely_due)),
                themes,
            })
        });
        Ok((terms, baseline.as_ref().map_err(|needs| *needs)?))
    }

    /// The most complete report that names ad groups.
    pub fn ad_group_report(&self) -> Result<&Report<'a>, Needs> {
        self.fullest(|report| report.has(col::AD_GROUP))
            .ok_or(Needs::TERM_COLUMNS)
    }

    /// By campaign and ad group.
    pub fn ad_groups(&self) -> Result<&Groups<'a, (&'a str, &'a str)>, Needs> {
        let rows: &Group = self.ad_group_report()?.settled();
        Ok(self
            .ad_groups
            .get_or_init(|| group_by(rows.iter(), Row::place)))
    }

    /// The generic search terms by how they were matched.
    pub fn match_types(&self) -> Result<&Groups<'a, &'a str>, Needs> {
        let (terms, _) = self.baseline()?;
        Ok(self
            .match_types
            .get_or_init(|| group_by(terms.tested_rows(), Row::match_type)))
    }

    /// What a sentence calls a campaign. Rows that name none are the account's.
    pub fn name_of(&self, campaign: &'a str) -> &'a str {
        match campaign {
            "" => self.brief.lang.pick("the account", "本账户"),
            name => name,
        }
    }

    pub fn currency_code(&self) -> Option<String> {
        Some(self.currency.to_owned()).filter(|code| !code.is_empty())
    }

    /// What stakes are measured against. Never zero.
    pub fn spend(&self) -> f64 {
        let cost = |report: &Report| match report.tested_since {
            Some(_) => report.settled().metrics.cost,
            None => report.all.metrics.cost,
        };
        self.overall().map_or(0.0, cost).max(1.0)
    }
}
