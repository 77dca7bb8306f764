//! Which of the cloud's answers count. The wrong server or account would make everything look deleted.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::case::Case;
use super::classify::status_of_reference;
use super::fault::{Kind, Stale};
use super::knowledge::{Knowledge, SetAside};
use super::stores::rules_of;
use crate::evidence::{Presence, Status};
use crate::state::Address;
use crate::stores::{Mention, Reference, Role, Store, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
enum ServerProof {
    /// The server has an id or a version that the state recorded, or nothing rests on its answers.
    Trusted,
    /// Nothing proves the server, and little speaks against it.
    Unconfirmed,
    /// More of the state's objects are missing there than are found.
    Doubted,
}

/// Returns the knowledge, and the stores whose server nothing confirms.
pub fn gather(case: Case) -> (Knowledge, BTreeSet<Store>) {
    let set_aside = SetAside {
        asked_elsewhere: asked_elsewhere(case),
        found_by_refresh: found_by_refresh(case),
        ..SetAside::default()
    };
    let (mut knowledge, mut unconfirmed) = (Knowledge::gather(case, set_aside), BTreeSet::new());
    let Some((_, identities)) = case.evidence.last_check() else { return (knowledge, unconfirmed) };
    for (store, check) in Store::ALL.into_iter().filter_map(|store| Some((store, rules_of(store).server_check()?))) {
        match server_proof(&knowledge, store) {
            ServerProof::Trusted => {}
            ServerProof::Unconfirmed => _ = unconfirmed.insert(store),
            ServerProof::Doubted => {
                let mut doubt = Status::unknown("most of this state is not on that server", check.next_step);
                doubt.name_asker(identities.get(&store));
                knowledge.set_aside.wrong_servers.insert(store, doubt);
                knowledge.conclude();
            }
        }
    }
    (knowledge, unconfirmed)
}

fn asked_elsewhere(case: Case) -> HashSet<Target> {
    if case.evidence.last_check().is_none() {
        return HashSet::default();
    }
    let providers = case.evidence.providers(case.config);
    let is_redirected = |(mention, address): &(&Mention, Address)| {
        providers.redirection(address, &mention.reference.target).is_some_and(|redirection| redirection.is_certain)
    };
    case.claims().filter(is_redirected).map(|(mention, _)| mention.reference.target.clone()).collect()
}

fn found_by_refresh(case: Case) -> HashSet<Target> {
    let Some(planned) = case.evidence.planned.as_ref().filter(|planned| planned.has_refreshed()) else {
        return HashSet::default();
    };
    let is_found = |(mention, address): &(&Mention, Address)| {
        mention.role == Role::Producer
            && mention.resource_type().is_some_and(|resource_type| resource_type.applying.is_precious)
            && planned.plan.refresh_found(address)
            && rules_of(mention.reference.target.store()).refresh_reads(&mention.holder.values(case.state))
    };
    case.claims().filter(is_found).map(|(mention, _)| mention.reference.target.clone()).collect()
}

fn server_proof(knowledge: &Knowledge, store: Store) -> ServerProof {
    // No other server has the id by which the cloud has shown a move.
    if knowledge.relocations.iter().any(|it| it.origin.is_cloud() && it.from.store() == store) {
        return ServerProof::Trusted;
    }
    let mentions = knowledge.case.inventory.mentions.iter();
    let (mut losses, mut namesakes, mut is_any_gone) = (HashSet::default(), HashSet::default(), false);
    for mention in mentions.filter(|it| it.resource_type().is_some() && it.reference.target.store() == store) {
        let (reference, found) = (&mention.reference, knowledge.found(&mention.reference));
        if found.is_some_and(|presence| is_as_recorded(reference, presence)) {
            return ServerProof::Trusted;
        }
        match status_of_reference(knowledge, reference, mention.usage).stale().filter(|stale| is_loss(stale)) {
            Some(stale) => {
                is_any_gone |= stale.kind() == Kind::Gone;
                let container = stale.cause.outermost();
                losses.insert(if knowledge.has_moved(&container) { container } else { stale.cause.clone() });
            }
            None => namesakes.extend(found.map(|_| &reference.target)),
        }
    }
    match losses.len() {
        _ if !is_any_gone => ServerProof::Trusted,
        count if count <= namesakes.len().max(1) => ServerProof::Unconfirmed,
        _ => ServerProof::Doubted,
    }
}

/// No other server has this id, or this version from this very second.
fn is_as_recorded(reference: &Reference, presence: &Presence) -> bool {
    let own = presence.versions.iter().find(|version| Some(&*version.id) == reference.version.exact());
    let times = own.and_then(|version| version.created).zip(reference.existed_at);
    times.is_some_and(|(created, recorded)| created.as_second() == recorded.as_second())
        || (presence.unique_id.is_some() && presence.unique_id.as_deref() == reference.unique_id.as_deref())
}

fn is_loss(stale: &Stale) -> bool {
    stale.lead.origin.is_cloud()
        && (stale.kind() == Kind::Replaced || (stale.kind() == Kind::Gone && !stale.is_about_version()))
}
