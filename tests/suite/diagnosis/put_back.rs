use crate::support::*;

fn dropped(earlier: Item) -> Scene {
    scene([vault()]).previous(state_text(6, &[vault(), earlier]))
}

#[test]
#[rustfmt::skip]
fn only_what_is_still_declared_is_put_back() {
    let declared = |scene: Scene| scene.config(ignoring(SECRET, "value"));
    let lost = || dropped(secret("$V1"));
    let backup = |serial| state_text(serial, &[vault(), secret("$V1")]);
    check(&[
        ("declared", declared(lost()), "secret.db dropped put-back"),
        ("its consumer is no finding", declared(scene([app("$DB/$V1", SECRET)]).previous(state_text(6, &[secret("$V1")]))).cloud("$DB", versions("$V1 $V2")), "secret.db dropped put-back"),
        ("removed on purpose", lost().config(block(VAULT, "")), ""),
        ("its key was removed on purpose", dropped(secret("$V1").at("azurerm_key_vault_secret.db[1]")).config(block(SECRET, "count = 1")), ""),
        ("count was added", lost().config(block(SECRET, "count = 1")), "secret.db dropped put-back"),
        ("its new address is taken", declared(scene([in_vault("secret", "api", "$V1").at(SECRET)])).previous(state_text(6, &[secret("$V1").at("azurerm_key_vault_secret.db[0]")])), ""),
        ("no configuration", lost(), "secret.db dropped none"),
        ("moved", scene([vault(), secret("$V1").at("module.app.azurerm_key_vault_secret.db")]).previous(backup(6)), ""),
        ("another lineage", declared(scene([vault()])).previous(backup(6).replace(LINEAGE, "other")), ""),
        ("a newer serial", declared(scene([vault()])).previous(backup(8)), ""),
        ("purged since", declared(lost()).cloud("$DB", gone()), ""),
        ("deleted since", declared(lost()).cloud("$DB", deleted()), "secret.db recoverable recover"),
        ("rotated since, value enforced", lost().config(enforcing(SECRET, "value")).cloud("$DB", versions("$V1 $V2")), "secret.db dropped edit-config"),
        ("it was tainted", declared(dropped(secret("$V1").with("status", "tainted"))), "secret.db dropped none"),
    ]);
    declared(lost()).assert_becomes(&[vault(), secret("$V1")]);
    declared(lost()).cloud("$DB", versions("$V1 $V2")).assert_becomes(&[vault(), secret("$V2")]);
}

#[test]
fn a_snapshot_that_is_not_used_says_why() {
    for (text, why) in
        [(state_text(8, &[]), "newer serial"), (state_text(6, &[]).replace(LINEAGE, "x"), "another lineage")]
    {
        let notes = scene([vault()]).previous(text).diagnosed(|_, diagnosis| diagnosis.notes.concat());
        assert!(notes.contains(why), "{notes}");
    }
}

#[test]
fn a_version_that_terraform_was_replacing_is_not_put_back() {
    let signer = |id| item("acme_certificate.web", serde_json::json!({"id": id}));
    let version = aws_version("$V1", "AWSCURRENT").after("acme_certificate.web");
    let earlier = state_text(6, &[signer("first"), aws_secret(), version]);
    let now = |id| scene([signer(id), aws_secret()]).previous(earlier.clone());
    let count = |scene: Scene| scene.diagnosed(|_, diagnosis| diagnosis.findings.len());
    assert_eq!((count(now("first")), count(now("renewed"))), (1, 0));
}

#[test]
fn a_repair_that_leads_back_is_offered_and_not_recommended() {
    use tfmend::diagnosis::Diagnosis;
    let declared = |scene: Scene| scene.config(ignoring(SECRET, "value"));
    let holding = |version, cloud| declared(scene([vault(), secret(version)])).cloud("$DB", cloud);
    let repairs = |now: Scene, afterwards: Scene| {
        let mut diagnosis = now.diagnosed(|_, it| Diagnosis { findings: it.findings.clone(), ..Default::default() });
        afterwards.diagnosed(|_, afterwards| diagnosis.withhold_circles(afterwards));
        Vec::from_iter(diagnosis.findings[0].choices.iter().take(2).map(|choice| choice.repair.as_str())).join(" ")
    };
    let (purged, lost) = (|| holding("$V1", gone()), || declared(dropped(secret("$V1"))));
    let rotated = || holding("$V1", versions("$V1 $V2"));
    assert_eq!(repairs(purged(), lost()), "none forget");
    assert_eq!(repairs(lost(), purged()), "none put-back");
    assert_eq!(repairs(rotated(), holding("$V2", versions("$V2 $V1"))), "none repoint");
    assert!(repairs(purged(), scene([vault()])).starts_with("forget"));
    assert!(repairs(rotated(), holding("$V2", versions("$V1 $V2 $V3"))).starts_with("repoint"));
}
