use tfmend::config::ProviderArgument::{Absent, Known, Unknown};
use tfmend::stores::Store;

use super::*;

#[test]
fn a_resources_provider_is_followed_up_through_its_modules() {
    let main = r#"
        variable "second" { default = "https://second" }
        variable "open" {}
        provider "vault" { address = "https://first" }
        provider "vault" {
          alias     = "second"
          address   = var.second
          namespace = var.open
        }
        resource "vault_mount" "plain" {}
        resource "vault_mount" "aliased" { provider = vault.second }
        resource "aws_kms_key" "unconfigured" {}
        module "inherits" { source = "./m" }
        module "passed" {
          source    = "./m"
          providers = { vault = vault.second, vault.inner = vault }
        }
    "#;
    let inner = r#"{"resource": {"vault_mount": {"plain": {}, "aliased": {"provider": "vault.inner"}}}}"#;
    let config = read(&[("main.tf", main), ("m/main.tf.json", inner)]);
    let (first, second) = (Known("https://first".into()), Known("https://second".into()));
    for (address, argument, expected) in [
        ("vault_mount.plain", "address", &first),
        ("vault_mount.plain", "namespace", &Absent),
        ("vault_mount.aliased", "address", &second),
        ("vault_mount.aliased", "namespace", &Unknown),
        ("aws_kms_key.unconfigured", "region", &Absent),
        ("module.inherits.vault_mount.plain", "address", &first),
        ("module.inherits.vault_mount.aliased", "address", &Unknown),
        ("module.passed.vault_mount.plain", "address", &second),
        ("module.passed.vault_mount.aliased", "address", &first),
    ] {
        assert_eq!(&block(&config, address).provider_argument(argument), expected, "{address} {argument}");
    }
    assert_eq!(block(&config, "vault_mount.aliased").provider(Store::Vault).unwrap().to_string(), "vault.second");
    assert_eq!(block(&config, "vault_mount.plain").provider(Store::Vault).unwrap().to_string(), "vault");
    assert_eq!(config.provider_argument(&[], "vault", Some("second"), "address"), second);
    assert_eq!(config.provider_argument(&[], "vault", Some("third"), "address"), Unknown);
}
