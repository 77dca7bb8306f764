//! The part of a script that copies values from a private backup into a successor.
//!
//! A value goes through a pipe or a private file, and is in no line of the script, no argument and no output.

use super::steps::Steps;
use crate::diagnosis::Refill;
use crate::quote::{pwsh, sh, sh_command};
use crate::state::Key;
use crate::state::address::module_path;
use crate::stores::VALUE_FILE;

/// The script writes only where tfmend saw no value. After this many seconds, that may no longer be true.
const GOOD_FOR: i64 = 3600;

const TOO_OLD: &str =
    "This script has run before, or is more than an hour old. It could write over newer values. Export it again.";

const HAS_VALUE: &str =
    "has a value now, so it was not written. Export the script again: it then writes only the rest.";

/// In the error of a store that did not say whether a secret has a value. A secret that is not found gives an error too.
const REFUSAL: &str =
    "forbidden|denied|not authorized|unauthorized|timed out|throttl|could not connect|connection (error|refused|reset)";
const NOT_SEEN: &str =
    "could not be looked at, so it was not written. Check the connection, and your right to list it.";

const SH_OPENING: &str = r#"
# Refill the successor. This changes the cloud, and not the state.
command -v jq > /dev/null || stop 'Install jq first.'
if [ "$(date +%s)" -gt @DEADLINE@ ] || ! mkdir "$backups/@MARK@" 2> /dev/null; then
  stop @TOO_OLD@
fi
value() {
  jq -j --arg in "$2" --arg type "$3" --arg name "$4" --argjson key "$5" --arg attribute "$6" '
    first(.resources[] | select(.mode == "managed" and (.module // "") == $in and .type == $type and .name == $name)
      | .instances[] | select(.index_key == $key and .deposed == null) | .attributes[$attribute] | strings)' "$1" 2> /dev/null
}
still_empty() {
  [ "$( (shift && "$@") 2> "$backups/@MARK@/error" < /dev/null | wc -c)" -eq 0 ] || stop "$1 @HAS_VALUE@"
  if grep -Eiq '@REFUSAL@' "$backups/@MARK@/error"; then stop "$1 @NOT_SEEN@"; fi
}
refill() {
  [ "$(value "$2" "$3" "$4" "$5" "$6" "$7" | wc -c)" -gt 0 ] || stop "$2 has no value for $1."
  value "$2" "$3" "$4" "$5" "$6" "$7" | (shift 7 && "$@" > /dev/null) ||
    stop "$1 could not be written. Correct the cause, and export the script again: it then writes only the rest."
  echo "Refilled $1" >&2
}
"#;

const PWSH_OPENING: &str = r#"
# Refill the successor. This changes the cloud, and not the state.
$mark = Join-Path $backups '@MARK@'
if ([DateTimeOffset]::UtcNow.ToUnixTimeSeconds() -gt @DEADLINE@ -or (Test-Path $mark)) { Stop-Here @TOO_OLD@ }
$null = New-Item -ItemType Directory $mark
$valueFile = Join-Path $mark 'value'
$states = @{}
function Assert-Empty($object, $command) {
  $ErrorActionPreference = 'Continue'
  $errors = Join-Path $mark 'error'
  if (Run @($command) 2> $errors) { Stop-Here "$object @HAS_VALUE@" }
  if (Select-String -Quiet -Path $errors -Pattern '@REFUSAL@') { Stop-Here "$object @NOT_SEEN@" }
}
function Refill($object, $file, $in, $type, $name, $key, $attribute, $command) {
  if (-not $states.ContainsKey($file)) { $states[$file] = [Text.Json.Nodes.JsonNode]::Parse([IO.File]::ReadAllText($file)) }
  $instance = $states[$file]['resources'] |
    Where-Object { "$($_['mode'])" -ceq 'managed' -and "$($_['module'])" -ceq $in -and "$($_['type'])" -ceq $type -and "$($_['name'])" -ceq $name } |
    ForEach-Object { foreach ($each in $_['instances']) { if ("$($each['index_key'])" -ceq $key -and $null -eq $each['deposed']) { "$($each['attributes'][$attribute])" } } }
  if (-not $instance) { Stop-Here "$file has no value for $object." }
  try {
    [IO.File]::WriteAllText($valueFile, @($instance)[0])
    Run @($command | ForEach-Object { $_.Replace('/dev/stdin', $valueFile) }) | Out-Null
  } finally { Remove-Item -ErrorAction SilentlyContinue $valueFile }
  if ($LASTEXITCODE) { Stop-Here "$object could not be written. Correct the cause, and export the script again: it then writes only the rest." }
  Say "Refilled $object"
}
"#;

pub fn in_sh(steps: &Steps) -> String {
    let line = |refill: &Refill| {
        let key = match &refill.address.key {
            Key::None => "null".to_owned(),
            Key::Number(number) => number.to_string(),
            Key::Text(text) => crate::quote::json(text).trim_end().to_owned(),
        };
        let file = steps.file_with_value(refill).map_or_else(|| "\"$backup\"".to_owned(), sh);
        let (name, place) = (sh(&refill.target.short_name()), sh_command(&place_of_value(refill, key)));
        let probe = refill.probe.as_ref().map(|probe| format!("still_empty {name} {}\n", sh_command(probe)));
        probe.unwrap_or_default() + &format!("refill {name} {file} {place} \\\n  {}\n", sh_command(&refill.command))
    };
    opening(steps, SH_OPENING, sh) + &steps.refills.iter().map(line).collect::<String>()
}

pub fn in_pwsh(steps: &Steps) -> String {
    let line = |refill: &Refill| {
        let key = match &refill.address.key {
            Key::None => String::new(),
            Key::Number(number) => number.to_string(),
            Key::Text(text) => text.to_string(),
        };
        let file = steps.file_with_value(refill).map_or_else(|| "$backup".to_owned(), pwsh);
        let words = |words: &[String], between| words.iter().map(|word| pwsh(word)).collect::<Vec<_>>().join(between);
        let (name, place) = (pwsh(&refill.target.short_name()), words(&place_of_value(refill, key), " "));
        let probe = refill.probe.as_ref().map(|probe| format!("Assert-Empty {name} @({})\n", words(probe, ", ")));
        probe.unwrap_or_default() + &format!("Refill {name} {file} {place} @({})\n", words(&refill.command, ", "))
    };
    opening(steps, PWSH_OPENING, pwsh).replace("/dev/stdin", VALUE_FILE)
        + &steps.refills.iter().map(line).collect::<String>()
}

fn opening(steps: &Steps, text: &str, quote: fn(&str) -> String) -> String {
    let made = steps.checked_at;
    text.replace("@DEADLINE@", &(made.as_second() + GOOD_FOR).to_string())
        .replace("@MARK@", &format!("refilled-{}-{}", made.as_nanosecond(), steps.mark()))
        .replace("@HAS_VALUE@", HAS_VALUE)
        .replace("@REFUSAL@", REFUSAL)
        .replace("@NOT_SEEN@", NOT_SEEN)
        .replace("@TOO_OLD@", &quote(TOO_OLD))
}

fn place_of_value(Refill { address, attribute, .. }: &Refill, key: String) -> [String; 5] {
    [module_path(&address.module), address.type_name.clone(), address.name.clone(), key, (*attribute).to_owned()]
}
