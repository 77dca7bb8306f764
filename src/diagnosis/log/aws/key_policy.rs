//! Whom a key's policy allows, by the copy of it that the state holds.

use std::collections::BTreeSet;

use crate::diagnosis::log::placed::PlacedError;
use crate::state::Node;
use crate::stores::{MASK, shown_id};
use crate::words::in_a_row;

const NO_ROOT: &str = "It does not name the account's root. A role that was made again is a new principal.";
const WITH_ROOT: &str =
    "With the root in it, IAM decides. So the caller is in another account, or the live policy is another one.";

pub fn hint(error: &PlacedError) -> Option<String> {
    let state = error.context.state;
    let mut holders = error.context.inventory.naming(error.target()?).filter_map(|mention| mention.holder.instance());
    let (holder, policy) = holders.find_map(|holder| {
        let is_of_key = state.resource_of(holder).type_name.starts_with("aws_kms_");
        Some((holder, state.attributes(holder).text("policy").filter(|_| is_of_key)?.to_owned()))
    })?;
    let policy = Node::of(&policy);
    let statements = one_or_many(policy.get("Statement"));
    let allowing = statements.iter().filter(|statement| statement.text("Effect") == Some("Allow"));
    let principals = allowing.flat_map(|it| one_or_many(it.get("Principal").get("AWS"))).filter_map(Node::as_str);
    let shown: BTreeSet<_> = principals.map(|it| shown_id(state, it)).filter(|it| it != MASK).collect();
    if shown.is_empty() {
        return None;
    }
    let has_root = shown.iter().any(|principal| principal.ends_with(":root"));
    let has_deny = statements.iter().any(|statement| statement.text("Effect") == Some("Deny"));
    let conclusion = match (has_deny, has_root) {
        (true, _) => "It also has a Deny statement, which overrules each Allow.",
        (false, true) => WITH_ROOT,
        (false, false) => NO_ROOT,
    };
    Some(format!("The policy in {} allows {}. {conclusion}", state.address(holder), in_a_row(&Vec::from_iter(shown))))
}

fn one_or_many<'n, 'a>(node: &'n Node<'a>) -> &'n [Node<'a>] {
    if node.items().is_empty() { std::slice::from_ref(node) } else { node.items() }
}
