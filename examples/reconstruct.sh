#!/bin/sh
# From simulated EEG to scene.ply with curl and jq. Start `mind2matter serve` first.
set -eu
url=${MIND2MATTER_URL:-http://127.0.0.1:8000}
call() { curl --silent --show-error --fail-with-body "$@"; }

# For a recording: call "$url/reconstruct" -F file=@run6.csv -F event=2
call "$url/example" | jq '.model = "demo" | .quality = "draft"' > request.json
call "$url/reconstruct" --json @request.json --output job.json || { cat job.json; exit 1; }

# Each event carries the whole job, and the stream ends when the job does.
call "$url$(jq -r .events job.json)" | sed -n 's/^data: //p' | tail -n 1 > ended.json
mv ended.json job.json
jq -r '.caption, .warnings[], .error.message // empty' job.json

ply=$(jq -er .files.ply job.json)
call "$url$ply" --output scene.ply
