//! What the runbook says, and how it quotes.

use tfmend::quote::markdown;

use crate::cli::live;
use crate::support::*;

#[test]
fn what_a_message_has_in_backticks_is_one_code_span() {
    assert_eq!(markdown("Run `tfmend fix --from`, then `x`."), "Run `tfmend fix --from`, then `x`.");
    assert_eq!(markdown("add `value` to ignore_changes"), "add `value` to `ignore_changes`");
    assert_eq!(markdown("2 to replace (a.one, a.two)."), "2 to replace (`a.one`, `a.two`).");
    assert_eq!(markdown("`a`<b> `"), "`` `a`<b> `` `` ` ``");
}

#[test]
fn a_change_that_only_tfmend_can_make_is_not_said_to_be_in_a_script() {
    let desk = Desk::of(&[vault(), secret("$V1")]);
    let flags = format!("--rename {SECRET}=azurerm_key_vault_secret.other --emit");
    let runbook = desk.on_state("fix", &format!("{flags} markdown")).exits(0).says("Use tfmend to ").out;
    assert!(!runbook.contains("script") && !runbook.contains("`` "), "{runbook}");
    desk.on_state("fix", &format!("{flags} sh")).says("This script runs `tfmend fix --from` to ");
}

#[test]
fn a_finding_says_what_happens_without_the_edit() {
    let server = live::azure(&["$V1", "$V2"]);
    let desk = Desk::of(&[vault(), app("$DB/$V1", VAULT)]).connected(&server);
    desk.put("main.tf", spell(&(block(VAULT, "") + &block(APP, "setting = \"$DB/$V1\""))));
    let runbook = desk.run("fix --live --edit --emit markdown --no-rehearse").says("## Edits, to be made first");
    let runbook = runbook.says("If you do nothing: No apply changes it").says("holds only after the edits");
    assert!(!runbook.out.contains("The next apply gives it the new reference"));
}
