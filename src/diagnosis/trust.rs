//! Which of the cloud's answers count. The wrong server or account would make everything look deleted.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::case::Case;
use super::classify::status_of_reference;
use super::fault::{Kind, Stale};
use super::knowledge::Knowledge;
use super::stores::rules_of;
use crate::evidence::{Presence, SetAside, Status};
use crate::state::Address;
use crate::stores::{Mention, ProviderName, Reference, Role, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
enum ServerProof {
    /// The server has an id or a version that the state recorded.
    Proven,
    /// It has a version of the same number that is older than the state's.
    Disproved,
    /// Nothing proves the server, and nothing is missing there.
    Plausible,
    /// Nothing proves the server, and little speaks against it.
    Unconfirmed,
    /// More of the state's objects are missing there than are found.
    Doubted,
}

/// Returns the knowledge, and the providers whose server nothing confirms.
pub fn gather(case: Case) -> (Knowledge, BTreeSet<ProviderName>) {
    let set_aside = SetAside {
        found_by_refresh: found_by_refresh(case),
        missed_by_refresh: missed_by_refresh(case),
        ..SetAside::default()
    };
    let (mut knowledge, mut unconfirmed) = (Knowledge::gather(case, set_aside), BTreeSet::new());
    let Some((_, identities)) = case.evidence.last_check() else { return (knowledge, unconfirmed) };
    let ephemeral = case.evidence.absent.ephemeral.iter().map(|absent| &absent.named.target);
    let relative = case.inventory.objects().keys().chain(ephemeral).filter(|target| !target.is_absolute());
    for (provider, target) in BTreeMap::from_iter(relative.map(|target| (target.provider_name(), target))) {
        let check = rules_of(target.store()).server_check();
        let proof = if check.is_some() { server_proof(&knowledge, &provider) } else { ServerProof::Plausible };
        let is_configured =
            check.is_some_and(|it| case.evidence.connections.of_target(target).configured(it.argument).is_some());
        let wrong = |why: &str| (why.to_owned(), check.map_or("", |check| check.next_step).to_owned());
        let (why, next_step) = match (proof, case.evidence.unsure_place(target)) {
            (ServerProof::Proven, _) => continue,
            (_, Some(connection)) => match (connection.doubt(), check.and_then(|check| check.stand_in)) {
                ((why, next_step), Some(other)) if connection.unknown_place.is_some() => {
                    (why, format!("{next_step}. Or {other}"))
                }
                (doubt, _) => doubt,
            },
            _ if is_configured => continue,
            (ServerProof::Disproved, _) => wrong("that server has another secret of this name"),
            (ServerProof::Doubted, _) => wrong("most of this state is not on that server"),
            (ServerProof::Plausible, _) => continue,
            (ServerProof::Unconfirmed, _) => {
                unconfirmed.insert(provider);
                continue;
            }
        };
        let mut doubt = Status::unknown(why, next_step);
        doubt.name_asker(identities.get(&target.store()).map(|identity| format!("as {identity}")).as_deref());
        knowledge.answers.set_aside.wrong_servers.insert(provider, doubt);
        knowledge.conclude();
    }
    (knowledge, unconfirmed)
}

fn found_by_refresh(case: Case) -> HashSet<Target> {
    let Some(planned) = case.evidence.planned.as_ref().filter(|planned| !planned.skips_refresh()) else {
        return HashSet::default();
    };
    // A plan that may have skipped its refresh cannot overrule the store's answer that an object is deleted.
    let answers = case.evidence.live.iter().filter(|_| !planned.has_refreshed()).flat_map(|check| &check.answers);
    let deleted: HashSet<_> =
        answers.filter(|answer| answer.status.is_deletion()).map(|answer| &answer.target).collect();
    let is_found = |(mention, address): &(&Mention, Address)| {
        mention.role == Role::Producer
            && mention.resource_type().is_some_and(|resource_type| resource_type.applying.is_precious)
            && planned.plan.refresh_found(address)
            && !deleted.contains(&mention.reference.target)
            && !deleted.contains(&mention.reference.target.outermost())
            && rules_of(mention.reference.target.store()).refresh_reads(&mention.holder.values(case.state))
    };
    case.claims().filter(is_found).map(|(mention, _)| mention.reference.target.clone()).collect()
}

fn missed_by_refresh(case: Case) -> HashSet<ProviderName> {
    let Some(plan) = case.evidence.plan() else { return HashSet::default() };
    let is_dropped = |address: &Address| plan.change_of_recorded(address).is_some() && !plan.refresh_found(address);
    let dropped = case.claims().filter(|(mention, address)| mention.role == Role::Producer && is_dropped(address));
    dropped.map(|(mention, _)| mention.reference.target.provider_name()).collect()
}

fn server_proof(knowledge: &Knowledge, provider: &ProviderName) -> ServerProof {
    // No other server has the id by which the cloud has shown a move.
    if knowledge.relocations.iter().any(|it| it.origin.is_cloud() && it.from.provider_name() == *provider) {
        return ServerProof::Proven;
    }
    let mentions = knowledge.case.inventory.mentions.iter();
    let (mut losses, mut namesakes, mut is_any_gone) = (HashSet::default(), HashSet::default(), false);
    let mut is_disproved = false;
    for mention in
        mentions.filter(|it| it.resource_type().is_some() && it.reference.target.provider_name() == *provider)
    {
        let (reference, found) = (&mention.reference, knowledge.found(&mention.reference));
        if found.is_some_and(|presence| is_as_recorded(reference, presence)) {
            return ServerProof::Proven;
        }
        is_disproved |= found
            .and_then(|presence| times_of_version(reference, presence))
            .is_some_and(|(created, recorded)| created < recorded);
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
        _ if is_disproved => ServerProof::Disproved,
        _ if !is_any_gone => ServerProof::Plausible,
        count if count <= namesakes.len().max(1) => ServerProof::Unconfirmed,
        _ => ServerProof::Doubted,
    }
}

/// The second in which the server made the reference's version, and the second that the state has for it.
fn times_of_version(reference: &Reference, presence: &Presence) -> Option<(i64, i64)> {
    let own = presence.versions.iter().find(|version| Some(&*version.id) == reference.version.exact())?;
    Some((own.created?.as_second(), reference.existed_at()?.as_second()))
}

/// No other server has this id, or this version from this very second.
fn is_as_recorded(reference: &Reference, presence: &Presence) -> bool {
    times_of_version(reference, presence).is_some_and(|(created, recorded)| created == recorded)
        || (presence.unique_id.is_some() && presence.unique_id.as_deref() == reference.unique_id.as_deref())
}

fn is_loss(stale: &Stale) -> bool {
    stale.lead.origin.is_cloud()
        && (stale.kind() == Kind::Replaced || (stale.kind() == Kind::Gone && !stale.is_about_version()))
}
