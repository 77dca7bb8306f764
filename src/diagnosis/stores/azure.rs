//! What the diagnosis must know about Azure Key Vault.

use crate::config::Block;
use crate::config::Edit;
use crate::diagnosis::case::Case;
use crate::diagnosis::fault::{Kind, Stale};
use crate::diagnosis::intent::asks_for_version;
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::restoration::{self, Restoration};
use crate::diagnosis::store_rules::{ServerCheck, Spelling, StoreRules, Versioning};
use crate::evidence::{Connection, Presence, VersionInfo};
use crate::evidence::{Health, Status};
use crate::state::Address;
use crate::state::Node;
use crate::stores::azure::{arm_id, is_other_subscription};
use crate::stores::{Class, Command, Effect, Mention, Owns, Reference, ResourceType, Role, Store, Target};
use crate::words::first_and_others;

pub struct Azure;

impl StoreRules for Azure {
    fn spelling(&self) -> &'static Spelling {
        &Spelling {
            listing_types: &["azurerm_key_vault_secrets", "azurerm_key_vault_certificates"],
            version_arguments: &["version"],
            current_version_words: &[],
            parent_arguments: &["key_vault_id", "managed_hsm_id", "scope", "parent_id"],
            before_version_number: None,
            secret_arguments: &["secret_name", "name"],
        }
    }

    fn versioning(&self, target: &Target) -> Versioning {
        let serves_pending = target.class() == Class::Secret;
        Versioning { lists_labels: false, refresh_takes_latest: false, reader_gets_latest: false, serves_pending }
    }

    fn server_check(&self) -> Option<ServerCheck> {
        None
    }

    fn is_name_enough(&self, _: &Reference) -> bool {
        true
    }

    fn refresh_reads(&self, _: &Node) -> bool {
        true
    }

    fn place_of(&self, id: &str) -> Option<String> {
        arm_id(id).map(|arm| arm.group.to_owned())
    }

    fn id_difference<'i>(&self, id: &'i str, other: &str) -> Option<(String, &'i str)> {
        let (own, other) = arm_id(id).zip(arm_id(other))?;
        Some(match own.group.eq_ignore_ascii_case(other.group) {
            true => (format!("/subscriptions/{}/", own.subscription), own.subscription),
            false => (format!("/resourceGroups/{}/", own.group), own.group),
        })
    }

    fn arguments_lead_to(&self, block: &Block, old: &str, new: &str) -> Option<Edit> {
        let ((old, new), (group, at)) = (arm_id(old).zip(arm_id(new))?, block.value_of("resource_group_name")?);
        (group.eq_ignore_ascii_case(old.group) && !group.eq_ignore_ascii_case(new.group))
            .then(|| Edit::replacing(at, &group, Some(new.group)))
    }

    fn container_id_in(&self, attributes: &Node, vault: &Target) -> Option<String> {
        let names = ["key_vault_id", "resource_id", "resource_manager_id"].into_iter();
        names
            .filter_map(|name| arm_id(attributes.text(name)?))
            .map(|arm| arm.id.to_owned())
            .find(|id| vault.accepts_unique_id(id))
    }

    /// A vault's own spelling comes first, as whatever is computed from its id takes that spelling on.
    fn configured_ids(&self, case: Case) -> Vec<(Target, String)> {
        let now = |target: &Target| {
            case.evidence.relocations.iter().find_map(|it| it.place_of(target)).unwrap_or_else(|| target.clone())
        };
        let recorded = case.claims().map(|(mention, address)| (now(&mention.reference.target), address));
        let absent = case.evidence.absent.named.iter().map(|it| (it.named.target.clone(), it.address.clone()));
        let own = recorded.chain(absent).filter(|(target, _)| target.store() == Store::Azure);
        let (vaults, contents): (Vec<_>, Vec<_>) = own.partition(|(target, _)| target.class() == Class::Container);
        let of_vaults = vaults.into_iter().filter_map(|(vault, address)| {
            let id = in_group(current_id(case, &vault)?, &configured(case, &address, "resource_group_name")?)?;
            Some((vault, id))
        });
        let of_contents = contents
            .iter()
            .filter_map(|(it, address)| Some((it.outermost(), configured(case, address, "key_vault_id")?)));
        of_vaults.chain(of_contents).collect()
    }

    fn effect(
        &self,
        resource_type: &ResourceType,
        reference: &Reference,
        stale: &Stale,
        block: Option<&Block>,
    ) -> Option<Effect> {
        let keeps_vault = stale.cause.class() != Class::Container
            || (resource_type.owns == Owns::Version && block.is_some_and(|block| block.ignores("key_vault_id")));
        match stale.kind() {
            _ if stale.is_moved() => None,
            // The provider finds a secret by its name, whichever vault or secret has that name now.
            Kind::Replaced if keeps_vault => Some(resource_type.effects.outdated),
            Kind::Malformed if reference.unique_id.is_none() => Some(Effect::harmful(
                Effect::PURGES,
                "The apply replaces it: it deletes and purges the live one, and creates it again from the configuration.",
            )),
            _ => None,
        }
    }

    fn restoration(&self, target: &Target, _: &Presence, version: &VersionInfo) -> Option<Restoration> {
        restoration::azure::of(target, version)
    }

    fn directed(&self, _: &Connection, command: Command) -> Result<(Command, Option<String>), String> {
        Ok((command, None))
    }

    fn prevention(&self, mention: &Mention, text: &str, version: &str) -> String {
        // A certificate's secret is known here by the certificate's name, so the written form is kept.
        let versionless = match text.strip_suffix(version).filter(|_| text.starts_with("https://")) {
            Some(url) if mention.path.starts_with("app_settings") => format!("@Microsoft.KeyVault(SecretUri={url})"),
            Some(url) => url.trim_end_matches('/').to_owned(),
            None if text.starts_with('@') => {
                return "To always get the newest version, leave out SecretVersion.".to_owned();
            }
            None if text.starts_with("ref+") => self.without_version(text, version).unwrap_or_default(),
            None => mention.reference.target.versionless(),
        };
        format!("To always get the newest version, use {versionless} (the secret's versionless_id)")
    }

    fn without_version(&self, written: &str, version: &str) -> Option<String> {
        let lowered = written.to_ascii_lowercase();
        let at = lowered.rfind(version)?;
        let (before, after) = (&lowered[..at], &written[at + version.len()..]);
        if let Some(name) = before.strip_suffix("/versions/").or(before.strip_suffix('/')) {
            return Some(format!("{}{after}", &written[..name.len()]));
        }
        // The parts of `@Microsoft.KeyVault(…)` may stand in any order.
        let (start, parts) = written.strip_suffix(')')?.split_once('(')?;
        let kept: Vec<_> = parts.split(';').filter(|part| !part.to_ascii_lowercase().contains(version)).collect();
        Some(format!("{start}({})", kept.join(";").trim()))
    }

    fn versionless_attributes(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("id", "versionless_id"),
            ("secret_id", "versionless_secret_id"),
            ("resource_id", "resource_versionless_id"),
            ("resource_manager_id", "resource_manager_versionless_id"),
        ]
    }

    fn import_obstacle(
        &self,
        knowledge: &Knowledge,
        mention: &Mention,
        _: Option<&Block>,
        to: Option<&Reference>,
    ) -> Option<&'static str> {
        let is_content = mention.reference.target.class() != Class::Container;
        if self.is_unreadable(knowledge, mention) {
            Some("an import reads the newest version, which is disabled")
        } else if is_in_unlisted_vault(knowledge, mention) {
            Some("an import looks for its vault in Azure's list, which lacks it")
        } else if is_content && to.is_some_and(|to| is_other_subscription(&mention.reference, to)) {
            Some("an import looks for its vault only in the provider's subscription")
        } else {
            None
        }
    }

    fn is_unreadable(&self, knowledge: &Knowledge, mention: &Mention) -> bool {
        unusable_newest_version(knowledge, mention) == Some(Health::Disabled)
    }

    fn notes(&self, knowledge: &Knowledge) -> Vec<String> {
        let disabled =
            knowledge.checked_names(|mention| self.is_unreadable(knowledge, mention)).into_iter().map(|name| {
                format!(
                    "The newest version of {name} is disabled, and the provider always reads the newest one. \
                 Plans fail with 403 until it is enabled or, if it was disabled on purpose, a newer one is added."
                )
            });
        let is_expired =
            |it: &Mention| it.role == Role::Producer && unusable_newest_version(knowledge, it) == Some(Health::Expired);
        let expired = knowledge.checked_names(is_expired).into_iter().map(|name| {
format!(
"The newest version of {name} has expired, but the provider reads it. Unless expiration_date is ignored, \
                 the next apply resets its expiry and moves to it, which can fail that apply. Add a newer version first."
)
});
        let unlisted = vault_names(knowledge, |mention| is_in_unlisted_vault(knowledge, mention)).into_iter().map(|name| {
format!(
"{name} exists, but Azure's list of vaults lacks it: the list is out of date, or this identity may not see it. The \
                 provider looks there. If a plan would create what the vault holds, do not apply; try again in 20 minutes."
)
});
        disabled
            .chain(expired)
            .chain(unlisted)
            .chain(dated_hsm_keys(knowledge))
            .chain(unconfirmed_ids(knowledge))
            .collect()
    }
}

