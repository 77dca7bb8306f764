//! One instance's JSON as a borrowed tree with spans. It has no `Debug` or `Display`, as it holds secrets.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::Span;
use super::address::{hcl_string, is_identifier};
use super::cursor::{Cursor, SyntaxResult};

pub struct Node<'a> {
    pub(super) span: Span,
    raw: &'a str,
    value: Value<'a>,
}

enum Value<'a> {
    Scalar,
    Text(Cow<'a, str>),
    Array(Vec<Node<'a>>),
    Object(Vec<(Cow<'a, str>, Node<'a>)>),
}

static NULL: Node<'static> = Node { span: 0..0, raw: "null", value: Value::Scalar };

/// The way from an instance's attributes to one value.
#[derive(Default)]
pub struct Path<'n>(Vec<Turn<'n>>);

#[derive(Clone, Copy)]
enum Turn<'n> {
    Name(&'n str),
    Index(usize),
    /// Into the `value` of the `{"value": …, "type": …}` that wraps a dynamically typed attribute.
    Unwrap,
}

impl<'a> Node<'a> {
    /// JSON from elsewhere than a state, such as a plan. What is malformed or nested too deeply gives null.
    pub fn of(text: &'a str) -> Self {
        Self::parse(text, Cursor::new(text, 0).skip().unwrap_or(0..0))
    }

    pub fn null() -> &'static Node<'static> {
        &NULL
    }

    /// The span was checked when the state was read; an empty one gives null.
    pub(super) fn parse(text: &'a str, span: Span) -> Self {
        let node = if span.is_empty() { None } else { Self::read(&mut Cursor::new(text, span.start)).ok() };
        node.unwrap_or(Self { span, raw: "null", value: Value::Scalar })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(cursor: &mut Cursor<'a>) -> SyntaxResult<Self> {
        let first = cursor.peek()?;
        let start = cursor.at;
        let value = match first {
            b'"' => Value::Text(cursor.string()?),
            b'[' => {
                let mut items = Vec::new();
                cursor.at = Self::read_items(*cursor, &mut items)?;
                Value::Array(items)
            }
            b'{' => {
                let mut members = Vec::with_capacity(16);
                cursor.at = Self::read_members(*cursor, &mut members)?;
                Value::Object(members)
            }
            _ => {
                cursor.skip()?;
                Value::Scalar
            }
        };
        Ok(Self { span: start..cursor.at, raw: &cursor.text[start..cursor.at], value })
    }

    fn read_items(mut cursor: Cursor<'a>, items: &mut Vec<Self>) -> SyntaxResult<usize> {
        Ok(cursor.elements(|cursor| Self::read(cursor).map(|item| items.push(item)))?.end)
    }

    fn read_members(mut cursor: Cursor<'a>, members: &mut Vec<(Cow<'a, str>, Self)>) -> SyntaxResult<usize> {
        Ok(cursor.members(|key, cursor| Self::read(cursor).map(|value| members.push((key, value))))?.end)
    }

    /// Its position in the text that it was read from.
    pub fn start(&self) -> usize {
        self.span.start
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        self.members().iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// A member, or null where there is none.
    pub fn get(&self, name: &str) -> &Self {
        self.member(name).unwrap_or(&NULL)
    }

    /// An item, or null where there is none.
    pub fn item(&self, index: usize) -> &Self {
        self.items().get(index).unwrap_or(&NULL)
    }

    /// A member's text, unless it is missing, empty or no string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).as_str().filter(|text| !text.is_empty())
    }

    /// The value of an argument that may lie in a nested block, as `metadata.0.name` does. Null where there is none.
    pub fn argument(&self, path: &str) -> &Self {
        path.split('.').fold(self, |node, step| step.parse().map_or_else(|_| node.get(step), |index| node.item(index)))
    }

