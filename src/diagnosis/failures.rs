//! What a log or the operator says of an instance, where no reference shows a fault.

use foldhash::HashSet;

use super::choose::{Candidate, Decision, choose};
use super::draft::{Draft, DraftCause, forgetting, waiting};
use super::fault::Kind;
use super::finding::{Attribute, EvidenceLine, Finding, Remedy, Repair, Site};
use super::knowledge::Knowledge;
use super::log::{FailedInstance, HinderedInstance, Reversion};
use super::rule::Outcome;
use crate::config::Edit;
use crate::evidence::Origin;
use crate::plan::Action;
use crate::state::Address;
use crate::stores::{Effect, Holder, Reference, Role, Secrecy, Version};

pub fn findings(knowledge: &Knowledge, explained: &[Finding]) -> Vec<Finding> {
    let (case, log) = (knowledge.case, &knowledge.log);
    if log.answers.is_empty() && case.evidence.gone_instances.is_empty() {
        return Vec::new();
    }
    let mut findings: Vec<_> =
        case.evidence.gone_instances.iter().filter_map(|it| stated_gone(knowledge, it)).collect();
    let mut addresses: HashSet<_> = explained.iter().chain(&findings).map(|finding| finding.address.clone()).collect();
    let reversions = log.reversions.iter().filter(|it| addresses.insert(case.state.address(it.instance).to_string()));
    findings.extend(reversions.filter_map(|reversion| reverted(knowledge, reversion)));
    let unexplained = log.hindered.iter().filter(|it| addresses.insert(it.address.to_string()));
    findings.extend(unexplained.map(|it| hindered(knowledge, it)));
    let about = |finding: &Finding| Some((finding.address.clone(), finding.cause.as_ref()?.outermost()));
    let mut seen: HashSet<_> = explained.iter().filter_map(about).collect();
    let is_open = |failure: &&FailedInstance| {
        let address = failure.address.to_string();
        let Some(target) = failure.target.as_ref().filter(|_| failure.instance.is_some()) else {
            return addresses.insert(address);
        };
        let whole = Reference::new(target.clone(), Version::Whole);
        let is_settled =
            knowledge.facts(target, &whole).any(|fact| fact.origin <= Origin::Operator && fact.is_settled());
        !is_settled && seen.insert((address, target.outermost()))
    };
    // A real plan is newer than one in a log, and the judge rules on it.
    let has_plan = case.evidence.planned.as_ref().is_some_and(|planned| !planned.has_failed());
    let failures = log.failed.iter().filter(|failure| !has_plan || failure.effect.harm.is_none());
    findings.extend(failures.filter(is_open).map(|failure| failed(knowledge, failure)));
    findings
}

fn only(candidate: Candidate) -> Decision {
    choose(vec![candidate], None, |_, _| None)
}

fn failed(knowledge: &Knowledge, failure: &FailedInstance) -> Finding {
    let (case, holder) = (knowledge.case, failure.instance.map(Holder::Instance));
    let cause = failure.target.as_ref().map(|target| target.outermost());
    let held = holder.map_or(&[][..], |holder| &case.inventory.mentions[case.inventory.held_by(holder)]);
    let mention =
        cause.as_ref().and_then(|cause| held.iter().find(|mention| mention.reference.target.is_within(cause)));
    let site = holder.map_or_else(|| Site::Missing(failure.address.clone(), None), Site::Held);
    let named = || DraftCause::Named(failure.name.clone().unwrap_or_else(|| failure.address.in_configuration()));
    let (kind, summary, candidate) = match failure.has_no_id {
        true => (
            Kind::Malformed,
            "the state has no id for it",
            forgetting("remove it from the state; the next apply creates it"),
        ),
        false => (Kind::Unverified, &*failure.why, waiting(&failure.next_step)),
    };
    let role = mention.map_or(Role::Consumer, |mention| mention.role);
    let draft = Draft {
        attributes: mention.iter().map(|mention| Attribute::of(mention, None)).collect(),
        evidence: vec![EvidenceLine::new(Origin::Log, &failure.why)],
        ..Draft::new(site, role, kind, cause.map_or_else(named, DraftCause::Object), summary)
    };
    draft.finish(case.state, Decision { effect: Some(failure.effect), ..only(candidate) })
}

