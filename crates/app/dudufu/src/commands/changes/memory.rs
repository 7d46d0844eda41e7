//! `dudufu memory`.

use anyhow::Context as _;
use dudufu_ads_google::{ChangeList, NumberedChange, Pick};
use dudufu_ads_model::change::{Change, Match, Negative, Words};
use dudufu_ads_model::memory::{Decision, Memory, NO_PROJECT, Ruling, State};
use dudufu_ledger::{Action, Ledger};
use dudufu_text::{Hinted, Lang, printable, say};
use dudufu_workflow::RunStore;
use itertools::Itertools;
use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde_json::json;

use super::numbers::Numbers;
use super::submit::line;
use crate::commands::gate::overruler;
use crate::config::Config;
use crate::context::Context;
use crate::output::{Exit, notice, print, print_json};
use crate::wiring::{gate, research};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the owner's decisions, and the changes that were made
    #[command(after_help = "Example:\n  dudufu memory show --project acme")]
    Show(Project),
    /// Do not suggest these changes of a run again
    #[command(
        after_help = "Example:\n  dudufu memory decline last 2,5 --reason \"we do sell these\""
    )]
    Decline {
        /// A run's id, its beginning, or `last`
        id: String,
        /// As `dudufu apply ID --list` numbers them
        numbers: Numbers,
        /// Why, for `memory show`
        #[arg(long)]
        reason: Option<String>,
    },
    /// Record changes of a run that you made by hand or with Google Ads Editor
    #[command(after_help = "Example:\n  dudufu memory applied last 1,3-5 --on 2027-01-02")]
    Applied(ByHand),
    /// Record changes of a run that you took back by hand
    #[command(after_help = "Example:\n  dudufu memory undone last 3")]
    Undone(ByHand),
    /// Let a negative keyword pass the guards, though it blocks a search that converted, a keyword or the brand
    #[command(
        after_help = "Example:\n  dudufu memory override jobs --reason \"those leads were applicants\""
    )]
    Override {
        /// The negative keyword
        text: String,
        /// exact, phrase or broad
        #[arg(long = "match", value_name = "TYPE", default_value = "phrase", value_parser = |name: &str| Match::parse(name).ok_or("use exact, phrase or broad"))]
        match_type: Match,
        /// The campaign that it may go into [default: every campaign]
        #[arg(long)]
        campaign: Option<String>,
        /// Why, for `memory show`
        #[arg(long)]
        reason: String,
        #[command(flatten)]
        project: Project,
    },
    /// Let these changes of a run be applied, though a guard or the campaign's type, bidding or status speaks against them
    #[command(
        after_help = "Example:\n  dudufu memory allow last 3 --reason \"we return to manual bids next week\""
    )]
    Allow {
        /// A run's id, its beginning, or `last`
        id: String,
        /// As `dudufu apply ID --list` numbers them
        numbers: Numbers,
        /// Why, for `memory show`
        #[arg(long)]
        reason: String,
    },
    /// Take back decisions, by their numbers in `memory show`
    #[command(after_help = "Example:\n  dudufu memory forget 2 --project acme")]
    Forget {
        /// Such as 1,3-5
        numbers: Numbers,
        #[command(flatten)]
        project: Project,
    },
}

#[derive(clap::Args)]
pub struct ByHand {
    /// A run's id, its beginning, or `last`
    id: String,
    /// As `dudufu apply ID --list` numbers them [default: all that are not declined]
    numbers: Option<Numbers>,
    /// The day you did it [default: today]
    #[arg(long, value_name = "DATE")]
    on: Option<Date>,
}

#[derive(clap::Args)]
pub struct Project {
    /// A project of the registry [default: the one marked as the default]
    #[arg(long, short)]
    project: Option<String>,
}

