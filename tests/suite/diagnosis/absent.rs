//! What is declared, is not in the state, and may be in the store.

use serde_json::json;
use tfmend::diagnosis::Remedy;

use crate::support::*;

const IN_VAULT: &str = "name = \"db\"\nkey_vault_id = azurerm_key_vault.main.id\n";

fn declared(rest: &str) -> Scene {
    scene([vault()]).config(block(VAULT, "") + &block(SECRET, &format!("{IN_VAULT}{rest}")))
}

fn import_id(scene: Scene) -> String {
    scene.diagnosed(|_, diagnosis| {
        let mut actions = diagnosis.findings.iter().flat_map(|finding| &finding.choices).map(|choice| &choice.remedy);
        actions.find_map(|it| if let Remedy::Import(id) = it { Some(id.to_string()) } else { None }).unwrap_or_default()
    })
}

/// Each finding's address, kind and recommended repair.
fn found(scene: Scene) -> String {
    scene.diagnosed(|_, diagnosis| {
        let lines = diagnosis.findings.iter();
        Vec::from_iter(
            lines.map(|it| format!("{} {} {}", it.address, it.kind.as_str(), it.recommended().repair.as_str())),
        )
        .join(", ")
    })
}

#[test]
#[rustfmt::skip]
fn a_live_object_is_dropped_without_any_snapshot() {
    let ignored = || declared("value = \"$PASSWORD\"\nlifecycle { ignore_changes = [value] }");
    let kv = |provider: &str| scene([]).config(block(KV_SECRET, "mount = \"kv\"\nname = \"db\"\ndata_json = \"$PASSWORD\"") + provider).cloud("kv/data/db", versions("1"));
    let by_plan = scene([vault()]).planned(plan().creates("azurerm_key_vault_key.cmk", json!({"name": "cmk", "key_vault_id": "$ARM"})));
    for (name, scene, expected) in [
        ("live", ignored().cloud("$DB", versions("$V1 $V2")), "azurerm_key_vault_secret.db dropped put-back"),
        ("rotated, and the value is enforced", declared("value = \"$PASSWORD\"").cloud("$DB", versions("$V1 $V2")), "azurerm_key_vault_secret.db dropped edit-config"),
        ("deleted", ignored().cloud("$DB", deleted()), "azurerm_key_vault_secret.db recoverable recover"),
        ("new", ignored().cloud("$DB", gone()), ""),
        ("no permission", ignored().cloud("$DB", forbidden()), ""),
        ("another state has it", ignored().cloud("$DB", versions("$V1")).beside([secret("$V1")]), ""),
        ("only the plan declares it", by_plan.cloud("$KV/keys/cmk", versions("$V1")), "azurerm_key_vault_key.cmk dropped put-back"),
        ("Vault never reads the value back", kv(""), "vault_kv_secret_v2.db dropped edit-config"),
        ("on another server", kv("provider \"vault\" {\naddress = \"https://second.example\"\n}\n"), ""),
    ] {
        assert_eq!(found(scene), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn it_is_imported_by_the_live_id_and_only_where_that_is_safe() {
    let aws = scene([]).config(block(AWS_SECRET, "name = \"prod/db\"")).environment("AWS_REGION", "us-east-1");
    let google = |rest: &str| scene([]).config(block(GOOGLE_VERSION, &format!("secret = \"$GSM\"\n{rest}"))).cloud("$GSM", versions("1 2"));
    for (name, scene, expected) in [
        ("Azure", declared("").cloud("$DB", versions("$V1 $V2")), "$DB/$V2"),
        ("AWS, in the environment's region", aws.cloud("prod/db", held_by("$ARN", "$V1")), "$ARN"),
        ("Google", google(""), "$GSM/versions/2"),
        ("write-only", declared("value_wo_version = 1").cloud("$DB", versions("$V1")), ""),
        ("base64", google("is_secret_data_base64 = true"), ""),
        ("one of several versions", google("count = 2"), ""),
    ] {
        assert_eq!(import_id(scene), spell(expected), "{name}");
    }
}

#[test]
fn a_key_is_imported_with_its_key_ring() {
    let ring = block("google_kms_key_ring.main", "name = \"main\"\nlocation = \"eu\"");
    let key = block(GOOGLE_KEY, "name = \"data\"\nkey_ring = google_kms_key_ring.main.id");
    let scene = scene([]).config(ring + &key).environment("GOOGLE_PROJECT", "shop").cloud("$GKEY", versions("1"));
    let parents = scene.diagnosed(|_, diagnosis| diagnosis.findings[0].parents_to_import.clone());
    assert_eq!(
        parents,
        [("google_kms_key_ring.main".parse().unwrap(), "projects/shop/locations/eu/keyRings/main".into())]
    );
}

#[test]
fn instances_that_cannot_be_listed_are_named() {
    let notes = declared("for_each = data.external.names.result").diagnosed(|_, diagnosis| diagnosis.notes.concat());
    assert!(notes.starts_with("The configuration has azurerm_key_vault_secret.db, and the state does not."), "{notes}");
}

#[test]
fn a_log_and_the_cloud_give_one_finding() {
    let log = "Error: A resource with the ID \"$DB/$V1\" already exists - to be managed via Terraform this resource \
               needs to be imported into the State.\n\n  with azurerm_key_vault_secret.db,\n";
    let scene = declared("lifecycle { ignore_changes = [value] }").log(log).cloud("$DB", versions("$V1"));
    assert_eq!(found(scene), "azurerm_key_vault_secret.db dropped put-back");
}

#[test]
fn what_a_complete_plan_does_not_create_is_not_absent() {
    let count = |scene: Scene| scene.diagnosed(|case, _| case.evidence.absent.named.len());
    let plans = [None, Some(plan().errored()), Some(plan())];
    assert_eq!(plans.map(|plan| count(plan.into_iter().fold(declared(""), Scene::planned))), [1, 1, 0]);
}