fn hindered(Knowledge { case, .. }: &Knowledge, logged: &HinderedInstance) -> Finding {
    let holder = case.state.find(&logged.address).map(Holder::Instance);
    let site = holder.map_or_else(|| Site::Missing(logged.address.clone(), None), Site::Held);
    let recovery =
        Candidate::new(Repair::Recover, &logged.next_step, Remedy::Run(logged.recover.clone()), Outcome::Recovered);
    let (kind, summary, candidate) = match logged.recover.is_empty() {
        true => (Kind::Unverified, "the run could not use it", waiting(&logged.next_step)),
        false => (Kind::Recoverable, "deleted or disabled, and can be recovered", recovery),
    };
    let draft = Draft {
        attributes: vec![Attribute {
            path: "needs".to_owned(),
            reference: logged.reference.to_string(),
            current: None,
        }],
        evidence: vec![EvidenceLine::new(Origin::Log, &logged.says)],
        if_left_alone: "The next run fails in the same way.".to_owned(),
        ..Draft::new(site, Role::Consumer, kind, DraftCause::Object(logged.reference.target.clone()), summary)
    };
    draft.finish(case.state, only(candidate))
}

/// A credential's parts change together, so each sensitive argument is ignored.
fn reverted(knowledge: &Knowledge, Reversion { instance, attribute }: &Reversion) -> Option<Finding> {
    let (case, holder) = (knowledge.case, Holder::Instance(*instance));
    let (block, values) = (case.block(holder), holder.values(case.state));
    if block.as_ref().is_some_and(|block| block.ignores(attribute)) {
        return None;
    }
    let (secrecy, mut arguments) = (Secrecy::of(case.state, holder, &values), vec![&**attribute]);
    values.leaves(&mut |path, _, _| {
        let is_set = |name: &&str| name != attribute && block.as_ref().is_some_and(|block| block.sets(name));
        arguments.extend(
            path.names().next().filter(is_set).filter(|_| path.is_top_level() && secrecy.depth_of(path).is_some()),
        );
    });
    let edits = block.map(|block| block.edits_to_ignore(&arguments)).unwrap_or_default();
    let text =
        format!("add `{}` to ignore_changes, or put the new value in the configuration", arguments.join("` and `"));
    let remedy = if !edits.is_empty() && edits.iter().all(Edit::can_be_made) { Remedy::Edit } else { Remedy::Nothing };
    let (cause, summary) =
        (DraftCause::Named(holder.label(case.state)), format!("its {attribute} was changed outside Terraform"));
    let draft = Draft {
        evidence: vec![EvidenceLine::new(Origin::Log, format!("the plan changes {attribute} back"))],
        ..Draft::new(Site::Held(holder), Role::Producer, Kind::Outdated, cause, summary)
    };
    let decision = only(Candidate::new(Repair::EditConfig, text, remedy, Outcome::AsItIs));
    Some(draft.finish(case.state, Decision { edits, effect: Some(Effect::OVERWRITES), ..decision }))
}

/// From `--gone ADDRESS`, for an instance that manages nothing in a store. A refresh that finds the object overrules it.
fn stated_gone(knowledge: &Knowledge, address: &Address) -> Option<Finding> {
    let (case, instance) = (knowledge.case, knowledge.case.state.find(address)?);
    let refreshed = case.evidence.planned.as_ref().filter(|planned| !planned.skips_refresh() && !planned.has_failed());
    let is_found =
        refreshed.is_some_and(|it| it.plan.change_of_recorded(address).is_some_and(|it| it.action != Action::Create));
    let (kind, summary, candidate) = match is_found {
        true => (
            Kind::Unverified,
            "Terraform's refresh found it, though you said that it is gone",
            waiting("do not remove it"),
        ),
        false => (Kind::Gone, "permanently deleted", forgetting("remove it from the state")),
    };
    let draft = Draft {
        evidence: vec![EvidenceLine::new(Origin::Operator, "it is gone: you told tfmend so")],
        if_left_alone: "The refresh drops it, or fails on it.".to_owned(),
        ..Draft::new(
            Site::Held(Holder::Instance(instance)),
            Role::Producer,
            kind,
            DraftCause::Named(address.to_string()),
            summary,
        )
    };
    Some(draft.finish(case.state, only(candidate)))
}
