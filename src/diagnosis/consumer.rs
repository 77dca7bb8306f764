//! The finding for an instance or output that holds a stale reference. Its state is a true record
//! of what is deployed, so the cure lies elsewhere: in an apply, a recovery or the configuration.

use std::collections::HashSet;

use super::old_id::names_old_vault;
use super::producer::offer_recovery;
use super::supply::{Supply, ignored_at};
use super::typed::Spelling;
use super::{Action, Attribute, Case, ConfigEdit, Finding, Kind, Place, Repair, Staleness, Standing};
use crate::evidence::Origin;
use crate::stores::{Effect, Holder, Mention, Role, Store, Usage};

/// Each group is the indexes of one holder's mentions of one cause.
pub fn findings(
    case: Case,
    groups: impl Iterator<Item = Vec<usize>>,
    standings: &[Standing],
    producers: &[Finding],
) -> Vec<Finding> {
    let causes = |test: fn(&Finding) -> bool| -> HashSet<_> {
        producers.iter().filter(|finding| test(finding)).filter_map(|finding| finding.cause.as_ref()).collect()
    };
    let recovered = causes(|finding| finding.recommended().repair == Repair::Recover);
    let awaited = causes(|finding| matches!(finding.recommended().repair, Repair::Repoint | Repair::EditConfig));
    let supply = Supply::of(case, causes(|finding| finding.kind == Kind::Gone));
    let finding = |indexes: Vec<usize>| {
        let stale = indexes.iter().filter_map(|&index| match &standings[index] {
            Standing::Stale(staleness) => Some((&case.inventory.mentions[index], &**staleness)),
            _ => None,
        });
        let (mention, staleness) = stale.clone().min_by_key(|(_, staleness)| staleness.kind)?;
        let role = if mention.role == Role::Reader { Role::Reader } else { Role::Consumer };
        let mut finding = Finding::new(Place::Held(mention.holder), role, staleness, Effect::plain(""), case.state);
        finding.attributes =
            stale.clone().map(|(mention, staleness)| Attribute::of(mention, staleness.current.as_ref())).collect();
        match staleness.kind {
            Kind::Unverified => {
                finding.if_left_alone = "Not known. An apply leaves this reference as it is.".to_owned();
                finding.offer(Repair::None, staleness.settle.clone().unwrap_or_default(), Action::Nothing);
            }
            Kind::Recoverable => {
                finding.if_left_alone = format!("It cannot use the {} until that is restored.", staleness.cause.noun());
                if recovered.contains(&staleness.cause) {
                    finding.offer(Repair::None, "the recovery cures it", Action::Nothing);
                } else {
                    offer_recovery(&mut finding, staleness);
                }
            }
            _ => {
                let unsupplied = stale.clone().find(|(mention, staleness)| !supply.is_supplied(mention, staleness));
                match unsupplied {
                    Some((mention, staleness)) => offer_edit(case, &mut finding, mention, staleness),
                    None if reads_other_state(case, &finding) => offer_apply_elsewhere(&mut finding),
                    None => offer_apply(&mut finding, awaited.contains(&staleness.cause)),
                }
                if let Some((mention, staleness)) = unsupplied.filter(|(mention, it)| may_be_ahead(case, mention, it)) {
                    finding.cautions.push(format!(
                        "A state cannot tell which is the later. If this {} was put in by hand, check the cloud first.",
                        if mention.reference.version.exact().is_some() && staleness.version_only {
                            "version"
                        } else {
                            "id"
                        }
                    ));
                } else if unsupplied.is_none()
                    && stale.clone().any(|(mention, staleness)| loses_key(mention, staleness))
                {
                    finding.if_left_alone =
                        "The next apply gives it another key, which cannot decrypt its data.".to_owned();
                    finding
                        .cautions
                        .push("Another key can force its replacement. Save its data, and read the plan.".to_owned());
                }
                finding.cure = stale.clone().find_map(|(mention, staleness)| lasting_cure(mention, staleness));
            }
        }
        if finding.role == Role::Consumer
            && staleness.kind != Kind::Unverified
            && matches!(mention.holder, Holder::Instance(_))
        {
            offer_patch(case, &mut finding, mention.holder);
        }
        Some(finding)
    };
    groups.filter_map(finding).collect()
}

/// Numbered versions have an order, and a producer that held this version has seen it succeeded.
fn may_be_ahead(case: Case, mention: &Mention, staleness: &Staleness) -> bool {
    let own = &mention.reference;
    let is_numbered = own.version.exact().is_some_and(|id| id.parse::<u64>().is_ok());
    let was_held =
        || case.inventory.naming(&own.target).any(|it| it.row().is_some() && it.reference.version == own.version);
    matches!(staleness.said.origin, Origin::State | Origin::OtherState)
        && staleness.current.is_some()
        && !(staleness.version_only && (is_numbered || was_held()))
}

fn loses_key(mention: &Mention, staleness: &Staleness) -> bool {
    mention.usage == Usage::Pinned
        && mention.role == Role::Consumer
        && mention.holder.instance().is_some()
        && staleness.kind == Kind::Gone
}

