# The text of the pull request's comment. Its first line hides the table as data, from which the rest is made.

def marker: "<!-- tfmend guard ";
# GitHub refuses a comment of more than 65,536 characters.
def most_bytes: 65000;
def short_commit: .[:12];

# This use of the action. `$verdict` is guard's Markdown, and is empty if guard never started.
def row($event; $verdict; $workspace; $use):
  ($verdict | split("\n")) as $lines
  | (env.DIRECTORY | ltrimstr("./") | rtrimstr("/")) as $directory
  | (if $workspace == "" or $workspace == "default" then "" else " (\($workspace))" end) as $suffix
  | {
      name: (if (env.NAME // "") != "" then env.NAME else $directory + $suffix end | .[:200]),
      use: $use,
      commit: ($event.pull_request.head.sha | short_commit),
      run: env.GITHUB_RUN_ID,
      attempt: "\(env.GITHUB_RUN_ID) \(env.GITHUB_RUN_ATTEMPT)",
      at: (now * 1000 | floor),
      is_safe: (env.STATUS == "safe"),
      title: ($lines[0] // "could not run" | ltrimstr("### tfmend guard: ")),
      # Cutting it short could end a code span, and a bar would end the cell.
      summary: ($lines[2] // "Do not apply." | if length > 400 or contains("|") then "" else . end),
      details: ($lines[2:] | join("\n"))
    };

# A table that someone has damaged counts as empty.
def stored_table:
  def is_row:
    ([.name, .use, .commit, .run, .attempt, .title, .summary, .details] | all(type == "string")) and (.at | type == "number");
  [try (.body | ltrimstr(marker) | split(" ")[0] | @base64d | fromjson | .rows |= map(select(is_row))) catch empty]
  | .[0] // {rows: []};

# The calls of a reusable workflow look like one use, so all rows of the latest attempt stay.
# A row that calls itself safe and is dated in the future was edited, or comes from a wrong clock.
def of_latest_attempt:
  (max_by(if .is_safe and .at > now * 1000 then 0 else .at end) | .attempt) as $latest
  | map(select(.attempt == $latest)) | unique_by([.at, .is_safe]);

# The latest verdicts of each use for this commit, and one row for each stack that has only earlier ones.
def merged($commit):
  group_by(.name)
  | map(
      map(select(.commit == $commit)) as $current
      | if $current != [] then $current | group_by(.use) | map(of_latest_attempt[])[]
        else max_by(.at) + {is_safe: false, title: "", summary: "", details: ""}
        end
    );

# As entities, no character of a name can be Markdown, HTML, a mention or the end of a cell.
def as_code:
  # A space, `-./`, the digits and the letters.
  def is_plain: . == 32 or (. >= 45 and . <= 57) or (. >= 65 and . <= 90) or (. >= 97 and . <= 122);
  def entity: if . < 32 then " " elif is_plain then [.] | implode else "&#\(.);" end;
  "<code>\(explode | map(entity) | join(""))</code>";

def link: "[job](\(env.GITHUB_SERVER_URL)/\(env.GITHUB_REPOSITORY)/actions/runs/\(.run | @uri))";

def table_line($commit):
  (if .commit != $commit then ["**not judged**", "Its last verdict was for an earlier commit."]
   else [
     if .is_safe then "\(.title) at \($commit)" else "**\(.title)**" end,
     .summary + (if .details == "" then " The job's summary has the rest." else "" end)
   ] end) as [$verdict, $words]
  | "| \(.name | as_code) | \($verdict) | \($words) | \(link) |";

def section:
  "\n<details\(if .is_safe then "" else " open" end)><summary>\(.name | as_code)</summary>\n\n\(.details)\n</details>";

# What stops an apply comes first, then what was not judged.
def rank($commit): if .commit != $commit then 1 elif .is_safe then 2 else 0 end;

def text:
  .commit as $commit
  | [
      "\(marker)\(tojson | @base64) -->",
      "### tfmend guard for commit \($commit)\n",
      "These verdicts hold for this commit only. A stack that is not listed may not have been judged.\n",
      (if .is_cut then "**Some stacks did not fit into this comment.** See their jobs.\n" else empty end),
      "| stack | verdict | | |\n|---|---|---|---|",
      (.rows[] | table_line($commit)),
      (.rows[] | select(.details != "") | section)
    ]
  | join("\n");

# Leaves out one whole piece: details before rows, and the last rows first.
def shortened:
  def last_with(condition): [.rows | to_entries[] | select(.value | condition) | .key] | last;
  # Details are in the comment twice, as text and as data.
  (last_with(.details | utf8bytelength > most_bytes / 3) // last_with(.details != "")) as $detailed
  | if $detailed != null then .rows[$detailed].details = ""
    else .rows |= .[:-1] | .is_cut = true
    end;

# From all of a pull request's comments: which one to write, its text, and which others to delete.
def change($row; $author; $head):
  ($head | short_commit) as $commit
  | (map(select(.user.login == $author and (.body // "" | startswith(marker)))) | sort_by(.id)) as $own
  | ($own | map(stored_table)) as $tables
  | {
      commit: $commit,
      is_cut: ($tables | any(.commit == $commit and .is_cut == true)),
      rows: ([$tables[].rows[], $row] | merged($commit) | sort_by(rank($commit)))
    }
  | until(text | utf8bytelength <= most_bytes; shortened)
  | text as $body
  | {
      id: $own[0].id,
      body: $body,
      is_stored: (($own[0].body // "" | gsub("\r"; "")) == $body),
      extras: [$own[1:][].id]
    };
