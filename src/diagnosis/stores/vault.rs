//! What the diagnosis must know about HashiCorp Vault and OpenBao.

use crate::config::Block;
use crate::diagnosis::fault::{Fault, Kind, ProvenFault, Stale};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::restoration::{self, Restoration};
use crate::diagnosis::store_rules::{ServerCheck, Spelling, StoreRules, Versioning};
use crate::evidence::{Connection, Presence, VersionInfo};
use crate::state::Node;
use crate::stores::{Command, Effect, Mention, Reference, ResourceType, Role, Target};
use crate::words::first_and_others;

pub struct Vault;

impl StoreRules for Vault {
    fn spelling(&self) -> &'static Spelling {
        &Spelling {
            listing_types: &[],
            version_arguments: &["version"],
            current_version_words: &["-1", "0"],
            parent_arguments: &[],
            before_version_number: Some("?version="),
            secret_arguments: &[],
        }
    }

    fn versioning(&self, _: &Target) -> Versioning {
        Versioning { lists_labels: false, refresh_takes_latest: true, reader_gets_latest: true, serves_pending: false }
    }

    fn server_check(&self) -> Option<ServerCheck> {
        Some(ServerCheck {
            argument: "address",
            next_step: "set VAULT_ADDR and VAULT_NAMESPACE as Terraform has them; if they are right, give what was deleted with --gone",
            stand_in: None,
            caution: "tfmend cannot prove that it asked the right server. Check that VAULT_ADDR is the one that Terraform uses.",
        })
    }

    fn is_name_enough(&self, _: &Reference) -> bool {
        true
    }

    fn refresh_reads(&self, attributes: &Node) -> bool {
        attributes.get("disable_read").as_plain() != Some("true")
    }

    fn effect(&self, _: &ResourceType, _: &Reference, stale: &Stale, block: Option<&Block>) -> Option<Effect> {
        (stale.kind() == Kind::Recoverable && block?.ignores("data_json"))
            .then_some(Effect::plain("The plan is clean, but the secret stays unreadable."))
    }

    fn command_that_undoes(&self, proven: &ProvenFault) -> Option<Command> {
        let Target::Vault(object) = &proven.subject else { return None };
        let namespace = (!object.namespace().is_empty()).then(|| format!("-namespace={}", object.namespace()));
        let (subcommand, arguments) = match &proven.fault {
            Fault::VersionLost { survivor: Some(version), .. } => {
                let mount = object.mount().map(|mount| format!("-mount={mount}"));
                (["kv", "rollback"], [Some(format!("-version={version}")), mount, Some(object.name_in_commands())])
            }
            Fault::Moved { to, .. } => {
                (["secrets", "move"], [None, Some(to.short_name()), Some(object.path().to_owned())])
            }
            _ => return None,
        };
        let words = ["vault"].into_iter().chain(subcommand).map(str::to_owned);
        Some(words.chain(namespace).chain(arguments.into_iter().flatten()).collect())
    }

    fn restoration(&self, target: &Target, _: &Presence, version: &VersionInfo) -> Option<Restoration> {
        restoration::vault::of(target, version)
    }

    fn directed(&self, connection: &Connection, mut command: Command) -> Result<(Command, Option<String>), String> {
        // The flag replaces the variable, and the provider joins the two.
        let own = command.iter().position(|word| word.starts_with("-namespace=")).map(|index| command.remove(index));
        let own = own.as_deref().and_then(|flag| flag.strip_prefix("-namespace="));
        let inherited = connection.inherited("namespace").map(|(_, value)| value).filter(|_| own.is_some());
        let parts: Vec<_> = connection
            .configured("namespace")
            .or(inherited)
            .into_iter()
            .chain(own)
            .map(|it| it.trim_matches('/'))
            .collect();
        let namespace = (!parts.is_empty()).then(|| format!("-namespace={}", parts.join("/")));
        let address = connection.configured("address").map(|address| format!("-address={address}"));
        command.splice(3..3, address.into_iter().chain(namespace));
        if connection.inherited("address").is_some_and(|(variable, _)| variable == "BAO_ADDR") {
            command[0] = "bao".to_owned();
        }
        Ok((command, None))
    }

    fn without_version(&self, written: &str, version: &str) -> Option<String> {
        let before = written.strip_suffix(version)?;
        ["?version=", "&version=", "#"].iter().find_map(|mark| before.strip_suffix(mark)).map(str::to_owned)
    }

    /// These types record no version and read the value back, so only a plan shows that it was changed.
    fn notes(&self, knowledge: &Knowledge) -> Vec<String> {
        let case = knowledge.case;
        let is_exposed = |mention: &Mention| {
            mention.role == Role::Producer
                && mention.resource_type().is_some_and(|resource_type| {
                    matches!(resource_type.name, "vault_kv_secret" | "vault_generic_secret")
                })
                && knowledge.found(&mention.reference).is_some_and(|presence| presence.latest.as_deref() != Some("1"))
                && self.refresh_reads(&mention.holder.values(case.state))
                && case.block(mention.holder).is_none_or(|block| !block.ignores("data_json"))
        };
        let exposed = first_and_others(&knowledge.checked_names(is_exposed), "secret")
            .filter(|_| case.evidence.planned.is_none());
        let note = |names| {
            format!("The state records no version of {names}, so only a plan can show a rotation. Run `tfmend guard`.")
        };
        exposed.map(note).into_iter().collect()
    }
}
