//! Making a run.

use dudufu_evidence::Content;
use dudufu_text::{Hinted, say};
use itertools::Itertools;
use jiff::Timestamp;
use uuid::Uuid;

use super::Engine;
use crate::archive::{ID_CHARACTERS, InputRecord, Stored, Turn, VERSION, one_line};
use crate::run::{Input, project_name};
use crate::store::Loaded;
use crate::triage::{Level, Trigger};
use crate::{Archive, Error, InputFile, Pause, Role, Settings, State, Task, redirect};

impl Engine {
    /// Reads and stores the inputs, so that the run no longer needs the files. The protocol then waits for a yes;
    /// a light task is ready to advance. A file that cannot be opened or read is passed over, unless no other is left.
    pub async fn start(
        &self,
        task: Task,
        files: Vec<Result<InputFile, Hinted>>,
    ) -> Result<Archive, Error> {
        let mut run = Loaded::new(Archive::new(&task));
        self.take_inputs(&mut run.archive, &task, files).await?;
        self.save(&mut run).await?;
        Ok(run.archive)
    }

    pub(super) async fn take_inputs(
        &self,
        archive: &mut Archive,
        task: &Task,
        files: Vec<Result<InputFile, Hinted>>,
    ) -> Result<(), Error> {
        let unpacked = |file: Result<InputFile, Hinted>| match file {
            Ok(file) => file.unpacked(),
            Err(fault) => vec![Err(fault)],
        };
        let files = files.into_iter().flat_map(unpacked);
        let read = files.map(|file| self.read_input(file).map_err(hinted));
        let (mut inputs, unusable): (Vec<_>, Vec<_>) = read.partition_result();
        self.domain()
            .complete_inputs(task.project.as_ref(), &mut inputs);
        for input in inputs {
            self.take_input(archive, input).await?;
        }
        if archive.inputs.is_empty() && !unusable.is_empty() {
            return Err(Error::Refused(unusable.iter().join("\n")));
        }
        for Hinted { message, hint } in unusable {
            let cause = one_line(&std::iter::once(message).chain(hint).join("; "));
            let notice = say!(archive.lang, "Passed over {cause}", "已跳过 {cause}");
            archive.notices.push(notice.clone());
            archive.passed_over.push(notice);
        }
        let foreseen = self.foresee_audit(archive).await?;
        archive.notices.extend(foreseen);
        for setting in &task.settings {
            let run = self.store.run(archive).await?;
            archive
                .settings
                .extend(redirect::settings(setting, self.domain(), &run)?);
        }
        Ok(())
    }

    fn read_input(&self, file: Result<InputFile, Hinted>) -> anyhow::Result<Input> {
        let InputFile { name, bytes } = file?;
        let sources = self.domain().read_input(&name, &bytes)?;
        Ok(Input { name, sources })
    }

    async fn take_input(&self, archive: &mut Archive, input: Input) -> Result<(), Error> {
        let name = input.name;
        let mut sources = Vec::new();
        let mut twin = None;
        for mut source in input.sources {
            let bytes = source.content.to_bytes();
            let hash = Content::hash(&bytes);
            if let Some(input) = archive
                .inputs
                .iter()
                .find(|it| it.sources.iter().any(|known| known.hash == hash))
            {
                twin = Some(one_line(&input.name));
                continue;
            }
            self.ledger()
                .put_source(&archive.project, &hash, bytes.into())
                .await?;
            self.store.remember(&archive.id, &hash, &source.content);
            source.about.time.get_or_insert(archive.created);
            sources.push(Stored {
                hash,
                rows: source.table().map(|table| table.rows()),
                about: source.about,
            });
        }
        if !sources.is_empty() {
            // Agents ask for an input by its name, and files from different folders may share one.
            let mut free = name.clone();
            let mut number = 1;
            while archive.inputs.iter().any(|input| input.name == free) {
                number += 1;
                free = format!("{name} ({number})");
            }
            for stored in sources
                .iter_mut()
                .filter(|stored| stored.about.name == name)
            {
                stored.about.name.clone_from(&free);
            }
            archive.inputs.push(InputRecord {
                name: free,
                sources,
            });
        } else if let Some(twin) = twin {
            let lang = archive.lang;
            let name = one_line(&name);
            archive.notices.push(match name == twin {
                true => say!(
                    lang,
                    "{name} is given twice, and is read once.",
                    "{name} 重复提供，只读取一次。"
                ),
                false => {
                    say!(
                        lang,
                        "{name} is the same as {twin}, and is read once.",
                        "{name} 与 {twin} 相同，只读取一次。"
                    )
                }
            });
        }
        Ok(())
    }

    /// Warns of what an audit's files lack.
    async fn foresee_audit(&self, archive: &Archive) -> Result<Vec<String>, Error> {
        if archive.inputs.is_empty() {
            return Ok(Vec::new());
        }
        let warn = |what: &String| {
            say!(
                archive.lang,
                "No input gives the evidence that an audit needs. Unless the Researcher finds it elsewhere, the run will be rejected:\n  {what}",
                "输入中没有审计所需的证据。除非研究员能从别处取得，否则此运行将不予通过：\n  {what}"
            )
        };
        Ok(self.audit_lacks(archive).await?.iter().map(warn).collect())
    }

    /// What check A would say of an audit that had only the given files to go on.
    pub(super) async fn audit_lacks(&self, archive: &Archive) -> Result<Vec<String>, Error> {
        if !archive.triage.triggers.contains(&Trigger::Audit) {
            return Ok(Vec::new());
        }
        let mut run = self.store.run(archive).await?;
        // The other triggers call for searches and notes, which no input is meant to give.
        (run.triage.level, run.triage.triggers) = (Level::T7, vec![Trigger::Audit]);
        let given = run
            .inputs
            .iter()
            .flat_map(|input| &input.sources)
            .enumerate();
        run.sources = given
            .map(|(position, source)| (position.to_string(), source.clone()))
            .collect();
        Ok(self.domain().missing_evidence(&run))
    }
}

fn hinted(error: anyhow::Error) -> Hinted {
    error
        .downcast()
        .unwrap_or_else(|other| Hinted::new(format!("{other:#}")))
}

impl Archive {
    pub(super) fn new(task: &Task) -> Self {
        let Task {
            text,
            lang,
            triage,
            project,
            market,
            ..
        } = task.clone();
        let (state, first) = match triage.protocol {
            true => (State::Paused(Pause::Start), Role::Researcher),
            false => (State::Running, Role::Light),
        };
        Self {
            version: VERSION,
            id: Uuid::new_v4()
                .simple()
                .to_string()
                .chars()
                .take(ID_CHARACTERS)
                .collect(),
            project: project_name(project.as_ref()).to_owned(),
            task: text,
            lang,
            created: Timestamp::now(),
            state,
            next: Some(Turn::of(first)),
            reworks: 0,
            triage,
            registry: project,
            market,
            settings: Settings::new(),
            inputs: Vec::new(),
            notices: Vec::new(),
            passed_over: Vec::new(),
            queries: Vec::new(),
            stages: Vec::new(),
            sources: Vec::new(),
            verdict: None,
            deliverable: None,
        }
    }
}
