//! What does not run. The website's reports often say so only in the status reasons of a keyword or an ad.

use hashbrown::{HashMap, HashSet};

use super::{Account, Entity};
use crate::profile::Present;
use dudufu_ads_model::table::{Kind, VOCABULARY, col};

/// The campaigns and ad groups that are known not to run.
pub struct Paused<'a> {
    /// Each is a campaign, and one of its ad groups or else empty text.
    places: HashSet<(&'a str, &'a str)>,
    presents: HashMap<&'a str, Present>,
}

impl<'a> Paused<'a> {
    pub(super) fn new(account: &Account<'a>) -> Self {
        let all = |kind| account.entities(kind).unwrap_or_default();
        let mut places = HashSet::new();
        for child in [Kind::AdGroups, Kind::Keywords, Kind::Ads]
            .into_iter()
            .flat_map(all)
        {
            let (campaign, ad_group) = child.place();
            places.extend(
                (!campaign.is_empty() && child.has_stopped_campaign()).then_some((campaign, "")),
            );
            places.extend(
                (!ad_group.is_empty() && child.has_stopped_ad_group())
                    .then_some((campaign, ad_group)),
            );
        }
        // A campaign's or an ad group's own status has the last word.
        for (kind, status) in [
            (Kind::Campaigns, col::CAMPAIGN_STATUS),
            (Kind::AdGroups, col::AD_GROUP_STATUS),
        ] {
            for parent in all(kind) {
                if !parent.is_enabled() && !parent.campaign().is_empty() {
                    places.insert(parent.place());
                } else if parent.text(status) == "enabled" {
                    places.remove(&parent.place());
                }
            }
        }
        let enabled = all(Kind::Campaigns)
            .iter()
            .filter(|it| it.text(col::CAMPAIGN_STATUS) == "enabled");
        let enabled: HashSet<&str> = enabled.map(Entity::campaign).collect();
        // One that is still enabled stays in view, as its ads or keywords may show why it is silent.
        let (silent, ended): (HashSet<&str>, HashSet<&str>) = account
            .ended_campaigns()
            .into_iter()
            .partition(|name| enabled.contains(name));
        places.extend(ended.into_iter().map(|name| (name, "")));
        // Rows that name no campaign are of those that are listed.
        let listed = all(Kind::Campaigns);
        if !listed.is_empty()
            && listed
                .iter()
                .all(|it| places.contains(&(it.campaign(), "")))
        {
            places.insert(("", ""));
        }
        let stated = all(Kind::Campaigns).iter().map(|campaign| {
            let words = [col::CAMPAIGN_STATUS, col::SERVING, col::BIDDING_STATUS]
                .map(|it| campaign.text(it));
            let present = words
                .map(Present::parse)
                .into_iter()
                .find(|it| *it != Present::Serving);
            // The website says that bidding is learning only among the reasons.
            let reasons = Present::parse(campaign.text(col::SERVING_REASONS));
            let learning = Some(reasons).filter(|&it| it == Present::Learning);
            (
                campaign.campaign(),
                present.or(learning).unwrap_or_default(),
            )
        });
        let stated = stated.filter(|(_, present)| *present != Present::Serving);
        let presents = silent
            .into_iter()
            .map(|name| (name, Present::Stalled))
            .chain(stated)
            .collect();
        Self { places, presents }
    }

    /// Whether a campaign shows ads now, by its status and its last spend.
    pub fn present(&self, campaign: &str) -> Present {
        match self.presents.get(campaign) {
            Some(Present::Removed) => Present::Removed,
            _ if self.holds((campaign, "")) => Present::Paused,
            stated => stated.copied().unwrap_or_default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn holds(&self, (campaign, ad_group): (&str, &str)) -> bool {
        self.places.contains(&(campaign, ad_group)) || self.places.contains(&(campaign, ""))
    }
}

fn is_stopped(status: &str) -> bool {
    ["paused", "removed", "ended"]
        .iter()
        .any(|stopped| stopped.eq_ignore_ascii_case(status))
}

impl Entity<'_> {
    pub fn is_enabled(&self) -> bool {
        !([col::STATUS, col::SERVING]
            .iter()
            .any(|column| is_stopped(self.text(column)))
            || self.has_stopped_campaign()
            || self.has_stopped_ad_group()
            || self.is_past_its_end())
    }

    /// An enabled one may still be unable to show, as a campaign without ads is. No budget or bid changes that.
    pub fn can_serve(&self) -> bool {
        self.is_enabled() && Present::parse(self.text(col::SERVING)).serves()
    }

    fn is_past_its_end(&self) -> bool {
        let end = self.text(col::END_DATE).parse::<jiff::civil::Date>().ok();
        let today = self.described.first().and_then(|row| row.part.collected);
        end.zip(today).is_some_and(|(end, today)| end < today)
    }

    fn has_stopped_campaign(&self) -> bool {
        is_stopped(self.text(col::CAMPAIGN_STATUS)) || self.blames("campaign")
    }

    fn has_stopped_ad_group(&self) -> bool {
        is_stopped(self.text(col::AD_GROUP_STATUS)) || self.blames("ad_group")
    }

    /// Whether the newest word on its delivery says that `parent` is stopped, as in "low quality; campaign paused".
    fn blames(&self, parent: &str) -> bool {
        let columns = [col::SERVING, col::SERVING_REASONS];
        let newest = self
            .described
            .iter()
            .find(|row| columns.iter().any(|column| row.part.has(column)));
        let said = newest
            .into_iter()
            .flat_map(|row| columns.map(|column| row.text(column)));
        let mut statuses = said.flat_map(|text| VOCABULARY.stops_of(parent, text));
        statuses.next().is_some()
    }
}
