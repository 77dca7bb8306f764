//! From the JSON of Terraform's or OpenTofu's `show -json` to a `Plan`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::error::Category;
use serde_json::{Map, Value};

use super::configuration::ShownConfiguration;
use super::{Action, Change, Drift, Plan, PlannedOutput, Reason, Refreshed, Values, has_mark};
use crate::problem::{Problem, Result};
use crate::state::{Address, Mode};

const SAVE_AGAIN: &str = "save it again: terraform plan -out=FILE, and give that FILE or `terraform show -json FILE`";

#[derive(Deserialize)]
struct ShownPlan {
    format_version: Option<String>,
    /// A state's `show -json` has a format version too, but not this.
    planned_values: Option<IgnoredAny>,
    #[serde(default)]
    errored: bool,
    complete: Option<bool>,
    timestamp: Option<String>,
    #[serde(default)]
    output_changes: BTreeMap<String, ShownDifference>,
    #[serde(default)]
    action_invocations: Vec<ShownInvocation>,
    #[serde(default)]
    variables: Map<String, Value>,
    #[serde(default)]
    resource_changes: Vec<ShownChange>,
    #[serde(default)]
    resource_drift: Vec<ShownChange>,
    #[serde(default)]
    deferred_changes: Vec<IgnoredAny>,
    #[serde(default)]
    prior_state: ShownState,
    #[serde(default)]
    configuration: ShownConfiguration,
}

#[derive(Deserialize)]
struct ShownChange {
    address: Address,
    previous_address: Option<Address>,
    deposed: Option<String>,
    action_reason: Option<String>,
    change: ShownDifference,
}

#[derive(Deserialize)]
struct ShownInvocation {
    #[serde(default)]
    address: String,
}

