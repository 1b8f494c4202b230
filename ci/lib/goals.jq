# A report, $goals and $page (its size in bytes) to the table of ci/goals.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

def figure:
  (if . >= 100 then 1 elif . >= 10 then 10 else 100 end) as $scale | . * $scale | round / $scale;

def cost: "\(.median | figure) \(.unit)";

# The median over the rounds, in each of which the two were timed together.
def advantage($ours; $peer):
  if $ours.workload == $peer.workload and ($ours.samples | length) == ($peer.samples | length)
  then [$peer.samples, $ours.samples] | transpose | map(.[0] / .[1]) | median
  else $peer.median / $ours.median end;

def line: "| \(join(" | ")) |";

def row($results):
  . as $goal
  | ($results | map(select(.workload == $goal.workload and .substrate == $goal.substrate
                           and .poller == $goal.poller))[0]) as $ours
  # `job` names the peers' workload where ours is the same job through another interface.
  | ($results | map(select(.workload == ($goal.job // $goal.workload)
                           and (.substrate | IN($goal.peers[])))) | min_by(.median)) as $peer
  | (if $ours and $peer then advantage($ours; $peer) else null end) as $ratio
  | (if .times then null else .pages * $page + .bytes end) as $limit
  | [ "`\(.workload)`",
      "`\(.substrate)`" + (if .poller then ", \(.poller)" else "" end),
      (if $ours then $ours | cost else "" end),
      (if $peer then "`\($peer.substrate)`", ($peer | cost) else "", "" end),
      (if $ratio then "\($ratio | figure)×" else "" end),
      (if $limit then "≤ \($limit) bytes" else "\(.times)×" end),
      if $ours == null or ($limit == null and $ratio == null) then "not measured"
      elif (if $limit then $ours.median <= $limit else $ratio >= .times end) then "met"
      else "**missed**" end ];

(.xtc.results | map(select((.emulated | not) and .median != null))) as $results
| (["Workload", "Substrate", "Cost", "Peer", "Peer's cost", "Ratio", "Goal", "Outcome"] | line),
  "|---|---|--:|---|--:|--:|--:|---|",
  ($goals[0][] | row($results) | line)
