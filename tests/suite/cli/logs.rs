//! A pasted error, with none of the run around it.

use super::*;

const NEW: &str = "aws_ssm_parameter.new";

fn taken(items: &[Item], config: &str) -> Desk {
    let desk = Desk::empty();
    desk.put(STATE, state_text(3, items));
    desk.put("error.log", format!("Error: creating SSM Parameter (/new): ParameterAlreadyExists\n\n  with {NEW},\n"));
    if !config.is_empty() {
        desk.put("main.tf", config);
    }
    desk
}

fn findings(desk: &Desk) -> Vec<String> {
    summaries(&desk.on_state("scan", "--log error.log --format json").json()["findings"])
}

#[test]
fn what_already_exists_is_put_back_where_its_address_belongs() {
    let dropped = [format!("{NEW} dropped put-back")];
    assert_eq!(findings(&taken(&[], &block(NEW, ""))), dropped);
    assert_eq!(findings(&taken(&[aws_secret()], "")), dropped);
    for elsewhere in [taken(&[aws_secret()], &block(AWS_SECRET, "")), taken(&[vault()], "")] {
        elsewhere.on_state("scan", "--log error.log").exits(3).says("another state");
    }
}

#[test]
fn another_vaults_secret_is_not_imported_at_the_same_address() {
    let desk = taken(&[vault()], &block(SECRET, ""));
    let error = "Error: A resource with the ID \"https://kv-prod.vault.azure.net/secrets/db/$V1\" already exists";
    desk.put("error.log", spell(&format!("{error}\n\n  with {SECRET},\n")));
    desk.on_state("scan", "--log error.log").exits(3).says("another state");
}

#[test]
fn a_patch_file_says_that_it_lacks_the_imports() {
    taken(&[aws_secret()], "").on_state("fix", "--log error.log --emit patch").exits(0).says("lacks 1 command");
}

#[test]
fn a_quoted_address_keeps_its_key() {
    let address = format!("{SECRET}[\"a\"]");
    let desk = taken(&[secret("$V1").at(&address)], "");
    let error = "Error: Cannot import non-existent remote object\n\nWhile attempting to import an existing object to";
    desk.put("error.log", format!("{error}\n{address:?}, the provider detected that no object\n"));
    assert_eq!(findings(&desk), [format!("{address} unverified none")]);
}

#[test]
fn another_apply_is_not_called_enough_while_the_producer_is_behind() {
    let error = format!(
        "Error: Provider produced inconsistent final plan\n\nWhen expanding the plan for {APP} to include new values, \
         provider produced an invalid new value for .setting: was cty.StringVal(\"$DB/$V1\"), but now cty.StringVal(\"$DB/$V2\").\n"
    );
    for (version, advice) in [("$V1", "still has the old version"), ("$V2", "Another apply is enough")] {
        let desk = taken(&[secret(version), app("$DB/$V1", SECRET)], "");
        desk.put("error.log", spell(&error));
        desk.on_state("scan", "--log error.log --format json").exits(2).says(advice);
    }
}
