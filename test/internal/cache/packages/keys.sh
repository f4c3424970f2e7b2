# shellcheck shell=bash
# Makes a signing key for each publisher. Each was good for a year, and has been renewed since.
set -euo pipefail
cd /mnt/out
for name in kubernetes docker system; do
	gpg --batch --passphrase '' --faked-system-time 20200101T000000 --quick-generate-key "Joinery lab <$name@lab.test>" rsa2048 sign 1y
	gpg --with-colons --list-keys "$name@lab.test" | grep -m1 ^fpr: | cut -d: -f10 | tr -d '\n' >"$name.fingerprint"
	if [ $name = kubernetes ]; then
		gpg --armor --export "$name@lab.test" >stale.asc
		cp $name.fingerprint stale.fingerprint
	fi
	gpg --batch --faked-system-time 20200601T000000 --quick-set-expire "$(cat "$name.fingerprint")" never
	gpg --armor --export "$name@lab.test" >"$name.asc"
	gpg --armor --export-secret-keys "$name@lab.test" >"$name.secret"
done
