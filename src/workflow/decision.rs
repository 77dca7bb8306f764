//! Whether a repair may be written or exported: by its plans, or where there is none.

use std::collections::HashSet;

use super::{Review, Session};
use crate::config::{Declared, Edit};
use crate::diagnosis::Kind;
use crate::harm::{Basis, Harmless, Outlook, RuledChange, Ruling};
use crate::plan::Action;
use crate::problem::Problem;
use crate::quote::sh;
use crate::render::apply;
use crate::repair::{Set, StateChange};
use crate::state::Address;
use crate::state::provider::ProviderAddress;
use crate::stores::{Collision, Holder, Role, find_resource_type, is_made_again_freely};
use crate::words::first_and_others;

/// A module's or a resource's address allows all of its instances.
const MOST_FLAGS: usize = 5;

#[derive(Clone, Debug)]
pub enum Permission {
    /// The repair makes nothing worse. The apply may still be harmful.
    Allowed,
    Refused(Problem),
    /// No plan could run, or none succeeded.
    Unproven(Problem),
}

impl Review {
    pub(super) fn decide(&self, repaired: &Session, unrepaired: &Session) -> Permission {
        let (with, without) = (&repaired.diagnosis.outlook, &unrepaired.diagnosis.outlook);
        let refuse = |what: String, next: &str| Permission::Refused(Problem::new(what, next));
        let planned = unrepaired.evidence.planned.as_ref().filter(|planned| planned.has_refreshed());
        // A refresh also finds a secret whose only version is destroyed. That secret is still gone, so it does not
        // count as found.
        let gone = unrepaired.diagnosis.findings.iter().filter(|finding| finding.kind == Kind::Gone);
        let still_gone: HashSet<_> = gone.map(|finding| &finding.address).collect();
        let is_found = |address: &&Address| {
            planned.is_some_and(|it| it.plan.refresh_found(address)) && !still_gone.contains(&address.to_string())
        };
        let found: Vec<_> = self.repairs.patch.gone.keys().filter(is_found).collect();
        let (harms, doubts) = (with.harms_beyond(without), with.doubts_beyond(without));
        let doubted: Vec<_> = doubts.iter().filter_map(|doubt| doubt.address.as_ref()).collect();
        if self.repairs.patch.push.is_some() {
            // A push only records what an apply has done. The verdict on the next apply follows it.
            Permission::Allowed
        } else if without.awaits_push() {
            refuse(
                "only errored.tfstate has what the last apply did, and a write would make that file impossible to push"
                    .to_owned(),
                &format!("run `{}` first", unrepaired.invocation.push_errored_state()),
            )
        } else if let Some(names) = first_and_others(&found, "instance") {
            refuse(
                format!("Terraform's plan found the object of {names}, so it is not deleted"),
                "keep it in the state. Check that tfmend asks the same account and server as Terraform",
            )
        } else if let Some(harm) = apply::summary(harms.iter().copied()) {
            let can_edit = self.files.is_empty() && harms.iter().any(|it| it.edits.iter().any(Edit::can_be_made));
            refuse(
                format!("with this repair, the next apply would {harm}. Without the repair it would not"),
                if can_edit {
                    "add --edit, or make the change that is shown above"
                } else {
                    "make the change that is shown above, and run this again"
                },
            )
        } else if with.basis == Basis::FailedPlan && without.basis != Basis::FailedPlan {
            Permission::Refused(self.breaks_plan())
        } else if with.basis == Basis::FailedPlan {
            Permission::Unproven(Problem::new("the plan fails with and without the repair", "correct the plan's error"))
        } else if let Some(names) = first_and_others(&doubted, "instance") {
            let ask = if unrepaired.evidence.live.is_some() {
                "do what is shown above"
            } else {
                "add --live to ask the cloud"
            };
            refuse(
                format!("with this repair, the next apply may harm {names}, and tfmend could not check that"),
                &format!("{ask}. If you have checked it yourself, add the --allow that is shown there"),
            )
        } else {
            let side_effect =
                self.deletions_brought_in(repaired, unrepaired).or_else(|| self.cancelled_value(with, without));
            side_effect.map_or(Permission::Allowed, Permission::Refused)
        }
    }

    fn breaks_plan(&self) -> Problem {
        let next = match self.repairs.imports.is_empty() {
            true => "correct the error that is shown above. To write the repair anyway, add --no-rehearse",
            false => {
                "an import has probably failed. Check that its object exists, and the form of its id in the provider's manual"
            }
        };
        Problem::new("with this repair the plan fails, and without the repair it works", next)
    }

    /// An `ignore_changes` holds for each instance of its block, also for one that the team is about to rotate.
    fn cancelled_value(&self, with: &Outlook, without: &Outlook) -> Option<Problem> {
        let gets_new_value = |change: &&RuledChange| {
            matches!(change.action, Action::Update | Action::Replace)
                && matches!(change.ruling, Ruling::Harmless(Harmless::NewValue | Harmless::Assumed(_)))
                && find_resource_type(&change.address.type_name).is_some_and(|it| it.applying.value.is_some())
        };
        let kept = with.changes.iter().filter(gets_new_value).map(|change| &change.address);
        let kept: HashSet<_> = kept.chain(self.repairs.patch.changes.iter().map(StateChange::address)).collect();
        let is_allowed = |address: &Address| self.session.evidence.allows_all_at(address);
        let mut meant = without.changes.iter().filter(gets_new_value).map(|change| &change.address);
        let address = meant.find(|it| !self.files.is_empty() && !kept.contains(it) && !is_allowed(it))?;
        Some(Problem::new(
            format!("with this edit, {address} no longer gets the new value that the configuration has for it"),
            format!("apply that value first, with -target. To drop it, add --allow {}", sh(&address.to_string())),
        ))
    }

