//! Whether the Vault that answered is this state's. A state records no server, and on another all of it looks gone.

use foldhash::HashSet;

use super::judge;
use super::knowledge::Knowledge;
use super::{Finding, Kind, Staleness, Standing};
use crate::evidence::{Origin, Presence, Status};
use crate::stores::{Reference, Store};

pub enum Server {
    /// It has a mount or a version that the state recorded, or nothing hangs on it.
    Trusted,
    /// Nothing proves it, and little speaks against it.
    Unconfirmed,
    /// It would take several deletions, more than there are names found. This stands in for each of its answers.
    Doubted(Status),
}

impl Server {
    pub fn of(knowledge: &Knowledge) -> Self {
        let Some((_, identities)) = knowledge.case.evidence.last_check() else { return Self::Trusted };
        let mentions = knowledge.case.inventory.mentions.iter();
        let (mut losses, mut namesakes, mut is_any_gone) = (HashSet::default(), HashSet::default(), false);
        for mention in mentions.filter(|it| it.row().is_some() && it.reference.target.store() == Store::Vault) {
            let (reference, found) = (&mention.reference, knowledge.found(&mention.reference));
            if found.is_some_and(|presence| is_recorded(reference, presence)) {
                return Self::Trusted;
            }
            match judge::judge(knowledge, reference, mention.usage) {
                Standing::Stale(stale) if stale.said.origin <= Origin::Saved && is_loss(&stale) => {
                    is_any_gone |= stale.kind == Kind::Gone;
                    let mount = stale.cause.outermost();
                    losses.insert(if knowledge.has_moved(&mount) { mount } else { stale.cause });
                }
                _ => namesakes.extend(found.map(|_| &reference.target)),
            }
        }
        match losses.len() {
            _ if !is_any_gone => Self::Trusted,
            count if count <= namesakes.len().max(1) => Self::Unconfirmed,
            _ => {
                let mut doubt = Status::unknown(
                    "most of this state is not on that server",
                    "set VAULT_ADDR and VAULT_NAMESPACE as Terraform has them; if they are right, name what was \
                     deleted with --gone",
                );
                doubt.name_asker(identities.get(&Store::Vault));
                Self::Doubted(doubt)
            }
        }
    }

    pub fn caution(&self, findings: &mut [Finding]) {
        let rests_on_it = |finding: &&mut Finding| {
            matches!(self, Self::Unconfirmed)
                && finding.kind == Kind::Gone
                && finding.recommended().action.changes_state()
                && finding.cause.as_ref().is_some_and(|cause| cause.store() == Store::Vault)
        };
        for finding in findings.iter_mut().filter(rests_on_it) {
            finding
                .cautions
                .push("Nothing proves that this server is the state's. Is VAULT_ADDR Terraform's?".to_owned());
        }
    }
}

/// No other server has this mount's accessor, or this version from this very second.
fn is_recorded(reference: &Reference, presence: &Presence) -> bool {
    let own = presence.versions.iter().find(|version| Some(&*version.id) == reference.version.exact());
    let times = own.and_then(|version| version.created).zip(reference.existed_at);
    times.is_some_and(|(created, recorded)| created.as_second() == recorded.as_second())
        || (presence.incarnation.is_some() && presence.incarnation.as_deref() == reference.incarnation.as_deref())
}

fn is_loss(stale: &Staleness) -> bool {
    stale.kind == Kind::Replaced || (stale.kind == Kind::Gone && !stale.version_only)
}
