//! Ads and their assets.

use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::repairs::{Repairs, verdict, written};
use super::{Check, Outcome, SHOWN, check, listed};
use crate::data::{Account, Entity, place_label};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use dudufu_ads_model::change::Change;
use dudufu_ads_model::rules::{Violation, ad_lines};
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "A1",
        "structure",
        empty_ad_groups,
        "Ad groups without an ad or a keyword",
        "没有广告或关键字的广告组",
    ),
    check(
        "A2",
        "compliance",
        disapproved,
        "Disapproved or limited ads",
        "被拒登或受限的广告",
    ),
    check(
        "A3",
        "copy",
        thin,
        "Ads with too little text",
        "文案过少的广告",
    ),
    check(
        "A4",
        "compliance",
        against_rules,
        "Ad text or URLs that break the rules",
        "违反规则的广告文案或网址",
    ),
    check(
        "A5",
        "copy",
        few_assets,
        "Too few sitelinks or callouts",
        "附加链接或宣传信息过少",
    ),
];

const MIN_HEADLINES: usize = 8;
const MIN_DESCRIPTIONS: usize = 3;
const MIN_SITELINKS: usize = 4;

fn empty_ad_groups<'a>(account: &Account<'a>) -> Outcome<'a> {
    let places = |kind| {
        Ok(account
            .enabled_with(kind, col::AD_GROUP, Needs::report(kind))?
            .into_iter()
            .map(Entity::place)
            .collect())
    };
    let with_ads: IndexSet<_> = places(Kind::Ads)?;
    let with_keywords: IndexSet<_> = places(Kind::Keywords)?;
    // Other kinds of ad, such as dynamic ones, need no keywords.
    let ads = account.enabled(Kind::Ads)?.into_iter();
    let keywordless: HashSet<_> = ads
        .filter(|ad| !is_text_ad(ad))
        .map(Entity::place)
        .collect();
    let known = account
        .enabled(Kind::AdGroups)
        .unwrap_or_default()
        .into_iter()
        .map(Entity::place);
    let all = with_keywords
        .iter()
        .chain(&with_ads)
        .copied()
        .chain(known)
        .unique();
    let all = all
        .filter(|place| {
            account.setups().of(place.0).campaign_type.is_search() && !keywordless.contains(place)
        })
        .collect_vec();
    let lacking = |lacks: &dyn Fn(&(&'a str, &'a str)) -> bool, weight: f64| {
        let places = all.iter().filter(|&place| lacks(place)).collect_vec();
        let named = Finding::new(Place::Fix).names(
            "examples",
            places
                .iter()
                .map(|(campaign, name)| place_label(campaign, name)),
        );
        (!places.is_empty()).then(|| named.stake(weight * account.spend()))
    };
    let kept = account
        .entities(Kind::Ads)?
        .iter()
        .filter(|ad| ad.text(col::STATUS) != "removed");
    let with_any_ad: HashSet<_> = kept.map(Entity::place).collect();
    let paused_ads = lacking(&|place| with_any_ad.contains(place) && !with_ads.contains(place), 0.03).map(|finding| {
        finding
            .says(
                "Active ad groups with no enabled ad: {examples}. Their ads are paused, so their keywords cannot show.",
                "没有已启用广告的广告组：{examples}。其广告均已暂停，关键字无法展示。",
            )
            .action(
                "Enable an ad in {examples}, or pause the ad group: it has no enabled ad.",
                "在 {examples} 中启用一条广告，或暂停该广告组：目前没有已启用的广告。",
            )
    });
    // An ad group that has spent has had an ad, so a report with no trace of one was filtered.
    let ads = account.entities(Kind::Ads)?.iter();
    let with_listed_ad: HashSet<_> = ads.map(Entity::place).collect();
    let spent = |place: &(&'a str, &'a str)| {
        let rows = account.ad_groups().ok().and_then(|all| all.get(place));
        rows.is_some_and(|rows| rows.metrics.cost > 0.0)
    };
    let has_no_ad = |place: &(&'a str, &'a str)| {
        !with_any_ad.contains(place) && (with_listed_ad.contains(place) || !spent(place))
    };
    let no_ads = lacking(&has_no_ad, 0.03).map(|finding| {
        finding
            .says(
                "Active ad groups with no ad: {examples}. Their keywords cannot show.",
                "没有广告的广告组：{examples}。其关键字无法展示。",
            )
            .action(
                "Write an ad for {examples}: there is none.",
                "为 {examples} 撰写广告：目前没有广告。",
            )
    });
    let no_keywords = lacking(&|place| !with_keywords.contains(place), 0.005).map(|finding| {
        finding.says(
            "Active ad groups with no active keyword: {examples}. Add keywords or pause them.",
            "没有在投关键字的广告组：{examples}。请添加关键字或将其暂停。",
        )
    });
    Ok(no_ads
        .into_iter()
        .chain(paused_ads)
        .chain(no_keywords)
        .collect())
}

