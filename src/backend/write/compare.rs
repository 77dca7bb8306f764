//! Whether two states hold the same. A pull re-encodes, so their bytes never agree.

use std::collections::BTreeMap;

use crate::state::{Node, State};

/// Ignores the serial, the program's version, layout, order and `check_results`.
pub fn same_content(expected: &State, stored: &State) -> bool {
    let same_object = |ours: usize, theirs: usize| {
        let (ours, theirs) = (expected.entry(ours), stored.entry(theirs));
        let same = |field| same_value(ours.get(field), theirs.get(field));
        // Some versions of OpenTofu do not keep `identity`.
        ["attributes", "attributes_flat", "status", "private"].into_iter().all(same)
            && (theirs.get("identity").is_null() || same("identity"))
    };
    let same_output = |ours, theirs| same_value(expected.output(ours).get("value"), stored.output(theirs).get("value"));
    expected.lineage == stored.lineage
        && pair_up(expected.objects(), stored.objects(), same_object)
        && pair_up(expected.outputs_by_name(), stored.outputs_by_name(), same_output)
}

fn same_value(ours: &Node, theirs: &Node) -> bool {
    fn members<'n, 'a>(node: &'n Node<'a>) -> BTreeMap<&'n str, &'n Node<'a>> {
        node.members().iter().map(|(name, value)| (&**name, value)).collect()
    }
    match (ours.reveal().as_bytes().first(), theirs.reveal().as_bytes().first()) {
        _ if ours.reveal() == theirs.reveal() => true,
        (Some(b'"'), Some(b'"')) => ours.as_str() == theirs.as_str(),
        (Some(b'{'), Some(b'{')) => pair_up(members(ours), members(theirs), |a, b| same_value(a, b)),
        (Some(b'['), Some(b'[')) => {
            let (ours, theirs) = (ours.items(), theirs.items());
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| same_value(a, b))
        }
        _ => false,
    }
}

fn pair_up<K: Eq, A, B>(ours: BTreeMap<K, A>, theirs: BTreeMap<K, B>, same: impl Fn(A, B) -> bool) -> bool {
    ours.keys().eq(theirs.keys()) && ours.into_values().zip(theirs.into_values()).all(|(a, b)| same(a, b))
}
