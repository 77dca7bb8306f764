//! The instances that failed in a log, where nothing since has shown why.

use foldhash::HashSet;

use super::choose::choose;
use super::draft::{Draft, DraftCause, waiting};
use super::fault::Kind;
use super::finding::{Attribute, EvidenceLine, Finding, Site};
use super::knowledge::Knowledge;
use super::log::FailedInstance;
use crate::evidence::Origin;
use crate::stores::{Holder, Reference, Role, Version};

pub fn findings(knowledge: &Knowledge, explained: &[Finding]) -> Vec<Finding> {
    let about = |finding: &Finding| Some((finding.instance()?, finding.cause.as_ref()?.outermost()));
    let mut seen: HashSet<_> =
        explained.iter().filter(|_| !knowledge.log.failed.is_empty()).filter_map(about).collect();
    let is_open = |failure: &&FailedInstance| {
        let whole = Reference::new(failure.target.clone(), Version::Whole);
        let is_settled =
            knowledge.facts(&failure.target, &whole).any(|fact| fact.origin <= Origin::Operator && fact.is_settled());
        !is_settled && seen.insert((failure.instance, failure.target.outermost()))
    };
    knowledge.log.failed.iter().filter(is_open).map(|failure| finding(knowledge, failure)).collect()
}

fn finding(knowledge: &Knowledge, failure: &FailedInstance) -> Finding {
    let (case, holder, cause) = (knowledge.case, Holder::Instance(failure.instance), failure.target.outermost());
    let held = &case.inventory.mentions[case.inventory.held_by(holder)];
    let mention = held.iter().find(|mention| mention.reference.target.is_within(&cause));
    let role = mention.map_or(Role::Consumer, |mention| mention.role);
    let draft = Draft {
        attributes: mention.iter().map(|mention| Attribute::of(mention, None)).collect(),
        evidence: vec![EvidenceLine::new(Origin::Log, &failure.why)],
        if_left_alone: "The next run fails in the same way, unless the cause has passed.".to_owned(),
        ..Draft::new(Site::Held(holder), role, Kind::Unverified, DraftCause::Object(cause), &failure.why)
    };
    draft.finish(case.state, choose(vec![waiting(&failure.next_step)], None, |_, _| None))
}
