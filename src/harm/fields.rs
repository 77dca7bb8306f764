//! A value taken apart into its fields: those of JSON, of a map, of a URL with a password, or of `NAME=VALUE` pairs.
//!
//! Nothing here has a `Debug` form, as it holds secrets.

use std::collections::BTreeMap;

use crate::state::Node;
use crate::stores::MASK;

/// A shorter text can be another one by chance.
pub const SHORTEST_SECRET: usize = 8;
/// How many texts within texts are taken apart, as for a URL in JSON in an attribute.
const MOST_LAYERS: usize = 4;
const LONGEST_NAME: usize = 40;

/// A name with one of these in it is a secret's.
const SURE_SECRET_STEMS: [&str; 7] = ["password", "passwd", "passphrase", "secret", "token", "apikey", "credential"];
const SECRET_STEMS: [&str; 13] =
    ["auth", "cert", "dsn", "hash", "key", "pass", "pin", "private", "pwd", "salt", "seed", "signature", "webhook"];
/// A name that ends in one of these only describes a secret, as `password_length` does.
const DESCRIBING_WORDS: [&str; 14] = [
    "algorithm",
    "arn",
    "days",
    "enabled",
    "file",
    "length",
    "method",
    "mode",
    "name",
    "path",
    "size",
    "ttl",
    "type",
    "version",
];
const SETTING_WORDS: [&str; 37] = [
    "account",
    "address",
    "bucket",
    "catalog",
    "cluster",
    "commit",
    "database",
    "db",
    "dbname",
    "domain",
    "email",
    "endpoint",
    "engine",
    "env",
    "environment",
    "host",
    "hostname",
    "hosts",
    "id",
    "identifier",
    "image",
    "level",
    "login",
    "port",
    "project",
    "protocol",
    "region",
    "release",
    "revision",
    "schema",
    "server",
    "source",
    "tag",
    "timeout",
    "url",
    "user",
    "username",
];
const PLACEHOLDERS: [&str; 12] = [
    "changeit",
    "changeme",
    "dummy",
    "fixme",
    "none",
    "notset",
    "null",
    "placeholder",
    "replaceme",
    "tbd",
    "todo",
    "undefined",
];

/// The names on the way to a field. A value that has no parts is one field with an empty path.
pub type FieldPath = Vec<String>;

#[derive(Default)]
pub struct FieldMap(BTreeMap<FieldPath, Field>);

pub struct Field {
    /// `None` where it is known only after the apply. It then stands for all below it too.
    pub text: Option<String>,
    /// Terraform marks it as sensitive.
    pub is_marked: bool,
}

/// A plan's marks for one value, in the value's own shape.
#[derive(Clone, Copy)]
pub struct Marks<'n> {
    pub sensitive: &'n Node<'n>,
    pub unknown: &'n Node<'n>,
}

impl<'n> Marks<'n> {
    pub fn none() -> Self {
        Self { sensitive: Node::null(), unknown: Node::null() }
    }

    pub fn of_member(self, name: &str) -> Self {
        Self { sensitive: self.sensitive.get(name), unknown: self.unknown.get(name) }
    }
}

impl FieldMap {
    pub fn of_text(text: &str) -> Self {
        let mut fields = Self::default();
        fields.add_text(&mut Vec::new(), text, false, 0);
        fields
    }

    /// Each path begins with the attribute's name.
    pub fn of_attribute(name: &str, value: &Node, marks: Marks) -> Self {
        let mut fields = Self::default();
        fields.add_node(&mut vec![name.to_owned()], value, marks, false, 0);
        fields
    }

    pub fn get(&self, path: &[String]) -> Option<&Field> {
        self.0.get(path)
    }

    pub fn text(&self, path: &[String]) -> Option<&str> {
        self.get(path)?.text.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&FieldPath, &Field)> {
        self.0.iter()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().filter_map(|field| field.text.as_deref())
    }

    pub fn is_unknown(&self, path: &[String]) -> bool {
        (0..=path.len()).any(|length| self.get(&path[..length]).is_some_and(|field| field.text.is_none()))
    }