/// An argument as the plan has it, or else as the files give it.
fn configured(case: Case, address: &Address, argument: &str) -> Option<String> {
    let change = case.evidence.plan().and_then(|plan| plan.change_of_recorded(address));
    let planned = change.and_then(|change| change.after.node().text(argument).map(str::to_owned));
    planned.or_else(|| case.config?.block(address)?.text_of(argument, &|_, _| None))
}

fn current_id<'a>(case: Case<'a>, vault: &Target) -> Option<&'a str> {
    let evidence = case.evidence;
    let live = evidence.live.iter().flat_map(|check| &check.answers).find(|answer| answer.target == *vault);
    let saved = || evidence.saved.as_ref()?.status(vault)?.unique_id();
    let stated =
        || evidence.statements.iter().map(|it| it.reference()).find(|it| it.target == *vault)?.unique_id.as_deref();
    live.and_then(|answer| answer.status.unique_id()).or_else(saved).or_else(stated)
}

fn in_group(id: &str, group: &str) -> Option<String> {
    const BEFORE: &str = "/resourcegroups/";
    let start = id.to_ascii_lowercase().find(BEFORE)? + BEFORE.len();
    Some([&id[..start], group, &id[start + arm_id(id)?.group.len()..]].concat())
}

fn is_in_unlisted_vault(knowledge: &Knowledge, mention: &Mention) -> bool {
    let is_unlisted = |vault| {
        knowledge
            .facts(&vault, &mention.reference)
            .any(|fact| matches!(fact.status, Status::Present(it) if it.is_unlisted))
    };
    mention.role == Role::Producer && mention.reference.target.container().is_some_and(is_unlisted)
}

