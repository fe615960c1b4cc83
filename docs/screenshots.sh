#!/usr/bin/env bash
# Makes the manual's pictures again: `docs/screenshots.sh [NAME...]`. It needs Xvfb, xdotool and ImageMagick.
# RIGYARD names a binary to use in place of a release build.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${RIGYARD:-}" ]; then
    cargo build --release
    RIGYARD=$(cargo metadata --format-version 1 --no-deps | grep -o '"target_directory":"[^"]*' | cut -d'"' -f4)/release/rigyard
fi

scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$scratch"' EXIT
Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1440x900x24 >"$scratch/display" &
until [ -s "$scratch/display" ]; do sleep 0.1; done
export DISPLAY=":$(cat "$scratch/display")"

# Waits until the window has looked the same for two seconds.
settle() {
    local last="" now
    while now=$(import -window root rgb:- | cksum) && [ "$now" != "$last" ]; do
        last=$now
        sleep 2
    done
}

# Each editor starts with no settings, so it has the default layout and theme.
open() {
    env -i DISPLAY="$DISPLAY" HOME="$(mktemp -d -p "$scratch")" "$RIGYARD" "$@" &
    editor=$!
    xdotool search --sync --name ' - Rigyard$' windowfocus >/dev/null
    xdotool mousemove 1100 15
    settle
}

keys() { for key; do xdotool key "$key"; sleep 0.5; done; settle; }
run() { xdotool key ctrl+k sleep 0.5 type "$1"; keys Return; }
zoom() { xdotool mousemove "$1" "$2" sleep 0.5 click --repeat "$4" --delay 200 "$3"; settle; }
closer() { zoom "$1" "$2" 4 "$3"; }
farther() { zoom "$1" "$2" 5 "$3"; }

click() { xdotool mousemove "$1" "$2" sleep 0.5 click 1; settle; }

# Adds a frame to the animation, which is shown for so many hundredths of a second.
frames=()
frame() {
    local file="$scratch/${#frames[@]}.png"
    import -window root -depth 8 "$file"
    frames+=(-delay "$1" "$file")
}

film() {
    for _ in $(seq "$1"); do
        xdotool key --repeat 5 Right
        settle
        frame 10
    done
}

# Plays a fall, pins it, changes the bounce, and plays it again beside the old one.
loop() {
    open projects/playground.ron --select Capsule
    keys q
    closer 690 165 4
    frame 80
    film 22
    keys ctrl+b
    click 1320 602
    click 1320 649
    xdotool key ctrl+a type 0.7
    frame 120
    keys Return
    frame 150
    keys Home
    film 22
    frame 200
    convert "${frames[@]}" -resize 960x +dither -layers Optimize docs/loop.gif
}

walker() {
    open projects/walker.ron --tick 1190 --select Scarab
    keys q f
    closer 690 290 2
    run "show footholds"
}

soft-bodies() {
    open projects/soft_bodies.ron --tick 120 --select "Left curtain"
    keys f v
    farther 680 330 1
}

limbs() {
    open projects/limb.ron --tick 118 --select "Plan limb"
    keys q
    closer 1040 350 2
}

audit() {
    open projects/audit.ron
    keys ctrl+shift+a
    run "show reachable"
}

logic() {
    open projects/vault.ron --tick 40 --select Plate
    keys q
}

[ $# -gt 0 ] || set -- loop walker soft-bodies limbs audit logic
for name; do
    "$name"
    xdotool mousemove 1100 15
    settle
    [ "$name" = loop ] || import -window root -depth 8 -strip "docs/$name.png"
    kill "$editor"
    wait "$editor" || true
done
