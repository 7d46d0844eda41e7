//! Check C: the rules on ad text, keywords and changes, whoever wrote the draft.

use dudufu_ads_model::trade::Job;
use dudufu_evidence::{CheckedItem, ItemKind, Span};
use dudufu_text::{fold, say};
use dudufu_workflow::{Deliverable, Run};
use hashbrown::HashSet;
use itertools::Itertools;

use crate::{Inadmissible, brand_words, guard, screen};
use dudufu_ads_model::change::{Change, Negative};
use dudufu_ads_model::memory::Recalled;
use dudufu_ads_model::rules::{Field, Rules, Violation};

/// The headings under which a table cell is ad text, with or without a number after them.
const AD_HEADINGS: [(Field, &[&str]); 4] = [
    (
        Field::Headline,
        &["headline", "ad headline", "标题", "广告标题"],
    ),
    (
        Field::Description,
        &["description", "ad description", "广告描述", "广告内容描述"],
    ),
    (Field::Sitelink, &["sitelink", "附加链接"]),
    (Field::Callout, &["callout", "宣传信息"]),
];

/// Every rule that the deliverable breaks, in words for its writer.
pub fn violations(run: &Run, deliverable: &Deliverable) -> Vec<String> {
    let read = deliverable
        .changes
        .iter()
        .map(|change| Change::from_json(change).map_err(|error| format!("{error}: {change}")));
    let (changes, unreadable): (Vec<Change>, Vec<String>) = read.partition_result();
    let broken = against_rules(run, deliverable)
        .filter(|violation| !violation.needs_person)
        .map(|it| it.message);
    let faults = [
        unreadable,
        broken.collect(),
        unsafe_negatives(run, &changes),
        inadmissible_changes(run, &changes),
        unknown_campaigns(run, &changes),
    ];
    faults.into_iter().flatten().unique().collect()
}

/// What breaks no rule for certain, and a person should look at.
pub fn cautions(run: &Run, deliverable: &Deliverable) -> Vec<String> {
    against_rules(run, deliverable)
        .filter(|violation| violation.needs_person)
        .map(|it| it.message)
        .unique()
        .collect()
}

/// The deliverable's changes that can be read. `violations` names the others.
pub fn changes(deliverable: &Deliverable) -> Vec<Change> {
    deliverable
        .changes
        .iter()
        .filter_map(|change| Change::from_json(change).ok())
        .collect()
}

fn against_rules(run: &Run, deliverable: &Deliverable) -> impl Iterator<Item = Violation> {
    let rules = Rules::of(run);
    let changes = changes(deliverable).into_iter();
    let lines = deliverable.items.iter().flat_map(offered_lines);
    changes
        .flat_map(move |change| rules.change(&change))
        .chain(lines.flat_map(move |(field, line)| rules.text(field, line)))
}

/// The ad text that a table row offers, with or without a change.
fn offered_lines(item: &CheckedItem) -> Vec<(Field, &str)> {
    // A finding may show a cell of the account in order to fault it.
    let is_copied = |heading: &str| {
        let written = item
            .written_cells
            .get(heading)
            .map(|written| CheckedItem::spans(written))
            .unwrap_or_default();
        item.kind != ItemKind::Proposal && matches!(written.as_slice(), [Span::Figure(_)])
    };
    let cells = item
        .cells
        .iter()
        .filter_map(|(heading, text)| Some((ad_field(heading)?, heading, text)))
        .collect_vec();
    // "Description" heads many a table that holds no ad.
    if cells
        .iter()
        .all(|(_, heading, _)| fold(heading) == "description")
    {
        return Vec::new();
    }
    let offered = cells
        .into_iter()
        .filter(|(_, heading, text)| !is_copied(heading) && !text.trim().is_empty());
    offered
        .flat_map(|(field, _, text)| text.split(" | ").map(move |line| (field, line)))
        .collect()
}

