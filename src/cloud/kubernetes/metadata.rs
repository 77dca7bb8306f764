//! What an object's metadata says: whether it exists, which object has the name now, and who wrote each key.

use super::requests::{Api, Metadata};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::memo::Memo;
use crate::evidence::{KeyWriter, Presence, Status};
use crate::stores::Object;
use crate::stores::kubernetes::Target;

pub struct Objects<'a> {
    api: &'a Api<'a>,
    namespaces: Memo<Target, CheckResult<Option<Metadata>>>,
}

impl<'a> Objects<'a> {
    pub fn new(api: &'a Api<'a>) -> Self {
        Self { api, namespaces: Memo::default() }
    }

    pub fn status(&self, target: &Target) -> CheckResult<Status> {
        let namespace = target.whole_namespace();
        // A role that may not see the namespace can still see its secrets.
        let of_namespace = self.namespaces.get(namespace.clone(), || self.api.metadata(&namespace));
        if matches!(&of_namespace, Ok(Some(metadata)) if metadata.deletion_timestamp.is_some()) {
            return Err(being_deleted("the namespace is being deleted"));
        }
        let found = if target.name().is_some() { self.api.metadata(target)? } else { of_namespace? };
        let Some(metadata) = found else {
            return Ok(Status::gone(format!("{} has no {} of that name", self.api.address(), target.noun())));
        };
        if metadata.deletion_timestamp.is_some() {
            return Err(being_deleted("it is being deleted"));
        }
        Ok(Status::Present(Presence {
            created: metadata.creation_timestamp,
            revision: target.name().map(|_| metadata.resource_version.clone()),
            writers: writers(&metadata),
            unique_id: Some(metadata.uid),
            ..Presence::default()
        }))
    }
}

/// The provider still finds it, so it is not gone yet. And nothing can stop its deletion.
fn being_deleted(why: &str) -> Unanswered {
    Unanswered::new(why, "save any secret that you still need, wait until the deletion has ended, and check again")
}

/// A server-side apply of `stringData` changes a key, and leaves that key of `data` with its earlier manager.
fn writers(metadata: &Metadata) -> Vec<KeyWriter> {
    let mut writers = Vec::new();
    for entry in &metadata.managed_fields {
        let name = if KeyWriter::is_plain_name(&entry.manager) { &entry.manager } else { "an-unnamed-client" };
        for (field, is_indirect) in [("f:data", false), ("f:stringData", true)] {
            let members = entry.fields_v1[field].as_object().into_iter().flatten();
            for key in members.filter_map(|(member, _)| member.strip_prefix("f:")) {
                writers.push(KeyWriter { key: key.to_owned(), name: name.to_owned(), at: entry.time, is_indirect });
            }
        }
    }
    writers
}
