//! The errors of Terraform and OpenTofu themselves.

use super::Advice;
use super::case::Case;
use super::shape::{Proves, Shape};
use crate::stores::{NewVersion, Role, Store, Usage, shown_id};

const APPLY_AGAIN: &str = "Apply again: the state needs no change.";

pub const SHAPES: &[Shape] = &[
    Shape {
        signs: &["invalid new value for"],
        also: Some(r#"was cty\.StringVal \(" .* "\), but now cty\.StringVal \(""#),
        proves: Proves::Change,
        means: "A value that {at} uses changed in the middle of the apply (\"inconsistent final plan\").",
        next: APPLY_AGAIN,
        advise: changed,
        ..Shape::USUAL
    },
    Shape {
        signs: &["inconsistent final plan", "inconsistent values for sensitive", "changed the planned action from"],
        also: Some("inconsistent final plan | expanding the plan for"),
        proves: Proves::Unverified("an input changed during the apply"),
        means: "An input of {at} changed in the middle of the apply; the log does not say which secret or version.",
        next: "Apply again, which is usually enough. --live shows whether a version is outdated.",
        ..Shape::USUAL
    },
    Shape {
        signs: &["was present, but now absent"],
        proves: Proves::Unverified("not found just after it was written"),
        means: "The provider wrote {at} and then could not read it back. That is no deletion: it usually exists.",
        next: "Wait a few minutes and apply again. If that says \"already exists\", import it.",
        ..Shape::USUAL
    },
    Shape {
        signs: &["import non-existent remote object"],
        proves: Proves::Unverified("the import found nothing"),
        means: "The import of {at} found nothing. That does not prove it absent: Azure's list of vaults can lag.",
        next: "Check the import id and the subscription, account or project. Then try again in 20 minutes.",
        ..Shape::USUAL
    },
    Shape {
        signs: &["Error acquiring the state lock"],
        means: "The run did not start, because the state was locked. That says nothing about any secret.",
        next: "Wait for the run that holds the lock. Use `terraform force-unlock` only if that run is dead.",
        ..Shape::USUAL
    },
    Shape {
        signs: &["Saved plan is stale"],
        means: "The run did not start, because the state changed after the plan was saved. That says nothing about any secret.",
        next: "Make a new plan, and apply that.",
        ..Shape::USUAL
    },
];

pub static VANISHED: Shape = Shape {
    proves: Proves::Unverified("the refresh did not find it"),
    means: "The refresh did not find {at} (\"has been deleted\"). A wrong subscription, account or project prints the same.",
    next: "Check with --live before you apply, as the apply drops what the refresh did not find.",
    advise: |case| {
        let text = "Find {at}, no longer in the state, in an earlier snapshot. Give that with --previous.";
        case.instances.is_empty().then(|| Advice { verdict: None, ..Advice::new(text) })
    },
    ..Shape::USUAL
};

pub static NEW_ID: Shape = Shape {
    proves: Proves::Change,
    means: "The run gave {at} a new id. Whatever uses the id gets it one apply late.",
    next: APPLY_AGAIN,
    advise: changed,
    ..Shape::USUAL
};

fn changed(case: &Case) -> Option<Advice> {
    let text = new_version(case).or_else(|| new_id(case))?;
    let next = match has_producer_behind(case) {
        true => "Its producer still names the old version: repair that, and then apply again.",
        false => "Another apply is enough: the state needs no change.",
    };
    Some(Advice::new(format!("{next} {text}")))
}

fn has_producer_behind(case: &Case) -> bool {
    let Some((target, [old, _])) = case.changed_version() else { return false };
    case.scene.inventory.naming(&target).any(|mention| {
        mention.role == Role::Producer
            && mention.reference.version.exact() == Some(old)
            && mention.row().is_some_and(|row| row.new_version == NewVersion::Repoint)
    })
}

fn new_version(case: &Case) -> Option<String> {
    let (target, [old, new]) = case.changed_version()?;
    let mut text = format!("Version {new} of {} replaced {old}.", target.short_name());
    let is_pinned = case.scene.inventory.naming(&target).any(|mention| mention.usage == Usage::Pinned);
    if target.store() == Store::Azure && !is_pinned {
        let url = target.versionless();
        text += &format!(
            " The versionless form prevents this: {url} (`versionless_id`), or in an app setting \
             @Microsoft.KeyVault(SecretUri={url}/)."
        );
    }
    Some(text)
}

fn new_id(case: &Case) -> Option<String> {
    let (owner, ids) = case.changed_id()?;
    let (owner, [old, new]) = (case.scene.state.address(owner), ids.map(shown_id));
    let mut text = format!("The id of {owner} changed from {old} to {new}.");
    if owner.type_name == "acme_certificate" {
        text += " Refer to its `certificate_url` and not its `id` to avoid this. Never remove the certificate from \
                 the state: it cannot be imported, and its private key is there.";
    }
    Some(text)
}
