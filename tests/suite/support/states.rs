//! Instances as the providers record them, and the state that holds them.

use serde_json::{Value, json};
use tfmend::state::address::module_path;
use tfmend::state::{Address, Key, Mode, State};

use super::spell;

pub const LINEAGE: &str = "5d1e0c7a-shop";

#[derive(Clone, Debug)]
pub struct Item {
    address: String,
    entry: Value,
}

/// An instance, or with `output.NAME` an output.
pub fn item(address: &str, attributes: Value) -> Item {
    Item { address: address.to_owned(), entry: json!({"schema_version": 0, "attributes": attributes}) }
}

impl Item {
    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn attributes(&self) -> &Value {
        &self.entry["attributes"]
    }

    pub fn is_deposed(&self) -> bool {
        self.entry.get("deposed").is_some()
    }

    pub fn at(self, address: &str) -> Self {
        Self { address: address.to_owned(), ..self }
    }

    pub fn set(mut self, attribute: &str, value: impl Into<Value>) -> Self {
        self.entry["attributes"][attribute] = value.into();
        self
    }

    /// Sets a field beside `attributes`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.entry[field] = value.into();
        self
    }

    /// The provider configuration, as in `vault.eu`.
    pub fn through(self, provider: &str) -> Self {
        let (name, alias) = provider.split_once('.').unwrap();
        self.with("provider", format!("provider[\"registry.example/hashicorp/{name}\"].{alias}"))
    }

    pub fn after(self, dependency: &str) -> Self {
        self.with("dependencies", [dependency])
    }

    pub fn replacing(self, old: &str, new: &str) -> Self {
        Self { entry: self.entry.to_string().replace(old, new).parse().unwrap(), ..self }
    }

    pub fn flat(mut self) -> Self {
        let attributes = self.entry.as_object_mut().unwrap().remove("attributes").unwrap();
        self.with("attributes_flat", attributes)
    }
}

pub fn state_text(serial: u64, items: &[Item]) -> String {
    let (mut outputs, mut resources) = (json!({}), Vec::<(Value, Vec<Value>)>::new());
    let mut places = std::collections::HashMap::new();
    for Item { address, mut entry } in items.iter().cloned() {
        if let Some(name) = address.strip_prefix("output.") {
            outputs[name] = json!({"value": entry["attributes"], "type": "string"});
            if let Some(flag) = entry.get("sensitive") {
                outputs[name]["sensitive"] = flag.clone();
            }
            continue;
        }
        let address: Address = address.parse().unwrap();
        let mode = if address.mode == Mode::Data { "data" } else { "managed" };
        let mut head = json!({"mode": mode, "type": address.type_name, "name": address.name, "provider": "provider"});
        if let Some(provider) = entry.as_object_mut().unwrap().remove("provider") {
            head["provider"] = provider;
        }
        if !address.module.is_empty() {
            head["module"] = module_path(&address.module).into();
        }
        match address.key {
            Key::None => {}
            Key::Number(number) => entry["index_key"] = number.into(),
            Key::Text(text) => entry["index_key"] = (*text).into(),
        }
        let place = *places.entry(head.to_string()).or_insert(resources.len());
        resources.extend((place == resources.len()).then(|| (head, Vec::new())));
        resources[place].1.push(entry);
    }
    let whole = |(mut head, instances): (Value, Vec<Value>)| {
        head["instances"] = instances.into();
        head
    };
    let resources: Value = resources.into_iter().map(whole).collect();
    let state = json!({"version": 4, "terraform_version": "1.15.5", "serial": serial, "lineage": LINEAGE, "outputs": outputs, "resources": resources});
    spell(&format!("{state:#}\n"))
}

pub fn parsed(text: &str) -> State {
    State::parse(text.into()).unwrap()
}

pub const VAULT: &str = "azurerm_key_vault.main";
pub const SECRET: &str = "azurerm_key_vault_secret.db";
pub const AWS_SECRET: &str = "aws_secretsmanager_secret.db";
pub const AWS_VERSION: &str = "aws_secretsmanager_secret_version.db";
pub const GOOGLE_VERSION: &str = "google_secret_manager_secret_version.db";
pub const GOOGLE_SECRET: &str = "google_secret_manager_secret.db";
pub const SSM_PARAMETER: &str = "aws_ssm_parameter.token";
pub const AWS_KEY: &str = "aws_kms_key.data";
pub const GOOGLE_KEY: &str = "google_kms_crypto_key.data";
pub const KV_MOUNT: &str = "vault_mount.kv";
pub const KV_SECRET: &str = "vault_kv_secret_v2.db";
pub const GENERIC_SECRET: &str = "vault_generic_secret.db";
pub const GENERATOR: &str = "random_password.db";
pub const APP: &str = "terraform_data.app";