fn is_text_ad(ad: &Entity) -> bool {
    matches!(
        ad.text(col::AD_TYPE),
        "" | "responsive_search_ad" | "expanded_text_ad"
    )
}

fn responsive_ads<'e, 'a>(account: &'e Account<'a>) -> Result<Vec<&'e Entity<'a>>, Needs> {
    let mut ads = account.enabled_with(Kind::Ads, col::HEADLINES[0], Needs::report(Kind::Ads))?;
    // A report without a fourth headline is of the older text ads.
    let has_many_headlines = account.knows(Kind::Ads, col::HEADLINES[3]);
    ads.retain(|ad| {
        (ad.text(col::AD_TYPE) == "responsive_search_ad"
            || ad.text(col::AD_TYPE).is_empty() && has_many_headlines)
            && !ad.text(col::HEADLINES[0]).is_empty()
    });
    Ok(ads)
}

fn disapproved<'a>(account: &Account<'a>) -> Outcome<'a> {
    let ads = account.enabled(Kind::Ads)?;
    require(
        [col::APPROVAL, col::SERVING]
            .iter()
            .any(|column| account.knows(Kind::Ads, column)),
        Needs::report(Kind::Ads),
    )?;
    let (refused, rest): (Vec<_>, Vec<_>) = ads
        .into_iter()
        .partition(|ad| verdict(ad).contains("disapproved"));
    let limited = rest
        .into_iter()
        .filter(|ad| verdict(ad).contains("limited"))
        .collect_vec();
    let with_reasons = |finding: Finding<'a>, ads: &[&Entity]| {
        let reasons = ads
            .iter()
            .filter_map(|ad| {
                [col::POLICY_REASONS, col::SERVING_REASONS]
                    .map(|it| ad.text(it))
                    .into_iter()
                    .find(|it| {
                        !it.is_empty()
                            && !matches!(
                                it.to_lowercase().as_str(),
                                "ad disapproved" | "disapproved"
                            )
                    })
            })
            .map(|reason| super::worded(account, reason))
            .collect_vec();
        finding
            .says_if(
                !reasons.is_empty(),
                "Google says: {reasons}.",
                "Google 给出的原因：{reasons}。",
            )
            .names("reasons", reasons)
    };
    let refused = listed(account, &refused, 0.4, |finding| {
        let finding = finding.says(
            "Disapproved ads are in {examples}. They do not show.",
            "被拒登的广告，位于 {examples}，目前无法展示。",
        );
        with_reasons(finding, &refused).action(
            "Fix the disapproved ads in {examples}, which cannot show.{stake}",
            "修正 {examples} 中被拒登的广告，它们目前无法展示。{stake}",
        )
    });
    let limited = listed(account, &limited, 0.05, |finding| {
        with_reasons(
            finding.says(
                "Ads limited by policy are in {examples}.",
                "受政策限制的广告，位于 {examples}。",
            ),
            &limited,
        )
    });
    Ok(refused.into_iter().chain(limited).collect())
}

