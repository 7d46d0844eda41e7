//! `dudufu runs`.

use std::path::Path;

use anyhow::Context as _;
use dudufu_text::{Lang, say};
use dudufu_workflow::{Engine, Store, Summary, show};
use itertools::Itertools;

use super::report;
use super::terminal::{Terminal, stages};
use crate::commands::gate::show::{table, time};
use crate::context::Context;
use crate::output::{self, Exit};
use crate::wiring;

/// Wherever an ID is asked for, its first few characters do, and so does `last`.
#[derive(clap::Subcommand)]
pub enum Command {
    /// The runs of this workspace, newest first
    List {
        #[arg(long, short)]
        project: Option<String>,
        /// Show only this many
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Each stage's output and how the run stands
    Show { id: String },
    /// Go on with a run that waits or was cut short
    Resume {
        id: String,
        /// Answer every pause with "continue"
        #[arg(long, short)]
        yes: bool,
    },
    /// End a run that has not ended
    Stop { id: String },
    /// Recompute every figure from the stored sources
    Verify {
        #[arg(value_name = "ID_OR_ARCHIVE")]
        run: String,
    },
    /// Write the deliverable, to read or to import
    Report(report::Arguments),
}

impl Command {
    pub async fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let (engine, _) = wiring::runs::open(&context.config()?).await?;
        let store = engine.store();
        match self {
            Self::List { project, limit } => list(&store.list(project.as_deref(), limit).await?, context),
            Self::Show { id } => show_run(&engine, &store.find(&id).await?, context).await,
            Self::Resume { id, yes } => {
                let archive = store.archive(&store.find(&id).await?).await?;
                Terminal { engine: &engine, context, yes }.follow(archive).await
            }
            Self::Stop { id } => {
                let archive = engine.stop(&store.find(&id).await?).await?;
                match context.json {
                    true => output::print_json(&archive)?,
                    false => output::print(show::ending(&archive, engine.files(&archive).as_ref()))?,
                }
                Ok(Exit::Success)
            }
            Self::Verify { run } => verify(&engine, store, &run, context).await,
            Self::Report(arguments) => arguments.run(store, context).await,
        }
    }
}

fn list(runs: &[Summary], context: &Context) -> anyhow::Result<Exit> {
    let lang = context.lang.unwrap_or_default();
    if context.json {
        output::print_json(&runs)?;
    } else {
        let rows = runs.iter().map(|run| {
            [run.id.clone(), time(run.created), run.status.word(lang).to_owned(), run.project.clone(), run.task.clone()]
        });
        let header =
            lang.pick(["Run", "Started", "Status", "Project", "Task"], ["运行", "开始", "状态", "项目", "任务"]);
        table(header, rows, lang.pick("No runs yet. Try `dudufu demo`.", "还没有运行记录。可以试试 `dudufu demo`。"))?;
    }
    Ok(Exit::Success)
}

async fn show_run(engine: &Engine, id: &str, context: &Context) -> anyhow::Result<Exit> {
    let mut archive = engine.store().archive(id).await?;
    if context.json {
        output::print_json(&archive)?;
    } else {
        archive.lang = context.lang.unwrap_or(archive.lang);
        let (stages, files) = (stages(engine.store(), &archive, 0).await?, engine.files(&archive));
        output::print(format!(
            "{}\n{stages}\n\n{}",
            show::suggestion(&archive),
            show::ending(&archive, files.as_ref())
        ))?;
    }
    Ok(Exit::Success)
}

async fn verify(engine: &Engine, store: &Store, run: &str, context: &Context) -> anyhow::Result<Exit> {
    let path = Path::new(run);
    let found = if path.is_file() || path.extension().is_some() {
        let bytes = dudufu_sheet::read_file(path).with_context(|| format!("cannot read {run}"))?;
        engine.verify_file(run, &dudufu_text::decode(&bytes).with_context(|| run.to_owned())?).await?
    } else {
        engine.verify(&store.find(run).await?).await?
    };
    let (lang, id): (Lang, _) = (context.lang.unwrap_or_default(), &found.id);
    if context.json {
        output::print_json(&found)?;
    } else if found.differences.is_empty() {
        let (figures, analyses, sources) = (found.figures, found.analyses, found.sources);
        output::print(say!(
            lang,
            "Run {id} verifies. Recomputed from {sources} sources: {figures} figures, {analyses} analysis tables.",
            "运行 {id} 校验通过。依据 {sources} 个来源重算了 {figures} 个数字、{analyses} 张分析表。"
        ))?;
    } else {
        let differences = found.differences.iter().map(|difference| format!("- {difference}")).join("\n");
        output::print(say!(lang, "Run {id} does not verify:\n{differences}", "运行 {id} 校验失败：\n{differences}"))?;
    }
    Ok(Exit::success_if(found.differences.is_empty()))
}
