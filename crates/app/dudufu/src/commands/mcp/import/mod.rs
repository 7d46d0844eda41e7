//! `dudufu import`: puts the servers of an MCP client behind the gate.

mod client_file;
mod own_files;
mod plain;
mod secrets;
mod table;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context as _, bail, ensure};
use dudufu_contract::{Document, PinnedContract};
use dudufu_text::Hinted;
use dudufu_upstreams::{McpServer, Wanted};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use self::client_file::ClientFile;
use self::secrets::Secrets;
use super::{compiled, save, warn_of_orders};
use crate::config::{Config, DEFAULT_FILE};
use crate::context::{Context, block_on};
use crate::output::{Exit, notice, print, print_json};
use crate::{input, wiring};

#[derive(clap::Args)]
pub struct Import {
    /// A client's list of servers, such as claude_desktop_config.json
    #[arg(default_value = ".mcp.json")]
    file: PathBuf,
    /// The route that gets the servers' tools
    #[arg(long, default_value = "agent")]
    route: String,
    /// Put the gate's entry into that file, in the place of the imported ones, and keep a copy
    #[arg(long)]
    replace: bool,
}

/// The configuration that servers are being added to.
struct Draft {
    path: PathBuf,
    config: Config,
    document: DocumentMut,
    tool_names: HashSet<String>,
    secrets: Secrets,
    /// Each new contract's path and text.
    contracts: Vec<(PathBuf, String)>,
    scopes: BTreeSet<String>,
    /// Whether a new server runs on this machine and takes paths.
    has_file_tools: bool,
}

/// A server that is now behind the gate.
#[derive(Serialize)]
struct Imported<'a> {
    name: &'a str,
    contract: PathBuf,
    prefix: String,
    reads: usize,
    held: usize,
}

impl Import {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        ensure!(
            !self.route.is_empty() && self.route.bytes().all(is_allowed),
            "a route's name has only letters, digits, `-` and `_`"
        );
        let file = ClientFile::read(&self.file)?;
        let servers: Vec<_> = (file.servers())
            .map(|(name, entry)| (name.clone(), entry.clone()))
            .collect();
        ensure!(
            !servers.is_empty(),
            "{} lists no server to import",
            self.file.display()
        );
        let mut draft = Draft::open(context)?;
        let mut imported = Vec::new();
        let mut skipped = Vec::new();
        for (name, entry) in &servers {
            notice(format_args!("Asking `{name}` for its tools…"));
            match draft.add(name, entry, &file.path) {
                Ok(server) => imported.push(server),
                Err(error) => {
                    notice(format_args!("warning: `{name}` is not imported: {error:#}"));
                    skipped.push(json!({ "name": name, "reason": format!("{error:#}") }));
                }
            }
        }
        ensure!(
            !imported.is_empty(),
            "no server could be imported, so nothing was written"
        );
        draft.save(&self.route)?;

        let entry = file.entry(&draft.path, &self.route, &draft.secrets)?;
        let names: Vec<_> = imported.iter().map(|server| server.name).collect();
        let backup = (self.replace)
            .then(|| file.replace(&names, &draft.path, &self.route, &draft.secrets))
            .transpose()?;
        if context.json {
            print_json(&json!({
                "config": draft.path,
                "servers": imported,
                "skipped": skipped,
                "entry": entry,
                "backup": backup,
            }))?;
        } else {
            self.report(&draft, &imported, &entry, backup.as_deref())?;
        }
        Ok(Exit::success_if(skipped.is_empty()))
    }

    /// Tells what was written. Only the entry goes to standard output, so that it can be saved as a file.
    fn report(
        &self,
        draft: &Draft,
        imported: &[Imported<'_>],
        entry: &Value,
        backup: Option<&Path>,
    ) -> std::io::Result<()> {
        notice(format_args!(
            "Wrote {}, and a contract for each server:",
            draft.path.display()
        ));
        for server in imported {
            let Imported {
                reads,
                held,
                prefix,
                ..
            } = server;
            let renamed = match prefix.as_str() {
                "" => String::new(),
                _ => format!(", with the prefix `{prefix}` to keep their names apart"),
            };
            notice(format_args!(
                "  {}: tools that run at once: {reads}, that wait for approval: {held}{renamed}",
                server.contract.display()
            ));
        }
        let file = self.file.display();
        let variables = draft.secrets.literals().join(", ");
        match backup {
            Some(backup) => notice(format_args!(
                "{file} now starts the gate in their place, so restart its client. The old file is {}.",
                backup.display()
            )),
            None => {
                notice(format_args!(
                    "In {file}, put this entry in the place of theirs:"
                ));
                print(format_args!("{entry:#}"))?;
            }
        }
        match backup {
            _ if variables.is_empty() => {}
            Some(_) => notice(format_args!(
                "Whatever may be a secret stays in {file}. To use the servers while its client is not running, export them: {variables}."
            )),
            None => notice(format_args!(
                "No secret was copied. Give these variables the values that {file} has now: {variables}."
            )),
        }
        Ok(())
    }
}

impl Draft {
    /// The configuration as it is, or an empty one if its file does not exist yet.
    fn open(context: &Context) -> anyhow::Result<Self> {
        let path = context.config_path().unwrap_or(Path::new(DEFAULT_FILE));
        let mut config = Config::default();
        let mut document = DocumentMut::new();
        if path.exists() {
            config = context.config()?;
            document = input::text(path)?.parse()?;
        }
        config.file = Some(path.to_owned());
        let documents = wiring::contracts::documents(&config)?;
        Ok(Self {
            path: path.to_owned(),
            tool_names: documents.iter().flat_map(tool_names).collect(),
            config,
            document,
            secrets: Secrets::default(),
            contracts: Vec::new(),
            scopes: BTreeSet::new(),
            has_file_tools: false,
        })
    }

