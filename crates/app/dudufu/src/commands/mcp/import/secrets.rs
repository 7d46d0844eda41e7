//! Keeps the secrets of a client's file out of `dudufu.toml`, which people commit.

use std::collections::BTreeMap;
use std::env;

use dudufu_text::Hinted;
use secrecy::SecretString;
use serde_json::{Map, Value};

use super::plain;

/// The variables that the gate needs for the imported servers.
#[derive(Clone, Default)]
pub struct Secrets(BTreeMap<String, Source>);

/// Where a variable's value came from.
#[derive(Clone, PartialEq, Eq)]
enum Source {
    /// The client's file held the value itself.
    Literal(String),
    /// The client's file took it from the environment, with this text.
    Reference(String),
}

impl Secrets {
    /// The value of a variable or header, as the configuration should write it. In doubt, it is a secret.
    pub fn setting(&mut self, server: &str, name: &str, text: &str) -> Result<String, Hinted> {
        let is_plain = plain::is_value(name, &without_references(text));
        self.convert(server, name, text, !is_plain)
    }

    /// A URL or a word of a command, as the configuration should write it. `before` is the word before it.
    pub fn word(&mut self, server: &str, before: &str, text: &str) -> Result<String, Hinted> {
        let option = Some(before).filter(|before| plain::is_option(before));
        let follows_secret_option = option.is_some_and(plain::is_secret_name);
        let may_have_name = !follows_secret_option || text.starts_with("--");
        if let Some((name, value)) = split_name(text).filter(|_| may_have_name) {
            return Ok(name.to_owned() + &self.setting(server, name, value)?);
        }
        let name = match option {
            _ if text.contains("://") && !follows_secret_option => "url",
            Some(option) if option.starts_with("--") => option,
            _ => "argument",
        };
        let is_plain = plain::is_word(before, &without_references(text));
        self.convert(server, name, text, !is_plain)
    }

    /// The value of a variable while the servers are asked for their tools.
    pub fn value(&self, name: &str) -> Result<SecretString, Hinted> {
        match self.0.get(name) {
            Some(Source::Literal(value)) => Ok(value.as_str().into()),
            _ => crate::wiring::gate::secret(name).map_err(Hinted::new),
        }
    }

    /// The variables whose values stood in the client's file.
    pub fn literals(&self) -> impl Iterator<Item = &String> {
        let all = self.0.iter();
        all.filter_map(|(name, source)| matches!(source, Source::Literal(_)).then_some(name))
    }

    /// The `env` of the gate's entry, with the values that the client's file held.
    pub fn as_written(&self) -> Map<String, Value> {
        let all = self.0.iter();
        all.map(|(name, Source::Literal(text) | Source::Reference(text))| {
            (name.clone(), text.as_str().into())
        })
        .collect()
    }

    /// The `env` of the gate's entry, with every value taken from the environment.
    pub fn as_references(&self) -> Map<String, Value> {
        let mut env = self.as_written();
        env.extend(
            self.literals()
                .map(|name| (name.clone(), format!("${{{name}}}").into())),
        );
        env
    }

    fn convert(
        &mut self,
        server: &str,
        name: &str,
        text: &str,
        is_secret: bool,
    ) -> Result<String, Hinted> {
        if let Some((before, rest)) = text.split_once("${") {
            let (reference, after) = rest.split_once('}').ok_or_else(untranslatable)?;
            let middle = self.reference(server, name, reference)?;
            let before = self.convert(server, name, before, is_secret)?;
            let after = self.convert(server, name, after, is_secret)?;
            return Ok(before + &middle + &after);
        }
        if !is_secret || !text.contains(char::is_alphanumeric) {
            return Ok(text.to_owned());
        }
        let source = Source::Literal(text.to_owned());
        let stem = variable_name(server, name);
        let mut names = (1..).map(|number| match number {
            1 => stem.clone(),
            _ => format!("{stem}_{number}"),
        });
        let variable = names.find(|name| self.0.get(name).is_none_or(|other| *other == source));
        let variable = variable.unwrap_or_default();
        self.0.insert(variable.clone(), source);
        Ok(format!("${{{variable}}}"))
    }

    /// What stands for `${NAME}`, `${NAME:-default}` or VS Code's `${env:NAME}`, given without their braces.
    fn reference(&mut self, server: &str, name: &str, inside: &str) -> Result<String, Hinted> {
        let plain = inside.strip_prefix("env:").unwrap_or(inside);
        let (variable, default) = match plain.split_once(":-") {
            Some((variable, default)) => (variable, Some(default)),
            None => (plain, None),
        };
        if variable.is_empty()
            || variable.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        {
            return Err(untranslatable());
        }
        if let Some(default) = default
            && env::var_os(variable).is_none_or(|value| value.is_empty())
        {
            return self.setting(server, name, default);
        }
        let written = Source::Reference(format!("${{{inside}}}"));
        self.0.insert(variable.to_owned(), written);
        Ok(format!("${{{variable}}}"))
    }
}

/// The start and the value of `--api-key=…`, of docker's `TOKEN=…`, or of the header `Authorization: …`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(plain::is_name_part);
    let name = text.strip_suffix(rest).filter(|name| !name.is_empty())?;
    let is_header = rest.starts_with(": ") || plain::is_secret_name(name);
    let after_colon = rest.strip_prefix(':').filter(|_| is_header);
    let value = rest.strip_prefix('=').or(after_colon)?.trim_start();
    // Base64 ends in `=`, and a package's version follows `==`.
    let is_value = !value.is_empty() && !value.starts_with('=');
    is_value.then_some((text.strip_suffix(value)?, value))
}

