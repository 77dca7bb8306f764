//! The settings file, and the forgiving TOML that it shares with themes.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use directories::ProjectDirs;
use toml::de::{DeTable, DeValue};

use crate::backend::{Binary, read_limited};
use crate::problem::{Problem, Result};

const SIZE_LIMIT: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Settings {
    pub theme: Option<Setting>,
    pub ascii: bool,
    pub binary: Option<Binary>,
    /// Each is named after an action.
    pub keys: Vec<Setting>,
}

/// One `name = value`, and where it stands.
#[derive(Clone, Debug)]
pub struct Setting {
    /// In lower case with hyphens, after its table's name and a dot.
    pub name: String,
    /// The value, or each item of a list.
    pub values: Vec<String>,
    pub file: PathBuf,
    line: usize,
}

impl Settings {
    /// The defaults, where there is no file.
    pub fn read() -> Result<Self> {
        let named = env::var_os("TFMEND_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
        let place = named.or_else(|| Some(ProjectDirs::from("", "", "tfmend")?.config_dir().to_owned()));
        let file = place.map(|place| if place.is_dir() { place.join("settings.toml") } else { place });
        file.filter(|file| file.exists()).map_or_else(|| Ok(Self::default()), |file| Self::of(read_file(&file)?))
    }

    pub fn of(all: Vec<Setting>) -> Result<Self> {
        let mut settings = Self::default();
        for setting in all {
            let value = setting.value().to_lowercase();
            match (setting.name.as_str(), setting.name.strip_prefix("keys.")) {
                (_, Some(action)) => settings.keys.push(Setting { name: action.to_owned(), ..setting.clone() }),
                ("theme", _) => settings.theme = Some(setting),
                ("ascii", _) => {
                    settings.ascii =
                        value.parse().map_err(|_| setting.fault("ascii is a switch", "write true or false"))?
                }
                ("binary", _) => {
                    let unknown = |_| setting.fault("there is no such binary", "write terraform, tofu or terragrunt");
                    settings.binary = Some(Binary::from_str(&value, true).map_err(unknown)?);
                }
                (name, _) => {
                    return Err(
                        setting.fault(format!("there is no setting {name}"), "use theme, ascii, binary or [keys]")
                    );
                }
            }
        }
        Ok(settings)
    }
}

impl Setting {
    pub fn value(&self) -> String {
        self.values.join(" ").trim().to_owned()
    }

    pub fn fault(&self, what: impl Into<String>, next: impl Into<String>) -> Problem {
        Problem::new(what, next).about(place(&self.file, self.line))
    }
}

pub fn normal_name(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}

pub fn read_file(file: &Path) -> Result<Vec<Setting>> {
    let too_large = || Problem::new("it is larger than 1 MiB", "check that it is the right file");
    let bytes = read_limited(file, SIZE_LIMIT, too_large).map_err(|problem| problem.about(file.display()))?;
    // This follows a byte-order mark, also to UTF-16.
    parse(&encoding_rs::UTF_8.decode(&bytes).0, file)
}

/// In the order of their lines.
pub fn parse(text: &str, file: &Path) -> Result<Vec<Setting>> {
    let line_at = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let root = DeTable::parse(text).map_err(|error| {
        let line = line_at(error.span().map_or(0, |span| span.start));
        Problem::new(error.message(), "correct that line; the file is TOML").about(place(file, line))
    })?;
    let (mut settings, mut tables) = (Vec::new(), vec![(String::new(), root.get_ref())]);
    while let Some((prefix, table)) = tables.pop() {
        for (key, value) in table {
            let name = prefix.clone() + &normal_name(key.get_ref());
            let word = |value: &toml::Spanned<DeValue>| {
                value.get_ref().as_str().or(text.get(value.span())).unwrap_or_default().to_owned()
            };
            let values = match value.get_ref() {
                DeValue::Table(table) => {
                    tables.push((name + ".", table));
                    continue;
                }
                DeValue::Array(items) => items.iter().map(word).collect(),
                _ => vec![word(value)],
            };
            settings.push(Setting { name, values, file: file.to_owned(), line: line_at(key.span().start) });
        }
    }
    settings.sort_by_key(|setting| setting.line);
    Ok(settings)
}

fn place(file: &Path, line: usize) -> String {
    format!("{}, line {line}", file.display())
}
