//! Formats 1 to 3 and `show -json`, translated into format 4 so that they can be read. Never written.

use serde_json::{Value, json};

use super::Format;
use super::address::{Address, module_path};
use crate::problem::{Problem, Result};

pub fn translate(text: &str, format: Format) -> Result<String> {
    let old: Value = serde_json::from_str(text).map_err(|error| {
        Problem::new(
            format!("it cannot be read at line {}, column {}", error.line(), error.column()),
            "save it again with `terraform state pull`",
        )
    })?;
    let mut resources = Vec::new();
    let outputs = if format == Format::Rendering {
        rendered_module(&old["values"]["root_module"], &mut resources);
        old["values"]["outputs"].clone()
    } else {
        list(&old["modules"]).iter().for_each(|module| old_module(module, &mut resources));
        let root = list(&old["modules"]).iter().find(|module| list(&module["path"]).len() == 1);
        let outputs = root.and_then(|root| root["outputs"].as_object()).into_iter().flatten();
        let wrap = |value: &Value| if value.is_object() { value.clone() } else { json!({"value": value}) };
        outputs.map(|(name, value)| (name.clone(), wrap(value))).collect()
    };
    let (serial, lineage) = (&old["serial"], &old["lineage"]);
    Ok(json!({"version": 4, "serial": serial, "lineage": lineage, "outputs": outputs, "resources": resources})
        .to_string())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn rendered_module(module: &Value, resources: &mut Vec<Value>) {
    for resource in list(&module["resources"]) {
        let address = resource["address"].as_str().and_then(|address| address.parse::<Address>().ok());
        let path = address.map(|address| module_path(&address.module)).filter(|path| !path.is_empty());
        resources.push(json!({
            "module": path.map_or_else(|| module["address"].clone(), Value::from),
            "mode": resource["mode"], "type": resource["type"], "name": resource["name"],
            "instances": [{
                "index_key": resource["index"],
                "deposed": resource["deposed_key"],
                "status": if resource["tainted"] == true { "tainted" } else { "" },
                "attributes": resource["values"],
                "dependencies": resource["depends_on"],
            }],
        }));
    }
    list(&module["child_modules"]).iter().for_each(|child| rendered_module(child, resources));
}

fn old_module(module: &Value, resources: &mut Vec<Value>) {
    let steps = list(&module["path"]).iter().skip(1).filter_map(Value::as_str);
    let path = steps.map(|name| format!("module.{name}")).collect::<Vec<_>>().join(".");
    for (label, resource) in module["resources"].as_object().into_iter().flatten() {
        let (mode, label) = label.strip_prefix("data.").map_or(("managed", label.as_str()), |rest| ("data", rest));
        let mut parts = label.split('.');
        let (type_name, name) = (parts.next(), parts.next());
        let index = parts.next().and_then(|index| index.parse::<i64>().ok());
        let dependencies: Vec<_> = list(&resource["depends_on"])
            .iter()
            .filter_map(Value::as_str)
            .map(|name| format!("{path}.{}", name.trim_end_matches(".*")).trim_start_matches('.').to_owned())
            .collect();
        let instance = |object: &Value, deposed: String| {
            json!({
                "index_key": index, "deposed": deposed, "dependencies": dependencies,
                "status": if object["tainted"] == true { "tainted" } else { "" },
                "attributes_flat": object["attributes"],
            })
        };
        let current = resource["primary"].is_object().then(|| instance(&resource["primary"], String::new()));
        let deposed =
            list(&resource["deposed"]).iter().zip(1..).map(|(object, n)| instance(object, format!("{n:08x}")));
        let instances: Vec<_> = current.into_iter().chain(deposed).collect();
        resources.push(json!({"module": path, "mode": mode, "type": type_name, "name": name, "instances": instances}));
    }
}