    /// Whether it is one text with no parts.
    pub fn is_single_text(&self) -> bool {
        self.get(&[]).is_some()
    }

    pub fn is_blank(&self) -> bool {
        self.0.values().all(|field| field.text.as_deref().is_some_and(is_blank))
    }

    /// The order of JSON's members and its spacing make no difference.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_in_other =
            |(path, field): (&FieldPath, &Field)| field.text.is_some() && other.text(path) == field.text.as_deref();
        self.0.len() == other.0.len() && self.iter().all(is_in_other)
    }

    fn add_node(&mut self, path: &mut FieldPath, node: &Node, marks: Marks, is_marked: bool, layer: usize) {
        let is_marked = is_marked || marks.sensitive.as_plain() == Some("true");
        if marks.unknown.as_plain() == Some("true") {
            self.insert(path, Field { text: None, is_marked });
            return;
        }
        if let Some(text) = node.as_plain() {
            return self.add_text(path, text, is_marked, layer + 1);
        }
        // In an attribute, null means unset. In a secret's JSON, it takes a value's place.
        if node.is_null() && layer > 0 {
            return self.add_text(path, "", is_marked, layer + 1);
        }
        // A plan leaves out the members that are not known yet.
        let unknown_members = marks.unknown.members().iter().filter(|(_, mark)| mark.as_plain() == Some("true"));
        let members = node.members().iter().chain(unknown_members.filter(|(name, _)| node.member(name).is_none()));
        for (name, member) in members {
            path.push(name.to_string());
            self.add_node(path, member, marks.of_member(name), is_marked, layer);
            path.pop();
        }
        for (index, item) in node.items().iter().enumerate() {
            let marks = Marks { sensitive: marks.sensitive.item(index), unknown: marks.unknown.item(index) };
            // The items of a set change places, so one that has a name goes by that.
            path.push(item.text("name").map_or_else(|| index.to_string(), str::to_owned));
            if item.text("name").is_some()
                && (item.member("value").is_some() || marks.unknown.member("value").is_some())
            {
                let is_marked = is_marked || marks.sensitive.as_plain() == Some("true");
                self.add_node(path, item.get("value"), marks.of_member("value"), is_marked, layer);
            } else {
                self.add_node(path, item, marks, is_marked, layer);
            }
            path.pop();
        }
    }

    fn add_text(&mut self, path: &mut FieldPath, text: &str, is_marked: bool, layer: usize) {
        if layer < MOST_LAYERS {
            let trimmed = text.trim();
            let json = if trimmed.starts_with(['{', '[']) { Node::of(trimmed) } else { Node::of("null") };
            if !json.is_null() && json.reveal().len() == trimmed.len() {
                return self.add_node(path, &json, Marks::none(), is_marked, layer + 1);
            }
            if let Some(parts) = pairs(trimmed).or_else(|| parts_of_url(trimmed)) {
                for (name, part) in parts {
                    path.push(name.to_owned());
                    self.add_text(path, &part, is_marked, layer + 1);
                    path.pop();
                }
                return;
            }
        }
        self.insert(path, Field { text: Some(text.to_owned()), is_marked });
    }

    /// A name that stands twice keeps both of its values.
    fn insert(&mut self, path: &FieldPath, field: Field) {
        let mut path = path.clone();
        if self.0.contains_key(&path) {
            path.push(self.0.len().to_string());
        }
        self.0.insert(path, field);
    }
}

/// As in a connection string, a `.env` file or flat YAML.
fn pairs(text: &str) -> Option<Vec<(&str, String)>> {
    let separator = ['\n', ';', ' '].into_iter().find(|separator| text.contains(*separator))?;
    let mut pairs = Vec::new();
    for piece in text.split(separator).map(str::trim).filter(|piece| !piece.is_empty() && !piece.starts_with('#')) {
        let end = piece.find(['=', ':'])?;
        let name = piece[..end].trim_start_matches("export ").trim();
        let is_name = name.len() <= LONGEST_NAME && name.chars().all(|it| it.is_alphanumeric() || " _-.".contains(it));
        if name.is_empty() || !is_name || piece[end..].starts_with("://") {
            return None;
        }
        pairs.push((name, piece[end + 1..].trim().trim_matches(['"', '\'']).to_owned()));
    }
    // A generated password can have such signs too, but not between words.
    let is_word = |name: &str| name.len() > 2 && is_plain_name(name);
    (pairs.iter().filter(|(name, _)| is_word(name)).count() >= 2).then_some(pairs)
}

