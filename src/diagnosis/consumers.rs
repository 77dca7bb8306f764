//! The findings for instances and outputs that hold a stale reference. A consumer's state is a true record of what is
//! deployed, so the cure lies elsewhere: in an apply, a recovery or the configuration.

use foldhash::{HashMap, HashSet};

use super::case::Case;
use super::choose::{Candidate, Decision, choose};
use super::draft::{Draft, forgetting, recovery, waiting};
use super::fault::{Kind, Stale};
use super::finding::{Attribute, Finding, Remedy, Repair, Site};
use super::rule::{Outcome, RuleCheck};
use super::situation::{Consumer, HeldReference};
use super::stores::rules_of;
use super::supply::{Supply, awaited_stack, stack_with_old_name};
use super::versionless;
use crate::stores::{Holder, Mention, Role, Target};

/// The causes whose producers are to be recovered, and those whose producers are to be repaired.
struct Awaited<'a> {
    recovered: HashSet<&'a Target>,
    repaired: HashSet<&'a Target>,
    /// Those whose producers have any finding.
    faulty: HashSet<&'a Target>,
}

/// Each group is one holder's stale references to one cause.
pub fn findings<'a>(
    case: Case<'a>,
    groups: Vec<Vec<(&'a Mention, &'a Stale)>>,
    producers: &'a [Finding],
) -> Vec<Finding> {
    let causes = |test: fn(&Finding) -> bool| -> HashSet<_> {
        producers.iter().filter(|finding| test(finding)).filter_map(|finding| finding.cause.as_ref()).collect()
    };
    let awaited = Awaited {
        recovered: causes(|finding| finding.recommended().repair == Repair::Recover),
        repaired: causes(|finding| {
            finding.choices.iter().take(2).any(|choice| matches!(choice.repair, Repair::Repoint | Repair::Adopt))
        }),
        faulty: causes(|_| true),
    };
    let supply = Supply::of(case, causes(|finding| finding.kind == Kind::Gone));
    let mut places = HashMap::default();
    let finding = |group: Vec<(&'a Mention, &'a Stale)>| {
        let held = |(mention, stale): (&'a Mention, &'a Stale)| {
            let store = rules_of(mention.reference.target.store());
            let can_be_applied = !matches!(stale.kind(), Kind::Unverified | Kind::Recoverable);
            HeldReference {
                mention,
                stale,
                store,
                is_supplied: can_be_applied && supply.is_supplied(mention, stale, store),
            }
        };
        finding(case, group.into_iter().map(held).collect(), &awaited, &mut places)
    };
    groups.into_iter().filter_map(finding).collect()
}

pub fn decide(consumer: &Consumer, candidates: Vec<Candidate>) -> Decision {
    choose(candidates, None, |rule, outcome| match rule.check {
        RuleCheck::Consumer(check) => check(consumer, outcome),
        RuleCheck::Producer(_) => None,
    })
}

fn finding<'a>(
    case: Case<'a>,
    references: Vec<HeldReference<'a>>,
    awaited: &Awaited,
    places: &mut HashMap<Holder, Places>,
) -> Option<Finding> {
    let &HeldReference { mention, stale, .. } = references.iter().min_by_key(|held| held.stale.kind())?;
    let (holder, role) = (mention.holder, if mention.role == Role::Reader { Role::Reader } else { Role::Consumer });
    let attributes: Vec<_> = references.iter().map(|held| Attribute::of(held.mention, Some(held.stale))).collect();
    let paths = references.iter().map(|held| held.mention.path.to_string()).collect();
    let (cure, if_left_alone) = cure(case, mention, stale, awaited);
    let mut candidates = vec![cure];
    if role == Role::Consumer && stale.kind() != Kind::Unverified && holder.instance().is_some() {
        let rewrites = places.entry(holder).or_insert_with(|| Places::of(case, holder)).of_attributes(&attributes);
        candidates.extend(rewriting(rewrites).into_iter().chain([forgetting("")]));
    }
    let consumer = Consumer { case, holder, role, paths, references };
    let draft = Draft { attributes, if_left_alone, ..Draft::of_stale(Site::Held(holder), role, stale, case.now) };
    let prevention = consumer.references.iter().find_map(prevention);
    let mut finding = Finding { prevention, ..draft.finish(case.state, decide(&consumer, candidates)) };
    versionless::offer(&consumer, awaited.faulty.contains(&stale.cause), &mut finding);
    Some(finding)
}

