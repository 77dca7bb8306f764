//! Instance addresses, spelled, parsed and ordered as Terraform does.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_general_category::{GeneralCategory, get_general_category};

use crate::problem::Problem;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    None,
    Number(i64),
    Text(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Data,
    Managed,
    /// Opened in each run, and never in a state.
    Ephemeral,
}

impl Mode {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Managed => "",
            Self::Data => "data.",
            Self::Ephemeral => "ephemeral.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleStep {
    pub name: Box<str>,
    pub key: Key,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Address {
    pub module: Vec<ModuleStep>,
    pub mode: Mode,
    pub type_name: String,
    pub name: String,
    pub key: Key,
}

/// A module, a resource or an instance, which selects as Terraform's `-target` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    Module(Vec<ModuleStep>),
    Resource(Address),
}

impl Address {
    /// The address without any key, as `dependencies` spells it.
    pub fn in_configuration(&self) -> String {
        let module = self.module.iter().map(|step| ModuleStep { name: step.name.clone(), key: Key::None }).collect();
        Self { module, key: Key::None, ..self.clone() }.to_string()
    }

    /// The instance of this resource that `other` is likely to use: in its instance of the modules that they share,
    /// and under its key where both have a key of one sort.
    pub fn with_keys_of(&self, other: &Self) -> Self {
        let mut address = self.clone();
        for (own, theirs) in
            address.module.iter_mut().zip(&other.module).take_while(|(own, theirs)| own.name == theirs.name)
        {
            own.key = theirs.key.clone();
        }
        if std::mem::discriminant(&address.key) == std::mem::discriminant(&other.key) {
            address.key = other.key.clone();
        }
        address
    }

    /// A spelling whose keys hold nothing that any shell could misread.
    pub fn with_escaped_keys(&self) -> String {
        let mut text = String::new();
        let _ = self.write(&mut text, |c| c.is_ascii_alphanumeric() || "_./:@-".contains(c));
        text
    }

    fn write(&self, f: &mut impl Write, literal: fn(char) -> bool) -> fmt::Result {
        for step in &self.module {
            write!(f, "module.{}", step.name)?;
            step.key.write(f, literal)?;
            f.write_char('.')?;
        }
        f.write_str(self.mode.prefix())?;
        write!(f, "{}.{}", self.type_name, self.name)?;
        self.key.write(f, literal)
    }
}

impl Selector {
    /// A quick test that spares making the address of each of a resource's instances.
    pub fn may_contain(&self, resource: &super::Resource) -> bool {
        match self {
            Self::Resource(address) => resource.holds(address),
            Self::Module(steps) => steps.len() <= resource.module.len(),
        }
    }

    pub fn contains(&self, address: &Address) -> bool {
        match self {
            Self::Resource(wanted) => {
                (&wanted.module, wanted.mode, &wanted.type_name, &wanted.name)
                    == (&address.module, address.mode, &address.type_name, &address.name)
                    && (wanted.key == Key::None || wanted.key == address.key)
            }
            Self::Module(steps) => {
                steps.len() <= address.module.len()
                    && steps.iter().zip(&address.module).enumerate().all(|(depth, (wanted, step))| {
                        let any_key = wanted.key == Key::None && depth + 1 == steps.len();
                        wanted.name == step.name && (any_key || wanted.key == step.key)
                    })
            }
        }
    }
}

impl Key {
    fn write(&self, f: &mut impl Write, literal: fn(char) -> bool) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Number(number) => write!(f, "[{number}]"),
            Self::Text(text) => {
                f.write_char('[')?;
                write_string(f, text, literal)?;
                f.write_char(']')
            }
        }
    }
}

/// Text as an HCL string literal, quotes included.
pub fn hcl_string(text: &str) -> String {
    let mut quoted = String::new();
    let _ = write_string(&mut quoted, text, printable);
    quoted
}

pub fn import_block(address: &Address, id: &str) -> String {
    format!("\nimport {{\n  to = {address}\n  id = {}\n}}\n", hcl_string(id))
}

fn write_string(f: &mut impl Write, text: &str, literal: fn(char) -> bool) -> fmt::Result {
    f.write_char('"')?;
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let short = literal('"');
        match c {
            '"' | '\\' if short => write!(f, "\\{c}")?,
            '\n' if short => f.write_str("\\n")?,
            '\r' if short => f.write_str("\\r")?,
            '\t' if short => f.write_str("\\t")?,
            '$' | '%' if short && characters.peek() == Some(&'{') => write!(f, "{c}{c}")?,
            c if literal(c) => f.write_char(c)?,
            c if c <= '\u{ffff}' => write!(f, "\\u{:04x}", u32::from(c))?,
            c => write!(f, "\\U{:08x}", u32::from(c))?,
        }
    }
    f.write_char('"')
}