pub fn vault() -> Item {
    item(
        VAULT,
        json!({"id": "$ARM", "name": "kv-shop", "resource_group_name": "rg-app", "location": "westeurope", "vault_uri": "$KV/"}),
    )
}

/// An Azure `secret`, `key` or `certificate`.
pub fn in_vault(noun: &str, name: &str, version: &str) -> Item {
    let (url, arm) = (format!("$KV/{noun}s/{name}"), format!("$ARM/{noun}s/{name}/versions/{version}"));
    let attributes = json!({"id": format!("{url}/{version}"), "name": name, "version": version, "key_vault_id": "$ARM", "versionless_id": url});
    let made = item(&format!("azurerm_key_vault_{noun}.{name}"), attributes).after(VAULT);
    match noun {
        "secret" => made.set("resource_id", arm).set("value", "$PASSWORD"),
        "key" => made.set("resource_id", arm),
        _ => made.set("resource_manager_id", arm).set("secret_id", format!("$KV/secrets/{name}/{version}")),
    }
}

pub fn secret(version: &str) -> Item {
    in_vault("secret", "db", version)
}

/// As a refresh leaves it after a rotation: `version` is new and `id` is old.
pub fn refreshed() -> Item {
    secret("$V1").set("version", "$V2")
}

/// A consumer, with a password where nothing marks it as one. Inside a word, that is no copy.
pub fn app(text: &str, dependency: &str) -> Item {
    item(APP, json!({"id": "app", "setting": text, "token": "x$PASSWORD"})).after(dependency)
}

pub fn aws_secret() -> Item {
    item(AWS_SECRET, json!({"id": "$ARN", "arn": "$ARN", "name": "prod/db"})).with("identity", json!({"arn": "$ARN"}))
}

pub fn aws_version(version: &str, stage: &str) -> Item {
    let attributes = json!({"id": format!("$ARN|{version}"), "arn": "$ARN", "secret_id": "$ARN", "version_id": version, "version_stages": [stage], "secret_string": "$PASSWORD"});
    item(AWS_VERSION, attributes)
        .with("identity", json!({"secret_id": "$ARN", "version_id": version}))
        .after(AWS_SECRET)
}

pub const CREATED: &str = "2024-01-01T00:00:00Z";

pub fn google_secret() -> Item {
    item(
        "google_secret_manager_secret.db",
        json!({"id": "$GSM", "name": "projects/4711/secrets/db", "project": "shop", "secret_id": "db", "create_time": CREATED}),
    )
}

pub fn google_version(number: &str) -> Item {
    let name = format!("projects/4711/secrets/db/versions/{number}");
    item(
        GOOGLE_VERSION,
        json!({"id": name, "name": name, "secret": "$GSM", "version": number, "enabled": true, "create_time": CREATED, "secret_data": "$PASSWORD"}),
    )
}

pub fn ssm_parameter(version: u64) -> Item {
    item(
        SSM_PARAMETER,
        json!({"id": "/app/token", "arn": "$SSM", "name": "/app/token", "region": "us-east-1", "version": version, "value": "$PASSWORD"}),
    )
}

pub fn aws_key() -> Item {
    item(AWS_KEY, json!({"id": "$UUID", "arn": "$KMS", "is_enabled": true}))
}

pub fn google_key() -> Item {
    item(GOOGLE_KEY, json!({"id": "$GKEY", "name": "data", "key_ring": "projects/shop/locations/eu/keyRings/main"}))
}

pub fn kv_mount() -> Item {
    item(KV_MOUNT, json!({"id": "kv", "path": "kv", "type": "kv", "accessor": "kv_0a1b2c3d"}))
}

pub fn kv_secret(version: &str) -> Item {
    item(
        KV_SECRET,
        json!({"id": "kv/data/db", "mount": "kv", "name": "db", "data_json": "$PASSWORD", "metadata": {"version": version}}),
    )
}

pub fn generic_secret() -> Item {
    item(GENERIC_SECRET, json!({"id": "kv/db", "path": "kv/db", "data_json": "$PASSWORD"}))
}

pub fn generator() -> Item {
    item(GENERATOR, json!({"id": "none", "result": "$PASSWORD", "keepers": {"n": "1"}}))
}

/// A block whose configuration enforces `argument`.
pub fn enforcing(address: &str, argument: &str) -> String {
    block(address, &format!("{argument} = \"$PASSWORD\""))
}

pub fn ignoring(address: &str, argument: &str) -> String {
    block(address, &format!("{argument} = \"$PASSWORD\"\n  lifecycle {{\n    ignore_changes = [{argument}]\n  }}"))
}

pub fn block(address: &str, body: &str) -> String {
    let (word, address) = address.strip_prefix("data.").map_or(("resource", address), |rest| ("data", rest));
    format!("{word} \"{}\" {{\n  {body}\n}}\n", address.replace('.', "\" \""))
}
