//! The JSON's `apply`. Programs rely on these fields: add to them, and change none.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::evidence::AmountRead;
use crate::harm::{ApplyStatus, Basis, Doubt, Failure, Harm, Outlook, Removal, RuledChange};
use crate::quote::sh;
use crate::render::json::{StateName, edit};

/// Over each state's name and outlook.
pub fn as_json(status: ApplyStatus, outlooks: &[(StateName, &Outlook)], unplanned: &[(StateName, String)]) -> Value {
    let each = |items: &dyn Fn(&Outlook) -> Vec<Value>| {
        let mut all = Vec::new();
        for (name, outlook) in outlooks {
            all.extend(items(outlook).into_iter().map(|item| name.added_to(item)));
        }
        all
    };
    let is_planned = !outlooks.is_empty() && outlooks.iter().all(|(_, outlook)| outlook.basis != Basis::Prediction);
    let mut doubts = each(&|it| it.doubts.iter().map(doubt).collect());
    for (name, why) in unplanned {
        doubts.push(name.added_to(json!({"address": null, "says": why, "cure": null, "allow": null})));
    }
    let read = |part: fn(AmountRead) -> usize| outlooks.iter().map(|(_, it)| part(it.read)).sum::<usize>();
    json!({
        "status": status.as_str(),
        "basis": if is_planned { "plan" } else { "prediction" },
        "harms": each(&|it| harms(it, &it.harms)),
        "allowed": each(&|it| harms(it, &it.allowed)),
        "failures": each(&|it| it.failures.iter().map(failure).collect()),
        "doubts": doubts,
        "not_judged": each(&|it| it.not_judged.iter().map(|it| json!({"address": it.address, "action": it.action})).collect()),
        "assumptions": each(&|it| it.assumptions.iter().map(|it| json!({"address": it.address, "says": it.what.says()})).collect()),
        "notices": each(&|it| it.notices.iter().map(|it| json!({"address": it.address, "says": it.what.says()})).collect()),
        "used_elsewhere": each(&|it| it.removals.iter().map(removal).collect()),
        "changes": each(&|it| it.changes.iter().map(change).collect()),
        "read": {"secrets": read(|read| read.secrets), "earlier_states": read(|read| read.earlier_states)},
    })
}

fn harms(outlook: &Outlook, harms: &[Harm]) -> Vec<Value> {
    let removals: HashMap<_, _> = outlook.removals.iter().map(|removal| (&removal.address, removal)).collect();
    let harm = |harm: &Harm| {
        json!({
            "address": harm.address,
            "harm": harm.kind.as_str(),
            "says": harm.says(),
            "fields": harm.fields,
            "cure": cure(harm.cure(true), harm.allow.as_deref()),
            "allow": harm.allow,
            "edit": harm.edits.first().map(edit),
            "edits": harm.edits.iter().map(edit).collect::<Vec<_>>(),
            "users": removals.get(&harm.address).map(|removal| users(removal)).unwrap_or_default(),
        })
    };
    harms.iter().map(harm).collect()
}

fn doubt(doubt: &Doubt) -> Value {
    let cure = cure(Some(doubt.next_step()), doubt.allow.as_deref());
    json!({"address": doubt.address, "says": doubt.says(), "cure": cure, "allow": doubt.allow})
}

fn failure(failure: &Failure) -> Value {
    let cure = cure(failure.cure(), failure.allow.as_deref());
    json!({"address": failure.shown_address(), "says": failure.says(), "cure": cure, "allow": failure.allow})
}

fn cure(unless_meant: Option<String>, entry: Option<&str>) -> Option<String> {
    let if_meant = entry.map(|entry| format!("If you mean it, add --allow {}.", sh(entry)));
    unless_meant.into_iter().chain(if_meant).reduce(|first, second| format!("{first} {second}"))
}

fn change(RuledChange { address, action, ruling }: &RuledChange) -> Value {
    json!({"address": address, "action": action.as_str(), "ruling": ruling.as_str(), "says": ruling.says()})
}

fn removal(removal: &Removal) -> Value {
    json!({"address": removal.address, "object": removal.target.to_string(), "users": users(removal)})
}

fn users(removal: &Removal) -> Vec<Value> {
    removal.users.iter().map(|(source, addresses)| json!({"source": source, "addresses": addresses})).collect()
}
