//! Import blocks. Unlike a script's imports, they show in a plan and all land in one apply.

use super::steps::{Steps, comments};
use crate::quote::{plain, sh_command};
use crate::state::address::import_block;

pub fn blocks(steps: &Steps) -> String {
    let mut text = comments(&steps.header());
    if !steps.recover.is_empty() {
        text += "#\n# Recover first:\n";
        text.extend(steps.recover.iter().map(|words| format!("#     {}\n", sh_command(words))));
    }
    if !steps.refills.is_empty() {
        text += "#\n# First refill the successor: export that script with --emit sh.\n";
    }
    if !steps.handed.is_empty() {
        let flags: Vec<_> = steps.handed.iter().map(String::as_str).chain(["--write"]).collect();
        let command = steps.invocation.tfmend("fix", &flags);
        text += &format!("#\n# For the changes that only tfmend can make, run:\n#     {}\n", plain(&command));
    }
    if !steps.removals.is_empty() {
        text += "#\n# Add this file first: an import block is ignored while its address is managed. Then save a backup, and\n";
        text += "# remove the addresses. No guard checks that the state is still the same.\n";
        let (pull, serial) = (steps.line(&steps.subcommand("state pull")), steps.state.serial);
        text += &format!("#     (umask 077; set -C; {pull} > ~/before-repair-{serial}.tfstate)\n");
        let removal = steps.subcommand("state rm").into_iter().chain(steps.removals.iter().map(ToString::to_string));
        text += &format!("#     {}\n", steps.line(&removal.collect::<Vec<_>>()));
    }
    text.extend(steps.imports.iter().map(|(address, id)| import_block(address, id)));
    format!("{text}\n{}", comments(&steps.afterwards))
}
