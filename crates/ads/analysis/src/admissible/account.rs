//! The test as it applies to an account's own tables, where the results of a keyword or product count too.

use dudufu_text::fold;
use dudufu_workflow::Run;

use super::{Effect, Inadmissible, admissible, effect, part_kind};
use crate::brief::Brief;
use crate::data::{Account, Entity, Group, Part, Peers};
use crate::profile::{Doubt, Profile, Standing, Trust};
use dudufu_ads_model::change::Change;
use dudufu_ads_model::table::{Kind, VOCABULARY, col};

/// Tests changes against a run's tables, settings and project. The result has an entry for each change, in order.
pub fn screen(run: &Run, changes: &[&Change]) -> Vec<Option<Inadmissible>> {
    if changes.is_empty() {
        return Vec::new();
    }
    let brief = Brief::new(run);
    let parts = Part::all(&run.sources);
    let accounts = Account::each(&brief, &run.sources, &parts);
    let objection = |change: &&Change| {
        let holds = |account: &&Account| {
            change
                .campaign()
                .is_some_and(|it| account.campaigns().get(it).is_some())
        };
        let own = if accounts.len() > 1 {
            accounts.iter().find(holds)
        } else {
            None
        };
        own.or(accounts.first())?.admits(change).err()
    };
    changes.iter().map(objection).collect()
}

impl<'a> Account<'a> {
    /// Tests a change against its campaign's profile, and against the results of the part that it names.
    pub fn admits(&self, change: &Change) -> Result<(), Inadmissible> {
        if self.brief.recalled.allows(change) {
            return Ok(());
        }
        let name = change.campaign().unwrap_or_default();
        // Its campaigns are in different accounts, so wherever the plan were applied, some changes would go astray.
        if self.is_several() && (name.is_empty() || self.campaigns().get(name).is_some()) {
            return Err(Inadmissible::Doubted(Doubt::SeveralAccounts));
        }
        let sets_target = matches!(change, Change::SetTargetCpa(_) | Change::SetTargetRoas(_));
        if sets_target && self.has_portfolio(name) {
            return Err(Inadmissible::Portfolio);
        }
        let effect = effect(change, None);
        // Most changes need no results, and that spares the review of a large export from adding them up again.
        let campaign = if effect == Effect::None {
            None
        } else {
            self.campaigns().get(name)
        };
        let profile = match campaign.filter(|it| !it.name.is_empty()) {
            Some(campaign) => campaign.profile(),
            None if name.is_empty() => Profile::of_settings("", "", ""),
            None => Profile {
                setup: self.setups().of(name),
                present: self.present(name),
                results: None,
            },
        };
        admissible(change, &profile)?;
        part_kind(change).map_or(Ok(()), |kind| self.admits_for_part(change, kind, effect))
    }

    /// The website gives a campaign's own strategy the name of its type.
    fn has_portfolio(&self, campaign: &str) -> bool {
        let mut campaigns = self.entities(Kind::Campaigns).unwrap_or_default().iter();
        let settings = campaigns.find(|it| it.campaign() == campaign);
        let name = settings.map_or("", |it| it.text(col::BID_STRATEGY_NAME));
        !name.is_empty() && VOCABULARY.value(col::BID_STRATEGY, name).is_none()
    }

    /// A part that has spent nothing can be changed on other grounds, such as its meaning.
    fn admits_for_part(
        &self,
        change: &Change,
        kind: Kind,
        effect: Effect,
    ) -> Result<(), Inadmissible> {
        let (report, rows) = if kind == Kind::AdGroups {
            let place = (
                change.campaign().unwrap_or_default(),
                change.ad_group().unwrap_or_default(),
            );
            let rows = self
                .ad_groups()
                .ok()
                .and_then(|groups| groups.iter().find(|(it, _)| **it == place));
            (
                self.ad_group_report(),
                rows.map(|(_, rows)| rows.clone()).unwrap_or_default(),
            )
        } else {
            let named = self
                .entities(kind)
                .unwrap_or_default()
                .iter()
                .filter(|it| is_named(it, change));
            (
                self.report(kind),
                named.flat_map(|it| it.group.iter()).collect::<Group>(),
            )
        };
        let Some((report, row)) = report
            .ok()
            .zip(rows.costliest())
            .filter(|(_, row)| row.cost() > 0.0)
        else {
            return Ok(());
        };
        let campaign = self.campaigns().get(row.campaign());
        let trust = campaign.map_or(Trust::Unmeasured, |it| it.results.trust);
        if !trust.counts_hold() || !report.has(col::CONVERSIONS) {
            let cause = if trust.counts_hold() {
                Trust::Unmeasured
            } else {
                trust
            };
            return Err(Inadmissible::Untrusted(cause));
        }
        let peers = Peers::of_report(self, report);
        let tally = peers.weigh(rows.iter()).tally;
        // In a campaign that misses its goal, a part that is no better than the rest misses it too.
        let shares_the_miss =
            campaign.and_then(|it| it.standing()) == Some(Standing::Misses) && tally.ratio() < 1.01;
        let is_shown_weak = shares_the_miss || tally.p_worse() <= 0.1;
        match effect {
            Effect::MoreOnPart if !peers.meet_goal(&rows) => Err(Inadmissible::NotEarned),
            Effect::LessOnPart if peers.meet_goal(&rows) => Err(Inadmissible::NotFailing),
            Effect::LessOnPart
                if rows.metrics.converts() && change.amounts().is_none() && !is_shown_weak =>
            {
                Err(Inadmissible::NotFailing)
            }
            _ => Ok(()),
        }
    }
}

fn is_named(entity: &Entity, change: &Change) -> bool {
    let is_in =
        |name: Option<&str>, own: &str| name.is_none_or(|name| own.is_empty() || name == own);
    is_in(change.campaign(), entity.campaign())
        && is_in(change.ad_group(), entity.ad_group())
        && match change {
            Change::ExcludeProduct(product) => entity
                .text(col::PRODUCT_ID)
                .eq_ignore_ascii_case(&product.item_id),
            Change::PauseAssetGroup { asset_group, .. } => {
                entity.text(col::ASSET_GROUP) == asset_group
            }
            _ => change.keyword().is_some_and(|(text, match_type)| {
                entity.match_type().is_none_or(|own| own == match_type)
                    && fold(entity.text(col::KEYWORD)) == fold(text)
            }),
        }
}
