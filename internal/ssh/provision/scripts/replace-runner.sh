# Replaces the runner alone, whole or not at all.
set -e
mkdir -p "${runner%/*}"
printf '%s' "$packed" | base64 -d | gzip -dc >"$runner.new"
if [ "$(sha256sum <"$runner.new")" != "$sha256  -" ]; then
	rm -f "$runner.new"
	echo "cannot write $runner: the disk is full or read-only" >&2
	exit 1
fi
chmod 755 "$runner.new"
mv -f "$runner.new" "$runner"
