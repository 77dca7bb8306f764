//! The releases of the stores' providers that `init` has chosen.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::section::Section;
use super::source::SourceFile;
use super::{Files, native};
use crate::stores::{Release, Store};

/// Empty if the file cannot be read. What does not parse is passed over.
pub fn locked_releases(lock_file: &Path, files: &dyn Files) -> BTreeMap<Store, Release> {
    let Some(bytes) = files.read(lock_file) else { return BTreeMap::new() };
    let parsed = native::parse(&Arc::new(SourceFile::new(lock_file.to_owned(), false, &bytes)));
    let mut releases = BTreeMap::new();
    for (store, release) in parsed.file.blocks.iter().filter_map(locked_release) {
        // `google` and `google-beta` can differ, and the newer one counts.
        let known = releases.entry(store).or_insert(release);
        *known = release.max(*known);
    }
    releases
}

fn locked_release(provider: &Section) -> Option<(Store, Release)> {
    let mut address = provider.labels.first()?.rsplit('/');
    let (name, publisher) = (address.next()?, address.next()?);
    // Another publisher's provider of the same name counts its releases in its own way.
    if !matches!(publisher, "hashicorp" | "opentofu") {
        return None;
    }
    let store = Store::ALL.into_iter().find(|store| store.provider() == name.trim_end_matches("-beta"))?;
    Some((store, Release::parse(provider.arguments.get("version")?.expression.as_str()?)?))
}
