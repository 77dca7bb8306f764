//! The provider's errors.

use super::*;

#[test]
#[rustfmt::skip]
fn each_error_is_explained_and_none_proves_a_deletion() {
    let rows = [
        (r#"Failed to update secret: secrets "db" not found"#, "kubectl get secrets --namespace=shop"),
        (r#"namespaces "shop" not found"#, "create the namespace again"),
        (r#"secrets "db" is forbidden: unable to create new content in namespace shop because it is being terminated"#, "is being deleted"),
        (r#"The Secret "db" does not exist"#, "only writes keys"),
        (r#"Failed to update secret: Secret "db" is invalid: data: Forbidden: field is immutable when `immutable` is set"#, "live data is unchanged"),
        (r#"Another client is managing a field Terraform tried to update. Set 'force' to true to override: Apply failed with 1 conflict: conflict with "kubectl-patch" using v1: .data.password"#, "Do not set force"),
        (r#"secrets "db" is forbidden: User "ci" cannot get resource "secrets" in API group "" in the namespace "shop""#, "auth can-i"),
        (r#"Get "http://localhost/api/v1/namespaces/shop/secrets/db": dial tcp [::1]:80: connect: connection refused"#, "KUBE_CONFIG_PATH"),
    ];
    let desk = Desk::of(&[namespace(), secret("$PASSWORD")]);
    for (error, advice) in rows {
        desk.put("error.log", format!("Error: {error}\n\n  with {SECRET},\n  on main.tf line 1\n"));
        let said = desk.on_state("scan", "--log error.log").out;
        assert!(Vec::from_iter(said.split_whitespace()).join(" ").contains(advice), "{error}");
        assert!(desk.findings("--log error.log").iter().all(|finding| finding.ends_with("unverified none")));
    }
}

#[test]
fn a_secret_that_exists_already_is_imported_by_namespace_and_name() {
    let desk = Desk::of(&[namespace()]);
    desk.put(
        "main.tf",
        "resource \"kubernetes_secret_v1\" \"db\" {\nmetadata {\nname = \"db\"\nnamespace = \"shop\"\n}\n}\n",
    );
    desk.put("error.log", format!("Error: secrets \"db\" already exists\n\n  with {SECRET},\n  on main.tf line 1\n"));
    desk.on_state("scan", "--log error.log --config .").says("shop/db");
}
