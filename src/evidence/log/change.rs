//! A value that took the place of another during a run. Either value can be a secret.

use super::id::MaybeId;
use super::loose_regex::captures;
use super::masking::is_masked;
use crate::stores::{Reference, find_references};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueChange {
    /// The old and the new version of one object.
    pub versions: Option<[Reference; 2]>,
    /// Otherwise the old and the new value, where both could be ids.
    pub ids: Option<[MaybeId; 2]>,
    pub masked: bool,
}

impl ValueChange {
    pub(super) fn in_plan(text: &str) -> Option<Self> {
        const VALUES: &str = r#"«was cty.StringVal("» (.*?) «"), but now cty.StringVal("» (.*?) «")»"#;
        captures(VALUES, text).map(|values| Self::new(values[1].trim(), values[2].trim()))
    }

    pub(super) fn new(old: &str, new: &str) -> Self {
        // A line break stands for a space, unless a terminal made it.
        let versions = [" ", ""].iter().find_map(|gap| two_versions([old, new].map(|value| value.replace('\n', gap))));
        let masked = versions.is_none() && (is_masked(old) || is_masked(new));
        let ids = MaybeId::new(old).zip(MaybeId::new(new)).filter(|_| versions.is_none() && !masked);
        Self { versions, ids: ids.map(Into::into), masked }
    }
}

fn two_versions(values: [String; 2]) -> Option<[Reference; 2]> {
    let [old, new] = values.map(|value| {
        let references = find_references(&value).into_iter().map(|found| found.reference);
        references.filter(|reference| reference.version.exact().is_some()).collect::<Vec<_>>()
    });
    old.iter().filter(|was| !new.contains(was)).find_map(|was| {
        let now = new.iter().find(|now| now.target == was.target && !old.contains(now))?;
        Some([was.clone(), now.clone()])
    })
}
