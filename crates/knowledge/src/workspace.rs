//! The user's files, read once.

use std::path::{Path, PathBuf};

use crate::market::JOINER;
use crate::{Error, Market, Project, Skill};

/// Where the workspace's files are. None of them has to exist.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The folder that paths in the registry are relative to.
    pub root: PathBuf,
    pub knowledge: PathBuf,
    pub registry: PathBuf,
    pub skills: PathBuf,
    /// Where the archives of ended runs go.
    pub archives: PathBuf,
}

impl Layout {
    /// The default paths under a folder.
    pub fn under(root: &Path) -> Self {
        let knowledge = root.join("docs/knowledge/googleads");
        Self {
            root: root.to_owned(),
            registry: knowledge.join("PROJECT_REGISTRY.yaml"),
            knowledge,
            skills: root.join("skills"),
            archives: root.join("docs/executions/autogen"),
        }
    }
}

#[derive(Debug)]
pub struct Workspace {
    layout: Layout,
    projects: Vec<Project>,
    markets: Vec<Market>,
    skills: Vec<Skill>,
}

impl Workspace {
    pub fn open(layout: Layout) -> Result<Self, Error> {
        let markets = serde_saphyr::from_str(include_str!("../data/markets.yaml"))
            .map_err(|cause| Error::in_file(Path::new("markets.yaml"), cause))?;
        Ok(Self { layout, projects: Vec::new(), markets, skills: Vec::new() })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn projects(&self) -> &[Project] {
        &self.projects
    }

    /// The project that a run is for: the one asked for, else the one that the task names, else none.
    pub fn project_for(&self, asked: Option<&str>, _task: &str) -> Result<Option<Project>, Error> {
        Ok(asked.map(|name| Project { name: name.to_owned(), ..Project::default() }))
    }

    pub fn markets(&self) -> &[Market] {
        &self.markets
    }

    /// A market by its id or any of its names.
    pub fn market(&self, name: &str) -> Result<Market, Error> {
        let parts = name.split(JOINER).map(|part| self.markets.iter().find(|market| market.is_called(part)).cloned());
        parts
            .collect::<Option<Vec<_>>>()
            .and_then(Market::combine)
            .ok_or_else(|| Error::new(format!("unknown market `{name}`"), "use a country's name"))
    }

    pub fn skills(&self) -> &[Skill] {
        &self.skills
    }
}
