//! The shell script's guards, against a stand-in for Terraform.

use std::fs;

use super::hostile;
use crate::cli::live::aws_deleting;
use crate::support::*;

fn scripted(desk: Desk) -> Desk {
    // A function, as a program that was just written can be refused while another thread forks.
    let script = desk.on_state("fix", "--emit sh").exits(0).out;
    desk.put("stand-in.sh", include_str!("terraform.sh"));
    desk.put("repair.sh", format!("terraform() {{ sh stand-in.sh \"$@\"; }}\n{script}"));
    desk
}

fn run(desk: &Desk, variables: &[(&str, &str)]) -> Ran {
    Ran::of(desk.program("/bin/sh").arg("repair.sh").env("PATH", "/usr/bin:/bin").envs(variables.iter().copied()))
}

#[test]
fn it_backs_up_removes_and_imports_once_whatever_the_key() {
    let desk = scripted(hostile::desk());
    let before = desk.read(STATE);
    run(&desk, &[("TF_CLI_ARGS_state_rm", "-state=elsewhere")]).exits(0);
    run(&desk, &[]).exits(1).says("has run already");
    let calls =
        format!("state\nrm\n-lock-timeout=60s\n{0}\nimport\n-lock-timeout=60s\n{0}\n$DB/$V2\n", hostile::address());
    assert_eq!((desk.read("calls"), desk.path("pwned").exists()), (spell(&calls), false));
    let backups: Vec<_> = fs::read_dir(desk.path("home/script-backups")).unwrap().flatten().collect();
    assert_eq!((backups.len(), fs::read_to_string(backups[0].path()).unwrap()), (1, before));
}

#[test]
fn it_stops_before_any_change_if_something_is_off() {
    let same = state_text(7, &[refreshed()]);
    for (state, variable, why) in [
        (state_text(70, &[refreshed()]), ("UNUSED", ""), "it has moved"),
        (same.replace(LINEAGE, "other"), ("UNUSED", ""), "another directory"),
        (same.clone(), ("WORKSPACE", "staging"), "workspace"),
        (same.clone(), ("NO_VARIABLE", "1"), "An import would fail"),
    ] {
        let desk = scripted(Desk::of(&[refreshed()]));
        desk.put(STATE, state);
        run(&desk, &[variable]).exits(1).says(why).says("The state was not touched.");
        assert!(!desk.path("calls").exists());
    }
}

#[test]
fn a_failed_import_leaves_the_commands_that_remain() {
    let ran = run(&scripted(Desk::of(&[refreshed()])), &[("FORBIDDEN", "1")]).exits(1).says("do not apply");
    let left = ran.err.split_once("Still to run:\n").unwrap().1;
    assert_eq!(left, spell(&format!("  terraform import -lock-timeout=60s {SECRET} $DB/$V2\n")));
}

#[test]
fn a_failed_recovery_stops_it_and_says_so() {
    let server = aws_deleting();
    let desk = Desk::of(&[aws_secret()]).connected(&server);
    let script = desk.on_state("fix", "--live --emit sh").exits(0).out;
    for status in [0, 254] {
        desk.put("repair.sh", format!("aws() {{ return {status}; }}\n{script}"));
        let ran = run(&desk, &[]).exits(status);
        assert_eq!(ran.err.contains("The recovery failed. The state was not touched."), status != 0);
        assert_eq!(ran.out.contains("tfmend guard"), status == 0);
    }
}

#[test]
fn it_names_the_variable_files_and_requires_the_values() {
    let desk = Desk::of(&[refreshed()]);
    desk.put("main.tf", "variable \"password\" {}");
    desk.put("my prod.tfvars", "");
    let flags = format!("--emit sh --var-file 'my prod.tfvars' --var password={PASSWORD}");
    let script = desk.on_state("fix", &flags).exits(0).out;
    desk.put("stand-in.sh", include_str!("terraform.sh"));
    desk.put("repair.sh", format!("terraform() {{ sh stand-in.sh \"$@\"; }}\n{script}"));
    run(&desk, &[]).exits(1).says("Set TF_VAR_password first. The state was not touched.");
    run(&desk, &[("TF_VAR_password", PASSWORD)]).exits(0);
    let import = format!("import\n-var-file=my prod.tfvars\n-lock-timeout=60s\n{SECRET}\n$DB/$V2\n");
    assert_eq!(desk.read("calls"), spell(&format!("state\nrm\n-lock-timeout=60s\n{SECRET}\n{import}")));
}

#[test]
fn many_addresses_are_removed_in_commands_that_fit_any_system() {
    let name = |number| format!("{}{number}", "long-".repeat(20));
    let items: Vec<_> = (0..600).map(|number| in_vault("secret", &name(number), "$V1")).collect();
    let script = Desk::of(&items).on_state("fix", "--gone kv-shop --emit sh").exits(0).out.replace("\\\n", "");
    let removals: Vec<_> = script.lines().filter(|line| line.starts_with("tf state rm")).collect();
    // Windows allows 32,767 characters.
    assert!(removals.iter().all(|line| line.len() < 32_000));
    assert_eq!(removals.concat().matches("azurerm_key_vault_secret.").count(), 600);
}