impl Command {
    pub async fn run(self, config: &Config, context: &Context) -> anyhow::Result<Exit> {
        let ledger = &gate::ledger(config).await?;
        let today = ZonedDateTime::now().date();
        let pick = |numbers: Option<Numbers>| Pick {
            only: numbers.map(|numbers| numbers.0),
            ..Pick::default()
        };
        match self {
            Self::Show(project) => show(ledger, &project.filed_under(config)?, context).await,
            Self::Decline {
                id,
                numbers,
                reason,
            } => {
                let change_list = ChangeList::of(ledger, &id, context.lang).await?;
                let declined = change_list
                    .decide(
                        ledger,
                        &pick(Some(numbers)),
                        Ruling::Declined,
                        reason.as_deref(),
                    )
                    .await?;
                warn_of_held_calls(&change_list, &declined);
                warn_without_project(&change_list);
                confirm(
                    change_list.lang.pick("Declined:", "已拒绝："),
                    &declined,
                    context,
                )
            }
            Self::Allow {
                id,
                numbers,
                reason,
            } => {
                let who = overruler(ledger).await?;
                let change_list = ChangeList::of(ledger, &id, context.lang).await?;
                let allowed = change_list
                    .decide(
                        ledger,
                        &pick(Some(numbers)),
                        Ruling::Overridden,
                        Some(&reason),
                    )
                    .await?;
                let changes = allowed.iter().map(|numbered| &numbered.words).join("; ");
                ledger
                    .record_action(
                        Action::new(who.name(), "memory.allow", &change_list.run).detail(changes),
                    )
                    .await?;
                warn_without_project(&change_list);
                confirm(
                    change_list.lang.pick("Allowed:", "已允许："),
                    &allowed,
                    context,
                )
            }
            Self::Applied(ByHand { id, numbers, on }) => {
                let change_list = ChangeList::of(ledger, &id, context.lang).await?;
                let applied = change_list.mark_applied(ledger, &pick(numbers), on).await?;
                warn_without_project(&change_list);
                confirm(
                    change_list
                        .lang
                        .pick("Recorded as applied:", "已记为已应用："),
                    &applied,
                    context,
                )
            }
            Self::Undone(ByHand { id, numbers, on }) => {
                let change_list = ChangeList::of(ledger, &id, context.lang).await?;
                let undone = change_list
                    .mark_undone(ledger, &pick(numbers), on.unwrap_or(today))
                    .await?;
                confirm(
                    change_list
                        .lang
                        .pick("Recorded as undone:", "已记为已撤销："),
                    &undone,
                    context,
                )
            }
            Self::Override {
                text,
                match_type,
                campaign,
                reason,
                project,
            } => {
                let who = overruler(ledger).await?;
                let negative = Change::AddNegative(Negative {
                    text,
                    match_type,
                    campaign,
                    ad_group: None,
                });
                let run = match project.name(config)? {
                    Some(_) => None,
                    None => Some(last_run_without_project(ledger, context).await?),
                };
                let project = project.filed_under(config)?;
                let change = Change::from_json(&negative.to_json())?;
                let decision = Decision {
                    ruling: Ruling::Overridden,
                    change,
                    date: today,
                    reason: Some(reason),
                    run,
                };
                Memory::update(ledger, &project, |memory| memory.decide(decision.clone())).await?;
                let action = Action::new(who.name(), "memory.override", &project);
                ledger
                    .record_action(action.detail(negative.words(Lang::En).to_string()))
                    .await?;
                show(ledger, &project, context).await
            }
            Self::Forget { numbers, project } => {
                let who = overruler(ledger).await?;
                let project = project.filed_under(config)?;
                let forgotten =
                    Memory::update(ledger, &project, |memory| memory.forget(&numbers.0)).await?;
                forgotten.map_err(|number| {
                    Hinted::new(format!("there is no decision {number}"))
                        .hint("`dudufu memory show` numbers them")
                })?;
                let action = Action::new(who.name(), "memory.forget", &project);
                ledger
                    .record_action(
                        action.detail(format!("decisions {}", numbers.0.iter().join(", "))),
                    )
                    .await?;
                show(ledger, &project, context).await
            }
        }
    }
}

impl Project {
    /// The project that was named, or the registry's default one if it has one.
    fn name(&self, config: &Config) -> anyhow::Result<Option<String>> {
        let workspace = research::workspace(config)?;
        let project = workspace
            .project_for(self.project.as_deref(), "")
            .context("--project")?;
        Ok(project.map(|project| project.name))
    }

