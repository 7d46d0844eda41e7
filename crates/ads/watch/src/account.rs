//! The watch's one tool, so that its reads of an account pass the gate and stand in the audit log.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use dudufu_ads_google::{Account, AccountId, Client};
use dudufu_evidence::{About, Content, Source};
use dudufu_gateway::{Builtin, Failure, Gateway, Principal, Request};
use dudufu_knowledge::Project;
use dudufu_text::Hinted;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const ROUTE: &str = "ads.watch";
const SCOPE: &str = "watch.account";
const TOOL: &str = "watch_account";

/// Read what the morning watch needs of a Google Ads account.
#[derive(Serialize, Deserialize, JsonSchema)]
struct WatchAccount {
    /// The project of the registry that the account belongs to.
    project: String,
    #[schemars(with = "String")]
    account: AccountId,
}

/// The tool's result.
#[derive(Serialize, Deserialize)]
struct Recent {
    /// Today in the account's time zone.
    today: Date,
    /// Each table, with its stored form in Base64.
    tables: Vec<(About, String)>,
}

/// Gives the gate the tool, on a route that only the watch can use.
pub fn register(gateway: &Gateway, client: Arc<Client>) {
    let tool = Builtin::new(TOOL, SCOPE, move |_, arguments: WatchAccount| {
        let client = client.clone();
        async move {
            let recent = recent(&client, arguments.account).await;
            recent.map_err(|error| Failure::Failed(error.to_string()))
        }
    });
    gateway.add_builtin(tool.read_only());
    gateway.add_builtin_route(ROUTE, &[SCOPE]);
}

async fn recent(client: &Client, id: AccountId) -> Result<Value, dudufu_ads_google::Error> {
    let account = Account::open(client, id).await?;
    let stored = |it: Source| (it.about, BASE64_STANDARD.encode(it.content.to_bytes()));
    let tables = account.recent_tables().await?.into_iter().map(stored);
    Ok(json!(Recent {
        today: account.today(),
        tables: tables.collect(),
    }))
}

/// Calls the tool for a project. Gives its account's tables, and today in that account's time zone.
pub(crate) async fn read(
    gateway: &Gateway,
    project: &Project,
) -> Result<(Vec<Source>, Date), Hinted> {
    let arguments = WatchAccount {
        project: project.name.clone(),
        account: AccountId::of(Some(project)).map_err(Hinted::new)?,
    };
    let arguments = json!(arguments).to_string();
    let request = Request::new(TOOL, arguments.as_bytes());
    let reply = gateway.call(&Principal::routine(ROUTE), request).await;
    if let Some(reason) = reply.reason {
        return Err(Hinted::new(reason.message));
    }
    let result = reply.result.as_deref().map_or("null", |it| it.get());
    let recent: Recent = serde_json::from_str(result).map_err(Hinted::new)?;
    let source = |(about, stored): (About, String)| {
        let bytes = BASE64_STANDARD.decode(stored).map_err(Hinted::new)?;
        let content = Content::from_bytes(&bytes).map_err(Hinted::new)?;
        Ok(Source { about, content })
    };
    let sources: Result<_, Hinted> = recent.tables.into_iter().map(source).collect();
    Ok((sources?, recent.today))
}
