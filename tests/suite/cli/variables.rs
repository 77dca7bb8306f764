//! `--var`, `--var-file` and the environment, from the command line to the advice.

use crate::support::*;

fn desk() -> Desk {
    let desk = Desk::of(&[secret("$V1")]);
    desk.put("main.tf", format!("variable \"vault\" {{}}\n{}", block(SECRET, "key_vault_id = var.vault")));
    desk.put("old.tfvars", spell("vault = \"$ARM\""));
    desk.put("new.tfvars", spell("vault = \"$MOVED\""));
    desk
}

#[test]
fn a_repoint_waits_while_a_variable_gives_the_earlier_id() {
    let desk = desk();
    desk.put("empty.tfvars", "");
    for (environment, before, after, expected) in [
        (&[("TF_VAR_vault", "$ARM")][..], "", "", "edit-config"),
        (&[("TF_VAR_vault", "$ARM")], "", "--var-file new.tfvars", "repoint"),
        (&[], "", "--var-file new.tfvars --var vault=$ARM", "edit-config"),
        (&[], "", "--var vault=$ARM --var-file=new.tfvars", "repoint"),
        (&[], "--var-file old.tfvars", "--var-file empty.tfvars", "edit-config"),
        (&[("TF_CLI_ARGS_plan", "-no-color -var-file old.tfvars")], "", "", "edit-config"),
        (&[("TF_CLI_ARGS_plan", "-var vault=$ARM"), ("TF_CLI_ARGS", "-var-file=new.tfvars")], "", "", "repoint"),
    ] {
        let mut command = desk.command(&format!("{before} scan --format json --current $MOVED {after}"));
        let ran = Ran::of(command.envs(environment.iter().map(|(name, text)| (name, spell(text)))));
        assert_eq!(ran.json()["findings"][0]["repair"], expected, "{environment:?} {before} {after}");
    }
}

#[test]
fn the_edit_says_which_variable_to_change() {
    let desk = desk();
    Ran::of(desk.command("scan --current $MOVED").env("TF_VAR_vault", spell("$ARM"))).says("In TF_VAR_vault, replace");
}

#[test]
fn suggested_commands_repeat_the_files_and_no_value() {
    let desk = Desk::empty();
    desk.put("shop/terraform.tfstate", state_text(7, &[refreshed()]));
    desk.put("shop/main.tf", "variable \"password\" {}");
    desk.put("shop/prod.tfvars", "");
    let flags = format!("shop --var-file prod.tfvars --var password={PASSWORD}");
    desk.run(&format!("scan {flags}")).says("--var-file prod.tfvars --var password=<VALUE>");
    for format in ["sh", "pwsh", "hcl", "markdown"] {
        let ran = desk.run(&format!("fix {flags} --emit {format}")).exits(0);
        ran.says("TF_VAR_password").says("tfmend guard --var-file prod.tfvars --var password=<VALUE>");
    }
}

#[test]
fn bad_ones_are_refused_without_their_value() {
    let desk = desk();
    for typed in [PASSWORD.to_owned(), format!("={PASSWORD}"), format!("'a b={PASSWORD}'")] {
        desk.run(&format!("scan --var {typed}")).refuses("write it as --var NAME=VALUE");
    }
    desk.run("scan --var-file absent.tfvars").refuses("--var-file absent.tfvars");
    desk.run("scan --var-file .").refuses("it is not an ordinary file");
}
