//! A reference as an operator types it: any spelling, or just a name.

use super::{Class, Inventory, Reference, Target, Version, find_references, split_bare_version};
use crate::problem::{Problem, Result};

/// No reference holds a space or a line break, and one that ended there would name more than was meant.
pub fn unbroken(typed: &str) -> String {
    typed.split_whitespace().collect()
}

/// What `typed` names in this state. `None` means that nothing here does.
pub fn resolve_typed(typed: &str, inventory: &Inventory) -> Result<Option<Reference>> {
    let text = typed.trim().trim_matches(['"', '\'', '“', '”', '‘', '’']).trim();
    let mut known: Vec<Target> = inventory.targets().collect();
    known.sort_unstable();
    known.dedup();
    if find_references(text).len() > 1 {
        return Err(Problem::new("this contains several references", "give each with a flag of its own"));
    }
    if let Some(found) = find_references(&unbroken(text)).into_iter().next() {
        let reference = inventory.canonicalize(found.reference);
        let target = reference.target.store().match_typed(&found.text, &reference.target, &known);
        return Ok(target.map(|target| Reference { target: target.clone(), ..reference.clone() }));
    }
    let (name, version) = split_bare_version(text).map_or((text, None), |(name, version)| (name, Some(version)));
    let name = name.trim_end_matches('/');
    let spellings: [&dyn Fn(&Target) -> bool; 4] = [
        &|target| target.to_string() == name,
        &|target| target.short_name() == name,
        &|target| target.class() == Class::Container && target.short_name().eq_ignore_ascii_case(name),
        &|target| target.short_name().rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(name)),
    ];
    let mut matches = spellings.iter().map(|spelled| known.iter().filter(|target| spelled(target)).collect::<Vec<_>>());
    match matches.find(|targets| !targets.is_empty()).as_deref() {
        Some([target]) => {
            let version = version.filter(|version| target.accepts_version(version));
            Ok(Some(Reference::new((*target).clone(), version.map_or(Version::Whole, |id| Version::Exact(id.into())))))
        }
        Some([first, second, ..]) => {
            Err(Problem::new(format!("{name} may mean {first} or {second}"), "give the one that you mean in full"))
        }
        _ => Ok(None),
    }
}
