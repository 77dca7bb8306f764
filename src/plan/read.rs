//! From the JSON of Terraform's or OpenTofu's `show -json` to a `Plan`.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::error::Category;
use serde_json::{Map, Value};

use super::configuration::ShownConfiguration;
use super::{Action, Change, Drift, Plan, Reason, Refreshed, Values};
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
struct ShownDifference {
    actions: Vec<String>,
    #[serde(default)]
    before: Values,
    #[serde(default)]
    after: Values,
    #[serde(default)]
    after_unknown: Values,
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
            providers,
            references,
            ..Self::default()
        };
        for shown in shown.resource_changes {
            plan.push(change(shown)?);
        }
        for drift in shown.resource_drift.into_iter().filter(|drift| drift.deposed.is_none()) {
            let is_dropped = drift.change.actions == ["delete"];
            plan.drift.insert(drift.address, Drift { is_dropped, before: drift.change.before });
        }
        let mut modules = vec![shown.prior_state.values.root_module];
        while let Some(module) = modules.pop() {
            modules.extend(module.child_modules);
            for ShownInstance { address, deposed_key, schema_version, values } in module.resources {
                plan.refreshed.extend(deposed_key.is_none().then_some((address, Refreshed { schema_version, values })));
            }
        }
        // OpenTofu does not say that a plan was targeted, but such a plan passes over instances of the state.
        let is_passed_over = |address: &Address| address.mode == Mode::Managed && plan.change(address).is_none();
        plan.is_complete = plan.is_complete && !plan.refreshed.keys().any(is_passed_over);
        Ok(plan)
    }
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
        ["create"] | ["create", "forget"] | ["forget", "create"] => Action::Create,
        ["update"] => Action::Update,
        ["delete", "create"] | ["create", "delete"] => Action::Replace,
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
        before: difference.before,
        after: difference.after,
        after_unknown: difference.after_unknown,
    })
}
