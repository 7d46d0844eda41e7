//! Compiles OpenAPI with ACC declarations into a catalog of tools.
//!
//! These are the public types. The compiler behind them follows; until then every document is refused.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, slice};

use dudufu_policy::Governance;
use http::{HeaderMap, Method};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// An OpenAPI description with its overlays applied. Not `Send`: open and compile it in one blocking step.
pub struct Document(std::rc::Rc<Vec<PathBuf>>);

impl Document {
    /// Reads a JSON or YAML file and applies overlays in order.
    pub fn open(path: &Path, _overlays: &[PathBuf]) -> Result<Self, Error> {
        Err(Error(path.display().to_string()))
    }

    /// As `open`, for text in memory; `name` is what diagnostics call it.
    pub fn parse(name: &str, _text: &str) -> Result<Self, Error> {
        Err(Error(name.to_owned()))
    }

    /// Keeps a header, query parameter or cookie that the gateway sets itself from being an argument.
    pub fn reserve(&mut self, _location: Location, _name: &str) {}

    /// An operation with an error is left out, and the rest are served.
    pub fn compile(&self) -> Compiled {
        Compiled { catalog: Catalog::default(), diagnostics: Vec::new() }
    }

    /// Every file read so far, those reached through `$ref` included.
    pub fn files(&self) -> Vec<PathBuf> {
        self.0.to_vec()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}: cannot be compiled")]
pub struct Error(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Path,
    Query,
    Header,
    Cookie,
}

pub struct Compiled {
    pub catalog: Catalog,
    pub diagnostics: Vec<Diagnostic>,
}

/// Displays as `file:line:column: operation: message`, then its hint.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    pub code: &'static str,
    pub severity: Severity,
    pub operation: Option<String>,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Severity {
    Warning,
    Error,
}

/// The enabled tools of one document, in its order.
#[derive(Clone, Debug, Default)]
pub struct Catalog(Vec<Arc<Tool>>);

impl Catalog {
    /// Compiles a built-in document, in which any error is fatal.
    pub fn embedded(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Document::parse(name, text)?.compile().catalog)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Tool>> {
        self.iter().find(|tool| tool.name == name)
    }

    pub fn iter(&self) -> slice::Iter<'_, Arc<Tool>> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub governance: Governance,
    pub summary: Option<String>,
    pub description: Option<String>,
    pub guidance: Guidance,
    pub method: Method,
    /// The path template, such as `/orders/{id}`.
    pub path: String,
    /// The operation's absolute server URL, if the document gives one.
    pub server: Option<String>,
    schema: Arc<Map<String, Value>>,
    fingerprint: String,
}

#[derive(Clone, Debug, Default)]
pub struct Guidance {
    pub when_to_use: Option<String>,
    pub returns: Option<String>,
    pub examples: Vec<Value>,
    pub context: Vec<String>,
}

impl Tool {
    /// One flat object schema for a model. Built on first use.
    pub fn input_schema(&self) -> &Arc<Map<String, Value>> {
        &self.schema
    }

    /// A hex hash of all that decides or shapes a call, without prose. Built on first use.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Parses and checks raw JSON; empty input means no arguments. Whatever passes can be encoded.
    pub fn validate(&self, _json: &[u8]) -> Result<Arguments, Invalid> {
        Err(Invalid { problems: Vec::new() })
    }

    /// As `validate`, for a value that code built or a library has already parsed.
    pub fn validate_value(&self, _value: Value) -> Result<Arguments, Invalid> {
        Err(Invalid { problems: Vec::new() })
    }

    /// The HTTP request for arguments that this tool validated.
    pub fn encode(&self, _arguments: &Arguments) -> Request {
        Request { method: self.method.clone(), target: String::new(), headers: HeaderMap::new(), body: None }
    }
}

/// Arguments that passed a tool's checks. Serializes as the flat object, which validates again to the same.
#[derive(Clone, Debug, Serialize)]
pub struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn as_map(&self) -> &Map<String, Value> {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        T::deserialize(&self.0)
    }

    pub fn to_json(&self) -> String {
        Value::from(self.0.clone()).to_string()
    }

    /// A hash that ignores the order of keys and the spelling of numbers.
    pub fn digest(&self) -> blake3::Hash {
        blake3::hash(self.to_json().as_bytes())
    }
}

/// Why arguments were refused. Displays as what a model should correct, and repeats no argument's value.
#[derive(Clone, Debug, thiserror::Error)]
#[error("invalid arguments")]
pub struct Invalid {
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// Such as `items[0].price`; empty for the arguments as a whole.
    pub path: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: Method,
    /// The encoded path and query, without the server's base path.
    pub target: String,
    /// Includes `content-type` and `cookie`.
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
}

impl Request {
    /// The server URL and the target, with one slash at the joint.
    pub fn url(&self, server: &str) -> String {
        [server.trim_end_matches('/'), &self.target].concat()
    }
}
