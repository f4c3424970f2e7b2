package install

import (
	"os"
	"strings"
	"testing"
)

// gpg made these keys, and printed these fingerprints.
const (
	rsaFingerprint     = "557BFEA3019C861E3AE73CB4E44AD1F1F131A357"
	ed25519Fingerprint = "C21DFE31CA25ADE22491AF50FA280AEA8B5F82A2"
)

func testKey(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name + ".asc")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSelectKey(t *testing.T) {
	rsa, ed25519 := testKey(t, "rsa"), testKey(t, "ed25519")
	both := armour(append(dearmour(ed25519), dearmour(rsa)...))
	secret := dearmour(rsa)
	secret[0] = 0x95
	for name, c := range map[string]struct{ served, fingerprint, want string }{
		"as gpg armours it":     {rsa, rsaFingerprint, rsa},
		"any":                   {ed25519, "", ed25519},
		"headers and CRLF":      {strings.ReplaceAll(strings.Replace(rsa, "\n", "\nVersion: GnuPG v1\n", 1), "\n", "\r\n"), rsaFingerprint, rsa},
		"another in its block":  {both, ed25519Fingerprint, ed25519},
		"another block follows": {rsa + ed25519, rsaFingerprint, rsa},
		"another key":           {rsa, ed25519Fingerprint, "its fingerprint is " + rsaFingerprint + ", not " + ed25519Fingerprint},
		"a web page":            {"<html>", rsaFingerprint, errNoKey.Error()},
		"cut off":               {rsa[:len(rsa)/2], rsaFingerprint, errNoKey.Error()},
		"a short packet":        {armour(dearmour(rsa)[:100]), "", errNoKey.Error()},
		"a secret key":          {armour(secret), "", errNoKey.Error()},
	} {
		got, err := selectKey(c.served, c.fingerprint)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCutPacketReadsEveryLength(t *testing.T) {
	for head, size := range map[string]int{
		"\x98\x05": 5, "\x99\x01\x00": 256, "\x9a\x00\x00\x01\x01": 257, "\xc6\xbf": 191, "\xc6\xc5\xfb": 1723, "\xc6\xff\x00\x01\x86\xa0": 100000,
	} {
		tag, body, rest, ok := cutPacket([]byte(head + strings.Repeat("b", size) + "rest"))
		if !ok || tag != 6 || len(body) != size || string(rest) != "rest" {
			t.Errorf("%x: got tag %d, %d bytes and %d more (%t)", head, tag, len(body), len(rest), ok)
		}
	}
}

func FuzzSelectKey(f *testing.F) {
	f.Add(dearmour(testKey(f, "rsa") + testKey(f, "ed25519")))
	f.Fuzz(func(t *testing.T, packets []byte) {
		key, err := selectKey(armour(packets), rsaFingerprint)
		if _, other := selectKey(key, ed25519Fingerprint); err == nil && other == nil {
			t.Error("a key that was not asked for came along")
		}
	})
}