    /// Adds one server, with its contract. After an error, the draft is as it was.
    fn add<'a>(
        &mut self,
        name: &'a str,
        entry: &Value,
        file: &Path,
    ) -> anyhow::Result<Imported<'a>> {
        let key = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let mut secrets = self.secrets.clone();
        let folder = self.folder_of(file)?;
        let mut table = table::translate(&key, entry, folder.as_deref(), &mut secrets)?;
        table.insert("contract", value(format!("{key}.mcp.yaml")));
        let mut server = self.server(&key, &table)?;
        let is_new = !section(self.document.as_table_mut(), "mcp")?.contains_key(&key);
        let mut document = if is_new {
            self.pin(&server, &secrets)?
        } else {
            server = self.same_as_configured(&server)?;
            server.contract()?
        };
        let is_process = table.contains_key("command");
        if is_new {
            if tool_names(&document).any(|name| self.tool_names.contains(&name)) {
                server.prefix = format!("{key}_");
                document.prefix(&server.prefix);
                table.insert("prefix", value(&server.prefix));
            }
            self.tool_names.extend(tool_names(&document));
            section(self.document.as_table_mut(), "mcp")?.insert(&key, Item::Table(table));
        }
        self.secrets = secrets;
        let tools = document.compile().catalog;
        self.has_file_tools |=
            is_new && is_process && tools.iter().any(|tool| own_files::takes_paths(tool));
        let families = (tools.iter()).filter_map(|tool| tool.governance.scope.split('.').next());
        self.scopes
            .extend(families.map(|family| format!("{family}.*")));
        let held = tools.iter().filter(|tool| tool.governance.always_holds());
        let held = held.count();
        Ok(Imported {
            name,
            contract: server.contract,
            prefix: server.prefix,
            reads: tools.len() - held,
            held,
        })
    }

    /// Asks a server for its tools, and keeps its contract for saving. Writes are enabled, and held.
    fn pin(&mut self, server: &McpServer, secrets: &Secrets) -> anyhow::Result<Document> {
        ensure!(
            !server.contract.exists(),
            Hinted::new(format!("{} already exists", server.contract.display()))
                .hint("move it away, and import again")
        );
        let variables = |name: &str| secrets.value(name);
        let offer = block_on(async { Ok(server.offer(&variables, Wanted::default()).await?) })?;
        let contract = PinnedContract::new(&server.name, &offer, None, true)?;
        let document = compiled(server, &contract)?;
        warn_of_orders(&document);
        (self.contracts).push((server.contract.clone(), format!("{contract}\n")));
        Ok(document)
    }

    /// The configured server of the same name, if an earlier import made it from the same entry.
    fn same_as_configured(&self, server: &McpServer) -> anyhow::Result<McpServer> {
        match wiring::mcp::named(&self.config, &server.name) {
            Ok(configured) if configured.destination() == server.destination() => Ok(configured),
            _ => bail!(
                Hinted::new(format!(
                    "the configuration already has another {}",
                    server.table()
                ))
                .hint("rename one of the two")
            ),
        }
    }

    fn server(&self, name: &str, table: &Table) -> anyhow::Result<McpServer> {
        let settings = toml::from_str(&table.to_string())?;
        wiring::mcp::server(&self.config, name, &settings, wiring::gate::secret)
    }

    /// The folder in which a project's client starts its servers, unless that is the configuration's own.
    fn folder_of(&self, file: &Path) -> std::io::Result<Option<PathBuf>> {
        let folder = absolute(file)?.parent().map(Path::to_owned);
        let is_own = folder.as_deref() == absolute(&self.path)?.parent();
        Ok(folder.filter(|_| !is_own && file.ends_with(".mcp.json")))
    }

    /// Gives the route the servers' scopes, and writes the contracts and the configuration.
    fn save(&mut self, route: &str) -> anyhow::Result<()> {
        let known = self
            .config
            .routes
            .get(route)
            .map_or(&[][..], |route| &route.scopes);
        let routes = section(self.document.as_table_mut(), "routes")?;
        let scopes = section(routes, route)?.entry("scopes");
        if let Some(scopes) = scopes.or_insert(value(Array::new())).as_array_mut() {
            scopes.extend(self.scopes.iter().filter(|scope| !known.contains(scope)));
        }
        let mut rules = self.config.rules.iter();
        if self.has_file_tools && !rules.any(|rule| rule.name == own_files::RULE_NAME) {
            own_files::add_rule(&mut self.document)?;
        }
        for (path, text) in &self.contracts {
            save(path, text)?;
        }
        save(&self.path, &self.document.to_string())
    }
}

/// The table `name` in `parent`, which is added if it is missing.
fn section<'a>(parent: &'a mut dyn TableLike, name: &str) -> anyhow::Result<&'a mut dyn TableLike> {
    let mut table = Table::new();
    table.set_implicit(true);
    let item = parent.entry(name).or_insert(Item::Table(table));
    (item.as_table_like_mut()).with_context(|| format!("`{name}` is no table"))
}

fn tool_names(document: &Document) -> impl Iterator<Item = String> + use<> {
    let catalog = document.compile().catalog;
    let names: Vec<_> = catalog.iter().map(|tool| tool.name.clone()).collect();
    names.into_iter()
}
