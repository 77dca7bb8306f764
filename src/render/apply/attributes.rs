//! The attributes that one change of a plan changes. Of a hidden value, it names only the fields that change.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::listed;
use crate::plan::{Action, Change, PlannedOutput, has_mark};
use crate::render::readable::Readable;
use crate::render::{Line, Tone};
use crate::state::Node;
use crate::state::address::{hcl_string, is_identifier};
use crate::stores::{MASK, is_secret_field};
use crate::values::fields::{FieldMap, FieldPath, Marks, shown_path};
use crate::words::count;

const UNKNOWN: &str = "(known after apply)";
const FORCES: &str = "  forces replacement";
const NO_VALUES: &str = "tfmend did not need the values of this plan, so it has not read them.";

/// One place in a change: the value before and after, and the plan's marks for it.
#[derive(Clone, Copy)]
struct ChangeSides<'n> {
    before: &'n Node<'n>,
    after: &'n Node<'n>,
    unknown: &'n Node<'n>,
    sensitive: [&'n Node<'n>; 2],
}

#[derive(Clone)]
struct AttributePath {
    steps: Vec<String>,
    shown: String,
    /// No step is the key of a map.
    is_of_schema: bool,
    is_secret: bool,
}

struct AttributeLines<'a> {
    readable: Readable<'a>,
    /// Empty for an output.
    type_name: &'a str,
    lines: Vec<Line>,
}

pub fn of_instance(readable: Readable, change: &Change) -> Vec<Line> {
    let mut list = AttributeLines { readable, type_name: &change.address.type_name, lines: Vec::new() };
    list.lines.extend(change.previous_address.iter().map(|from| Line::plain(format!("It moves here from {from}."))));
    if change.is_import {
        list.lines.push(Line::plain("It is imported."));
    }
    let (before, after, unknown) = (change.before.node(), change.after.node(), change.after_unknown.node());
    let sensitive = [change.before_sensitive.node(), change.after_sensitive.node()];
    // A forgotten object stays as it is.
    let after = if change.action == Action::Forget { &before } else { &after };
    let whole = ChangeSides { before: &before, after, unknown: &unknown, sensitive: sensitive.each_ref() };
    let (members, mut unchanged) = (whole.members(), 0);
    if members.is_empty() {
        list.lines.push(Line::new(Tone::Muted, NO_VALUES));
    }
    for (name, sides) in members {
        let is_forcing = change.forced_by.iter().any(|forcing| forcing == name);
        if !sides.differ() && !is_forcing {
            unchanged += usize::from(!sides.before.is_unset());
            continue;
        }
        let is_secret =
            whole.is_marked() || [&before, after].iter().any(|it| is_secret_field(list.type_name, name, it));
        let (path, first) = (AttributePath::of(name, is_secret), list.lines.len());
        list.add(&path, sides);
        match &mut list.lines[first..] {
            _ if !is_forcing => {}
            [only] => *only = only.clone().with(Tone::Danger, FORCES),
            // The plan's own path to the part at fault can hold a secret key, and is not kept.
            _ => list.lines.insert(first, Line::new(Tone::Warning, format!("~ {name}")).with(Tone::Danger, FORCES)),
        }
    }
    if unchanged > 0 {
        list.lines.push(Line::new(Tone::Muted, count(unchanged, "unchanged attribute")).indented(2));
    }
    list.lines
}

pub fn of_output(readable: Readable, output: &PlannedOutput) -> Vec<Line> {
    let (before, after, unknown) = (output.before.node(), output.after.node(), output.after_unknown.node());
    if before.is_null() && after.is_null() && unknown.is_null() {
        return vec![Line::new(Tone::Muted, NO_VALUES)];
    }
    let sides = ChangeSides { before: &before, after: &after, unknown: &unknown, sensitive: [Node::null(); 2] };
    let is_of_schema = [&before, &after].iter().all(|value| value.items().is_empty());
    let mut list = AttributeLines { readable, type_name: "", lines: Vec::new() };
    list.add(&AttributePath { is_of_schema, ..AttributePath::of(&output.name, output.is_sensitive) }, sides);
    if list.lines.is_empty() {
        list.lines.push(Line::new(Tone::Muted, "Its value does not change."));
    }
    list.lines
}