/// The provider reads a secret's newest version. This is that version's health, where an older one is current.
fn unusable_newest_version(knowledge: &Knowledge, mention: &Mention) -> Option<Health> {
    mention.resource_type().filter(|resource_type| resource_type.name == "azurerm_key_vault_secret")?;
    let presence = knowledge.found(&mention.reference).filter(|presence| presence.current().is_some())?;
    let health = presence.versions.last().map(|newest| newest.health).filter(|&health| health != Health::Usable)?;
    (mention.role == Role::Producer || !asks_for_version(knowledge.case, Azure.spelling(), mention)).then_some(health)
}

/// An HSM key records no version that could go stale, so its rotation is no finding.
fn dated_hsm_keys(knowledge: &Knowledge) -> Option<String> {
    let case = knowledge.case;
    let gains_date = |mention: &Mention| {
        let is_key = mention
            .resource_type()
            .is_some_and(|it| it.name == "azurerm_key_vault_managed_hardware_security_module_key");
        let newest = knowledge
            .found(&mention.reference)
            .and_then(|it| it.versions.last())
            .filter(|_| is_key && mention.role == Role::Producer);
        let is_unwanted = |argument: &str| match case.block(mention.holder) {
            Some(block) => block.is_null(argument) && !block.ignores(argument),
            None => mention.holder.values(case.state).text(argument).is_none(),
        };
        newest.is_some_and(|it| {
            (it.expires.is_some() && is_unwanted("expiration_date"))
                || (it.not_before.is_some() && is_unwanted("not_before_date"))
        })
    };
    let keys =
        first_and_others(&knowledge.checked_names(gains_date), "key").filter(|_| case.evidence.planned.is_none())?;
    Some(format!(
        "Do not apply yet. The newest version of {keys} has a date that the configuration lacks, so the next apply would \
         purge the key. Add expiration_date and not_before_date to ignore_changes."
    ))
}

fn unconfirmed_ids(knowledge: &Knowledge) -> Option<String> {
    let is_unconfirmed = |mention: &Mention| {
        let (reference, vault) = (&mention.reference, mention.reference.target.outermost());
        let answer = knowledge.facts(&vault, reference).find(|fact| fact.origin.is_cloud());
        vault.store() == Store::Azure
            && reference.unique_id.is_some()
            && answer.is_some_and(|fact| matches!(fact.status, Status::Present(it) if it.unique_id.is_none()))
    };
    let vaults = first_and_others(&vault_names(knowledge, is_unconfirmed), "vault")?;
    Some(format!(
        "Resource Manager did not confirm the id of {vaults}, though the host answers. tfmend would not notice a vault \
         that was re-created elsewhere. Check again with the role Key Vault Reader."
    ))
}

fn vault_names(knowledge: &Knowledge, test: impl Fn(&Mention) -> bool) -> Vec<String> {
    let objects = knowledge.checked_names(test);
    let mut vaults: Vec<_> = objects.iter().filter_map(|name| name.split('/').next()).map(str::to_owned).collect();
    vaults.sort();
    vaults.dedup();
    vaults
}
