# Holds a report against $expected, and prints each difference. Each of $expected has a switch's
# `name`, its `flags`, its `statuses` by check, its `lost` registers and a `text`.

.xtc.checks as $checks
| $expected[] as $wanted
| ($checks | map(select(.substrate == $wanted.name))) as $rows
| ($rows | map({(.check): .status}) | add) as $statuses
| ($rows | map(.lost // []) | add // [] | sort) as $lost
| if $statuses != $wanted.statuses then "expected \($wanted.statuses), got \($statuses)"
  elif $lost != ($wanted.lost | sort) then "did not lose \($wanted.lost - $lost), but \($lost - $wanted.lost)"
  elif any($rows[]; .message // "" | contains($wanted.text) | not) then "no \"\($wanted.text)\" in the message"
  else empty end
| "\n\($target) \($wanted.flags): \(.)" + ($rows | map("\n    \(.check): \(.message)") | add // "")