impl AttributeLines<'_> {
    fn add(&mut self, path: &AttributePath, sides: ChangeSides) {
        if !sides.differ() {
            return;
        }
        let is_secret = path.is_secret || sides.is_marked();
        let (members, items) = (sides.members(), sides.items());
        let has_plain_side = [sides.before, sides.after].iter().any(|side| side.as_plain().is_some());
        // Such items change places, and their names tell more than their positions.
        let is_named = |item: &ChangeSides| [item.before, item.after].iter().any(|it| it.member("value").is_some());
        if is_secret || has_plain_side || sides.is_unknown() || items.iter().any(is_named) {
            let line = self.line(path, sides, is_secret);
            return self.lines.push(line);
        }
        let is_block = path.steps.last().is_some_and(|step| step.parse::<usize>().is_ok());
        for (name, member) in members {
            let is_of_schema = path.is_of_schema && is_block;
            let step = match name {
                _ if !is_of_schema && self.readable.has_secret(name) => format!(".{MASK}"),
                _ if is_identifier(name) => format!(".{name}"),
                _ => format!("[{}]", hcl_string(name)),
            };
            self.add(&path.then(name, &step, is_of_schema), member);
        }
        for (index, item) in items.into_iter().enumerate() {
            self.add(&path.then(&index.to_string(), &format!("[{index}]"), path.is_of_schema && !is_block), item);
        }
    }

    fn line(&self, path: &AttributePath, sides: ChangeSides, is_secret: bool) -> Line {
        let (has_old, has_new) = (!sides.before.is_unset(), !sides.after.is_unset() || has_mark(sides.unknown));
        let (tone, sign) = match (has_old, has_new) {
            (false, _) => (Tone::Added, "+ "),
            (_, false) => (Tone::Removed, "- "),
            _ => (Tone::Warning, "~ "),
        };
        let line = Line::new(tone, sign).with(Tone::Command, &path.shown).with(Tone::Plain, "  ");
        let shows = |side: &Node| self.readable.shows(self.type_name, &path.steps, path.is_of_schema, side);
        // One side can give the other away, so both are shown or neither.
        let is_shown = !is_secret && [sides.before, sides.after].iter().all(|side| side.is_unset() || shows(side));
        let hidden = if is_secret { "(sensitive)" } else { MASK };
        let value = |side: &Node| match side.as_str() {
            _ if !is_shown => Line::new(Tone::Muted, hidden),
            Some(text) => Line::plain(hcl_string(text)),
            None => Line::plain(side.as_plain().unwrap_or_default()),
        };
        let new = if sides.is_unknown() { Line::new(Tone::Muted, UNKNOWN) } else { value(sides.after) };
        let line = match (has_old, has_new) {
            (false, _) => line.joined(&new),
            (_, false) => line.joined(&value(sides.before)),
            _ => line.joined(&value(sides.before)).with(Tone::Muted, " → ").joined(&new),
        };
        if is_shown || sides.is_unknown() { line } else { line.joined(&self.changed_fields(sides)) }
    }

    /// Empty for a value that has no fields.
    fn changed_fields(&self, sides: ChangeSides) -> Line {
        let old = FieldMap::of_attribute("", sides.before, Marks::none());
        let new = FieldMap::of_attribute("", sides.after, Marks { unknown: sides.unknown, ..Marks::none() });
        let texts: HashSet<_> = old.texts().chain(new.texts()).collect();
        let is_a_value = |name: &str| texts.contains(name) || self.readable.has_secret(name);
        let paths: BTreeSet<&FieldPath> = old.iter().chain(new.iter()).map(|(path, _)| path).collect();
        let (mut names, mut is_same) = (BTreeMap::<_, BTreeSet<_>>::new(), true);
        for path in paths {
            let what = match (old.get(path), new.get(path)) {
                _ if new.is_unknown(path) => "known after apply",
                (Some(old), Some(new)) if old.text == new.text => continue,
                (Some(_), Some(_)) => "changed",
                (None, _) => "added",
                (_, None) => "dropped",
            };
            is_same = false;
            if path.len() > 1 {
                names.entry(what).or_default().insert(shown_path(path, 1, [&old, &new], &is_a_value));
            }
        }
        if is_same {
            return Line::new(Tone::Muted, "  no field changes");
        }
        let mut line = Line::default();
        for (what, names) in names {
            let names = listed(&Vec::from_iter(names)).join(", ");
            line = line.with(Tone::Muted, format!("  {what}: ")).with(Tone::Plain, names);
        }
        line
    }
}

impl AttributePath {
    fn of(name: &str, is_secret: bool) -> Self {
        Self { steps: vec![name.to_owned()], shown: name.to_owned(), is_of_schema: true, is_secret }
    }

    fn then(&self, step: &str, shown: &str, is_of_schema: bool) -> Self {
        let steps = [&self.steps[..], &[step.to_owned()]].concat();
        Self { steps, shown: format!("{}{shown}", self.shown), is_of_schema, is_secret: self.is_secret }
    }
}

impl<'n> ChangeSides<'n> {
    fn of([before, after, unknown, old_marks, new_marks]: [&'n Node<'n>; 5]) -> Self {
        Self { before, after, unknown, sensitive: [old_marks, new_marks] }
    }

    fn all(self) -> [&'n Node<'n>; 5] {
        [self.before, self.after, self.unknown, self.sensitive[0], self.sensitive[1]]
    }

    fn differ(self) -> bool {
        has_mark(self.unknown) || !self.before.equals(self.after)
    }

    fn is_unknown(self) -> bool {
        self.unknown.as_plain() == Some("true")
    }

    fn is_marked(self) -> bool {
        self.sensitive.iter().any(|marks| marks.as_plain() == Some("true"))
    }

    /// In one pass, as a map can have thousands of keys.
    fn members(self) -> Vec<(&'n str, Self)> {
        let mut members = BTreeMap::<_, [&Node; 5]>::new();
        for (side, node) in self.all().into_iter().enumerate() {
            for (name, member) in node.members() {
                members.entry(&**name).or_insert([Node::null(); 5])[side] = member;
            }
        }
        members.into_iter().map(|(name, nodes)| (name, Self::of(nodes))).collect()
    }

    fn items(self) -> Vec<Self> {
        let length = self.all().iter().map(|node| node.items().len()).max().unwrap_or(0);
        (0..length).map(|index| Self::of(self.all().map(|node| node.item(index)))).collect()
    }
}
