//! An error's headline, made only of words from this file.
//!
//! A provider can put a secret anywhere in its message, without quotes. So none of the message is passed on.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// How the headlines of Terraform and OpenTofu themselves begin.
const KNOWN: &[&str] = &[
    "Attempt to get attribute from null value",
    "Attempt to index null value",
    "Backend configuration block has changed",
    "Backend configuration changed",
    "Backend initialization required",
    "Call to unknown function",
    "Cannot import non-existent remote object",
    "Configuration for import target does not exist",
    "Conflicting configuration arguments",
    "Cycle",
    "Duplicate resource",
    "Error acquiring the state lock",
    "Error in function call",
    "Error loading state",
    "Error loading the state",
    "Error refreshing state",
    "Error releasing the state lock",
    "Failed to get existing workspaces",
    "Failed to load plugin schemas",
    "Failed to persist state",
    "Failed to refresh destination state",
    "Failed to refresh state",
    "Failed to write state",
    "Failed to load state",
    "Failed to read the given file as a state or plan file",
    "Failed to read variables file",
    "Failed to request input from user for variable",
    "Inconsistent conditional result types",
    "Inconsistent dependency lock file",
    "Incorrect attribute value type",
    "Instance cannot be destroyed",
    "Incompatible provider version",
    "Invalid -var option",
    "Invalid block definition",
    "Invalid combination of arguments",
    "Invalid count argument",
    "Invalid expression",
    "Invalid for_each argument",
    "Invalid function argument",
    "Invalid index",
    "Invalid provider configuration",
    "Invalid reference",
    "Invalid resource type",
    "Invalid target",
    "Invalid template interpolation value",
    "Invalid value for input variable",
    "Invalid value for variable",
    "Missing required argument",
    "Missing required provider",
    "Module not installed",
    "Module output value precondition failed",
    "Module source has changed",
    "Module version requirements have changed",
    "Moved resource instances excluded by targeting",
    "No configuration files",
    "No valid credential sources found",
    "No value for required variable",
    "Output refers to sensitive values",
    "Plugin did not respond",
    "Provider configuration not present",
    "Provider produced invalid plan",
    "Reference to undeclared input variable",
    "Reference to undeclared local value",
    "Reference to undeclared module",
    "Reference to undeclared resource",
    "Required plugins are not installed",
    "Resource instance managed by newer provider version",
    "Resource postcondition failed",
    "Resource precondition failed",
    "Unable to compute static value",
    "Unclosed configuration block",
    "Unsupported OpenTofu Core version",
    "Unsupported Terraform Core version",
    "Unsupported argument",
    "Unsupported attribute",
    "Unsupported block type",
    "Value for undeclared variable",
];

/// What any other message is recognised by, and what is said for it. The first that matches counts.
const CAUSES: &[(&str, &str)] = &[
    (r"decryption failed|is encrypted|encrypted_data", "The encrypted state or plan could not be read"),
    (r"(is|was|been) disabled|disabled (secret|key|certificate)|in DISABLED state", "The object is disabled"),
    (r"(marked|scheduled) for deletion|pending deletion|deleted but recoverable", "The object is being deleted"),
    (
        r"(status|code|error|response)\D{0,8}401\b|unauthori[sz]ed|unauthenticated|expired ?token|token (has |is )?expired|az login|default credentials|no vault token",
        "The credentials are missing, wrong or expired",
    ),
    (r"(status|code|error|response)\D{0,8}403\b|forbidden|access ?denied|permission.denied", "Permission was denied"),
    (r"no space left|disk quota", "The disk is full"),
    (r"(status|code|error|response)\D{0,8}5\d\d\b", "The server had an error of its own"),
    (r"no such host", "A host name was not found"),
    (
        r"connection (refused|reset)|dial tcp|i/o timeout|deadline exceeded|x509:|giving up after",
        "A server could not be reached",
    ),
    (r"(status|code|error|response)\D{0,8}429\b|throttl|too many requests", "The server had too many requests"),
    (
        r"(status|code|error|response)\D{0,8}404\b|not ?found|does not exist|couldn't find|no secret found",
        "The requested object was not found",
    ),
    (r"^expected |invalid value|must (be|not)|cannot be (empty|longer)", "A value was refused"),
];

static PATTERNS: LazyLock<Option<RegexSet>> =
    LazyLock::new(|| RegexSet::new(CAUSES.iter().map(|(pattern, _)| format!("(?i){pattern}"))).ok());

static HTTP_STATUS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)(?:status|code|error|response|state:)\D{0,8}\b([45]\d\d)\b").ok());

const UNKNOWN: &str = "An error that tfmend does not show, as it may hold a secret";

/// `whole` is the summary and the detail.
pub fn safe(summary: &str, whole: &str) -> String {
    known(summary).or_else(|| cause(whole)).unwrap_or(UNKNOWN).to_owned()
}

/// For a state command, whose headlines are general and whose cause comes from the backend.
pub fn with_cause(summary: &str, whole: &str) -> String {
    let words = match (known(summary), cause(whole)) {
        (Some(known), Some(cause)) => format!("{known}. {cause}"),
        _ => safe(summary, whole),
    };
    let status = HTTP_STATUS.as_ref().and_then(|it| it.captures(whole)).map(|found| format!(" (HTTP {})", &found[1]));
    words + &status.unwrap_or_default()
}

fn known(summary: &str) -> Option<&'static str> {
    KNOWN.iter().copied().find(|known| summary.starts_with(known))
}

fn cause(whole: &str) -> Option<&'static str> {
    PATTERNS.as_ref()?.matches(whole).iter().next().map(|index| CAUSES[index].1)
}
