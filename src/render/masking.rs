//! An instance's attributes, showing only what is known to be safe. Guessing what is secret leaks.

use std::collections::HashMap;

use crate::state::{Node, Path, State};
use crate::stores::{Holder, Inventory, MASK, Mention, Secrecy, is_secret_field, secret_texts, shown_id};

#[derive(Clone)]
pub struct Leaf {
    pub path: String,
    /// The masked value. It is `MASK`, or holds only references and metadata.
    pub shown: String,
    /// Indexes into the inventory's mentions.
    pub mentions: Vec<usize>,
    /// Terraform would print `(sensitive value)` here.
    pub is_sensitive: bool,
    /// It can hold the keys of a sensitive map.
    pub(super) pointer: String,
}

/// Each value that is set, in the state's order.
pub fn leaves(state: &State, inventory: &Inventory, holder: Holder) -> Vec<Leaf> {
    adjusted_leaves(state, inventory, holder, &|_, _| true, &|_, _, _, _| {})
}

/// `adjust` also gets the value, and whether it is marked or in a secret's own attribute.
pub(super) fn adjusted_leaves(
    state: &State,
    inventory: &Inventory,
    holder: Holder,
    is_wanted: &dyn Fn(&str, &str) -> bool,
    adjust: &dyn Fn(&mut Leaf, &Path, &Node, bool),
) -> Vec<Leaf> {
    let values = holder.values(state);
    let held = inventory.held_by(holder);
    let claimed = inventory.mentions[held.clone()].iter().find(|mention| mention.resource_type().is_some());
    let id_attributes = claimed.and_then(Mention::resource_type).map_or(&[][..], |row| row.id_attributes);
    let type_name = holder.instance().map_or("", |index| &state.resource_of(index).type_name);
    let (secrecy, mut leaves) = (Secrecy::of(state, holder, &values), Vec::new());
    let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
    held.for_each(|index| by_path.entry(&*inventory.mentions[index].path).or_default().push(index));
    values.leaves(&mut |path, leaf, _| {
        let field = path.names().next().unwrap_or_default();
        let is_empty = matches!(leaf.reveal(), "null" | "\"\"") || leaf.as_plain().is_none();
        if is_empty || (holder.instance().is_none() && field != "value") {
            return;
        }
        let (name, text) = (path.to_string(), leaf.as_plain().unwrap_or_default());
        if !is_wanted(&name, text) {
            return;
        }
        let mentions = by_path.get(&*name).cloned().unwrap_or_default();
        let references: Vec<_> = mentions.iter().filter_map(|&index| inventory.mentions[index].shown()).collect();
        let is_marked = secrecy.depth_of(path).is_some();
        let is_own_id = || id_attributes.contains(&field) && !is_marked && !secret_texts(state).are_in(text);
        let shown = match references[..] {
            _ if is_secret_field(type_name, field, &values) => MASK.to_owned(),
            [] if is_marked => MASK.to_owned(),
            _ if is_own_id() || secrecy.is_plain(path, text) => text.to_owned(),
            [] if ["id", "arn"].contains(&&*name) => shown_id(state, text).into_owned(),
            [] => MASK.to_owned(),
            [whole] if whole == text => text.to_owned(),
            _ => format!("{MASK} {} {MASK}", references.join(&format!(" {MASK} "))),
        };
        // A key, or a value that is not marked here, can be the text of a secret elsewhere.
        let has_secret_key = || !path.is_of_schema() && path.names().skip(1).any(|key| secret_texts(state).are_in(key));
        let masked_path = secrecy.masked_path(path).or_else(|| has_secret_key().then(|| format!("{field}.{MASK}")));
        let is_sensitive = is_marked || (shown.contains(MASK) && secret_texts(state).are_in(text));
        let mut masked =
            Leaf { path: masked_path.unwrap_or(name), shown, mentions, is_sensitive, pointer: path.pointer() };
        adjust(&mut masked, path, leaf, is_marked);
        leaves.push(masked);
    });
    leaves
}

impl Leaf {
    /// The value itself. Only a key press may lead here.
    pub fn reveal(&self, state: &State, holder: Holder) -> String {
        holder.values(state).at(&self.pointer).and_then(Node::as_plain).unwrap_or_default().to_owned()
    }
}