fn thin<'a>(account: &Account<'a>) -> Outcome<'a> {
    let all = responsive_ads(account)?;
    let rules = account.brief.rules();
    let shows_descriptions = account.knows(Kind::Ads, col::DESCRIPTIONS[0]);
    let (ads, full): (Vec<&Entity>, Vec<&Entity>) = all.iter().partition(|ad| {
        ad.text(col::AD_STRENGTH) == "poor"
            || ad.lines(&col::HEADLINES).len() < MIN_HEADLINES
            || (shows_descriptions && ad.lines(&col::DESCRIPTIONS).len() < MIN_DESCRIPTIONS)
    });
    let mender = Repairs::new(&rules, &all);
    // Where nothing has been spent, lines that Google has not ruled on may be lines that it refuses.
    let is_dormant = account.overall().is_ok_and(|it| it.all.metrics.cost <= 0.0);
    let served = full.iter().map(|ad| ad.place()).collect::<HashSet<_>>();
    let unserved = ads
        .iter()
        .filter(|ad| !served.contains(&ad.place()))
        .filter(|ad| !is_dormant || !verdict(ad).trim().is_empty())
        .unique_by(|ad| ad.place());
    let companions = unserved.filter_map(|ad| mender.companion(ad));
    let companions = companions.filter(|ad| {
        ad.headlines.len() >= MIN_HEADLINES && ad.descriptions.len() >= MIN_DESCRIPTIONS
    });
    let changes = companions
        .map(Change::AddAd)
        .filter(|it| account.admits(it).is_ok())
        .take(SHOWN)
        .collect_vec();
    Ok(listed(account, &ads, 0.02, |finding| {
        finding
            .changes(changes)
            .name("least_headlines", MIN_HEADLINES)
            .name("least_descriptions", MIN_DESCRIPTIONS)
            .says(
                "Ads rated Poor, or with fewer than {least_headlines} headlines or {least_descriptions} descriptions are in {examples}.{stake} More distinct lines let them fit more searches.",
                "效力为“较差”，或标题少于 {least_headlines} 条、描述少于 {least_descriptions} 条的广告，位于 {examples}。{stake}文案越多样，越能匹配更多搜索。",
            )
            .action("Add headlines and descriptions to the thin ads in {examples}.{stake}", "为 {examples} 中文案过少的广告补充标题和描述。{stake}")
    }))
}

fn against_rules<'a>(account: &Account<'a>) -> Outcome<'a> {
    let rules = account.brief.rules();
    let mut faults = IndexMap::<String, (Violation, Vec<&Entity>)>::new();
    // An ad is replaced once, under the first of its faults.
    let mut to_replace = HashMap::<String, Vec<&Entity>>::new();
    let ads = responsive_ads(account)?;
    let mender = Repairs::new(&rules, &ads);
    for entity in ads {
        let ad = written(entity);
        let violations = rules
            .copy(
                &ad_lines(&ad)
                    .filter(|(_, text)| !text.is_empty())
                    .collect_vec(),
            )
            .into_iter();
        let violations = violations
            .unique_by(|it| (it.text.clone(), it.needs_person))
            .collect_vec();
        if let Some(first) = violations.iter().find(|violation| !violation.needs_person) {
            to_replace
                .entry(first.message.clone())
                .or_default()
                .push(entity);
        }
        for violation in violations {
            faults
                .entry(violation.message.clone())
                .or_insert((violation, Vec::new()))
                .1
                .push(entity);
        }
    }
    let finding = |(violation, ads): (Violation, Vec<&Entity<'a>>)| {
        let changes = to_replace
            .get(&violation.message)
            .into_iter()
            .flatten()
            .flat_map(|ad| mender.replace(ad));
        listed(account, &ads, 0.03, |finding| {
            Finding {
                place: if violation.needs_person {
                    Place::Question
                } else {
                    Place::Fix
                },
                ..finding
            }
            .name("fault", violation.message.trim_end_matches(['.', '。']))
            .says(
                "{fault}. See the ads in {examples}.",
                "{fault}。相关广告位于 {examples}。",
            )
            .changes(changes.take(2 * SHOWN))
        })
    };
    let faults = faults
        .into_values()
        .sorted_by_key(|(violation, _)| violation.needs_person);
    Ok(faults.take(2 * SHOWN).flat_map(finding).collect())
}

fn few_assets<'a>(account: &Account<'a>) -> Outcome<'a> {
    let assets = account.enabled_with(Kind::Assets, col::ASSET_TYPE, Needs::SETTINGS)?;
    let counts = assets
        .iter()
        .map(|asset| (asset.campaign(), asset.text(col::ASSET_TYPE)))
        .counts();
    let count = |campaign, kind| {
        [campaign, ""]
            .iter()
            .filter_map(|&owner| counts.get(&(owner, kind)))
            .sum::<usize>()
    };
    let mut campaigns = account.enabled(Kind::Campaigns)?;
    campaigns.retain(|it| {
        account.setups().of(it.campaign()).campaign_type.is_search()
            && (count(it.campaign(), "sitelink") < MIN_SITELINKS
                || count(it.campaign(), "callout") == 0)
    });
    Ok(listed(account, &campaigns, 0.01, |finding| {
        finding
            .name("limit", MIN_SITELINKS)
            .says(
                "Campaigns with fewer than {limit} sitelinks or no callouts: {examples}. Assets make an ad larger at no extra charge.",
                "附加链接少于 {limit} 个或没有宣传信息的广告系列：{examples}。素材资源能让广告更醒目，且不额外收费。",
            )
            .action("Add sitelinks and callouts to {examples}.{stake}", "为 {examples} 添加附加链接和宣传信息。{stake}")
    }))
}
