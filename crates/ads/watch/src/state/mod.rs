//! What the watch remembers of a project, and which of a look's alerts are news.

use std::collections::BTreeMap;

use dudufu_ads_analysis::watch::{Alert, AlertKind, Look, Position};
use dudufu_ledger::Ledger;
use dudufu_text::{Bilingual, Hinted, Lang, say};
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::Error;

const DOCUMENT: &str = "watch";
const VERSION: u32 = 1;

/// Changes are news for this many days, which covers a weekend.
const NEWS_DAYS: i64 = 3;

/// Figures are old when their last day has not moved for this many days.
const STALE_DAYS: i64 = 3;

/// An alert that ends after this many days may have ended only because it has become the usual.
const USUAL_DAYS: i64 = 14;

/// A webhook that is down for long gets no more than this many of a project's latest notices.
const MAX_UNSENT: usize = 200;

/// A project as its last look found it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    version: u32,
    pub project: String,
    /// The day of the last look.
    pub watched: Option<Date>,
    /// The last position that could be read.
    pub position: Option<Position>,
    /// The open alerts, snoozed ones too.
    pub alerts: Vec<Alert>,
    /// The alerts that the last look no longer found.
    pub cleared: Vec<Alert>,
    /// The last quiet day of each snoozed alert, by its id.
    snoozes: BTreeMap<String, Date>,
    /// The day of the last look that could read the account, and of the last such look on an earlier day.
    read: Option<Date>,
    read_before: Option<Date>,
    /// The day on which the figures last gained a day.
    advanced: Option<Date>,
    /// The items of each alert that the webhook has been told of, by its id.
    announced: BTreeMap<String, Vec<String>>,
    /// What the webhook has yet to take, the oldest first.
    pub(crate) unsent: Vec<Notice>,
    /// Until then, one watch is posting `unsent` and no other does.
    pub(crate) claimed_until: Option<Timestamp>,
    notices_made: u64,
}

/// One line for the webhook.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub number: u64,
    pub text: Bilingual<String>,
}

/// The short name by which a person snoozes an alert. It is the same whenever that trouble strikes that place.
pub fn alert_id(project: &str, alert: &Alert) -> String {
    let identity = serde_json::json!([project, alert.kind, alert.campaign]).to_string();
    let hash = blake3::hash(identity.as_bytes()).to_hex();
    hash.chars().take(8).collect()
}

impl State {
    /// The state of a project, which is empty before its first look.
    pub async fn load(ledger: &Ledger, project: &str) -> Result<Self, Error> {
        Ok(Self::read(ledger, project).await?.0)
    }

    /// Changes the stored state. `edit` runs again if somebody else saved meanwhile.
    pub(crate) async fn update<T>(
        ledger: &Ledger,
        project: &str,
        edit: impl Fn(&mut Self) -> T,
    ) -> Result<T, Error> {
        loop {
            let (mut state, revision) = Self::read(ledger, project).await?;
            let result = edit(&mut state);
            let text = serde_json::json!(state).to_string();
            let saved = ledger.save_document(project, DOCUMENT, revision, text);
            match saved.await {
                Err(dudufu_ledger::Error::Conflict) => {}
                saved => return Ok(saved.map(|_| result)?),
            }
        }
    }

    async fn read(ledger: &Ledger, project: &str) -> Result<(Self, u64), Error> {
        let Some(document) = ledger.document(project, DOCUMENT).await? else {
            let empty = Self {
                version: VERSION,
                project: project.to_owned(),
                ..Self::default()
            };
            return Ok((empty, 0));
        };
        match serde_json::from_str::<Self>(&document.text) {
            Ok(state) if state.version <= VERSION => Ok((state, document.revision)),
            _ => {
                let error = Hinted::new(format!("the watch of project `{project}` cannot be read"));
                Err(error.hint("upgrade dudufu if a newer one wrote it").into())
            }
        }
    }

    /// The open alerts that are not snoozed on this day.
    pub fn active(&self, today: Date) -> impl Iterator<Item = &Alert> {
        let alerts = self.alerts.iter();
        alerts.filter(move |alert| self.snoozed_until(alert, today).is_none())
    }

    /// The last quiet day of an alert that is snoozed on this day.
    pub fn snoozed_until(&self, alert: &Alert, today: Date) -> Option<Date> {
        let until = *self.snoozes.get(&alert_id(&self.project, alert))?;
        (until >= today).then_some(until)
    }

    pub(crate) fn knows(&self, id: &str) -> bool {
        let is_it = |alert| alert_id(&self.project, alert) == id;
        self.snoozes.contains_key(id) || self.alerts.iter().any(is_it)
    }

    /// An alert that outlasts its snooze is announced again.
    pub(crate) fn snooze(&mut self, id: &str, until: Option<Date>) {
        match until {
            Some(until) => self.snoozes.insert(id.to_owned(), until),
            None => self.snoozes.remove(id),
        };
        self.announced.remove(id);
    }

