//! An apply that fails, or that cannot be judged, is never called safe.

use serde_json::json;
use tfmend::evidence::Status;

use super::judged;
use crate::support::*;

fn new_secret(name: &str) -> Sketch {
    plan().creates(KV_SECRET, json!({"mount": "kv", "name": name, "data_json": "$NEWER"}))
}

#[test]
#[rustfmt::skip]
fn a_create_that_cannot_succeed_fails() {
    let azure = || scene([vault()]).planned(plan().creates(SECRET, json!({"name": "db", "key_vault_id": "$ARM"})));
    let aws = scene([aws_secret()]).planned(plan().drops(AWS_SECRET).creates(AWS_SECRET, json!({"name": "prod/db", "region": "us-east-1"})));
    let google = || scene([]).planned(plan().creates(GOOGLE_SECRET, json!({"secret_id": "db", "project": "shop"})));
        let by_path = || plan().creates(GENERIC_SECRET, json!({"path": "kv/db", "data_json": "$NEWER"}));
    let unmounted = |plan| scene([]).planned(plan).cloud("kv/db", Status::Gone { proof: String::new(), lacks_container: true });
    judged(&[
        ("a live Azure secret", azure().cloud("$DB", versions("$V1")), "fails, secret.db NameTaken"),
        ("in a purged vault", azure().cloud("$KV", gone()), "fails, secret.db NoContainer"),
        ("an AWS secret that waits for deletion", aws.cloud("prod/db", deleted()), "fails, secret.db NameTaken deleted"),
        ("a live Google secret", google().cloud("$GSM", versions("1")), "fails, secret.db NameTaken"),
        ("silence may hide that", google().cloud("$GSM", forbidden()), "unknown, secret.db Unanswered"),
        ("a version without its secret", scene([]).planned(plan().creates(GOOGLE_VERSION, json!({"secret": "$GSM"}))).cloud("$GSM", gone()), "fails, version.db NoContainer"),
                ("nothing is mounted there", unmounted(by_path()), "fails, secret.db NowhereToCreate"),
        ("unless the plan may mount it", unmounted(by_path().creates("vault_aws_secret_backend.kv", json!({}))), "safe"),
        ("the plan itself", scene([]).planned(plan().errored()), "fails, the plan"),
        ("the plan, after it reached a harm", scene([vault()]).planned(plan().deletes(VAULT).errored()), "fails, vault.main destroy NotDeclared, the plan"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_was_not_checked_is_unknown() {
    const LATER: &str = "data.terraform_remote_state.names";
    let elsewhere = || scene([]).planned(new_secret("db").provider("vault", "address", "https://second.example/")).cloud("kv/data/db", gone());
    let deferred_vault = plan().reads_during_apply("data.azurerm_key_vault.main").creates(SECRET, json!({"name": "db", "key_vault_id": "? data.azurerm_key_vault.main.id"}));
    judged(&[
        ("no plan", scene([vault()]).cloud("$KV", versions("")), "unknown"),
        ("not asked", scene([]).planned(new_secret("db")), "unknown, v2.db Unanswered"),
        ("no permission", scene([]).planned(new_secret("db")).cloud("kv/data/db", forbidden()), "unknown, v2.db Unanswered"),
        ("a saved answer cannot free a name", scene([kv_secret("1")]).planned(new_secret("db").drops(KV_SECRET)).cloud("kv/data/db", gone()).saved_from([kv_secret("1")]), "unknown, v2.db Unanswered"),
        ("another server", elsewhere().environment("VAULT_ADDR", "https://first.example"), "unknown, v2.db Unanswered"),
        ("the same server", elsewhere().environment("VAULT_ADDR", "https://second.example"), "safe"),
        ("its vault is read during the apply", scene([]).planned(deferred_vault), "unknown, secret.db NameUnknown"),
        ("its name is read during the apply", scene([]).planned(new_secret(&format!("? {LATER}.outputs")).reads_during_apply(LATER)), "unknown, v2.db NameUnknown"),
                ("its namespace is made by the apply", scene([]).config(block(KV_SECRET, "namespace = vault_namespace.team.path_fq")).planned(plan().creates(KV_SECRET, json!({"mount": "kv", "name": "db", "namespace": UNKNOWN}))), "unknown, v2.db Unreadable"),
        ("a name that tfmend cannot ask about", scene([]).planned(new_secret("a?b#c\n")), "unknown, v2.db Unreadable"),
        ("a secret without its project", scene([]).planned(plan().creates(GOOGLE_VERSION, json!({"secret": "db", "project": UNKNOWN}))), "unknown, version.db Unreadable"),
        ("a tag sends the value again", scene([kv_secret("3")]).planned(plan().updates(KV_SECRET, json!({"cas": 3}))).storing("kv/data/db", "1=a 2=b 3=c").values(ValueAccess::Refused), "unknown, v2.db Unanswered"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_plan_tells_the_server_that_another_instance_gives() {
    const SERVER: &str = "https://vault.example";
    const UNSURE: &str = "unknown, v2.db Unanswered";
    const REMOTE: &str = "data.terraform_remote_state.base";
    const CLUSTER: &str = "hcp_vault_cluster.main";
    let remote = |url: &str| item(REMOTE, json!({"outputs": {"vault": {"url": url}}}));
    let cluster = || item(CLUSTER, json!({"id": "c", "url": SERVER}));
    let through = |address: &str, plan: Sketch| {
        let blocks = [KV_SECRET, REMOTE, CLUSTER, "data.aws_ssm_parameter.url"].map(|it| block(it, "")).join("\n");
        let config = format!("provider \"vault\" {{ address = {address} }}\n{blocks}");
        let plan = plan.provider_refers("vault", "address", address);
        scene([cluster()]).config(config).planned(plan).cloud("kv/data/db", gone()).environment("VAULT_ADDR", SERVER)
    };
    let (from_remote, from_cluster) = (&format!("{REMOTE}.outputs.vault.url"), &format!("{CLUSTER}.url"));
    let parameter = item("data.aws_ssm_parameter.url", json!({"name": "url", "value": SERVER}));
    judged(&[
        ("a data source", through(from_remote, new_secret("db").finds(remote(SERVER))), "safe"),
        ("one that gives another server than was asked", through(from_remote, new_secret("db").finds(remote("https://other.example"))), UNSURE),
        ("one that is read during the apply", through(from_remote, new_secret("db").reads_during_apply(REMOTE)), UNSURE),
        ("a resource", through(from_cluster, new_secret("db")), "safe"),
        ("one that keeps its address", through(from_cluster, new_secret("db").updates(CLUSTER, json!({"tier": "plus"}))), "safe"),
        ("one that gets a new address", through(from_cluster, new_secret("db").updates(CLUSTER, json!({"url": UNKNOWN}))), UNSURE),
        ("a plan that failed", through(from_cluster, new_secret("db").errored()), "fails, the plan, v2.db Unanswered"),
        ("a secret", through("data.aws_ssm_parameter.url.value", new_secret("db").finds(parameter)), UNSURE),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_refusal_clears_no_write() {
    let replaced = || scene([google_version("1")]).planned(plan().replaces_because(GOOGLE_VERSION, "replace_by_request"));
    let parameter = scene([ssm_parameter(2)]).planned(plan().updates(SSM_PARAMETER, json!({"value": "$NEWER"})));
    judged(&[
        ("Google", replaced().cloud("$GSM", forbidden()), "unknown, version.db Unanswered"),
        ("SSM", parameter.cloud("$SSM", forbidden()), "unknown, parameter.token Unanswered"),
    ]);
}
