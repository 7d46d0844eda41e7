//! One morning's look at an account: what is amiss, and where it stands.
//!
//! `days` finds what the figures by day show, `spans` what those by week or month show, and `events` what the ads and
//! the change history show. `seen` words an incident, and `gather` joins alerts that have one cause. Nothing here
//! remembers an earlier look: the caller says which alerts are open.

mod alert;
mod days;
mod events;
mod gather;
mod position;
mod seen;
mod spans;

use dudufu_evidence::{Decimal, Source};
use dudufu_workflow::Run;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub use alert::{Alert, AlertKind};
pub use position::{Outcome, Position};

use crate::brief::Brief;
use crate::data::{Account, Part};
use crate::incidents;
use dudufu_ads_model::table::col;

/// What a look needs to know besides the account's tables.
pub struct Occasion<'a> {
    /// Today in the account's time zone.
    pub today: Date,
    /// The alerts of the last look. One that is open takes less to stay open, so that it does not come and go.
    pub open: &'a [Alert],
    /// The first day whose changes are news.
    pub changes_from: Date,
    /// The addresses, and the domains as `@agency.example`, of those whose changes are no news.
    pub team: &'a [String],
    /// The days on which dudufu wrote to the account.
    pub own_writes: &'a [Date],
}

impl Occasion<'_> {
    fn is_open(&self, alert: &Alert) -> bool {
        self.open.iter().any(|open| open.is_same(alert))
    }
}

/// What a look found.
pub struct Look {
    /// The gravest first.
    pub alerts: Vec<Alert>,
    /// It is `None` when no table gives the account's whole spend.
    pub position: Option<Position>,
    /// The campaigns that the tables name.
    pub campaigns: Vec<String>,
    /// Whether it had enough days, weeks or months to find an incident in.
    pub has_history: bool,
}

impl Look {
    /// Whether the account's days were judged.
    pub fn has_days(&self) -> bool {
        self.position.as_ref().is_some_and(Position::has_days)
    }
}

/// Looks at the sources of a run.
pub fn look(mut run: Run, occasion: &Occasion) -> Look {
    date_downloads(&mut run, occasion.today);
    let brief = Brief::new(&run);
    let parts = Part::all(&run.sources);
    let mut alerts = Vec::new();
    let mut positions = Vec::new();
    let mut has_history = false;
    for account in Account::each(&brief, &run.sources, &parts) {
        alerts.extend(events::alerts(&account, occasion));
        let series = incidents::by_campaign(&account);
        let Some(whole) = incidents::Series::sum(series.values()) else {
            positions.extend(Position::without_days(&account, occasion.today));
            let found = spans::alerts(&account, occasion);
            has_history |= found.is_some();
            alerts.extend(found.into_iter().flatten());
            continue;
        };
        has_history = true;
        let position = Position::new(&account, &series, &whole);
        alerts.extend(days::alerts(&account, &series, &whole, occasion));
        alerts.extend(days::pacing(&account, &position, occasion));
        positions.push(position);
    }
    alerts.sort_by_key(|alert| alert.kind);
    let campaigns = crate::campaigns(&run.sources).into_iter();
    Look {
        alerts,
        position: positions.into_iter().min_by_key(|it| !it.has_days()),
        campaigns: campaigns.map(str::to_owned).collect_vec(),
        has_history,
    }
}

/// Dates every source to the morning after the last day of figures, or to today if that is earlier.
///
/// A file does not say when it was downloaded, and the conversions of its last days may have been still to come.
fn date_downloads(run: &mut Run, today: Date) {
    let parts = Part::all(&run.sources);
    let daily = parts.iter().filter(|part| part.has(col::DATE));
    let last = daily.filter_map(|part| Some(part.period?.end)).max();
    let day = last.map_or(today, |last| today.min(last.saturating_add(1.day())));
    let time = day
        .to_zoned_datetime(TimeZone::UTC)
        .map(|it| it.timestamp())
        .ok();
    let date = |source: &mut Source| source.about.time = time;
    run.sources.values_mut().for_each(date);
}

/// An amount as a report shows it.
pub fn money(amount: f64, currency: &str) -> String {
    let amount = Decimal::try_from(amount).unwrap_or(Decimal::MAX);
    dudufu_evidence::show_money(amount, Some(currency).filter(|code| !code.is_empty()))
}
