//! The shell script's twin for PowerShell, which goes on after a failed program unless told otherwise.

use super::refill;
use super::steps::{Steps, comments, is_import};
use crate::quote::pwsh;
use crate::state::Address;

const OPENING: &str = r#"$ErrorActionPreference = 'Continue'
$extra = @($args)
$OutputEncoding = [Console]::OutputEncoding = New-Object System.Text.UTF8Encoding $false
function Say { foreach ($line in $args) { [Console]::Error.WriteLine($line) } }
function Stop-Here { Say @args; Say 'The state was not touched.'; exit 1 }
# Before 7.3, PowerShell drops the double quotes in an argument unless they are escaped.
function Run {
  $program, $words = @($args | ForEach-Object { $_ })
  if ($program -ceq 'env') {
    $name, $value = $words[0].Split('=', 2)
    $saved = [Environment]::GetEnvironmentVariable($name)
    Set-Item "Env:$name" $value
    try { return Run @($words | Select-Object -Skip 1) } finally { Set-Item "Env:$name" $saved }
  }
  if ($PSVersionTable.PSVersion -lt [version]'7.3' -or $PSNativeCommandArgumentPassing -eq 'Legacy') {
    $words = $words | ForEach-Object { $_.Replace('"', '\"') }
  }
  $global:LASTEXITCODE = 1
  & $program $words
}
"#;

const GUARDS: &str = r#"# TF_CLI_ARGS could force or redirect a state command.
function Tf {
  $saved = @(Get-ChildItem Env:TF_CLI_ARGS*)
  $saved | ForEach-Object { Remove-Item "Env:$($_.Name)" }
  try { Run $terraform @args } finally { $saved | ForEach-Object { Set-Item "Env:$($_.Name)" $_.Value } }
}

$selected = @(Tf workspace show)
if ($LASTEXITCODE) { Stop-Here 'Run this in the initialised Terraform directory.' }
if ($workspace -and $selected -cnotcontains $workspace) {
  Stop-Here "This repair is for the workspace $workspace, and another is selected."
}
# A pull would create a workspace that does not exist.
if ($selected -cnotcontains 'default' -and -not (@(Tf @LIST@) -match '^\* ')) {
  Stop-Here 'The selected workspace does not exist.'
}

$pulled = (Tf @PULL@) -join "`n"
if ($LASTEXITCODE) { Stop-Here 'The state could not be pulled.' }
if ($expected -and -not ($pulled.Substring(0, [Math]::Min(1000, $pulled.Length)) -replace '\s').Contains($expected)) {
  Stop-Here 'This is not the state that the script was made from: it has moved, the script has run already,' `
    'or this is another directory. Scan again with tfmend.'
}
$base = if ($env:TFMEND_HOME) { $env:TFMEND_HOME } else {
  Join-Path ([Environment]::GetFolderPath('LocalApplicationData', 'Create')) 'tfmend'
}
try {
  $backups = (New-Item -Force -ItemType Directory (Join-Path $base 'script-backups') -ErrorAction Stop).FullName
  $backup = Join-Path $backups "$([DateTime]::UtcNow.ToString('yyyyMMddTHHmmssZ')).tfstate.$PID"
  $null = New-Item -ItemType File $backup -ErrorAction Stop
  if ($IsLinux -or $IsMacOS) { chmod 700 $backups; chmod 600 $backup }
  [IO.File]::WriteAllText($backup, $pulled)
} catch { Stop-Here "The backup could not be saved: $_" }
"#;

const TRIAL: &str = r#"
# An import that can run stops at "already managed". Anything else would fail after the removal.
function Test-Import {
  $reply = (Run $terraform @IMPORT@ '-input=false' '-no-color' '-lock-timeout=60s' $extra @args 2>&1 | ForEach-Object { "$_" }) -join "`n"
  if (-not $reply.Contains('Resource already managed')) {
    Stop-Here $reply "An import would fail, as shown above. Pass any '-var-file=FILE' to this script, in quotes."
  }
}
"#;

const FAILURE: &str = r#"} finally {
  if ($finished -lt $commands.Count) {
    Say 'The repair is incomplete: do not apply.'@WAY_BACK@ 'Still to run:'
    $commands | Select-Object -Skip $finished | ForEach-Object { Say "  $_" }
  }
}
"#;

