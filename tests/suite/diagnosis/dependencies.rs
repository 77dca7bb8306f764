//! A put-back brings what the instance is computed from.

use serde_json::json;
use tfmend::diagnosis::Repair;
use tfmend::repair::Selection;

use crate::support::*;

fn fed() -> Item {
    secret("$V1").after(GENERATOR)
}

fn after_losing(kept: &[Item], lost: &[Item]) -> Scene {
    scene(kept).previous(state_text(6, &[kept, lost].concat()))
}

fn addresses_after(scene: &Scene, named: Option<&str>) -> Result<String, String> {
    let named = named.iter().map(|selector| (Repair::PutBack, selector.parse().unwrap())).collect();
    let (_, after) = scene.repaired(&Selection { named, ..Selection::default() })?;
    let mut addresses = Vec::from_iter(after.iter().flat_map(|state| state.addresses()).map(|it| short_address(&it)));
    addresses.sort();
    Ok(addresses.join(" "))
}

#[test]
#[rustfmt::skip]
fn what_a_secret_or_key_is_computed_from_comes_back() {
    let both = || block(SECRET, "value = random_password.db.result") + &block(GENERATOR, "");
    let ring = item("google_kms_key_ring.main", json!({"id": "projects/shop/locations/eu/keyRings/main"}));
    let keyed = |item: Item, key: usize| item.clone().at(&format!("{}[{key}]", item.address()));
    check(&[
        ("both left", after_losing(&[], &[fed(), generator()]).config(both()), "secret.db dropped put-back, password.db dropped put-back"),
        ("the generator alone", after_losing(&[fed()], &[generator()]).config(both()), "password.db dropped put-back"),
        ("a key ring", after_losing(&[google_key().after("google_kms_key_ring.main")], &[ring]), "ring.main dropped put-back"),
        ("only the secret's own key", after_losing(&[keyed(fed(), 1)], &[keyed(generator(), 0), keyed(generator(), 1)]), "password.db[1] dropped put-back"),
        ("no longer declared", after_losing(&[fed()], &[generator()]).config(block(SECRET, "")), ""),
        ("the plan does not create it", after_losing(&[fed()], &[generator()]).config(both()).planned(plan()), ""),
        ("it was tainted", after_losing(&[fed()], &[generator().with("status", "tainted")]).config(both()), ""),
        ("no secret needs it, and it is declared", after_losing(&[secret("$V1")], &[generator()]).config(both()), "password.db dropped put-back"),
        ("no secret needs it, and there is no configuration", after_losing(&[secret("$V1")], &[generator()]), ""),
    ]);
    let lost = after_losing(&[], &[fed(), generator()]).config(both());
    assert_eq!(addresses_after(&lost, Some(SECRET)).unwrap(), "password.db secret.db");
}

#[test]
fn any_declared_instance_of_the_snapshot_can_be_put_back_by_name() {
    let lost = || after_losing(&[vault()], &[app("a", VAULT)]);
    let declared = lost().config(block(APP, ""));
    assert_eq!(addresses_after(&declared, None).unwrap(), "data.app vault.main");
    assert_eq!(addresses_after(&lost(), None).unwrap(), "");
    assert_eq!(addresses_after(&lost(), Some(APP)).unwrap(), "data.app vault.main");
    let refusal = addresses_after(&lost().config(block(VAULT, "")), Some(APP)).unwrap_err();
    assert!(refusal.starts_with("nothing under terraform_data.app can be put back"), "{refusal}");
}
