//! The state that a stack's last apply left, worked out from its configuration.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::estate::DemoStack;
use super::evaluation::{Evaluation, output_values};
use super::provider::{self, GENERATOR, REMOTE_STATE};
use crate::config::{self, Config, Files, Options};
use crate::problem::Result;
use crate::state::{Address, Mode, State};

/// A configuration that is on no disk.
struct OnlyFile(String);

impl Files for OnlyFile {
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        vec![dir.join("main.tf")]
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        file.ends_with("main.tf").then(|| self.0.clone().into_bytes())
    }
}

/// `others` are the states that it can read, by their paths. What it creates is added to `deployed`.
pub fn state_of(
    stack: &DemoStack,
    others: &HashMap<String, State>,
    deployed: &mut HashMap<String, Value>,
) -> Result<State> {
    let text = match stack.edited_since {
        Some((then, now)) => stack.configuration.replace(now, then),
        None => stack.configuration.to_owned(),
    };
    let config = config::read(Path::new(stack.name), &Options::default(), &OnlyFile(text)).config.unwrap_or_default();
    let (mut evaluation, mut resources) = (Evaluation::new(&config), Vec::new());
    for address in config.root_addresses() {
        let mut attributes = evaluation.arguments(&address);
        if address.mode == Mode::Data {
            let supplier = attributes["config"]["path"].as_str().and_then(|path| others.get(path));
            attributes["outputs"] = supplier.map(output_values).unwrap_or_default();
        } else {
            attributes = provider::created(&address.type_name, attributes);
        }
        if let Some(id) = attributes["id"].as_str() {
            deployed.insert(id.to_owned(), attributes.clone());
        }
        resources.push(resource(&config, &address, attributes.clone()));
        evaluation.attributes.insert(address, attributes);
    }
    let mut outputs = evaluation.outputs();
    for output in outputs.values_mut() {
        output["type"] = "string".into();
    }
    let state = json!({
        "version": 4,
        "terraform_version": "1.15.5",
        "serial": stack.serial,
        "lineage": format!("de300000-7c66-9cec-938f-{:012}", stack.serial),
        "outputs": outputs,
        "resources": resources,
        "check_results": null,
    });
    State::parse(format!("{state:#}\n").into_bytes())
}

fn resource(config: &Config, address: &Address, mut attributes: Value) -> Value {
    let provider = match &*address.type_name {
        REMOTE_STATE => "terraform.io/builtin/terraform",
        GENERATOR => "registry.terraform.io/hashicorp/random",
        _ => "registry.terraform.io/hashicorp/azurerm",
    };
    if &*address.type_name == REMOTE_STATE {
        for name in ["config", "outputs"] {
            attributes[name] = with_its_type(attributes[name].take());
        }
    }
    let sensitive = provider::sensitive_names(&address.type_name, &attributes);
    let sensitive = Vec::from_iter(sensitive.iter().map(|name| json!([{"type": "get_attr", "value": name}])));
    let instance = json!({
        "schema_version": 0,
        "attributes": attributes,
        "sensitive_attributes": sensitive,
        "dependencies": dependencies(config, address),
    });
    json!({
        "mode": if address.mode == Mode::Data { "data" } else { "managed" },
        "type": &*address.type_name,
        "name": &*address.name,
        "provider": format!("provider[\"{provider}\"]"),
        "instances": [instance],
    })
}

/// A state spells an attribute so where the schema gives it no type.
fn with_its_type(strings: Value) -> Value {
    let names = strings.as_object().into_iter().flat_map(Map::keys);
    let types = Map::from_iter(names.map(|name| (name.clone(), "string".into())));
    json!({"value": strings, "type": ["object", types]})
}

/// All that it uses, also by way of others.
fn dependencies(config: &Config, address: &Address) -> Vec<String> {
    let used = RefCell::new(Vec::new());
    if let Some(block) = config.block(address) {
        block.as_json(&|other, _| {
            used.borrow_mut().push(other.clone());
            Some(Value::Null)
        });
    }
    let mut names = Vec::new();
    for other in used.into_inner() {
        names.extend(dependencies(config, &other));
        names.push(other.to_string());
    }
    names.sort();
    names.dedup();
    names
}
