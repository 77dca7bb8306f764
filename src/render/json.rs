//! What `scan --format json` prints. Programs rely on these fields: add to them, and change none.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::report::{Report, Scanned};
use crate::config::Edit;
use crate::diagnosis::{Attribute, Choice, Finding, Remedy};
use crate::quote::{self, sh_command};
use crate::stores::{MASK, Role};

pub const FORMAT_VERSION: u64 = 1;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    head: Value,
    #[serde(serialize_with = "findings")]
    findings: &'a Report<'a>,
}

pub fn report(report: &Report) -> String {
    let verdict = report.verdict();
    let head = json!({
        "format_version": FORMAT_VERSION,
        "verdict": verdict.text,
        "next": verdict.next,
        "apply": apply(report),
        "notes": report.notes(),
        "sources": report.states.iter().map(|it| StateName::of(it).added_to(source(it))).collect::<Vec<_>>(),
        "unreadable": unreadable(&report.unreadable),
    });
    quote::json(&Document { head, findings: report })
}

/// One at a time, because a `Value` takes five times the room of its text.
fn findings<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.findings().map(|(scanned, found)| StateName::of(scanned).added_to(finding(found))))
}

pub fn unreadable(sources: &[(String, String)]) -> Value {
    sources.iter().map(|(source, error)| json!({"source": source, "error": error})).collect()
}

/// The fields that say which state an item is about.
#[derive(Clone, Copy)]
pub struct StateName<'a> {
    pub source: &'a str,
    pub workspace: Option<&'a str>,
}

impl<'a> StateName<'a> {
    fn of(scanned: &'a Scanned) -> Self {
        Self { source: &scanned.source, workspace: scanned.invocation.workspace.as_deref() }
    }

    pub(super) fn added_to(self, item: Value) -> Value {
        let mut named = json!({"source": self.source, "workspace": self.workspace});
        if let (Some(named), Value::Object(fields)) = (named.as_object_mut(), item) {
            named.extend(fields);
        }
        named
    }
}

fn source(scanned: &Scanned) -> Value {
    json!({
        "lineage": scanned.state.lineage,
        "serial": scanned.state.serial,
        "instances": scanned.state.instances.len(),
        "references": scanned.inventory.mentions.len(),
        "unchecked": scanned.diagnosis.unchecked,
    })
}

/// A data source holds a reference without managing its object, so it counts as a consumer.
pub fn role(role: Role) -> &'static str {
    if role == Role::Producer { "producer" } else { "consumer" }
}

fn finding(finding: &Finding) -> Value {
    let reference =
        |it: &Attribute| json!({"path": it.path, "by": "reference", "reference": it.reference, "current": it.current});
    let copy = |path: &String| json!({"path": path, "by": "value", "reference": MASK, "current": null});
    let attributes = finding.attributes.iter().map(reference).chain(finding.copies.iter().map(copy));
    let evidence = finding.evidence.iter().map(|line| json!({"origin": line.origin, "says": line.text}));
    json!({
            "address": finding.address,
            "role": role(finding.role),
            "kind": finding.kind.as_str(),
            "repair": finding.recommended().repair.as_str(),
            "cause": finding.cause_id(),
            "summary": finding.summary,
            "attributes": attributes.collect::<Vec<_>>(),
            "evidence": evidence.collect::<Vec<_>>(),
            "if_left_alone": finding.if_left_alone,
            "apply_is_harmful": finding.harm.is_some(),
            "recoverable_until": finding.until,
            "expires_at": finding.expires_at,
    "together": finding.together,
            "repairs": finding.choices.iter().map(choice).collect::<Vec<_>>(),
            "rules": finding.rules,
            "cautions": finding.cautions,
            "prevention": finding.prevention,
            "edit": finding.edits.first().map(edit),
        "edits": finding.edits.iter().map(edit).collect::<Vec<_>>(),
        "holds_last_copy": finding.holds_last_copy,
    })
}

pub fn edit(edit: &Edit) -> Value {
    json!({
        "file": edit.at.file.to_string_lossy(),
        "line": edit.at.line,
        "column": edit.at.column,
        "insert": edit.insert,
        "replace": edit.replace,
        "text": edit.text,
    })
}

fn apply(report: &Report) -> Value {
    let outlooks: Vec<_> = report.judged().map(|it| (StateName::of(it), &it.diagnosis.outlook)).collect();
    let unplanned: Vec<_> = report.judged().filter_map(|it| Some((StateName::of(it), it.why_unplanned()?))).collect();
    super::apply::as_json(report.apply_status(), &outlooks, &unplanned)
}

fn choice(choice: &Choice) -> Value {
    let (commands, needs): (Vec<_>, _) = match &choice.remedy {
        Remedy::Run(commands) => (commands.iter().map(|command| sh_command(command)).collect(), None),
        Remedy::Blocked(needs) => (Vec::new(), Some(needs)),
        _ => (Vec::new(), None),
    };
    json!({"repair": choice.repair.as_str(), "says": choice.text, "harmful": choice.harmful, "commands": commands, "needs": needs})
}
