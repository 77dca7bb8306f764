//! The edit that lets a consumer follow every rotation, by taking the version out of its reference.

use super::case::Case;
use super::fault::Fault;
use super::finding::{Choice, Finding, Remedy, Repair};
use super::hard_coded::WrittenReference;
use super::situation::{Consumer, HeldReference};
use crate::config::{Block, Edit, Location};
use crate::evidence::Unpinning;
use crate::stores::{Holder, Mention, Role, Usage};

/// With more references than this, a holder's edit is worked out only on request.
const MOST_FOR_HINT: usize = 16;
/// These arguments hold a version so that a new one replaces the instance.
const TRIGGERS: [&str; 2] = ["triggers", "keepers"];

/// Whether the reference is behind, in a place that would take one without a version.
pub fn is_advised(HeldReference { mention, stale, .. }: &HeldReference) -> bool {
    let has_moved_on = matches!(
        stale.lead.fault,
        Fault::NewerVersion { .. } | Fault::VersionLost { .. } | Fault::RecreatedWithout { .. }
    );
    has_moved_on && mention.usage == Usage::Follows { versionless: true }
}

/// `is_producer_stale` says that a repair of the producer comes first, after which one apply catches up.
pub fn offer(consumer: &Consumer, is_producer_stale: bool, finding: &mut Finding) {
    let (case, repair) = (consumer.case, finding.recommended().repair);
    let is_typed = repair == Repair::EditConfig && finding.rules.contains(&"hard-coded");
    let is_wanted = match case.evidence.unpinning {
        Unpinning::Everywhere => true,
        Unpinning::WhereLagging => !is_typed && !is_producer_stale,
        Unpinning::Nowhere => false,
    };
    let is_curable = (is_typed || repair == Repair::Apply) && !finding.rules.contains(&"ignored-change");
    let is_cheap = case.inventory.held_by(consumer.holder).len() <= MOST_FOR_HINT;
    if finding.prevention.is_none() || !is_curable || !(is_wanted || is_cheap) {
        return;
    }
    let Some(edits) = edits(consumer) else {
        let caution = "tfmend cannot write the reference without a version here. Make that edit by hand.";
        finding.cautions.extend((case.evidence.unpinning == Unpinning::Everywhere).then(|| caution.to_owned()));
        return;
    };
    if !is_wanted {
        let hint = "tfmend can write a reference without a version: add --versionless.";
        finding.prevention = finding.prevention.take().map(|text| format!("{hint} {text}"));
        return;
    }
    finding.edits = edits;
    // Without the flag, an apply stays the cure: otherwise each repair of a producer would ask for this edit next.
    if case.evidence.unpinning == Unpinning::Everywhere {
        let text = "take the version out of its reference, and apply. It then follows every rotation".to_owned();
        finding.choices.retain(|choice| choice.repair != Repair::EditConfig);
        finding.choices.insert(0, Choice { repair: Repair::EditConfig, text, harmful: false, remedy: Remedy::Edit });
        finding.prevention = None;
    }
}

/// All that the finding's references need, or `None`.
fn edits(consumer: &Consumer) -> Option<Vec<Edit>> {
    let case = consumer.case;
    // An output's readers are in other states, and may need the version.
    consumer.holder.instance().filter(|_| consumer.role == Role::Consumer)?;
    let (block, mut edits) = (case.block(consumer.holder)?, Vec::new());
    for held in &consumer.references {
        // Without a usable newest version, the edit would break a reference that an older one could cure.
        held.stale.current().filter(|_| is_advised(held))?;
        let own = match WrittenReference::stale(held.mention, held.stale, held.store)?.in_block(case, held.mention) {
            Some((at, old)) => vec![of_literal(&block, held, at, old)?],
            None => of_attributes(case, &block, held),
        };
        if own.is_empty() || !own.iter().all(|edit| edit.can_be_made() && suits_all(case, &block, held.mention, edit)) {
            return None;
        }
        for edit in own {
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
    Some(edits)
}

fn of_literal(block: &Block, held: &HeldReference, at: Location, old: String) -> Option<Edit> {
    let version = held.mention.reference.version.exact()?;
    if old == version {
        // A version number in an argument of its own can become the word for the current version, such as `latest`. An
        // id in a variable cannot.
        let is_split = held.mention.shown()? == held.mention.reference.to_string() && version.parse::<u64>().is_ok();
        let word = held.store.spelling().current_version_words.first().filter(|_| is_split)?;
        let is_quoted =
            block.texts_after(version).iter().any(|(place, _)| (&place.file, place.line) == (&at.file, at.line));
        return Some(Edit::replacing(
            at,
            &old,
            Some(&if is_quoted { (*word).to_owned() } else { format!("\"{word}\"") }),
        ));
    }
    let new = held.store.without_version(&old, version)?;
    // The next option of a query must take the first one's place.
    let has_more_options = block.texts_after(&old).iter().any(|(place, after)| *place == at && after.starts_with('&'));
    if has_more_options && !new.contains('?') {
        return Some(Edit::replacing(at, &format!("{old}&"), Some(&format!("{new}?"))));
    }
    Some(Edit::replacing(at, &old, Some(&new)))
}

/// As from `SECRET.id` to `SECRET.versionless_id`.
fn of_attributes(case: Case, block: &Block, HeldReference { mention, store, .. }: &HeldReference) -> Vec<Edit> {
    let mut edits = Vec::new();
    for producer in case.inventory.producing(&mention.reference.target).filter(|it| case.feeds(it, mention.holder)) {
        let Some(instance) = producer.holder.instance() else { continue };
        let (address, attributes) = (case.state.address(instance), case.state.attributes(instance));
        // An older release of the provider may lack the attribute.
        for (pinned, free) in store.versionless_attributes().iter().filter(|(_, free)| attributes.text(free).is_some())
        {
            let edit = |(at, old): (Location, String)| {
                Edit::replacing(at, &old, Some(&format!("{}{free}", &old[..old.len() - pinned.len()])))
            };
            edits.extend(block.readings_of(&address, pinned).into_iter().map(edit));
        }
    }
    edits
}

/// Whether everything that the edited text may feed can do without the version.
fn suits_all(case: Case, block: &Block, mention: &Mention, edit: &Edit) -> bool {
    let can_float = |other: &Mention| {
        other.reference.version.exact().is_none()
            || (matches!(other.usage, Usage::Follows { versionless: true } | Usage::Ignored)
                && matches!(other.holder, Holder::Instance(_))
                && !TRIGGERS.iter().any(|name| other.path.starts_with(name)))
    };
    if block.has(&edit.at) {
        let own = &case.inventory.mentions[case.inventory.held_by(mention.holder)];
        return own.iter().filter(|other| other.reference.target == mention.reference.target).all(can_float);
    }
    case.inventory.naming(&mention.reference.target).filter(|other| other.role == Role::Consumer).all(can_float)
}
