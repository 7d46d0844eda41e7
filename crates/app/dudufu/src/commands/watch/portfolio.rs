//! `dudufu portfolio`.

use dudufu_ads_watch::{Entry, State, today};
use dudufu_text::Lang;
use itertools::Itertools;
use serde_json::{Value, json};

use super::look::as_json;
use crate::context::Context;
use crate::output::{self, Exit};
use crate::wiring;

/// Projects that nobody has looked at today are looked at first. Their news waits for the next watch.
pub async fn run(context: &Context) -> anyhow::Result<Exit> {
    let lang = context.lang.unwrap_or_default();
    let watch = wiring::ads::open_watch(&context.config()?).await?;
    let mut unwatched = Vec::new();
    for project in wiring::ads::registered(&watch.workspace)? {
        if State::load(&watch.ledger, &project.name).await?.watched < Some(today()) {
            unwatched.push(project);
        }
    }
    let looked = watch.look_at_all(&unwatched).await;
    watch.gateway.drain().await;
    looked?;
    let entries = watch.portfolio(today()).await?;
    if context.json {
        let projects = entries.iter().map(|entry| entry_as_json(entry, lang));
        output::print_json(&json!({"projects": projects.collect_vec()}))?;
        return Ok(Exit::Success);
    }
    let header = lang.pick(
        [
            "Project",
            "Up to",
            "Month so far",
            "Heading for",
            "Result",
            "Days of the result",
            "Trend",
            "Open changes",
            "Alerts",
        ],
        [
            "项目",
            "截至",
            "本月花费",
            "全月预计",
            "效果",
            "效果所属时段",
            "趋势",
            "待定更改",
            "警报",
        ],
    );
    output::table(header, entries.iter().flat_map(|it| rows(it, lang)), "")?;
    Ok(Exit::Success)
}

/// A project's row with its gravest kind of alert, and a further row for each other kind.
fn rows(entry: &Entry, lang: Lang) -> Vec<[String; 9]> {
    let kinds = entry.alerts.iter().map(|alert| alert.kind.word(lang));
    let mut alerts = kinds.dedup_with_count().map(|(count, kind)| match count {
        1 => kind.to_owned(),
        _ => format!("{kind} ({count})"),
    });
    let first = [
        entry.state.project.clone(),
        entry.last_day(),
        entry.spend(),
        entry.pacing(lang),
        entry.result(lang),
        entry.result_days(),
        entry.trend(lang),
        entry.open_changes.to_string(),
        alerts.next().unwrap_or_default(),
    ];
    let further = alerts.map(|alert| {
        let mut row: [String; 9] = Default::default();
        let [.., last] = &mut row;
        *last = alert;
        row
    });
    [first].into_iter().chain(further).collect()
}

fn entry_as_json(entry: &Entry, lang: Lang) -> Value {
    let mut project = as_json(&entry.state, lang);
    if let Some(fields) = project.as_object_mut() {
        fields.insert("position".to_owned(), json!(entry.state.position));
        fields.insert("open_changes".to_owned(), json!(entry.open_changes));
        fields.insert("run".to_owned(), json!(entry.run));
    }
    project
}
