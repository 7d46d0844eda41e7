//! What a person should know before switching a launch on.

use dudufu_ads_model::change::{Bidding, Change};
use dudufu_ads_model::rules::{Field, published_lines};
use dudufu_knowledge::is_written_in;
use dudufu_text::say;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::faults::{New, created};
use super::propose::FEWEST_ASSETS;
use super::{ad_languages, language_name};
use crate::claims;
use crate::material::Material;
use crate::places::{Area, Gazetteer, Surroundings, Targeting, beyond_service_area, whole_region};

pub fn cautions(run: &Run, changes: &[Change]) -> Vec<String> {
    let campaigns = created(changes).collect_vec();
    // What an ad says comes first, since it is what a reader can least tell from the plan.
    let mut cautions = claims::check(run, changes).to_confirm;
    if !campaigns.is_empty() {
        cautions.extend(other_places(run, &campaigns));
        cautions.extend(unserved_languages(run, &campaigns));
        cautions.extend(coverage(run, &campaigns));
        cautions.extend(campaigns.iter().flat_map(|new| weaknesses(run, new)));
        cautions.extend(unknown_pages(run, &campaigns));
        cautions.extend(hours(run, &campaigns));
    }
    cautions
}

/// The keywords and lines that name a place where the launch does not run. A hotel's may rightly do so.
fn other_places(run: &Run, campaigns: &[New]) -> Option<String> {
    let surroundings = Surroundings::of(run);
    let keywords = campaigns.iter().flat_map(|new| new.keywords());
    let ads = campaigns.iter().flat_map(|new| new.ads());
    let lines = ads.flat_map(|ad| ad.headlines.iter().chain(&ad.descriptions));
    let texts = keywords.map(|keyword| &keyword.text).chain(lines).unique();
    let away = texts.filter(|text| !surroundings.others_in(text).is_empty());
    let away = { away }.join("”, “");
    (!away.is_empty()).then(|| {
        say!(
            run.lang,
            "These name a place where the launch does not run: “{away}”.",
            "以下内容提到了投放范围之外的地点：“{away}”。"
        )
    })
}

fn hours(run: &Run, campaigns: &[New]) -> Option<String> {
    let has_hours = campaigns.iter().any(|new| new.campaign.schedule.is_some());
    has_hours.then(|| {
        say!(
            run.lang,
            "The hours are in the account's time zone. Check that it is the market's.",
            "投放时段按账户时区计算，请确认其与目标市场一致。"
        )
    })
}

fn unserved_languages(run: &Run, campaigns: &[New]) -> Vec<String> {
    let is_served = |language: &&str| {
        campaigns
            .iter()
            .any(|new| new.texts().iter().any(|text| is_written_in(language, text)))
    };
    let unserved = ad_languages(run)
        .into_iter()
        .filter(|language| !is_served(language));
    let caution = |language| {
        say!(
            run.lang,
            "No new campaign reaches people who search in {language}.",
            "没有面向{language}搜索者的新广告系列。"
        )
    };
    unserved
        .map(|language| caution(language_name(language, run.lang)))
        .collect()
}

/// The places of the launch that no campaign covers, and the countries that one covers beyond the service area.
fn coverage(run: &Run, campaigns: &[New]) -> Vec<String> {
    let gazetteer = Gazetteer::of(run);
    let targeted = campaigns
        .iter()
        .flat_map(|new| new.areas(run, &gazetteer))
        .flatten()
        .collect_vec();
    let wanted = Targeting::of(run).unwrap_or_default().areas;
    let missed = wanted
        .iter()
        .filter(|area| !targeted.iter().any(|own| own.holds(area)));
    let missed = missed.map(|area| {
        say!(
            run.lang,
            "No new campaign runs in all of {}.",
            "没有新广告系列覆盖整个 {}。",
            area.name()
        )
    });
    let wide = targeted
        .iter()
        .filter_map(Area::place)
        .filter_map(|place| beyond_service_area(run, place));
    let regions = targeted.iter().filter_map(|area| match area {
        Area::Place(place) => whole_region(run, place),
        Area::Radius(..) => None,
    });
    missed.chain(wide).chain(regions).unique().collect()
}

fn weaknesses(run: &Run, new: &New) -> Vec<String> {
    let lang = run.lang;
    let name = &new.campaign.campaign;
    let can_serve = |group: &str| {
        new.ads().any(|ad| ad.ad_group == group)
            && new.keywords().any(|keyword| keyword.ad_group == group)
    };
    let mut cautions = Vec::new();
    if new.groups().next().is_none() || !new.groups().all(can_serve) {
        cautions.push(say!(
            lang,
            "“{name}” cannot run in full until each of its ad groups has a keyword and an ad.",
            "“{name}”的每个广告组都有关键字和广告后才能完整投放。"
        ));
    }
    if new.campaign.bidding == Bidding::MaximizeClicks && new.campaign.max_cpc.is_none() {
        cautions.push(say!(
            lang,
            "“{name}” has no cap on the price of a click. Give the project a `max_cpc`, or set one before you switch it on.",
            "“{name}”没有每次点击费用上限。请在项目中填写 `max_cpc`，或在启用前设置。"
        ));
    }
    if (1..FEWEST_ASSETS).contains(&new.sitelinks().count()) {
        cautions.push(say!(
            lang,
            "“{name}” has one sitelink, and Google shows none until there are two.",
            "“{name}”只有一个附加链接，至少两个才会展示。"
        ));
    }
    cautions
}

/// Addresses that a writer may have made up.
fn unknown_pages(run: &Run, campaigns: &[New]) -> Vec<String> {
    let material = Material::new(run);
    let lines = campaigns
        .iter()
        .flat_map(|new| &new.changes)
        .flat_map(|change| published_lines(change));
    let addresses = lines
        .filter(|(field, _)| *field == Field::FinalUrl)
        .map(|(_, address)| address);
    let caution = |address| {
        say!(
            run.lang,
            "Check that {address} exists: it was not read, and the client's material does not give it.",
            "请确认 {address} 存在：该页面未被读取，客户资料中也没有它。"
        )
    };
    addresses
        .unique()
        .filter(|address| !material.knows_page(address))
        .map(caution)
        .collect()
}