    /// The first day whose changes a look today tells of. It reaches back to the last look of an earlier day.
    pub(crate) fn changes_from(&self, today: Date) -> Date {
        let usual = today.saturating_sub(NEWS_DAYS.days());
        let last = self.read.filter(|day| *day < today).or(self.read_before);
        last.map_or(usual, |last| last.min(usual))
    }

    /// Takes in a look. With `announces`, what is new and what has cleared is left for the webhook.
    pub(crate) fn take(&mut self, look: &Look, today: Date, announces: bool) {
        let has = |kind| look.alerts.iter().any(|it| it.kind == kind);
        let is_blind = has(AlertKind::Unreadable) && !look.has_history;
        let mut found = look.alerts.clone();
        if let Some(position) = &look.position {
            let stale = self.advance(position, today);
            found.extend(stale.filter(|_| !has(AlertKind::StaleData)));
        }
        let mut gone = std::mem::take(&mut self.alerts);
        for alert in &mut found {
            let open = gone.iter().position(|open| open.is_same(alert));
            if let Some(open) = open.map(|place| gone.remove(place)) {
                // Only the figures can say when an incident began. Anything else began when it was first seen.
                if !alert.kind.can_become_usual() && !alert.kind.is_event() {
                    alert.since = open.since;
                }
            }
        }
        // What could not be looked at has not cleared.
        let is_unseen = |it: &mut Alert| is_blind || !look.has_history && it.kind.needs_history();
        found.extend(gone.extract_if(.., is_unseen));
        found.sort_by_key(|alert| alert.kind);
        self.alerts = found;
        self.watched = Some(today);
        self.snoozes.retain(|_, until| *until >= today);

        let is_there = |name: &String| look.campaigns.contains(name);
        // Files that are named one after another may be of different accounts.
        let has_cleared = |it: &Alert| {
            let gathers_campaigns = it.kind.can_become_usual() && !it.items.is_empty();
            let is_seen = !gathers_campaigns || it.items.iter().any(is_there);
            !it.kind.is_event() && is_seen && it.campaign.as_ref().is_none_or(is_there)
        };
        self.cleared = gone.iter().filter(|it| has_cleared(it)).cloned().collect();
        for alert in &gone {
            let was_announced = self.announced.remove(&alert_id(&self.project, alert));
            if announces && was_announced.is_some() && has_cleared(alert) {
                self.leave(|lang| cleared(alert, today, lang));
            }
        }
        if announces {
            self.announce(today);
        }
    }

    /// Keeps the position, and gives an alert if the figures have not gained a day for too long.
    fn advance(&mut self, position: &Position, today: Date) -> Option<Alert> {
        let last = position.last_day;
        if self.position.as_ref().map(|it| it.last_day) != Some(last) {
            self.advanced = Some(today);
        }
        if self.read != Some(today) {
            self.read_before = self.read.replace(today);
        }
        self.position = Some(position.clone());
        let since = self.advanced?;
        let text = |lang| {
            say!(
                lang,
                "The figures still end on {last}, as they did on {since}. Nothing later is watched until the exports are renewed.",
                "数据仍截止于 {last}，自 {since} 起未再更新。更新导出文件之前，此后的情况无法监测。"
            )
        };
        let is_stale = position.has_days() && since.saturating_add(STALE_DAYS.days()) <= today;
        is_stale.then(|| Alert::new(AlertKind::StaleData, "", since, text))
    }

    fn announce(&mut self, today: Date) {
        for alert in self.active(today).cloned().collect::<Vec<_>>() {
            let id = alert_id(&self.project, &alert);
            let told = self.announced.insert(id.clone(), alert.items.clone());
            if told.is_none_or(|told| alert.items.iter().any(|item| !told.contains(item))) {
                self.leave(|lang| format!("{} [{id}]", alert.text.get(lang)));
            }
        }
    }

    fn leave(&mut self, text: impl Fn(Lang) -> String) {
        self.notices_made += 1;
        self.unsent.push(Notice {
            number: self.notices_made,
            text: Bilingual::new(text(Lang::En), text(Lang::Zh)),
        });
        let excess = self.unsent.len().saturating_sub(MAX_UNSENT);
        self.unsent.drain(..excess);
    }
}

/// An alert that has ended, in words.
pub fn cleared(alert: &Alert, today: Date, lang: Lang) -> String {
    let what = alert.kind.word(lang);
    let place = alert.campaign.as_deref();
    let place = place.unwrap_or(lang.pick("the account", "本账户"));
    let since = alert.since;
    if alert.kind.can_become_usual() && since.saturating_add(USUAL_DAYS.days()) <= today {
        return say!(
            lang,
            "Cleared, or now the usual: “{what}” for {place}, since {since}.",
            "已解除或已成常态：{place} 自 {since} 起的“{what}”。"
        );
    }
    say!(
        lang,
        "Cleared: “{what}” for {place}, since {since}.",
        "已解除：{place} 自 {since} 起的“{what}”。"
    )
}

#[cfg(test)]
mod tests;
