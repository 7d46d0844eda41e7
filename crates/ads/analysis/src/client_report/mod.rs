//! The monthly or weekly report for a client.
//!
//! `request` reads the task, `occasion` chooses the days, and `spend` answers queries about any days. Each section has a
//! module, which adds its items through `writer`. The words come from the files in `languages`.

mod campaigns;
mod charts;
mod comparison;
mod details;
mod drivers;
mod next;
mod occasion;
mod outstanding;
mod request;
mod results;
mod spend;
mod words;
mod work;
mod writer;

use dudufu_ads_model::period::Period;
use dudufu_ads_model::table::Kind;
use dudufu_evidence::{Draft, Gap, Message, Table, TableError};
use dudufu_text::{Hinted, say};
use dudufu_workflow::Run;

pub use request::{Cadence, Request, Wanted, client_language};
pub(crate) use spend::Spend;
pub use words::{language_file, text};

use crate::brief::Brief;
use crate::data::{Account, Part};
use occasion::Occasion;
use writer::Writer;

/// A report before its evidence check.
pub(crate) struct Written {
    pub period: Period,
    /// The dates, names and targets that the draft cites.
    pub facts: Table,
    pub draft: Draft,
}

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Refused(#[from] Hinted),
    #[error("{}", .0.en)]
    Query(Message),
    #[error(transparent)]
    Table(#[from] TableError),
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        Self::Query(message)
    }
}

/// Writes the report that the run's task asks for. Of an account in several currencies, it covers the first.
pub(crate) fn write(run: &Run) -> Result<Written, Error> {
    let request = Request::of(run)?;
    let brief = Brief::new(run);
    let parts = Part::all(&run.sources);
    let accounts = Account::each(&brief, &run.sources, &parts);
    let account = accounts
        .first()
        .ok_or_else(|| occasion::no_figures(run.lang))?;
    let spend = Spend::new(account);
    let occasion = Occasion::new(account, &spend, request)?;

    let mut writer = Writer::new(run.lang, account.currency);
    results::summary(&mut writer, &occasion, accounts.len() > 1)?;
    comparison::comparison(&mut writer, &occasion);
    charts::over_time(&mut writer, &occasion)?;
    drivers::drivers(&mut writer, &occasion)?;
    campaigns::campaigns(&mut writer, &occasion)?;
    details::details(&mut writer, &occasion)?;
    let unmeasured_since = work::work(&mut writer, &occasion)?;
    next::steps(&mut writer, &occasion, unmeasured_since)?;

    let (facts, items) = writer.finish()?;
    let not_checked = gaps(&occasion);
    Ok(Written {
        period: occasion.now.period,
        facts,
        draft: Draft { items, not_checked },
    })
}

/// Tells the operator what more data would add. A client never sees these.
fn gaps(occasion: &Occasion) -> Vec<Gap> {
    let lang = occasion.account.brief.lang;
    let (cadence, period) = (occasion.cadence, occasion.now.period);
    let is_missing = |days| occasion.spend.whole(days).is_none();
    let has_history = occasion
        .account
        .parts_of(Kind::ChangeHistory)
        .next()
        .is_some();
    let campaigns = (
        "the Campaigns report for those days",
        "相应日期的广告系列报告",
    );
    let history = (
        "the Change history report or API access",
        "更改历史记录报告或 API 访问权限",
    );
    let lacks = [
        (
            occasion.before.is_none() && is_missing(cadence.previous(period)),
            ("The previous period", "环比"),
            campaigns,
        ),
        (
            is_missing(cadence.year_before(period)),
            ("The same period last year", "同比"),
            campaigns,
        ),
        (
            !has_history,
            (
                "Changes made in Google Ads itself",
                "直接在 Google Ads 中所做的更改",
            ),
            history,
        ),
    ];
    let lacks = lacks.into_iter().filter(|(is_lacking, ..)| *is_lacking);
    let gap = |(_, text, (en, zh)): (bool, (&str, &str), (&str, &str))| Gap {
        check: None,
        text: lang.pick(text.0, text.1).to_owned(),
        needs: say!(lang, "Add {en} to report", "补充{zh}后可列入报告"),
    };
    lacks.map(gap).collect()
}