fn ad_field(heading: &str) -> Option<Field> {
    let heading = fold(heading);
    let name = heading
        .trim_end_matches(|character: char| character.is_numeric() || " _s".contains(character));
    AD_HEADINGS
        .iter()
        .find(|(_, names)| names.contains(&name))
        .map(|(field, _)| *field)
}

fn inadmissible_changes(run: &Run, changes: &[Change]) -> Vec<String> {
    let objections = screen(run, &changes.iter().collect_vec());
    let refusal = |(change, objection): (&Change, Option<Inadmissible>)| {
        let reason = objection?.words(run.lang);
        let words = change.words(run.lang);
        let turns_on_goal = matches!(
            objection?,
            Inadmissible::NoTarget | Inadmissible::NotEarned | Inadmissible::NotFailing
        );
        let way_on = match turns_on_goal && change.amounts().is_some() {
            true => run.lang.pick(
                ". If the goal is another, the owner can give it with `--set target_cpa=AMOUNT` or `--set target_roas=PERCENT`",
                "。若目标并非如此，所有者可用 `--set target_cpa=金额` 或 `--set target_roas=百分比` 给出",
            ),
            false => "",
        };
        Some(say!(
            run.lang,
            "{words} is refused: {reason}{way_on}",
            "{words} 被拒绝：{reason}{way_on}"
        ))
    };
    changes.iter().zip(objections).filter_map(refusal).collect()
}

fn unsafe_negatives(run: &Run, changes: &[Change]) -> Vec<String> {
    let recalled = Recalled::from_sources(&run.sources);
    let negatives = changes
        .iter()
        .filter_map(Change::added_negative)
        .filter(|it| !recalled.overrides(it))
        .collect_vec();
    let added = changes.iter().filter_map(|change| match change {
        Change::AddKeyword(keyword) => Some(keyword),
        _ => None,
    });
    let objections = guard(&run.sources, &brand_words(run), &negatives).into_iter();
    let objections = objections
        .zip(crate::guard_new_keywords(&added.collect_vec(), &negatives))
        .map(|(old, new)| old.or(new));
    let refusal = |(negative, objection): (&&Negative, Option<crate::Objection>)| {
        let negative = negative.match_type.notation(&negative.text);
        let reason = objection?.words(run.lang);
        Some(say!(
            run.lang,
            "the negative {negative} is refused: {reason}",
            "否定关键字 {negative} 被拒绝：{reason}"
        ))
    };
    negatives
        .iter()
        .zip(objections)
        .filter_map(refusal)
        .collect()
}

/// What the owner has declined, or made already, is not to be proposed again. A launch may be planned anew.
pub fn settled(run: &Run, deliverable: &Deliverable) -> Vec<String> {
    let recalled = Recalled::from_sources(&run.sources);
    let changes = changes(deliverable).into_iter();
    let fault = |change: Change| {
        let words = change.words(run.lang);
        say!(
            run.lang,
            "the owner has declined, made or undone this change already: {words}",
            "所有者已拒绝、已完成或已撤销此更改：{words}"
        )
    };
    changes
        .filter(|change| Job::of(run) != Job::Launch && recalled.is_settled(change))
        .map(fault)
        .collect()
}

/// Google Ads Editor answers a name that it does not know by creating an enabled campaign.
fn unknown_campaigns(run: &Run, changes: &[Change]) -> Vec<String> {
    let mut known: HashSet<&str> = crate::campaigns(&run.sources).into_iter().collect();
    if known.is_empty() {
        return Vec::new();
    }
    known.extend(
        changes
            .iter()
            .filter(|change| matches!(change, Change::CreateCampaign(_)))
            .filter_map(Change::campaign),
    );
    let unknown = changes
        .iter()
        .filter_map(Change::campaign)
        .filter(|name| !known.contains(name));
    let fault = |name| {
        say!(
            run.lang,
            "a change names the campaign “{name}”, which the account data lacks: copy its name exactly, or create it",
            "更改中的广告系列“{name}”不在账户数据中：请照抄其名称，或先创建它"
        )
    };
    unknown.map(fault).collect()
}
