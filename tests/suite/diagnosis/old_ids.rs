//! A repoint must wait for as long as the configuration leads to the earlier vault or secret.

use serde_json::json;

use crate::support::*;

const REMOTE: &str = "data.terraform_remote_state.core";

fn pieces(group: &str) -> String {
    let id =
        format!("/subscriptions/${{data.a_b.c.id}}/resourceGroups/{group}/providers/Microsoft.KeyVault/vaults/kv-shop");
    block(SECRET, &format!("key_vault_id = \"{id}\""))
}

fn moved() -> Scene {
    scene([secret("$V1")]).current("$MOVED")
}

#[test]
#[rustfmt::skip]
fn the_earlier_id_is_seen_however_it_is_put_together() {
    let remote = |id: &str| scene([item(REMOTE, json!({"outputs": {"vault": id}})), secret("$V1").after(REMOTE)]).current("$MOVED");
    let aws = |suffix| {
        let arn = format!("secret_id = \"arn:aws:secretsmanager:${{var.region}}:123456789012:secret:prod/db-{suffix}\"");
        scene([aws_version("$V1", "AWSCURRENT")]).cloud("$ARN", held_by("$REMADE", "$V2")).config(block(AWS_VERSION, &arn))
    };
    let renamed = "moved {\n  from = azurerm_key_vault.main\n  to = azurerm_key_vault.shop\n}\n".to_owned()
        + &block("azurerm_key_vault.shop", r#"resource_group_name = "rg-app""#);
    check(&[
        ("the old group among computed parts", moved().config(pieces("rg-app")), "secret.db replaced edit-config"),
        ("the new group", moved().config(pieces("rg-new")), "secret.db replaced repoint"),
        ("the old suffix", aws("AbC123"), "version.db replaced edit-config"),
        ("the new suffix", aws("XyZ789"), "version.db replaced repoint"),
        ("another state gives the old id", remote("$ARM"), "secret.db replaced none, state.core replaced apply"),
        ("another state gives the new id", remote("$MOVED"), "secret.db replaced repoint"),
        ("under a new address", scene([vault()]).current("$MOVED").config(renamed), "vault.main replaced edit-config"),
    ]);
}

#[test]
fn an_id_from_nowhere_visible_gets_a_caution() {
    let warns = |scene: Scene| {
        let cautions = scene.diagnosed(|_, diagnosis| diagnosis.findings.last().unwrap().cautions.concat());
        cautions.contains("Check where its key_vault_id comes from")
    };
    assert!(warns(moved().config(block(SECRET, "key_vault_id = var.vault"))));
    let policy =
        item("azurerm_key_vault_access_policy.ci", json!({"id": "$ARM/objectId/$UUID", "key_vault_id": "$ARM"}));
    let after_policy = scene([policy, secret("$V1").after("azurerm_key_vault_access_policy.ci")]).current("$MOVED");
    assert!(
        after_policy.diagnosed(|_, it| it.findings.iter().all(|found| found.cautions.concat().contains("comes from")))
    );
    assert!(!warns(moved().config(pieces("rg-new"))));
    assert!(!warns(scene([vault(), secret("$V1")]).current("$MOVED")));
}

#[test]
#[rustfmt::skip]
fn two_ids_do_not_show_which_is_the_later() {
    let ahead = || secret("$V1").replacing("$ARM", "$MOVED");
    let configured = |group| scene([vault(), ahead()]).config(block(VAULT, &format!("resource_group_name = \"{group}\"")));
    check(&[
        ("another state's vault", scene([ahead(), app("$KV/", SECRET)]).beside([vault()]), "secret.db unverified none"),
        ("the configuration sides with the secret", configured("rg-new"), "secret.db unverified none"),
        ("the configuration sides with the vault", configured("rg-app"), "secret.db replaced repoint"),
    ]);
    let warns = |scene: Scene| scene.diagnosed(|_, diagnosis| diagnosis.findings.last().unwrap().cautions.concat().contains("is newer"));
    assert!(warns(scene([secret("$V1"), app("$DB/$V2", VAULT)])));
    assert!(!warns(scene([refreshed(), app("$DB/$V1", VAULT)])));
    assert!(!warns(scene([app("$DB/$V1", VAULT)]).cloud("$DB", versions("$V1 $V2"))));
    assert!(!warns(scene([google_version("2"), app("$GSM/versions/1", VAULT)])));
}
