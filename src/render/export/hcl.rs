//! Import blocks. Unlike a script's imports, they show in a plan and all land in one apply.

use super::steps::{Steps, comments};
use crate::render::quote::{plain, sh_command};
use crate::state::address::hcl_string;

pub fn blocks(steps: &Steps) -> String {
    let command = |words: &[String]| format!("#     {}\n", sh_command(words));
    let mut text = comments(&steps.header());
    if !steps.recover.is_empty() {
        text += "#\n# Recover first:\n";
        text.extend(steps.recover.iter().map(|words| command(words)));
    }
    if steps.handover.is_some() {
        text += &format!(
            "#\n# For what is left to tfmend, run:\n#     {}\n",
            plain(&steps.invocation.tfmend("fix", &["--write"]))
        );
    }
    if !steps.removals.is_empty() {
        text += "#\n# Add this file first: an import block is ignored while its address is managed. Then save a backup, and\n";
        text += "# remove the addresses. No guard checks that the state is still the same.\n";
        text += &format!(
            "#     (umask 077; {} > ~/before-repair.tfstate)\n",
            sh_command(&steps.whole(&["state".to_owned(), "pull".to_owned()]))
        );
        let removal =
            ["state".to_owned(), "rm".to_owned()].into_iter().chain(steps.removals.iter().map(ToString::to_string));
        text += &command(&steps.whole(&removal.collect::<Vec<_>>()));
    }
    text.extend(
        steps
            .imports
            .iter()
            .map(|(address, id)| format!("\nimport {{\n  to = {address}\n  id = {}\n}}\n", hcl_string(id))),
    );
    format!("{text}\n{}", comments(&steps.afterwards))
}
