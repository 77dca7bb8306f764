//! What the demo's Key Vaults hold. In one a password was rotated by hand, and the other is soft-deleted.

pub const LIVE_VAULT: &str = "kv-platform";
pub const DELETED_VAULT: &str = "kv-reports";
/// What `random_password` made, and what has leaked.
pub const GENERATED_PASSWORD: &str = "demo-value-of-Xq7Lw2Rk9Tz4Hn6B";

const DAY: i64 = 24;
const HOURS_SINCE_LAST_APPLY: i64 = 3 * DAY;

pub struct SimulatedVersion {
    pub vault: &'static str,
    pub secret: &'static str,
    pub id: &'static str,
    pub age_in_hours: i64,
    pub value: &'static str,
}

/// A vault, a secret, a version, its age in hours and its value. Each secret's oldest version comes first.
const VERSIONS: &[(&str, &str, &str, i64, &str)] = &[
    (LIVE_VAULT, "db-password", "2d6f41b09a7c4e35b8d1c0f7a3e95264", 270 * DAY, "demo-value-of-Jm3Vc8Pd5Ys1Gf0K"),
    (LIVE_VAULT, "db-password", "8092c1d4e5f64a7b9c0d1e2f3a4b5c6d", 88 * DAY, GENERATED_PASSWORD),
    (LIVE_VAULT, "db-password", "51c0aa17be3344c2a1f09d8e7c6b5a49", 2, "demo-value-of-Ub5Ne9Ca2Wt7Qr3M"),
    (LIVE_VAULT, "mail-api-key", "3f7e9b20c4d14e58a6b7c8d9e0f1a2b3", 140 * DAY, "demo-value-of-Zk4Fh6Ds8Lp2Ev9A"),
    (DELETED_VAULT, "sftp-password", "c41d07f2a9b84e6d8f3a5b7c9d1e2f40", 61 * DAY, "demo-value-of-Ty1Bg7Mx3Oj5Ri8W"),
    (DELETED_VAULT, "warehouse-token", "6b2e8d40f1a34c79b5d7e9f1a3c5e708", 33 * DAY, "demo-value-of-Ha9Sn4Kq6Ic0Yu2P"),
];

/// The oldest first.
pub fn versions(vault: &str, secret: &str) -> Vec<SimulatedVersion> {
    let rows = VERSIONS.iter().filter(|row| (row.0, row.1) == (vault, secret));
    rows.map(|&(vault, secret, id, age_in_hours, value)| SimulatedVersion { vault, secret, id, age_in_hours, value })
        .collect()
}

pub fn version_at_last_apply(vault: &str, secret: &str) -> Option<SimulatedVersion> {
    versions(vault, secret).into_iter().rfind(|version| version.age_in_hours > HOURS_SINCE_LAST_APPLY)
}

pub fn holds_a_value(text: &str) -> bool {
    VERSIONS.iter().any(|(.., value)| text.contains(value))
}

impl SimulatedVersion {
    pub fn url(&self) -> String {
        format!("https://{}.vault.azure.net/secrets/{}/{}", self.vault, self.secret, self.id)
    }
}
