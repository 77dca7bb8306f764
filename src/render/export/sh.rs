//! A POSIX shell script. Between `state rm` and `import` the next plan would create the resource,
//! and no script can hold the lock across both; so it checks all it can before it starts.

use super::refill;
use super::steps::{Steps, comments, is_import};
use crate::quote::{sh, sh_command};

const OPENING: &str = "\
# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2028
set -eu
umask 077
";

/// `@TF@` stands for the program.
const GUARDS: &str = r#"export TF_INPUT=0
stop() { printf '%s\n' "$@" 'The state was not touched.' >&2; exit 1; }
# TF_CLI_ARGS could force or redirect a state command.
tf() (
  unset TF_CLI_ARGS TF_CLI_ARGS_state TF_CLI_ARGS_state_pull TF_CLI_ARGS_state_rm
  unset TF_CLI_ARGS_workspace TF_CLI_ARGS_workspace_show TF_CLI_ARGS_workspace_list
  @TF@ "$@"
)
"#;

const WORKSPACE: &str = r#"
selected=$(tf workspace show) || stop 'Run this in the initialised Terraform directory.'
if [ -n "$workspace" ] && ! printf '%s\n' "$selected" | grep -Fqx -e "$workspace"; then
  stop "This repair is for the workspace $workspace, and another is selected."
fi
# A pull would create a workspace that does not exist.
if ! printf '%s\n' "$selected" | grep -qx default && ! tf @LIST@ | grep -q '^\* '; then
  stop 'The selected workspace does not exist.'
fi
"#;

const BACKUP: &str = r#"
backups=${TFMEND_HOME:-${XDG_DATA_HOME:-${HOME:-/tmp}/.local/share}/tfmend}/script-backups
mkdir -p "$backups"
backup=$(mktemp "$backups/$(date -u +%Y%m%dT%H%M%SZ).tfstate.XXXXXX")
tf @PULL@ > "$backup" || { rm -f "$backup"; stop 'The state could not be pulled.'; }
"#;

/// A trap would not see a kill.
const TEMPORARY_BACKUP: &str = r#"# The state is encrypted, so this plain copy is removed when the script ends.
(trap '' HUP INT TERM; while kill -0 $$ 2> /dev/null; do sleep 1; done; rm -f "$backup") > /dev/null 2>&1 &
"#;

const UNMOVED: &str = r#"if ! head -c 1000 "$backup" | tr -d ' \t\r\n' | grep -Fq -e "$expected"; then
  rm -f "$backup"
  stop 'This is not the state that the script was made from: it has moved, the script has run already,' \
    'or this is another directory. Scan again with tfmend.'
fi
"#;

const UNRECOVERED: &str = "trap 'echo \"The recovery failed. The state was not touched.\" >&2' EXIT\n";

const TRIAL: &str = r#"
# An import that can run stops at "already managed". Anything else would fail after the removal.
try() {
  reply=$(@IMPORT@ -no-color -lock-timeout=60s "$@" 2>&1) || true
  case $reply in
    *'Resource already managed'*) ;;
    *) stop "$reply" 'An import would fail, as shown above. Pass any -var or -var-file to this script.' ;;
  esac
}
"#;

const FAILURE: &str = r#"done_steps=0
left() { [ "$done_steps" -ge "$1" ] || printf '  %s\n' "$2" >&2; }
failed() {
  trap - EXIT
  printf '%s\n' 'The repair is incomplete: do not apply.'@WAY_BACK@ 'Still to run:' >&2
"#;
const WAY_BACK: &str = r#" "The state before it is in $backup" \
    "If an import cannot succeed, this needs none: @PUT_BACK@ $backup""#;

/// Scripts for several stacks as one. Each runs in its own directory, and a failure stops the rest.
pub fn joined(scripts: &[(String, String)]) -> String {
    let part = |(directory, script): &(String, String)| {
        format!("\n(\ncd {}\n{})\n", sh(directory), script.trim_start_matches("#!/bin/sh\n"))
    };
    format!("#!/bin/sh\n# shellcheck disable=SC2030,SC2031\n{OPENING}{}", scripts.iter().map(part).collect::<String>())
}

pub fn script(steps: &Steps) -> String {
    let program = sh_command(&steps.invocation.program);
    let mut script = format!("#!/bin/sh\n{}{OPENING}", comments(&steps.header()));
    for name in steps.required_environment() {
        let message = sh(&format!("Set {name} first. The state was not touched."));
        script += &format!("printenv {} > /dev/null || {{ echo {message} >&2; exit 1; }}\n", sh(&name));
    }
    if steps.needs_guards() {
        script += &GUARDS.replace("@TF@", &program);
        script += &format!("workspace={}\n", sh(steps.invocation.workspace.as_deref().unwrap_or_default()));
        script += &WORKSPACE.replace("@LIST@", &sh_command(&steps.subcommand("workspace list")));
        script += &BACKUP.replace("@PULL@", &sh_command(&steps.subcommand("state pull")));
        if !steps.is_terragrunt() {
            script += &format!("expected={}\n{UNMOVED}", sh(&steps.fingerprint()));
        }
        script += match steps.invocation.is_encrypted {
            true => TEMPORARY_BACKUP,
            false => "echo \"Backup, which holds secrets: $backup\" >&2\n",
        };
    }
    if !steps.recover.is_empty() {
        script += "\n# Recover first. These change the cloud, and not the state.\n";
        script += UNRECOVERED;
        script.extend(steps.recover.iter().map(|command| sh_command(command) + "\n"));
        script += "trap - EXIT\n";
    }
    if !steps.refills.is_empty() {
        script += &refill::in_sh(steps);
    }
    if steps.trials().next().is_some() {
        script += &TRIAL.replace("@IMPORT@", &sh_command(&steps.whole(&steps.subcommand("import"))));
        script.extend(
            steps.trials().map(|(address, id)| format!("try \"$@\" {} {}\n", sh(&address.to_string()), sh(id))),
        );
    }
    if let Some((command, patch)) = &steps.handover {
        // Its verdict would say to apply, before this script is done.
        script += &format!("\n{} > /dev/null <<'PATCH'\n{patch}PATCH\n", sh_command(command));
    }
    if steps.has_commands() {
        script += &changes(steps, &program);
    }
    script
        + &format!(
            "\nprintf '%s\\n' \\\n  {}\n",
            steps.afterwards.iter().map(|line| sh(line)).collect::<Vec<_>>().join(" \\\n  ")
        )
}

fn changes(steps: &Steps, program: &str) -> String {
    // Each as it is run, and as it is shown if it remains.
    let both = |words: Vec<String>| match is_import(&words) {
        true => {
            let (options, operands) = words.split_at(words.len() - 2);
            (format!("{program} {} \"$@\" {}", sh_command(options), sh_command(operands)), words)
        }
        false => (format!("tf {}", sh_command(&words)), words),
    };
    let commands: Vec<_> = steps.changes(ToString::to_string).into_iter().map(both).zip(1..).collect();
    let mut text = format!("\n{}", FAILURE.replace("@WAY_BACK@", &steps.way_back(WAY_BACK)));
    text.extend(commands.iter().map(|((_, words), number)| format!("  left {number} {}\n", sh(&steps.line(words)))));
    text += "  exit 1\n}\ntrap failed EXIT HUP INT TERM\n\n";
    text.extend(commands.iter().map(|((run, _), number)| format!("{run}\ndone_steps={number}\n")));
    text + "trap - EXIT HUP INT TERM\n"
}
