//! Runs, as the console's pages ask for them.

use std::sync::Arc;

use dudufu_ads_google::Changes;
use dudufu_ads_watch::Watch;
use dudufu_knowledge::Workspace;
use dudufu_workflow::{Engine, RunStore};

use crate::wiring;
use crate::wiring::console::Configured;

impl dudufu_console::RunWiring for Configured {
    fn workspace(&self) -> anyhow::Result<Arc<Workspace>> {
        wiring::research::workspace(&self.context.config()?)
    }

    fn store(&self) -> RunStore {
        RunStore::new(self.ledger.clone())
    }

    fn engine(&self) -> anyhow::Result<Engine> {
        Ok(Engine::new(wiring::runs::parts(
            &self.context.config()?,
            &self.workspace()?,
            self.gateway.clone(),
            &self.ledger,
        )?))
    }

    fn changes(&self) -> anyhow::Result<Changes> {
        let config = self.context.config()?;
        Ok(Changes {
            client: Arc::new(wiring::ads::client(&config)?.interactive()),
            ..wiring::ads::changes(&config, &self.ledger)?
        })
    }

    fn watch(&self) -> anyhow::Result<Watch> {
        wiring::ads::watch(&self.context.config()?, &self.ledger, self.gateway.clone())
    }
}
