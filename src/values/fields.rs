//! A value taken apart into its fields: those of JSON, of a map, of a URL with a password, or of `NAME=VALUE` pairs.
//!
//! Nothing here has a `Debug` form, as it holds secrets.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::field_kinds::{LONGEST_NAME, is_plain_name, is_usual_name};
use crate::state::Node;
use crate::stores::MASK;

/// A shorter text can be another one by chance.
pub const SHORTEST_SECRET: usize = 8;
/// How many texts within texts are taken apart, as for a URL in JSON in an attribute.
const MOST_LAYERS: usize = 4;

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

    /// The fields into which the value at this path was taken apart.
    pub fn below<'f>(&'f self, path: &'f FieldPath) -> impl Iterator<Item = (&'f FieldPath, &'f Field)> {
        self.0
            .range(path.clone()..)
            .take_while(move |(other, _)| other.starts_with(path))
            .filter(move |(other, _)| *other != path)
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

    fn add_node<'n>(&mut self, path: &mut FieldPath, node: &Node, marks: Marks<'n>, is_marked: bool, layer: usize) {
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
        // A map can have thousands of keys, each with a mark.
        let by_name =
            |marks: &'n Node<'n>| HashMap::from_iter(marks.members().iter().map(|(name, mark)| (&**name, mark)));
        let (sensitive, unknown) = (by_name(marks.sensitive), by_name(marks.unknown));
        let mut add_member = |name: &str, member: &Node| {
            let mark_in = |marks: &HashMap<&str, &'n Node<'n>>| marks.get(name).copied().unwrap_or(Node::null());
            path.push(name.to_owned());
            self.add_node(
                path,
                member,
                Marks { sensitive: mark_in(&sensitive), unknown: mark_in(&unknown) },
                is_marked,
                layer,
            );
            path.pop();
        };
        node.members().iter().for_each(|(name, member)| add_member(name, member));
        // A plan leaves out the members that are not known yet.
        let known: HashSet<_> = node.members().iter().map(|(name, _)| &**name).collect();
        for (name, mark) in &unknown {
            if mark.as_plain() == Some("true") && !known.contains(name) {
                add_member(name, Node::null());
            }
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

/// A field's path as it may be shown, without its first `skipped` names.
///
/// The key of a map can be a secret too. One that comes or goes with the value is shown only if it is a usual name.
pub fn shown_path(path: &[String], skipped: usize, sides: [&FieldMap; 2], is_a_value: &dyn Fn(&str) -> bool) -> String {
    let shown_name = |depth: usize| {
        let (name, path) = (&*path[depth], path[..=depth].to_vec());
        let is_in = |fields: &&FieldMap| fields.get(&path).is_some() || fields.below(&path).next().is_some();
        let is_name = is_plain_name(name) && !(name.len() >= SHORTEST_SECRET && is_a_value(name));
        let is_shown = name.parse::<u16>().is_ok() || (is_name && (is_usual_name(name) || sides.iter().all(is_in)));
        if is_shown { name } else { MASK }
    };
    Vec::from_iter((skipped..path.len()).map(shown_name)).join(".")
}

/// As in a connection string, a `.env` file or flat YAML.
fn pairs(text: &str) -> Option<Vec<(&str, String)>> {
    let separator = ['\n', ';', ' '].into_iter().find(|separator| text.contains(*separator))?;
    let mut pairs = Vec::new();
    for piece in text.split(separator).map(str::trim).filter(|piece| !piece.is_empty() && !piece.starts_with('#')) {
        // A passphrase can have spaces and colons.
        let end = if separator == ' ' { piece.find('=') } else { piece.find(['=', ':']) }?;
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
