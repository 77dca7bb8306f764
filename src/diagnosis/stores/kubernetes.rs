//! What the diagnosis must know about Kubernetes.

use crate::diagnosis::fault::{Fault, Stale, Successor};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::outside_keys::other_writers;
use crate::diagnosis::store_rules::{ServerCheck, Spelling, StoreRules, Versioning};
use crate::evidence::Connection;
use crate::plan::Action;
use crate::state::{Address, Node};
use crate::stores::{Command, Effect, Mention, Reference, Role, Target};
use crate::words::first_and_others;

pub struct Kubernetes;

impl StoreRules for Kubernetes {
    fn spelling(&self) -> &'static Spelling {
        &Spelling {
            listing_types: &[],
            version_arguments: &[],
            current_version_words: &[],
            parent_arguments: &[],
            before_version_number: None,
            secret_arguments: &[],
        }
    }

    fn versioning(&self, _: &Target) -> Versioning {
        Versioning {
            lists_labels: false,
            refresh_takes_latest: false,
            reader_gets_latest: false,
            serves_pending: false,
        }
    }

    fn server_check(&self) -> Option<ServerCheck> {
        Some(ServerCheck {
            argument: "host",
            next_step: "use the kubeconfig and the context that Terraform uses; if they are right, give what was deleted with --gone",
            stand_in: Some("set KUBE_CONFIG_PATH to a kubeconfig for that cluster"),
            caution: "tfmend cannot prove that it asked the right cluster. Check that the context is the one that Terraform uses.",
        })
    }

    fn is_name_enough(&self, _: &Reference) -> bool {
        true
    }

    /// `kubernetes_secret_v1_data` stays in the state when its Secret is gone. It is the only type that records no
    /// `uid`.
    fn refresh_reads(&self, attributes: &Node) -> bool {
        !attributes.argument("metadata.0.uid").is_unset()
    }

    fn outside_write(&self, knowledge: &Knowledge, mention: &Mention) -> Option<Stale> {
        let (case, reference) = (knowledge.case, &mention.reference);
        let presence = knowledge.found(reference)?;
        let values = mention.holder.values(case.state);
        let others = other_writers(mention, &values, presence);
        let writer = others.iter().max_by_key(|writer| writer.at)?;
        let is_undone = |key: &str| {
            others.iter().any(|writer| writer.key.is_empty() || writer.key == key)
                && is_undone_by_apply(knowledge, mention, &values, key)
        };
        let is_seen = match values.argument("metadata.0.resource_version").as_plain() {
            // A saved check can be older than the state.
            Some(held) => {
                held.parse::<u64>().ok() >= presence.revision.as_ref()?.parse().ok()
                    && !values.get("data").members().iter().any(|(key, _)| is_undone(key))
            }
            None => is_left_as_it_is(knowledge, mention),
        };
        if is_seen || !is_set_by_configuration(knowledge, mention) {
            return None;
        }
        let fact = knowledge.facts(&reference.target, reference).find(|fact| fact.origin.is_cloud())?;
        let fault = Fault::WrittenOutside { writer: writer.name.clone(), at: writer.at };
        Some(Stale::new(fact.proves(&reference.target, fault), Successor::Known(reference.clone())))
    }

    fn effect_of_missing_read(&self) -> Effect {
        Effect::plain("The plan reads it as empty, without an error. Whatever uses its data fails or gets nothing.")
    }

    /// Kubernetes has no command that recovers anything.
    fn directed(&self, _: &Connection, _: Command) -> Result<(Command, Option<String>), String> {
        Err("run it yourself, with the context that Terraform uses".to_owned())
    }

    /// After a saved refresh the state agrees with the cluster, and the configuration may not.
    fn notes(&self, knowledge: &Knowledge) -> Vec<String> {
        let case = knowledge.case;
        let is_exposed = |mention: &Mention| {
            let is_own = mention.role == Role::Producer && matches!(mention.reference.target, Target::Kubernetes(_));
            let Some(presence) = is_own.then(|| knowledge.found(&mention.reference)).flatten() else { return false };
            mention.reference.unique_id.as_deref() == presence.unique_id.as_deref()
                && !other_writers(mention, &mention.holder.values(case.state), presence).is_empty()
                && case.block(mention.holder).is_none_or(|block| block.sets("data") && !block.ignores("data"))
                && self.outside_write(knowledge, mention).is_none()
        };
        let exposed = first_and_others(&knowledge.checked_names(is_exposed), "secret");
        let Some(names) = exposed.filter(|_| case.evidence.planned.is_none()) else { return Vec::new() };
        vec![format!(
            "The data of {names} was written outside Terraform, and the next apply may put the old data back. Run `tfmend guard`."
        )]
    }
}

/// Whether the plan, or else the configuration, gives this key another value than the state. After a saved refresh, the
/// state has the other client's value.
fn is_undone_by_apply(knowledge: &Knowledge, mention: &Mention, values: &Node, key: &str) -> bool {
    let (case, state) = (knowledge.case, knowledge.case.state);
    let Some(live) = values.get("data").get(key).as_str() else { return false };
    let address = mention.holder.instance().map(|instance| state.address(instance));
    if let Some(change) =
        case.evidence.plan().zip(address).and_then(|(plan, address)| plan.change_of_recorded(&address))
    {
        let planned = change.after.node();
        return planned.get("data").is_object() && planned.get("data").get(key).as_str() != Some(live);
    }
    let Some(block) = case.block(mention.holder) else { return false };
    if block.ignoring(&format!("data[\"{key}\"]")).is_some() {
        return false;
    }
    let recorded =
        |other: &Address, attribute: &str| Some(state.attributes(state.find(other)?).text(attribute)?.to_owned());
    block.entry_of("data", key, &recorded).is_some_and(|configured| configured.as_deref() != Some(live))
}

/// Terraform often creates an empty Secret for an operator or a controller to fill.
fn is_set_by_configuration(knowledge: &Knowledge, mention: &Mention) -> bool {
    let Some(block) = knowledge.case.block(mention.holder) else { return true };
    ["data", "binary_data", "data_wo", "binary_data_wo"].iter().any(|argument| block.sets(argument))
}

/// For a type that records no `resource_version`: whether the plan or the configuration accepts the live keys.
fn is_left_as_it_is(knowledge: &Knowledge, mention: &Mention) -> bool {
    let case = knowledge.case;
    let address = mention.holder.instance().map(|instance| case.state.address(instance));
    let change = case.evidence.plan().zip(address).and_then(|(plan, address)| plan.change_of_recorded(&address));
    change.is_some_and(|change| change.action == Action::Nothing)
        || case.block(mention.holder).is_some_and(|block| block.ignores("data"))
}
