//! After an update fails, many providers save the new value all the same. The next plan is then empty.

use super::conclusions::Emptying;
use super::placed::PlacedError;
use crate::evidence::log::{Activity, ErrorClass, ErrorKind, Proves, Verb};
use crate::quote::sh;
use crate::state::{Address, Node};
use crate::stores::{ReadsBack, ValueForm, Writing, find_resource_type};

pub const IF_LEFT_ALONE: &str =
    "The state may hold the refused value. Then the plan is empty, and the old value stays live.";

pub const NOT_TRIED_AGAIN: &str = "Terraform then does not try again, and the old value stays live.";

pub struct RefusedWrite {
    pub warning: String,
    /// What makes the next apply write again.
    pub cure: String,
    /// Where that is to empty a store's value.
    pub emptying: Option<Emptying>,
}

/// `None` where a refresh reads the live value, so that the next plan shows the change again.
pub fn of(error: &PlacedError) -> Option<RefusedWrite> {
    let (context, &[instance]) = (error.context, &error.instances[..]) else { return None };
    let address = context.state.address(instance);
    let is_written_since = context.last_activity(error.matched.unit, &address) == Some(Activity::Modified);
    // Any other error is about the configuration or the object, and its own answer settles what to write.
    let is_refusal = error.pattern().proves == Proves::OnlyFailure
        && !matches!(error.pattern().kind, ErrorKind::Terraform(_))
        && error.class() != ErrorClass::NotFound;
    if error.verb() != Some(Verb::Update) || !is_refusal || is_written_since {
        return None;
    }
    let (cure, emptying) = match find_resource_type(&address.type_name) {
        // Its value changes only by a replacement, which an emptied value would force.
        Some(row) if row.is_one_version() => return None,
        Some(row) => for_store(&address, row.applying.value.as_ref()?, &context.state.attributes(instance))?,
        None => (for_other_type(error, &address), None),
    };
    let warning = format!("The update of {address} failed, but the state may hold its new value all the same.");
    Some(RefusedWrite { warning, cure: format!("If the next plan does not change {address}, {cure}."), emptying })
}

fn for_store(address: &Address, writing: &Writing, values: &Node) -> Option<(String, Option<Emptying>)> {
    if writing.is_write_only(values) {
        return Some((format!("raise its `{}`, and apply", writing.write_only_version), None));
    }
    if (writing.reads_otherwise)(values).unwrap_or(writing.reads) == ReadsBack::Newest {
        return None;
    }
    let argument = writing.arguments.iter().find(|argument| !values.get(argument).is_unset())?;
    let emptying = emptying(address, argument, writing.form != ValueForm::Text);
    Some((step(&emptying), Some(emptying)))
}

fn for_other_type(error: &PlacedError, address: &Address) -> String {
    let printed = error.printed_change().and_then(|change| change.sensitive.first());
    if let Some(argument) = printed {
        return step(&emptying(address, argument, false));
    }
    format!(
        "empty the argument that you changed with `tfmend fix --set {} --write`, or check a replacement with `tfmend \
         guard -- {}`",
        sh(&format!("{address}:ARGUMENT=")),
        sh(&format!("-replace={address}"))
    )
}

fn emptying(address: &Address, argument: &str, is_map: bool) -> Emptying {
    let empty = if is_map || argument.ends_with("_json") { "{}" } else { "" };
    Emptying { address: address.clone(), argument: argument.to_owned(), empty }
}

fn step(Emptying { address, argument, empty }: &Emptying) -> String {
    format!("run `tfmend fix --set {} --write`, and apply", sh(&format!("{address}:{argument}={empty}")))
}
