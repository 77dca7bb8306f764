//! The screen hides one stack's secrets in every other stack of the run.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;
use tfmend::render::readable::Readable;
use tfmend::stores::{Holder, MASK};
use tfmend::workflow::{Inputs, MultiStateScan, Session};

use crate::support::*;

const STORED: &str = "Wombat-Trellis-Quasar7";
const MARKED: &str = "plain-words";
const AROUND_MARKED: &str = "app-plain-words";

fn run(desk: &Desk, names: &[String]) -> MultiStateScan {
    let inputs = Arc::new(Inputs { home: Some(desk.path("home")), ..Inputs::new(Default::default()) });
    MultiStateScan::take(&Vec::from_iter(names.iter().map(|name| desk.path(name))), inputs, &|_| {}).unwrap()
}

fn shown_ids(session: &Session) -> Vec<String> {
    let readable = Readable::of(&session.scanned());
    let shown = |instance| readable.leaves(Holder::Instance(instance))[0].shown.clone();
    (0..session.state().instances.len()).map(shown).collect()
}

#[test]
fn a_secret_of_one_stack_is_hidden_in_all_others() {
    let desk = Desk::empty();
    let marked = item("thing.marked", json!({"motto": [MARKED, "orders"]}))
        .with("sensitive_attributes", json!([[{"type": "get_attr", "value": "motto"}]]));
    desk.put("a.tfstate", state_text(7, &[aws_version("$OWN1", "AWSCURRENT").set("secret_string", STORED), marked]));
    let holders = [("a", STORED), ("b", AROUND_MARKED), ("c", "orders-prod")];
    let holders = holders.map(|(name, id)| item(&format!("thing.{name}"), json!({"id": id})));
    let mut names = Vec::from_iter((0..20).map(|number| format!("b{number}.tfstate")));
    names.iter().for_each(|name| desk.put(name, state_text(7, &holders)));
    assert_eq!(shown_ids(&run(&desk, &names[..1]).sessions[0]), [STORED, AROUND_MARKED, "orders-prod"]);

    names.push("a.tfstate".to_owned());
    let mut sessions = run(&desk, &names).sessions;
    sessions.retain(|session| session.state().instances.len() == holders.len());
    assert_eq!(sessions.len(), 20);
    // The screen asks from the pool's threads, for all stacks at once.
    sessions.par_iter().for_each(|session| assert_eq!(shown_ids(session), [MASK, MASK, "orders-prod"]));
    assert_eq!(shown_ids(&sessions[0].without_plan()), [MASK, MASK, "orders-prod"]);
    let [first, last] = [0, 19].map(|stack| sessions[stack].evidence.run_secrets.as_ref().unwrap());
    assert!(Arc::ptr_eq(first, last));
}
