use tfmend::diagnosis::Repair::{self, Forget, PutBack, Repoint};
use tfmend::repair::Selection;

use crate::support::*;

fn only(address: &str) -> Selection {
    Selection { only: vec![address.parse().unwrap()], ..Selection::default() }
}

fn named(repair: Repair, address: &str) -> Selection {
    Selection { named: vec![(repair, address.parse().unwrap())], ..Selection::default() }
}

/// The changes, or the refusal.
fn outcome(scene: &Scene, selection: &Selection) -> String {
    let changes = scene.repaired(selection).map(|(repairs, _)| repairs.patch.changes);
    changes.map_or_else(|why| why, |changes| changes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
}

#[test]
fn only_matches_as_target_does() {
    let [a, b, c] = [r#"module.m["a"]"#, r#"module.m["b"]"#, "module.mm"].map(|module| format!("{module}.{SECRET}[0]"));
    let rotated = |name, address: &String| in_vault("secret", name, "$V1").set("version", "$V2").at(address);
    let three = scene([rotated("a", &a), rotated("b", &b), rotated("c", &c)]);
    assert_eq!(outcome(&three, &only("module.m")), format!("repoint {a}, repoint {b}"));
    assert_eq!(outcome(&three, &only(r#"module.m["b"]"#)), format!("repoint {b}"));
    assert_eq!(outcome(&three, &only(&format!("module.mm.{SECRET}"))), format!("repoint {c}"));
    assert!(outcome(&three, &only(SECRET)).starts_with("the state has nothing at"));
}

#[test]
fn repairs_that_need_each_other_go_together_or_not_at_all() {
    let remade = scene([vault(), secret("$V1")]).cloud("$KV", held_by("$MOVED", "")).cloud("$DB", versions("$V2"));
    for selection in [only(VAULT), only(SECRET), named(Repoint, VAULT), named(Repoint, SECRET)] {
        assert_eq!(outcome(&remade, &selection), format!("repoint {VAULT}, repoint {SECRET}"));
    }
    let enforced = remade.config(enforcing(SECRET, "value"));
    assert_eq!(outcome(&enforced, &Selection::default()), "");
    assert!(outcome(&enforced, &named(Repoint, VAULT)).contains("lets the next apply destroy"));
    let purged = scene([vault(), secret("$V1")]).gone("kv-shop");
    assert_eq!(outcome(&purged, &named(Forget, VAULT)), format!("forget {VAULT}, forget {SECRET}"));
}

#[test]
fn what_is_not_recommended_can_be_named_and_is_labelled() {
    let cautions = |scene: Scene, selection| {
        let repairs = scene.repaired(&selection).unwrap().0;
        [repairs.dangers, repairs.cautions].concat().concat()
    };
    let unread = scene([aws_version("$V1", "AWSCURRENT")]).current("$ARN|$V2");
    assert_eq!(outcome(&unread, &Selection::default()), "");
    assert!(cautions(unread, named(Repoint, AWS_VERSION)).contains("HARMFUL: repoint"));
    assert!(cautions(scene([secret("$V2"), app("$DB/$V1", SECRET)]), named(Repoint, APP)).contains("state then hides"));
    let healthy = scene([secret("$V1"), app("$DB/$V1", SECRET)]);
    assert!(
        cautions(healthy, named(Forget, SECRET))
            .contains(&format!("your choice; the object itself is not deleted. Its dependents: {APP}."))
    );
}

#[test]
fn what_cannot_be_done_is_refused() {
    for (selection, why) in [
        (named(Repoint, AWS_VERSION), "not known yet"),
        (named(Repoint, SECRET), "does not know the current"),
        (named(PutBack, SECRET), "can be put back"),
        (named(Forget, VAULT), "has nothing at"),
    ] {
        let refusal = outcome(&scene([aws_version("$V1", "AWSPREVIOUS"), secret("$V1")]), &selection);
        assert!(refusal.contains(why), "{refusal}");
    }
    let rotated = scene([vault(), refreshed()]);
    let outside = Selection { only: only(VAULT).only, ..named(Forget, SECRET) };
    assert!(outcome(&rotated, &outside).contains("under --only"));
    let both =
        Selection { named: [Forget, Repoint].map(|it| (it, SECRET.parse().unwrap())).into(), ..Selection::default() };
    assert!(outcome(&rotated, &both).contains("both forgotten and repointed"));
    let undeclared = scene([vault()]).previous(state_text(6, &[vault(), secret("$V1")])).config(block(VAULT, ""));
    assert!(outcome(&undeclared, &named(PutBack, SECRET)).contains("no longer declares"));
}

#[test]
fn a_repoint_leaves_a_deposed_object_and_a_forget_takes_it() {
    let deposed = || secret("$V3").with("deposed", "00000001");
    scene([refreshed(), deposed()]).assert_becomes(&[secret("$V2"), deposed()]);
    scene([secret("$V1"), deposed()]).gone("$DB").assert_becomes(&[]);
}
