//! A purged vault and its successor, across two stacks.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::*;
use crate::server::{Reply, Server};

const MOVE: &str = "fix --move kv-shop=kv-next --edit --write --yes --no-rehearse";

fn renamed(text: &str) -> String {
    spell(text).replace("kv-shop", "kv-next")
}

/// `kv-shop` is gone, and `kv-next` has its secret at these versions.
fn cloud(versions: &'static [&str]) -> Server {
    Server::azure(&["kv-shop.vault.azure.net"], move |seen| {
        let missing = |code: &str| Reply::new(404, json!({"error": {"code": code}}));
        let row = |id| json!({"id": renamed(&format!("$DB/{id}")), "attributes": {"enabled": true, "created": 1_700_000_000}});
        let successor = json!({"id": renamed("$ARM"), "name": "kv-next"});
        match seen.path.rsplit('/').next().unwrap() {
            "versions" => Reply::new(200, json!({"value": Vec::from_iter(versions.iter().map(row))})),
            "db" => missing("SecretNotFound"),
            "kv-next" => Reply::new(200, successor),
            "checkNameAvailability" => Reply::new(200, json!({"nameAvailable": true})),
            "kv-shop" => missing("ResourceNotFound"),
            "vaults" | "resources" => Reply::new(200, json!({"value": [successor]})),
            _ => Reply::new(200, json!({"value": []})),
        }
    })
}

/// `app` comes first by name, and depends on `core`.
fn estate(server: &Server) -> Desk {
    let desk = Desk::empty().connected(server);
    desk.put("core/terraform.tfstate", state_text(7, &[vault(), secret("$V1")]));
    desk.put("core/main.tf", spell(&(block(VAULT, "name = \"kv-shop\"") + &ignoring(SECRET, "value"))));
    desk.put("app/terraform.tfstate", state_text(3, &[app("$DB/$V1", "random_pet.name")]).replace(LINEAGE, "app"));
    desk.put("app/main.tf", spell(&block(APP, "setting = \"$DB/$V1\"")));
    desk
}

#[test]
fn one_command_moves_every_stack_in_the_order_of_their_dependencies() {
    let server = cloud(&["$V2"]);
    let desk = estate(&server);
    let ran = desk.run(MOVE).exits(0).says("tfmend changed 2 of 2 stacks");
    assert!(ran.out.find("== core").unwrap() < ran.out.find("== app").unwrap());
    assert_eq!(desk.read("core/terraform.tfstate"), renamed(&state_text(8, &[vault(), secret("$V2")])));
    assert!(desk.read("core/main.tf").contains("name = \"kv-next\""));
    assert_eq!(desk.read("app/main.tf"), renamed(&block(APP, "setting = \"$DB/$V2\"")));
    desk.run(MOVE).exits(0).says("tfmend changed 0 of 2 stacks");

    desk.run("undo app --yes").exits(0);
    assert!(desk.read("app/main.tf").contains("kv-shop") && desk.read("core/main.tf").contains("kv-next"));
}

#[test]
fn a_stack_that_cannot_be_read_or_written_is_named_and_the_rest_is_repaired() {
    let server = cloud(&["$V2"]);
    let desk = estate(&server);
    desk.put("broken/terraform.tfstate", "{");
    fs::set_permissions(desk.path("app/main.tf"), fs::Permissions::from_mode(0o444)).unwrap();
    let ran = desk.run(MOVE).exits(1).says("tfmend changed 1 of 3 stacks").says("Do not apply yet");
    for row in ["core    changed", "app     not changed: see its error", "broken  not changed: it could not be read"] {
        assert!(ran.out.contains(row), "{row}");
    }
}

#[test]
fn a_move_that_makes_no_sense_is_refused() {
    let server = cloud(&["$V2"]);
    for (typed, cause) in [
        ("kv-shop", "OLD=NEW"),
        ("kv-shop=$ARN", "of the same kind"),
        ("'kv-shop=kv next'", "not a valid name"),
        ("kv-other=kv-another", "kv-other"),
    ] {
        estate(&server).run(&format!("fix core --move {typed}")).refuses(cause);
    }
}

#[test]
fn the_refill_script_gives_each_value_on_standard_input_and_runs_once() {
    let server = cloud(&[]);
    let desk = estate(&server);
    desk.put("refill.sh", desk.run("fix core/terraform.tfstate --move kv-shop=kv-next --emit sh").exits(0).out);
    desk.put("bin/az", "#!/bin/sh\ncase $3 in list-versions) exec cat \"$HOME/versions\" ;; esac\necho \"$*\" >> \"$HOME/arguments\"; cat > \"$HOME/value\"\n");
    desk.put(
        "bin/terraform",
        "#!/bin/sh\ncase \"$*\" in *workspace*) echo default ;; *) cat \"$HOME/../core/terraform.tfstate\" ;; esac\n",
    );
    desk.put("home/arguments", "");
    for program in ["bin/az", "bin/terraform"] {
        fs::set_permissions(desk.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let run = || {
        let path = format!("{}:/usr/bin:/bin", desk.path("bin").display());
        Ran::of(desk.program("/bin/sh").arg(desk.path("refill.sh")).current_dir(desk.path("core")).env("PATH", path))
    };
    run().exits(0).says("Refilled kv-next/db");
    assert_eq!(desk.read("home/value"), PASSWORD);
    run().exits(1).says("has run before");
    let asked = "keyvault secret set --vault-name kv-next --name db --file /dev/stdin --encoding utf-8 --output none\n";
    assert_eq!(desk.read("home/arguments"), asked);

    desk.put("refill.sh", desk.run("fix core/terraform.tfstate --move kv-shop=kv-next --emit sh").exits(0).out);
    desk.put("home/versions", "a colleague's version\n");
    run().exits(1).says("kv-next/db has a value now");
    assert_eq!(desk.read("home/arguments"), asked);
}
