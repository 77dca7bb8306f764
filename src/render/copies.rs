//! The copies that `refs` and the screen list beside the references.

use foldhash::HashSet;

use super::Tone;
use super::report::Scanned;
use crate::diagnosis::{Kind, ReferenceStatus};
use crate::problem::{Problem, Result};
use crate::stores::{Holder, Target};
use crate::values::fields::SHORTEST_SECRET;
use crate::values::{
    OldValues, SecretText, ValueCopy, ValueFinder, ValueOwner, copies_in, known_values, telling_parts,
};

/// A value to look for, and whose it is.
pub struct SoughtValue {
    pub text: SecretText,
    /// A secret, or the address of a credential that no secret holds. `None` for a value that the operator gave.
    pub object: Option<String>,
    pub secret: Option<Target>,
    /// Its tone, its word and the reason.
    pub status: (Tone, &'static str, String),
    /// The state, by position, and the instance that it is known from.
    owner: Option<(usize, Holder)>,
}

/// The operator's value, and the passwords in it if it is JSON or a URL.
pub fn given_values(typed: &SecretText) -> Result<Vec<SoughtValue>> {
    let whole = typed.reveal().trim();
    if whole.len() < SHORTEST_SECRET {
        let what = if whole.is_empty() { "the value is empty" } else { "the value is very short" };
        let next =
            format!("give one of {SHORTEST_SECRET} characters or more. A shorter one stands in many places by chance");
        return Err(Problem::new(what, next));
    }
    let status = (Tone::Warning, "holds it", String::new());
    let sought = |text| SoughtValue {
        text: SecretText::new(text),
        object: None,
        secret: None,
        status: status.clone(),
        owner: None,
    };
    Ok([whole.to_owned()].into_iter().chain(telling_parts(None, whole)).map(sought).collect())
}

/// Each value once: the old ones first, and then under the secret that has least beside it.
pub fn sought_values(states: &[Scanned], is_wanted: &dyn Fn(Option<&Target>) -> bool) -> Vec<SoughtValue> {
    let old = states.iter().flat_map(|it| it.evidence.old_elsewhere.iter().chain(&it.diagnosis.old_values));
    let mut sought = Vec::new();
    for old in OldValues::of(old.filter(|old| is_wanted(Some(&old.secret))).cloned()).all() {
        let status = (Tone::Kind(Kind::Outdated), Kind::Outdated.as_str(), old.summary.to_string());
        let (object, secret) = (Some(old.secret.to_string()), Some(old.secret.clone()));
        sought.push(SoughtValue { text: old.text.clone(), object, secret, status, owner: None });
    }
    let mut known = Vec::new();
    for (position, scanned) in states.iter().enumerate() {
        known.extend(known_values(scanned.state, scanned.inventory).into_iter().map(|value| (position, value)));
    }
    known.sort_by_key(|(_, value)| (matches!(value.owner, ValueOwner::Credential(_)), value.whole_length));
    for (position, value) in known {
        let Scanned { state, inventory, diagnosis, .. } = &states[position];
        let (secret, holder, is_checked) = match value.owner {
            ValueOwner::Secret(index) => {
                let mention = &inventory.mentions[index];
                let is_checked = matches!(diagnosis.statuses[index], ReferenceStatus::Healthy);
                (Some(mention.reference.target.clone()), mention.holder, is_checked)
            }
            ValueOwner::Credential(instance) => (None, Holder::Instance(instance), true),
        };
        if is_wanted(secret.as_ref()) {
            let (tone, word) = if is_checked { (Tone::Good, "current") } else { (Tone::Muted, "unchecked") };
            let object = Some(secret.as_ref().map_or_else(|| holder.label(state), Target::to_string));
            let (status, owner) = ((tone, word, String::new()), Some((position, holder)));
            sought.push(SoughtValue { text: value.text, object, secret, status, owner });
        }
    }
    sought
}

/// For each state, the copies in it. A secret's own resource or data source is listed as a reference, and not here.
pub fn copies_of(states: &[Scanned], sought: &[SoughtValue]) -> Vec<Vec<ValueCopy>> {
    let finder = ValueFinder::of(sought.iter().map(|value| value.text.reveal()));
    let finder = if sought.iter().all(|value| value.object.is_none()) { finder.also_inside_words() } else { finder };
    let of_state = |(position, Scanned { state, inventory, .. }): (usize, &Scanned)| {
        let (mut copies, mut seen) = (copies_in(state, &finder), HashSet::default());
        copies.retain(|copy| {
            let SoughtValue { object, secret, owner, .. } = &sought[copy.value];
            let mut claims = inventory.mentions[inventory.held_by(copy.holder)].iter();
            let is_own = *owner == Some((position, copy.holder))
                || claims.any(|it| it.resource_type().is_some() && Some(&it.reference.target) == secret.as_ref());
            let is_proof = !copy.may_be_name || object.is_none();
            !is_own && is_proof && seen.insert((copy.holder, copy.path.clone(), object))
        });
        copies
    };
    states.iter().enumerate().map(of_state).collect()
}