    /// A team deletes things all day, but tfmend's own repair may do so only where the operator says so.
    fn deletions_brought_in(&self, repaired: &Session, unrepaired: &Session) -> Option<Problem> {
        let (with, without) = (&repaired.diagnosis.outlook, &unrepaired.diagnosis.outlook);
        let brought = with.changes_beyond(without).into_iter().filter(|change| change.deletes_unopposed());
        let mut addresses = Vec::from_iter(brought.map(|change| &change.address));
        addresses.retain(|address| !self.session.evidence.allows_all_at(address));
        addresses.retain(|address| !only_gets_current_reference(address, repaired, unrepaired));
        let names = first_and_others(&addresses, "instance")?;
        let flags = addresses.iter().take(MOST_FLAGS).map(|address| format!("--allow {}", sh(&address.to_string())));
        let cure = if self.files.is_empty() { "" } else { "give that its own value in the configuration. Or, " };
        Some(Problem::new(
            format!(
                "with this repair, the next apply would delete or replace {names}. Without the repair it would not"
            ),
            format!("{cure}if you mean it, add {}", Vec::from_iter(flags).join(" ")),
        ))
    }

    /// The instances whose repair could lead to a loss under a configuration that tfmend cannot see.
    pub fn needing_plan(&self) -> Vec<&Address> {
        if self.undoes.is_some() {
            return Vec::new();
        }
        let (case, findings) = (self.session.case(), &self.session.diagnosis.findings);
        let flagged: HashSet<_> = findings.iter().filter(|it| it.needs_plan).map(|it| &it.address).collect();
        let is_flagged = |address: &Address| flagged.contains(&address.to_string());
        let is_at_risk = |change: &&StateChange| {
            let address = change.address();
            // An adoption changes every copy of the password, and a copy may be an argument that forces a replacement.
            if matches!(change, StateChange::Adopt(_)) {
                return true;
            }
            // A wrong provider source would break every plan. An address from Terraform 0.12 breaks them already, so
            // nothing is lost.
            if let StateChange::ReplaceProvider { old, .. } = change {
                return self.session.invocation.can_plan
                    && ProviderAddress::parse(old).is_some_and(|it| !it.source.is_legacy());
            }
            let Some(resource_type) =
                find_resource_type(&address.type_name).filter(|resource_type| resource_type.applying.is_precious)
            else {
                return false;
            };
            let is_unseen = || {
                case.declares(address) == Declared::Unknown && case.config.and_then(|it| it.block(address)).is_none()
            };
            let sets_parent = change.sets().iter().any(|set| {
                resource_type.applying.parents.contains(&&*set.name())
                    && set.old.as_ref().and_then(|it| it.as_str()).is_some_and(|it| !it.is_empty())
            });
            match change {
                StateChange::Forget(object) => {
                    resource_type.applying.over_live != Collision::Fails
                        && object.deposed.is_none()
                        && !self.repairs.patch.gone.contains_key(address)
                        && is_unseen()
                }
                StateChange::Repoint { attributes, .. } if attributes.iter().all(Set::is_of_taint) => false,
                StateChange::Repoint { .. } => {
                    is_flagged(address) || ((resource_type.is_one_version() || sets_parent) && is_unseen())
                }
                StateChange::PutBack { .. } | StateChange::Adopt(_) => is_flagged(address),
                StateChange::Set(_) => true,
                StateChange::Rename { .. } | StateChange::ReplaceProvider { .. } => false,
            }
        };
        let imports = self.repairs.imports.iter().map(|(address, _)| address).filter(|address| is_flagged(address));
        self.repairs.patch.changes.iter().filter(is_at_risk).map(StateChange::address).chain(imports).collect()
    }
}

/// A task definition or a file takes a new reference only by a replacement, and that is what the repair is for.
fn only_gets_current_reference(address: &Address, repaired: &Session, unrepaired: &Session) -> bool {
    let Some(change) = repaired.evidence.plan().and_then(|plan| plan.change(address)) else { return false };
    let Some(instance) = unrepaired.state().find(change.recorded_address()) else { return false };
    let (inventory, statuses) = (&unrepaired.loaded.inventory, &unrepaired.diagnosis.statuses);
    let holds_stale_reference = |argument: &String| {
        inventory.held_by(Holder::Instance(instance)).any(|index| {
            let mention = &inventory.mentions[index];
            let is_there = mention.path.split(['.', '[']).next() == Some(argument);
            is_there && mention.role == Role::Consumer && statuses[index].stale().is_some()
        })
    };
    // A database or a machine can be replaced for a new password too, and that loses its data.
    let holds_old_value = |argument: &String| {
        let findings = unrepaired.diagnosis.findings.iter().filter(|finding| finding.instance() == Some(instance));
        let mut paths = findings.flat_map(|finding| &finding.copies);
        is_made_again_freely(&address.type_name) && paths.any(|path| path.split(['.', '[']).next() == Some(argument))
    };
    change.action == Action::Replace
        && !change.forced_by.is_empty()
        && change.forced_by.iter().all(|argument| holds_stale_reference(argument) || holds_old_value(argument))
}
