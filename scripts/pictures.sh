#!/usr/bin/env bash
# Redraws docs/images from the demo data: scripts/pictures.sh PATH/TO/egsh
# The session is a screenshot of a real terminal, so this needs Debian's
# xvfb, xauth, xterm, xdotool, imagemagick and fonts-dejavu-core.
set -euo pipefail

egsh=$(realpath "${1:?usage: scripts/pictures.sh PATH/TO/egsh}")
if [[ ${2:-} != on-screen ]]; then
	exec xvfb-run --auto-servernum --server-args='-noreset -screen 0 1000x1400x24' "$0" "$egsh" on-screen
fi
images=$(realpath "$(dirname "$0")/..")/docs/images
scratch=$(mktemp -d)
trap 'kill "${terminal:-}" 2>/dev/null; rm -rf "$scratch"' EXIT
mkdir -p "$images"
cd "$scratch"
in_scratch=(env -i "DISPLAY=$DISPLAY" "XAUTHORITY=$XAUTHORITY" "PATH=$PATH" "HOME=$scratch" LANG=C.UTF-8)

# This also fills the cache, so that the session below has nothing to wait for.
"${in_scratch[@]}" "$egsh" -c 'load demo; fit kcca; plot isomap boats snow flowers isomap.png
	plot neighbourhood neighbourhood.png; annotate 42' >/dev/null
for plot in isomap neighbourhood; do
	convert "$plot.png" -resize 1200x -strip +dither -colors 128 "$images/$plot.png"
done

"${in_scratch[@]}" xterm -ti vt340 -fa 'DejaVu Sans Mono' -fs 11 -bg '#1b1d23' -fg '#e2e4e9' \
	-xrm '*color1: #ff7b72' -xrm '*color2: #7ee787' -xrm '*color3: #e3b341' \
	-bw 0 -b 14 -geometry 80x70+0+0 -e "$egsh" &
terminal=$!
xdotool search --sync --class xterm mousemove --window %1 5 5
sleep 1
for line in 'load demo; fit kcca' 'annotate 42' 'neighbours 42'; do
	xdotool type "$line"
	xdotool key Return
	sleep 3
done
import -window "$(xdotool search --class xterm)" session.png
convert session.png -trim +repage -bordercolor '#1b1d23' -border 14 -strip "$images/session.png"
