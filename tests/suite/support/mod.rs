//! States built in code, diagnosed in memory or handed to the real binary.

mod certificates;
mod desk;
mod on_request;
mod plans;
mod scene;
mod states;

pub use certificates::*;
pub use desk::*;
pub use on_request::ValueAccess;
pub use plans::*;
pub use scene::*;
pub use states::*;

/// Stands in every secret value that the builders make.
pub const PASSWORD: &str = "hunter2-7f3a9c";

/// A name that begins another comes after it.
const NAMES: &[(&str, &str)] = &[
    ("$DB", "$KV/secrets/db"),
    ("$KV", "https://kv-shop.vault.azure.net"),
    ("$ARM", "$SUB/resourceGroups/rg-app/providers/Microsoft.KeyVault/vaults/kv-shop"),
    ("$MOVED", "$SUB/resourceGroups/rg-new/providers/Microsoft.KeyVault/vaults/kv-shop"),
    ("$SUB", "/subscriptions/11111111-1111-4111-8111-111111111111"),
    ("$ARN", "$PARTIAL-AbC123"),
    ("$REMADE", "$PARTIAL-XyZ789"),
    ("$PARTIAL", "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db"),
    ("$SSM", "arn:aws:ssm:us-east-1:123456789012:parameter/app/token"),
    ("$KMS", "arn:aws:kms:us-east-1:123456789012:key/$UUID"),
    ("$ALIAS", "arn:aws:kms:us-east-1:123456789012:alias/data"),
    ("$UUID", "0b5c1c6e-7d2f-4a39-9c55-3e1f8a2b4d60"),
    ("$GSM", "projects/shop/secrets/db"),
    ("$GKEY", "projects/shop/locations/eu/keyRings/main/cryptoKeys/data"),
    ("$V1", "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1"),
    ("$V2", "b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2"),
    ("$V3", "c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3"),
    ("$PASSWORD", PASSWORD),
    ("$NEWER", "hunter2-7f3a9c-newer"),
    ("$ROTATED", "hunter2-7f3a9c-rotated"),
    ("$OWN1", "terraform-20240101000000000000000001"),
    ("$OWN2", "terraform-20240101000000000000000002"),
];

/// Spells out the short names above, which keep a table's row on one line.
pub fn spell(text: &str) -> String {
    NAMES.iter().fold(text.to_owned(), |text, (name, long)| text.replace(name, long))
}