/// The candidate that cures the reference, and what happens without it.
fn cure(case: Case, mention: &Mention, stale: &Stale, awaited: &Awaited) -> (Candidate<'static>, String) {
    if let Some(next_step) = stale.lead.next_step() {
        return (waiting(next_step), "Not known. An apply leaves this reference as it is.".to_owned());
    }
    if stale.new_place().is_some() && awaited.recovered.contains(&stale.cause) && !stale.is_moved() {
        return (
            waiting("it works again after the refill"),
            format!("It cannot use the {} until that is refilled.", stale.cause.noun()),
        );
    }
    if let Some(recovery) = recovery(stale).filter(|_| !stale.is_moved()) {
        let candidate = if awaited.recovered.contains(&stale.cause) {
            waiting("it works again after the recovery")
        } else {
            recovery
        };
        return (candidate, format!("It cannot use the {} until that is restored.", stale.cause.noun()));
    }
    if let Some(stack) = awaited_stack(case, mention, stale) {
        let noun = mention.reference.target.noun();
        let text = format!("it works again after the apply in {stack}, which creates the {noun}");
        return (
            Candidate::new(Repair::Apply, text, Remedy::Nothing, Outcome::Applied),
            format!("It cannot use the {noun} until that is created again."),
        );
    }
    if let Some(stack) = stack_with_old_name(case, mention, stale) {
        let text = format!("it works again after the apply in {stack}, which gives its outputs the new name");
        return (
            Candidate::new(Repair::Apply, text, Remedy::Nothing, Outcome::Applied),
            format!(
                "It cannot read the {} while the outputs of {stack} have the old name.",
                mention.reference.target.noun()
            ),
        );
    }
    let (text, if_left_alone) = match awaited.repaired.contains(&stale.cause) {
        _ if case.reads_other_state(mention.holder) => (
            "repair and apply the other stack first; then an apply here updates it",
            "It keeps the stale reference until the other stack's output has the new one.",
        ),
        true => ("after the repair, the next apply updates it", "It keeps the stale reference."),
        false => ("the next apply updates it", "The next apply gives it the new reference."),
    };
    (Candidate::new(Repair::Apply, text, Remedy::Nothing, Outcome::Applied), if_left_alone.to_owned())
}

/// A repoint of the consumer. Operators expect it, so it is offered, and a rule explains why it does not help.
fn rewriting(rewrites: Vec<Attribute>) -> Option<Candidate<'static>> {
    (!rewrites.is_empty()).then(|| Candidate::new(Repair::Repoint, "", Remedy::Rewrite(rewrites), Outcome::Holds(None)))
}

/// A holder's strings by their paths, each with its JSON pointer. An app with many references is read only once.
pub struct Places(HashMap<String, Vec<(String, String)>>);

impl Places {
    pub fn of(case: Case, holder: Holder) -> Self {
        let mentions = case.inventory.held_by(holder).map(|index| &*case.inventory.mentions[index].path);
        let mut places: HashMap<_, Vec<_>> = mentions.map(|path| (path.to_owned(), Vec::new())).collect();
        holder.values(case.state).leaves(&mut |path, leaf, _| {
            if let Some((text, found)) = leaf.as_str().and_then(|text| Some((text, places.get_mut(&path.to_string())?)))
            {
                found.push((path.pointer(), text.to_owned()));
            }
        });
        Self(places)
    }

    /// The attributes that have a current reference, each with the JSON pointer of its string as its path.
    pub fn of_attributes(&self, attributes: &[Attribute]) -> Vec<Attribute> {
        let mut rewrites = Vec::new();
        for attribute in attributes.iter().filter(|it| it.current.is_some()) {
            let here = self
                .0
                .get(&attribute.path)
                .into_iter()
                .flatten()
                .filter(|(_, text)| text.contains(&attribute.reference));
            rewrites.extend(here.map(|(pointer, _)| Attribute { path: pointer.clone(), ..attribute.clone() }));
        }
        rewrites
    }
}

fn prevention(held @ HeldReference { mention, store, .. }: &HeldReference) -> Option<String> {
    let text = mention.shown().filter(|_| versionless::is_advised(held))?;
    let version = mention.reference.version.exact().filter(|version| text != *version)?;
    Some(store.prevention(mention, text, version))
}

/// A note to apply the other stack first. An apply here gets only what that stack has published, so it may change
/// nothing.
pub fn note(case: Case, findings: &[Finding]) -> Option<String> {
    let is_reader = |finding: &&Finding| matches!(finding.site, Site::Held(holder) if case.reads_other_state(holder));
    let reader = findings.iter().filter(is_reader).find(|finding| finding.recommended().repair == Repair::Apply)?;
    Some(format!(
        "{} holds another state's outputs. If they are stale too, repair and apply that state first.",
        reader.address
    ))
}