fn parts_of_url(text: &str) -> Option<Vec<(&str, String)>> {
    let (scheme, rest) = text.split_once("://")?;
    if text.contains(char::is_whitespace) {
        return None;
    }
    if let Some((login, address)) = rest.rsplit_once('@')
        && let Some((user, password)) = login.split_once(':')
    {
        let password = percent_encoding::percent_decode_str(password).decode_utf8_lossy().into_owned();
        return Some(vec![
            ("user", user.to_owned()),
            ("password", password),
            ("address", format!("{scheme} {address}")),
        ]);
    }
    // As in JDBC, where the password is one of the options.
    let (address, options) = rest.split_once(['?', ';'])?;
    let options = options.split(['&', ';']).filter(|option| !option.is_empty());
    let options = options.map(|option| option.split_once('=').map(|(name, value)| (name, value.to_owned())));
    [Some(("address", format!("{scheme} {address}")))].into_iter().chain(options).collect()
}

pub fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

pub fn is_placeholder(text: &str) -> bool {
    let letters: String = text.chars().filter(|it| it.is_alphanumeric()).collect();
    PLACEHOLDERS.iter().any(|placeholder| letters.eq_ignore_ascii_case(placeholder))
}

/// Whether the field is a host, a flag or the like. What does not show itself to be one counts as a secret.
pub fn is_setting(path: &[String], text: &str) -> bool {
    let Some(name) = last_name(path) else { return false };
    let words = words_of(name);
    let last = words.last().map_or("", String::as_str);
    if matches!(text, "true" | "false") || DESCRIBING_WORDS.contains(&last) {
        return true;
    }
    let joined = words.concat();
    if SURE_SECRET_STEMS.iter().chain(&SECRET_STEMS).any(|stem| joined.contains(stem)) {
        return joined.ends_with("keyid");
    }
    SETTING_WORDS.contains(&last) || (text.len() < SHORTEST_SECRET && !matches!(last, "value" | "pw"))
}

/// Whether its name alone shows a secret, where Terraform marks none.
pub fn is_named_as_secret(path: &[String]) -> bool {
    let words = last_name(path).map(words_of).unwrap_or_default();
    let joined = words.concat();
    SURE_SECRET_STEMS.iter().any(|stem| joined.ends_with(stem))
        || joined.ends_with("secretkey")
        || joined.ends_with("accesskey")
}

fn last_name(path: &[String]) -> Option<&str> {
    path.iter().rev().map(String::as_str).find(|name| name.parse::<usize>().is_err())
}

/// `dbHost`, `DB_HOST` and `db-host` have the same words.
fn words_of(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (vec![String::new()], ' ');
    for character in name.chars() {
        if !character.is_alphabetic() || (character.is_uppercase() && previous.is_lowercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| character.is_alphabetic()) {
            word.extend(character.to_lowercase());
        }
        previous = character;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The key of a map can be a secret too, so only one that reads as a name is shown.
pub fn shown_path(path: &[String], is_a_value: impl Fn(&str) -> bool) -> String {
    let is_shown = |name: &str| name.parse::<u16>().is_ok() || (is_plain_name(name) && !is_a_value(name));
    Vec::from_iter(path.iter().map(|name| if is_shown(name) { name } else { MASK })).join(".")
}

fn is_plain_name(name: &str) -> bool {
    let words = words_of(name);
    // Random letters fall into many short words, or into one that is very long.
    let short_words = words.iter().filter(|word| word.len() < 3).count();
    name.len() <= LONGEST_NAME
        && name.chars().all(|it| it.is_ascii_alphanumeric() || " _-.".contains(it))
        && name.chars().filter(char::is_ascii_digit).count() <= 1
        && short_words <= 2
        && words.iter().all(|word| word.len() <= 18)
}
