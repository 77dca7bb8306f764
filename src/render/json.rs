//! What `scan --format json` prints. Programs rely on these fields: add to them, and change none.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::report::{Report, Scanned};
use crate::config::Edit;
use crate::diagnosis::{Choice, Finding, Remedy};
use crate::evidence::Origin;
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

fn findings<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.findings().map(|(scanned, finding)| FindingIn(StateName::of(scanned), finding)))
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

/// A report can have thousands, so they are written out without a `Value` of each.
struct FindingIn<'a>(StateName<'a>, &'a Finding);

#[derive(Serialize)]
struct AttributeFields<'a> {
    path: &'a str,
    by: &'a str,
    reference: &'a str,
    current: Option<&'a str>,
}

#[derive(Serialize)]
struct EvidenceFields<'a> {
    origin: Origin,
    says: &'a str,
}

#[derive(Serialize)]
struct RepairFields<'a> {
    repair: &'a str,
    says: &'a str,
    harmful: bool,
    commands: Vec<String>,
    needs: Option<&'a str>,
}

impl Serialize for FindingIn<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(state, finding) = self;
        let references = finding.attributes.iter().map(|it| AttributeFields {
            path: &it.path,
            by: "reference",
            reference: &it.reference,
            current: it.current.as_deref(),
        });
        let copies =
            finding.copies.iter().map(|path| AttributeFields { path, by: "value", reference: MASK, current: None });
        let evidence = finding.evidence.iter().map(|line| EvidenceFields { origin: line.origin, says: &line.text });
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("source", state.source)?;
        fields.serialize_entry("workspace", &state.workspace)?;
        fields.serialize_entry("address", &finding.address)?;
        fields.serialize_entry("role", role(finding.role))?;
        fields.serialize_entry("kind", finding.kind.as_str())?;
        fields.serialize_entry("repair", finding.recommended().repair.as_str())?;
        fields.serialize_entry("cause", &finding.cause_id())?;
        fields.serialize_entry("summary", &finding.summary)?;
        fields.serialize_entry("attributes", &Vec::from_iter(references.chain(copies)))?;
        fields.serialize_entry("evidence", &Vec::from_iter(evidence))?;
        fields.serialize_entry("if_left_alone", &finding.if_left_alone)?;
        fields.serialize_entry("apply_is_harmful", &finding.harm.is_some())?;
        fields.serialize_entry("recoverable_until", &finding.until)?;
        fields.serialize_entry("expires_at", &finding.expires_at)?;
        fields.serialize_entry("together", &finding.together)?;
        fields.serialize_entry("repairs", &Vec::from_iter(finding.choices.iter().map(choice)))?;
        fields.serialize_entry("rules", &finding.rules)?;
        fields.serialize_entry("cautions", &finding.cautions)?;
        fields.serialize_entry("prevention", &finding.prevention)?;
        fields.serialize_entry("edit", &finding.edits.first().map(edit))?;
        fields.serialize_entry("edits", &Vec::from_iter(finding.edits.iter().map(edit)))?;
        fields.serialize_entry("holds_last_copy", &finding.holds_last_copy)?;
        fields.end()
    }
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

fn choice(choice: &Choice) -> RepairFields<'_> {
    let (commands, needs): (Vec<_>, _) = match &choice.remedy {
        Remedy::Run(commands) => (commands.iter().map(|command| sh_command(command)).collect(), None),
        Remedy::Blocked(needs) => (Vec::new(), Some(&**needs)),
        _ => (Vec::new(), None),
    };
    RepairFields { repair: choice.repair.as_str(), says: &choice.text, harmful: choice.harmful, commands, needs }
}
