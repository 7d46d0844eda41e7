//! A change plan as a file that Google Ads Editor imports.

mod account;
mod own_file;
mod rows;

use std::collections::HashSet;

use dudufu_evidence::Sources;
use dudufu_text::{Lang, say};
use itertools::Itertools;

use account::{Account, Name, Presence};
use dudufu_ads_model::change::{Change, Negative};
pub use own_file::is_own_file;
use rows::{CAMPAIGN, Row};

/// A file to import, and what its reader has to know.
pub struct EditorFile {
    /// UTF-16 with tabs, as Editor writes its own.
    pub bytes: Vec<u8>,
    /// How many of the changes it holds.
    pub written: usize,
    /// What it leaves out and why, and what to check before posting.
    pub notes: Vec<String>,
}

/// Writes the `picked` changes of a `plan`. The run's `sources` tell which campaigns exist: given a name that it does
/// not know, Editor creates an enabled campaign.
pub fn file(picked: &[&Change], plan: &[Change], sources: &Sources, lang: Lang) -> EditorFile {
    let mut writer = Writer {
        account: Account::new(sources),
        plan,
        created: 0,
        taken: HashSet::new(),
    };
    let mut notes = Vec::new();
    let mut rows = Vec::new();
    let mut written = 0;
    for change in picked.iter().sorted_by_key(|change| change.rank()) {
        match writer.rows(change) {
            Ok(more) => {
                rows.extend(more);
                written += 1;
            }
            Err(omission) => notes.push(say!(
                lang,
                "Not in the file: {}. {}",
                "未写入文件：{}。{}",
                change.words(lang),
                omission.words(lang)
            )),
        }
    }
    let named = rows
        .iter()
        .flatten()
        .filter(|(column, _)| column == CAMPAIGN);
    let names = named.map(|(_, name)| name).unique();
    let unconfirmed = names
        .filter(|name| writer.account.is_unconfirmed(name))
        .join(", ");
    if !unconfirmed.is_empty() {
        notes.push(say!(
            lang,
            "No report gives the status of {unconfirmed}. If Editor lists one of these as added, it was removed or \
             renamed: reject it. It has no budget and no ad in this file, so it cannot spend.",
            "没有报告给出 {unconfirmed} 的状态。若 Editor 将其中某个列为新增，说明它已被移除或改名，请拒绝该项；此文件未给它预算和广告，因此不会产生花费。"
        ));
    }
    if written > 0 {
        notes.push(say!(
            lang,
            "In Editor, get recent changes, then choose Account > Import > From file. Before you post, check that it \
             lists {} added campaigns.",
            "在 Editor 中先获取最近的更改，再选择“账号 > 导入 > 从文件”。发布前请确认新增的广告系列为 {} 个。",
            writer.created
        ));
    }
    EditorFile {
        bytes: encode(&rows),
        written,
        notes,
    }
}

struct Writer<'a> {
    account: Account<'a>,
    plan: &'a [Change],
    /// How many campaigns the file creates.
    created: usize,
    /// Campaigns that the plan takes for new, though they exist.
    taken: HashSet<&'a str>,
}

/// Why a change is not in the file.
enum Omission {
    NotImportable,
    /// An ad cannot be paused by import, and must not be paused before another runs.
    PausesAd,
    /// With the cell.
    Formula(String),
    RadiusWithoutPoint,
    NameTaken,
    AdGroupExists,
    UnknownName,
    Removed,
    /// It would give a budget or an ad to a campaign that may have been removed.
    MayBeRemoved,
}

impl<'a> Writer<'a> {
    fn rows(&mut self, change: &'a Change) -> Result<Vec<Row>, Omission> {
        self.check_names(change)?;
        let rows = match change {
            Change::AddNegative(negative @ Negative { campaign: None, .. }) => {
                let campaigns = self.account.searched_campaigns();
                campaigns
                    .map(|campaign| rows::negative(negative, campaign))
                    .collect()
            }
            Change::AddAd(ad) => vec![rows::new_ad(
                ad,
                &ad.inherits(self.plan, &self.account.ads_beside(ad)),
            )],
            Change::PauseAd { .. } => return Err(Omission::PausesAd),
            Change::CreateCampaign(new)
                if new.radii.iter().any(|it| rows::radius_cell(it).is_none()) =>
            {
                return Err(Omission::RadiusWithoutPoint);
            }
            _ => rows::of(change).ok_or(Omission::NotImportable)?,
        };
        if rows.is_empty() {
            return Err(Omission::NotImportable);
        }
        if let Some((_, cell)) = rows.iter().flatten().find(|(_, cell)| !is_plain_text(cell)) {
            return Err(Omission::Formula(cell.clone()));
        }
        match change {
            Change::CreateCampaign(new) => {
                self.created += 1;
                self.account
                    .note(Name::Campaign(&new.campaign), Presence::Exists);
            }
            Change::CreateAdGroup(new) => self.account.note(
                Name::AdGroup(&new.campaign, &new.ad_group),
                Presence::Exists,
            ),
            _ => {}
        }
        Ok(rows)
    }

