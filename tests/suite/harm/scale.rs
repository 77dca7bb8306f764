//! Judging takes time in proportion to the plan. Reading the plan is the yardstick, so a busy machine slows both.

use std::time::{Duration, Instant};

use serde_json::json;
use tfmend::evidence::Answers;
use tfmend::harm::{Subject, judge};
use tfmend::plan::Plan;

use crate::support::*;

const COUNT: usize = 1000;

fn quickest(work: impl Fn()) -> Duration {
    let timed = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..2).map(timed).min().unwrap()
}

#[track_caller]
fn assert_in_proportion(items: Vec<Item>, plan: Sketch, harms: usize) {
    let text = plan.text(&items);
    let reading = quickest(|| assert!(Plan::parse(text.as_bytes()).is_ok()));
    scene(items.clone()).previous(state_text(6, &items)).planned(plan).diagnosed(|case, _| {
        let tfmend::diagnosis::Case { state, inventory, config, evidence, others, .. } = case;
        let answers = &Answers::new(evidence, state, inventory, case.now, Default::default());
        let (subject, planned) = (
            Subject { state, inventory, config, evidence, answers, others, now: case.now },
            evidence.planned.as_ref().unwrap(),
        );
        let judging = quickest(|| {
            planned.plan.require_made_from(state, None).unwrap();
            assert_eq!(judge(subject, planned).harms.len(), harms);
        });
        assert!(judging < reading * 15, "{judging:?} to judge what was read in {reading:?}");
    });
}

/// Each secret gets a new value from a generator that has left the state.
fn lost_generators(addresses: impl Fn(usize) -> (String, String)) {
    let (mut items, mut sketch) = (Vec::new(), plan());
    for index in 0..COUNT {
        let (secret, generator) = addresses(index);
        let dependency = generator.parse::<tfmend::state::Address>().unwrap().in_configuration();
        items.push(in_vault("secret", &format!("s{index}"), "$V1").at(&secret).after(&dependency));
        sketch = sketch.creates(&generator, json!({})).updates(&secret, json!({"value": "? random_password.db"}));
    }
    assert_in_proportion(items, sketch, COUNT);
}

#[test]
fn where_the_generators_have_other_keys() {
    lost_generators(|index| (format!("{SECRET}[\"s{index}\"]"), format!("{GENERATOR}[{index}]")));
}

#[test]
fn where_each_module_has_its_own() {
    lost_generators(|index| (format!("module.app[{index}].{SECRET}"), format!("module.app[{index}].{GENERATOR}[0]")));
}

#[test]
fn where_everything_moves_and_is_dropped() {
    let items = Vec::from_iter(
        (0..COUNT).map(|it| in_vault("secret", &format!("s{it}"), "$V1").at(&format!("{SECRET}[{it}]"))),
    );
    let moved = |plan: Sketch, item: &Item| {
        let address = format!("module.app.{}", item.address());
        plan.moves(item.address(), &address).drops(&address)
    };
    assert_in_proportion(items.clone(), items.iter().fold(plan(), moved), 0);
}
