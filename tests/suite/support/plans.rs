//! A plan of a state that was built in code, laid out as `terraform show -json` lays it out.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tfmend::state::{Address, Key, Mode};

use super::{Item, spell};

/// An argument's value that is known only after the apply. Any references follow it: `"? random_password.db.result"`.
pub const UNKNOWN: &str = "?";

/// What differs from a plan in which the refresh finds the state as it is, and nothing changes.
#[derive(Clone, Default)]
pub struct Sketch {
    /// What the refresh finds in place of the state's instance; null for nothing.
    drift: BTreeMap<String, Value>,
    changes: BTreeMap<String, Intent>,
    moves: BTreeMap<String, String>,
    references: Vec<(String, String, String)>,
    providers: Vec<(&'static str, &'static str, Value)>,
    /// The attributes that Terraform marks as sensitive, in every instance.
    sensitive: Vec<&'static str>,
    is_errored: bool,
}

#[derive(Clone)]
struct Intent {
    actions: &'static [&'static str],
    arguments: Value,
    reason: Option<&'static str>,
}

pub fn plan() -> Sketch {
    Sketch::default()
}

impl Sketch {
    /// Also for a data source that the plan reads.
    pub fn finds(mut self, item: Item) -> Self {
        self.drift.insert(item.address().to_owned(), item.attributes().clone());
        self
    }

    pub fn drops(mut self, address: &str) -> Self {
        self.drift.insert(address.to_owned(), Value::Null);
        self
    }

    pub fn moves(mut self, from: &str, to: &str) -> Self {
        self.moves.insert(from.to_owned(), to.to_owned());
        self
    }

    pub fn creates(self, address: &str, mut arguments: Value) -> Self {
        arguments["id"] = UNKNOWN.into();
        self.intends(address, &["create"], arguments, None)
    }

    pub fn updates(self, address: &str, arguments: Value) -> Self {
        self.intends(address, &["update"], arguments, None)
    }

    /// These arguments force the replacement.
    pub fn replaces(self, address: &str, arguments: Value) -> Self {
        self.intends(address, &["delete", "create"], arguments, Some("replace_because_cannot_update"))
    }

    pub fn replaces_because(self, address: &str, reason: &'static str) -> Self {
        self.intends(address, &["delete", "create"], json!({}), Some(reason))
    }

    pub fn deletes(self, address: &str) -> Self {
        self.intends(address, &["delete"], Value::Null, Some("delete_because_no_resource_config"))
    }

    pub fn forgets(self, address: &str) -> Self {
        self.intends(address, &["forget"], Value::Null, Some("delete_because_no_resource_config"))
    }

    pub fn reads_during_apply(self, address: &str) -> Self {
        self.intends(address, &["read"], json!({"id": UNKNOWN}), Some("read_because_dependency_pending"))
    }

    /// For an argument whose value the plan knows. `address` can be a module call.
    pub fn refers(mut self, address: &str, argument: &str, reference: &str) -> Self {
        self.references.push((address.to_owned(), argument.to_owned(), reference.to_owned()));
        self
    }

    pub fn provider(mut self, name: &'static str, argument: &'static str, value: &str) -> Self {
        self.providers.push((name, argument, json!({"constant_value": value})));
        self
    }

    pub fn provider_refers(mut self, name: &'static str, argument: &'static str, reference: &str) -> Self {
        self.providers.push((name, argument, json!({"references": [reference]})));
        self
    }

    pub fn marks(mut self, attribute: &'static str) -> Self {
        self.sensitive.push(attribute);
        self
    }

    pub fn errored(self) -> Self {
        Self { is_errored: true, ..self }
    }