    /// Refuses a change whose row would make Editor create something that the plan does not.
    fn check_names(&mut self, change: &'a Change) -> Result<(), Omission> {
        let Some(campaign) = change.campaign() else {
            return Ok(());
        };
        let check = |name| match self.account.presence(name) {
            None => Err(Omission::UnknownName),
            Some(Presence::Removed) => Err(Omission::Removed),
            Some(Presence::Named | Presence::Exists) => Ok(()),
        };
        let found = check(Name::Campaign(campaign));
        // A campaign that Editor creates again cannot spend while it has neither a budget nor an ad.
        let lets_it_spend = matches!(change, Change::SetBudget(_) | Change::AddAd(_));
        if lets_it_spend && self.account.is_unconfirmed(campaign) {
            return Err(Omission::MayBeRemoved);
        }
        let creates_campaign = matches!(change, Change::CreateCampaign(_));
        if creates_campaign && found.is_ok() {
            self.taken.insert(campaign);
        }
        if self.taken.contains(campaign) {
            return Err(Omission::NameTaken);
        }
        match (change, change.ad_group()) {
            (Change::CreateCampaign(_), _) => Ok(()),
            (Change::PauseAssetGroup { asset_group, .. }, _) => {
                found.and(check(Name::AssetGroup(campaign, asset_group)))
            }
            // Its row would enable the ad group that exists, and overwrite its bid.
            (Change::CreateAdGroup(_), Some(name))
                if check(Name::AdGroup(campaign, name)).is_ok() =>
            {
                Err(Omission::AdGroupExists)
            }
            (Change::CreateAdGroup(_), _) | (_, None) => found,
            (_, Some(ad_group)) => found.and(check(Name::AdGroup(campaign, ad_group))),
        }
    }
}

impl Omission {
    fn words(&self, lang: Lang) -> String {
        match self {
            Self::NotImportable => say!(
                lang,
                "Make this change by hand in Google Ads.",
                "请在 Google Ads 中手动完成。"
            ),
            Self::PausesAd => say!(
                lang,
                "Make this change by hand in Google Ads, once the ad group has another ad that runs.",
                "请在该广告组已有其他广告投放后，于 Google Ads 中手动完成。"
            ),
            Self::Formula(cell) => say!(
                lang,
                "A spreadsheet or Editor would take `{cell}` for a command, so enter it by hand.",
                "电子表格或 Editor 会把 `{cell}` 当作指令，请手动输入。"
            ),
            Self::RadiusWithoutPoint => say!(
                lang,
                "Editor takes a radius only around coordinates. Use `dudufu apply`, or run the launch again with a place such as `20 km around 35.44, 139.64`.",
                "Editor 只接受以坐标为中心的半径。请使用 `dudufu apply`，或以 `20 km around 35.44, 139.64` 这样的地点重新运行。"
            ),
            Self::NameTaken => say!(
                lang,
                "A campaign of that name exists already.",
                "已存在同名广告系列。"
            ),
            Self::AdGroupExists => say!(
                lang,
                "An ad group of that name exists already.",
                "已存在同名广告组。"
            ),
            Self::UnknownName => say!(
                lang,
                "The account data has no campaign or ad group of that name, and Editor would create one.",
                "账户数据中没有该名称的广告系列或广告组，Editor 会新建一个。"
            ),
            Self::MayBeRemoved => say!(
                lang,
                "No report shows that its campaign still exists. Run again with the Campaigns report and its status column.",
                "没有报告表明其广告系列仍然存在。请加入含状态列的广告系列报告后重新运行。"
            ),
            Self::Removed => say!(
                lang,
                "Its campaign or ad group has been removed, and Editor would create it again.",
                "其广告系列或广告组已被移除，Editor 会重新创建。"
            ),
        }
    }
}

