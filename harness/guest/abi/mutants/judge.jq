# Holds a report against $expected, and prints each difference. A line of $expected is a mutant's
# name, its check=status words, its lost registers and a text, with tabs between.

def words: split(" ") | map(select(. != "")) | sort;

.xtc.checks as $checks
| $expected | split("\n")[] | select(. != "") | split("\t") as [$name, $statuses, $lost, $text]
| ($checks | map(select(.substrate == $name))) as $rows
| ($rows | map(select(.status != "pass" and .status != "skip"))) as $findings
| ($findings | map("\(.check)=\(.status)") | sort) as $found_statuses
| ($findings | map(.lost // []) | add // [] | sort) as $found_lost
| if $rows == [] then "no check ran"
  elif $found_statuses != ($statuses | words) then "expected \($statuses | words), got \($found_statuses)"
  elif $found_lost != ($lost | words) then "expected to lose \($lost | words), lost \($found_lost)"
  elif any($findings[]; .message | contains($text) | not) then "no \"\($text)\" in the message"
  else empty end
| "\n\($target) \($name): \(.)" + ($findings | map("\n    \(.check): \(.message)") | add // "")
