//! The fields that tfmend needs of the protocol buffer `tfplan`. Terraform and OpenTofu number them alike.
//! They hold secrets, so they have no `Debug`.

use std::collections::BTreeMap;

use prost::Message;

#[derive(Message)]
#[prost(skip_debug)]
pub struct PlanMessage {
    #[prost(uint64, tag = "1")]
    pub format_version: u64,
    #[prost(btree_map = "string, message", tag = "2")]
    pub variables: BTreeMap<String, PackedValue>,
    #[prost(message, repeated, tag = "3")]
    pub changes: Vec<InstanceMessage>,
    #[prost(string, repeated, tag = "5")]
    pub targets: Vec<String>,
    #[prost(string, repeated, tag = "6")]
    pub exclusions: Vec<String>,
    #[prost(message, optional, tag = "13")]
    pub backend: Option<BackendMessage>,
    #[prost(message, repeated, tag = "18")]
    pub drift: Vec<InstanceMessage>,
    #[prost(bool, tag = "20")]
    pub is_errored: bool,
    #[prost(bytes = "vec", repeated, tag = "27")]
    pub deferred_changes: Vec<Vec<u8>>,
}

#[derive(Message)]
#[prost(skip_debug)]
pub struct BackendMessage {
    #[prost(string, tag = "3")]
    pub workspace: String,
}

#[derive(Message)]
#[prost(skip_debug)]
pub struct InstanceMessage {
    #[prost(string, tag = "7")]
    pub deposed_key: String,
    #[prost(string, tag = "8")]
    pub provider: String,
    #[prost(message, optional, tag = "9")]
    pub change: Option<ChangeMessage>,
    #[prost(message, repeated, tag = "11")]
    pub replace_paths: Vec<PathMessage>,
    #[prost(int32, tag = "12")]
    pub reason: i32,
    #[prost(string, tag = "13")]
    pub address: String,
    #[prost(string, tag = "14")]
    pub previous_address: String,
}

#[derive(Message)]
#[prost(skip_debug)]
pub struct ChangeMessage {
    #[prost(int32, tag = "1")]
    pub action: i32,
    /// The values before and after the change, or the one value that the action has.
    #[prost(message, repeated, tag = "2")]
    pub values: Vec<PackedValue>,
    #[prost(bytes = "vec", optional, tag = "5")]
    pub importing: Option<Vec<u8>>,
}

#[derive(Message)]
#[prost(skip_debug)]
pub struct PathMessage {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<StepMessage>,
}

#[derive(Message)]
#[prost(skip_debug)]
pub struct StepMessage {
    #[prost(string, optional, tag = "1")]
    pub attribute: Option<String>,
}

#[derive(PartialEq, Message)]
#[prost(skip_debug)]
pub struct PackedValue {
    #[prost(bytes = "vec", tag = "1")]
    pub message_pack: Vec<u8>,
}
