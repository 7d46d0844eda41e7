//! Every project in one list, the worst first.

use dudufu_ads_analysis::watch::{Alert, AlertKind, Position, money};
use dudufu_ads_google::{ChangeList, ChangeStatus};
use dudufu_text::{Lang, say};
use dudufu_workflow::{RunStore, Status};
use itertools::Itertools;
use jiff::civil::Date;

use crate::{Error, State, Watch};

/// How many of a project's latest runs are searched for one with changes.
const RUNS_SEARCHED: usize = 50;

/// One project of the portfolio.
pub struct Entry {
    pub state: State,
    /// The alerts that are not snoozed, the gravest first.
    pub alerts: Vec<Alert>,
    /// The latest approved run that proposed changes.
    pub run: Option<String>,
    /// How many of those are neither applied nor declined.
    pub open_changes: usize,
}

impl Watch {
    /// The projects of the registry as their last looks found them.
    pub async fn portfolio(&self, today: Date) -> Result<Vec<Entry>, Error> {
        let mut entries = Vec::new();
        for project in self.workspace.projects() {
            let state = State::load(&self.ledger, &project.name).await?;
            let changes = self.latest_changes(&project.name).await?;
            let listed = changes.iter().flat_map(|list| &list.changes);
            entries.push(Entry {
                alerts: state.active(today).cloned().collect(),
                open_changes: listed
                    .filter(|it| it.status == ChangeStatus::Proposed)
                    .count(),
                run: changes.map(|list| list.run),
                state,
            });
        }
        entries.sort_by(|one, other| {
            let by_alerts = one.gravity().cmp(other.gravity());
            let by_age = other.is_stale().cmp(&one.is_stale());
            by_alerts
                .then(by_age)
                .then(one.against_target().total_cmp(&other.against_target()))
        });
        Ok(entries)
    }

    async fn latest_changes(&self, project: &str) -> Result<Option<ChangeList>, Error> {
        let store = RunStore::new(self.ledger.clone());
        let runs = store.list(Some(project), Some(RUNS_SEARCHED)).await?;
        let latest = runs
            .iter()
            .find(|run| run.status == Status::Approved && run.changes > 0);
        let Some(run) = latest else {
            return Ok(None);
        };
        Ok(Some(ChangeList::of(&self.ledger, &run.id, None).await?))
    }
}

impl Entry {
    /// The month's spend so far.
    pub fn spend(&self) -> String {
        self.cell(|it| Some(money(it.month_spend?, &it.currency)))
    }

    /// The month's forecast, and its share of the plan if there is one.
    pub fn pacing(&self, lang: Lang) -> String {
        self.cell(|position| {
            let forecast = money(position.forecast?, &position.currency);
            let Some(percent) = position.pace().map(|pace| 100.0 * pace) else {
                return Some(forecast);
            };
            Some(say!(
                lang,
                "{forecast} ({percent:.0}% of plan)",
                "{forecast}（计划的 {percent:.0}%）"
            ))
        })
    }

    /// The cost per conversion or the return, with its target if there is one.
    pub fn result(&self, lang: Lang) -> String {
        self.cell(|position| {
            let name = position.result?.name();
            let result = position.result?.show(&position.currency);
            let Some(target) = position.target.map(|it| it.show(&position.currency)) else {
                return Some(format!("{name} {result}"));
            };
            Some(say!(
                lang,
                "{name} {result} (target {target})",
                "{name} {result}（目标 {target}）"
            ))
        })
    }

    /// The days that the result is of.
    pub fn result_days(&self) -> String {
        self.cell(|position| Some(position.result.and(position.result_days)?.to_string()))
    }

    /// How the result has moved since the four weeks before.
    pub fn trend(&self, lang: Lang) -> String {
        self.cell(|position| {
            let earlier = position.earlier_result?.show(&position.currency);
            Some(match position.trend() {
                None if position.has_swung() => {
                    say!(lang, "unclear, from {earlier}", "尚不明朗，此前 {earlier}")
                }
                None => say!(lang, "steady", "持平"),
                Some(1.0..) => say!(lang, "better, from {earlier}", "好转，此前 {earlier}"),
                Some(_) => say!(lang, "worse, from {earlier}", "变差，此前 {earlier}"),
            })
        })
    }

    /// The last day of its figures.
    pub fn last_day(&self) -> String {
        self.cell(|position| Some(position.last_day.to_string()))
    }

    /// The result as a share of the target: below 1 misses it. A project without a target counts as on it.
    pub fn against_target(&self) -> f64 {
        let position = self.state.position.as_ref();
        position.and_then(Position::against_target).unwrap_or(1.0)
    }

    /// A key that sorts by the gravest alert, then by the next. Old or coarse figures are no trouble of the account's.
    fn gravity(&self) -> impl Iterator<Item = (bool, Option<AlertKind>)> {
        let kinds = self.alerts.iter().map(|alert| alert.kind).dedup();
        let troubles =
            kinds.filter(|kind| !matches!(kind, AlertKind::StaleData | AlertKind::NoDailyFigures));
        let troubles = troubles.map(|kind| (false, Some(kind)));
        troubles.chain([(true, None)])
    }

    fn is_stale(&self) -> bool {
        self.alerts.iter().any(|it| it.kind == AlertKind::StaleData)
    }

    fn cell(&self, text: impl Fn(&Position) -> Option<String>) -> String {
        let text = self.state.position.as_ref().and_then(text);
        text.unwrap_or_else(|| "–".to_owned())
    }
}
