//! Working out a configuration's blocks one after the other, each from the attributes of those before it.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::config::{Block, Config};
use crate::state::{Address, State};

/// The demo's files have each block after those that it uses, so no graph is needed.
pub struct Evaluation<'a> {
    config: &'a Config,
    pub attributes: HashMap<Address, Value>,
}

impl<'a> Evaluation<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, attributes: HashMap::new() }
    }

    /// Null stands for what is known only after the apply.
    pub fn arguments(&self, address: &Address) -> Value {
        self.of_block(self.config.block(address)).into()
    }

    /// By name, each with its `value` and, if it says so, `sensitive`.
    pub fn outputs(&self) -> Map<String, Value> {
        let output = |name: &String| (name.clone(), self.of_block(self.config.output(name)).into());
        self.config.output_names().map(output).collect()
    }

    fn of_block(&self, block: Option<Block>) -> Map<String, Value> {
        let resolve = |address: &Address, name: &str| {
            self.attributes.get(address)?.get(name).filter(|value| !value.is_null()).cloned()
        };
        block.map(|block| block.as_json(&resolve)).unwrap_or_default()
    }
}

/// By name, each with its `value`, its `type` and maybe `sensitive`.
pub fn recorded_outputs(state: &State) -> Map<String, Value> {
    let whole: Value = serde_json::from_str(state.text()).unwrap_or_default();
    whole["outputs"].as_object().cloned().unwrap_or_default()
}

/// What a `terraform_remote_state` gives as its `outputs`.
pub fn output_values(state: &State) -> Value {
    recorded_outputs(state).into_iter().map(|(name, output)| (name, output["value"].clone())).collect()
}
