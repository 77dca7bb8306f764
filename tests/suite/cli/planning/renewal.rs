//! From a revoked certificate to the apply that replaces it.

use super::*;
use crate::cli::certificates::revoking;

#[test]
fn guard_asks_for_the_replacement_and_then_clears_it() {
    let stack = Stack::of(&[issued_by_vault(&certificate("shop.example", 90))], &block(ISSUED, ""), revoking());
    let guard = format!("guard -- -replace={ISSUED}");
    assert_eq!(next(&stack.run("scan --live").exits(2)), [format!("tfmend {guard}")]);
    assert_eq!(next(&stack.run("guard").exits(0)), [format!("tfmend {guard}")]);
    stack.plans("without", &stack.unchanged().replacing(ISSUED, "serial_number", "ff:ff"));
    assert_eq!(next(&stack.run(&guard).exits(0)), [format!("terraform apply -replace={ISSUED}")]);
}