    /// The value at a JSON pointer.
    pub fn at(&self, pointer: &str) -> Option<&Self> {
        pointer.split('/').skip(1).try_fold(self, |node, step| match &node.value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => node.member(&pointer_step(step)),
        })
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A string, number or boolean as text. Upgraded old states hold all three as strings.
    pub fn as_plain(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar => (!self.is_null()).then_some(self.raw),
            _ => self.as_str(),
        }
    }

    /// Whether both hold the same, where null and an empty value count as one, as they do for most providers.
    pub fn equals(&self, other: &Node) -> bool {
        let value = |node: &Node| serde_json::from_str::<serde_json::Value>(node.raw).ok();
        (self.is_unset() && other.is_unset()) || self.raw == other.raw || value(self) == value(other)
    }

    pub fn is_unset(&self) -> bool {
        self.as_plain().is_none_or(str::is_empty) && self.items().is_empty() && self.members().is_empty()
    }

    pub fn is_null(&self) -> bool {
        self.raw == "null"
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::Array(items) => items,
            _ => &[],
        }
    }

    pub fn members(&self) -> &[(Cow<'a, str>, Self)] {
        match &self.value {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// The value as it is spelled in the state, secret or not.
    pub fn reveal(&self) -> &'a str {
        self.raw
    }

    /// Visits every value that holds no other, with the object or array around it.
    pub fn leaves<'n>(&'n self, visit: &mut impl FnMut(&Path<'n>, &'n Self, &'n Self)) {
        self.descend(&mut Path::default(), self, visit);
    }

    fn descend<'n>(
        &'n self,
        path: &mut Path<'n>,
        parent: &'n Self,
        visit: &mut impl FnMut(&Path<'n>, &'n Self, &'n Self),
    ) {
        let mut enter = |turn, child: &'n Self, path: &mut Path<'n>| {
            path.0.push(turn);
            child.descend(path, self, visit);
            path.0.pop();
        };
        match &self.value {
            Value::Object(members) if !members.is_empty() => match &members[..] {
                [(first, value), (second, _)] if first == "value" && second == "type" && !path.0.is_empty() => {
                    enter(Turn::Unwrap, value, path);
                }
                _ => members.iter().for_each(|(key, value)| enter(Turn::Name(key), value, path)),
            },
            Value::Array(items) if !items.is_empty() => {
                items.iter().enumerate().for_each(|(index, item)| enter(Turn::Index(index), item, path));
            }
            _ => visit(path, self, parent),
        }
    }
}

/// The name that one step of a JSON pointer spells.
pub fn pointer_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

impl<'n> Path<'n> {
    /// The attribute and block names on the way, without list indexes.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &'n str> + '_ {
        self.0.iter().filter_map(|turn| match turn {
            Turn::Name(name) => Some(*name),
            _ => None,
        })
    }

    /// Each name and index on the way, as `sensitive_attributes` counts them.
    pub fn steps(&self) -> Vec<String> {
        let step = |turn: &Turn| match turn {
            Turn::Name(name) => Some((*name).to_owned()),
            Turn::Index(index) => Some(index.to_string()),
            Turn::Unwrap => None,
        };
        self.0.iter().filter_map(step).collect()
    }

    /// The first `depth` steps, spelled as the whole path is.
    pub fn beginning(&self, depth: usize) -> String {
        let turns = self.0.iter().filter(|turn| !matches!(turn, Turn::Unwrap)).take(depth);
        Self(turns.copied().collect()).to_string()
    }

    /// Whether each name on the way is one of a provider's schema: an attribute, or one in a nested block.
    pub fn is_of_schema(&self) -> bool {
        self.0.windows(2).all(|pair| matches!(pair, [Turn::Name(_), Turn::Index(_)] | [Turn::Index(_), Turn::Name(_)]))
    }

    pub fn is_top_level(&self) -> bool {
        self.0.len() == 1
    }

    pub fn pointer(&self) -> String {
        let mut pointer = String::new();
        for turn in &self.0 {
            let _ = match turn {
                Turn::Name(name) => write!(pointer, "/{}", name.replace('~', "~0").replace('/', "~1")),
                Turn::Index(index) => write!(pointer, "/{index}"),
                Turn::Unwrap => write!(pointer, "/value"),
            };
        }
        pointer
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, turn) in self.0.iter().enumerate() {
            match turn {
                Turn::Name(name) if depth == 0 && (is_identifier(name) || name.split('.').all(is_identifier)) => {
                    f.write_str(name)?
                }
                Turn::Name(name) if is_identifier(name) => f.write_char('.').and_then(|()| f.write_str(name))?,
                Turn::Name(name) => write!(f, "[{}]", hcl_string(name))?,
                Turn::Index(index) => write!(f, "[{index}]")?,
                Turn::Unwrap => {}
            }
        }
        Ok(())
    }
}