    fn intends(
        mut self,
        address: &str,
        actions: &'static [&'static str],
        arguments: Value,
        reason: Option<&'static str>,
    ) -> Self {
        for (argument, value) in arguments.as_object().into_iter().flatten() {
            for reference in references_of_unknown(value).into_iter().flat_map(str::split_whitespace) {
                self = self.refers(address, argument, reference);
            }
        }
        self.changes.insert(address.to_owned(), Intent { actions, arguments, reason });
        self
    }

    pub fn text(&self, items: &[Item]) -> String {
        let (mut changes, mut drift, mut found) = (Vec::new(), Vec::new(), BTreeMap::new());
        for item in items.iter().filter(|item| !item.address().starts_with("output.")) {
            let address = self.moves.get(item.address()).map_or(item.address(), String::as_str);
            let (recorded, seen) = (item.attributes(), self.drift.get(address));
            if item.is_deposed() {
                let change = json!({"actions": ["delete"], "before": recorded, "after": null});
                changes.push(json!({"address": address, "deposed": "0a1b2c3d", "change": change}));
                continue;
            }
            if let Some(seen) = seen {
                let actions = [if seen.is_null() { "delete" } else { "update" }];
                drift.push(
                    json!({"address": address, "change": {"actions": actions, "before": recorded, "after": seen}}),
                );
            }
            found.insert(address, (seen.unwrap_or(recorded), (address != item.address()).then(|| item.address())));
        }
        for (address, seen) in &self.drift {
            found.entry(address).or_insert((seen, None));
        }
        for address in self.changes.keys() {
            found.entry(address).or_insert((&Value::Null, None));
        }
        changes.extend(found.iter().filter_map(|(address, (before, from))| self.change(address, before, *from)));
        let refreshed = found.iter().filter(|(_, (values, _))| !values.is_null());
        let refreshed: Value = refreshed
            .map(|(address, (values, _))| json!({"address": address, "schema_version": 0, "values": values}))
            .collect();
        let mut plan = json!({"format_version": "1.2", "planned_values": {}, "complete": !self.is_errored, "errored": self.is_errored});
        plan["resource_drift"] = drift.into();
        plan["resource_changes"] = changes.into();
        plan["prior_state"]["values"]["root_module"]["resources"] = refreshed;
        plan["configuration"] = self.configuration(found.keys().copied());
        spell(&plan.to_string())
    }

    fn change(&self, address: &str, before: &Value, previous_address: Option<&str>) -> Option<Value> {
        let unchanged = Intent { actions: &["no-op"], arguments: json!({}), reason: None };
        let is_listed = !before.is_null() && address.parse::<Address>().unwrap().mode == Mode::Managed;
        let Intent { actions, arguments, reason } = self.changes.get(address).or(is_listed.then_some(&unchanged))?;
        let (mut after, mut unknown) = (if arguments.is_null() { Value::Null } else { before.clone() }, json!({}));
        let is_replaced = actions.len() == 2;
        let computed = ["id", "version", "version_id", "version_stages"].into_iter().filter(|_| is_replaced);
        let computed: Vec<_> = computed.map(|name| (name.to_owned(), Value::from(UNKNOWN))).collect();
        for (name, value) in
            computed.iter().map(|(name, value)| (name, value)).chain(arguments.as_object().into_iter().flatten())
        {
            after[name] = value.clone();
            if references_of_unknown(value).is_some() {
                after.as_object_mut().unwrap().remove(name);
                unknown[name] = true.into();
            }
        }
        let forcing = arguments.as_object().into_iter().flatten().filter(|_| is_replaced);
        let paths: Vec<_> = forcing.map(|(name, _)| [name]).collect();
        let mut change = json!({"actions": actions, "before": before, "after": after, "after_unknown": unknown, "replace_paths": paths});
        for attribute in &self.sensitive {
            change["before_sensitive"][attribute] = true.into();
            change["after_sensitive"][attribute] = true.into();
        }
        Some(
            json!({"address": address, "previous_address": previous_address, "action_reason": reason, "change": change}),
        )
    }

    fn configuration<'a>(&self, addresses: impl Iterator<Item = &'a str>) -> Value {
        let mut expressions: BTreeMap<String, Value> =
            addresses.map(|address| (address.parse::<Address>().unwrap().in_configuration(), json!({}))).collect();
        let mut configuration = json!({"provider_config": {}, "root_module": {}});
        for (user, argument, reference) in &self.references {
            let list = match user.strip_prefix("module.").filter(|name| !name.contains('.')) {
                Some(name) => &mut configuration["root_module"]["module_calls"][name]["expressions"],
                None => expressions.entry(user.parse::<Address>().unwrap().in_configuration()).or_default(),
            };
            let list = &mut list[argument]["references"];
            if !list.as_array().is_some_and(|list| list.contains(&json!(reference))) {
                push(list, json!(reference));
            }
        }
        for (address, expressions) in expressions {
            let address: Address = address.parse().unwrap();
            let provider = address.type_name.split('_').next().unwrap();
            configuration["provider_config"][provider] = json!({"expressions": {}});
            let steps = address.module.iter();
            let module = steps.fold(&mut configuration["root_module"], |module, step| {
                &mut module["module_calls"][&*step.name]["module"]
            });
            let own = Address { module: Default::default(), key: Key::None, ..address.clone() }.to_string();
            push(
                &mut module["resources"],
                json!({"address": own, "provider_config_key": provider, "expressions": expressions}),
            );
        }
        for (name, argument, expression) in &self.providers {
            configuration["provider_config"][name]["expressions"][argument] = expression.clone();
        }
        configuration
    }
}

fn references_of_unknown(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(UNKNOWN)
}

fn push(list: &mut Value, item: Value) {
    match list.as_array_mut() {
        Some(list) => list.push(item),
        None => *list = json!([item]),
    }
}
