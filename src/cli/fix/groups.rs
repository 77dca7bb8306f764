//! Which of the prepared stacks must be written together.

use std::collections::BTreeSet;

use super::one_stack::Prepared;
use crate::repair::FileChange;
use crate::workflow::Permit;

pub struct GroupMember {
    /// Its place in the run.
    pub index: usize,
    pub prepared: Prepared,
    /// `None` where it has nothing to write.
    pub permit: Option<Permit>,
    pub edits: Vec<FileChange>,
    /// The places of the stacks that read those edits, or were planned with its new outputs.
    pub reached: BTreeSet<usize>,
}

/// The groups and their members stay in the order of the run.
pub fn split_into_groups(members: Vec<GroupMember>) -> Vec<Vec<GroupMember>> {
    let mut groups: Vec<Vec<GroupMember>> = Vec::new();
    for member in members {
        let is_tied = |group: &mut Vec<GroupMember>| group.iter().any(|earlier| member.was_planned_with(earlier));
        let mut group = Vec::from_iter(groups.extract_if(.., is_tied).flatten());
        group.push(member);
        group.sort_by_key(|member| member.index);
        groups.push(group);
    }
    groups.sort_by_key(|group| group[0].index);
    groups
}

impl GroupMember {
    /// Whether a plan has had the repairs of both.
    fn was_planned_with(&self, earlier: &Self) -> bool {
        let [own, other] = [self, earlier].map(|member| &member.prepared.review);
        let has_common_reader =
            || own.other_readers.iter().any(|reader| other.other_readers.iter().any(|it| it.name == reader.name));
        self.reached.contains(&earlier.index)
            || earlier.reached.contains(&self.index)
            || own.session.loaded.source.reads_unwritten(&other.session.state().lineage)
            || has_common_reader()
    }
}
