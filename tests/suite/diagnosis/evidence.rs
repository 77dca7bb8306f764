use tfmend::evidence::Statement;
use tfmend::stores::Inventory;

use crate::support::*;

#[test]
#[rustfmt::skip]
fn the_cloud_overrules_the_operator_where_it_answers() {
    let shop = || scene([vault(), secret("$V1")]);
    check(&[
        ("a bare name", shop().gone("KV-Shop"), "vault.main gone forget, secret.db gone forget"),
        ("one secret", shop().gone("@Microsoft.KeyVault(SecretUri=$DB/)"), "secret.db gone forget"),
        ("a newer version", shop().current("$DB/$V2"), "secret.db outdated repoint"),
        ("a new id", shop().current("$MOVED"), "vault.main replaced repoint, secret.db replaced repoint"),
        ("the vault is there", shop().gone("kv-shop").cloud("$KV", held_by("$ARM", "")), ""),
        ("the vault can be recovered", shop().gone("kv-shop").cloud("$KV", deleted()), "vault.main recoverable recover, secret.db recoverable recover"),
        ("the version is current", shop().current("$DB/$V2").cloud("$DB", versions("$V1")), ""),
        ("the cloud does not say", shop().gone("$DB").cloud("$DB", forbidden()), "secret.db gone forget"),
    ]);
}

#[test]
fn a_slip_does_not_widen_what_is_gone() {
    let inventory = Inventory::of(&parsed(&state_text(1, &[secret("$V1"), google_version("1"), aws_secret()])));
    let slips = ["$KV/secret/db", "$KV/secrets/db_old", "$ARM/objectId/$UUID", "$GSM/versions/latest", "$ARN|b2b2"];
    let more = ["$KV\\secrets\\db", "$DB/a1a1", "$DB $ARN"];
    let succeeded = ["$DB/$V2", "$MOVED", "$REMADE"];
    for typed in [&slips[..], &more, &succeeded].concat() {
        assert!(Statement::gone(&spell(typed), &inventory).is_err(), "{typed}");
    }
    for typed in ["$KV/", "'$ARM'", "$DB/$V1", "$GSM", "$GSM/versions/1", "$ARN"] {
        assert!(matches!(Statement::gone(&spell(typed), &inventory), Ok(Some(_))), "{typed}");
    }
    for (spaced, meant) in [("$KV /secrets/db", "$DB"), ("$KV/secrets/\r\n db", "$DB"), ("$ARN | $V1", "$ARN|$V1")] {
        let gone = |typed| Statement::gone(&spell(typed), &inventory).unwrap().unwrap();
        assert_eq!(gone(spaced), gone(meant));
    }
    assert!(Statement::current(&spell("$ARN|AWSCURRENT"), &inventory).is_err());
}

#[test]
#[rustfmt::skip]
fn saved_evidence_gives_way_to_a_later_state() {
    let then = || [vault(), secret("$V1"), app("$DB/$V1", SECRET)];
    let rotated = |now: Vec<Item>| scene(now).saved_from(then()).cloud("$KV", held_by("$ARM", "")).cloud("$DB", versions("$V1 $V2"));
    let aws = scene([aws_version("$V1", "AWSPREVIOUS")]).saved_from([aws_version("$V1", "AWSCURRENT")]).cloud("$ARN", held_by("$ARN", "$V1"));
    check(&[
        ("the same state", rotated(then().into()), "secret.db outdated repoint, data.app outdated apply"),
        ("the operator knows a later version", rotated(vec![secret("$V2")]).current("$DB/$V3"), "secret.db outdated repoint"),
        ("the operator names one that it knew", rotated(vec![secret("$V2")]).current("$DB/$V1"), ""),
        ("repaired since", rotated(vec![secret("$V2")]), ""),
        ("rotated again since", rotated(vec![secret("$V3")]), ""),
        ("a consumer has fallen behind since", rotated(vec![secret("$V3"), app("$DB/$V2", SECRET)]), "data.app outdated apply"),
        ("the vault was purged", scene(then()).saved_from(then()).cloud("$KV", gone()), "vault.main gone forget, secret.db gone forget, data.app gone apply"),
        ("the vault was deleted", scene(then()).saved_from(then()).cloud("$KV", deleted()), "vault.main recoverable recover, secret.db recoverable recover, data.app recoverable none"),
        ("the vault was made again since", scene([vault(), secret("$V2")]).saved_from(then()).cloud("$KV", gone()), ""),
        ("a refresh has seen a rotation since", aws, "version.db outdated edit-config"),
    ]);
    rotated(vec![secret("$V1")]).current("$DB/$V3").assert_becomes(&[secret("$V3")]);
    rotated(vec![secret("$V1").set("version", "$V3")]).assert_becomes(&[secret("$V3")]);
}
