//! A project's tables, from its exports or else from the API.

use dudufu_ads_analysis::watch::{Alert, AlertKind, Look, Position};
use dudufu_ads_model::table::{Caveat, Kind, col};
use dudufu_ads_model::trade::{Advertiser, assume_currency};
use dudufu_evidence::{Source, Sources};
use dudufu_knowledge::Project;
use dudufu_text::{Hinted, Lang, say};
use dudufu_workflow::InputFile;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::{Watch, account};

/// How many causes an alert gives.
const SHOWN_FAULTS: usize = 3;

/// An export may lag this many days behind.
const OLD_DAYS: i64 = 7;

/// One by week or month may lag a month more.
const OLD_COARSE_DAYS: i64 = 38;

/// What could be read of an account.
pub struct Tables {
    pub sources: Sources,
    /// What could not be.
    pub faults: Vec<Hinted>,
    /// Today in the account's time zone, if that is known.
    pub today: Date,
}

impl Watch {
    /// The API is asked when the project has an account and no export gives its days.
    pub(crate) async fn read(
        &self,
        project: Option<&Project>,
        given: Vec<Result<InputFile, Hinted>>,
    ) -> Tables {
        let root = &self.workspace.layout().root;
        let registered = project.iter().flat_map(|project| &project.exports);
        let paths = registered.map(|path| root.join(path)).collect_vec();
        let headers = self.headers.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let files = given.into_iter().chain(InputFile::open_each(&paths));
            let files =
                files.flat_map(|file| file.map_or_else(|it| vec![Err(it)], InputFile::unpacked));
            let read =
                |file: InputFile| dudufu_ads_exports::sources(&file.name, &file.bytes, &headers);
            files
                .map(|file| read(file?))
                .flatten_ok()
                .partition_result()
        });
        let failed = |error| (Vec::new(), vec![Hinted::new(error)]);
        let (mut sources, mut faults): (Vec<Source>, Vec<Hinted>) =
            reading.await.unwrap_or_else(failed);
        assume_currency(project, sources.iter_mut());
        faults.extend(sources.iter().filter_map(cut_short));
        let mut today = crate::today();
        let connected = project.filter(|it| Advertiser::of_project(it).account_id.is_some());
        if let Some(project) = connected.filter(|_| !sources.iter().any(has_days)) {
            match account::read(&self.gateway, project).await {
                Ok(live) => (sources, today) = live,
                Err(fault) => faults.insert(0, fault),
            }
        }
        let numbered = (1..).zip(sources);
        Tables {
            sources: numbered
                .map(|(number, it): (usize, _)| (format!("s{number}"), it))
                .collect(),
            faults,
            today,
        }
    }
}

fn has_days(source: &Source) -> bool {
    let is_whole = matches!(
        Kind::of(source),
        Some(Kind::Campaigns | Kind::Segments | Kind::AdGroups)
    );
    is_whole
        && source
            .table()
            .is_some_and(|it| it.column(col::DATE).is_some())
}

/// The rows that a file has lost would pass for campaigns that stopped.
fn cut_short(source: &Source) -> Option<Hinted> {
    let mut caveats = Caveat::of(&source.about).into_iter();
    let caveat = caveats.find(|it| matches!(it, Caveat::CutShort { .. }))?;
    Some(Hinted::new(caveat.words(Lang::En)).at(&source.about.name))
}

/// The alert for what could not be read, or else for tables that do not give the days.
pub fn unwatched(faults: &[Hinted], found: &Look, today: Date) -> Option<Alert> {
    if faults.is_empty() {
        let text = |lang: Lang| {
            let lack = match found.has_history {
                true => lang.pick(
                    "The figures are by week or month, so trouble shows late.",
                    "数据按周或按月统计，问题要晚些才能发现。",
                ),
                false => lang.pick(
                    "There are no figures by day to watch.",
                    "没有可供监测的按日数据。",
                ),
            };
            say!(
                lang,
                "{lack} Give the Campaigns report segmented by day, for the last two months, or give the project an `account_id`.",
                "{lack}请提供最近两个月按日细分的广告系列报告，或为项目填写 `account_id`。"
            )
        };
        return (!found.has_days()).then(|| Alert::new(AlertKind::NoDailyFigures, "", today, text));
    }
    let one_line = |fault: &Hinted| fault.to_string().lines().join("; ");
    let causes = faults.iter().take(SHOWN_FAULTS).map(one_line).join(" | ");
    let text = |lang: Lang| match found.has_history {
        true => say!(
            lang,
            "Some of the account's data could not be read: {causes}",
            "账户的部分数据无法读取：{causes}"
        ),
        false => say!(
            lang,
            "The account could not be read, so it was not watched: {causes}",
            "无法读取账户，因此未能监测：{causes}"
        ),
    };
    Some(Alert::new(AlertKind::Unreadable, "", today, text))
}

/// The alert for figures that ended too long ago.
pub fn outdated(position: &Position, today: Date) -> Option<Alert> {
    let last = position.last_day;
    let text = |lang: Lang| {
        say!(
            lang,
            "The figures end on {last}, so nothing since then has been watched. Renew the exports.",
            "数据截止于 {last}，此后的情况未能监测。请更新导出文件。"
        )
    };
    let lag = if position.has_days() {
        OLD_DAYS
    } else {
        OLD_COARSE_DAYS
    };
    let is_old = last.saturating_add(lag.days()) < today;
    is_old.then(|| Alert::new(AlertKind::StaleData, "", last, text))
}