/// The text with a stand-in for each `${…}`.
fn without_references(text: &str) -> String {
    let mut pieces = text.split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |whole, piece| {
        let (_, after) = piece.split_once('}').unwrap_or_default();
        whole + plain::STAND_IN + after
    })
}

fn untranslatable() -> Hinted {
    Hinted::new("it has a `${…}` that is no variable of the environment")
}

/// Such as `GITHUB_TOKEN` for the variable `TOKEN` or `GITHUB_TOKEN` of the server `github`.
fn variable_name(server: &str, name: &str) -> String {
    let upper = |text: &str| {
        let words = text.split(|character: char| !character.is_ascii_alphanumeric());
        itertools::join(words.filter(|word| !word.is_empty()), "_").to_uppercase()
    };
    let prefix = upper(server) + "_";
    let name = upper(name);
    let whole = format!("{prefix}{}", name.strip_prefix(&prefix).unwrap_or(&name));
    if whole.starts_with(|first: char| first.is_ascii_alphabetic()) {
        whole
    } else {
        format!("MCP_{whole}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_become_variables_and_settings_stay() {
        let word = |before, text| Secrets::default().word("db", before, text).unwrap();
        for (before, text, written) in [
            ("-y", "@modelcontextprotocol/server-filesystem", ""),
            ("--key-file", "/etc/db.pem", ""),
            ("", "https://mcp.example.com/mcp?team=7", ""),
            ("", "ghcr.io/github/github-mcp-server:latest", ""),
            ("uvx", "weather==1.2", ""),
            ("-e", "GITHUB_TOKEN", ""),
            ("--port", "8080", ""),
            ("x", "--browser=firefox", ""),
            ("node", "build/index.js", ""),
            ("index.js", "stdio", ""),
            ("x", "${HOME}/My notes", ""),
            ("x", "postgres://ada:${PW}@db/shop", ""),
            ("x", "https://mcp.example.com/mcp?key=${KEY}", ""),
            ("index.js", "swordfish", "${DB_ARGUMENT}"),
            ("-p", "hunter2", "${DB_ARGUMENT}"),
            ("x", "-phunter2", "${DB_ARGUMENT}"),
            ("x", "aHVudGVyMg==", "${DB_ARGUMENT}"),
            ("x", "ada:hunter2@db/shop", "${DB_ARGUMENT}"),
            ("-c", "npx db-mcp --token hunter2", "${DB_ARGUMENT}"),
            ("--user", "ada:hunter2", "${DB_USER}"),
            ("--login", "hunter2", "${DB_LOGIN}"),
            ("--password", "hunter=on", "${DB_PASSWORD}"),
            ("-e", "XOXC=hunter2", "XOXC=${DB_XOXC}"),
            ("--header", "X-Sig: hunter2", "X-Sig: ${DB_X_SIG}"),
            ("", "https://mcp.example.com/mcp?k=hunter2", "${DB_URL}"),
            ("", "https://hunter2@mcp.example.com/mcp", "${DB_URL}"),
            ("", "https://mcp.example.com/s/aB3dE6gH/mcp", "${DB_URL}"),
            ("x", "postgres://ada:hunter2@${HOST}", "${DB_URL}${HOST}"),
            ("--api-key", "hunter2", "${DB_API_KEY}"),
            ("", "--token=hunter2", "--token=${DB_TOKEN}"),
            ("-e", "DB_PASSWORD=hunter2", "DB_PASSWORD=${DB_PASSWORD}"),
            (
                "--header",
                "Authorization: Bearer hunter2",
                "Authorization: ${DB_AUTHORIZATION}",
            ),
            (
                "--header",
                "Authorization: Bearer ${T}",
                "Authorization: Bearer ${T}",
            ),
            ("", "postgres://ada:hunter2@db/shop", "${DB_URL}"),
            (
                "",
                "https://mcp.example.com/mcp?apiKey=hunter2",
                "${DB_URL}",
            ),
            (
                "",
                "https://mcp.example.com/s/a1b2c3d4e5f6a7b8c9d0e1f2/mcp",
                "${DB_URL}",
            ),
        ] {
            let expected = if written.is_empty() { text } else { written };
            assert_eq!(word(before, text), expected);
        }
        let setting = |name, text| Secrets::default().setting("db", name, text).unwrap();
        assert_eq!(setting("LOG_LEVEL", "debug"), "debug");
        assert_eq!(
            setting("HOST", "https://db.example.com"),
            "https://db.example.com"
        );
        assert_eq!(setting("PGPASSWORD", "short"), "${DB_PGPASSWORD}");
        assert_eq!(setting("LOGIN", "hunter2"), "${DB_LOGIN}");
        assert_eq!(setting("DOOR", "4711"), "${DB_DOOR}");
        assert_eq!(setting("USE_AUTH", "false"), "false");
        assert_eq!(setting("XOXC", "what-could-this-be-for"), "${DB_XOXC}");
        assert_eq!(setting("MODE", "${NO_SUCH_VARIABLE:-fast}"), "fast");
        assert!(
            Secrets::default()
                .setting("db", "KEY", "${input:key}")
                .is_err()
        );
    }
}
