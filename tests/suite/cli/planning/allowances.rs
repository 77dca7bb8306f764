//! `.tfmend-allow`, as it is reviewed in a pull request.

use super::*;

fn deleting() -> (Stack, String) {
    let stack = Stack::healthy();
    stack.plans("without", &stack.unchanged().deleting(SECRET));
    let entry = apply_of(&stack.run("guard --format json").exits(2))["harms"][0]["allow"].as_str().unwrap().to_owned();
    (stack, entry)
}

#[test]
fn the_printed_entry_allows_the_harm_however_the_file_is_saved() {
    let (stack, entry) = deleting();
    stack.run("guard").exits(2).says(&format!("--allow {entry}\n"));
    stack.run("guard --format markdown").exits(2).says(&format!("```text\n{entry}\n```"));
    let text = format!("# Agreed with the café's owner\r\n{entry}\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.clone().into_bytes(), format!("\u{feff}{text}").into_bytes(), utf16] {
        stack.desk.put("shop/.tfmend-allow", bytes);
        stack.run("guard").exits(0).says("No harm but what you allowed");
    }
}

#[test]
fn an_entry_that_allows_nothing_is_named() {
    let (stack, entry) = deleting();
    stack.desk.put("shop/.tfmend-allow", format!("{SECRET}@00000000\n"));
    stack.run("guard").exits(2).says("in line 1 of .tfmend-allow, has lapsed, or is mistyped").says(&entry);
    stack.plans("without", &stack.unchanged());
    stack.run("guard").exits(0).says("allows nothing in this plan. You can remove it.");
}

#[test]
fn a_mistake_in_the_file_stops_guard_before_it_plans_and_no_scan() {
    let (stack, _) = deleting();
    stack.planned();
    stack.desk.put("shop/.tfmend-allow", format!("\n{SECRET}\n"));
    stack.run("guard").refuses(".tfmend-allow: line 2: it has no mark");
    assert!(stack.planned().is_empty());
    stack.run("scan").exits(0);
    stack.run(&format!("guard --allow {SECRET}@12")).refuses("--allow: the mark after @ must have 8");
}
