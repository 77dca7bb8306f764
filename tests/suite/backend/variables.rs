//! Variables reach the state commands only where those need them, and never as arguments.

use tfmend::backend::Binary;
use tfmend::config::Assignment;

use super::*;

/// The options that `state pull`, `state push` and `workspace list` got from their environment.
fn options(binary: Binary, configuration: &str) -> [Option<Vec<String>>; 3] {
    let mut site = Site::remote();
    site.put("shop/more.tf", configuration);
    site.put("shop/prod.tfvars", "");
    site.access.binary = Some(binary);
    site.access.variables = vec![Assignment::Value { name: "key".into(), text: format!("{SECRET} 'é'\tx") }];
    site.access.plan_arguments = vec!["-var-file".into(), "prod.tfvars".into()];
    site.forget_first().unwrap();
    site.open("shop").workspaces().unwrap();
    assert!(!site.log().concat().contains(SECRET));
    [("pull", "state_pull"), ("push", "state_push"), ("list", "workspace_list")].map(|(step, name)| {
        let environment = site.text(&format!("backend/{step}.env")).replace(site.root.to_str().unwrap(), "");
        shlex::split(environment.lines().find_map(|line| line.strip_prefix(&format!("TF_CLI_ARGS_{name}=")))?)
    })
}

#[test]
fn they_are_passed_where_the_state_depends_on_them() {
    let both = || Some(vec![format!("-var=key={SECRET} 'é'\tx"), "-var-file=/shop/prod.tfvars".to_owned()]);
    let encryption = "terraform {\n encryption {\n key_provider \"pbkdf2\" \"k\" { passphrase = var.key }\n }\n}";
    assert_eq!(options(Binary::Tofu, encryption), [both(), both(), both()]);
    assert_eq!(options(Binary::Terraform, "module \"m\" { source = var.key }"), [both(), both(), None]);
    assert_eq!(options(Binary::Tofu, "variable \"key\" {}"), [None, None, None]);
}
