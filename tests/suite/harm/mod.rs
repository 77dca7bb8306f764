//! What a plan does to the stores, judged in memory together with their metadata.

mod destroy;
mod doubts;
mod generators;
mod ordinary;
mod overwrite;
mod re_enable;
mod scale;
mod unmanage;

use tfmend::harm::{Failure, HarmCause, Outlook};

use crate::support::{PASSWORD, Scene, short_address};

/// Each row's outlook must be just this: its status, and then `NAME what why` for all that it says.
#[track_caller]
fn judged(rows: &[(&str, Scene, &str)]) {
    let mut wrong = String::new();
    for (name, scene, expected) in rows {
        let outlook = scene.diagnosed(|_, diagnosis| diagnosis.outlook.clone());
        assert!(!words(&outlook).contains(PASSWORD), "{name}");
        let found = summary(&outlook);
        if found != *expected {
            wrong += &format!("\n{name}\n  expected {expected}\n  found    {found}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn summary(outlook: &Outlook) -> String {
    let variant = |it: &dyn std::fmt::Debug| format!("{it:?}").split([' ', '(']).next().unwrap().to_owned();
    let harms = outlook.harms.iter().map(|harm| {
        let cause = match &harm.cause {
            HarmCause::LostGenerator(generator) => format!("LostGenerator({generator})"),
            cause => format!("{cause:?}").replace(['"', '[', ']'], ""),
        };
        format!("{} {} {cause}", short_address(&harm.address), harm.kind.as_str())
    });
    let allowed = outlook.allowed.iter().map(|harm| format!("{} allowed", short_address(&harm.address)));
    let failures = outlook.failures.iter().map(|failure| match failure {
        Failure::Plan(_) => "the plan".to_owned(),
        Failure::NameTaken { address, is_deleted: true, .. } => format!("{} NameTaken deleted", short_address(address)),
        Failure::NameTaken { address, .. }
        | Failure::NoContainer { address, .. }
        | Failure::NowhereToCreate { address } => {
            format!("{} {}", short_address(address), variant(failure))
        }
    });
    let doubts = outlook.doubts.iter().map(|it| format!("{} {}", short_address(&it.address), variant(&it.why)));
    let removals = outlook.removals.iter().map(|removal| {
        let users: Vec<_> = removal.users.iter().map(|(label, users)| format!("{label}:{}", users.join("+"))).collect();
        format!("{} used by {}", short_address(&removal.address), users.join(" "))
    });
    let status = std::iter::once(outlook.status().as_str().to_owned());
    status.chain(harms).chain(allowed).chain(failures).chain(doubts).chain(removals).collect::<Vec<_>>().join(", ")
}

fn words(outlook: &Outlook) -> String {
    let harms = outlook.harms.iter().chain(&outlook.allowed).map(|it| it.says() + &it.cure("X").unwrap_or_default());
    let doubts = outlook.doubts.iter().map(|doubt| doubt.says() + &doubt.next_step("X"));
    harms.chain(doubts).chain(outlook.failures.iter().map(Failure::says)).collect()
}
