use tfmend::evidence::{Presence, Status};

use crate::support::*;

#[test]
#[rustfmt::skip]
fn an_import_that_would_fail_is_known_beforehand() {
    let rotated = |items: &[Item]| scene(items).cloud("$DB", versions("$V1 $V2"));
    let hidden = Status::Present(Presence { is_unlisted: true, ..Presence::default() });
    let elsewhere = "/subscriptions/22222222-2222-4222-8222-222222222222/resourceGroups/rg-app/providers/Microsoft.KeyVault/vaults/kv-shop";
    let reader = in_vault("secret", "api", "$V1").at("data.azurerm_key_vault_secret.api");
    let aws = |body| scene([aws_version("$V1", "AWSPREVIOUS")]).config(block(AWS_VERSION, body));
    for (scene, address, why) in [
        (rotated(&[secret("$V1")]), SECRET, None),
        (rotated(&[secret("$V1")]).cloud("$KV", held_by("$MOVED", "")), SECRET, None),
        (rotated(&[secret("$V1")]).cloud("$KV", held_by(elsewhere, "")), SECRET, Some("subscription")),
        (rotated(&[secret("$V1")]).cloud("$KV", hidden), SECRET, Some("list")),
        (rotated(&[secret("$V1"), reader]).cloud("$KV/secrets/api", gone()), SECRET, Some("data sources")),
        (scene([secret("$V1")]).cloud("$DB", versions("$V1 $V2 $V3:disabled")), SECRET, Some("disabled")),
        (rotated(&[secret("$V1")]).config(format!("moved {{\nfrom = {SECRET}\nto = {SECRET}[0]\n}}\n")), SECRET, Some("moved block")),
        (rotated(&[secret("$V1")]).config(block(SECRET, "count = 1")), SECRET, Some("count")),
        (aws("secret_string_wo = var.password"), AWS_VERSION, Some("write-only")),
        (aws(""), AWS_VERSION, None),
        (aws("region = \"eu-west-1\""), AWS_VERSION, Some("region")),
    ] {
        let found = scene.diagnosed(|_, diagnosis| diagnosis.findings.iter().find(|it| it.address == address).unwrap().import_fails);
        assert!(found.zip(why).map_or(found == why, |(found, why)| found.contains(why)), "{found:?}, not {why:?}");
    }
}
