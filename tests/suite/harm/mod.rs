//! What a plan does to the stores, judged in memory together with their answers.

mod allowances;
mod any_provider;
mod consumers;
mod destroy;
mod doubts;
mod earlier_values;
mod fields;
mod generators;
mod hidden_rotations;
mod invariants;
mod old_values;
mod ordinary;
mod overwrite;
mod re_enable;
mod side_effects;
mod unmanage;

use std::fmt::Debug;

use tfmend::harm::{FailureCause, Outlook};
use tfmend::render::apply;
use tfmend::render::json::StateName;
use tfmend::state::Address;

use crate::support::{PASSWORD, Scene, short_address};

/// Each row's outlook must be just this: its status, and then `NAME what why` for all that it says.
#[track_caller]
fn judged(rows: &[(&str, Scene, &str)]) {
    let mut wrong = String::new();
    for (name, scene, expected) in rows {
        let found = summary(&outlook_of(scene));
        if found != *expected {
            wrong += &format!("\n{name}\n  expected {expected}\n  found    {found}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn outlook_of(scene: &Scene) -> Outlook {
    let outlook = scene.diagnosed(|_, diagnosis| diagnosis.outlook.clone());
    assert!(!words(&outlook).contains(PASSWORD));
    outlook
}

fn variant(value: &dyn Debug) -> String {
    format!("{value:?}").split([' ', '(']).next().unwrap().to_owned()
}

fn summary(outlook: &Outlook) -> String {
    let name = |address: &Option<Address>| address.as_ref().map_or("the plan".to_owned(), short_address);
    let mut parts = vec![outlook.status().as_str().to_owned()];
    for harm in &outlook.harms {
        let fields = if harm.fields.is_empty() { String::new() } else { format!("({})", harm.fields.join(" ")) };
        parts.push(format!("{} {} {}{fields}", short_address(&harm.address), harm.kind.as_str(), variant(&harm.cause)));
    }
    parts.extend(outlook.allowed.iter().map(|harm| format!("{} allowed", short_address(&harm.address))));
    parts.extend(outlook.failures.iter().map(|failure| match failure.cause {
        FailureCause::Plan(_) => "the plan".to_owned(),
        FailureCause::NameTaken { is_deleted: true, .. } => format!("{} NameTaken deleted", name(&failure.address)),
        _ => format!("{} {}", name(&failure.address), variant(&failure.cause)),
    }));
    parts.extend(outlook.doubts.iter().map(|doubt| format!("{} {}", name(&doubt.address), variant(&doubt.why))));
    for removal in &outlook.removals {
        let users: Vec<_> = removal.users.iter().map(|(label, users)| format!("{label}:{}", users.join("+"))).collect();
        parts.push(format!("{} used by {}", short_address(&removal.address), users.join(" ")));
    }
    parts.extend(
        outlook.not_judged.iter().map(|it| format!("{} not judged", short_address(&it.address.parse().unwrap()))),
    );
    parts.extend(outlook.assumptions.iter().map(|it| format!("assumes {}", variant(&it.what))));
    parts.extend(outlook.notices.iter().map(|it| format!("notes {}", variant(&it.what))));
    parts.join(", ")
}

/// All that any output says of it.
fn words(outlook: &Outlook) -> String {
    let lines = [vec![apply::headline(outlook)], apply::details(outlook), apply::rulings(outlook)].concat();
    let text: Vec<_> = lines.iter().map(ToString::to_string).collect();
    format!("{}\n{}", text.join("\n"), apply::as_json(outlook.status(), &[(OWN, outlook)], &[]))
}

const OWN: StateName = StateName { source: "own", workspace: None };