fn offer_apply(finding: &mut Finding, after_repair: bool) {
    let (text, if_left_alone) = match after_repair {
        true => (
            "after the repair, the next apply updates it",
            "It keeps the stale reference until its producer is repaired.",
        ),
        false => ("the next apply updates it", "The next apply gives it the new reference."),
    };
    finding.if_left_alone = if_left_alone.to_owned();
    finding.offer(Repair::Apply, text, Action::Nothing);
}

/// An apply here brings only what the other state has published, so alone it may change nothing.
pub fn notes(case: Case, findings: &[Finding]) -> Option<String> {
    let reader = findings
        .iter()
        .find(|finding| finding.recommended().repair == Repair::Apply && reads_other_state(case, finding))?;
    Some(format!(
        "{} holds another state's outputs. If they are stale too, repair and apply that state first.",
        reader.address
    ))
}

fn reads_other_state(case: Case, finding: &Finding) -> bool {
    matches!(finding.place, Place::Held(holder) if case.reads_other_state(holder))
}

fn offer_apply_elsewhere(finding: &mut Finding) {
    finding.if_left_alone = "It keeps the stale reference for as long as the other state's output does.".to_owned();
    finding.offer(Repair::Apply, "once the other state is repaired and applied, an apply updates it", Action::Nothing);
}

fn offer_edit(case: Case, finding: &mut Finding, mention: &Mention, staleness: &Staleness) {
    finding.if_left_alone = match finding.role {
        Role::Reader if mention.row().is_some() => "Every plan fails when it reads this.",
        _ => "No apply changes it: nothing in this state gives it a new value.",
    }
    .to_owned();
    if let Some((at, field)) = ignored_at(case, mention) {
        finding.note(Origin::Config, format!("{at} ignores changes to {field}"));
        return finding.offer(
            Repair::EditConfig,
            format!("stop ignoring changes to {field}, and apply"),
            Action::Nothing,
        );
    }
    let typed = |stale: Spelling| stale.in_block(case, mention).or_else(|| stale.anywhere(case.config?));
    if let Some((at, old)) = Spelling::stale(mention, staleness).and_then(typed) {
        finding.note(Origin::Config, format!("it is typed in at {at}"));
        let new = staleness.current.as_ref().map(|to| mention.reference.respell(&old, to));
        finding.suggest(ConfigEdit::replacing(at, &old, new.as_deref()));
    } else if mention.row().is_some() {
        names_old_vault(case, mention, staleness).into_iter().for_each(|edit| finding.suggest(edit));
    }
    let text = match &staleness.current {
        Some(_) => "give it the current reference in the configuration, and apply".to_owned(),
        None if staleness.kind == Kind::Outdated => {
            "give it the current version in the configuration, and apply".to_owned()
        }
        None if staleness.version_only && mention.reference.version.exact().is_none() => {
            "add a new version, or name a usable one in the configuration and apply".to_owned()
        }
        None => format!("name another {} in the configuration, and apply", mention.reference.target.noun()),
    };
    finding.offer(Repair::EditConfig, text, Action::Nothing);
}

/// Offered, because operators ask for it, and never recommended.
fn offer_patch(case: Case, finding: &mut Finding, holder: Holder) {
    let values = holder.values(case.state);
    let mut rewrites = Vec::new();
    values.leaves(&mut |path, leaf, _| {
        let text = leaf.as_str().unwrap_or_default();
        let is_here = |attribute: &&Attribute| {
            attribute.current.is_some() && text.contains(&attribute.reference) && attribute.path == path.to_string()
        };
        rewrites.extend(
            finding
                .attributes
                .iter()
                .filter(is_here)
                .map(|attribute| Attribute { path: path.pointer(), ..attribute.clone() }),
        );
    });
    if !rewrites.is_empty() {
        finding.warn_of(
            Repair::Repoint,
            "nothing deployed changes: a refresh undoes the patch, or it hides the drift",
            Action::Rewrite(rewrites),
        );
    }
    finding.warn_of(
        Repair::Forget,
        "it stays deployed but unmanaged, and the next apply tries to create it again",
        Action::Forget,
    );
}

fn lasting_cure(mention: &Mention, staleness: &Staleness) -> Option<String> {
    let text =
        mention.shown().filter(|_| mention.usage == Usage::Follows { versionless: true } && staleness.version_only)?;
    let version = mention.reference.version.exact().filter(|version| text != *version)?;
    let target = &mention.reference.target;
    // A certificate's secret is known here by the certificate's name, so the written form is kept.
    let by_url = text.strip_suffix(version).filter(|_| text.starts_with("https://"));
    let versionless = match by_url {
        Some(url) if mention.path.starts_with("app_settings") => format!("@Microsoft.KeyVault(SecretUri={url})"),
        Some(url) => url.trim_end_matches('/').to_owned(),
        None if text.starts_with('@') => return Some("To follow every rotation, leave out SecretVersion.".to_owned()),
        None => target.versionless(),
    };
    let attribute = if target.store() == Store::Azure { " (the producer's versionless_id)" } else { "" };
    Some(format!("To follow every rotation, name no version: {versionless}{attribute}"))
}
