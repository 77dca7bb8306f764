use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tfmend::diagnosis::Repair;
use tfmend::quote;
use tfmend::repair::{Patch, Selection};
use tfmend::state::address::hcl_string;
use tfmend::state::{Address, Key, State};

use crate::support::*;

fn keys() -> impl Strategy<Value = String> {
    prop_oneof![r#"[-$%{}"'\\`\]\[. \n\ta-c]{0,8}"#, any::<Vec<char>>().prop_map(String::from_iter)]
}

fn keyed(resource: &str, key: &str) -> Address {
    Address { key: Key::Text(key.into()), ..resource.parse().unwrap() }
}

/// Secrets under any keys, each healthy (0), rotated (1) or to be forgotten (2), with any text beside it.
fn secrets() -> impl Strategy<Value = Vec<(String, (u8, String))>> {
    prop::collection::btree_map(keys(), (0..3u8, keys()), 1..6).prop_map(Vec::from_iter)
}

fn items(secrets: &[(String, (u8, String))], rotated_id: &str) -> Vec<Item> {
    let one = |(index, (key, (fate, text))): (usize, &(String, (u8, String)))| {
        let made = in_vault("secret", &format!("s{index}"), if *fate == 1 { rotated_id } else { "$V2" });
        made.set("version", "$V2").set("tags", json!({"note": text})).at(&keyed(SECRET, key).to_string())
    };
    secrets.iter().enumerate().map(one).collect()
}

fn objects(state: &State) -> Vec<(Address, Value)> {
    let entry =
        |address: Address| (address.clone(), state.entry(state.find(&address).unwrap()).reveal().parse().unwrap());
    state.addresses().into_iter().map(entry).collect()
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(41), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_repoint_changes_only_its_own_spans(secrets in secrets(), layout in 0..3usize) {
        let laid_out = |text: String| match layout {
            0 => text.replace('\n', "\r\n"),
            1 => text.parse::<Value>().unwrap().to_string(),
            _ => text.replace("\"schema_version\": 0", "\"future\" :\t[1e400, \"\\u0026\"]"),
        };
        let (repairs, _) = scene(items(&secrets, "$V1")).repaired(&Selection::default()).unwrap();
        let after = repairs.patch.apply(&parsed(&laid_out(state_text(7, &items(&secrets, "$V1")))), None).unwrap();
        let expected = secrets.iter().any(|(_, (fate, _))| *fate == 1).then(|| laid_out(state_text(8, &items(&secrets, "$V2"))));
        prop_assert_eq!(after.as_ref().map(State::text), expected.as_deref());
    }

    #[test]
    fn the_inverse_of_a_stored_patch_restores_the_resources(secrets in secrets()) {
        let choice = |(key, (fate, _)): &(String, (u8, String))| {
            let repair = [None, Some(Repair::Repoint), Some(Repair::Forget)][usize::from(*fate)]?;
            Some((repair, keyed(SECRET, key).to_string().parse().unwrap()))
        };
        let selection = Selection { named: secrets.iter().filter_map(choice).collect(), ..Selection::default() };
        prop_assume!(!selection.named.is_empty());
        let before = parsed(&state_text(7, &items(&secrets, "$V1")));
        let (repairs, after) = scene(items(&secrets, "$V1")).repaired(&selection).unwrap();
        let stored = Patch::parse(quote::json(&repairs.patch).as_bytes()).unwrap();
        let restored = stored.inverse(&before).apply(&after.unwrap(), Some(&before)).unwrap().unwrap();
        prop_assert_eq!((objects(&restored), restored.serial), (objects(&before), 9));
    }

    #[test]
    fn any_key_survives_its_spelling(key in keys(), module in keys()) {
        let address = keyed(&format!("module.m[{}].a_b.c", hcl_string(&module)), &key);
        prop_assert_eq!(&address.module[0].key, &Key::Text(module.into()));
        for spelled in [address.to_string(), address.with_escaped_keys()] {
            prop_assert_eq!(&spelled.parse::<Address>().unwrap(), &address);
        }
    }

    #[cfg(unix)]
    #[test]
    fn any_key_survives_the_shell(key in keys()) {
        let spelled = keyed("a_b.c", &key).to_string();
        let script = format!("printf %s {}", quote::sh(&spelled));
        let printed = Desk::empty().program("/bin/sh").args(["-c", &script]).output().unwrap().stdout;
        prop_assert_eq!(String::from_utf8(printed).unwrap(), spelled);
    }
}
