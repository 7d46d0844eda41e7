//! The morning watch of Google Ads accounts, and the portfolio.
//!
//! `read` gets a project's tables, from its exports or through the gate from its `account`, and the analysis looks at
//! them. `state` keeps the result in the ledger and works out what is news, `slack` posts the news, and `portfolio` ranks
//! what is kept. No agent takes part, and nothing is written to an account.

mod account;
mod portfolio;
mod read;
mod slack;
mod state;

use std::sync::Arc;

use dudufu_ads_analysis::watch::{Occasion, look};
use dudufu_ads_exports::Headers;
use dudufu_ads_model::memory::{self, Memory, NO_PROJECT};
use dudufu_gateway::Gateway;
use dudufu_knowledge::{Project, Workspace};
use dudufu_ledger::Ledger;
use dudufu_text::Hinted;
use dudufu_workflow::{InputFile, Run};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::civil::Date;

pub use account::register;
pub use dudufu_ads_analysis::watch::{Alert, AlertKind, Outcome, Position, money};
pub use portfolio::Entry;
pub use slack::Slack;
pub use state::{State, alert_id, cleared};

/// Google limits the requests of one sign-in, so only this many accounts are read at a time.
const PARALLEL_PROJECTS: usize = 4;

/// All that a watch needs from the configuration.
pub struct Watch {
    pub ledger: Ledger,
    pub workspace: Arc<Workspace>,
    /// It must have been given the watch's tool by [`register`].
    pub gateway: Gateway,
    pub headers: Headers,
    /// The addresses and domains of those whose changes are no news.
    pub team: Vec<String>,
    /// Whether news is kept for a webhook.
    pub announces: bool,
}

/// What one look comes to.
pub struct Looked {
    pub state: State,
    /// That the files which the user named are old. It is said once, and is no alert: they want to know about those days.
    pub caution: Option<Alert>,
}

/// Why the watch itself failed. An account that cannot be read is no error, but an alert.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Ledger(#[from] dudufu_ledger::Error),
    #[error(transparent)]
    Memory(#[from] memory::Error),
    #[error(transparent)]
    Runs(#[from] dudufu_workflow::Error),
    #[error(transparent)]
    Changes(#[from] dudufu_ads_google::Error),
    #[error("there is no open alert `{0}`; `dudufu watch` lists them")]
    NoSuchAlert(String),
    #[error(transparent)]
    Refused(#[from] Hinted),
}

impl Watch {
    /// Looks at a project's account, or with no project at the files alone, and keeps what it finds.
    ///
    /// `given` has the files that the user named, or why they could not be opened.
    pub async fn look(
        &self,
        project: Option<&Project>,
        given: Vec<Result<InputFile, Hinted>>,
    ) -> Result<Looked, Error> {
        let name = project.map_or(NO_PROJECT, |project| &project.name);
        let is_routine = given.is_empty();
        let tables = self.read(project, given).await;
        let today = tables.today;
        let earlier = State::load(&self.ledger, name).await?;
        let records = Memory::load(&self.ledger, name).await?.records;
        let own_writes: Vec<Date> = records.iter().map(|record| record.date).collect();
        let run = Run {
            project: project.cloned(),
            sources: tables.sources,
            ..Run::default()
        };
        let team = self.team.clone();
        let looking = tokio::task::spawn_blocking(move || {
            let occasion = Occasion {
                today,
                open: &earlier.alerts,
                changes_from: earlier.changes_from(today),
                team: &team,
                own_writes: &own_writes,
            };
            look(run, &occasion)
        });
        let mut found = looking.await.map_err(Hinted::new)?;
        let unwatched = read::unwatched(&tables.faults, &found, today);
        found.alerts.extend(unwatched);
        let position = found.position.as_ref();
        let mut caution = position.and_then(|it| read::outdated(it, today));
        found.alerts.extend(caution.take_if(|_| is_routine));
        let update = |state: &mut State| {
            state.take(&found, today, self.announces);
            state.clone()
        };
        let state = State::update(&self.ledger, name, update).await?;
        Ok(Looked { state, caution })
    }

    /// Looks at these projects, and gives their states in the same order.
    pub async fn look_at_all(&self, projects: &[&Project]) -> Result<Vec<State>, Error> {
        let looks = projects.iter().map(|it| self.look(Some(it), Vec::new()));
        let looks = stream::iter(Vec::from_iter(looks));
        let states = looks.buffered(PARALLEL_PROJECTS).map_ok(|it| it.state);
        states.try_collect().await
    }

    /// Keeps an alert quiet up to and including a day, or with no day ends its snooze. Returns its project.
    pub async fn snooze(&self, id: &str, until: Option<Date>) -> Result<String, Error> {
        let project = self.project_of_alert(id).await?;
        let project = project.ok_or_else(|| Error::NoSuchAlert(id.to_owned()))?;
        State::update(&self.ledger, project, |state| state.snooze(id, until)).await?;
        Ok(project.to_owned())
    }

    /// The project that has the alert with this id.
    pub async fn project_of_alert(&self, id: &str) -> Result<Option<&str>, Error> {
        for project in self.project_names() {
            if State::load(&self.ledger, project).await?.knows(id) {
                return Ok(Some(project));
            }
        }
        Ok(None)
    }

    /// The projects of the registry, and the one that stands for none.
    fn project_names(&self) -> impl Iterator<Item = &str> {
        let registered = self.workspace.projects().iter();
        registered.map(|it| it.name.as_str()).chain([NO_PROJECT])
    }
}

/// Today where this machine is.
pub fn today() -> Date {
    jiff::ZonedDateTime::now().date()
}