const WAY_BACK: &str = r#" "The state before it is in $backup"
    Say "If an import cannot succeed, this needs none: @PUT_BACK@ $backup""#;

pub fn script(steps: &Steps) -> String {
    let mut script = format!("{}{OPENING}", comments(&steps.header()));
    for name in steps.required_environment() {
        let (path, message) = (pwsh(&format!("Env:{name}")), pwsh(&format!("Set {name} first.")));
        script += &format!("if (-not (Test-Path {path})) {{ Stop-Here {message} }}\n");
    }
    if steps.needs_guards() {
        let guards = GUARDS
            .replace("@LIST@", &words(&steps.subcommand("workspace list")))
            .replace("@PULL@", &words(&steps.subcommand("state pull")));
        let program = steps.invocation.program.iter().map(|word| pwsh(word)).collect::<Vec<_>>().join(", ");
        let workspace = pwsh(steps.invocation.workspace.as_deref().unwrap_or_default());
        let expected = pwsh(&if steps.is_terragrunt() { String::new() } else { steps.fingerprint() });
        script += &format!("$terraform = @({program})\n$workspace = {workspace}\n$expected = {expected}\n{guards}");
        script += match steps.invocation.is_encrypted {
            true => "# The state is encrypted, so this plain copy is removed when the script ends.\ntry {\n",
            false => "Say \"Backup, which holds secrets: $backup\"\n",
        };
    }
    if !steps.recover.is_empty() {
        script += "\n# Recover first. These change the cloud, and not the state.\n";
        script.extend(steps.recover.iter().map(|command| {
            format!("Run {}\nif ($LASTEXITCODE) {{ Stop-Here 'The recovery failed.' }}\n", words(command))
        }));
    }
    if !steps.refills.is_empty() {
        script += &refill::in_pwsh(steps);
    }
    if steps.trials().next().is_some() {
        script += &TRIAL.replace("@IMPORT@", &words(&steps.subcommand("import")));
        script.extend(
            steps
                .trials()
                .map(|(address, id)| format!("Test-Import {} {}\n", pwsh(&address.with_escaped_keys()), pwsh(id))),
        );
    }
    if let Some((command, patch)) = &steps.handover {
        script += &format!(
            "\n$global:LASTEXITCODE = 1\n@'\n{patch}'@ | & {} | Out-Null\nif ($LASTEXITCODE) {{ exit 1 }}\n",
            words(command)
        );
    }
    if steps.has_commands() {
        script += &changes(steps);
    }
    if steps.needs_guards() && steps.invocation.is_encrypted {
        script += "} finally { Remove-Item $backup }\n";
    }
    script.push('\n');
    script.extend(steps.afterwards.iter().map(|line| format!("Write-Output {}\n", pwsh(line))));
    script
}

fn changes(steps: &Steps) -> String {
    let both = |command: Vec<String>| match is_import(&command) {
        true => {
            let (options, operands) = command.split_at(command.len() - 2);
            (format!("Run $terraform {} '-input=false' $extra {}", words(options), words(operands)), command)
        }
        false => (format!("Tf {}", words(&command)), command),
    };
    let commands: Vec<_> = steps.changes(Address::with_escaped_keys).into_iter().map(both).collect();
    // What remains is run by hand, where no guard checks the workspace.
    let workspace = steps.invocation.named_workspace().map(|name| format!("$env:TF_WORKSPACE = {}; ", pwsh(name)));
    let by_hand = |command| format!("{}& {}", workspace.as_deref().unwrap_or_default(), words(&steps.whole(command)));
    let mut text = "\n$commands = @(\n".to_owned();
    text.extend(commands.iter().map(|(_, command)| format!("  {}\n", pwsh(&by_hand(command)))));
    text += ")\n$finished = 0\ntry {\n";
    text.extend(commands.iter().map(|(run, _)| format!("  {run}\n  if ($LASTEXITCODE) {{ exit 1 }}\n  $finished++\n")));
    text + &FAILURE.replace("@WAY_BACK@", &steps.way_back(WAY_BACK))
}

fn words(command: &[String]) -> String {
    let word = |word: &String| {
        if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()) { word.clone() } else { pwsh(word) }
    };
    command.iter().map(word).collect::<Vec<_>>().join(" ")
}
