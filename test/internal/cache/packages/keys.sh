# shellcheck shell=bash
# Makes a signing key for each publisher.
set -euo pipefail
cd /mnt/out
for name in kubernetes docker system; do
	gpg --batch --passphrase '' --quick-generate-key "Joinery lab <$name@lab.test>" rsa2048 sign never
	gpg --armor --export "$name@lab.test" >"$name.asc"
	gpg --armor --export-secret-keys "$name@lab.test" >"$name.secret"
	gpg --with-colons --list-keys "$name@lab.test" | grep -m1 ^fpr: | cut -d: -f10 | tr -d '\n' >"$name.fingerprint"
done
