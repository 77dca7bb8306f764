//! An instance's attributes, showing only what is known to be safe. Guessing what is secret leaks.

use crate::state::{Node, State};
use crate::stores::{Holder, Inventory, MASK, Mention, is_secret_field, shown_id};

#[derive(Clone, Debug)]
pub struct Leaf {
    pub path: String,
    /// The masked value. It is `MASK`, or holds only references and metadata.
    pub shown: String,
    /// Indexes into the inventory's mentions.
    pub mentions: Vec<usize>,
    /// Terraform would print `(sensitive value)` here.
    pub is_sensitive: bool,
    pointer: String,
}

/// Each value that is set, in the state's order.
pub fn leaves(state: &State, inventory: &Inventory, holder: Holder) -> Vec<Leaf> {
    let values = holder.values(state);
    let held = inventory.held_by(holder);
    let claimed = inventory.mentions[held.clone()].iter().find(|mention| mention.resource_type().is_some());
    let id_attributes = claimed.and_then(Mention::resource_type).map_or(&[][..], |row| row.id_attributes);
    let metadata = claimed.map_or(&[][..], |mention| mention.reference.target.store().metadata_fields());
    let type_name = holder.instance().map_or("", |index| &state.resource_of(index).type_name);
    let marked = marked_paths(state, holder, &values);
    let mut leaves = Vec::new();
    values.leaves(&mut |path, leaf, _| {
        let field = path.names().next().unwrap_or_default();
        let is_empty = matches!(leaf.reveal(), "null" | "\"\"") || leaf.as_plain().is_none();
        if is_empty || (holder.instance().is_none() && field != "value") {
            return;
        }
        let (name, text) = (path.to_string(), leaf.as_plain().unwrap_or_default());
        let mentions: Vec<_> = held.clone().filter(|&index| *inventory.mentions[index].path == name).collect();
        let references: Vec<_> = mentions.iter().filter_map(|&index| inventory.mentions[index].shown()).collect();
        let is_secret = is_secret_field(type_name, field, &values);
        let shown = match references[..] {
            _ if is_secret => MASK.to_owned(),
            _ if id_attributes.contains(&field) || (path.is_top_level() && metadata.contains(&field)) => {
                text.to_owned()
            }
            [] if name == "id" => shown_id(text).to_owned(),
            [] => MASK.to_owned(),
            [whole] if whole == text => text.to_owned(),
            _ => format!("{MASK} {} {MASK}", references.join(&format!(" {MASK} "))),
        };
        let steps = path.steps();
        let is_sensitive = is_secret
            || marked.iter().any(|mark| mark.iter().zip(&steps).all(|(a, b)| a.as_ref().is_none_or(|a| a == b)));
        leaves.push(Leaf { path: name, shown, mentions, is_sensitive, pointer: path.pointer() });
    });
    leaves
}

impl Leaf {
    /// The value itself. Only a key press may lead here.
    pub fn reveal(&self, state: &State, holder: Holder) -> String {
        holder.values(state).at(&self.pointer).and_then(Node::as_plain).unwrap_or_default().to_owned()
    }
}

/// The paths that Terraform marks as sensitive. A step that cannot be read matches anything.
fn marked_paths(state: &State, holder: Holder, values: &Node) -> Vec<Vec<Option<String>>> {
    let Some(instance) = holder.instance() else {
        return (values.get("sensitive").as_plain() == Some("true")).then(Vec::new).into_iter().collect();
    };
    let step =
        |step: &Node| step.get("value").as_plain().or(step.get("value").get("value").as_plain()).map(str::to_owned);
    let entry = state.entry(instance);
    entry.get("sensitive_attributes").items().iter().map(|path| path.items().iter().map(step).collect()).collect()
}