    /// The name that the ledger files the memory under.
    fn filed_under(&self, config: &Config) -> anyhow::Result<String> {
        Ok(self.name(config)?.unwrap_or_else(|| NO_PROJECT.to_owned()))
    }
}

/// The run that a decision without a project is about. Other runs without a project may be of other clients.
async fn last_run_without_project(ledger: &Ledger, context: &Context) -> anyhow::Result<String> {
    let last = RunStore::new(ledger.clone())
        .list(Some(NO_PROJECT), Some(1))
        .await?
        .pop();
    let last = last.ok_or_else(|| {
        Hinted::new("there is no project or run that this could be about")
            .hint("name a project with --project")
    })?;
    notice(say!(
        context.lang.unwrap_or_default(),
        "With no project, this holds only for runs of the same files as run {}.",
        "未指定项目，因此仅对与运行 {} 使用相同文件的运行有效。",
        last.id
    ));
    Ok(last.id)
}

fn warn_without_project(change_list: &ChangeList) {
    if !change_list.has_project {
        notice(say!(
            change_list.lang,
            "The run has no project, so only runs of the same files will remember this. To keep a client's memory from \
             one export to the next, register a project and name it with --project.",
            "此运行没有项目，因此只有使用相同文件的运行会记住这一点。如需在多次导出之间保留客户的记忆，请登记项目并用 --project 指定。"
        ));
    }
}

fn warn_of_held_calls(change_list: &ChangeList, declined: &[&NumberedChange]) {
    let open = declined
        .iter()
        .filter(|numbered| !numbered.status.is_applied());
    for call in open.filter_map(|numbered| numbered.held).unique() {
        notice(say!(
            change_list.lang,
            "The held call {call} will now send nothing. `dudufu apply {}` submits the other changes again.",
            "待审批的调用 {call} 将不会发送任何更改。可用 `dudufu apply {}` 重新提交其余更改。",
            change_list.run
        ));
    }
}

fn confirm(heading: &str, changes: &[&NumberedChange], context: &Context) -> anyhow::Result<Exit> {
    if context.json {
        print_json(
            &json!({"changes": changes.iter().map(|numbered| numbered.number).collect::<Vec<_>>()}),
        )?;
    } else {
        print(heading)?;
        changes
            .iter()
            .try_for_each(|numbered| print(line(numbered.number, &numbered.words)))?;
    }
    Ok(Exit::Success)
}

async fn show(ledger: &Ledger, project: &str, context: &Context) -> anyhow::Result<Exit> {
    let memory = Memory::load(ledger, project).await?;
    let lang = context.lang.unwrap_or_default();
    if context.json {
        print_json(
            &json!({"project": project, "decisions": memory.decisions, "changes": memory.records}),
        )?;
        return Ok(Exit::Success);
    }
    if memory.is_empty() && project == NO_PROJECT {
        notice(lang.pick(
            "No project is named, and runs without one remember nothing yet. Name a project with --project.",
            "未指定项目，无项目的运行还没有记忆。可用 --project 指定项目。",
        ));
    } else if memory.is_empty() {
        notice(say!(
            lang,
            "Project {project} remembers nothing yet. Name another with --project.",
            "项目 {project} 还没有记忆。可用 --project 指定其他项目。"
        ));
    }
    for (number, decision) in (1..).zip(&memory.decisions) {
        print(printable(&decision_line(number, decision, lang)))?;
    }
    for record in &memory.records {
        let state = if record.state == State::Applied {
            lang.pick("applied", "已应用")
        } else {
            lang.pick("undone", "已撤销")
        };
        print(printable(&format!(
            "      {} {state}: {} [{} #{}]",
            record.date,
            record.change.words(lang),
            record.run,
            record.number
        )))?;
    }
    Ok(Exit::Success)
}

fn decision_line(number: usize, decision: &Decision, lang: Lang) -> String {
    let Words { what, place, .. } = decision.change.words(lang);
    let ruling = decision.ruling.word(lang);
    let mut line = format!("{number:>4}. {} {ruling}: {what} ({place})", decision.date);
    if let Some(reason) = &decision.reason {
        line += &format!(": {reason}");
    }
    if let Some(run) = &decision.run {
        line += &format!(" [{run}]");
    }
    line
}