#[derive(Deserialize)]
struct ShownDifference {
    actions: Vec<String>,
    #[serde(default)]
    before: Values,
    #[serde(default)]
    after: Values,
    #[serde(default)]
    after_unknown: Values,
    #[serde(default)]
    before_sensitive: Values,
    #[serde(default)]
    after_sensitive: Values,
    #[serde(default)]
    replace_paths: Vec<Vec<Value>>,
    importing: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownState {
    values: ShownValues,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownValues {
    outputs: Values,
    root_module: ShownModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownModule {
    resources: Vec<ShownInstance>,
    child_modules: Vec<ShownModule>,
}

#[derive(Deserialize)]
struct ShownInstance {
    address: Address,
    deposed_key: Option<String>,
    #[serde(default)]
    schema_version: u64,
    #[serde(default)]
    values: Values,
    #[serde(default)]
    sensitive_values: Values,
    #[serde(default)]
    depends_on: Vec<String>,
}

impl Plan {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let shown: ShownPlan = serde_json::from_slice(json).map_err(unreadable)?;
        let Some(version) = shown.format_version.filter(|_| shown.planned_values.is_some() || shown.errored) else {
            return Err(Problem::new("it is JSON, but not a plan", SAVE_AGAIN));
        };
        if !matches!(version.split('.').next(), Some("0" | "1")) {
            return Err(Problem::new("the plan has a newer format than this tfmend reads", "install a newer tfmend"));
        }
        if !shown.deferred_changes.is_empty() {
            return Err(Problem::new(
                "the plan defers changes, so it does not show them",
                "plan without -allow-deferral",
            ));
        }
        let (providers, references) = shown.configuration.read();
        let mut plan = Self {
            is_errored: shown.errored,
            is_complete: !shown.errored && shown.complete != Some(false),
            variables: shown.variables.into_iter().map(|(name, mut it)| (name, value_of(&mut it))).collect(),
            made_at: shown.timestamp.and_then(|time| time.parse().ok()),
            invocations: shown.action_invocations.into_iter().map(|invocation| invocation.address).collect(),
            outputs: shown.prior_state.values.outputs,
            providers,
            references,
            ..Self::default()
        };
        for shown in shown.resource_changes {
            plan.push(change(shown)?);
        }
        for drift in shown.resource_drift.into_iter().filter(|drift| drift.deposed.is_none()) {
            let is_dropped = drift.change.actions == ["delete"];
            let ShownDifference { before, before_sensitive, .. } = drift.change;
            plan.drift.insert(drift.address, Drift { is_dropped, before, before_sensitive });
        }
        for (name, output) in shown.output_changes {
            if output.actions == ["update"] && has_mark(&output.after_unknown.node()) {
                plan.unknown_outputs.insert(name.clone());
            }
            if output.actions != ["no-op"] {
                plan.output_changes.push(output_change(name, output));
            }
        }
        let mut modules = vec![shown.prior_state.values.root_module];
        while let Some(module) = modules.pop() {
            modules.extend(module.child_modules);
            for instance in module.resources.into_iter().filter(|instance| instance.deposed_key.is_none()) {
                let ShownInstance { address, schema_version, values, sensitive_values, depends_on, .. } = instance;
                let refreshed =
                    Refreshed { schema_version, values, sensitive: sensitive_values, dependencies: depends_on };
                plan.refreshed.insert(address, refreshed);
            }
        }
        // The JSON does not name the plan's mode. Any other mode lists a change for each instance that it refreshed.
        let is_managed = |address: &Address| address.mode == Mode::Managed;
        plan.is_refresh_only = !plan.is_errored
            && !plan.changes.iter().any(|change| is_managed(&change.address))
            && (plan.drift.keys().any(is_managed) || (plan.is_complete && plan.refreshed.keys().any(is_managed)));
        // OpenTofu does not say that a plan was targeted, but such a plan passes over instances of the state.
        let is_passed_over = |address: &Address| address.mode == Mode::Managed && plan.change(address).is_none();
        plan.is_complete = plan.is_complete && !plan.is_refresh_only && !plan.refreshed.keys().any(is_passed_over);
        Ok(plan)
    }
}

fn output_change(name: String, shown: ShownDifference) -> PlannedOutput {
    let is_sensitive = has_mark(&shown.before_sensitive.node()) || has_mark(&shown.after_sensitive.node());
    let ShownDifference { actions, before, after, after_unknown, .. } = shown;
    let named = PlannedOutput::without_values(name, actions.first().map(String::as_str));
    PlannedOutput { is_sensitive, before, after, after_unknown, ..named }
}

fn value_of(variable: &mut Value) -> Value {
    variable.get_mut("value").map(Value::take).unwrap_or_default()
}

/// serde's own message can quote a value.
fn unreadable(error: serde_json::Error) -> Problem {
    let place = format!("line {}, column {}", error.line(), error.column());
    let what = match error.classify() {
        Category::Eof => "the plan is truncated: its JSON ends too early".to_owned(),
        Category::Data => format!("it is JSON, but not a plan that tfmend can read ({place})"),
        Category::Syntax | Category::Io => format!("the plan is not valid JSON ({place})"),
    };
    Problem::new(what, SAVE_AGAIN)
}

fn change(shown: ShownChange) -> Result<Change> {
    let difference = shown.change;
    let action = match difference.actions.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["no-op" | "open"] => Action::Nothing,
        ["read"] => Action::Read,
        ["create"] => Action::Create,
        ["update"] => Action::Update,
        ["delete" | "forget", "create"] | ["create", "delete" | "forget"] => Action::Replace,
        ["delete"] => Action::Delete,
        ["forget"] => Action::Forget,
        _ => {
            let what = format!("the plan has an action for {} that this tfmend does not know", shown.address);
            return Err(Problem::new(what, "install a newer tfmend"));
        }
    };
    let reason = match shown.action_reason.as_deref() {
        Some("replace_because_tainted") => Reason::Tainted,
        Some(reason) if reason.starts_with("delete_because_") => Reason::NotDeclared,
        Some("replace_by_request" | "replace_by_triggers") => Reason::Requested,
        _ if difference.replace_paths.is_empty() => Reason::Requested,
        _ => Reason::Arguments,
    };
    let first_steps = difference.replace_paths.iter().filter_map(|path| path.first()?.as_str());
    Ok(Change {
        address: shown.address,
        previous_address: shown.previous_address,
        is_deposed: shown.deposed.is_some(),
        action,
        reason,
        forced_by: Change::distinct_arguments(first_steps),
        is_import: difference.importing.is_some(),
        keeps_old_object: action == Action::Replace && difference.actions.iter().any(|it| it == "forget"),
        creates_first: action == Action::Replace && difference.actions.first().is_some_and(|it| it == "create"),
        before_sensitive: difference.before_sensitive,
        after_sensitive: difference.after_sensitive,
        before: difference.before,
        after: difference.after,
        after_unknown: difference.after_unknown,
    })
}