/// `[]` erases a value in Editor, and the other marks start a formula.
fn is_plain_text(cell: &str) -> bool {
    let cell = cell.trim_start();
    cell.trim_end() != "[]"
        && !cell.starts_with(['=', '+', '-', '@'])
        && !cell.contains(char::is_control)
}

fn encode(rows: &[Row]) -> Vec<u8> {
    let used = rows.iter().flatten().map(|(column, _)| column.as_str());
    let header: Vec<&str> = [CAMPAIGN].into_iter().chain(used).unique().collect();
    let mut text = format!("\u{FEFF}{}\r\n", header.join("\t"));
    for row in rows {
        let cell = |column: &&str| match row.iter().find(|(name, _)| name == column) {
            Some((_, cell)) if cell.contains(['"', ',']) => {
                format!("\"{}\"", cell.replace('"', "\"\""))
            }
            Some((_, cell)) => cell.clone(),
            None => String::new(),
        };
        text += &(header.iter().map(cell).join("\t") + "\r\n");
    }
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[cfg(test)]
mod tests {
    use dudufu_ads_model::table::{Kind, col};
    use dudufu_evidence::{Column, Origin, Source, Table};
    use serde_json::{Value, json};

    use super::*;

    fn written(changes: &[Value]) -> (Vec<String>, EditorFile) {
        let table = Table::new(vec![
            Column::text(
                col::CAMPAIGN,
                ["Brand", "Generic, US"].into_iter().collect(),
            ),
            Column::text(col::AD_GROUP, ["Name", "Repair"].into_iter().collect()),
            Column::text(col::CAMPAIGN_STATUS, ["enabled"; 2].into_iter().collect()),
        ]);
        let mut terms = Source::from_table(Origin::Account, "terms.csv", table.unwrap());
        terms.about.kind = Some(Kind::SearchTerms.name().to_owned());
        written_for(changes, vec![terms])
    }

    fn export(csv: &str) -> Vec<Source> {
        crate::sources("report.csv", csv.as_bytes(), &Default::default()).unwrap()
    }

    fn written_for(changes: &[Value], sources: Vec<Source>) -> (Vec<String>, EditorFile) {
        let plan = changes
            .iter()
            .map(|json| Change::from_json(json).unwrap())
            .collect_vec();
        let sources = (1..)
            .zip(sources)
            .map(|(id, source)| (format!("s{id}"), source));
        let file = file(
            &plan.iter().collect_vec(),
            &plan,
            &sources.collect(),
            Lang::En,
        );
        assert!(is_own_file(&file.bytes));
        (
            dudufu_text::decode(&file.bytes)
                .unwrap()
                .lines()
                .map(|line| line.replace('\t', "|"))
                .collect(),
            file,
        )
    }

    fn negative(text: &str, campaign: Option<&str>) -> Value {
        json!({"kind": "add_negative", "text": text, "match": "phrase", "campaign": campaign})
    }

    #[test]
    fn a_negative_for_the_whole_account_goes_into_each_campaign() {
        let budget = json!({"kind": "set_budget", "campaign": "Brand", "amount": "60.5"});
        let (lines, file) = written(&[negative("وظائف", None), budget]);
        let expected = [
            "Campaign|Keyword|Criterion Type|Budget",
            "Brand|وظائف|Campaign Negative Phrase|",
            "\"Generic, US\"|وظائف|Campaign Negative Phrase|",
            "Brand|||60.5",
        ];
        assert_eq!(
            (lines, file.written),
            (expected.map(str::to_owned).to_vec(), 2)
        );
    }

    #[test]
    fn formulas_and_unknown_campaigns_are_left_out_with_the_reason() {
        let changes = [
            negative("=1+1", Some("Brand")),
            negative("a\tb", Some("Brand")),
            negative("jobs", Some("brand")),
        ];
        let (lines, file) = written(&changes);
        assert_eq!((lines.len(), file.written, file.notes.len()), (1, 0, 3));
        assert!(
            file.notes[0].contains("for a command") && file.notes[2].contains("would create one")
        );
    }

    #[test]
    fn a_removed_campaign_is_never_named_unless_its_name_is_in_use_again() {
        let terms = "Search term,Campaign,Cost\ntents,Old,5\ntents,Reused,5\ntents,Live,5\n";
        let campaigns = "Campaign status,Campaign,Budget,Cost\nRemoved,Old,9,5\nRemoved,Reused,9,1\nEnabled,Reused,9,4\n";
        let changes = [negative("jobs", None), negative("free", Some("Old"))];
        let (lines, file) = written_for(&changes, [export(terms), export(campaigns)].concat());
        assert_eq!(
            lines[1..],
            [
                "Live|jobs|Campaign Negative Phrase",
                "Reused|jobs|Campaign Negative Phrase"
            ]
        );
        assert!(file.notes[0].contains("has been removed"));
    }

    #[test]
    fn a_campaign_is_removed_if_the_reasons_or_the_newest_report_say_so() {
        let keywords = "Keyword,Campaign,Ad group,Status,Status reasons,Cost
tents,Old,G,Not eligible,low quality; campaign removed,5\ntents,Live,G,Eligible,,5\ntents,Gone,G,,,5\n";
        let campaigns = |month, status| {
            export(&format!(
                "Campaign report\n\"{month} 1, 2026 - {month} 30, 2026\"\nCampaign status,Campaign,Cost\n{status},Gone,5\n"
            ))
        };
        let sources = [
            export(keywords),
            campaigns("June", "Removed"),
            campaigns("April", "Enabled"),
        ];
        let (lines, _) = written_for(&[negative("jobs", None)], sources.concat());
        assert_eq!(lines[1..], ["Live|jobs|Campaign Negative Phrase"]);
    }

    #[test]
    fn a_campaign_that_may_have_been_removed_gets_nothing_that_lets_it_spend() {
        let terms = "Search term,Campaign,Ad group,Cost\ntents,Old,G,5\n";
        let changes = [
            negative("jobs", Some("Old")),
            json!({"kind": "set_budget", "campaign": "Old", "amount": "60"}),
            json!({"kind": "add_ad", "campaign": "Old", "ad_group": "G", "final_url": "https://a.example/",
                   "headlines": ["Acme", "Tents"], "descriptions": ["Terms apply."]}),
        ];
        let (lines, file) = written_for(&changes, export(terms));
        assert_eq!(lines[1..], ["Old|jobs|Campaign Negative Phrase"]);
        assert!(file.notes[0].contains("still exists") && file.notes[1].contains("still exists"));
        assert!(file.notes[2].contains("the status of Old"));

        let campaigns = export("Campaign status,Campaign,Budget,Cost\nEnabled,Old,9,5\n");
        let (_, file) = written_for(&changes, [export(terms), campaigns].concat());
        assert_eq!((file.written, file.notes.len()), (3, 1));
    }

    #[test]
    fn a_repaired_ad_keeps_the_pins_and_tracking_of_its_export() {
        let ads = "Ad status,Status,Campaign,Ad group,Ad type,Final URL,Headline 1,Headline 1 position,Headline 2,\
            Headline 2 position,Description 1,Description 1 position,Tracking template,Final URL suffix,Custom parameter,Cost\n\
            Enabled,Eligible,C,G,Responsive search ad,https://a.example/,BEST!!, --,Acme,1,Terms apply.,2,{lpurl}?k={keyword}, --,{_s}=x,5\n";
        let changes = [
            json!({"kind": "pause_ad", "campaign": "C", "ad_group": "G", "headlines": ["BEST!!", "Acme"]}),
            json!({"kind": "add_ad", "campaign": "C", "ad_group": "G", "final_url": "https://a.example/",
                   "headlines": ["Acme", "Tents"], "descriptions": ["Terms apply."]}),
        ];
        let (lines, _) = written_for(&changes, export(ads));
        let cells = lines[0].split('|').zip(lines[1].split('|')).collect_vec();
        for cell in [
            ("Headline 1 position", "1"),
            ("Description 1 position", "2"),
            ("Tracking template", "{lpurl}?k={keyword}"),
            ("Custom parameters", "{_s}=x"),
        ] {
            assert!(cells.contains(&cell), "{cells:?}");
        }
        assert!(!lines[0].contains("Headline 2 position") && !lines[0].contains("suffix"));
    }

    #[test]
    fn a_shop_gets_rows_for_its_target_and_asset_group_and_a_note_for_its_product() {
        let table = Table::new(vec![
            Column::text(col::CAMPAIGN, ["Max"].into_iter().collect()),
            Column::text(col::ASSET_GROUP, ["Stoves"].into_iter().collect()),
        ]);
        let mut groups = Source::from_table(Origin::Account, "groups.csv", table.unwrap());
        groups.about.kind = Some(Kind::AssetGroups.name().to_owned());
        let pause =
            |name| json!({"kind": "pause_asset_group", "campaign": "Max", "asset_group": name});
        let changes = [
            json!({"kind": "set_target_roas", "campaign": "Max", "amount": "4.5"}),
            pause("Stoves"),
            pause("Unknown"),
            json!({"kind": "exclude_product", "campaign": "Max", "item_id": "a1"}),
        ];
        let (lines, file) = written_for(&changes, vec![groups]);
        assert_eq!(
            lines,
            [
                "Campaign|Target ROAS|Asset Group|Asset Group Status",
                "Max|450%||",
                "Max||Stoves|Paused"
            ]
        );
        assert!(file.notes[0].contains("would create one") && file.notes[1].contains("by hand"));
    }

    #[test]
    fn an_ad_group_of_another_campaign_is_unknown() {
        let pause =
            |ad_group| json!({"kind": "pause_ad_group", "campaign": "Brand", "ad_group": ad_group});
        assert_eq!(
            ["Name", "Repair"].map(|name| written(&[pause(name)]).1.written),
            [1, 0]
        );
    }

    #[test]
    fn a_new_ad_group_never_overwrites_one_that_exists() {
        let create = |name| json!({"kind": "create_ad_group", "campaign": "Brand", "ad_group": name, "max_cpc": "9"});
        assert_eq!(
            ["Name", "New"].map(|name| written(&[create(name)]).1.written),
            [0, 1]
        );
    }

    #[test]
    fn a_launch_has_its_radius_hours_cap_pins_and_assets_or_is_left_out_whole() {
        let launch = |radius| {
            [
                json!({"kind": "create_campaign", "campaign": "New", "budget": "100", "bidding": "maximize_clicks", "max_cpc": "2.5",
                       "locations": [], "radii": [radius], "schedule": "Sun-Mon 09:00-18:30"}),
                json!({"kind": "create_ad_group", "campaign": "New", "ad_group": "G"}),
                json!({"kind": "add_ad", "campaign": "New", "ad_group": "G", "final_url": "https://a.example/",
                       "headlines": ["Acme", "Tents"], "descriptions": ["Terms apply."], "pins": {"headline_1": ["Tents"]}}),
                json!({"kind": "add_sitelink", "campaign": "New", "text": "Prices", "descriptions": ["One", "Two"], "final_url": "https://a.example/p"}),
                json!({"kind": "add_callout", "campaign": "New", "text": "Insured staff"}),
            ]
        };
        let (lines, _) = written(&launch("20 km around -23.55, -46.63"));
        let cells = lines[1..]
            .iter()
            .flat_map(|line| lines[0].split('|').zip(line.split('|')))
            .collect_vec();
        for cell in [
            ("Location", "(20km:-23.550000:-46.630000)"),
            ("Maximum CPC bid limit", "2.5"),
            ("Ad Schedule", "(Sunday[09:00-18:30]);(Monday[09:00-18:30])"),
            ("Headline 2 position", "1"),
            ("Link Text", "Prices"),
            ("Description Line 2", "Two"),
            ("Callout text", "Insured staff"),
        ] {
            assert!(cells.contains(&cell), "{cell:?}");
        }
        let (_, file) = written(&launch("20 km around Yokohama, JP"));
        assert!(file.written == 0 && file.notes[0].contains("around coordinates"));
    }

    #[test]
    fn a_launch_is_paused_and_never_lands_in_a_campaign_that_exists() {
        let launch = |name| {
            [
                json!({"kind": "create_ad_group", "campaign": name, "ad_group": "G"}),
                json!({"kind": "create_campaign", "campaign": name, "budget": "100", "bidding": "maximize_clicks", "locations": ["SA"]}),
            ]
        };
        let (lines, file) = written(&launch("SA ar"));
        assert!(
            lines[1].contains("|Disabled|Paused")
                && lines[2].contains("2682")
                && lines[3].contains("|G|")
        );
        assert!(file.notes[0].contains("lists 1 added"));
        assert_eq!(written(&launch("Brand")).1.written, 0);
    }
}