/// Go's `unicode.IsPrint`: no control, no direction override, and no space but the ASCII one.
pub fn printable(c: char) -> bool {
    use GeneralCategory::*;
    matches!(c, ' '..='~')
        || !matches!(
            get_general_category(c),
            Control
                | Format
                | Surrogate
                | PrivateUse
                | Unassigned
                | SpaceSeparator
                | LineSeparator
                | ParagraphSeparator
        )
}

/// Whether Terraform accepts this as the name of a resource, a type or a module.
pub fn is_identifier(text: &str) -> bool {
    let is_usual = || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    !text.is_empty() && !text.starts_with('-') && (is_usual() || text.chars().all(in_identifier))
}

fn in_identifier(c: char) -> bool {
    use GeneralCategory::{NonspacingMark, SpacingMark};
    c.is_alphanumeric() || c == '_' || c == '-' || matches!(get_general_category(c), NonspacingMark | SpacingMark)
}

/// Reads a resource's `module` field.
pub fn parse_module(text: &str) -> Option<Vec<ModuleStep>> {
    match Selector::parse(text) {
        Some(Selector::Module(steps)) => Some(steps),
        _ => text.is_empty().then(Vec::new),
    }
}

impl Selector {
    fn parse(text: &str) -> Option<Self> {
        let (selector, rest) = Self::parse_prefix(text)?;
        rest.is_empty().then_some(selector)
    }

    /// The address at the start of `text`, and what follows it.
    pub fn parse_prefix(text: &str) -> Option<(Self, &str)> {
        let mut rest = text;
        let mut module = Vec::new();
        while let Some(after) = rest.strip_prefix("module.") {
            rest = after;
            module.push(ModuleStep { name: identifier(&mut rest)?.into(), key: key(&mut rest)? });
            match rest.strip_prefix('.') {
                Some(after) => rest = after,
                None => return Some((Self::Module(module), rest)),
            }
        }
        let mode =
            [Mode::Data, Mode::Ephemeral].into_iter().find(|it| rest.starts_with(it.prefix())).unwrap_or(Mode::Managed);
        rest = &rest[mode.prefix().len()..];
        let type_name = identifier(&mut rest)?.to_owned();
        rest = rest.strip_prefix('.')?;
        let address =
            Address { module, mode, type_name, name: identifier(&mut rest)?.to_owned(), key: key(&mut rest)? };
        Some((Self::Resource(address), rest))
    }
}

fn identifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (name, after) = rest.split_at(rest.find(|c| !in_identifier(c)).unwrap_or(rest.len()));
    *rest = after;
    is_identifier(name).then_some(name)
}

fn key(rest: &mut &str) -> Option<Key> {
    let Some(inside) = rest.strip_prefix('[') else { return Some(Key::None) };
    let Some(mut inside) = inside.strip_prefix('"') else {
        let (digits, after) = inside.split_once(']')?;
        *rest = after;
        return digits.parse().ok().map(Key::Number);
    };
    let mut text = String::new();
    loop {
        let (c, length) = match inside.chars().next()? {
            '"' => break,
            '\\' => escape(inside)?,
            c @ ('$' | '%') if inside[1..].starts_with(c) && inside[2..].starts_with('{') => (c, 2),
            c => (c, c.len_utf8()),
        };
        text.push(c);
        inside = &inside[length..];
    }
    *rest = inside.strip_prefix("\"]")?;
    Some(Key::Text(text.into()))
}

fn escape(text: &str) -> Option<(char, usize)> {
    let code = |end| Some((char::from_u32(u32::from_str_radix(text.get(2..end)?, 16).ok()?)?, end));
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        &c @ (b'"' | b'\\') => Some((c.into(), 2)),
        b'u' => code(6),
        b'U' => code(10),
        _ => None,
    }
}

impl FromStr for Selector {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        let text = typed.trim();
        let unquoted = ['\'', '"'].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
        Self::parse(unquoted.unwrap_or(text)).ok_or_else(|| {
            Problem::new(
                format!("{typed} is not a Terraform address"),
                "copy one from `tfmend list`, in single quotes so that the shell keeps its double quotes: \
                 'module.app.type.name[\"key\"]'",
            )
        })
    }
}

impl FromStr for Address {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        match text.parse()? {
            Selector::Resource(address) => Ok(address),
            Selector::Module(_) => Err(Problem::new(format!("{text} is a module"), "name an instance inside it")),
        }
    }
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map_err(|_| "not an instance's address")
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, printable)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, printable)
    }
}

impl fmt::Display for ModuleStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "module.{}{}", self.name, self.key)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(address) => address.fmt(f),
            Self::Module(steps) => f.write_str(&module_path(steps)),
        }
    }
}

/// A module's address; empty for the root.
pub fn module_path(steps: &[ModuleStep]) -> String {
    steps.iter().map(ToString::to_string).collect::<Vec<_>>().join(".")
}

impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        let [this, other] = [self, other].map(|a| (a.module.len(), &a.module, a.mode, &a.type_name, &a.name, &a.key));
        this.cmp(&other)
    }
}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
