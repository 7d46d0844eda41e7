//! `dudufu watch`.

use std::path::PathBuf;

use dudufu_ads_model::memory::NO_PROJECT;
use dudufu_ads_watch::{Alert, State, Watch, alert_id, cleared, today};
use dudufu_text::{Hinted, Lang, printable, say};
use dudufu_workflow::InputFile;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::context::Context;
use crate::input::CodePage;
use crate::output::{self, Exit, notice};
use crate::wiring;

#[derive(clap::Args)]
pub struct Arguments {
    /// The project of the registry to watch
    #[arg(long, short)]
    project: Option<String>,
    /// Watch each project of the registry
    #[arg(long, conflicts_with_all = ["input", "project", "encoding"])]
    all_projects: bool,
    /// An export, or a folder of them. The Campaigns report by day is the one that matters
    #[arg(long, short, value_name = "FILE")]
    input: Vec<PathBuf>,
    #[command(flatten)]
    code_page: CodePage,
}

impl Arguments {
    pub async fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let config = context.config()?;
        let lang = context.lang.unwrap_or_default();
        let slack = wiring::ads::slack(&config)?;
        let watch = wiring::ads::open_watch(&config).await?;
        watch.workspace.notices().iter().for_each(notice);
        let states = self.look(&watch, lang).await;
        watch.gateway.drain().await;
        let states = states?;
        if context.json {
            let projects = states.iter().map(|state| as_json(state, lang));
            output::print_json(&json!({"projects": projects.collect_vec()}))?;
        } else {
            self.print(&states, lang)?;
        }
        let is_quiet = states.iter().all(|it| it.active(today()).next().is_none());
        if let Some(slack) = slack {
            match watch.post(&slack, &states, lang).await {
                Ok(0) => {}
                Ok(count) => notice(say!(lang, "Lines posted: {count}", "已推送 {count} 条")),
                Err(error) if is_quiet => return Err(error.into()),
                Err(error) => notice(format_args!("error: {error}")),
            }
        }
        Ok(Exit::success_if(is_quiet))
    }

    async fn look(&self, watch: &Watch, lang: Lang) -> anyhow::Result<Vec<State>> {
        if self.all_projects {
            let projects = wiring::ads::registered(&watch.workspace)?;
            return Ok(watch.look_at_all(&projects.iter().collect_vec()).await?);
        }
        let project = watch.workspace.project_for(self.project.as_deref(), "")?;
        if project.is_none() && self.input.is_empty() {
            let error = Hinted::new("there is nothing to watch");
            return Err(error
                .hint("give --input FILE, --project NAME or --all-projects")
                .into());
        }
        let decoded = |file: InputFile| InputFile {
            bytes: self.code_page.decode(file.bytes),
            ..file
        };
        let files = InputFile::open_each(&self.input).map_ok(decoded);
        let looked = watch.look(project.as_ref(), files.collect()).await?;
        if let Some(caution) = looked.caution {
            notice(caution.text.get(lang));
        }
        Ok(vec![looked.state])
    }

    /// Among many projects, those with nothing to say are only counted.
    fn print(&self, states: &[State], lang: Lang) -> std::io::Result<()> {
        let today = today();
        let has_news = |state: &&State| !state.alerts.is_empty() || !state.cleared.is_empty();
        let shown = states.iter().filter(|it| states.len() == 1 || has_news(it));
        let gravest = |state: &&State| state.active(today).map(|it| it.kind).next().ok_or(());
        for state in shown.sorted_by_key(gravest) {
            let project = printable(&state.project);
            output::print(match state.position.as_ref().map(|it| it.last_day) {
                Some(day) => say!(lang, "{project}, up to {day}", "{project}，数据截至 {day}"),
                None => project.into_owned(),
            })?;
            for alert in &state.alerts {
                let id = alert_id(&state.project, alert);
                let text = printable(alert.text.get(lang));
                output::print(match state.snoozed_until(alert, today) {
                    Some(day) => say!(
                        lang,
                        "  {id}  Snoozed until {day}: {text}",
                        "  {id}  已静音至 {day}：{text}"
                    ),
                    None => format!("  {id}  {text}"),
                })?;
                if let Some(command) = self.command_for(state, alert, lang) {
                    let command = printable(&command);
                    output::print(say!(
                        lang,
                        "            Its rows: {command}",
                        "            查看数据：{command}"
                    ))?;
                }
            }
            for alert in &state.cleared {
                output::print(format_args!(
                    "  {}",
                    printable(&cleared(alert, today, lang))
                ))?;
            }
        }
        let alerts: usize = states.iter().map(|it| it.active(today).count()).sum();
        let projects = states.len();
        output::print(say!(
            lang,
            "Projects watched: {projects}. Alerts: {alerts}.",
            "已监测 {projects} 个项目，共 {alerts} 条警报。"
        ))
    }

    /// The line of shell that asks an alert's question of the same data.
    fn command_for(&self, state: &State, alert: &Alert, lang: Lang) -> Option<String> {
        let mut words = vec!["dudufu".to_owned(), "run".to_owned(), alert.question(lang)?];
        if state.project != NO_PROJECT {
            words.extend(["--project".to_owned(), state.project.clone()]);
        }
        for file in &self.input {
            words.extend(["--input".to_owned(), file.display().to_string()]);
        }
        shlex::try_join(words.iter().map(String::as_str)).ok()
    }
}

/// A project's alerts, as `watch` and `portfolio` give them.
pub fn as_json(state: &State, lang: Lang) -> Value {
    let today = today();
    let alert = |alert: &Alert| {
        json!({
            "id": alert_id(&state.project, alert),
            "kind": alert.kind,
            "campaign": alert.campaign,
            "since": alert.since,
            "text": alert.text.get(lang),
            "days": alert.days,
            "days_before": alert.days_before,
            "question": alert.question(lang),
        })
    };
    let snoozed = state.alerts.iter().filter_map(|it| {
        Some(json!({"until": state.snoozed_until(it, today)?, "alert": alert(it)}))
    });
    json!({
        "project": state.project,
        "last_day": state.position.as_ref().map(|position| position.last_day),
        "alerts": state.active(today).map(alert).collect_vec(),
        "snoozed": snoozed.collect_vec(),
        "cleared": state.cleared.iter().map(alert).collect_vec(),
    })
}
