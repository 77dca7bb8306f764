//! Whether the Vault that answered is this state's. A state records no server, and on another all of it looks gone.

use foldhash::HashSet;

use super::judge;
use super::knowledge::Knowledge;
use super::{Finding, Kind, Standing};
use crate::evidence::{Origin, Status};
use crate::stores::Store;

pub enum Server {
    /// It has something that the state names, or nothing hangs on it.
    Trusted,
    /// It has nothing that the state names, which one deletion explains.
    Unconfirmed,
    /// That would take several deletions. This status stands in for each of its answers.
    Doubted(Status),
}

impl Server {
    pub fn of(knowledge: &Knowledge) -> Self {
        let Some((_, identities)) = knowledge.case.evidence.last_check() else { return Self::Trusted };
        let mentions = knowledge.case.inventory.mentions.iter();
        let (mut losses, mut is_any_gone) = (HashSet::default(), false);
        for mention in mentions.filter(|mention| mention.reference.target.store() == Store::Vault) {
            let stale = match judge::judge(knowledge, &mention.reference, mention.usage) {
                Standing::Stale(stale) if stale.kind != Kind::Unverified && stale.said.origin <= Origin::Saved => stale,
                Standing::Stale(_) | Standing::Unchecked => continue,
                Standing::Healthy | Standing::Kept(_) if !knowledge.is_found(&mention.reference) => continue,
                Standing::Healthy | Standing::Kept(_) => return Self::Trusted,
            };
            if stale.version_only && stale.kind != Kind::Replaced {
                return Self::Trusted;
            }
            is_any_gone |= stale.kind == Kind::Gone;
            let mount = stale.cause.outermost();
            losses.insert(if knowledge.has_moved(&mount) { mount } else { stale.cause });
        }
        match losses.len() {
            _ if !is_any_gone => Self::Trusted,
            1 => Self::Unconfirmed,
            _ => {
                let asked = identities.get(&Store::Vault).map(|who| format!(" (asked as {who})")).unwrap_or_default();
                Self::Doubted(Status::unknown(
                    "nothing of this state is on that server",
                    format!(
                        "set VAULT_ADDR and VAULT_NAMESPACE as Terraform has them; if they are right, name what was \
                         deleted with --gone{asked}"
                    ),
                ))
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
                .push("Nothing else of this state is on that server. Is VAULT_ADDR Terraform's?".to_owned());
        }
    }
}
