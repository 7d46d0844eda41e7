//! Tells which texts of a client's file are plainly no secret. Any other text is taken for one, however short it is.

use std::path::Path;

use dudufu_text::identifier_words;
use url::Url;

/// Stands for a `${NAME}` while the text around it is judged.
pub const STAND_IN: &str = "0";

/// A name whose last word ends in one of these marks its value as a secret.
const SECRET_ENDINGS: &str = "token secret key apikey password passwd passphrase pass pwd pw pin credential credentials auth \
    authorization cookie pat dsn";
/// A name whose last word is one of these marks its value as a setting.
const SETTING_WORDS: &str = "level log logging debug mode env environment profile region zone host hostname domain port transport \
    protocol timeout interval limit max size retries dir directory folder root path file config format encoding locale lang language \
    tz timezone version browser device model provider type name database schema namespace project org organization owner team \
    workspace repo repository branch bucket user username email tools toolsets caps network platform pull python";
/// The word after one of these is a package, a module, an image or the name of a variable.
const BEFORE_NAMES: &str = "npx bunx uvx dlx run -y --yes -m --from --with --package --rm -e --env";
/// The words of a command that only say what to run.
const COMMAND_WORDS: &str =
    "npx bunx uvx uv node python python3 docker dlx exec run tool serve start stdio";
const SCRIPT_ENDINGS: [&str; 8] = [".js", ".mjs", ".cjs", ".ts", ".py", ".jar", ".sh", ".json"];
const FLAGS: &str = "true false yes no on off";
const AUTH_SCHEMES: [&str; 3] = ["Bearer ", "Basic ", "Token "];
/// A longer number may be a PIN.
const MAX_NUMBER_DIGITS: usize = 3;
/// A run of letters and digits that has both is a token from this length on, and from the shorter one if it mixes cases.
const MIN_TOKEN_BYTES: usize = 20;
const MIN_MIXED_TOKEN_BYTES: usize = 8;

/// Whether the value of a variable, a header or an option is plainly no secret.
pub fn is_value(name: &str, text: &str) -> bool {
    let mut schemes = AUTH_SCHEMES.iter();
    let text = (schemes.find_map(|scheme| text.strip_prefix(scheme))).unwrap_or(text);
    if text.is_empty() || text == STAND_IN || lists(FLAGS, &text.to_lowercase()) {
        return true;
    }
    if is_secret_name(name) || shows_secret(text) {
        return false;
    }
    let is_number = text.len() <= MAX_NUMBER_DIGITS && text.parse::<u16>().is_ok();
    let is_setting = last_word(name).is_some_and(|word| lists(SETTING_WORDS, &word));
    let is_simple = text
        .chars()
        .all(|it| it.is_alphanumeric() || " ._-,/@+*".contains(it));
    is_number || is_path(text) || url(text).is_some() || is_setting && is_simple
}

/// Whether a word of a command is plainly no secret. `before` is the word before it, and empty for the program.
pub fn is_word(before: &str, text: &str) -> bool {
    if is_option(text) {
        return !shows_secret(text);
    }
    let option = if is_option(before) { before } else { "" };
    if is_value(option, text) {
        return true;
    }
    let is_name = before.is_empty() || lists(BEFORE_NAMES, before) || lists(COMMAND_WORDS, text);
    !is_secret_name(option) && !shows_secret(text) && (is_name || is_program(text))
}

/// Whether the word is an option alone. `-phunter2` is not, since it has a value.
pub fn is_option(text: &str) -> bool {
    match (text.strip_prefix("--"), text.strip_prefix('-')) {
        (Some(long), _) => long.chars().all(is_name_part),
        (None, Some(short)) => short.len() <= 3 && short.chars().all(char::is_alphabetic),
        (None, None) => false,
    }
}

pub fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}

pub fn is_secret_name(name: &str) -> bool {
    // `--key-file` and `AUTH_MODE` hold none.
    last_word(name).is_some_and(|word| {
        let mut endings = SECRET_ENDINGS.split(' ');
        endings.any(|ending| word == ending || (ending.len() > 4 && word.ends_with(ending)))
    })
}

fn last_word(name: &str) -> Option<String> {
    identifier_words(name).last().map(ToString::to_string)
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn is_path(text: &str) -> bool {
    let after_variable = text.strip_prefix(STAND_IN).unwrap_or(text);
    let has_drive = matches!(text.as_bytes(), [_, b':', b'\\' | b'/', ..]);
    let mut starts = ["/", "~/", "./", "../"].into_iter();
    starts.any(|start| after_variable.starts_with(start)) || has_drive || Path::new(text).exists()
}

/// Whether it looks like a script, or like the package or image of a server.
fn is_program(text: &str) -> bool {
    let is_package = text
        .chars()
        .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || "@/._-:".contains(it));
    let is_script = SCRIPT_ENDINGS.iter().any(|ending| text.ends_with(ending));
    let mut signs = ["/", "mcp", "server"].into_iter();
    is_script && !text.contains(' ') || is_package && signs.any(|sign| text.contains(sign))
}

fn url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(Url::has_host)
}

/// Whether a text shows a secret by its form: a password, a URL with a token or a doubtful parameter, or a token alone.
fn shows_secret(text: &str) -> bool {
    let login = text.split_once('@').map(|(login, _)| login);
    let login = login.map(|login| login.split_once("://").map_or(login, |(_, rest)| rest));
    let password = login.and_then(|login| login.split_once(':'));
    let has_password = password.is_some_and(|(_, it)| it != STAND_IN && !it.contains('\\'));
    let in_url = url(text).is_some_and(|url| {
        let is_web = url.scheme().starts_with("http");
        let has_token = is_web && url.password().is_none() && !is_value("", url.username());
        has_token || url.query_pairs().any(|(name, it)| !is_value(&name, &it))
    });
    let mut runs = text.split(|character: char| !character.is_ascii_alphanumeric());
    !Path::new(text).exists() && (has_password || in_url || runs.any(is_token))
}

fn is_token(run: &str) -> bool {
    let has = |test: fn(&u8) -> bool| run.as_bytes().iter().any(test);
    let is_mixed = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
    let min_bytes = match is_mixed {
        true => MIN_MIXED_TOKEN_BYTES,
        false => MIN_TOKEN_BYTES,
    };
    run.len() >= min_bytes && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
}
