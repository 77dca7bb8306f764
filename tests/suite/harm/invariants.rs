//! What must hold for every type, action, answer and value together.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Value, json};
use tfmend::evidence::Status;
use tfmend::harm::{ApplyStatus, Outlook, Ruling};

use super::{outlook_of, summary};
use crate::support::*;

/// A type that holds a value.
struct SecretType {
    /// The instance at its first version, and as a refresh leaves it after a rotation.
    first: Item,
    rotated: Item,
    argument: &'static str,
    object: &'static str,
    /// The ids of those two versions. They are empty where the store keeps no versions.
    ids: [&'static str; 2],
    /// The arguments that name the object in a create.
    name: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Create,
    NewValue,
    Tag,
    Taint,
    Delete,
}

/// What happened to the secret since Terraform wrote it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    Nothing,
    RotatedAfterPlan,
    Rotated,
    RotatedAndRefreshed,
    OldVersionDisabled,
    RecreatedAndRefreshed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum StoreAnswer {
    NotAsked,
    Forbidden,
    Metadata(ValueAccess),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum History {
    None,
    Partial,
    Whole,
}

const STEPS: [Step; 5] = [Step::Create, Step::NewValue, Step::Tag, Step::Taint, Step::Delete];
const EVENTS: [Event; 6] = [
    Event::Nothing,
    Event::RotatedAfterPlan,
    Event::Rotated,
    Event::RotatedAndRefreshed,
    Event::OldVersionDisabled,
    Event::RecreatedAndRefreshed,
];
const FULL: StoreAnswer = StoreAnswer::Metadata(ValueAccess::Granted);
const ANSWERS: [StoreAnswer; 6] = [
    StoreAnswer::NotAsked,
    StoreAnswer::Forbidden,
    StoreAnswer::Metadata(ValueAccess::Failing),
    StoreAnswer::Metadata(ValueAccess::Refused),
    StoreAnswer::Metadata(ValueAccess::TurnedOff),
    FULL,
];
const HISTORIES: [History; 3] = [History::None, History::Partial, History::Whole];
const FIRST: &str = r#"{"host":"db1","password":"$PASSWORD"}"#;
const ROTATED: &str = r#"{"host":"db1","password":"$ROTATED"}"#;
const PLANNED: [&str; 6] =
    [FIRST, ROTATED, r#"{"host":"db2","password":"$PASSWORD"}"#, r#"{"host":"db1","password":"$NEWER"}"#, "", UNKNOWN];

#[rustfmt::skip]
fn types() -> Vec<SecretType> {
    let of = |first: Item, rotated: Item, argument, object, ids, name| SecretType { first: first.set(argument, FIRST), rotated, argument, object, ids, name };
    let generic = |ids| of(generic_secret(), generic_secret().set("data_json", ROTATED), "data_json", "kv/db", ids, json!({"path": "kv/db"}));
    vec![
        of(secret("$V1"), secret("$V2").set("value", ROTATED), "value", "$DB", ["$V1", "$V2"], json!({"name": "db", "key_vault_id": "$ARM"})),
        of(ssm_parameter(1), ssm_parameter(2).set("value", ROTATED), "value", "$SSM", ["1", "2"], json!({"name": "/app/token", "region": "us-east-1", "overwrite": true})),
        of(aws_version("$OWN1", "AWSCURRENT"), aws_version("$OWN1", "AWSPREVIOUS").set("secret_string", FIRST), "secret_string", "$ARN", ["$OWN1", "$V2"], json!({"secret_id": "$ARN"})),
        of(google_version("1"), google_version("1").set("secret_data", FIRST), "secret_data", "$GSM", ["1", "2"], json!({"secret": "$GSM"})),
        of(kv_secret("1"), kv_secret("2").set("data_json", FIRST), "data_json", "kv/data/db", ["1", "2"], json!({"mount": "kv", "name": "db"})),
        generic(["1", "2"]),
        generic(["", ""]),
    ]
}

fn staged(kind: &SecretType, step: Step, event: Event, planned: &str) -> (Scene, String) {
    let (address, [first_id, second_id]) = (kind.first.address(), kind.ids);
    let is_saved =
        matches!(event, Event::RotatedAndRefreshed | Event::OldVersionDisabled | Event::RecreatedAndRefreshed);
    let versions = match event {
        Event::Nothing => format!("{first_id}={FIRST}"),
        _ if first_id.is_empty() || event == Event::RecreatedAndRefreshed => format!("{second_id}={ROTATED}"),
        Event::OldVersionDisabled => format!("{first_id}:disabled= {second_id}={ROTATED}"),
        _ => format!("{first_id}={FIRST} {second_id}={ROTATED}"),
    };
    let sketch =
        if event == Event::Rotated && step != Step::Create { plan().finds(kind.rotated.clone()) } else { plan() };
    let value = json!({kind.argument: planned});
    let sketch = match step {
        Step::Create => {
            let mut arguments = kind.name.clone();
            arguments[kind.argument] = planned.into();
            sketch.creates(address, arguments)
        }
        Step::NewValue if address.contains("_version.") => sketch.replaces(address, value),
        Step::NewValue => sketch.updates(address, value),
        Step::Tag => sketch.updates(address, json!({"description": "new"})),
        Step::Taint => sketch.replaces_because(address, "replace_because_tainted"),
        Step::Delete => sketch.deletes(address),
    };
    let held = match step {
        // Another instance keeps the object's names known.
        Step::Create => app(kind.object, ""),
        _ if is_saved => kind.rotated.clone(),
        _ => kind.first.clone(),
    };
    (scene([held]).planned(sketch), versions)
}

fn with_evidence(kind: &SecretType, scene: &Scene, versions: &str, answer: StoreAnswer, history: History) -> Outlook {
    let scene = match answer {
        StoreAnswer::NotAsked => scene.clone(),
        StoreAnswer::Forbidden => scene.clone().cloud(kind.object, forbidden()),
        StoreAnswer::Metadata(access) => scene.clone().storing(kind.object, versions).values(access),
    };
    outlook_of(&match history {
        History::None => scene,
        History::Partial => scene.backup([kind.first.clone()]),
        History::Whole => scene.backup([kind.first.clone()]).began_with([]),
    })
}

/// Why the outlook with less evidence is not allowed beside the one with more, if so.
fn breach(less: &Outlook, more: &Outlook, has_store_answered: bool) -> Option<&'static str> {
    if less.changes.len() != 1 {
        return Some("a change has no ruling");
    }
    if matches!(less.changes[0].ruling, Ruling::NotJudged) == less.not_judged.is_empty() {
        return Some("what was not judged is not named");
    }
    if less.status() == ApplyStatus::Safe && more.status() != ApplyStatus::Safe {
        if !has_store_answered {
            return Some("a missing answer made it safe");
        }
        if less.assumptions.is_empty() {
            return Some("less evidence made it safe in silence");
        }
    }
    None
}

fn faults_of(kind: &SecretType, step: Step, event: Event, planned: &str) -> Vec<String> {
    let (scene, versions) = staged(kind, step, event, planned);
    let levels = ANSWERS.iter().flat_map(|&answer| HISTORIES.map(|history| (answer, history)));
    let outlooks: Vec<_> = levels
        .map(|(answer, history)| (answer, history, with_evidence(kind, &scene, &versions, answer, history)))
        .collect();
    let mut faults = Vec::new();
    for (answer, history, less) in &outlooks {
        let is_more = |(other, other_history, _): &&(StoreAnswer, History, _)| {
            (other == answer || *other == FULL) && *other_history as u8 >= *history as u8
        };
        for (other, other_history, more) in outlooks.iter().filter(is_more) {
            // Where the past differs too, the store's answer may not be what made the difference.
            let has_store_answered = history != other_history
                || matches!(answer, StoreAnswer::Metadata(ValueAccess::Granted | ValueAccess::TurnedOff));
            let is_cleared = less.status() == ApplyStatus::Harmful && more.status() == ApplyStatus::Safe;
            // The store can show that the plan writes the very value that is live, which was no harm to begin with.
            let writes_live_value = *answer != FULL && versions.ends_with(&format!("={planned}"));
            let cleared = (is_cleared && !writes_live_value).then_some("more evidence cleared a harm");
            faults.extend(breach(less, more, has_store_answered).or(cleared).map(|fault| {
                let (address, less, more) = (kind.first.address(), summary(less), summary(more));
                format!("{fault}: {address} {:?} {step:?} {event:?} {planned}\n  {answer:?} {history:?}: {less}\n  {other:?} {other_history:?}: {more}", kind.ids)
            }));
        }
    }
    faults
}

#[test]
fn less_evidence_is_never_milder_in_silence_and_more_clears_no_harm() {
    let (types, mut cases) = (types(), Vec::new());
    for (kind, step, event) in
        types.iter().flat_map(|kind| STEPS.into_iter().flat_map(move |step| EVENTS.map(|event| (kind, step, event))))
    {
        let values = if matches!(step, Step::Create | Step::NewValue) { &PLANNED[..] } else { &PLANNED[..1] };
        cases.extend(values.iter().map(|planned| (kind, step, event, planned)));
    }
    let first_fault =
        |&(kind, step, event, planned): &(_, _, _, &&str)| faults_of(kind, step, event, planned).into_iter().next();
    let faults: Vec<_> = cases.par_iter().filter_map(first_fault).collect();
    assert!(faults.is_empty(), "{} of {} cases:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

#[test]
fn with_all_evidence_no_rollback_is_cleared() {
    for kind in types() {
        for (event, planned) in
            EVENTS[1..].iter().flat_map(|&event| [FIRST, PLANNED[2], ""].map(|planned| (event, planned)))
        {
            let (scene, versions) = staged(&kind, Step::NewValue, event, planned);
            let outlook = with_evidence(&kind, &scene, &versions, FULL, History::Whole);
            let is_written =
                planned != FIRST || event != Event::RotatedAfterPlan || kind.first.address().contains("_version.");
            let name = (kind.first.address(), kind.ids, event, planned, summary(&outlook));
            assert!(!is_written || outlook.status() == ApplyStatus::Harmful, "{name:?}");
        }
    }
}

#[test]
fn every_change_of_every_type_has_a_ruling_and_silence_clears_none() {
    let other = |address: &str| item(address, json!({"id": "x"}));
    let kinds = [
        (vault(), Some("$KV")),
        (in_vault("key", "cmk", "$V1"), Some("$KV/keys/cmk")),
        (in_vault("certificate", "web", "$V1"), Some("$KV/certificates/web")),
        (aws_secret().set("region", "us-east-1"), Some("$ARN")),
        (aws_key(), Some("$KMS")),
        (google_secret(), Some("$GSM")),
        (google_key(), Some("$GKEY")),
        (kv_mount(), Some("kv")),
        (generator(), None),
        (other("tls_private_key.ca"), None),
        (other("azurerm_resource_group.app"), None),
        (other("unheard_of.thing"), None),
    ];
    let mut seen = BTreeSet::new();
    for (held, object) in kinds {
        let address = held.address();
        let plans = [
            plan().drops(address).creates(address, held.attributes().clone()),
            plan().updates(address, json!({"tags": {"a": "b"}})),
            plan().replaces(address, json!({"size": 2})),
            plan().replaces_because(address, "replace_because_tainted"),
            plan().deletes(address),
            plan().forgets(address),
        ];
        for sketch in plans {
            let with = |status: Option<Status>| {
                let scene = scene([held.clone()]).planned(sketch.clone());
                outlook_of(
                    &object.zip(status).into_iter().fold(scene, |scene, (object, status)| scene.cloud(object, status)),
                )
            };
            for answered in [versions(""), versions("1:disabled"), deleted(), gone()].map(Some).map(with) {
                seen.insert(answered.changes[0].ruling.as_str());
                for silent in [None, Some(forbidden())].map(with) {
                    assert_eq!(
                        breach(&silent, &answered, false),
                        None,
                        "{address}: {} / {}",
                        summary(&silent),
                        summary(&answered)
                    );
                }
            }
        }
    }
    assert_eq!(Vec::from_iter(seen), ["doubt", "failure", "harm", "harmless", "not-judged"]);
}
