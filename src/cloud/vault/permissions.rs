//! What the token's policies allow. OpenBao can leave out of a list whatever the token may not read.

use serde_json::Value;

/// `acl` is the token's policies, merged.
pub fn may_read(acl: &Value, path: &str) -> bool {
    let rules = |field: &str| acl[field].as_object().into_iter().flatten();
    let exact = rules("exact_paths").filter(|(pattern, _)| covers(pattern, path, false));
    let by_prefix = rules("glob_paths").filter(|(pattern, _)| covers(pattern.trim_end_matches('*'), path, true));
    // The most specific rule decides alone.
    let deciding = exact.max_by_key(|(it, _)| it.len()).or_else(|| by_prefix.max_by_key(|(it, _)| it.len()));
    let capabilities = deciding.and_then(|(_, rule)| rule["capabilities"].as_array());
    acl["root"] == true || capabilities.is_some_and(|all| all.iter().any(|it| it == "read" || it == "root"))
}

/// A `+` stands for one segment.
fn covers(pattern: &str, path: &str, is_prefix: bool) -> bool {
    let (wanted, given): (Vec<_>, Vec<_>) = (pattern.split('/').collect(), path.split('/').collect());
    let fits = |(index, (wanted_part, part)): (usize, (&&str, &&str))| {
        *wanted_part == "+"
            || wanted_part == part
            || (is_prefix && index + 1 == wanted.len() && part.starts_with(wanted_part))
    };
    (wanted.len() == given.len() || (is_prefix && wanted.len() < given.len()))
        && wanted.iter().zip(&given).enumerate().all(fits)
}
